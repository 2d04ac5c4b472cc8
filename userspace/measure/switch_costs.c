// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/switch_costs.h"

#include "measure/latency.h"

/* By how much the mean cold call exceeds the mean warm call. */
static double get_call_excess_ns(const uint64_t *counters, bool after_migration)
{
	double steady_ns = COUNTER(counters, STEADY_NS) / COUNTER(counters, STEADY_CALLS);
	double cold_ns =
		after_migration ?
			COUNTER(counters, MIGRATED_NS) / COUNTER(counters, MIGRATED_CALLS) :
			COUNTER(counters, SWITCHED_NS) / COUNTER(counters, SWITCHED_CALLS);

	return cold_ns - steady_ns;
}

double switch_costs_get_cold_ns(const uint64_t *counters, bool after_migration)
{
	return get_call_excess_ns(counters, after_migration) * MACBENCH_COLD_CALLS;
}

/*
 * By how much interrupts and a host's stalls raise the mean of the warm calls above their median.
 * The few calls after a switch rarely include one. The histogram has the time of a call only if
 * requests are not queued, and its median is the typical call only if they have one size.
 */
static double get_stall_ns(const struct run_result *result, bool has_one_size)
{
	const uint64_t *counters = result->counters;
	auto_latency latency = {};

	if (!has_one_size || COUNTER(counters, QUEUED_OPS))
		return 0;
	latency_add_run(&latency, result);
	return COUNTER(counters, STEADY_NS) / COUNTER(counters, STEADY_CALLS) -
	       result->timer_overhead_ns - latency.p50_ns;
}

/* Events that did not occur cost nothing, although their cost is unknown. */
static double get_total_ns(double event_count, double event_ns)
{
	return event_count ? event_count * event_ns : 0;
}

/*
 * Only switches between steps can be timed. Their mean is also used for those within a step.
 * A thread may be moved several times while it waits, and then resumes on another CPU once.
 */
void switch_costs_add_samples(struct result_row *row, const struct run_result *result,
			      bool has_one_size)
{
	const uint64_t *counters = result->counters;
	double stall_ns = get_stall_ns(result, has_one_size);
	double ops = COUNTER(counters, OPS), cpu_ns = COUNTER(counters, CPU_NS);
	double migrations = COUNTER(counters, MIGRATED_RESUMES);
	double switches = fmax(COUNTER(counters, VOLUNTARY_SWITCHES) +
				       COUNTER(counters, INVOLUNTARY_SWITCHES) - migrations,
			       0);
	double switch_ns = COUNTER(counters, TIMED_SWITCH_NS) / COUNTER(counters, TIMED_SWITCHES);
	double migration_ns =
		COUNTER(counters, TIMED_MIGRATION_NS) / COUNTER(counters, TIMED_MIGRATIONS);
	/* A session that sleeps again soon makes fewer cold calls than the module would time. */
	double switch_cold_ns = (get_call_excess_ns(counters, false) + stall_ns) *
				COUNTER(counters, SWITCHED_CALLS) /
				COUNTER(counters, TIMED_SWITCHES);
	double migration_cold_ns = (get_call_excess_ns(counters, true) + stall_ns) *
				   COUNTER(counters, MIGRATED_CALLS) /
				   COUNTER(counters, TIMED_MIGRATIONS);
	double cold_ns = get_total_ns(switches, switch_cold_ns) +
			 get_total_ns(migrations, migration_cold_ns);

	row_add_sample(row, METRIC_SWITCHES_PER_OP, switches / ops);
	row_add_sample(row, METRIC_MIGRATIONS_PER_OP, migrations / ops);
	row_add_sample(row, METRIC_SWITCH_NS, switch_ns);
	row_add_sample(row, METRIC_MIGRATION_NS, migration_ns);
	row_add_sample(row, METRIC_SWITCH_COLD_NS, switch_cold_ns);
	row_add_sample(row, METRIC_MIGRATION_COLD_NS, migration_cold_ns);
	row_add_sample(row, METRIC_SWITCH_SHARE, get_total_ns(switches, switch_ns) / cpu_ns);
	row_add_sample(row, METRIC_MIGRATION_SHARE,
		       get_total_ns(migrations, migration_ns) / cpu_ns);
	row_add_sample(row, METRIC_COLD_CACHE_SHARE, cold_ns / cpu_ns);
}
