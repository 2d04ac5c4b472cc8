/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The life cycle of one run on sockets: open, protect, run, read the counters, close. */
#ifndef MACCTL_NET_TRAFFIC_H
#define MACCTL_NET_TRAFFIC_H

#include "measure/run_hooks.h"
#include "net/protocol.h"

static inline int traffic_get_family(const struct cell *cell)
{
	return cell->net.ipv6 ? AF_INET6 : AF_INET;
}

/* Returns unprotected traffic with the load and timing of @request. */
struct traffic traffic_create(const struct cell *cell, const struct target *target,
			      const struct run_request *request, int socket_type);

/* Whether the kernel would select another driver than the target's for @protocol. */
bool traffic_needs_priority(const struct protocol_ops *protocol, const struct target *target);

/*
 * Runs @traffic under @protocol, or unprotected if that is nullptr. @states is as for
 * run_with_hooks(). traffic_free() follows, even after a failure.
 */
int traffic_run(struct traffic *traffic, const struct protocol_ops *protocol,
		struct hook_states *states);
void traffic_free(struct traffic *traffic);

/* Transfers the ownership of the run's result to the caller. */
struct run_result traffic_take_result(struct traffic *traffic);

/* Returns by how much the statistic @name of @endpoint rose during the run; 0 if it is absent. */
uint64_t traffic_get_increase(const struct traffic *traffic, enum endpoint endpoint,
			      const char *name);

/*
 * Runs the driver alone, briefly and unpaced, with the crypto_params, sessions and depth of
 * @request. Each message is a payload of the cell plus @trailer_bytes. The caller frees @result.
 */
int traffic_run_driver(const struct traffic *traffic, struct run_request request,
		       uint32_t trailer_bytes, struct run_result *result);

#endif
