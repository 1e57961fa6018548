# `make lint` checks all code, and `make format` lays it out.

RUFF ?= ruff
C_FILES := $(shell find perf.c arch builtin tests util -name '*.[ch]' -o -name '*.cpp')
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))
SHELL_SCRIPTS := .ci/run .ci/portability mk/build-deb mk/install-packages completion/perfdig.bash \
	tests/fixtures/demo/record.sh

.PHONY: lint format

lint: $(TIDY_STAMPS)
	clang-format --dry-run --Werror $(C_FILES)
	shellcheck $(SHELL_SCRIPTS)
	$(RUFF) check --quiet
	$(RUFF) format --quiet --check
	MYPYPATH=tests/lib mypy --strict --allow-untyped-calls --follow-imports=silent \
		--cache-dir $(BUILD)/mypy tests/bench/*.py

$(BUILD)/tidy/%.ok: %.c .clang-tidy $(filter %.h,$(C_FILES)) | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(SOURCE_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

format:
	clang-format -i $(C_FILES)
	$(RUFF) format --quiet
