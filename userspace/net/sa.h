/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds, reads and removes the SAs and policies that protect the topology's UDP traffic. */
#ifndef MACCTL_NET_SA_H
#define MACCTL_NET_SA_H

#include "net/protocol.h"

struct xfrm_algorithm {
	char name[NAME_BYTES]; /* empty if the SA has none */
	uint32_t key_bytes;
};

struct xfrm_suite {
	int ip_protocol;
	struct xfrm_algorithm mac, cipher, aead;
	uint32_t tag_bytes;
};

struct xfrm_algorithm xfrm_make_algorithm(const char *name, uint32_t key_bytes);

/* The sums over the SAs of one endpoint. */
struct sa_counters {
	uint64_t packets, integrity_failures, late_packets;
};

/* Adds an SA and a policy, at both endpoints, for each of the receiver's first @count addresses. */
int sa_add_all(const struct cell *cell, const struct xfrm_suite *suite, uint32_t count);
int sa_remove_all(void);

/* Fails unless the kernel reports @count SAs that are configured as @cell requests. */
int sa_read_all(enum endpoint endpoint, const struct cell *cell, uint32_t count,
		struct row_sa *configuration, struct sa_counters *counters);

#endif
