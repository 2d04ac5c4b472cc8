/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tables of a summary that only some results have. */
#ifndef MACCTL_CMD_SUMMARY_TABLES_H
#define MACCTL_CMD_SUMMARY_TABLES_H

#include "cmd/columns.h"

/* The time of an operation: its core cycles at the measured clock, or else its CPU time. */
static inline double row_get_core_ns(const struct result_row *row)
{
	double cycles = row_get_median(row, METRIC_CORE_CYCLES);

	if (row->probes && isfinite(cycles))
		return cycles * 1e6 / row->probes->frequency_khz;
	return row_get_median(row, row_get_cpu_metric(row));
}

/* Returns false, and prints nothing, unless a row has a simd_gain. */
bool print_simd_tables(const struct row_list *rows);

/* Whether every row has tx_cores, so that print_direction_table() is a sufficient summary. */
bool have_line_rates(const struct row_list *rows);

/* The cost of each direction, and the cheapest suite. Prints nothing unless a row has them. */
void print_direction_table(const struct row_list *rows, const struct string_list *varying);

/* Prints nothing unless a row was measured with --trace. */
void print_trace_tables(const struct row_list *rows, const struct string_list *varying);

/* The EAX study's medians over volumes. Prints nothing unless two rows differ in volume alone. */
void print_volume_medians(const struct row_list *rows);

#endif
