// SPDX-License-Identifier: GPL-2.0-or-later
#include "stats/estimate.h"

#include <math.h>

#define Z_ONE_PERCENT 2.576

static int compare_doubles(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return COMPARE(a, b);
}

void stats_sort(double *samples, size_t count)
{
	qsort(samples, count, sizeof(*samples), compare_doubles);
}

/* The number of samples at each end that lie outside the interval of the median. */
static size_t count_excluded_ranks(size_t count)
{
	double n = (double)count, tail = 0;

	for (size_t rank = 0;; rank++) {
		double k = (double)rank;

		tail += exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * M_LN2);
		if (tail > 0.025)
			return rank - 1;
	}
}

static void set_student_bounds(const double *sorted, size_t count, struct estimate *estimate)
{
	static const double t_quantiles[STATS_MIN_SAMPLES] = { [2] = 12.706, 4.303, 3.182, 2.776 };
	double n = (double)count, mean = 0, squares = 0, margin;

	for (size_t i = 0; i < count; i++)
		mean += sorted[i] / n;
	for (size_t i = 0; i < count; i++)
		squares += (sorted[i] - mean) * (sorted[i] - mean);
	margin = t_quantiles[count] * sqrt(squares / (n - 1) / n);
	estimate->low = fmin(mean, estimate->median) - margin;
	estimate->high = fmax(mean, estimate->median) + margin;
	if (sorted[0] >= 0)
		estimate->low = fmax(estimate->low, 0);
}

struct estimate stats_estimate(const double *samples, size_t count)
{
	autofree double *sorted = xcalloc(count, sizeof(*sorted));
	struct estimate estimate = { NAN, NAN, NAN };
	size_t finite_count = 0;

	for (size_t i = 0; i < count; i++) {
		if (isfinite(samples[i]))
			sorted[finite_count++] = samples[i];
	}
	if (!finite_count)
		return estimate;
	stats_sort(sorted, finite_count);
	estimate.median = (sorted[(finite_count - 1) / 2] + sorted[finite_count / 2]) / 2;
	if (finite_count >= STATS_MIN_SAMPLES) {
		size_t excluded = count_excluded_ranks(finite_count);

		estimate.low = sorted[excluded];
		estimate.high = sorted[finite_count - 1 - excluded];
	} else if (finite_count > 1) {
		set_student_bounds(sorted, finite_count, &estimate);
	}
	return estimate;
}

double stats_get_median(const double *samples, size_t count)
{
	return stats_estimate(samples, count).median;
}

double stats_get_relative_error(struct estimate estimate)
{
	return fmax(estimate.median - estimate.low, estimate.high - estimate.median) /
	       fabs(estimate.median);
}

double stats_get_drift(const double *samples, size_t count)
{
	double n = (double)count, score = 0;
	size_t half = count / 2;

	for (size_t i = 0; i < count; i++) {
		for (size_t j = i + 1; j < count; j++)
			score += compare_doubles(&samples[j], &samples[i]);
	}
	if (fabs(score) <= Z_ONE_PERCENT * sqrt(n * (n - 1) * (2 * n + 5) / 18))
		return 0;
	return fabs(stats_get_median(samples + count - half, half) /
			    stats_get_median(samples, half) -
		    1);
}
