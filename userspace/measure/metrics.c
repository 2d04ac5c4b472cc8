// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/metrics.h"

#include "measure/latency.h"
#include "measure/machine_time.h"
#include "measure/switch_costs.h"
#include "measure/warmup.h"
#include "result/environment.h"

double metrics_get_window_ns(const struct measurement *m, const struct run_result *result)
{
	if (m->cell.volume_bytes)
		return COUNTER(result->counters, END_NS);
	return (double)(m->timing.window_end_ns - m->timing.window_start_ns);
}

double metrics_get_work(const uint64_t *counters)
{
	return COUNTER(counters, WORK) / MACBENCH_WORK_PER_OP;
}

double metrics_get_session_ns(const struct run_result *result)
{
	return COUNTER(result->counters, CPU_NS) / COUNTER(result->counters, OPS);
}

/* The first calls after a context switch are timed. The other calls are sampled. */
double metrics_get_task_ns(const uint64_t *counters, double timer_overhead_ns)
{
	double cold_calls = COUNTER(counters, SWITCHED_CALLS) + COUNTER(counters, MIGRATED_CALLS);
	double cold_ns = COUNTER(counters, SWITCHED_NS) + COUNTER(counters, MIGRATED_NS);
	double sampled_calls = COUNTER(counters, STEADY_CALLS);
	double warm_calls =
		sampled_calls ? fmax(COUNTER(counters, OPS) - cold_calls, sampled_calls) : 0;
	double warm_ns =
		sampled_calls ? warm_calls * COUNTER(counters, STEADY_NS) / sampled_calls : 0;
	double mean_ns = (cold_ns + warm_ns) / (cold_calls + warm_calls);

	return isfinite(mean_ns) ? fmax(mean_ns - timer_overhead_ns, 0) : NAN;
}

/* Cycles per nanosecond of CPU time, or NaN. All iterations of a cell use one cycle source. */
static double get_frequency_ghz(struct measurement *m, const struct run_result *result)
{
	double ghz = link_get_kernel_info()->tsc_khz / 1e6;
	const char *source = "tsc";

	if (streq(environment_get_platform(), "icount")) {
		source = "instructions";
		ghz = 1;
	} else if (COUNTER(result->counters, PMU_SESSIONS) == m->sessions) {
		source = "pmu";
		ghz = COUNTER(result->counters, CYCLES) / COUNTER(result->counters, CPU_NS);
	} else if (!(ghz > 0) || m->cell.state.level) { /* the TSC does not follow --freq */
		source = "nominal";
		ghz = run_hooks_get_nominal_ghz(&m->cell, &m->hook_states);
	}
	if (!m->row->cycle_source && ghz > 0)
		m->row->cycle_source = xstrdup(source);
	return streq(source, m->row->cycle_source) ? ghz : NAN;
}

/*
 * The wall time of a call, including its wait for a CPU, divided by the session count. Queued
 * requests are timed individually. Otherwise a session is always in a call, waiting for a CPU, or
 * in the measurement loop, so this is wall_ns minus the loop's overhead.
 */
static double get_apparent_task_ns(const struct measurement *m, const uint64_t *counters,
				   double wall_ns, double loop_overhead_ns)
{
	double queued_ops = COUNTER(counters, QUEUED_OPS);

	/* After minutes of overload, the sum of the latencies may have overflowed. */
	if (m->cell.rate_hz && queued_ops * COUNTER(counters, MAX_LATENCY_NS) >= 0x1p64)
		return NAN;
	if (2 * queued_ops > COUNTER(counters, OPS))
		return COUNTER(counters, QUEUED_NS) / queued_ops / m->sessions;
	return wall_ns - loop_overhead_ns / m->sessions;
}

static void add_per_session(struct result_row *row, const struct run_result *result,
			    double window_ns)
{
	struct row_per_session *per_session = value_new(&row_per_session_type);
	double sum = 0, sum_of_squares = 0;

	for (size_t i = 0; i < result->session_count; i++) {
		const struct run_session *session = &result->sessions[i];
		double ops = COUNTER(session->counters, OPS);
		double rate = metrics_get_work(session->counters) * NS_PER_S / window_ns;

		sum += rate;
		sum_of_squares += rate * rate;
		array_append(&per_session->ops_per_s, rate);
		array_append(&per_session->cpu_ns,
			     ops ? COUNTER(session->counters, CPU_NS) / ops : NAN);
		array_append(&per_session->p99_ns, ops ? (double)session->p99_ns : NAN);
	}
	row_add_sample(row, METRIC_FAIRNESS,
		       sum * sum / sum_of_squares / (double)result->session_count);
	value_delete(&row_per_session_type, row->per_session);
	row->per_session = per_session;
}

