/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Temperature, power source and energy. An unavailable value is NaN or null. */
#ifndef MACCTL_SYSTEM_SENSORS_H
#define MACCTL_SYSTEM_SENSORS_H

#include "util/base.h"

#define MAX_PACKAGES 32

/* The RAPL counters of all packages at one moment. */
struct energy_reading {
	uint64_t time_ns;
	double microjoules[MAX_PACKAGES];
};

/*
 * Finds the sensors. Call it first, and again after CPU hotplug: a package's RAPL zone and
 * temperature sensor exist only while one of its CPUs is online.
 */
void sensors_discover(void);

/* Whether there is a temperature or energy to sample. */
bool sensors_are_present(void);

double sensors_read_temperature_c(void);
const char *sensors_get_power_source(void);

void sensors_read_energy(struct energy_reading *reading);

/* The readings must be close enough for a counter to wrap only once, which takes minutes. */
double sensors_compute_joules(const struct energy_reading *from, const struct energy_reading *to);

#endif
