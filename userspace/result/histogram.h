/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A histogram of durations, as result files store it. */
#ifndef MACCTL_RESULT_HISTOGRAM_H
#define MACCTL_RESULT_HISTOGRAM_H

#include "util/schema.h"

/* Parallel arrays, in ascending order of @ns. */
struct histogram {
	struct number_list ns, count;
};

extern const struct type_def histogram_type;

#endif
