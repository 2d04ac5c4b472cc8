// SPDX-License-Identifier: GPL-2.0-or-later
/* INI job files, like fio's: one job per section, with the defaults of [global]. */
#include <errno.h>
#include <ini.h>
#include <strings.h>

#include "config/cell.h"
#include "config/jobs.h"
#include "util/text.h"

#define MAX_LINE_BYTES (64 << 10)
#define MAX_INHERITED_BYTES (32 << 20)
#define MAX_SECTION_NAME_LENGTH 1024

/* The values of one key, which a list may repeat. They are joined once, when the section ends. */
struct key_values {
	const char *name;
	struct string_list values;
};

struct parser {
	char *remaining_text;
	int line_number;
	bool has_failed, has_global_section;
	struct job_list *jobs;
	struct string_map global, *section;
	struct ARRAY_OF(struct key_values) keys; /* of @section */
};

static void finish_section(struct parser *parser)
{
	array_for_each(key, &parser->keys) {
		autofree char *value = string_list_join(&key->values, ",");

		string_map_set(parser->section, key->name, value);
		string_list_free(&key->values);
	}
	array_free(&parser->keys);
}

/* inih truncates section names, ignores text after them, and does not report an empty section. */
static int start_section(struct parser *parser, char *line)
{
	char *suffix = line + 1;
	const char *name = text_trim(strsep(&suffix, "]"));

	if (!suffix)
		return error_set(-EINVAL, "the section's name has no closing ]");
	suffix = text_trim(suffix);
	if (*suffix && !strchr(";#", *suffix))
		return error_set(-EINVAL, "'%s' follows [%s]; put it on a line of its own", suffix,
				 name);
	if (strlen(name) > MAX_SECTION_NAME_LENGTH)
		return error_set(-ERANGE, "the section's name is over the limit, %d characters",
				 MAX_SECTION_NAME_LENGTH);
	finish_section(parser);
	if (strcasecmp(name, "global") != 0) {
		parser->section = array_add(parser->jobs);
		string_map_set(parser->section, "label", name);
		return 0;
	}
	if (parser->has_global_section)
		return error_set(-EINVAL,
				 "there can be only one [global]; it applies to every job");
	parser->has_global_section = true;
	parser->section = &parser->global;
	return 0;
}

static char *read_line(char *buffer, int size, void *data)
{
	struct parser *parser = data;
	char *line;
	int err = 0;

	if (parser->has_failed || !parser->remaining_text)
		return nullptr;
	line = text_trim(strsep(&parser->remaining_text, "\n"));
	parser->line_number++;
	if (snprintf(buffer, size, "%s\n", *line == '[' ? "" : line) >= size - 1)
		err = error_set(-ERANGE, "the line is over the limit, %d characters",
				MAX_LINE_BYTES);
	else if (*line == '[')
		err = start_section(parser, line);
	parser->has_failed = err;
	return err ? nullptr : buffer;
}

static char *strip_quotes(char *value)
{
	size_t length = strlen(value);

	if (length < 2 || !strchr("'\"", value[0]) ||
	    strchr(value + 1, value[0]) != value + length - 1)
		return value;
	value[length - 1] = '\0';
	return text_trim(value + 1);
}

/* Each value is parsed here too, so that an error can give its line number. */
static int validate_values(const struct option_def *option, const char *text)
{
	auto_string_list values = option_split_values(option, text);
	auto_cell cell = default_cell;

	if (!*text)
		return error_set(-EINVAL, "%s: it has no value", option->name);
	if (strchr("'\"", *text) && !strchr(text + 1, *text))
		return error_set(
			-EINVAL,
			"%s: %s has no closing quote; ; or # after a space starts a comment, even in quotes",
			option->name, text);
	string_list_for_each(value, &values) {
		if (cell_set_option(&cell, option->name, value))
			return -EINVAL;
	}
	return 0;
}

static int store_value(struct parser *parser, const struct option_def *option, const char *text)
{
	struct key_values *key;

	array_for_each(previous, &parser->keys) {
		if (previous->name != option->name)
			continue;
		if (!option->list)
			return error_set(-EINVAL, "%s is set twice in this section", option->name);
		string_list_add(&previous->values, text);
		return 0;
	}
	key = array_add(&parser->keys);
	key->name = option->name;
	string_list_add(&key->values, text);
	return 0;
}

/* Returns 0 on failure, as inih requires. */
static int handle_pair(void *data, const char *section, const char *key, const char *text)
{
	autofree char *name = xstrdup(key + strspn(key, "-")), *copy = xstrdup(text ?: "");
	struct parser *parser = data;
	const struct option_def *option;
	const char *value;

	option = cell_find_option(text_replace_char(text_lower(name), '_', '-'));
	value = option && !text && !option->value ? "yes" : strip_quotes(copy);
	parser->has_failed =
		!option || validate_values(option, value) || store_value(parser, option, value);
	return !parser->has_failed;
}

static int apply_defaults(struct job_list *jobs, const struct string_map *global)
{
	size_t inherited_bytes = 0;

	array_for_each(job, jobs) {
		array_for_each(pair, global) {
			if (string_map_get(job, pair->key))
				continue;
			inherited_bytes += sizeof(*pair) + strlen(pair->key) + strlen(pair->value);
			string_map_set(job, pair->key, pair->value);
		}
		if (inherited_bytes > MAX_INHERITED_BYTES)
			return error_set(-E2BIG, "[global] in %zu jobs is over the limit, %d MiB",
					 jobs->count, MAX_INHERITED_BYTES >> 20);
	}
	return 0;
}

int job_list_parse(struct job_list *jobs, const char *text, const char *origin)
{
	static char comment_prefixes[] = ";#";
	autofree char *copy = xstrdup(text);
	struct parser parser = { text_normalize(copy), .jobs = jobs, .section = &parser.global };
	int err;

	ini_allow_no_value = true;
	ini_inline_comment_prefixes = comment_prefixes;
	ini_max_line = MAX_LINE_BYTES;
	err = ini_parse_stream(read_line, &parser, handle_pair, &parser);
	finish_section(&parser);
	if (!jobs->count && parser.global.count)
		array_add(jobs);
	if (parser.has_failed)
		err = error_context(-EINVAL, "%s: line %d", origin, parser.line_number);
	else if (err)
		err = error_set(-EINVAL, "%s is not an INI file", origin);
	else if (!jobs->count)
		err = error_set(-EINVAL, "%s has no jobs", origin);
	else if (apply_defaults(jobs, &parser.global))
		err = error_context(-E2BIG, "%s", origin);
	string_map_free(&parser.global);
	return err;
}
