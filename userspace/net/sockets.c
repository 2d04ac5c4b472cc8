// SPDX-License-Identifier: GPL-2.0-or-later
#include "net/sockets.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <sys/resource.h>
#include <unistd.h>

/* It must follow the headers of the C library. */
#include <linux/xfrm.h>

/* For the descriptors of the rest of macctl. */
constexpr rlim_t RESERVED_FD_COUNT = 1024;

/* Limits a connect() or accept() whose handshake is lost. */
static const struct timeval handshake_timeout = { .tv_sec = 3 };

int set_socket_option(int fd, int level, int name, int value)
{
	return setsockopt(fd, level, name, &value, sizeof(value));
}

static int raise_fd_limit(rlim_t fd_count)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= fd_count)
		return 0;
	limit = (struct rlimit){ fd_count, limit.rlim_max > fd_count ? limit.rlim_max : fd_count };
	if (setrlimit(RLIMIT_NOFILE, &limit))
		return error_set(-ENOMEM, "cannot raise RLIMIT_NOFILE to %ju: %m",
				 (uintmax_t)fd_count);
	return 0;
}

/* The functions from here to socket_pairs_open() return nonzero with errno set. */

static int bind_receiver(const struct socket_pairs *pairs, uint32_t index, int fd)
{
	struct nl_addr *local = topology_create_receiver_address(
		pairs->family, pairs->has_distinct_addresses ? index : 0);
	struct sockaddr_storage address = {};
	socklen_t length = sizeof(address);
	int err = nl_addr_fill_sockaddr(local, (struct sockaddr *)&address, &length);

	nl_addr_put(local);
	/* IPv6 needs this option for an address that is local only by a route. */
	return err || set_socket_option(fd, SOL_IP, IP_FREEBIND, 1) ||
	       bind(fd, (struct sockaddr *)&address, length);
}

int socket_pairs_connect(const struct socket_pairs *pairs, uint32_t index, int peer_fd)
{
	struct sockaddr_storage address;
	socklen_t length = sizeof(address);

	return getsockname(peer_fd, (struct sockaddr *)&address, &length) ||
	       connect(pairs->fds[index][ENDPOINT_SENDER], (struct sockaddr *)&address, length);
}

/* The buffers must not limit the packets in flight. */
static int grow_buffer(int fd, int option, int force_option, int bytes)
{
	int current_bytes;
	socklen_t length = sizeof(current_bytes);

	return getsockopt(fd, SOL_SOCKET, option, &current_bytes, &length) ||
	       (current_bytes < bytes && set_socket_option(fd, SOL_SOCKET, force_option, bytes));
}

static int open_datagram_pair(const struct socket_pairs *pairs, uint32_t index)
{
	int *fds = pairs->fds[index];
	bool ipv6 = pairs->family == AF_INET6;

	fds[ENDPOINT_RECEIVER] = topology_open_socket(ENDPOINT_RECEIVER, pairs->family, SOCK_DGRAM);
	/* With RECVERR, send() reports a packet that a full crypto queue dropped. */
	return fds[ENDPOINT_RECEIVER] < 0 || bind_receiver(pairs, index, fds[ENDPOINT_RECEIVER]) ||
	       set_socket_option(fds[ENDPOINT_SENDER], ipv6 ? SOL_IPV6 : SOL_IP,
				 ipv6 ? IPV6_RECVERR : IP_RECVERR, 1) ||
	       grow_buffer(fds[ENDPOINT_SENDER], SO_SNDBUF, SO_SNDBUFFORCE, pairs->buffer_bytes) ||
	       grow_buffer(fds[ENDPOINT_RECEIVER], SO_RCVBUF, SO_RCVBUFFORCE,
			   pairs->buffer_bytes) ||
	       socket_pairs_connect(pairs, index, fds[ENDPOINT_RECEIVER]);
}

/* Without lingering, a closed connection releases its port and its namespace immediately. */
static int configure_stream(int fd, int timeout_option)
{
	const struct linger linger = { .l_onoff = 1 };

	return set_socket_option(fd, SOL_TCP, TCP_NODELAY, 1) ||
	       setsockopt(fd, SOL_SOCKET, SO_LINGER, &linger, sizeof(linger)) ||
	       setsockopt(fd, SOL_SOCKET, timeout_option, &handshake_timeout,
			  sizeof(handshake_timeout));
}

