// SPDX-License-Identifier: GPL-2.0-or-later
#include "trace/trace.h"

#include "measure/metrics.h"
#include "measure/switch_costs.h"

#define MODULE(totals, name) COUNTER((totals)->counters, name)
#define PROBE(thread, name) ((double)(thread)->counters[PROBE_##name])
#define WAIT_STEPS (1 << WAIT_STEP_BITS)

static uint64_t get_bucket_midpoint_ns(size_t bucket)
{
	size_t shift = bucket < 2 * WAIT_STEPS ? 0 : bucket / WAIT_STEPS - 1;
	uint64_t units = bucket - shift * WAIT_STEPS;

	return (2 * units + 1) << (shift + WAIT_UNIT_BITS - 1);
}

static double count_waits(const struct probe_thread *thread)
{
	double count = 0;

	for (size_t i = 0; i < WAIT_BUCKETS; i++)
		count += thread->waits[i];
	return count;
}

static double get_wait_percentile_ns(const struct probe_thread *thread, double share)
{
	double rank = ceil(share * count_waits(thread));

	for (size_t i = 0; rank && i < WAIT_BUCKETS; i++) {
		if (rank <= thread->waits[i])
			return fmin(get_bucket_midpoint_ns(i), thread->longest_wait_ns);
		rank -= thread->waits[i];
	}
	return NAN;
}

static struct histogram create_wait_histogram(const struct probe_thread *thread)
{
	struct histogram histogram = {};

	for (size_t i = 0; i < WAIT_BUCKETS; i++) {
		if (!thread->waits[i])
			continue;
		array_append(&histogram.ns, (double)get_bucket_midpoint_ns(i));
		array_append(&histogram.count, thread->waits[i]);
	}
	return histogram;
}

static uint64_t get_wait_ns(const struct probe_thread *thread)
{
	return thread->counters[PROBE_SESSION_WAIT_NS] + thread->counters[PROBE_OTHER_WAIT_NS] +
	       thread->counters[PROBE_IDLE_WAIT_NS];
}

/* The time by which @calls, taking @ns in total, exceed as many steady-state calls, or NaN. */
static double get_excess_ns(const struct module_totals *module, double calls, double ns)
{
	return ns - calls * MODULE(module, STEADY_NS) / MODULE(module, STEADY_CALLS);
}

