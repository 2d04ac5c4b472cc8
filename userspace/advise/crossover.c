// SPDX-License-Identifier: GPL-2.0-or-later
#include "advise/crossover.h"

#include <math.h>

#include "stats/cost.h"

/* Returns the cost that is lower before the crossover, minus the other cost. */
static struct estimate subtract_costs(const struct cost_pair *pair, int initial_order)
{
	struct estimate lower = cost_widen_interval(initial_order < 0 ? pair->a : pair->b);
	struct estimate higher = cost_widen_interval(initial_order < 0 ? pair->b : pair->a);

	return (struct estimate){ lower.median - higher.median, lower.low - higher.high,
				  lower.high - higher.low };
}

/* Returns the sizes at which the difference and its bounds are 0, on the line through two pairs. */
static struct estimate interpolate_zero(const struct cost_pair pair[2], int initial_order)
{
	struct estimate left = subtract_costs(&pair[0], initial_order);
	struct estimate right = subtract_costs(&pair[1], initial_order);
	double start = pair[0].size_bytes, length = pair[1].size_bytes - start;

	return (struct estimate){ start + length * left.median / (left.median - right.median),
				  start + length * left.high / (left.high - right.high),
				  start + length * left.low / (left.low - right.low) };
}

/*
 * A curve can be nonlinear within @segment, for example where a driver falls back to software.
 * Widens @size_bytes to the zero that is extrapolated from the @adjacent segment.
 */
static void include_extrapolation(struct estimate *size_bytes, const struct cost_pair segment[2],
				  const struct cost_pair adjacent[2], int initial_order)
{
	bool is_rising = subtract_costs(&adjacent[1], initial_order).median >
			 subtract_costs(&adjacent[0], initial_order).median;
	double zero = is_rising ? interpolate_zero(adjacent, initial_order).median : NAN;

	/* If zero is NaN, the interval becomes the whole segment. */
	size_bytes->low = fmin(size_bytes->low, fmax(zero, segment[0].size_bytes));
	size_bytes->high = fmax(size_bytes->high, fmin(zero, segment[1].size_bytes));
}

/* The pairs @first and @last have opposite orders, and all pairs between them are tied. */
static struct estimate locate_crossover(const struct cost_pair *pairs, size_t count, size_t first,
					size_t last)
{
	int order = cost_compare(pairs[first].a, pairs[first].b);
	struct estimate size_bytes;
	size_t left = first;

	while (subtract_costs(&pairs[left + 1], order).median < 0)
		left++;
	size_bytes = (struct estimate){ interpolate_zero(&pairs[left], order).median,
					interpolate_zero(&pairs[first], order).low,
					interpolate_zero(&pairs[last - 1], order).high };
	if (left > 0)
		include_extrapolation(&size_bytes, &pairs[left], &pairs[left - 1], order);
	if (left + 2 < count)
		include_extrapolation(&size_bytes, &pairs[left], &pairs[left + 1], order);
	return size_bytes;
}

bool crossover_find_next(const struct cost_pair *pairs, size_t count, size_t *index,
			 struct estimate *size_bytes)
{
	size_t previous_index = 0;
	int previous_order = 0;

	for (size_t i = *index; i < count; i++) {
		int order = cost_compare(pairs[i].a, pairs[i].b);

		if (!order)
			continue;
		if (order == -previous_order) {
			*size_bytes = locate_crossover(pairs, count, previous_index, i);
			*index = i;
			return true;
		}
		previous_order = order;
		previous_index = i;
	}
	return false;
}
