/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The stress test: rounds of random requests that compare a driver with a software reference. */
#ifndef MACCTL_MEASURE_STRESS_H
#define MACCTL_MEASURE_STRESS_H

#include "kernel/query.h"

struct stress_result {
	char reference[NAME_BYTES]; /* the driver itself, if there is no other in software */
	uint64_t round_count, request_count;
};

/*
 * Runs rounds with consecutive seeds from @seed, which is not 0: at least one, and until
 * @duration_ns has passed or one fails. Returns as link_wait() does.
 */
int stress_run(const struct driver *driver, uint32_t seed, uint64_t duration_ns,
	       struct stress_result *result);

#endif
