/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Warm-up detection, from a run's operation counts in equal slices of time. */
#ifndef MACCTL_MEASURE_WARMUP_H
#define MACCTL_MEASURE_WARMUP_H

#include "util/base.h"

/*
 * The fraction of the run before its rate became steady: 0 if it was steady throughout, and NaN if
 * the steady part is too short to be certain.
 */
double warmup_find_fraction(const double *slices, size_t count);

/* The rate in the second half of @slices divided by the rate in the first half. */
double warmup_get_ramp(const double *slices, size_t count);

#endif
