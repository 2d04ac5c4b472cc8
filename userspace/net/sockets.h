/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The connected sockets of a run's sessions, whose descriptors the module receives. */
#ifndef MACCTL_NET_SOCKETS_H
#define MACCTL_NET_SOCKETS_H

#include "net/topology.h"

struct socket_pairs {
	int family, type;
	int buffer_bytes; /* the minimum size of a datagram socket's buffers */
	uint32_t count;
	bool has_distinct_addresses; /* receiver N has the topology's address N, and not 0 */
	int decapsulation_fd;	     /* 0 unless it is open */
	int (*fds)[ENDPOINT_COUNT];
};

/* Opens pairs->count pairs and sets pairs->fds. socket_pairs_close() follows, even on failure. */
int socket_pairs_open(struct socket_pairs *pairs);
void socket_pairs_close(struct socket_pairs *pairs);

/* Connects the sender of pair @index to the address of socket @peer_fd, which renews its route. */
int socket_pairs_connect(const struct socket_pairs *pairs, uint32_t index, int peer_fd);

/* The port of ESP in UDP (RFC 3948). */
constexpr uint16_t ENCAPSULATION_PORT = 4500;

/* Opens the receiver's socket for ESP in UDP, as an IKE daemon does. */
int socket_pairs_open_decapsulation(struct socket_pairs *pairs);

/* As setsockopt() for an int. */
int set_socket_option(int fd, int level, int name, int value);

#endif