/* Accepted sockets inherit the listener's options. */
static int open_listener(const struct socket_pairs *pairs, int *listener)
{
	*listener = topology_open_socket(ENDPOINT_RECEIVER, pairs->family, SOCK_STREAM);
	return *listener < 0 || configure_stream(*listener, SO_RCVTIMEO) ||
	       bind_receiver(pairs, 0, *listener) || listen(*listener, 1);
}

static int open_stream_pair(const struct socket_pairs *pairs, uint32_t index, int listener)
{
	int *fds = pairs->fds[index];

	if (configure_stream(fds[ENDPOINT_SENDER], SO_SNDTIMEO) ||
	    socket_pairs_connect(pairs, index, listener))
		return -1;
	/* sendfile has no MSG_DONTWAIT. */
	fds[ENDPOINT_RECEIVER] = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
	return fds[ENDPOINT_RECEIVER] < 0 || fcntl(fds[ENDPOINT_SENDER], F_SETFL, O_NONBLOCK);
}

int socket_pairs_open(struct socket_pairs *pairs)
{
	int err = raise_fd_limit(RESERVED_FD_COUNT + (rlim_t)pairs->count * ENDPOINT_COUNT);
	bool is_stream = pairs->type == SOCK_STREAM, failed;
	int listener = -1;

	if (err)
		return err;
	pairs->fds = xcalloc(pairs->count, sizeof(*pairs->fds));
	memset(pairs->fds, -1, pairs->count * sizeof(*pairs->fds));
	failed = is_stream && open_listener(pairs, &listener);
	for (uint32_t i = 0; i < pairs->count && !failed; i++) {
		int sender = topology_open_socket(ENDPOINT_SENDER, pairs->family, pairs->type);

		pairs->fds[i][ENDPOINT_SENDER] = sender;
		failed = sender < 0 || (is_stream ? open_stream_pair(pairs, i, listener) :
						    open_datagram_pair(pairs, i));
	}
	if (failed)
		err = error_set(
			errno == ENOMEM || errno == ENOBUFS || errno == ENFILE ? -ENOMEM : -EINVAL,
			"cannot connect the sockets of %" PRIu32 " sessions: %m", pairs->count);
	if (listener >= 0)
		close(listener);
	return err;
}

int socket_pairs_open_decapsulation(struct socket_pairs *pairs)
{
	/* Without its own policy, the socket would require a protected outer datagram. */
	struct xfrm_userpolicy_info bypass = { .sel.family = pairs->family, .dir = XFRM_POLICY_IN };
	/* The wildcard address of either family: the ports are at the same offset. */
	struct sockaddr_in6 address = { pairs->family, htons(ENCAPSULATION_PORT) };
	int fd = topology_open_socket(ENDPOINT_RECEIVER, pairs->family, SOCK_DGRAM);
	bool ipv6 = pairs->family == AF_INET6;

	pairs->decapsulation_fd = fd;
	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)) ||
	    set_socket_option(fd, SOL_UDP, UDP_ENCAP, UDP_ENCAP_ESPINUDP) ||
	    setsockopt(fd, ipv6 ? SOL_IPV6 : SOL_IP, ipv6 ? IPV6_XFRM_POLICY : IP_XFRM_POLICY,
		       &bypass, sizeof(bypass)))
		return error_set(-EINVAL, "udp-encap: cannot open a socket on port %u: %m",
				 ENCAPSULATION_PORT);
	return 0;
}

void socket_pairs_close(struct socket_pairs *pairs)
{
	if (pairs->decapsulation_fd > 0)
		close(pairs->decapsulation_fd);
	pairs->decapsulation_fd = 0;
	for (uint32_t i = 0; pairs->fds && i < pairs->count; i++) {
		for_each_endpoint(endpoint) {
			if (pairs->fds[i][endpoint] >= 0)
				close(pairs->fds[i][endpoint]);
		}
	}
	free(pairs->fds);
	pairs->fds = nullptr;
}
