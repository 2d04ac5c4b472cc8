/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A cell: one value for each option of a job. config/cell_options.c defines the options. */
#ifndef MACCTL_CONFIG_CELL_H
#define MACCTL_CONFIG_CELL_H

#include "config/option.h"
#include "config/resources.h"
#include "config/sizes.h"
#include "util/workload.h"

enum net_tls_version {
	NET_TLS_NEWEST, /* that the cipher supports */
	NET_TLS_1_2,
	NET_TLS_1_3
};

/* The options that net/ validates and uses. */
struct net_request {
	char protocol_name[16]; /* in lower case; empty for none */
	uint32_t tag_bytes;	/* in a udp or ah packet; 0 until net/ resolves it */
	uint32_t rekey_packets;
	enum net_tls_version tls_version;
	uint32_t replay_window; /* in packets; 0 for none */
	double line_bits_per_s;
	bool ipv6, salted;
	bool transport, shared_sa, udp_encap, pcrypt;
	bool no_pad, sendfile;
	bool may_raise_priority;
};

enum backlog_mode {
	BACKLOG_AUTO,
	BACKLOG_YES,
	BACKLOG_NO
};

struct cell {
	struct string_map values;	  /* option name -> text, as given */
	struct string_list changed;	  /* the options whose value is not the default */
	struct string_map row_conditions; /* name with '_' for '-' -> canonical value */
	struct attribute_list attributes; /* for netlink, from the options that define one */
	char *label;
	char algorithm[NAME_BYTES];
	char *proposal; /* the IPsec proposal that @algorithm was resolved from, or nullptr */
	bool all_drivers, synchronous, optional;

	int operation; /* an enum macbench_op, or -1 for the algorithm's default */
	enum macbench_api api;
	int key_bytes, tag_bytes, assoc_bytes; /* -1 for what the protocols use */
	struct sizes sizes;
	struct layout layout;
	uint32_t update_bytes; /* 0 to hash a message in one call */
	uint32_t seed;	       /* 0 for a random one */
	uint64_t working_set_bytes;
	enum backlog_mode backlog_mode;
	bool may_backlog; /* @backlog_mode, resolved */

	uint32_t sessions, depth;
	bool automatic_sessions, session_per_cpu; /* "auto" and "cpus" */
	cpu_set_t cpus;				  /* empty for all online CPUs */
	bool unbound, shared, softirq, no_simd;
	double rate_hz;
	bool poisson;
	uint64_t p99_budget_ns; /* if set, a search finds the session count */

	struct net_request net;
	bool esn; /* IPsec's extended sequence numbers */

	struct state_request state;
	bool trace;

	struct timing timing; /* zero for automatic */
	uint32_t iterations;  /* likewise */
	bool paper_timing;
	double precision;
	uint64_t budget_ns, settle_ns;
	uint64_t volume_bytes;
	double scale;
};

#define auto_cell [[gnu::cleanup(cell_free)]] struct cell

/* Whether macctl chooses the duration and the window. */
static inline bool cell_has_automatic_timing(const struct cell *cell)
{
	return !cell->timing.duration_ns && !cell->volume_bytes;
}

/* The options of jobs, and the cell in which none of them is given. */
extern const struct option_group workload_options, placement_options, resource_options, net_options,
	timing_options;
extern const struct cell default_cell;

/* Returns nullptr, with the error set, if jobs have no option @name. */
const struct option_def *cell_find_option(const char *name);

/* Parses @values, which has one value per option. Call cell_free() even after a failure. */
int cell_init(struct cell *cell, const struct string_map *values);
void cell_free(struct cell *cell);

/* Parses @text as the option @name, and updates the row's conditions. Does not change @values. */
int cell_set_option(struct cell *cell, const char *name, const char *text);

#endif
