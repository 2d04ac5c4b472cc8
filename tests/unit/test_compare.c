// SPDX-License-Identifier: GPL-2.0-or-later
/* The statistics of compare and advise. The expected p-values are from SciPy. */
#include "advise/crossover.h"
#include "compare/significance.h"
#include "unit.h"

#define assert_close(actual, expected) assert_near((actual) / (expected), 1, 1e-6)

#define LOG_SAMPLE(...) \
	take_logarithms((double[]){ __VA_ARGS__ }, ARRAY_SIZE(((double[]){ __VA_ARGS__ })))

static struct sample take_logarithms(double *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		values[i] = log(values[i]);
	stats_sort(values, count);
	return (struct sample){ values, count };
}

static struct sample make_progression(double *values, size_t count, double first, double step)
{
	for (size_t i = 0; i < count; i++)
		values[i] = first + step * (double)i;
	return take_logarithms(values, count);
}

static struct sample make_noise(double *values, size_t count, unsigned short *seed)
{
	for (size_t i = 0; i < count; i++)
		values[i] = 100 + erand48(seed) + erand48(seed) + erand48(seed);
	return take_logarithms(values, count);
}

static void assert_p_values(struct sample a, struct sample b, double rank_p, double welch_p)
{
	assert_close(significance_test_ranks(a, b, 0), rank_p);
	assert_close(significance_test_ranks(b, a, 0), rank_p);
	assert_close(significance_test_welch(a, b, 0), welch_p);
	assert_close(significance_test_welch(b, a, 0), welch_p);
}

static void test_small_samples_match_scipy(void **state)
{
	double a[12], b[12];

	assert_p_values(LOG_SAMPLE(100, 101, 102, 103, 104, 105),
			LOG_SAMPLE(110, 111, 112, 113, 114, 116), 0.0021645021645,
			1.0633404918e-05);
	assert_p_values(LOG_SAMPLE(100, 103, 104, 108, 111, 115, 120),
			LOG_SAMPLE(102, 109, 112, 117, 121), 0.4318181818, 0.4329202338);
	assert_p_values(LOG_SAMPLE(100, 101), LOG_SAMPLE(150, 152), 1.0 / 3, 0.01295100485);
	assert_p_values(make_progression(a, 12, 100, 2), make_progression(b, 12, 107, 2),
			0.03872113887, 0.02698987022);
}

static void test_ties_and_large_samples_match_scipy(void **state)
{
	double a[30], b[20];

	assert_p_values(LOG_SAMPLE(1, 2, 2, 3, 3, 3, 5, 8), LOG_SAMPLE(2, 3, 4, 4, 5, 8, 9, 9, 10),
			0.05164455895, 0.05291467284);
	assert_p_values(make_progression(a, 30, 100, 2), make_progression(b, 20, 111, 4),
			0.004487039579, 0.002865565328);
}

static void test_shift_equals_scaling_the_second_sample(void **state)
{
	struct sample a = LOG_SAMPLE(100, 103, 104, 108, 111, 115, 120);
	struct sample doubled = LOG_SAMPLE(204, 218, 224, 234, 242);

	assert_close(significance_test_ranks(a, doubled, M_LN2), 0.4318181818);
	assert_close(significance_test_welch(a, doubled, M_LN2), 0.4329202338);
}

static void test_constant_samples_give_p_0_or_1(void **state)
{
	assert_true(significance_test_samples(LOG_SAMPLE(5, 5, 5), LOG_SAMPLE(5, 5, 5), 0) == 1);
	assert_true(significance_test_samples(LOG_SAMPLE(5, 5, 5), LOG_SAMPLE(6, 6, 6), 0) < 1e-9);
}

static void test_welch_applies_only_to_disjoint_samples(void **state)
{
	struct sample old = LOG_SAMPLE(100, 101, 102, 103, 104, 105);
	struct sample disjoint = LOG_SAMPLE(110, 111, 112, 113, 114, 116);
	struct sample overlapping = LOG_SAMPLE(104.5, 111, 112, 113, 114, 116);

	assert_close(significance_test_samples(old, disjoint, 0), 1.0633404918e-05);
	assert_close(significance_test_samples(old, overlapping, 0), 4.0 / 924);
}

