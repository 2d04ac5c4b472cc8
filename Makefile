# SPDX-License-Identifier: GPL-2.0-or-later

KDIR ?= /lib/modules/$(shell uname -r)/build
BUILD ?= build
override BUILD := $(abspath $(BUILD))

ifdef CROSS_COMPILE
MACCTL_TOOLS := CC=$(CROSS_COMPILE)gcc AR=$(CROSS_COMPILE)ar \
		PKG_CONFIG=$(or $(PKG_CONFIG),$(CROSS_COMPILE)pkg-config)
endif

# A machine that only compares results needs no kernel headers. An explicit KDIR must exist.
HAVE_KERNEL := $(or $(filter-out file,$(origin KDIR)),$(wildcard $(KDIR)/Makefile))

all: macctl $(if $(HAVE_KERNEL),modules)
ifeq ($(HAVE_KERNEL),)
	@echo 'macctl is built, but not the modules: there are no kernel headers in $(KDIR).' >&2
endif

help:
	@echo 'make            build the modules and macctl into build/ (KDIR, ARCH, CROSS_COMPILE)'
	@echo 'make install    install them (PREFIX, DESTDIR); make uninstall removes them'
	@echo 'make static     build build/macctl-static, which needs no libraries'
	@echo 'make deb        build the Debian packages into build/'
	@echo 'make run        survey the MACs in a throwaway guest; the result and its report go to results/'
	@echo 'make test       run the quick tests'
	@echo 'make test-all   run every test on every target'
	@echo 'make lint       run the linters (FILES=... for some files only)'
	@echo 'make bench      measure macbench beside its peers; needs a quiet machine'
	@echo 'make clean      remove build/'

# Before 6.13 kbuild writes beside its sources, so it is given a tree of links to them.
modules:
	@test -e '$(KDIR)/Makefile' || { \
		echo 'There are no kernel headers in $(KDIR).'; \
		echo 'Install them (linux-headers-$(shell uname -r)), or name a built kernel with KDIR=DIR.'; \
		echo '"make run" needs neither: it measures in a guest.'; exit 1; } >&2
	@mkdir -p '$(BUILD)/modules'
	@find '$(BUILD)/modules' -xtype l -delete
	@cp -Rsf '$(CURDIR)/Kbuild' '$(CURDIR)/kmod' '$(BUILD)/modules'
	$(MAKE) -C '$(KDIR)' M='$(BUILD)/modules' CONFIG_DEBUG_INFO_BTF_MODULES= modules
	@find '$(BUILD)/modules' -name '*.ko' -exec cp {} '$(BUILD)' \;

macctl: libraries
	$(MAKE) -C userspace O='$(BUILD)/userspace' $(MACCTL_TOOLS)
	@cp -f '$(BUILD)/userspace/macctl' '$(BUILD)'

static: libraries
	$(MAKE) -C userspace O='$(BUILD)/userspace' $(MACCTL_TOOLS) STATIC=1
	@cp -f '$(BUILD)/userspace/macctl-static' '$(BUILD)'

libraries:
	@$(or $(PKG_CONFIG),$(CROSS_COMPILE)pkg-config) --print-errors jansson inih \
		libnl-genl-3.0 libnl-route-3.0 libnl-xfrm-3.0 || { \
		echo 'macctl needs these libraries. For this machine, "tools/setup native" installs them.'; \
		exit 1; } >&2

include tools/packaging/install.mk

run: SURVEY := survey-$(shell date +%Y%m%d-%H%M%S)
run:
	@tools/setup guest
	@test ! -e results/$(SURVEY).json || { echo 'results/$(SURVEY).json exists already.' >&2; exit 2; }
	@tools/macvm --target survey --no-bpf --output results -- \
		macctl run --preset survey --json $(SURVEY).json; status=$$?; \
	if test -e results/$(SURVEY).json; then \
		echo 'The result is in results/$(SURVEY).json' >&2; \
		tools/report results/$(SURVEY).json >&2 || test $$status != 0 || status=2; \
	fi; exit $$status

test:
	@tools/setup guest bpf amd64 kernel native test python
	@tools/runtests

test-all:
	@tools/setup guest
	@tools/runtests --all

lint:
	@tools/setup guest
	@tools/lint $(FILES)

BENCHES ?= reproducibility overhead tcrypt kunit openssl tls cryptopp net trace scale compare macab report commands
bench:
	@tools/setup guest bpf amd64 kernel native test python
	@status=0; for name in $(BENCHES); do \
		echo "=== tools/bench/$$name.py"; tools/bench/$$name.py || status=1; done; exit $$status

clean:
	$(RM) -r '$(BUILD)/modules' '$(BUILD)/userspace' '$(BUILD)/deb'
	$(RM) $(addprefix '$(BUILD)'/,macctl macctl-static macctl.1 $(MODULES) macctl*.deb macbench*.deb)

.PHONY: all help modules macctl static libraries run test test-all lint bench clean
