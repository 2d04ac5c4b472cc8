// SPDX-License-Identifier: GPL-2.0-or-later
#include "stats/estimate.h"
#include "unit.h"

/* The ranks are those of the published tables for the sign test. */
static void interval_ranks_match_sign_test(void **state)
{
	static const int ranks[][2] = { { 6, 1 },  { 8, 1 },  { 9, 2 },
					{ 12, 3 }, { 20, 6 }, { 100, 40 } };
	double samples[100];

	for (size_t i = 0; i < ARRAY_SIZE(ranks); i++) {
		int count = ranks[i][0];
		struct estimate estimate;

		for (int j = 0; j < count; j++)
			samples[j] = count - j;
		estimate = stats_estimate(samples, count);
		assert_near(estimate.median, (count + 1) / 2.0, 0);
		assert_near(estimate.low, ranks[i][1], 0);
		assert_near(estimate.high, count + 1 - ranks[i][1], 0);
	}
}

static void one_sample_has_no_interval(void **state)
{
	struct estimate estimate = stats_estimate((double[]){ NAN, 5 }, 2);

	assert_near(estimate.median, 5, 0);
	assert_true(isnan(estimate.low) && isnan(stats_get_relative_error(estimate)));
}

/* Timings are skewed: these are 100 plus an exponential, whose median is ln 2. */
static void interval_covers_true_median(void **state)
{
	unsigned short seed[3] = { 2 };
	double samples[30];

	for (size_t count = 2; count <= ARRAY_SIZE(samples); count++) {
		int covered = 0;

		for (int trial = 0; trial < 2000; trial++) {
			struct estimate estimate;

			for (size_t i = 0; i < count; i++)
				samples[i] = 100 - log(1 - erand48(seed));
			estimate = stats_estimate(samples, count);
			covered += estimate.low <= 100 + M_LN2 && 100 + M_LN2 <= estimate.high;
		}
		assert_in_range(covered, 1870, 1995);
	}
}

static void drift_requires_monotonic_trend(void **state)
{
	assert_near(stats_get_drift((double[]){ 100, 101, 102, 110, 111.1, 112 }, 6), 0.1, 1e-9);
	assert_near(stats_get_drift((double[]){ 100, 112, 102, 110, 101, 111 }, 6), 0, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(interval_ranks_match_sign_test),
		cmocka_unit_test(one_sample_has_no_interval),
		cmocka_unit_test(interval_covers_true_median),
		cmocka_unit_test(drift_requires_monotonic_trend),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