static void test_adjustment_matches_scipy(void **state)
{
	double p[] = { 0.01, 0.04, NAN, 0.03, 0.005, 0.5, 0.041 };
	const double expected[] = { 0.03, 0.0492, NAN, 0.0492, 0.03, 0.5, 0.0492 };

	assert_close(significance_adjust(p, ARRAY_SIZE(p), 0.05), 0.05 * 5 / 6);
	for (size_t i = 0; i < ARRAY_SIZE(p); i++)
		assert_true(isnan(expected[i]) ? isnan(p[i]) : fabs(p[i] - expected[i]) < 1e-9);
}

/* The Welch test must not inflate the rate of the small p-values that a large sweep depends on. */
static void test_false_positive_rate_matches_p(void **state)
{
	unsigned short seed[3] = { 7, 8, 9 };
	int below_5_percent = 0, below_1_in_10000 = 0;
	double a[6], b[6];

	for (int i = 0; i < 50000; i++) {
		double p = significance_test_samples(make_noise(a, 6, seed), make_noise(b, 6, seed),
						     0);

		below_5_percent += p <= 0.05;
		below_1_in_10000 += p <= 1e-4;
	}
	assert_in_range(below_5_percent, 1500, 2500);
	assert_in_range(below_1_in_10000, 0, 12);
}

static void test_interval_bounds_have_p_5_percent(void **state)
{
	struct estimate difference = { 10, 7, 18 };

	assert_close(significance_test_interval(difference, 7), 0.05);
	assert_close(significance_test_interval(difference, 18), 0.05);
	assert_close(significance_test_interval(difference, 10), 1);
}

/* Both costs have an interval of 1%. */
static struct cost_pair make_pair(double size_bytes, double a, double b)
{
	return (struct cost_pair){ size_bytes,
				   { a, a * 0.99, a * 1.01 },
				   { b, b * 0.99, b * 1.01 } };
}

static void test_crossover_of_two_lines_is_exact(void **state)
{
	unsigned short seed[3] = { 1, 2, 3 };

	for (int trial = 0; trial < 1000; trial++) {
		double expected = 40 * pow(500, erand48(seed)), slope = 3 + 10 * erand48(seed);
		struct cost_pair pairs[7];
		struct estimate actual;
		size_t index = 0;

		for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
			double size = 16 * pow(4, (double)i);

			pairs[i] = make_pair(size, 100 + slope * size,
					     100 + (slope - 1) * expected + size);
		}
		assert_true(crossover_find_next(pairs, ARRAY_SIZE(pairs), &index, &actual));
		assert_close(actual.median, expected);
		assert_true(actual.low < expected && expected < actual.high);
		assert_false(crossover_find_next(pairs, ARRAY_SIZE(pairs), &index, &actual));
	}
}

static void test_crossover_interval_covers_nonlinear_costs(void **state)
{
	/* The second cost is constant up to 1,100 bytes, and equals the first at 1,050. */
	const struct cost_pair knee[] = { make_pair(256, 256, 1050), make_pair(1024, 1024, 1050),
					  make_pair(4096, 4096, 3900) };
	const struct cost_pair step[] = { make_pair(16, 100, 200), make_pair(64, 100, 200),
					  make_pair(256, 100, 50) };
	struct estimate actual;
	size_t index = 0;

	assert_true(crossover_find_next(knee, ARRAY_SIZE(knee), &index, &actual));
	assert_true(actual.low <= 1050 && actual.median > 1300);
	index = 0;
	assert_true(crossover_find_next(step, ARRAY_SIZE(step), &index, &actual));
	assert_true(actual.low == 64 && actual.high == 256);
}

static void test_tied_costs_have_no_crossover(void **state)
{
	const struct cost_pair pairs[] = { make_pair(16, 100, 120), make_pair(64, 202, 200),
					   make_pair(256, 400, 404) };
	struct estimate actual;
	size_t index = 0;

	assert_false(crossover_find_next(pairs, ARRAY_SIZE(pairs), &index, &actual));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_small_samples_match_scipy),
		cmocka_unit_test(test_ties_and_large_samples_match_scipy),
		cmocka_unit_test(test_shift_equals_scaling_the_second_sample),
		cmocka_unit_test(test_constant_samples_give_p_0_or_1),
		cmocka_unit_test(test_welch_applies_only_to_disjoint_samples),
		cmocka_unit_test(test_adjustment_matches_scipy),
		cmocka_unit_test(test_false_positive_rate_matches_p),
		cmocka_unit_test(test_interval_bounds_have_p_5_percent),
		cmocka_unit_test(test_crossover_of_two_lines_is_exact),
		cmocka_unit_test(test_crossover_interval_covers_nonlinear_costs),
		cmocka_unit_test(test_tied_costs_have_no_crossover),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
