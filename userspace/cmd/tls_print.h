/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tables of "macctl tls". */
#ifndef MACCTL_CMD_TLS_PRINT_H
#define MACCTL_CMD_TLS_PRINT_H

#include "result/result.h"

void print_tls_result(const struct result *result);

#endif
