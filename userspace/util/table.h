/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Aligned plain-text tables. */
#ifndef MACCTL_UTIL_TABLE_H
#define MACCTL_UTIL_TABLE_H

#include <math.h>
#include <stdio.h>

#include "util/base.h"

struct table;

struct table *table_new(void);
void table_add_row(struct table *table);

/*
 * Sets a cell of the last row. Columns appear in the order of their first use; a @heading that
 * starts with '<' is aligned left, and a newline in it gives a second heading line. A column in
 * which every cell is empty is left out.
 */
void table_set(struct table *table, const char *heading, const char *fmt, ...) PRINTF(3);

/* These leave the cell empty for a value that is not finite. */
void table_set_number(struct table *table, const char *heading, double value);
void table_set_time(struct table *table, const char *heading, double ns);
void table_set_percent(struct table *table, const char *heading, double fraction);
#define table_set_finite(table, heading, fmt, value)               \
	(isfinite(value) ? table_set(table, heading, fmt, value) : \
			   table_set_number(table, heading, NAN))

/* Prints and frees the table. */
void table_finish(struct table *table, FILE *out);

#endif
