// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/table.h"

#include <math.h>
#include <sys/param.h>

#include "util/parse.h"
#include "util/strings.h"

#define COLUMN_GAP 2

struct table_column {
	char *heading;
	struct string_list cells; /* indexed by row; nullptr if empty */
	int width;
};

struct table {
	struct ARRAY_OF(struct table_column) columns;
	size_t row_count;
};

struct table *table_new(void)
{
	return xcalloc(1, sizeof(struct table));
}

void table_add_row(struct table *table)
{
	table->row_count++;
}

static struct table_column *get_column(struct table *table, const char *heading)
{
	array_for_each(column, &table->columns) {
		if (streq(column->heading, heading))
			return column;
	}
	array_add(&table->columns)->heading = xstrdup(heading);
	return &table->columns.items[table->columns.count - 1];
}

void table_set(struct table *table, const char *heading, const char *fmt, ...)
{
	struct string_list *cells = &get_column(table, heading)->cells;
	char text[512];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	while (*text && cells->count < table->row_count)
		array_add(cells);
	if (cells->count && cells->count == table->row_count)
		string_assign(&cells->items[cells->count - 1], text_replace_controls(text));
}

void table_set_number(struct table *table, const char *heading, double value)
{
	table_set(table, heading, "%s", isfinite(value) ? format_number(value).text : "");
}

void table_set_time(struct table *table, const char *heading, double ns)
{
	table_set(table, heading, "%s", isfinite(ns) ? format_time(ns).text : "");
}

void table_set_percent(struct table *table, const char *heading, double fraction)
{
	table_set_finite(table, heading, "%.1f%%", fraction * 100);
}

/* Rows -2 and -1 are the two lines of the heading. The caller frees the result. */
static char *get_text(const struct table_column *column, ptrdiff_t row)
{
	const char *heading = column->heading + (column->heading[0] == '<');
	const char *newline = strchr(heading, '\n');

	if (row == -2)
		return xasprintf("%.*s", newline ? (int)(newline - heading) : 0, heading);
	if (row == -1)
		return xstrdup(newline ? newline + 1 : heading);
	return xstrdup((size_t)row < column->cells.count ? column->cells.items[row] ?: "" : "");
}

/* Counts the characters of UTF-8 @text. */
static int get_width(const char *text)
{
	int width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

static void print_line(const struct table *table, ptrdiff_t row, FILE *out)
{
	int pending_spaces = 0; /* printed only if text follows them */
	bool is_empty = true;

	array_for_each(column, &table->columns) {
		autofree char *text = get_text(column, row);
		int padding = column->width - get_width(text);
		int left_padding = column->heading[0] == '<' ? 0 : padding;

		if (!column->cells.count)
			continue;
		pending_spaces += left_padding;
		if (*text) {
			fprintf(out, "%*s%s", pending_spaces, "", text);
			pending_spaces = 0;
			is_empty = false;
		}
		pending_spaces += padding - left_padding + COLUMN_GAP;
	}
	if (row >= 0 || !is_empty)
		fputc('\n', out);
}

void table_finish(struct table *table, FILE *out)
{
	array_for_each(column, &table->columns) {
		for (ptrdiff_t row = -2; row < (ptrdiff_t)column->cells.count; row++) {
			autofree char *text = get_text(column, row);

			column->width = MAX(column->width, get_width(text));
		}
	}
	for (ptrdiff_t row = -2; row < (ptrdiff_t)table->row_count; row++)
		print_line(table, row, out);
	array_for_each(column, &table->columns) {
		free(column->heading);
		string_list_free(&column->cells);
	}
	free(table->columns.items);
	free(table);
}
