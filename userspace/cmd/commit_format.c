// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/commit_format.h"

#include <stdio.h>

#include "util/parse.h"
#include "util/text.h"

static constexpr int MAX_COLUMNS = 72;

void commit_print_line(const char *fmt, ...)
{
	autofree char *text = text_replace_controls(xformat_varargs(fmt));
	const char *rest = text;

	while (strlen(rest) > MAX_COLUMNS) {
		const char *space = memrchr(rest + 1, ' ', MAX_COLUMNS);
		int length = space ? (int)(space - rest) : MAX_COLUMNS;

		printf("%.*s\n", length, rest);
		rest += length + strspn(rest + length, " ");
	}
	puts(rest);
}

void commit_add_row(struct commit_tables *tables, const struct result_row *row,
		    const char *subtitle, const char *fmt, ...)
{
	autofree char *workload = nullptr, *title = nullptr, *columns = xformat_varargs(fmt);
	struct result_row cell = *row;
	struct string_list *lines;

	cell.size_bytes = NAN;
	workload = row_format_identity(&cell, row->requested, nullptr);
	title = xasprintf("%s, %s:", workload, subtitle);
	lines = string_index_get_item(&tables->titles, &tables->tables, title);
	if (!lines->count)
		string_list_add(lines, title);
	string_list_addf(lines, "%10s %s",
			 row->size_bytes > 0 ? format_bytes(row->size_bytes).text : "-", columns);
}

void commit_print_tables(struct commit_tables *tables, const char *headings)
{
	array_for_each(table, &tables->tables) {
		commit_print_line("%s", table->items[0]);
		commit_print_line("%10s %s", "size", headings);
		for (size_t i = 1; i < table->count; i++)
			commit_print_line("%s", table->items[i]);
		putchar('\n');
		string_list_free(table);
	}
	array_free(&tables->tables);
	string_index_free(&tables->titles);
}

static void add_cost_row(struct commit_tables *tables, const struct result_row *row)
{
	double cycles = row->probes ? row_get_median(row, METRIC_CORE_CYCLES) : NAN;
	enum metric metric = isnan(cycles) ? row->ranking->metric : METRIC_CORE_CYCLES;
	struct estimate cost = row_get_estimate(row, metric);
	autofree char *interval =
		xasprintf("%s to %s", format_number(cost.low).text, format_number(cost.high).text);
	autofree char *subtitle = xasprintf("%s, %s",
					    row->implementation ?:
						    row->driver ?:
								  "?",
					    metric_defs[metric].name);
	double bytes_per_s = isnan(cycles) || !row->probes ?
				     row_get_median(row, METRIC_BYTES_PER_S) :
				     row->size_bytes * 1e3 * row->probes->frequency_khz / cycles;

	/* Only the interval of core_cycles holds for another command. */
	commit_add_row(tables, row, subtitle, "%10s %22s %9s", format_number(cost.median).text,
		       isnan(cycles + cost.low) ? "-" : interval,
		       format_number(8 * bytes_per_s / 1e9).text);
}

void commit_print_result(const struct result *result)
{
	struct commit_tables tables = {};

	row_list_for_each(row, &result->rows) {
		if (row->ranking)
			add_cost_row(&tables, row);
		else
			commit_add_row(&tables, row, "failed", "%s", row_status_names[row->status]);
	}
	commit_print_tables(&tables, "      cost           95% interval    Gbit/s");
}
