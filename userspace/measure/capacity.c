// SPDX-License-Identifier: GPL-2.0-or-later
/* Doubles the session count until it fails, then bisects. Two trials must agree on each count. */
#include "measure/capacity.h"

#include <sys/param.h>

#include "measure/latency.h"

#define MAX_LATE_FRACTION 0.01
#define AGREEING_TRIALS 2
#define RESOLUTION 0.02
#define INITIAL_LOAD_HZ 2000.0
#define TRIAL_ARRIVALS 1000
#define MAX_WINDOW_FOR_ARRIVALS_NS (4 * NS_PER_S)

uint32_t capacity_get_trial_sessions(const struct capacity_search *search, const struct cell *cell)
{
	if (search->min_failed_sessions)
		return (search->result.sessions + search->min_failed_sessions) / 2;
	if (search->result.sessions)
		return MIN(2 * search->result.sessions, MACBENCH_MAX_SESSIONS);
	return (uint32_t)fmin(ceil(INITIAL_LOAD_HZ / cell->rate_hz), MACBENCH_MAX_SESSIONS);
}

struct timing capacity_get_trial_timing(const struct cell *cell, uint32_t sessions)
{
	double interval_ns = NS_PER_S / cell->rate_hz;
	double arrivals_ns =
		fmin(TRIAL_ARRIVALS * interval_ns / sessions, MAX_WINDOW_FOR_ARRIVALS_NS);
	/* In this time, an overload as small as RESOLUTION builds a backlog above the budget. */
	double backlog_ns = (double)cell->p99_budget_ns / RESOLUTION;
	uint64_t window_ns = (uint64_t)fmax(fmax(arrivals_ns, interval_ns), backlog_ns);
	uint64_t start_ns = window_ns / 4 + NS_PER_MS;

	if (cell->timing.duration_ns)
		return cell->timing;
	return (struct timing){ start_ns + window_ns, start_ns, start_ns + window_ns };
}

/* Arrivals that were dropped, or are still queued after the budget, also count as late. */
static double get_late_fraction(const struct cell *cell, const struct run_result *result)
{
	double arrivals_per_budget = (double)cell->p99_budget_ns * cell->rate_hz / NS_PER_S;
	double late = COUNTER(result->counters, QUEUE_FULL_COUNT), on_time = 0;

	for (size_t i = 0; i < result->session_count; i++)
		late += fmax(COUNTER(result->sessions[i].counters, OVERDUE) - arrivals_per_budget,
			     0);
	for (size_t i = 0; i < result->bucket_count; i++) {
		if (result->buckets[i].ns > cell->p99_budget_ns)
			late += (double)result->buckets[i].count;
		else
			on_time += (double)result->buckets[i].count;
	}
	return on_time ? late / (late + on_time) : 1;
}

void capacity_set_bound(struct capacity_search *search, uint32_t sessions, const char *limited_by)
{
	struct row_capacity *result = &search->result;

	search->pass_count = search->failure_count = 0;
	if (limited_by) {
		search->min_failed_sessions = sessions;
		string_assign(&result->limited_by, limited_by);
	} else {
		result->sessions = sessions;
	}
	if (result->sessions == MACBENCH_MAX_SESSIONS) {
		string_assign(&result->limited_by, "session-limit");
		search->is_complete = true;
	} else if (search->min_failed_sessions) {
		search->is_complete = search->min_failed_sessions - result->sessions <=
				      fmax(RESOLUTION * result->sessions, 1);
	}
}

void capacity_add_trial(struct capacity_search *search, const struct cell *cell,
			const struct run_result *result)
{
	uint32_t sessions = capacity_get_trial_sessions(search, cell);
	double late_fraction = get_late_fraction(cell, result);
	double dropped = COUNTER(result->counters, QUEUE_FULL_COUNT);
	bool has_drops = dropped > MAX_LATE_FRACTION * (dropped + COUNTER(result->counters, OPS));
	bool passed = late_fraction <= MAX_LATE_FRACTION;
	auto_latency latency = {};

	latency_add_run(&latency, result);
	array_append(&search->result.trials,
		     (struct capacity_trial){ sessions, latency.p99_ns, late_fraction, passed });
	if (passed && ++search->pass_count == AGREEING_TRIALS)
		capacity_set_bound(search, sessions, nullptr);
	else if (!passed && ++search->failure_count == AGREEING_TRIALS)
		capacity_set_bound(search, sessions, has_drops ? "drops" : "latency");
}
