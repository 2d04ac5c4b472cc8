// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/probe_cpus.h"

#include "util/file.h"

#define CPU_DIRECTORY "/sys/devices/system/cpu/cpu%d"

static size_t advance_count;

/* Cores of different designs differ in at least one of these two values. */
static const char *get_core_type(int cpu)
{
	static char *types[CPU_SETSIZE];

	if (!types[cpu]) {
		autofree char *capacity = file_read_value(CPU_DIRECTORY "/cpu_capacity", cpu);
		autofree char *max_khz =
			file_read_value(CPU_DIRECTORY "/cpufreq/cpuinfo_max_freq", cpu);

		types[cpu] = xasprintf("%s %s", capacity ?: "", max_khz ?: "");
	}
	return types[cpu];
}

/* The hooks set a resource state for the CPU of the iterations. */
static bool has_resource_state(const struct cell *cell)
{
	const struct state_request *state = &cell->state;

	return state->smt || state->parking || state->boost || state->level;
}

int probe_cpus_get_home(const struct cell *cell)
{
	cpu_set_t cpus = cell->cpus;

	if (!CPU_COUNT(&cpus))
		(void)file_read_cpus("/sys/devices/system/cpu/online", &cpus);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &cpus))
			return cpu;
	}
	return 0;
}

int probe_cpus_select(const struct cell *cell, int home_cpu)
{
	int candidates[CPU_SETSIZE] = { home_cpu };
	size_t candidate_count = 1;
	cpu_set_t allowed = cell->cpus;

	/* Unlike the online CPUs, the affinity excludes those that are isolated. */
	if (has_resource_state(cell) ||
	    (!CPU_COUNT(&allowed) && sched_getaffinity(0, sizeof(allowed), &allowed)))
		return home_cpu;
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &allowed) && cpu != home_cpu &&
		    streq(get_core_type(cpu), get_core_type(home_cpu)))
			candidates[candidate_count++] = cpu;
	}
	return candidates[advance_count % candidate_count];
}

void probe_cpus_advance(void)
{
	advance_count++;
}
