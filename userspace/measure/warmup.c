// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/warmup.h"

#include <math.h>

#include "stats/estimate.h"

#define MIN_TOLERANCE 0.05
#define MAX_TOLERANCE 0.2
#define MIN_STEADY_FRACTION 0.375
#define MEDIAN_SLICES 5 /* a moving median of this length ignores a brief stall */

/* The median difference between adjacent slices, which a change of level barely affects. */
static double estimate_noise(const double *slices, size_t count)
{
	autofree double *differences = xcalloc(count, sizeof(*differences));

	for (size_t i = 1; i < count; i++)
		differences[i - 1] = fabs(slices[i] - slices[i - 1]);
	return stats_get_median(differences, count - 1);
}

double warmup_find_fraction(const double *slices, size_t count)
{
	size_t tail_count = (size_t)(MIN_STEADY_FRACTION * (double)count);
	size_t start = count - MEDIAN_SLICES + 1;
	const double *tail = slices + count - tail_count;
	double level = stats_get_median(tail, tail_count);
	double tolerance = fmin(fmax(MIN_TOLERANCE * level, 2 * estimate_noise(tail, tail_count)),
				MAX_TOLERANCE * level);

	while (start &&
	       fabs(stats_get_median(slices + start - 1, MEDIAN_SLICES) - level) <= tolerance)
		start--;
	/* The first steady median can include up to half its length of warm-up slices. */
	if (start)
		start += MEDIAN_SLICES / 2;
	if (level <= 0 || start > count - tail_count ||
	    stats_get_drift(tail, tail_count) > MIN_TOLERANCE)
		return NAN;
	return (double)start / (double)count;
}

double warmup_get_ramp(const double *slices, size_t count)
{
	double first_half = 0, second_half = 0;

	for (size_t i = 0; i < count / 2; i++) {
		first_half += slices[i];
		second_half += slices[count - 1 - i];
	}
	return second_half / first_half;
}
