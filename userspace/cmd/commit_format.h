/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --format commit: tables of at most 72 columns, one for each workload, with a line per size. */
#ifndef MACCTL_CMD_COMMIT_FORMAT_H
#define MACCTL_CMD_COMMIT_FORMAT_H

#include "result/result.h"

struct commit_tables {
	struct string_index titles;
	struct ARRAY_OF(struct string_list) tables; /* each is its title, then its lines */
};

/* Like text_print_line(), but breaks the line at spaces to fit 72 columns. */
void commit_print_line(const char *fmt, ...) PRINTF(1);

/* Adds the size of @row and the formatted columns to the table of its workload and @subtitle. */
void commit_add_row(struct commit_tables *tables, const struct result_row *row,
		    const char *subtitle, const char *fmt, ...) PRINTF(4);

/* Prints and frees @tables. @headings are those of the columns after the size. */
void commit_print_tables(struct commit_tables *tables, const char *headings);

/* Prints the cost of each row of a ranked result. */
void commit_print_result(const struct result *result);

#endif
