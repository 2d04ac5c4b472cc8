// SPDX-License-Identifier: GPL-2.0-or-later
/* Result rows as CSV: one column per scalar member. */
#include "result/result.h"
#include "util/file.h"
#include "util/serialize.h"

struct csv_source {
	const char *platform;
	const struct type_def *rows_type;
	const struct untyped_array *rows;
};

static struct flat_record flatten_row(const struct csv_source *source, size_t index)
{
	return value_flatten(source->rows_type->element,
			     type_get_element(source->rows_type, source->rows, index));
}

static void write_text(FILE *out, const char *text)
{
	/* A spreadsheet would evaluate text that starts with one of these as a formula. */
	bool is_formula = *text && strchr("=+-@\t\r", text[strspn(text, " ")]);
	bool is_quoted = is_formula || strpbrk(text, ",;\"\t\r\n");

	fprintf(out, "%s%s", is_quoted ? "\"" : "", is_formula ? "'" : "");
	for (; *text; text++)
		*text == '"' ? fputs("\"\"", out) : fputc(*text, out);
	fputs(is_quoted ? "\"" : "", out);
}

/* Metrics and conditions are named without their parent: "cpu_ns.median". */
static const char *get_column_name(const struct flat_column *column)
{
	bool drops_parent =
		starts_with(column->path, "metrics.") || starts_with(column->path, "conditions.");

	return drops_parent ? strchr(column->path, '.') + 1 : column->path;
}

static void write_header(FILE *out, const struct csv_source *source, struct string_index *columns)
{
	fputs("platform", out);
	for (size_t i = 0; i < source->rows->count; i++) {
		struct flat_record record = flatten_row(source, i);

		array_for_each(column, &record) {
			if (string_index_find(columns, get_column_name(column)) >= 0)
				continue;
			string_index_add(columns, get_column_name(column));
			fputc(',', out);
			write_text(out, get_column_name(column));
		}
		flat_record_free(&record);
	}
	fputc('\n', out);
}

static void write_row(FILE *out, const struct csv_source *source, size_t index,
		      const struct string_index *columns)
{
	autofree const struct flat_column **values = xcalloc(columns->count, sizeof(*values));
	struct flat_record record = flatten_row(source, index);

	array_for_each(column, &record)
		values[string_index_find(columns, get_column_name(column))] = column;
	write_text(out, source->platform);
	for (size_t i = 0; i < columns->count; i++) {
		fputc(',', out);
		if (values[i] && values[i]->is_string)
			write_text(out, values[i]->text);
		else if (values[i])
			fputs(values[i]->text, out);
	}
	fputc('\n', out);
	flat_record_free(&record);
}

static int write_table(FILE *out, const void *data)
{
	const struct csv_source *source = data;
	auto_string_index columns = {};

	write_header(out, source, &columns);
	for (size_t i = 0; i < source->rows->count; i++)
		write_row(out, source, i, &columns);
	return 0;
}

int result_save_csv(const struct type_def *type, const struct result *result, const char *path)
{
	void *rows;
	const struct field_def *field = type_find_field(type, result, "results", &rows);

	return file_replace(
		path, write_table,
		&(struct csv_source){ result->environment.platform ?: "", field->type, rows });
}
