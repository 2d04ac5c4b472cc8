# SPDX-License-Identifier: GPL-2.0-or-later
# --trace needs libbpf, clang and bpftool at build time. Without them, or with TRACE=no, macctl is
# still built, and --trace reports what was missing.

CLANG ?= clang-22
# Ubuntu's own bpftool is a wrapper that works only if it has a build for the running kernel.
BPFTOOL ?= $(shell for tool in bpftool /usr/sbin/bpftool /usr/lib/linux-tools*/bpftool \
	/usr/lib/linux-tools/*/bpftool; do $$tool version >/dev/null 2>&1 && echo $$tool && break; done)
BPFTOOL := $(BPFTOOL)

ifeq ($(TRACE),no)
TRACE_MISSING := the probes (TRACE=no)
else
TRACE_MISSING := $(strip $(shell $(PKG_CONFIG) --atleast-version=1.0 libbpf || echo libbpf-1.0) \
	$(shell $(CLANG) -print-targets 2>/dev/null | grep -qw bpf || echo $(CLANG)) \
	$(if $(BPFTOOL),,bpftool))
endif

ifeq ($(TRACE_MISSING),)
PACKAGES += libbpf
SOURCES := $(filter-out trace/probes_stub.c,$(SOURCES))

# The probes are the same for every architecture, but take their headers from the target's.
BPF_INCLUDES = $(shell $(PKG_CONFIG) --cflags-only-I libbpf) $(addprefix -idirafter , \
	$(shell LC_ALL=C $(CC) -E -v -x c /dev/null 2>&1 | sed -n '/<\.\.\.>/,/^End/s/^ //p'))

$(O)/trace/sched.bpf.o: ../bpf/sched.bpf.c ../bpf/sched.h trace/build.mk
	@mkdir -p $(@D)
	$(CLANG) -target bpf -O2 -g -Wall -nostdlibinc $(BPF_INCLUDES) -c -o $@ $<

# Linking drops the DWARF, and keeps the BTF.
$(O)/trace/sched.skel.h: $(O)/trace/sched.bpf.o
	$(BPFTOOL) gen object $(@D)/sched.linked.o $<
	{ echo '/* NOLINTBEGIN */' && $(BPFTOOL) gen skeleton $(@D)/sched.linked.o name sched_bpf && \
		echo '/* NOLINTEND */'; } > $@

$(O)/trace/probes.o: $(O)/trace/sched.skel.h
else
SOURCES := $(filter-out trace/probes.c,$(SOURCES))
$(O)/trace/probes_stub.o: override CPPFLAGS += -DTRACE_MISSING='"$(TRACE_MISSING)"'
endif
