# `make fuzz` builds the libFuzzer targets and their seeds in build/fuzz. `make fuzz-run` runs each
# for FUZZ_SECONDS, and `make fuzz-run-NAME` one of them.

FUZZ_NAMES := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_SECONDS ?= 600
FUZZ_FLAGS ?= -max_total_time=$(FUZZ_SECONDS)
FUZZ_CFLAGS := -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all

.PHONY: fuzz fuzz-run fuzz-targets

fuzz:
	$(MAKE) BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='$(FUZZ_CFLAGS)' fuzz-targets

fuzz-targets: $(foreach name,$(FUZZ_NAMES),$(BUILD)/$(name)_fuzz $(BUILD)/$(name)_corpus)

$(BUILD)/%_fuzz: $(BUILD)/tests/fuzz/%_fuzz.o $(BUILD)/libperfdig.a
	$(LINK) -fsanitize=fuzzer

$(BUILD)/%_corpus: tests/fuzz/%_seeds.py
	PYTHONPATH=tests/lib python3 tests/fuzz/write_corpus.py $* $@

fuzz-run: $(addprefix fuzz-run-,$(FUZZ_NAMES))

fuzz-run-%: fuzz
	$(FUZZ_BUILD)/$*_fuzz -timeout=10 -artifact_prefix=$(FUZZ_BUILD)/$*- $(FUZZ_FLAGS) \
		$(FUZZ_BUILD)/$*_corpus 2>$(FUZZ_BUILD)/$*.log || { tail -n 60 $(FUZZ_BUILD)/$*.log; exit 1; }
	@echo "$*: $$(tail -n 1 $(FUZZ_BUILD)/$*.log)"
