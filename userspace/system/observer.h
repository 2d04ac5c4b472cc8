/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Observing the machine's actual state during a run. */
#ifndef MACCTL_SYSTEM_OBSERVER_H
#define MACCTL_SYSTEM_OBSERVER_H

#include "config/resources.h"
#include "result/row.h"

/* Sensor samples, accumulated over any number of runs. Zero-initialized when empty. */
struct sensor_totals {
	double khz_sum, khz_count, min_khz, max_khz;
	double joules, metered_ns;
	double max_temperature_c;
};

struct observer;

/* Sets the members of @observed that need no sampling, for a run on @cpus. */
void observer_read_state(struct row_observed *observed, const cpu_set_t *cpus);

/* Sets the members that come from @totals, for a row with these rates. */
void observer_summarize(struct row_observed *observed, const struct sensor_totals *totals,
			double ops_per_s, double bytes_per_s);

/* Whether the machine has anything to sample. */
bool observer_has_sensors(const cpu_set_t *cpus);

/* Samples the frequency of @cpus, the temperature and the energy during a future window. */
struct observer *observer_start(const struct state_request *request, const cpu_set_t *cpus,
				uint64_t start_ns, uint64_t end_ns);

/*
 * Adds the samples to @totals unless it is null, and frees @observer. Fails if a frequency was
 * requested and no sample matched it.
 */
int observer_stop(struct observer *observer, struct sensor_totals *totals);

#endif
