/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * JSON for any value that util/schema.h describes. The elements of a top-level struct's arrays are
 * converted one at a time, so memory use does not include a JSON tree of the whole document.
 *
 * The readers take an initialized @value, which the caller frees even after a failure. They ignore
 * unknown members and treat null as absent.
 */
#ifndef MACCTL_UTIL_SERIALIZE_H
#define MACCTL_UTIL_SERIALIZE_H

#include <stdio.h>

#include "util/schema.h"

/* Writes @value on one line, without a newline. */
int value_write_json(const struct type_def *type, const void *value, FILE *out);

/* Replaces @path ("-" is stdout) with the struct @value, one line per member or array element. */
int value_save_json(const struct type_def *type, const void *value, const char *path);

/* These read a struct. The error names the line or member that is invalid. */
int value_parse_json(const struct type_def *type, void *value, const char *text);
int value_load_json(const struct type_def *type, void *value, const char *path);

/* The non-null scalars of a value that are not inside an array, each with its dotted path. */
struct flat_column {
	char *path, *text;
	bool is_string;
};
struct flat_record ARRAY_OF(struct flat_column);

struct flat_record value_flatten(const struct type_def *type, const void *value);
void flat_record_free(struct flat_record *record);

#endif
