# SPDX-License-Identifier: GPL-2.0-or-later
# make [O=DIR] [CC=...] [PKG_CONFIG=...]   builds DIR/macctl, or with STATIC=1 DIR/macctl-static
# make check                               builds and runs the unit tests
#
# A directory with an optional dependency has a build.mk, which may add to
# PACKAGES, CPPFLAGS and LDLIBS, and take files out of SOURCES.

# The sources are C23, which GCC supports well from version 16.
ifeq ($(origin CC),default)
CC := $(shell [ "$$(cc -dumpversion | cut -d. -f1)" -ge 16 ] && echo cc || echo clang-22)
endif

O ?= ../build/userspace
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g
VERSION := $(shell cat ../VERSION)

PACKAGES := jansson inih libnl-genl-3.0
SOURCES := $(wildcard */*.c */*/*.c)
PRESETS := $(sort $(wildcard presets/*.ini))
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes -Wno-unused-parameter \
	    -Wno-missing-field-initializers
override CPPFLAGS += -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DMACBENCH_VERSION='"$(VERSION)"' \
		     -I. -I.. -I$(O)

PROGRAM := $(O)/macctl$(if $(STATIC),-static)

all: $(PROGRAM)

# $(call get_libraries,PACKAGE) gives the linker flags of a package, or nothing if it is absent.
get_libraries = $(shell $(PKG_CONFIG) --silence-errors --libs $(if $(STATIC),--static) $(1))

# $(call can_link,HEADER,FUNCTION,LIBRARIES) gives "yes" if a program that uses FUNCTION links.
can_link = $(shell program=$$(mktemp) && \
	echo 'void *volatile used = $(2); int main(void) { return !used; }' | \
	$(CC) $(CPPFLAGS) $(CFLAGS) -w -include $(1) -x c - -o "$$program" $(LDFLAGS) \
	$(if $(STATIC),-static) $(3) 2>/dev/null && echo yes; rm -f "$$program")

-include $(wildcard */build.mk)

override CPPFLAGS += $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES)))
override LDLIBS += $(shell $(PKG_CONFIG) --libs $(if $(STATIC),--static) $(PACKAGES)) -lm
override LDFLAGS += $(if $(STATIC),-static)
COMPILE = $(CC) -std=gnu23 $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
OBJECTS := $(SOURCES:%.c=$(O)/%.o)
UNIT_TESTS := $(patsubst ../tests/unit/%.c,$(O)/unit/%,$(wildcard ../tests/unit/test_*.c))

$(PROGRAM): $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(O)/%.o: %.c Makefile ../VERSION
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

# Data files that are built in, so that a board needs the one binary.
$(O)/config/presets.o: $(O)/presets.inc $(PRESETS)
$(O)/measure/known.o: known-answers.jsonl

$(O)/presets.inc: $(PRESETS) presets
	@mkdir -p $(@D)
	printf 'PRESET(%s, "%s")\n' \
		$(foreach p,$(basename $(notdir $(PRESETS))),$(subst -,_,$(p)) $(p)) > $@

$(O)/libmacctl.a: $(filter-out $(O)/cmd/main.o,$(OBJECTS))
	$(RM) $@
	$(AR) rcs $@ $^

$(O)/unit/%: ../tests/unit/%.c $(O)/libmacctl.a
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) -o $@ $< $(O)/libmacctl.a $(LDLIBS) $(shell $(PKG_CONFIG) --libs cmocka)

$(O)/fuzz: ../tests/fuzz/fuzz.c ../tests/fuzz/mutate.h $(O)/libmacctl.a
	$(COMPILE) $(LDFLAGS) -o $@ $< $(O)/libmacctl.a $(LDLIBS)

check: $(UNIT_TESTS)
	@status=0; for test in $^; do $$test || status=1; done; exit $$status

# For linters, which run in this directory once the build has made its generated headers.
print-cppflags:
	@printf '%s\n' -std=gnu23 $(CPPFLAGS)

clean:
	$(RM) -r $(O)

.PHONY: all check clean print-cppflags
.DELETE_ON_ERROR:

-include $(OBJECTS:.o=.d) $(UNIT_TESTS:=.d)
