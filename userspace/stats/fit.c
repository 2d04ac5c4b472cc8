// SPDX-License-Identifier: GPL-2.0-or-later
#include "stats/fit.h"

#include <errno.h>
#include <math.h>

int fit_costs(const double *sizes, const double *costs, size_t count, struct cost_fit *fit)
{
	double w = 0, wx = 0, wy = 0, wxx = 0, wxy = 0;
	bool has_distinct_sizes = false;

	/* Without the weights, noise at the largest size would dominate the fixed term. */
	for (size_t i = 0; i < count; i++) {
		double weight = 1 / (costs[i] * costs[i]);

		if (!(costs[i] > 0))
			return error_set(-EINVAL, "no cost is known at %.0f bytes", sizes[i]);
		has_distinct_sizes |= sizes[i] != sizes[0];
		w += weight;
		wx += weight * sizes[i];
		wy += weight * costs[i];
		wxx += weight * sizes[i] * sizes[i];
		wxy += weight * sizes[i] * costs[i];
	}
	if (!has_distinct_sizes)
		return error_set(-EINVAL, "a fit needs at least two sizes");
	*fit = (struct cost_fit){ .per_byte = (w * wxy - wx * wy) / (w * wxx - wx * wx) };
	fit->fixed = (wy - fit->per_byte * wx) / w;
	if (fit->fixed < 0) {
		*fit = (struct cost_fit){ .per_byte = wxy / wxx };
	} else if (!(fit->per_byte > 0)) {
		/* An accelerator's cost need not grow with the size. */
		*fit = (struct cost_fit){ .fixed = wy / w };
	} else if (count == 2) {
		fit->worst_error = NAN;
		return 0;
	}
	for (size_t i = 0; i < count; i++)
		fit->worst_error =
			fmax(fit->worst_error,
			     fabs((fit->fixed + fit->per_byte * sizes[i]) / costs[i] - 1));
	return 0;
}
