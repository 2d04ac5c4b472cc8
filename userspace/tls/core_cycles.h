/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The core_cycles of whole handshakes, from separate runs with the core probes. */
#ifndef MACCTL_TLS_CORE_CYCLES_H
#define MACCTL_TLS_CORE_CYCLES_H

#include "result/row.h"
#include "tls/library.h"

/* @rows has a row for each suite of @plan and role, in that order, with their time metrics. */
void tls_measure_core_cycles(const struct tls_plan *plan, const struct tls_library_ops *library,
			     const struct row_list *rows);

#endif
