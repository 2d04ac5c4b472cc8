/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Loads one side of a comparison, which may be a result file for each of several boots. */
#ifndef MACCTL_COMPARE_BOOTS_H
#define MACCTL_COMPARE_BOOTS_H

#include "result/result.h"

/* Appends to @paths the file @operand, the *.json files in that directory, or a glob's matches. */
int boots_find_files(const char *operand, struct string_list *paths);

/*
 * Merges the files at @paths into @merged, which the caller frees even after a failure. Iterations
 * within a boot are not independent, so a merged row has one sample for each file: its median.
 */
int boots_merge_files(const struct string_list *paths, struct result *merged);

#endif
