# `make check`: the unit tests, then the command-line tests.

# RUN is an emulator, for a cross-build.
PYTEST ?= /usr/bin/python3 -m pytest
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard tests/unit/*_test.c)))

.PHONY: check check-unit check-cli

check: check-unit check-cli

check-unit: $(UNIT_TESTS)
	@set -e; for test in $^; do $(RUN) $$test; done

check-cli: $(BUILD)/perfdig
	PERFDIG=$(abspath $<) RUN='$(RUN)' $(PYTEST) -q $(PYTEST_FLAGS)

$(BUILD)/libperfdig.a: $(LIBRARY_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(BUILD)/libperfdig.a
	$(LINK) $(shell $(PKG_CONFIG) --libs cmocka)
