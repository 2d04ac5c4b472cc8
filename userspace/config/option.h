/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The definition of an option. Help, the man page and completion follow from it; for the options
 * of jobs, so do parsing, range checks, row conditions and netlink attributes.
 */
#ifndef MACCTL_CONFIG_OPTION_H
#define MACCTL_CONFIG_OPTION_H

#include "util/strings.h"

struct cell;

enum option_type {
	OPTION_TEXT,	/* of a command, which reads it with arguments_get() */
	OPTION_FLAG,	/* bool */
	OPTION_CHOICE,	/* the index in @choices, as an enum, int or bool */
	OPTION_COUNT,	/* an integer from @min to @max */
	OPTION_BYTES,	/* likewise, with a unit such as K */
	OPTION_TIME,	/* likewise, in nanoseconds */
	OPTION_REAL,	/* double */
	OPTION_PERCENT, /* double, stored as a fraction */
	OPTION_CUSTOM,	/* set by @parse */
};

/* What a command does with the file that an option with the value FILE names. */
enum file_role {
	FILE_INPUT,
	FILE_OUTPUT,
	FILE_RESUMED, /* an input that the JSON output may replace */
};

struct option_def {
	const char *name;
	const char *value; /* the placeholder in the help; nullptr for a switch */
	const char *help;
	bool list; /* takes comma-separated values, and repeating the option appends to them */
	enum file_role file_role;

	/* The remaining members are for the options of jobs. */
	enum option_type type;
	size_t offset, size; /* of the member of struct cell */
	double min, max;
	const char *const *choices; /* ends with nullptr */

	/* Sets *@canonical to the allocated canonical form of @text, unless that is the default. */
	int (*parse)(struct cell *cell, const char *text, char **canonical);

	bool is_condition;  /* a non-default value is recorded in the row's "conditions" */
	uint16_t attribute; /* if not 0, the netlink attribute that carries a non-zero value */
};

struct option_group {
	const char *title;
	const struct option_def *options; /* ends with an empty entry */
};

/* Parses one value of @option into @cell, and sets *@canonical to its allocated canonical form. */
int option_parse(const struct option_def *option, struct cell *cell, const char *text,
		 char **canonical);

/* Returns the member of @cell that an integer, choice or flag @option sets. */
uint64_t option_get_integer(const struct option_def *option, const struct cell *cell);

/* Splits the value of a list option. Any other option has one value. */
struct string_list option_split_values(const struct option_def *option, const char *text);

#endif
