/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Estimators of the median, its confidence interval and drift. */
#ifndef MACCTL_STATS_ESTIMATE_H
#define MACCTL_STATS_ESTIMATE_H

#include "util/base.h"

/* A median and its 95% confidence interval. Unknown values are NaN. */
struct estimate {
	double median, low, high;
};

/* The fewest samples that give a 95% interval with no assumption about their distribution. */
#define STATS_MIN_SAMPLES 6

/*
 * From STATS_MIN_SAMPLES on the bounds are order statistics. From 2 they are Student's, widened
 * to be at least as far from the median as from the mean. One sample has no interval.
 */
struct estimate stats_estimate(const double *samples, size_t count);
double stats_get_median(const double *samples, size_t count);
void stats_sort(double *samples, size_t count);

/* The larger distance from the median to a bound, as a fraction of the median. */
double stats_get_relative_error(struct estimate estimate);

/*
 * The relative difference between the medians of the two halves of @samples; 0 unless they have a
 * trend by the Mann-Kendall test at the 1% level.
 */
double stats_get_drift(const double *samples, size_t count);

#endif
