/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses the files of a sweep so that an incomplete result never replaces another result. */
#ifndef MACCTL_CMD_CHECKPOINT_H
#define MACCTL_CMD_CHECKPOINT_H

#include "result/result.h"

/*
 * The file for incomplete results of the output @path: the first of PATH.partial, PATH.partial.1...
 * that does not exist or is @resume_path. nullptr unless @path is a regular file. The caller frees
 * it.
 */
char *checkpoint_choose_path(const char *path, const char *resume_path);

/* Whether every cell of @result ran to its end, and at least one gave metrics or a driver fault. */
bool result_is_complete(const struct result *result);

/*
 * Where to save @result: @path, @checkpoint_path, or nowhere (nullptr). @superseded_path is an
 * incomplete result that @result continues, or nullptr.
 */
const char *checkpoint_choose_output(const struct result *result, const char *path,
				     const char *checkpoint_path, const char *superseded_path);

#endif
