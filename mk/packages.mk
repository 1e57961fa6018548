# The Debian packages that the project needs, and `make setup`, which installs the missing ones.

# Each is PKG-CONFIG-MODULE:PACKAGE.
MODULE_PACKAGES := libtraceevent:libtraceevent-dev libelf:libelf-dev libdw:libdw-dev \
	libzstd:libzstd-dev liblzma:liblzma-dev zlib:zlib1g-dev libxxhash:libxxhash-dev \
	libdeflate:libdeflate-dev libutf8proc:libutf8proc-dev stb:libstb-dev libprotobuf-c:libprotobuf-c-dev
BUILD_PACKAGES := gcc libc6-dev pkg-config libiberty-dev protobuf-c-compiler \
	$(foreach pair,$(MODULE_PACKAGES),$(lastword $(subst :, ,$(pair))))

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
