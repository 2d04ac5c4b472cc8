/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Pairs the rows of two results that measure the same cell. */
#ifndef MACCTL_COMPARE_MATCH_H
#define MACCTL_COMPARE_MATCH_H

#include "result/row.h"

/* One member is nullptr if only the other result has the cell. */
struct row_pair {
	struct result_row *old, *new;
};
struct row_pair_list ARRAY_OF(struct row_pair);

/* Returns a pair for each row of @old, in order, and then one for each unmatched row of @new. */
struct row_pair_list match_rows(const struct row_list *old, const struct row_list *new);

/* Whether the SAs of @new differ from those of @old, whose release had no replay window. */
bool match_has_unlike_sas(const struct result_row *old, const struct result_row *new);

#endif
