/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rows of `macctl run` and `macctl net` as text. */
#ifndef MACCTL_CMD_SUMMARY_H
#define MACCTL_CMD_SUMMARY_H

#include "result/result.h"

/* The costs, in a table narrow enough for a commit message, and any problems. */
void print_summary(const struct result *result);

/* Likewise, with the papers' four metrics, the system cost and the latencies. */
void print_detailed_summary(const struct result *result);

/* Prints one line for each distinct problem of @rows. */
void print_problems(const struct row_list *rows);

#endif
