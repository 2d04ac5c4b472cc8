// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/lib_functions.h"

const struct mb_lib_row lib_rows[] = { MB_FOR_EACH_LIB_FUNCTION(MB_LIB_ROW), {} };

bool lib_row_has_name(const struct mb_lib_row *row, const char *name)
{
	return streq(name, row->algorithm) || streq(name, row->driver) ||
	       streq(name, row->driver + strlen(MB_LIB_PREFIX));
}

const struct mb_lib_row *lib_find_row(const char *name)
{
	lib_for_each_row(row) {
		if (lib_row_has_name(row, name))
			return row;
	}
	return nullptr;
}