static void add_system_samples(struct result_row *row, const struct run_result *result,
			       double window_ns)
{
	struct machine_time time = machine_time_compute(result, window_ns);

	row_add_sample(row, METRIC_SYSTEM_NS, time.system_ns);
	row_add_sample(row, METRIC_HARDIRQ_NS, time.hardirq_ns);
	row_add_sample(row, METRIC_SOFTIRQ_NS, time.softirq_ns);
	row_add_sample(row, METRIC_HELPER_NS, time.helper_ns);
	if (result->scheduler_clock)
		diagnostic_set(&row->workflow.problems, "scheduler-clock",
			       "the kernel lacks CONFIG_TRACEPOINTS, so cpu_ns is the scheduler's "
			       "runtime and system_ns is unknown");
}

static void add_paced_samples(struct result_row *row, const struct run_result *result)
{
	double dropped = COUNTER(result->counters, QUEUE_FULL_COUNT);
	auto_latency latency = {};

	latency_add_run(&latency, result);
	row_add_sample(row, METRIC_P99_NS, latency.p99_ns);
	row_add_sample(row, METRIC_DROPPED_SHARE,
		       dropped / (dropped + COUNTER(result->counters, OPS)));
}

/* The ramp of the slices that lie entirely inside the window. */
static double get_ramp(const struct timing *timing, const struct run_result *result)
{
	double slices_per_ns = (double)MACBENCH_SLICES / (double)timing->duration_ns;
	size_t start = (size_t)ceil((double)timing->window_start_ns * slices_per_ns);
	size_t end = (size_t)((double)timing->window_end_ns * slices_per_ns + 1e-6);

	return start < end ? warmup_get_ramp(result->slices + start, end - start) : NAN;
}

void metrics_add_iteration(struct measurement *m, const struct run_result *result, double cpu_ns)
{
	const struct cell *cell = &m->cell;
	struct result_row *row = m->row;
	const uint64_t *counters = result->counters;
	double window_ns = metrics_get_window_ns(m, result), ghz = get_frequency_ghz(m, result);
	double wall_ns = window_ns / metrics_get_work(counters);
	double task_ns = metrics_get_task_ns(counters, result->timer_overhead_ns);
	double apparent_task_ns = get_apparent_task_ns(m, counters, wall_ns, cpu_ns - task_ns);
	/* Under paced load, wall time per operation is the arrival interval and not a cost. */
	double apparent_ns = cell->rate_hz ? NAN : wall_ns;
	double bytes = row->size_bytes;

	row_add_sample(row, METRIC_CPU_NS, cpu_ns);
	row_add_sample(row, METRIC_WALL_NS, apparent_ns);
	row_add_sample(row, METRIC_ABSOLUTE_TASK_NS, task_ns);
	row_add_sample(row, METRIC_APPARENT_TASK_NS, apparent_task_ns);
	row_add_sample(row, METRIC_ABSOLUTE_TASK_CYCLES, task_ns * ghz);
	row_add_sample(row, METRIC_ABSOLUTE_EFFECTIVE_CYCLES, cpu_ns * ghz);
	row_add_sample(row, METRIC_APPARENT_TASK_CYCLES, apparent_task_ns * ghz);
	row_add_sample(row, METRIC_APPARENT_EFFECTIVE_CYCLES, apparent_ns * ghz);
	row_add_sample(row, METRIC_OPS_PER_S, NS_PER_S / wall_ns);
	row_add_sample(row, METRIC_BYTES_PER_S, bytes * NS_PER_S / wall_ns);
	row_add_sample(row, METRIC_CPU_NS_PER_BYTE, cpu_ns / bytes);
	row_add_sample(row, METRIC_CYCLES_PER_BYTE, cpu_ns * ghz / bytes);
	row_add_sample(row, METRIC_PARALLELISM, cpu_ns / apparent_ns);
	add_system_samples(row, result, isnan(cpu_ns) ? NAN : window_ns);
	row->threads = result->threads;
	if (cell->volume_bytes)
		row_add_sample(row, METRIC_TIME_S,
			       (double)cell->volume_bytes * cell->scale / bytes * wall_ns /
				       NS_PER_S);
	if (cell->rate_hz)
		add_paced_samples(row, result);
	else if (!cell->volume_bytes)
		row_add_sample(row, METRIC_RAMP, get_ramp(&m->timing, result));
	if (cell->trace)
		switch_costs_add_samples(row, result, cell->sizes.count <= 1);
	if (m->sessions > 1)
		add_per_session(row, result, window_ns);
	if (!row->latency)
		row->latency = value_new(&row_latency_type);
	latency_add_run(row->latency, result);
	row->offload |= COUNTER(counters, ASYNC_OPS) > 0;
	row->timing.iterations++;
}
