// SPDX-License-Identifier: GPL-2.0-or-later
#include "compare/change.h"

/* Result files hold nine digits, but a tool that rewrites them may keep fewer. */
static constexpr double ROUNDING_TOLERANCE = 1e-3;
static constexpr int BISECTION_STEPS = 12;
static constexpr int MAX_DOUBLINGS = 40;

struct number_list change_get_valid_samples(const struct result_row *row, enum metric metric)
{
	const struct number_list *samples = row_get_samples(row, metric);
	double error =
		stats_get_median(samples->items, samples->count) / row_get_median(row, metric) - 1;
	bool is_valid = fabs(error) < ROUNDING_TOLERANCE;

	array_for_each(value, samples)
		is_valid &= *value > 0;
	return is_valid ? *samples : (struct number_list){};
}

static struct sample get_log_sample(struct number_list samples)
{
	struct sample sample = { xcalloc(samples.count, sizeof(double)), samples.count };

	for (size_t i = 0; i < sample.count; i++)
		sample.values[i] = log(samples.items[i]);
	stats_sort(sample.values, sample.count);
	return sample;
}

/* Returns the median on the scale of the test, with the distances to the bounds in low and high. */
static struct estimate get_margins(const struct result_row *row, const struct change *change)
{
	struct estimate value = row_get_estimate(row, change->metric);
	double half_width = fabs(value.high - value.low) / 2, below, above;
	uint32_t iterations = row->timing.iterations;

	/* An edited median can be outside its interval. */
	if (value.median < value.low || value.median > value.high) {
		value.low = value.median - half_width;
		value.high = value.median + half_width;
	}
	below = value.median - value.low;
	above = value.high - value.median;
	if (change->is_linear)
		return (struct estimate){ value.median, below, above };
	/* Student's interval of a few iterations can reach 0, so convert it to first order. */
	if (value.low <= 0 || (iterations && iterations < STATS_MIN_SAMPLES))
		return (struct estimate){ log(value.median), fmax(below, above) / value.median,
					  above / value.median };
	return (struct estimate){ log(value.median), log(value.median / value.low),
				  log(value.high / value.median) };
}

/* Returns the p-value of the hypothesis that the true difference is @shift. */
static double test_shift(const struct change *change, double shift)
{
	if (change->method == METHOD_RANKS)
		return significance_test_samples(change->old_sample, change->new_sample, shift);
	return significance_test_interval(change->difference, shift);
}

struct change change_test(struct row_pair rows, enum metric metric, struct test_options options)
{
	struct number_list old_samples = change_get_valid_samples(rows.old, metric);
	struct number_list new_samples = change_get_valid_samples(rows.new, metric);
	struct change change = { metric, row_get_estimate(rows.old, metric),
				 row_get_estimate(rows.new, metric), .p = NAN };
	struct estimate old, new;
	double median;

	change.is_linear = change.old.median <= 0 || change.new.median <= 0;
	change.drift =
		change.is_linear ? options.drift * fabs(change.old.median) : log1p(options.drift);
	old = get_margins(rows.old, &change);
	new = get_margins(rows.new, &change);
	median = new.median - old.median;
	change.difference = (struct estimate){ median, median - hypot(new.low, old.high),
					       median + hypot(new.high, old.low) };
	if (options.uses_samples && old_samples.count > 1 && new_samples.count > 1) {
		change.method = METHOD_RANKS;
		change.old_sample = get_log_sample(old_samples);
		change.new_sample = get_log_sample(new_samples);
	} else if (!isnan(change.difference.high - change.difference.low)) {
		change.method = METHOD_INTERVALS;
	} else {
		change.method = options.is_counted ? METHOD_COUNTS : METHOD_NONE;
		return change;
	}
	change.p = test_shift(&change, fmin(fmax(median, -change.drift), change.drift));
	return change;
}

/* Searches from the median, in the direction of @step, for the first shift with p <= @alpha. */
static double find_bound(const struct change *change, double alpha, double step)
{
	double accepted = change->difference.median, rejected = accepted + step;

	if (!step || isinf(step))
		return rejected;
	for (int i = 0; test_shift(change, rejected) > alpha; i++) {
		if (i == MAX_DOUBLINGS)
			return step * INFINITY;
		accepted = rejected;
		rejected += ldexp(step, i);
	}
	for (int i = 0; i < BISECTION_STEPS; i++) {
		double middle = (accepted + rejected) / 2;

		*(test_shift(change, middle) > alpha ? &accepted : &rejected) = middle;
	}
	return rejected;
}

static double get_range(struct sample sample)
{
	return sample.values[sample.count - 1] - sample.values[0];
}

/* The interval is the inversion of the test, so the two cannot disagree. */
static struct estimate invert_test(const struct change *change, double alpha)
{
	double median = change->difference.median;
	double below = median - change->difference.low, above = change->difference.high - median;

	if (change->method < METHOD_INTERVALS)
		return (struct estimate){ median, NAN, NAN };
	if (change->method == METHOD_RANKS)
		below = above = fmax(get_range(change->old_sample), get_range(change->new_sample));
	return (struct estimate){ median, find_bound(change, alpha, -below) - change->drift,
				  find_bound(change, alpha, above) + change->drift };
}

/* Any change from 0 is infinite. */
static double convert_to_percent(const struct change *change, double difference)
{
	if (!change->is_linear)
		return 100 * expm1(difference);
	return difference ? 100 * difference / fabs(change->old.median) : 0;
}

/* Returns 1 or -1 if @percent is a rise or fall by a factor beyond 1 + @threshold, else 0. */
static int compare_with_threshold(double percent, double threshold)
{
	double ratio = 1 + percent / 100;

	return (ratio > 1 + threshold) - (ratio < 1 / (1 + threshold));
}

bool change_is_worse(const struct change *change, double threshold)
{
	return compare_with_threshold(change->percent.median, threshold) ==
	       (metric_defs[change->metric].direction == HIGHER_IS_BETTER ? -1 : 1);
}

static enum verdict get_verdict(const struct change *change, double threshold)
{
	struct estimate percent = change->percent;
	int direction = compare_with_threshold(percent.median, threshold);

	if (change->method == METHOD_NONE)
		return VERDICT_INCONCLUSIVE;
	if (change->method == METHOD_COUNTS)
		percent.low = percent.high = percent.median;
	if ((direction > 0 && percent.low > 0) || (direction < 0 && percent.high < 0))
		return change_is_worse(change, threshold) ? VERDICT_SLOWER : VERDICT_FASTER;
	/* The threshold is halfway between the two changes that a verdict must exclude. */
	if (!direction && !compare_with_threshold(percent.low, 2 * threshold) &&
	    !compare_with_threshold(percent.high, 2 * threshold))
		return VERDICT_UNCHANGED;
	return VERDICT_INCONCLUSIVE;
}

void change_judge(struct change *change, double alpha, double threshold)
{
	change->difference = invert_test(change, alpha);
	change->percent = (struct estimate){ convert_to_percent(change, change->difference.median),
					     convert_to_percent(change, change->difference.low),
					     convert_to_percent(change, change->difference.high) };
	change->verdict = get_verdict(change, threshold);
	free(change->old_sample.values);
	free(change->new_sample.values);
	change->old_sample.values = change->new_sample.values = nullptr;
}
