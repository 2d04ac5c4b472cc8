/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cost of a restricted resource state, as the papers report it. */
#ifndef MACCTL_MEASURE_DEGRADATION_H
#define MACCTL_MEASURE_DEGRADATION_H

#include "result/row.h"

/* Sets "degradation" in each row whose cell was also measured on the unrestricted machine. */
void degradation_update_rows(const struct row_list *rows);

#endif
