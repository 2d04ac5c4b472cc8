// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/option.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "util/parse.h"

#define MAX_VALUE_LENGTH 4096

static void set_integer(const struct option_def *option, void *member, uint64_t value)
{
	if (option->size == sizeof(bool))
		*(bool *)member = value;
	else if (option->size == sizeof(uint32_t))
		*(uint32_t *)member = value;
	else
		*(uint64_t *)member = value;
}

uint64_t option_get_integer(const struct option_def *option, const struct cell *cell)
{
	const void *member = (const char *)cell + option->offset;

	if (option->size == sizeof(bool))
		return *(const bool *)member;
	if (option->size == sizeof(uint32_t))
		return *(const uint32_t *)member;
	return *(const uint64_t *)member;
}

static int parse_integer(const struct option_def *option, const char *text, uint64_t *value)
{
	struct short_text (*format)(double) =
		option->type == OPTION_TIME ? format_time : format_bytes;
	int err;

	if (option->type == OPTION_COUNT)
		return parse_uint(text, (uint64_t)option->min, (uint64_t)option->max, value);
	err = (option->type == OPTION_TIME ? parse_time : parse_bytes)(text, value);
	if (!err && ((double)*value < option->min || (double)*value > option->max))
		return error_set(-ERANGE, "%s is outside the limits, %s to %s", text,
				 format(option->min).text, format(option->max).text);
	return err;
}

int option_parse(const struct option_def *option, struct cell *cell, const char *text,
		 char **canonical)
{
	void *member = (char *)cell + option->offset;
	uint64_t integer;
	int index;

	*canonical = nullptr;
	if (strlen(text) > MAX_VALUE_LENGTH)
		return error_set(-ERANGE, "the value is over the limit, %d characters",
				 MAX_VALUE_LENGTH);
	if (option->list && text[0] == '0' && isdigit((unsigned char)text[1]))
		return error_set(-EINVAL,
				 "'%s' starts with 0; commas separate values, not thousands", text);
	switch (option->type) {
	case OPTION_FLAG:
		if (parse_bool(text, member))
			return -EINVAL;
		*canonical = xstrdup(*(bool *)member ? "yes" : "no");
		return 0;
	case OPTION_CHOICE:
		index = parse_choice(text, option->choices);
		if (index < 0)
			return index;
		set_integer(option, member, index);
		*canonical = xstrdup(option->choices[index]);
		return 0;
	case OPTION_REAL:
	case OPTION_PERCENT:
		if ((option->type == OPTION_REAL ? parse_real : parse_percent)(text, option->min,
									       option->max, member))
			return -EINVAL;
		*canonical = xasprintf("%.10g", *(double *)member);
		*(double *)member /= option->type == OPTION_PERCENT ? 100 : 1;
		return 0;
	case OPTION_CUSTOM:
		return option->parse(cell, text, canonical);
	default:
		if (parse_integer(option, text, &integer))
			return -EINVAL;
		set_integer(option, member, integer);
		*canonical = xasprintf("%" PRIu64, integer);
		return 0;
	}
}

struct string_list option_split_values(const struct option_def *option, const char *text)
{
	struct string_list values = {};

	if (option->list)
		return string_list_split(text, streq(option->name, "algorithm") ? ", \t" : ",");
	string_list_add(&values, text);
	return values;
}
