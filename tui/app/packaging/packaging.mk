# Installing, and the archives. The manual page and the completions are filled in from the tables.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
DOCDIR ?= $(PREFIX)/share/doc/passwalk
BASH_COMPLETIONS ?= $(PREFIX)/share/bash-completion/completions
ZSH_COMPLETIONS ?= $(PREFIX)/share/zsh/site-functions
MAINTAINER ?= passwalk developers

VERSION = $(shell sed -n 's/.*PASSWALK_VERSION "\(.*\)"/\1/p' tui/app/version.h)
FILLED := $(addprefix $(BUILD)/,passwalk.1 passwalk.bash _passwalk)
# With the source file that the README and the guide open.
MANUAL := README.md $(wildcard docs/*.* docs/*/*.md) samples/source/25-pressure.c
MANUAL_FOLDERS := docs/guide docs/reference docs/internals docs samples/source samples

.PHONY: install uninstall dist deb

all test: $(FILLED)

$(BUILD)/fill: $(BUILD)/tui/app/packaging/fill.o $(BUILD)/libpasswalk.a
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(FILLED) $(BUILD)/control: $(BUILD)/%: tui/app/packaging/%.in $(BUILD)/fill
	@$(BUILD)/fill < $< > $@

# `install -d` would change the permissions of folders that are there already.
install: all
	@umask 022 && mkdir -p "$(DESTDIR)$(BINDIR)" "$(DESTDIR)$(MANDIR)/man1" \
		"$(DESTDIR)$(BASH_COMPLETIONS)" "$(DESTDIR)$(ZSH_COMPLETIONS)" \
		$(foreach folder,$(MANUAL_FOLDERS),"$(DESTDIR)$(DOCDIR)/$(folder)")
	install -m 755 $(BUILD)/passwalk "$(DESTDIR)$(BINDIR)/passwalk"
	install -m 644 $(BUILD)/passwalk.1 "$(DESTDIR)$(MANDIR)/man1/passwalk.1"
	install -m 644 $(BUILD)/passwalk.bash "$(DESTDIR)$(BASH_COMPLETIONS)/passwalk"
	install -m 644 $(BUILD)/_passwalk "$(DESTDIR)$(ZSH_COMPLETIONS)/_passwalk"
	@for page in $(MANUAL); do install -m 644 $$page "$(DESTDIR)$(DOCDIR)/$$page" || exit; done

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/passwalk" "$(DESTDIR)$(MANDIR)/man1/passwalk.1"
	rm -f "$(DESTDIR)$(BASH_COMPLETIONS)/passwalk" "$(DESTDIR)$(ZSH_COMPLETIONS)/_passwalk"
	@for page in $(MANUAL); do rm -f "$(DESTDIR)$(DOCDIR)/$$page"; done
	@rmdir $(foreach folder,$(MANUAL_FOLDERS),"$(DESTDIR)$(DOCDIR)/$(folder)") \
		"$(DESTDIR)$(DOCDIR)" 2> /dev/null || true

dist:
	@mkdir -p $(BUILD)
	@git diff --quiet HEAD || echo "The archive holds the last commit, not the changes since."
	git archive --prefix=passwalk-$(VERSION)/ -o $(BUILD)/passwalk-$(VERSION).tar.gz HEAD

deb: all $(BUILD)/control
	@sh tests/setup.sh dpkg-dev
	@rm -rf $(BUILD)/deb
	@$(MAKE) --silent install DESTDIR=$(BUILD)/deb/debian/passwalk PREFIX=/usr \
		ZSH_COMPLETIONS=/usr/share/zsh/vendor-completions
	@cp $(BUILD)/control $(BUILD)/deb
	@sh tui/app/packaging/deb.sh $(BUILD)/deb "$(MAINTAINER)"
