// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/core_probes.h"

#include <sched.h>

#include "measure/contention_floor.h"
#include "result/environment.h"
#include "stats/core_cycles.h"

/* Code and kernel data have other addresses in each boot, which no command can vary. */
#define MIN_RELATIVE_ERROR 0.005

/* The metrics that are proportional to the time of an operation, or to its inverse. */
static const enum metric time_metrics[] = {
	METRIC_CPU_NS,
	METRIC_WALL_NS,
	METRIC_ABSOLUTE_TASK_NS,
	METRIC_APPARENT_TASK_NS,
	METRIC_ABSOLUTE_TASK_CYCLES,
	METRIC_ABSOLUTE_EFFECTIVE_CYCLES,
	METRIC_APPARENT_TASK_CYCLES,
	METRIC_APPARENT_EFFECTIVE_CYCLES,
	METRIC_OPS_PER_S,
	METRIC_BYTES_PER_S,
	METRIC_CPU_NS_PER_BYTE,
	METRIC_CYCLES_PER_BYTE,
	METRIC_TIME_S,
	METRIC_TX_CPU_NS,
	METRIC_RX_CPU_NS,
	METRIC_TX_RX_CPU_NS,
	METRIC_TX_CORES,
	METRIC_RX_CORES,
	METRIC_CORE_WIRE_BYTES_PER_S,
};

static int selected_cpu = -1;

static bool counts_instructions(void)
{
	return streq(environment_get_platform(), "icount");
}

void core_probes_select_cpu(int cpu)
{
	selected_cpu = cpu;
}

void core_probes_update_floor(double floor)
{
	contention_floor_update(selected_cpu, floor);
}

bool core_probes_are_stale(const struct result_row *row)
{
	const struct row_probes *probes = row->probes;

	return probes && probes->cpu >= -1 && probes->cpu < CPU_SETSIZE &&
	       probes->floor > contention_floor_get(probes->cpu) * (1 + CONTENTION_TOLERANCE);
}

static void remove_samples(struct result_row *row)
{
	row_remove_samples(row, METRIC_CORE_CYCLES);
	row_remove_samples(row, METRIC_MEAN_CORE_CYCLES);
}

void core_probes_discard(struct result_row *row)
{
	remove_samples(row);
	value_delete(&row_probes_type, row->probes);
	row->probes = nullptr;
}

static void add_to_mean(double *mean, double value, uint32_t count)
{
	*mean = count == 1 ? value : *mean + (value - *mean) / count;
}

void core_probes_add_run(struct result_row *row, const struct probed_batch_list *batches)
{
	struct row_probes *probes = row->probes = row->probes ?: value_new(&row_probes_type);
	struct batch_summary summary;
	double floor;

	/* There, a nanosecond is an instruction, and nothing contends. */
	if (counts_instructions()) {
		array_for_each(batch, batches)
			batch->ghz = batch->contention = 1;
	}
	core_probes_update_floor(batches_find_floor(batches));
	floor = contention_floor_get(selected_cpu);
	probes->cpu = selected_cpu;
	if (core_probes_are_stale(row)) {
		remove_samples(row);
		probes->contended_share = 1;
		probes->floor = NAN;
	}
	/* Keeps the floor of the oldest sample, so that small decreases add up. */
	if (isnan(probes->floor))
		probes->floor = floor;
	summary = batches_summarize(batches, floor);
	if (isnan(summary.ghz))
		return;
	probes->runs++;
	add_to_mean(&probes->frequency_khz, summary.ghz * 1e6, probes->runs);
	add_to_mean(&probes->contended_share, summary.contended_share, probes->runs);
	probes->low_ns = fmin(probes->low_ns, summary.low_ns);
	probes->high_ns = fmax(probes->high_ns, summary.high_ns);
	if (!isnan(summary.median_cycles)) {
		row_add_sample(row, METRIC_CORE_CYCLES, summary.median_cycles);
		row_add_sample(row, METRIC_MEAN_CORE_CYCLES, summary.mean_cycles);
	}
}

/* Extends the interval to the median times each factor. A missing interval stays missing. */
static struct estimate widen_interval(struct estimate estimate, double low_factor,
				      double high_factor)
{
	if (!isnan(estimate.low) && !counts_instructions()) {
		estimate.low = fmin(estimate.low, estimate.median * low_factor);
		estimate.high = fmax(estimate.high, estimate.median * high_factor);
	}
	return estimate;
}

static struct estimate estimate_cycles(const struct result_row *row, enum metric metric)
{
	const struct number_list *samples = row_get_samples(row, metric);

	return widen_interval(stats_estimate(samples->items, samples->count),
			      1 - MIN_RELATIVE_ERROR, 1 + MIN_RELATIVE_ERROR);
}

struct estimate core_probes_estimate(const struct result_row *row)
{
	return estimate_cycles(row, METRIC_CORE_CYCLES);
}

void core_probes_summarize(struct result_row *row)
{
	double cpu_ns = row_get_median(row, METRIC_CPU_NS), low_factor, high_factor;

	row_set_estimate(row, METRIC_CORE_CYCLES, core_probes_estimate(row));
	if (!row->probes)
		return;
	row_set_estimate(row, METRIC_MEAN_CORE_CYCLES,
			 estimate_cycles(row, METRIC_MEAN_CORE_CYCLES));
	low_factor = row->probes->low_ns / cpu_ns;
	high_factor = row->probes->high_ns / cpu_ns;
	for (size_t i = 0; i < ARRAY_SIZE(time_metrics); i++) {
		struct estimate estimate = row_get_estimate(row, time_metrics[i]);

		if (isnan(estimate.median))
			continue;
		if (metric_defs[time_metrics[i]].direction == HIGHER_IS_BETTER)
			estimate = widen_interval(estimate, 1 / high_factor, 1 / low_factor);
		else
			estimate = widen_interval(estimate, low_factor, high_factor);
		row_set_estimate(row, time_metrics[i], estimate);
	}
}
