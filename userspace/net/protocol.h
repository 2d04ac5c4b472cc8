/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The interface of a protocol. Each has a file in protocols/ and a row in the table below. */
#ifndef MACCTL_NET_PROTOCOL_H
#define MACCTL_NET_PROTOCOL_H

#include <math.h>

#include "kernel/run.h"
#include "measure/target.h"
#include "net/sockets.h"
#include "result/row.h"

/* protocols/NAME.c defines NAME_protocol. */
/* clang-format off */
#define FOR_EACH_PROTOCOL(row) \
	row(udp)               \
	row(ah)                \
	row(esp)               \
	row(ktls)
/* clang-format on */

/* One run of the module on new sockets. */
struct traffic {
	const struct cell *cell;
	const struct target *target;
	struct run_request request;
	struct socket_pairs sockets;
	struct run_result result;
	double wire_bytes; /* that the sender transmitted during the run, with Ethernet's framing */

	/* The text of the protocol's statistics file before and after the run. */
	char *initial_statistics[ENDPOINT_COUNT], *final_statistics[ENDPOINT_COUNT];

	/* Set by read_counters(). */
	uint64_t rejected_count; /* packets that failed authentication */
	uint64_t late_count;	 /* packets that arrived behind the replay window */
	struct row_sa sa;
	struct named_number_list proof; /* the kernel's counters, for the row */
};

/* What separates the cost of the crypto from that of the protocol. A protocol fills in one. */
struct baseline {
	struct run_result null_result; /* the same traffic with null algorithms */
	double encrypt_ns, decrypt_ns; /* or the driver alone; NaN if not measured */
};

/* A job of `macctl net PROTOCOL` without an algorithm. */
struct default_suite {
	const char *algorithms, *key_size;
};

/* Callbacks are optional unless stated. They return as link_wait() does. */
struct protocol_ops {
	const char *name;
	int socket_type;
	uint32_t max_size_bytes;
	bool may_backlog; /* whether its crypto requests have CRYPTO_TFM_REQ_MAY_BACKLOG */
	bool resizes_tag; /* it truncates or joins whole MACs, to cell->net.tag_bytes */
	const char *statistics_file; /* in /proc/net, with "name value" lines */
	/* Space-separated: the protocol-specific options that it accepts. */
	const char *options;
	/* Defaults of `macctl net`. The suites end with an empty entry. */
	const struct default_suite *default_suites;
	const char *default_option, *default_option_value;

	/* Sets defaults that do not depend on the driver. */
	int (*validate_cell)(struct cell *cell);
	/* Required. Rewrites the algorithm to the crypto API name that the protocol requests. */
	void (*resolve_algorithm)(struct cell *cell);
	/* Required. Sets defaults that depend on the driver, and rejects an unsupported one. */
	int (*prepare_cell)(struct cell *cell, const struct target *target);
	/*
	 * Set if the kernel selects the driver by priority. Returns the name of the transform that
	 * it allocates for the target's driver, which the caller frees.
	 */
	char *(*get_transform_name)(const struct target *target);

	/* Required. Protects the connected sockets, and may change the request. */
	int (*setup)(struct traffic *traffic);
	/* Required. Checks that the traffic was protected. Returns @run_status unless it is 0. */
	int (*read_counters)(struct traffic *traffic, int run_status);
	/* Follows setup(), even after a failure. */
	int (*teardown)(struct traffic *traffic);
	/* @protected is the finished run of this iteration. */
	int (*run_baseline)(const struct traffic *protected, struct baseline *baseline);
};

#define DECLARE_PROTOCOL(name) extern const struct protocol_ops name##_protocol;
FOR_EACH_PROTOCOL(DECLARE_PROTOCOL)

#endif
