/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Differences between the environments of two results. */
#ifndef MACCTL_COMPARE_DIFFERENCES_H
#define MACCTL_COMPARE_DIFFERENCES_H

#include "compare/match.h"
#include "result/result.h"

struct difference {
	char *property, *old, *new, *text;
};
struct difference_list ARRAY_OF(struct difference);

extern const struct type_def difference_list_type;

/* Fails if the results' times, or with @uses_cycles their cycles, are in different units. */
int differences_check_units(const struct result *old, const struct result *new,
			    const struct row_pair_list *pairs, bool uses_cycles);

/* Whether @metric is from the clean batches, and so depends on the contention floor. */
static inline bool metric_is_probed(enum metric metric)
{
	return metric == METRIC_CORE_CYCLES || metric == METRIC_MEAN_CORE_CYCLES;
}

/* Returns 1 or -1 if the contention floor of @a is higher or lower than that of @b, else 0. */
int differences_compare_floors(const struct result_row *a, const struct result_row *b);

/* Returns each distinct difference once. */
struct difference_list differences_find(const struct result *old, const struct result *new,
					const struct row_pair_list *pairs);

#endif
