// SPDX-License-Identifier: GPL-2.0-or-later
#include "stats/core_cycles.h"

#include <math.h>
#include <sys/param.h>

#include "stats/estimate.h"

#define MIN_CLEAN_BATCHES 10

/* An interrupt in the clock probe lowers the ratio, so a floor needs a cluster of values. */
#define MIN_CLUSTER_BATCHES 20
#define MIN_CLUSTER_FRACTION 0.05
#define CLUSTER_WIDTH 0.01
#define CENTERING_STEPS 4

#define MAX_CLOCK_CHANGE 0.02
#define RANGE_TAIL_FRACTION 0.05

/* A batch that exceeds the median by this much was probably descheduled by a host. */
#define MAX_EXCESS_NS (2.0 * NS_PER_MS)

static bool is_near(double value, double reference, double tolerance)
{
	return fabs(value / reference - 1) <= tolerance;
}

/* Moves from @level to the center of its peak, which is more repeatable than the peak's tail. */
static double find_peak_center(const struct number_list *sorted, double level)
{
	for (int step = 0; step < CENTERING_STEPS; step++) {
		size_t start = 0, end;

		while (!is_near(sorted->items[start], level, CONTENTION_TOLERANCE))
			start++;
		end = start;
		while (end < sorted->count &&
		       is_near(sorted->items[end], level, CONTENTION_TOLERANCE))
			end++;
		level = sorted->items[(start + end) / 2];
	}
	return level;
}

double batches_find_floor(const struct probed_batch_list *batches)
{
	auto_array struct number_list values = {};
	size_t cluster_size =
		MAX(MIN_CLUSTER_BATCHES, (size_t)(MIN_CLUSTER_FRACTION * (double)batches->count));

	array_for_each(batch, batches) {
		if (batch->contention > 0 && isfinite(batch->contention))
			array_append(&values, batch->contention);
	}
	if (!values.count || values.count < cluster_size)
		return NAN;
	stats_sort(values.items, values.count);
	for (size_t start = 0; start + cluster_size <= values.count; start++) {
		if (is_near(values.items[start + cluster_size - 1], values.items[start],
			    CLUSTER_WIDTH))
			return find_peak_center(&values, values.items[start]);
	}
	return NAN;
}

/* @batch is not the first, so the previous one has the probes that ran before it. */
static bool is_clean(const struct probed_batch *batch, double floor)
{
	return batch->ops > 0 && !batch->is_preempted &&
	       is_near(batch[-1].contention, floor, CONTENTION_TOLERANCE) &&
	       is_near(batch->contention, floor, CONTENTION_TOLERANCE) &&
	       is_near(batch->ghz, batch[-1].ghz, MAX_CLOCK_CHANGE);
}

static double get_cycles(const struct probed_batch *batch)
{
	return batch->ns * (batch[-1].ghz + batch->ghz) / 2;
}

/* The median cycles per operation of the clean batches from @first to before @end, or NaN. */
static double get_median_cycles(const struct probed_batch *first, const struct probed_batch *end,
				double floor)
{
	auto_array struct number_list cycles = {};

	for (const struct probed_batch *batch = first; batch < end; batch++) {
		if (is_clean(batch, floor))
			array_append(&cycles, get_cycles(batch) / batch->ops);
	}
	return cycles.count < MIN_CLEAN_BATCHES ? NAN :
						  stats_get_median(cycles.items, cycles.count);
}

/*
 * After other work has used a core, some code stays slower for milliseconds while the probes are
 * clean. That only adds cycles, so the fastest session counts. The mean exceeds it by the factor by
 * which all batches exceed the medians of their own sessions.
 */
static void estimate_cycles(const struct probed_batch_list *batches, double floor,
			    struct batch_summary *summary)
{
	const struct probed_batch *end = batches->items + 1,
				  *last = batches->items + batches->count;
	double actual_cycles = 0, typical_cycles = 0;

	for (const struct probed_batch *first = end; first < last; first = end) {
		double median;

		while (end < last && end->session == first->session)
			end++;
		median = get_median_cycles(first, end, floor);
		summary->median_cycles = fmin(summary->median_cycles, median);
		/* The comparison is false if @median is NaN. */
		for (const struct probed_batch *batch = first; batch < end; batch++) {
			if (is_clean(batch, floor) &&
			    batch->ns - batch->ops * median / batch->ghz < MAX_EXCESS_NS) {
				actual_cycles += get_cycles(batch);
				typical_cycles += batch->ops * median;
			}
		}
	}
	summary->mean_cycles = summary->median_cycles * actual_cycles / typical_cycles;
}

struct batch_summary batches_summarize(const struct probed_batch_list *batches, double floor)
{
	auto_array struct number_list ghz = {}, ns = {};
	struct batch_summary summary = { NAN, NAN, NAN, NAN, NAN, NAN };
	size_t clean_count = 0;

	for (size_t i = 1; i < batches->count; i++) {
		const struct probed_batch *batch = &batches->items[i];

		if (!(batch->ops > 0))
			continue;
		array_append(&ghz, batch->ghz);
		array_append(&ns, batch->ns / batch->ops);
		clean_count += is_clean(batch, floor);
	}
	if (!ns.count)
		return summary;
	stats_sort(ns.items, ns.count);
	if ((double)ns.count >= 1 / RANGE_TAIL_FRACTION) {
		size_t tail_count = (size_t)(RANGE_TAIL_FRACTION * (double)ns.count);

		summary.low_ns = ns.items[tail_count];
		summary.high_ns = ns.items[ns.count - 1 - tail_count];
	}
	summary.ghz = stats_get_median(ghz.items, ghz.count);
	summary.contended_share = 1 - (double)clean_count / (double)ns.count;
	estimate_cycles(batches, floor, &summary);
	return summary;
}
