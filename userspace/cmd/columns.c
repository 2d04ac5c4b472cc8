// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/columns.h"

#include "result/ranking.h"
#include "util/parse.h"
#include "util/text.h"

/* These columns come first, and all but the last are aligned left. */
static const char *const leading_headings[] = { "label",	  "proposal", "driver",
						"implementation", "op",	      "size" };

/* Returns heading -> text. */
static struct string_map get_parameters(const struct result_row *row)
{
	struct string_map parameters = {};

	string_map_set(&parameters, "label", row->label);
	string_map_set(&parameters, "proposal", row->proposal);
	string_map_set(&parameters, "driver", row_get_driver_name(row));
	string_map_set(&parameters, "implementation", row->implementation);
	string_map_set(&parameters, "op", row->operation);
	if (!streq(row->operation, "key"))
		string_map_set(&parameters, "size", format_bytes(row->size_bytes).text);
	string_map_setf(&parameters, "sessions", "%u", row->sessions);
	if (row->depth > 1 || row->offload)
		string_map_setf(&parameters, "depth", "%u", row->depth);
	if (row_get_condition(row, "protocol"))
		string_map_set(&parameters, "ip_version", "4");
	string_map_update(&parameters, &row->conditions);
	string_map_set(&parameters, "protocol", nullptr); /* it is the operation */
	return parameters;
}

struct string_list columns_find_varying(const struct row_list *rows)
{
	auto_string_list headings = {}, differing = {};
	auto_string_map first = {};
	struct string_list varying = {};

	for (size_t i = 0; i < ARRAY_SIZE(leading_headings); i++)
		string_list_add(&headings, leading_headings[i]);
	string_list_add(&differing, "driver");
	if (rows->count)
		first = get_parameters(rows->items[0]);
	row_list_for_each(row, rows) {
		auto_string_map parameters = get_parameters(row);

		array_for_each(pair, &parameters) {
			string_list_add_unique(&headings, pair->key);
			if (!streq(pair->value, string_map_get(&first, pair->key)))
				string_list_add_unique(&differing, pair->key);
		}
		array_for_each(pair, &first) {
			if (!string_map_get(&parameters, pair->key))
				string_list_add_unique(&differing, pair->key);
		}
	}
	string_list_for_each(heading, &headings) {
		if (string_list_contains(&differing, heading))
			string_list_add(&varying, heading);
	}
	return varying;
}

/* Lists the parameters that are among @varying if @is_varying, and otherwise the others. */
static char *format_parameters(const struct result_row *row, const struct string_list *varying,
			       bool is_varying)
{
	auto_string_map parameters = get_parameters(row);
	auto_string_list parts = {};

	array_for_each(pair, &parameters) {
		if (string_list_contains(varying, pair->key) == is_varying)
			string_list_addf(&parts, "%s %s", pair->key, pair->value);
	}
	return string_list_join(&parts, ", ");
}

void columns_print_constant(const struct string_list *varying, const struct result_row *row)
{
	autofree char *line = format_parameters(row, varying, false);

	if (*line)
		text_print_line("%s", line);
}

char *columns_describe(const struct string_list *varying, const struct result_row *row)
{
	return format_parameters(row, varying, true);
}

void columns_start_row(const struct string_list *varying, struct table *table,
		       const struct result_row *row)
{
	table_add_row(table);
	columns_set_parameters(varying, table, row);
}

void columns_set_parameters(const struct string_list *varying, struct table *table,
			    const struct result_row *row)
{
	auto_string_map parameters = get_parameters(row);

	string_list_for_each(heading, varying) {
		autofree char *aligned_heading = nullptr;
		bool is_left_aligned = false;

		for (size_t i = 0; i < ARRAY_SIZE(leading_headings) - 1; i++)
			is_left_aligned |= streq(heading, leading_headings[i]);
		aligned_heading = xasprintf("%s%s", is_left_aligned ? "<" : "", heading);
		table_set(table, aligned_heading, "%s",
			  string_map_get(&parameters, heading) ?: "-");
	}
}

void columns_set_note(struct table *table, const struct result_row *row)
{
	auto_string_list codes = {};
	autofree char *text = nullptr;

	array_for_each(problem, &row->workflow.problems) {
		/* Imprecision is reported once, below the table. */
		if (!streq(problem->code, "imprecise"))
			string_list_add(&codes, problem->code);
	}
	text = string_list_join(&codes, ", ");
	table_set(table, "<note", "%s",
		  row->status == ROW_OK ? text : row_status_names[row->status]);
}
