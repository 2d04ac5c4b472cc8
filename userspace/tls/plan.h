/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parsed options of "macctl tls". */
#ifndef MACCTL_TLS_PLAN_H
#define MACCTL_TLS_PLAN_H

#include "tls/callgrind.h"
#include "tls/suite.h"

#define TLS_MAX_SUITES (TLS_KEY_EXCHANGES * TLS_LEVELS * TLS_GROUPS)

enum tls_record_source {
	TLS_KERNEL_RECORDS,
	TLS_LIBRARY_RECORDS,
	TLS_NO_RECORDS,
	TLS_FILE_RECORDS
};

struct tls_plan {
	struct tls_suite suites[TLS_MAX_SUITES];
	size_t suite_count;
	const char *exclusion_reason; /* why a suite that the user named is absent, or null */
	enum tls_library library;
	unsigned int levels, ciphers; /* a bit for each entry of their tables */
	unsigned int needs;	      /* enum tls_service */
	bool ciphers_explicit;
	enum tls_meter meter;
	double weights[TLS_WEIGHTS];
	uint64_t iterations, connection_bytes, record_bytes;
	enum tls_record_source records;
	const char *records_option; /* as given, or nullptr */
};

/* The name of TLS_FILE_RECORDS is null. */
extern const char *const tls_record_source_names[];

/* @plan points into @options. */
int tls_plan_parse(const struct string_map *options, struct tls_plan *plan);

static inline const struct tls_meter_ops *tls_get_meter(const struct tls_plan *plan)
{
	return plan->meter == TLS_TIME_METER ? &tls_time_meter : &tls_callgrind_meter;
}

/* The quantity that the plan's costs are given in. */
static inline enum tls_quantity tls_get_cost_quantity(const struct tls_plan *plan)
{
	return tls_get_meter(plan)->first_quantity;
}

#define tls_for_each_suite(suite, plan)                      \
	for (const struct tls_suite *suite = (plan)->suites; \
	     (suite) < (plan)->suites + (plan)->suite_count; (suite)++)

#define tls_for_each_cipher(cipher, plan)                                                         \
	for (const struct tls_cipher *cipher = tls_ciphers; (cipher) < tls_ciphers + TLS_CIPHERS; \
	     (cipher)++)                                                                          \
		if ((plan)->ciphers >> ((cipher) - tls_ciphers) & 1)

#endif
