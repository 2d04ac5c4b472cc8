/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Linear fits of the record ciphers' costs, from the kernel, a saved result or the TLS library. */
#ifndef MACCTL_TLS_RECORDS_H
#define MACCTL_TLS_RECORDS_H

#include "result/result.h"
#include "tls/task.h"

/*
 * Each function adds a fit for each of the plan's ciphers and directions. It fails if a cipher has
 * no fit, but still adds the fits of the others.
 */
int tls_fit_rows(const struct tls_plan *plan, const struct result *source,
		 struct tls_record_fit_list *fits);
int tls_fit_series(const struct tls_plan *plan, const struct tls_series_list *list,
		   struct tls_record_fit_list *fits);

/* These add to @result->tls. The second measures, and adds the module's environment to @result. */
int tls_fit_saved_records(const struct tls_plan *plan, struct result *result);
int tls_fit_kernel_records(const struct tls_plan *plan, struct result *result);

#endif
