/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The message sizes at which two cost curves cross. */
#ifndef MACCTL_ADVISE_CROSSOVER_H
#define MACCTL_ADVISE_CROSSOVER_H

#include "stats/estimate.h"

struct cost_pair {
	double size_bytes;
	struct estimate a, b;
};

/*
 * Searches @pairs, which are sorted by size, from *@index for the next reversal of cost_compare().
 * If there is one, sets *@size_bytes, advances *@index to the first untied pair after it, and
 * returns true.
 */
bool crossover_find_next(const struct cost_pair *pairs, size_t count, size_t *index,
			 struct estimate *size_bytes);

#endif
