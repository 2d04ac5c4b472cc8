/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Two anonymous network namespaces connected by a veth pair. Only descriptors of this process
 * reference them, so the kernel destroys them and their contents however the process exits.
 */
#ifndef MACCTL_NET_TOPOLOGY_H
#define MACCTL_NET_TOPOLOGY_H

#include <netinet/in.h>
#include <netlink/addr.h>
#include <netlink/socket.h>

#include "util/base.h"

enum endpoint {
	ENDPOINT_SENDER,
	ENDPOINT_RECEIVER,
	ENDPOINT_COUNT
};

#define for_each_endpoint(endpoint) \
	for (enum endpoint endpoint = 0; (endpoint) < ENDPOINT_COUNT; (endpoint)++)

#define autoclose_netlink [[gnu::cleanup(free_netlink_socket)]]

static inline void free_netlink_socket(struct nl_sock **netlink)
{
	nl_socket_free(*netlink);
}

/* Creates the topology, and its addresses of @family, unless they exist. Call it first. */
int topology_open(int family);
void topology_close(void);

struct nl_addr *topology_get_address(enum endpoint endpoint, int family);

/*
 * Returns the receiver's address number @index, below 65,536, of which 0 is that of its interface.
 * The caller releases it with nl_addr_put().
 */
struct nl_addr *topology_create_receiver_address(int family, uint32_t index);

/* Returns the bytes that the sender's frames so far would occupy on an Ethernet, or NaN. */
double topology_read_wire_bytes(void);

/* As socket(), in the namespace of @endpoint. */
int topology_open_socket(enum endpoint endpoint, int family, int type);

/* Returns a connected netlink socket in the namespace of @endpoint, or nullptr. */
struct nl_sock *topology_open_netlink(enum endpoint endpoint, int protocol);

/* Returns the text of /proc/net/@file in the namespace of @endpoint, or nullptr. Free it. */
char *topology_read_proc_file(enum endpoint endpoint, const char *file);

#endif
