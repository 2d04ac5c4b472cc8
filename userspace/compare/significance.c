// SPDX-License-Identifier: GPL-2.0-or-later
#include "compare/significance.h"

#include <math.h>

static constexpr size_t MAX_EXACT_COUNT = 12; /* values in each sample */
static constexpr double Z_95 = 1.959963985;

static double get_normal_p(double z)
{
	return erfc(z / M_SQRT2);
}

/* The Gaussian binomial coefficient counts the orderings of @n and @m values for each U. */
static double get_exact_rank_p(size_t n, size_t m, size_t u)
{
	double counts[MAX_EXACT_COUNT * MAX_EXACT_COUNT / 2 + 1] = { 1 }, total = 1, tail = 0;

	for (size_t i = 1; i <= n; i++) {
		for (size_t k = u; k >= m + i; k--)
			counts[k] -= counts[k - m - i];
		for (size_t k = i; k <= u; k++)
			counts[k] += counts[k - i];
		total *= (double)(m + i) / (double)i;
	}
	for (size_t k = 0; k <= u; k++)
		tail += counts[k];
	return fmin(2 * tail / total, 1);
}

/* Advances *@index past the values that, minus @shift, are at most @limit. Returns their count. */
static double skip_values(struct sample sample, double shift, size_t *index, double limit)
{
	size_t start = *index;

	while (*index < sample.count && !(sample.values[*index] - shift > limit))
		++*index;
	return (double)(*index - start);
}

double significance_test_ranks(struct sample a, struct sample b, double shift)
{
	double pair_count = (double)a.count * (double)b.count, total = (double)(a.count + b.count);
	double u = 0, tie_term = 0, variance;

	for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
		double value = fmin(i < a.count ? a.values[i] : INFINITY,
				    j < b.count ? b.values[j] - shift : INFINITY);
		double a_count = skip_values(a, 0, &i, value);
		double b_count = skip_values(b, shift, &j, value);
		double tie_count = a_count + b_count;

		u += a_count * ((double)j - b_count / 2);
		tie_term += tie_count * tie_count * tie_count - tie_count;
	}
	u = fmin(u, pair_count - u);
	if (!tie_term && a.count <= MAX_EXACT_COUNT && b.count <= MAX_EXACT_COUNT)
		return get_exact_rank_p(a.count, b.count, (size_t)u);
	if (pair_count / 2 - u <= 0.5)
		return 1;
	variance = pair_count / 12 * (total + 1 - tie_term / (total * (total - 1)));
	return get_normal_p((pair_count / 2 - u - 0.5) / sqrt(variance));
}

/* For integer degrees of freedom, Student's distribution is a finite series in cos(angle). */
static double get_student_p(double t, unsigned int degrees_of_freedom)
{
	double angle = atan(t / sqrt(degrees_of_freedom)), cosine = cos(angle), sum = 0;
	bool is_odd = degrees_of_freedom % 2;
	double term = is_odd ? cosine : 1;

	for (unsigned int k = is_odd ? 3 : 2; k <= degrees_of_freedom; k += 2) {
		sum += term;
		term *= cosine * cosine * (k - 1) / k;
	}
	sum *= sin(angle);
	return fmax(1 - (is_odd ? (angle + sum) / M_PI_2 : sum), 0);
}

/* Returns the mean of @sample, and sets *@variance to the variance of that mean. */
static double get_mean(struct sample sample, double *variance)
{
	double n = (double)sample.count, mean = 0, squares = 0;

	for (size_t i = 0; i < sample.count; i++)
		mean += sample.values[i];
	mean /= n;
	for (size_t i = 0; i < sample.count; i++)
		squares += (sample.values[i] - mean) * (sample.values[i] - mean);
	*variance = squares / (n - 1) / n;
	return mean;
}

double significance_test_welch(struct sample a, struct sample b, double shift)
{
	double a_variance, b_variance;
	double distance = fabs(get_mean(b, &b_variance) - shift - get_mean(a, &a_variance));
	double variance = a_variance + b_variance, degrees_of_freedom;

	if (!variance)
		return distance ? 0 : 1;
	degrees_of_freedom = variance * variance /
			     (a_variance * a_variance / (double)(a.count - 1) +
			      b_variance * b_variance / (double)(b.count - 1));
	return get_student_p(distance / sqrt(variance), (unsigned int)(degrees_of_freedom + 1e-6));
}

double significance_test_samples(struct sample a, struct sample b, double shift)
{
	bool is_disjoint = a.values[a.count - 1] < b.values[0] - shift ||
			   b.values[b.count - 1] - shift < a.values[0];
	double p = significance_test_ranks(a, b, shift);

	return is_disjoint ? fmin(p, significance_test_welch(a, b, shift)) : p;
}

double significance_test_interval(struct estimate difference, double shift)
{
	double distance = fabs(shift - difference.median);
	double bound = shift < difference.median ? difference.low : difference.high;

	return distance ? get_normal_p(Z_95 * distance / fabs(bound - difference.median)) : 1;
}

static int compare_indirect(const void *left, const void *right)
{
	double a = **(double *const *)left, b = **(double *const *)right;

	return COMPARE(a, b);
}

double significance_adjust(double *p_values, size_t count, double alpha)
{
	autofree double **sorted = xcalloc(count, sizeof(*sorted));
	double adjusted = 1, test_count, rejected_count = 0;
	size_t rank = 0;

	for (size_t i = 0; i < count; i++) {
		if (!isnan(p_values[i]))
			sorted[rank++] = &p_values[i];
	}
	qsort(sorted, rank, sizeof(*sorted), compare_indirect);
	for (test_count = (double)rank; rank; rank--) {
		adjusted = fmin(adjusted, *sorted[rank - 1] * test_count / (double)rank);
		*sorted[rank - 1] = adjusted;
		rejected_count += adjusted <= alpha;
	}
	return alpha * fmax(rejected_count, 1) / fmax(test_count, 1);
}
