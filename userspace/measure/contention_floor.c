// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/contention_floor.h"

#include <math.h>
#include <sched.h>
#include <sys/stat.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "result/environment.h"
#include "util/file.h"

#define FLOOR_DIRECTORY "/run/macbench-floors"

/* The probe's loop costs a few percent of the dispatch width. */
#define MIN_FRACTION_OF_WIDTH 0.88

/* Indexed by CPU + 1. 0 until the CPU's file has been read. */
static double floors[CPU_SETSIZE + 1];

/*
 * A lower bound on the NOPs per cycle of an uncontended core, or 0. A sibling can stay busy for
 * longer than a command runs, and its level is then indistinguishable from a floor.
 */
static double get_min_dispatch_width(void)
{
#if defined(__x86_64__)
	unsigned int eax = 0, ebx, ecx, edx, family;

	if (streq(environment_get_platform(), "icount") ||
	    streq(environment_get_platform(), "emulated"))
		return 0;
	__get_cpuid(1, &eax, &ebx, &ecx, &edx);
	family = (eax >> 8 & 0xf) + (eax >> 20 & 0xff);
	if (__builtin_cpu_is("amd"))
		return family == 0x1a ? 8 : family == 0x19 ? 6 : family == 0x17 ? 5 : 0;
#endif
	return 0;
}

double contention_floor_get(int cpu)
{
	double *floor = &floors[cpu + 1];

	if (!*floor) {
		autofree char *text =
			cpu < 0 ? nullptr : file_read_value(FLOOR_DIRECTORY "/%d", cpu);

		*floor = text && strtod(text, nullptr) > 0 ? strtod(text, nullptr) : NAN;
	}
	return *floor;
}

static int write_floor(FILE *out, const void *floor)
{
	fprintf(out, "%.9g\n", *(const double *)floor);
	return 0;
}

void contention_floor_update(int cpu, double level)
{
	autofree char *path = nullptr;

	if (!(level > 0) || level >= contention_floor_get(cpu) ||
	    1 / level < MIN_FRACTION_OF_WIDTH * get_min_dispatch_width())
		return;
	floors[cpu + 1] = level;
	if (cpu < 0)
		return;
	/* If this fails, the next command finds the floor again. */
	path = xasprintf(FLOOR_DIRECTORY "/%d", cpu);
	mkdir(FLOOR_DIRECTORY, 0755);
	(void)file_replace(path, write_floor, &level);
}
