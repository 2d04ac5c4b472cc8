/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The definition of a command, and the parsing of its arguments. */
#ifndef MACCTL_CMD_COMMAND_H
#define MACCTL_CMD_COMMAND_H

#include <stdio.h>

#include "config/option.h"

struct arguments {
	struct string_map values; /* option name -> text, for those that were given */
	struct string_list positional;
	char *command_line;
};

/* Returns the value of the option @name: "yes" for a switch, nullptr if it was not given. */
static inline const char *arguments_get(const struct arguments *arguments, const char *name)
{
	return string_map_get(&arguments->values, name);
}

struct command {
	const char *name;
	const char *operands;
	const char *summary;
	const char *examples;			  /* one per line */
	const struct option_group *const *groups; /* ends with nullptr */
	const char *hidden_options; /* names, separated by spaces, that the help omits */
	const struct option_def *help_overrides; /* replace help texts; ends with an empty entry */
	bool reads_operand_files;
	int (*run)(const struct arguments *arguments); /* returns an exit status */
};

/*
 * Parses what follows the command's name at argv[1]. Fails if an output file is not writable, or is
 * the same file as an input or another output. Returns 1 if it only printed the help.
 */
int arguments_parse(const struct command *command, int argc, char **argv,
		    struct arguments *arguments);
void arguments_free(struct arguments *arguments);

#endif
