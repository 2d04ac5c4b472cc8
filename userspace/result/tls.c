// SPDX-License-Identifier: GPL-2.0-or-later
#include "result/tls.h"

/* clang-format off */
#define T struct tls_services
static const struct type_def tls_services_type = STRUCT_TYPE(T,
	FIELD(T, forward_secrecy), FIELD(T, certificate), FIELD(T, psk));
#undef T

#define T struct tls_negotiated
const struct type_def tls_negotiated_type = STRUCT_TYPE(T,
	FIELD(T, version), FIELD(T, suite), FIELD(T, group),
	FIELD(T, group_bits, .flags = FIELD_OMIT_EMPTY),
	FIELD(T, key),
	FIELD(T, key_bits, .flags = FIELD_OMIT_EMPTY),
	FIELD(T, issuer));
#undef T

#define T struct tls_parts
static const struct type_def tls_parts_type = STRUCT_TYPE(T,
	FIELD(T, overhead), FIELD(T, authentication), FIELD(T, forward_secrecy),
	FIELD(T, additional), FIELD(T, sum), FIELD(T, unexplained_share));
#undef T

#define T struct tls_metric_parts
static const struct type_def tls_metric_parts_type = STRUCT_TYPE(T,
	FIELD_OF(T, metric, &metric_type),
	FIELD_OF(T, parts, &tls_parts_type));
#undef T

#define T struct tls_transfer
static const struct type_def tls_transfer_type = STRUCT_TYPE(T,
	FIELD(T, cipher), FIELD(T, break_even_bytes), FIELD(T, records_cost),
	FIELD(T, total_cost), FIELD(T, handshake_share));
#undef T

#define T struct tls_connection_costs
static const struct type_def tls_connection_costs_type = STRUCT_TYPE(T,
	FIELD_OF(T, send, POINTER_TYPE(&tls_transfer_type)),
	FIELD_OF(T, receive, POINTER_TYPE(&tls_transfer_type)));
#undef T

#define T struct row_tls
const struct type_def row_tls_type = STRUCT_TYPE(T,
	FIELD(T, key_exchange), FIELD(T, level), FIELD(T, role),
	FIELD_OF(T, services, POINTER_TYPE(&tls_services_type)),
	FIELD_OF(T, negotiated, POINTER_TYPE(&tls_negotiated_type)),
	FIELD(T, sent_bytes, .flags = FIELD_OMIT_EMPTY),
	FIELD_OF(T, parts, MAPPING_TYPE(&tls_metric_parts_type), .flags = FIELD_OMIT_EMPTY),
	FIELD_OF(T, connection, POINTER_TYPE(&tls_connection_costs_type)));
#undef T

#define T struct tls_operation_cost
static const struct type_def tls_operation_cost_type = STRUCT_TYPE(T,
	FIELD(T, tls), FIELD(T, level), FIELD(T, algorithm), FIELD(T, group),
	FIELD(T, bits, .flags = FIELD_OMIT_EMPTY),
	FIELD(T, operation), FIELD(T, cost), FIELD(T, bare_cost, .flags = FIELD_OMIT_EMPTY));
#undef T

#define T struct tls_record_fit
const struct type_def tls_record_fit_type = STRUCT_TYPE(T,
	FIELD(T, cipher), FIELD(T, operation), FIELD(T, source), FIELD(T, key_bits),
	FIELD(T, size_bytes), FIELD(T, cost), FIELD(T, notes), FIELD(T, driver), FIELD(T, origin),
	FIELD(T, sizes), FIELD(T, fixed_cost), FIELD(T, cost_per_byte), FIELD(T, worst_error));
#undef T

#define T struct tls_cheapest_suite
static const struct type_def tls_cheapest_suite_type = STRUCT_TYPE(T,
	FIELD(T, needs), FIELD(T, level), FIELD(T, role), FIELD(T, key_exchange), FIELD(T, tls),
	FIELD(T, group), FIELD(T, cost), FIELD(T, candidates), FIELD(T, tied));
#undef T

#define T struct tls_summary
const struct type_def tls_summary_type = STRUCT_TYPE(T,
	FIELD(T, library), FIELD(T, meter),
	FIELD_OF(T, cost_metric, &metric_type),
	FIELD(T, caveat), FIELD(T, connection_bytes), FIELD(T, record_bytes),
	FIELD_OF(T, operations, ARRAY_TYPE(&tls_operation_cost_type)),
	FIELD_OF(T, records, ARRAY_TYPE(&tls_record_fit_type)),
	FIELD_OF(T, cheapest, ARRAY_TYPE(&tls_cheapest_suite_type)));
#undef T
/* clang-format on */
