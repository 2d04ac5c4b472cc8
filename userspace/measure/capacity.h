/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The search for the most paced sessions whose p99 latency is within a budget. No I/O. */
#ifndef MACCTL_MEASURE_CAPACITY_H
#define MACCTL_MEASURE_CAPACITY_H

#include "config/cell.h"
#include "kernel/run.h"
#include "result/row.h"

/* It starts as all zeros. */
struct capacity_search {
	struct row_capacity result;		/* @sessions is the largest count that passed */
	uint32_t min_failed_sessions;		/* 0 until a count fails */
	unsigned int pass_count, failure_count; /* of the current session count */
	bool is_complete;
};

/* The session count and the timing of the next trial. */
uint32_t capacity_get_trial_sessions(const struct capacity_search *search, const struct cell *cell);
struct timing capacity_get_trial_timing(const struct cell *cell, uint32_t sessions);

void capacity_add_trial(struct capacity_search *search, const struct cell *cell,
			const struct run_result *result);

/* Records that @sessions fail because of @limited_by, or pass if that is nullptr. */
void capacity_set_bound(struct capacity_search *search, uint32_t sessions, const char *limited_by);

#endif
