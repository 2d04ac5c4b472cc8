// SPDX-License-Identifier: GPL-2.0-or-later
/* The summary of AH, ESP and kTLS by direction, with the cores that a line rate needs. */
#include <limits.h>

#include "cmd/summary_tables.h"
#include "util/parse.h"
#include "util/text.h"

/* A row's suite implies these columns. */
#define SUITE_COLUMNS "proposal driver implementation key_size tag_size esn"

/* More groups than this are left to the table's column "vs best". */
constexpr uint32_t MAX_CONCLUSIONS = 8;

static const struct {
	const char *heading;
	enum metric metric;
	double factor;
} columns[] = {
	{ "tx\nns", METRIC_TX_CPU_NS, 1 },
	{ "tx\ncrypto", METRIC_TX_CRYPTO_NS, 1 },
	{ "tx\nproto", METRIC_TX_PROTOCOL_NS, 1 },
	{ "rx\nns", METRIC_RX_CPU_NS, 1 },
	{ "rx\ncrypto", METRIC_RX_CRYPTO_NS, 1 },
	{ "rx\nproto", METRIC_RX_PROTOCOL_NS, 1 },
	{ "a core\nGbit/s", METRIC_CORE_WIRE_BYTES_PER_S, CHAR_BIT / 1e9 },
	{ "line\nMpkt/s", METRIC_LINE_OPS_PER_S, 1e-6 },
	{ "tx\ncores", METRIC_TX_CORES, 1 },
	{ "rx\ncores", METRIC_RX_CORES, 1 },
};

static bool has_directions(const struct result_row *row)
{
	return isfinite(row_get_median(row, METRIC_TX_CPU_NS));
}

bool have_line_rates(const struct row_list *rows)
{
	row_list_for_each(row, rows) {
		if (!isfinite(row_get_median(row, METRIC_TX_CORES)) || row->capacity)
			return false;
	}
	return rows->count;
}

static const char *get_suite(const struct result_row *row)
{
	return row->net && row->net->suite ? row->net->suite : row->requested;
}

static void add_table_row(struct table *table, const struct result_row *row,
			  const struct string_list *parameters)
{
	table_add_row(table);
	table_set(table, "<suite", "%s", get_suite(row));
	columns_set_parameters(parameters, table, row);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		table_set_number(table, columns[i].heading,
				 row_get_median(row, columns[i].metric) * columns[i].factor);
	table_set_number(table, "vs\nbest",
			 row->ranking && row->ranking->overall.position ?
				 row->ranking->overall.relative_cost :
				 NAN);
	columns_set_note(table, row);
}

/* @best is the first of its ranking group. Adds nothing if the group has no other row. */
static void describe_cheapest(struct string_list *notes, const struct result_row *best,
			      const struct row_list *rows, const struct string_list *parameters)
{
	autofree char *conditions = columns_describe(parameters, best), *ties = nullptr,
		      *cores = nullptr;
	auto_string_list tied = {};
	size_t member_count = 0;

	row_list_for_each(row, rows) {
		if (!row->ranking || row->ranking->group != best->ranking->group)
			continue;
		member_count++;
		if (row->ranking->overall.is_tied)
			string_list_add(&tied, get_suite(row));
	}
	if (member_count < 2)
		return;
	ties = string_list_join(&tied, ", ");
	if (isfinite(row_get_median(best, METRIC_TX_CORES)))
		cores = xasprintf("; %s needs %s cores to send and %s to receive", get_suite(best),
				  format_number(row_get_median(best, METRIC_TX_CORES)).text,
				  format_number(row_get_median(best, METRIC_RX_CORES)).text);
	string_list_addf(notes, "Cheapest%s%s: %s%s%s.", *conditions ? " for " : "", conditions,
			 ties, tied.count > 1 ? " (within noise of each other)" : "", cores ?: "");
}

static void describe_limits(struct string_list *notes, const struct row_list *rows)
{
	bool has_cores = false, is_tls = false;
	size_t exceeding_count = 0;

	row_list_for_each(row, rows) {
		double cores = fmax(row_get_median(row, METRIC_TX_CORES),
				    row_get_median(row, METRIC_RX_CORES));

		has_cores |= isfinite(cores);
		exceeding_count += cores > 1;
		is_tls |= streq(row->operation, "ktls");
	}
	if (exceeding_count)
		string_list_addf(
			notes,
			"Warning: in %zu of %zu rows, one %s cannot carry the line rate on one core; "
			"its limit is \"a core Gbit/s\".",
			exceeding_count, rows->count, is_tls ? "connection" : "SA");
	if (has_cores)
		string_list_add(
			notes,
			"The cores include the socket calls, but not the NIC's driver, forwarding or a firewall.");
}

void print_direction_table(const struct row_list *rows, const struct string_list *varying)
{
	auto_array struct row_list shown = {}, best_rows = {};
	auto_string_list parameters = {}, notes = {};
	struct table *table;

	row_list_for_each(row, rows) {
		if (has_directions(row))
			array_append(&shown, row);
		if (has_directions(row) && row->ranking && row->ranking->overall.position == 1)
			array_append(&best_rows, row);
	}
	if (!shown.count)
		return;
	string_list_for_each(heading, varying) {
		if (!text_has_item(SUITE_COLUMNS, heading))
			string_list_add(&parameters, heading);
	}
	putchar('\n');
	table = table_new();
	row_list_for_each(row, &shown)
		add_table_row(table, row, &parameters);
	table_finish(table, stdout);
	for (size_t i = 0; i < best_rows.count && best_rows.count <= MAX_CONCLUSIONS; i++)
		describe_cheapest(&notes, best_rows.items[i], rows, &parameters);
	describe_limits(&notes, &shown);
	if (notes.count)
		putchar('\n');
	string_list_for_each(note, &notes)
		text_print_line("%s", note);
}
