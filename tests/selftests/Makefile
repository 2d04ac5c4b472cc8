# SPDX-License-Identifier: GPL-2.0-or-later
# In a kernel tree (tools/graft) this is a kselftest directory that brings its own macctl.
# In the project, "make OUTPUT=DIR helpers" builds each NAME.c into DIR/NAME.

IN_KERNEL := $(wildcard ../lib.mk)
PROJECT := $(if $(IN_KERNEL),../../../macbench,../..)
PKG_CONFIG ?= $(CROSS_COMPILE)pkg-config
LIBRARIES := libnl-genl-3.0 libnl-route-3.0 libnl-xfrm-3.0 jansson
HELPERS := $(basename $(wildcard *.c))

# Scripts that start with #! are tests. The others are there to be sourced.
TESTS := $(shell awk 'FNR == 1 && /^.!/ { print FILENAME }' *.sh)
# The slow ones, which include those that fill the memory, are installed but run only by hand.
TEST_PROGS_EXTENDED := $(shell grep -l '^. slow:' $(TESTS))
TEST_PROGS := $(filter-out $(TEST_PROGS_EXTENDED),$(TESTS))
TEST_FILES := $(filter-out $(TESTS),$(wildcard *.sh *.jq *.ini))
TEST_GEN_FILES := $(HELPERS) macctl
EXTRA_CLEAN = $(OUTPUT)/macctl-build

include $(IN_KERNEL)

helpers: $(HELPERS:%=$(OUTPUT)/%)

$(HELPERS:%=$(OUTPUT)/%): $(OUTPUT)/%: %.c $(wildcard *.h $(PROJECT)/kmod/uapi/*.h)
	mkdir -p $(@D)
	$(CC) -std=gnu23 -O2 -Wall -Wextra -D_GNU_SOURCE -pthread -I$(PROJECT)/kmod/uapi -iquote $(PROJECT)/kmod \
		-o $@ $< -Wl,--as-needed $(shell $(PKG_CONFIG) --cflags --libs $(LIBRARIES)) -lm

$(OUTPUT)/macctl: FORCE
	$(MAKE) -C $(PROJECT)/userspace O=$(abspath $@-build) CC='$(CC)' PKG_CONFIG='$(PKG_CONFIG)'
	cp -pf $@-build/macctl $@

.PHONY: helpers FORCE
