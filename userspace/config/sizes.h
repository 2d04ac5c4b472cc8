/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The values of the option "size". */
#ifndef MACCTL_CONFIG_SIZES_H
#define MACCTL_CONFIG_SIZES_H

#include "util/base.h"

/* The payload sizes that a session cycles through. */
struct sizes {
	uint32_t *bytes;
	size_t count;
	double mean_bytes;
};

/*
 * Parses "1420", the range "64-1500", the mix "64:7+576:4+1500:1" or "imix", or the path of a
 * capture file. For all but the first, sets *@canonical to its allocated canonical form.
 */
int sizes_parse(struct sizes *sizes, const char *text, char **canonical);

#endif
