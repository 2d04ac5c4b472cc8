/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Advice as text. */
#ifndef MACCTL_CMD_ADVISE_PRINT_H
#define MACCTL_CMD_ADVISE_PRINT_H

#include "advise/advice.h"

/* @result is the member of a struct advice_result. */
void print_advice(const struct result *result);

#endif
