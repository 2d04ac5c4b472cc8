/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rank of each row among the rows that differ from it only in algorithm and driver. */
#ifndef MACCTL_RESULT_RANKING_H
#define MACCTL_RESULT_RANKING_H

#include "result/result.h"

/* Like row_get_estimate(), with a lower bound that suits comparing positive values by ratio. */
struct estimate row_get_cost(const struct result_row *row, enum metric metric);

/* Returns the driver, or the algorithm if no driver was obtained. */
static inline const char *row_get_driver_name(const struct result_row *row)
{
	return row->driver ?: row->algorithm;
}

/* Replaces the ranking of every row. */
void result_rank_rows(struct result *result);

#endif
