# The Debian packages that the project needs, and `make setup`, which installs the missing ones.

# Each is PKG-CONFIG-MODULE:PACKAGE.
MODULE_PACKAGES := libtraceevent:libtraceevent-dev libelf:libelf-dev libdw:libdw-dev \
	libzstd:libzstd-dev liblzma:liblzma-dev zlib:zlib1g-dev libxxhash:libxxhash-dev \
	libdeflate:libdeflate-dev libutf8proc:libutf8proc-dev stb:libstb-dev libprotobuf-c:libprotobuf-c-dev
BUILD_PACKAGES := gcc libc6-dev pkg-config libiberty-dev protobuf-c-compiler \
	$(foreach pair,$(MODULE_PACKAGES),$(lastword $(subst :, ,$(pair))))

# What each goal needs on top of that.
PACKAGES_check := libcmocka-dev python3 python3-pytest g++ binutils jq sqlite3 lowdown zsh
PACKAGES_install := lowdown
PACKAGES_deb := lowdown dpkg-dev
PACKAGES_dist := git
PACKAGES_lint := clang-format clang-tidy shellcheck mypy libcmocka-dev
PACKAGES_fuzz := clang libclang-rt-dev python3
PACKAGES_bench := linux-perf time g++ rustc nodejs python3

.PHONY: setup FORCE

# Make remakes an included file first and then starts over, which lets `make setup GOAL` see the
# new packages.
ifeq ($(filter setup,$(MAKECMDGOALS))$(MAKE_RESTARTS),setup)
include $(BUILD)/installed.mk
endif

$(BUILD)/installed.mk: FORCE
	@mk/install-packages $(BUILD_PACKAGES) $(foreach goal,$(MAKECMDGOALS),$(PACKAGES_$(goal)))
	@mkdir -p $(@D) && touch $@

setup:
	@:

$(BUILD)/.packages-found:
	@missing=; \
	command -v $(PKG_CONFIG) >/dev/null || missing=" pkg-config"; \
	command -v protoc-c >/dev/null || missing="$$missing protobuf-c-compiler"; \
	for pair in $(MODULE_PACKAGES); do \
		$(PKG_CONFIG) --exists "$${pair%:*}" 2>/dev/null || missing="$$missing $${pair#*:}"; \
	done; \
	echo '#include <libiberty/demangle.h>' | $(CC) $(CPPFLAGS) -E - >/dev/null 2>&1 || \
		missing="$$missing libiberty-dev"; \
	if [ -n "$$missing" ]; then \
		echo "Missing packages:$$missing. On Debian, 'make setup' installs them." >&2; exit 1; \
	fi
	@mkdir -p $(@D) && touch $@
