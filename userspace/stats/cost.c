// SPDX-License-Identifier: GPL-2.0-or-later
#include "stats/cost.h"

#include <math.h>

/* Allows for drift between cells, so that costs within 3% of each other are tied. */
static constexpr double MIN_MARGIN = 1.015;
/* The margin of a cost without an interval: a percentile, or a single iteration. */
static constexpr double DEFAULT_MARGIN = 1.05;

struct estimate cost_widen_interval(struct estimate cost)
{
	double margin = isnan(cost.high - cost.low) ? DEFAULT_MARGIN : MIN_MARGIN;

	return (struct estimate){ cost.median, fmin(cost.low, cost.median / margin),
				  fmax(cost.high, cost.median * margin) };
}

int cost_compare(struct estimate a, struct estimate b)
{
	a = cost_widen_interval(a);
	b = cost_widen_interval(b);
	return (a.low > b.high) - (a.high < b.low);
}

bool cost_is_equivalent(struct estimate a, struct estimate b)
{
	a.low = a.high = a.median;
	b.low = b.high = b.median;
	return !cost_compare(a, b);
}
