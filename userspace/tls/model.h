/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cost model: computes the result of docs/tls.md from the samples and the record fits. */
#ifndef MACCTL_TLS_MODEL_H
#define MACCTL_TLS_MODEL_H

#include "result/result.h"
#include "tls/task.h"

struct tls_measurements {
	const struct tls_plan *plan;
	struct tls_series_list series;
	struct tls_clocks clocks;
};

/* Adds the rows to @result and completes @result->tls, which has the record fits. */
void tls_compute_result(const struct tls_measurements *measurements, struct result *result);

/* The cost of @bytes, sent in records of at most @record_bytes. */
double tls_compute_records_cost(const struct tls_record_fit *fit, double bytes,
				double record_bytes);

/* The smallest number of bytes whose records cost at least @cost. */
double tls_compute_break_even(const struct tls_record_fit *fit, double cost, double record_bytes);

#endif
