/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The text formats of `macctl compare`. */
#ifndef MACCTL_CMD_COMPARE_PRINT_H
#define MACCTL_CMD_COMPARE_PRINT_H

#include "compare/compare.h"

/* @header is the first member of a struct comparison. */
void print_comparison_table(const struct result *header);
void print_comparison_commit(const struct result *header);

/* Prints a test case for each cell. */
void print_comparison_ktap(const struct comparison *comparison);

/* Prints Go's benchmark format. @side_name, unless nullptr, is the value of the key "result". */
void print_benchstat(const struct result *result, const char *side_name);

#endif
