/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table columns that identify the cell of each row. */
#ifndef MACCTL_CMD_COLUMNS_H
#define MACCTL_CMD_COLUMNS_H

#include "result/row.h"
#include "util/table.h"

/* The headings of the driver and of the parameters in which @rows differ. The caller frees them. */
struct string_list columns_find_varying(const struct row_list *rows);

/* Prints one line with the parameters of @row that are not among the @varying columns. */
void columns_print_constant(const struct string_list *varying, const struct result_row *row);

/* Adds a row to @table, with the values of the @varying columns for @row. */
void columns_start_row(const struct string_list *varying, struct table *table,
		       const struct result_row *row);

/* Sets those values in the last row of @table. */
void columns_set_parameters(const struct string_list *varying, struct table *table,
			    const struct result_row *row);

/* Returns those values as text, such as "size 64, sessions 2". The caller frees it. */
char *columns_describe(const struct string_list *varying, const struct result_row *row);

/* Sets the column "note" of the last row to the problems of @row, or to its failure. */
void columns_set_note(struct table *table, const struct result_row *row);

#endif
