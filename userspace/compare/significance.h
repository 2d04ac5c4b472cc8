/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Two-sided tests of the hypothesis that the second quantity exceeds the first by @shift. */
#ifndef MACCTL_COMPARE_SIGNIFICANCE_H
#define MACCTL_COMPARE_SIGNIFICANCE_H

#include "stats/estimate.h"

/* At least two values, in ascending order. */
struct sample {
	double *values;
	size_t count;
};

/* Mann-Whitney U test: exact for small samples without ties, otherwise approximated as normal. */
double significance_test_ranks(struct sample a, struct sample b, double shift);

/* Welch's t test, with the degrees of freedom rounded down. */
double significance_test_welch(struct sample a, struct sample b, double shift);

/*
 * The rank test, or the minimum of both tests if the samples do not overlap. The rank test alone
 * cannot give less than 0.002 for six values a side, which fails any correction for many tests.
 */
double significance_test_samples(struct sample a, struct sample b, double shift);

/* A z test of @difference, whose 95% interval may be asymmetric. */
double significance_test_interval(struct estimate difference, double shift);

/*
 * Applies the Benjamini-Hochberg correction to @p_values in place; a NaN is not a test. Returns the
 * significance level that rejects the same tests before the correction as @alpha does after it.
 */
double significance_adjust(double *p_values, size_t count, double alpha);

#endif
