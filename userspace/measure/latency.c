// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/latency.h"

static void add_bucket(struct histogram *histogram, struct bucket bucket)
{
	struct number_list *ns = &histogram->ns, *counts = &histogram->count;
	size_t index = ns->count;

	/* Buckets arrive in ascending order, so search from the end. */
	while (index && ns->items[index - 1] >= (double)bucket.ns)
		index--;
	if (index == ns->count || ns->items[index] != (double)bucket.ns) {
		size_t moved_bytes = (ns->count - index) * sizeof(double);

		array_append(ns, 0);
		array_append(counts, 0);
		memmove(&ns->items[index + 1], &ns->items[index], moved_bytes);
		memmove(&counts->items[index + 1], &counts->items[index], moved_bytes);
		ns->items[index] = (double)bucket.ns;
		counts->items[index] = 0;
	}
	counts->items[index] += (double)bucket.count;
}

/* The sum over all calls of (latency - @center_ns) to the power of @order. */
static double sum_moment(const struct histogram *histogram, double center_ns, int order)
{
	double sum = 0;

	for (size_t i = 0; i < histogram->ns.count; i++)
		sum += histogram->count.items[i] * pow(histogram->ns.items[i] - center_ns, order);
	return sum;
}

static double get_percentile(const struct row_latency *latency, double fraction)
{
	const struct histogram *histogram = &latency->histogram;
	double rank = fraction * sum_moment(histogram, 0, 0), cumulative_count = 0;

	/* The histogram counts all calls, but only the timed ones are independent samples. */
	if ((double)latency->timed_calls * (1 - fraction) < 0.999)
		return NAN;
	for (size_t i = 0; i < histogram->ns.count; i++) {
		cumulative_count += histogram->count.items[i];
		if (cumulative_count >= rank)
			return fmin(histogram->ns.items[i], latency->max_ns);
	}
	return NAN;
}

void latency_update_statistics(struct row_latency *latency)
{
	const struct histogram *histogram = &latency->histogram;
	double call_count = sum_moment(histogram, 0, 0);

	latency->p50_ns = get_percentile(latency, 0.5);
	latency->p99_ns = get_percentile(latency, 0.99);
	latency->p999_ns = get_percentile(latency, 0.999);
	latency->mean_ns = sum_moment(histogram, 0, 1) / call_count;
	latency->jitter_ns = sqrt(sum_moment(histogram, latency->mean_ns, 2) / call_count);
}

void latency_add_run(struct row_latency *latency, const struct run_result *result)
{
	const uint64_t *counters = result->counters;
	double sampled_calls = COUNTER(counters, STEADY_CALLS) + COUNTER(counters, SWITCHED_CALLS) +
			       COUNTER(counters, MIGRATED_CALLS);

	for (size_t i = 0; i < result->bucket_count; i++)
		add_bucket(&latency->histogram, result->buckets[i]);
	latency->max_ns = fmax(latency->max_ns, COUNTER(counters, MAX_LATENCY_NS));
	latency->timed_calls += (uint64_t)fmax(COUNTER(counters, QUEUED_OPS), sampled_calls);
	latency_update_statistics(latency);
}

void latency_free(struct row_latency *latency)
{
	value_free(&row_latency_type, latency);
}
