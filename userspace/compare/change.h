/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The change of one metric of one cell: its test, its interval and its verdict. */
#ifndef MACCTL_COMPARE_CHANGE_H
#define MACCTL_COMPARE_CHANGE_H

#include "compare/match.h"
#include "compare/significance.h"

/* Regressions come first, up to VERDICT_SLOWER. */
enum verdict {
	VERDICT_FAILED,
	VERDICT_MISSING,
	VERDICT_SLOWER,
	VERDICT_FASTER,
	VERDICT_INCONCLUSIVE,
	VERDICT_UNCHANGED,
	VERDICT_FIXED,
	VERDICT_ADDED,
	VERDICT_COUNT
};

enum test_method {
	METHOD_NONE,
	METHOD_COUNTS,
	METHOD_INTERVALS,
	METHOD_RANKS,
};

struct change {
	enum metric metric;
	struct estimate old, new;
	bool is_secondary; /* decides the verdict of its cell only if it is slower */
	enum test_method method;
	double p, p_adjusted; /* NaN without a test */

	/* Tests use the logarithms of the values, or if a median is not positive, the values. */
	bool is_linear;
	struct sample old_sample, new_sample; /* for METHOD_RANKS */
	struct estimate difference;	      /* new minus old, on that scale */
	double drift;			      /* the part of it that is never significant */

	/* Set by change_judge(). */
	struct estimate percent;
	enum verdict verdict;
};
struct change_list ARRAY_OF(struct change);

struct test_options {
	double drift;	   /* the fraction of change that is never significant */
	bool is_counted;   /* the rows hold instruction counts, which need no repetition */
	bool uses_samples; /* if false, only the stored intervals are tested */
};

/* Tests whether @metric, which both @rows have, changed. */
struct change change_test(struct row_pair rows, enum metric metric, struct test_options options);

/*
 * Computes the interval at the significance level @alpha, and the verdict from that interval and
 * the fraction @threshold. Frees the samples.
 */
void change_judge(struct change *change, double alpha, double threshold);

/* Whether the median became worse by more than @threshold, significantly or not. */
bool change_is_worse(const struct change *change, double threshold);

/*
 * Returns the samples of @metric, or none unless they are positive and give the stored median: the
 * file may have been edited, or written by another tool.
 */
struct number_list change_get_valid_samples(const struct result_row *row, enum metric metric);

#endif
