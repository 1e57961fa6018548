# `make` builds build/perfdig. README.md lists the other targets.

VERSION := 0.1.0
BUILD ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g -flto=auto

PKG_MODULES := libtraceevent libelf libdw libzstd liblzma zlib libdeflate libxxhash libutf8proc stb \
	libprotobuf-c
# stb and xxhash are used as headers alone.
LINKED_MODULES := $(filter-out stb libxxhash,$(PKG_MODULES))

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	$(if $(WERROR),-Werror)
LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PKG_MODULES) 2>/dev/null))
LIBRARIES := $(shell $(PKG_CONFIG) --libs $(LINKED_MODULES) 2>/dev/null) -liberty -lm
SOURCE_FLAGS = -std=gnu11 -pthread -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DPERFDIG_VERSION='"$(VERSION)"' -I. -isystem $(BUILD)/generated $(LIBRARY_CFLAGS) \
	$(WARNINGS) $(CPPFLAGS)
LINK = $(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) $(LDLIBS)

objects_of = $(patsubst %.c,$(BUILD)/%.o,$(1))
LIBRARY_OBJECTS := $(call objects_of,$(sort $(wildcard util/*/*.c arch/*.c arch/*/*.c)))
PROGRAM_OBJECTS := $(call objects_of,perf.c $(sort $(wildcard builtin/*.c builtin/*/*.c)))
GENERATED_HEADERS :=

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean

all: $(BUILD)/perfdig

# A folder with generated code has its own rules, and adds to the lists above.
include $(wildcard util/*/rules.mk)
include $(sort $(wildcard mk/*.mk))

$(BUILD)/perfdig: $(PROGRAM_OBJECTS) $(LIBRARY_OBJECTS)
	$(LINK)

$(BUILD)/%.o: %.c | $(BUILD)/.packages-found $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(PROGRAM_OBJECTS) $(LIBRARY_OBJECTS)) $(wildcard $(BUILD)/tests/*/*.d)
