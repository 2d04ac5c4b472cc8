# SPDX-License-Identifier: GPL-2.0-or-later
# The top Makefile's targets for installing and packaging. See docs/install.md.

PREFIX ?= /usr/local
MODULES := macbench.ko macbench_algs.ko macbench_lib.ko

PROGRAM_FILE = $(DESTDIR)$(PREFIX)/bin/macctl
MANUAL_FILE = $(DESTDIR)$(PREFIX)/share/man/man1/macctl.1
COMPLETION_FILE = $(DESTDIR)$(PREFIX)/share/bash-completion/completions/macctl
# modprobe looks here, whatever the prefix is.
MODULE_DIRECTORY = $(DESTDIR)/lib/modules/$(RELEASE)/updates
RELEASE = $(shell cut -s -d '"' -f 2 '$(KDIR)/include/generated/utsrelease.h' 2>/dev/null || uname -r)
DEPMOD = $(if $(DESTDIR),,PATH="$$PATH:/usr/sbin:/sbin" depmod $(RELEASE))

# macvm and macab build the modules and macctl for their guests, so the sources go with them.
TOOLS := macvm macab macreport
TOOLS_DIRECTORY = $(DESTDIR)$(PREFIX)/share/macbench
TOOLS_FILES := .python-version Kbuild VERSION bpf kmod tests/modules tests/selftests userspace \
	$(addprefix tools/,macab macbench macvm packages.txt report requirements.txt setup)

install: install-macctl install-tools $(if $(HAVE_KERNEL),install-modules)
ifeq ($(HAVE_KERNEL),)
	@echo 'macctl is installed, but not the modules: there are no kernel headers in $(KDIR).' >&2
endif

install-macctl: macctl
	install -D '$(BUILD)/macctl' '$(PROGRAM_FILE)'
	install -D -m 644 tools/packaging/macctl.bash '$(COMPLETION_FILE)'
ifdef CROSS_COMPILE
	@echo 'The man page is left out: it is made by running macctl, which is cross-built.' >&2
else
	tools/packaging/gen-man '$(BUILD)/macctl' >'$(BUILD)/macctl.1'
	install -D -m 644 '$(BUILD)/macctl.1' '$(MANUAL_FILE)'
endif

install-tools:
	$(RM) -r '$(TOOLS_DIRECTORY)'
	install -d '$(TOOLS_DIRECTORY)' '$(DESTDIR)$(PREFIX)/bin'
	cp -R --parents $(TOOLS_FILES) '$(TOOLS_DIRECTORY)'
	find '$(TOOLS_DIRECTORY)' -name __pycache__ -prune -exec $(RM) -r {} +
	chmod -R a+rX '$(TOOLS_DIRECTORY)'
	for tool in $(TOOLS); do \
		ln -sf ../share/macbench/tools/$$(echo $$tool | sed s/macreport/report/) \
			'$(DESTDIR)$(PREFIX)/bin'/$$tool || exit; done

install-modules: modules
	install -D -m 644 -t '$(MODULE_DIRECTORY)' $(MODULES:%='$(BUILD)/%')
	$(DEPMOD)

uninstall:
	$(RM) '$(PROGRAM_FILE)' '$(MANUAL_FILE)' '$(COMPLETION_FILE)'
	$(RM) -r '$(TOOLS_DIRECTORY)' $(TOOLS:%='$(DESTDIR)$(PREFIX)/bin/%')
	if [ -e '$(MODULE_DIRECTORY)/macbench.ko' ]; then \
		$(RM) $(MODULES:%='$(MODULE_DIRECTORY)/%') $(if $(DEPMOD),&& $(DEPMOD)); fi

# As with the kernel's own packages, whoever builds them is their maintainer.
DEBFULLNAME ?= $(shell id -un)
DEBEMAIL ?= $(shell id -un)@$(shell hostname)
export DEBFULLNAME DEBEMAIL

# dpkg-buildpackage writes among its sources and above them, so it is given a copy.
deb:
	@tools/setup native bpf deb
	$(RM) -r '$(BUILD)/deb'
	mkdir -p '$(BUILD)/deb/source'
	cp -R --parents Makefile CHANGELOG.md debian docs tools/packaging $(TOOLS_FILES) '$(BUILD)/deb/source'
	{ echo "Maintainer: $$DEBFULLNAME <$$DEBEMAIL>"; cat debian/control; } \
		>'$(BUILD)/deb/source/debian/control'
	printf 'macbench (%s) unstable; urgency=medium\n\n  * See CHANGELOG.md.\n\n -- %s <%s>  %s\n' \
		"$$(cat VERSION)" "$$DEBFULLNAME" "$$DEBEMAIL" "$$(date -R)" \
		>'$(BUILD)/deb/source/debian/changelog'
	cd '$(BUILD)/deb/source' && env -u MAKEFLAGS -u BUILD -u PREFIX -u DESTDIR \
		dpkg-buildpackage --build=binary --no-sign --no-pre-clean --no-check-builddeps
	mv '$(BUILD)'/deb/*.deb '$(BUILD)'

.PHONY: install install-macctl install-tools install-modules uninstall deb
