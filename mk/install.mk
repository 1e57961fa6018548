# `make install`, `uninstall`, `man`, `deb` and `dist`.

prefix ?= /usr/local
bindir ?= $(prefix)/bin
datadir ?= $(prefix)/share
mandir ?= $(datadir)/man
docdir ?= $(datadir)/doc/perfdig
bashcompdir ?= $(datadir)/bash-completion/completions
zshcompdir ?= $(datadir)/zsh/site-functions

MAN_PAGES := $(patsubst Documentation/%.md,$(BUILD)/man/%.1,$(wildcard Documentation/perfdig*.md))
GUIDES := $(filter-out Documentation/perfdig%,$(wildcard Documentation/*.md)) CHANGELOG.md

.PHONY: man install uninstall deb dist

man: $(MAN_PAGES)

# The title goes into the page's header, so the sections move up a level. Links become text.
$(BUILD)/man/%.1: Documentation/%.md
	@command -v lowdown >/dev/null || \
		{ echo "Missing package: lowdown. On Debian, 'make setup install' installs it." >&2; exit 1; }
	@mkdir -p $(@D)
	sed -e 1d -e 's/^## \(.*\)/# \U\1/' -e 's/^###/##/' \
		-e 's/\[\([^]]*\)\](perfdig[a-z-]*\.md)/\1/g' \
		-e 's|\[\([^]]*\)\](\([a-z-]*\.md\))|\1 (doc/perfdig/\2)|g' $< | \
		lowdown -s -Tman --out-no-smarty -M title=$* -M section=1 -M source='perfdig $(VERSION)' \
			-M volume='perfdig manual' -M date="$$(date -u -r $< +%F)" -o $@

install: $(BUILD)/perfdig $(MAN_PAGES)
	install -D -m 755 $(BUILD)/perfdig '$(DESTDIR)$(bindir)/perfdig'
	install -D -m 644 -t '$(DESTDIR)$(mandir)/man1' $(MAN_PAGES)
	install -D -m 644 -t '$(DESTDIR)$(docdir)' $(GUIDES)
	install -D -m 644 completion/perfdig.bash '$(DESTDIR)$(bashcompdir)/perfdig'
	install -D -m 644 completion/perfdig.zsh '$(DESTDIR)$(zshcompdir)/_perfdig'

uninstall:
	rm -f '$(DESTDIR)$(bindir)/perfdig' '$(DESTDIR)$(bashcompdir)/perfdig' \
		'$(DESTDIR)$(zshcompdir)/_perfdig' \
		$(foreach page,$(notdir $(MAN_PAGES)),'$(DESTDIR)$(mandir)/man1/$(page)') \
		$(foreach guide,$(notdir $(GUIDES)),'$(DESTDIR)$(docdir)/$(guide)')
	[ ! -d '$(DESTDIR)$(docdir)' ] || rmdir --ignore-fail-on-non-empty '$(DESTDIR)$(docdir)'

DEB_ROOT := $(abspath $(BUILD))/deb/debian/perfdig

deb: $(BUILD)/perfdig $(MAN_PAGES)
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR='$(DEB_ROOT)' prefix=/usr zshcompdir=/usr/share/zsh/vendor-completions
	strip '$(DEB_ROOT)/usr/bin/perfdig'
	gzip -9n '$(DEB_ROOT)'/usr/share/man/man1/*
	mk/build-deb $(BUILD)/deb $(VERSION)

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=perfdig-$(VERSION)/ -o $(BUILD)/perfdig-$(VERSION).tar.gz HEAD
