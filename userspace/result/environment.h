/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The machine and kernel that a result was measured on. */
#ifndef MACCTL_RESULT_ENVIRONMENT_H
#define MACCTL_RESULT_ENVIRONMENT_H

#include "util/schema.h"

struct environment {
	char *platform, *machine, *architecture, *kernel, *kernel_build;
	char *cpu;
	struct string_list cpu_flags;
	uint32_t cpus_online;
	bool uml_simd; /* whether a UML kernel has SIMD drivers; false on other platforms */
	char *macctl, *date, *command;

	/* From the module. @hz is 0 if the module was not used. */
	char *preemption;
	uint32_t hz;
	struct string_list debug_options;
	uint32_t tsc_khz;
};

extern const struct type_def environment_type;

/* Describes this machine, except for the members that come from the module. */
void environment_detect(struct environment *environment, const char *command_line);

/* "native", "kvm", "uml", "emulated" or "icount" */
const char *environment_get_platform(void);

/* The warning that figures from @platform need, or nullptr if they are real timings. */
const char *platform_get_caveat(const char *platform);

#endif
