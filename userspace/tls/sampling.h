/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Taking the samples of a plan's tasks. */
#ifndef MACCTL_TLS_SAMPLING_H
#define MACCTL_TLS_SAMPLING_H

#include "tls/library.h"

/* Fills each series of @list. After an interrupt or an error, the samples taken so far remain. */
int tls_collect_samples(const struct tls_plan *plan, const struct tls_library_ops *library,
			struct tls_series_list *list);

/* The main loop of the callgrind worker: writes one struct tls_sample per task to stdout. */
void tls_write_samples(const struct tls_library_ops *library, const struct tls_series_list *list);

#endif
