/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The outputs of a command that produces a result: JSON, CSV and tables on stdout. */
#ifndef MACCTL_CMD_OUTPUT_H
#define MACCTL_CMD_OUTPUT_H

#include "cmd/command.h"
#include "result/result.h"

extern const struct option_group output_options;

#define FORMAT_OPTION \
	{ "format", "NAME", "table (default), or commit: 72 columns for a commit message" }

struct output_paths {
	const char *json, *csv; /* each is nullptr if not requested, or "-" for stdout */
	bool is_commit_format;	/* of the tables on stdout */
};

/* Applies FORMAT_OPTION to @paths, whose other members are set. */
int output_parse_format(struct output_paths *paths, const struct arguments *arguments);

/*
 * Saves @document, a @type that starts with a struct result. Then, unless a file went to stdout,
 * prints the environment and calls @print. Reports its own errors; JSON that cannot be saved goes
 * to stdout instead.
 */
int output_write_to(struct output_paths paths, const struct type_def *type, void *document,
		    void (*print)(const struct result *result));

/* Likewise, to the paths of --json and --csv. */
int output_write(const struct arguments *arguments, const struct type_def *type, void *document,
		 void (*print)(const struct result *result));

#endif
