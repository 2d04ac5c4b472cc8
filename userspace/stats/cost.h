/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tie rule of every ranking. A cost is a positive estimate, and lower is better. */
#ifndef MACCTL_STATS_COST_H
#define MACCTL_STATS_COST_H

#include "stats/estimate.h"

/* Returns @cost with its interval widened to the minimum uncertainty of any cost. */
struct estimate cost_widen_interval(struct estimate cost);

/* Returns -1 if @a is lower, 1 if @b is lower, and 0 if their widened intervals overlap. */
int cost_compare(struct estimate a, struct estimate b);

/* Whether the medians are so close that narrower intervals could not separate @a and @b. */
bool cost_is_equivalent(struct estimate a, struct estimate b);

#endif
