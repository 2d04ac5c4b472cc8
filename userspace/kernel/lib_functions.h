/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The library functions that the module can call, whether or not this kernel exports them. */
#ifndef MACCTL_KERNEL_LIB_FUNCTIONS_H
#define MACCTL_KERNEL_LIB_FUNCTIONS_H

#include "kmod/uapi/lib_functions.h"
#include "util/strings.h"

/* Ends with a row of zeros. */
extern const struct mb_lib_row lib_rows[];

#define lib_for_each_row(row) for (const struct mb_lib_row *row = lib_rows; (row)->driver; (row)++)

/* Whether @name is the generic name of @row, or its driver name with or without MB_LIB_PREFIX. */
bool lib_row_has_name(const struct mb_lib_row *row, const char *name);

/* The first row that has @name, or nullptr. */
const struct mb_lib_row *lib_find_row(const char *name);

#endif
