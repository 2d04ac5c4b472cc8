/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Result files. See docs/results.md. */
#ifndef MACCTL_RESULT_RESULT_H
#define MACCTL_RESULT_RESULT_H

#include "result/environment.h"
#include "result/row.h"

#define RESULT_SCHEMA 1

/* To add members, a command embeds this in its own struct as a FIELD_INLINE field. */
struct result {
	int schema;
	struct environment environment;
	struct row_list rows;
	struct string_map left_out; /* algorithm or driver -> why it was skipped */
	struct tls_summary *tls;
};

extern const struct type_def result_type;

#define auto_result [[gnu::cleanup(result_free)]] struct result

/* Starts a result for this machine, without rows. */
void result_init(struct result *result, const char *command_line);

/* Appends an initialized row and returns it. */
struct result_row *result_add_row(struct result *result);

/* The caller frees @result, even after a failure. */
int result_load(struct result *result, const char *path);
int result_save(const struct result *result, const char *path);
void result_free(struct result *result);

/* Saves the member "results" of @result, which may be the first member of a larger @type. */
int result_save_csv(const struct type_def *type, const struct result *result, const char *path);

#endif
