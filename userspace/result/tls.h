/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The members that `macctl tls` adds to rows and to the result. See docs/tls.md. */
#ifndef MACCTL_RESULT_TLS_H
#define MACCTL_RESULT_TLS_H

#include "result/metrics.h"

struct tls_services {
	bool forward_secrecy, certificate, psk;
};

struct tls_negotiated {
	char *version, *suite;
	char *group, *key, *issuer; /* nullptr if the key exchange has none */
	uint32_t group_bits, key_bits;
};

struct tls_parts {
	double overhead, authentication, forward_secrecy, additional, sum, unexplained_share;
};

struct tls_metric_parts {
	enum metric metric;
	struct tls_parts parts;
};

struct tls_transfer {
	char *cipher;
	double break_even_bytes, records_cost, total_cost, handshake_share;
};

struct tls_connection_costs {
	struct tls_transfer *send, *receive;
};

struct row_tls {
	char *key_exchange, *level, *role; /* nullptr unless it is a tls row */
	struct tls_services *services;
	struct tls_negotiated *negotiated;
	uint64_t sent_bytes;
	struct ARRAY_OF(struct tls_metric_parts) parts;
	struct tls_connection_costs *connection;
};

struct tls_operation_cost {
	char *tls, *level, *algorithm, *group;
	uint32_t bits;
	char *operation;
	double cost, bare_cost;
};

struct tls_record_fit {
	char *cipher, *operation, *source;
	uint32_t key_bits;
	struct number_list size_bytes, cost;
	struct string_list notes;
	char *driver, *origin, *sizes;
	double fixed_cost, cost_per_byte, worst_error;
};
struct tls_record_fit_list ARRAY_OF(struct tls_record_fit);

struct tls_cheapest_suite {
	struct string_list needs;
	char *level, *role, *key_exchange, *tls, *group;
	double cost;
	uint32_t candidates;
	struct string_list tied;
};

struct tls_summary {
	char *library, *meter;
	enum metric cost_metric;
	char *caveat;
	uint64_t connection_bytes, record_bytes;
	struct ARRAY_OF(struct tls_operation_cost) operations;
	struct tls_record_fit_list records;
	struct ARRAY_OF(struct tls_cheapest_suite) cheapest;
};

extern const struct type_def row_tls_type, tls_negotiated_type, tls_record_fit_type,
	tls_summary_type;

#endif