#define EXCESS_NS(module, kind) \
	get_excess_ns(module, MODULE(module, kind##_CALLS), MODULE(module, kind##_NS))

static void append_thread(struct sched_per_session *columns, const struct probe_thread *probed,
			  const struct module_totals *module)
{
	array_append(&columns->voluntary, PROBE(probed, VOLUNTARY));
	array_append(&columns->involuntary, PROBE(probed, INVOLUNTARY));
	array_append(&columns->migrations, PROBE(probed, MIGRATIONS));
	array_append(&columns->run_ns, PROBE(probed, RUN_NS));
	array_append(&columns->wait_ns, (double)get_wait_ns(probed));
	array_append(&columns->hardirq_ns, PROBE(probed, HARDIRQ_NS));
	array_append(&columns->softirq_ns, PROBE(probed, SOFTIRQ_NS));
	array_append(&columns->switch_cost_ns, switch_costs_get_cold_ns(module->counters, false));
	array_append(&columns->migration_cost_ns, switch_costs_get_cold_ns(module->counters, true));
	array_append(&columns->background_ns, PROBE(probed, OTHER_WAIT_NS));
	array_append(&columns->wait_p99_ns, get_wait_percentile_ns(probed, 0.99));
	array_append(&columns->wait_histogram, create_wait_histogram(probed));
}

/* Queued calls are timed individually. Others are timed in batches, which include every call. */
static double get_call_ns(const struct module_totals *module, double timer_overhead_ns)
{
	if (2 * MODULE(module, QUEUED_OPS) > MODULE(module, OPS))
		return metrics_get_task_ns(module->counters, timer_overhead_ns);
	return MODULE(module, BATCH_NS) / MODULE(module, OPS);
}

/*
 * On-CPU time is attributed from the module's timings, and all other time from the probes'. The
 * two are independent, so the unaccounted time is a cross-check.
 */
static struct sched_breakdown compute_breakdown(const struct trace *trace,
						const struct probe_thread *probed,
						const struct module_totals *module, double wall_ns)
{
	double interrupts_ns = PROBE(probed, HARDIRQ_NS) +
			       (trace->works_in_softirq ? 0 : PROBE(probed, SOFTIRQ_NS));
	/* The calls' time includes their share of the interrupts. */
	double own_share = fmax(1 - interrupts_ns / PROBE(probed, RUN_NS), 0);
	double calls_ns = own_share * metrics_get_work(module->counters) *
			  fmax(get_call_ns(module, trace->timer_overhead_ns), 0);
	double switching_ns = own_share * fmax(EXCESS_NS(module, SWITCHED), 0);
	double migration_ns = own_share * fmax(EXCESS_NS(module, MIGRATED), 0);
	double cpu_ns = own_share * metrics_get_work(module->counters) * MODULE(module, CPU_NS) /
			MODULE(module, OPS);
	struct sched_breakdown parts = {
		.crypto_ns = round(calls_ns - switching_ns - migration_ns),
		.switching_ns = round(switching_ns + PROBE(probed, IDLE_WAIT_NS)),
		.migration_ns = round(migration_ns),
		.other_sessions_ns = PROBE(probed, SESSION_WAIT_NS),
		.background_ns = PROBE(probed, OTHER_WAIT_NS),
		.interrupts_ns = interrupts_ns,
		.asleep_ns = PROBE(probed, ASLEEP_NS),
		.loop_ns = round(fmax(cpu_ns - calls_ns, 0)),
	};

	parts.unaccounted_ns = wall_ns - parts.crypto_ns - parts.switching_ns - parts.migration_ns -
			       parts.other_sessions_ns - parts.background_ns - parts.interrupts_ns -
			       parts.asleep_ns - parts.loop_ns;
	return parts;
}

/* These two sort in descending order. */
static int compare_migrations(const void *left, const void *right)
{
	const struct sched_migration *a = left, *b = right;

	return COMPARE(b->count, a->count) ?: a->from - b->from ?: a->to - b->to;
}

static int compare_tasks(const void *left, const void *right)
{
	const struct sched_task *a = left, *b = right;

	return COMPARE(b->cpu_ns, a->cpu_ns) ?: strcmp(a->name, b->name);
}

struct row_sched *trace_summarize(const struct trace *trace)
{
	const struct probe_totals *probes = &trace->probes;
	uint64_t wall_ns = probes->window_ns * probes->thread_count;
	struct row_sched *sched = value_new(&row_sched_type);
	struct sched_per_session columns = {};
	struct module_totals module = {};
	struct probe_thread total = {};

	for (size_t i = 0; i < probes->thread_count; i++) {
		append_thread(&columns, &probes->threads[i], &trace->module[i]);
		probe_thread_add(&total, &probes->threads[i]);
		for (size_t j = 0; j < ARRAY_SIZE(module.counters); j++)
			module.counters[j] += trace->module[i].counters[j];
	}
	*sched = (struct row_sched){
		.voluntary = total.counters[PROBE_VOLUNTARY],
		.involuntary = total.counters[PROBE_INVOLUNTARY],
		.switches = total.counters[PROBE_VOLUNTARY] + total.counters[PROBE_INVOLUNTARY],
		.migrations = total.counters[PROBE_MIGRATIONS],
		.run_ns = total.counters[PROBE_RUN_NS],
		.wait_ns = get_wait_ns(&total),
		.hardirq_ns = total.counters[PROBE_HARDIRQ_NS],
		.softirq_ns = total.counters[PROBE_SOFTIRQ_NS],
		.switch_cost_ns = switch_costs_get_cold_ns(module.counters, false),
		.migration_cost_ns = switch_costs_get_cold_ns(module.counters, true),
		.window_ns = probes->window_ns,
		.wall_ns = wall_ns,
		.dropped = probes->dropped,
		.breakdown = compute_breakdown(trace, &total, &module, (double)wall_ns),
		.kernel_counters = { module.counters[MACBENCH_A_COUNTERS_VOLUNTARY_SWITCHES],
				     module.counters[MACBENCH_A_COUNTERS_INVOLUNTARY_SWITCHES],
				     module.counters[MACBENCH_A_COUNTERS_MIGRATIONS],
				     total.counters[PROBE_LATER_MIGRATIONS] },
		.wait = { (uint64_t)count_waits(&total), get_wait_percentile_ns(&total, 0.5),
			  get_wait_percentile_ns(&total, 0.99), total.longest_wait_ns,
			  create_wait_histogram(&total) },
		.per_session = columns,
	};
	array_for_each(migration, &probes->migrations)
		array_append(&sched->migration_matrix, *migration);
	array_for_each(task, &probes->other_tasks)
		array_append(&sched->other_tasks,
			     (struct sched_task){ xstrdup(task->name), task->cpu_ns });
	array_sort(&sched->migration_matrix, compare_migrations);
	array_sort(&sched->other_tasks, compare_tasks);
	return sched;
}

void trace_clear(struct trace *trace)
{
	array_for_each(task, &trace->probes.other_tasks)
		free(task->name);
	array_free(&trace->probes.other_tasks);
	array_free(&trace->probes.migrations);
	free(trace->probes.threads);
	free(trace->probes.slices);
	free(trace->module);
	*trace = (struct trace){};
}
