// SPDX-License-Identifier: GPL-2.0-or-later
#include "net/topology.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/if_addr.h>
#include <math.h>
#include <netlink/route/addr.h>
#include <netlink/route/link.h>
#include <netlink/route/link/veth.h>
#include <netlink/route/route.h>
#include <sched.h>
#include <unistd.h>

#include "util/file.h"

#define THREAD_NAMESPACE_PATH "/proc/thread-self/ns/net"

/* The maximum for veth. Fragmentation would add a cost that depends on the tag length. */
constexpr unsigned int MTU_BYTES = 65535;

/* The preamble, the frame check sequence and the gap between frames. */
constexpr uint64_t FRAME_OVERHEAD_BYTES = 8 + 4 + 12;

constexpr uint64_t SETUP_TIMEOUT_NS = 10 * NS_PER_S;
constexpr useconds_t SETUP_POLL_US = 2000;

/* The addresses are from the ranges that RFC 2544 and RFC 5180 reserve for benchmarks. */
static const struct {
	const char *device, *ipv4_address, *ipv6_address;
} interfaces[ENDPOINT_COUNT] = {
	{ "macbench0", "198.18.0.1", "2001:2::1" },
	{ "macbench1", "198.18.0.2", "2001:2::2" },
};

/* The receiver also accepts every address of these prefixes. */
#define IPV4_PREFIX "198.19.0.0/16"
#define IPV6_PREFIX "2001:2:0:1::/64"

/* A descriptor of 0 is one that is not open. */
static struct {
	int original_namespace;
	struct {
		int namespace;
		struct nl_sock *route;
		struct nl_addr *ipv4_address, *ipv6_address;
	} endpoints[ENDPOINT_COUNT];
} topology;

/* Exits on failure: continuing in the wrong namespace could reconfigure the host's network. */
static void enter_namespace(int namespace)
{
	if (!setns(namespace, CLONE_NEWNET))
		return;
	log_message("setns() failed for a network namespace: %m");
	exit(EXIT_FAILED);
}

static struct nl_addr **find_address(enum endpoint endpoint, int family)
{
	return family == AF_INET6 ? &topology.endpoints[endpoint].ipv6_address :
				    &topology.endpoints[endpoint].ipv4_address;
}

struct nl_addr *topology_get_address(enum endpoint endpoint, int family)
{
	return *find_address(endpoint, family);
}

static struct nl_addr *create_prefix(int family)
{
	struct nl_addr *prefix = nullptr;

	nl_addr_parse(family == AF_INET6 ? IPV6_PREFIX : IPV4_PREFIX, family, &prefix);
	return check_allocation(prefix);
}

struct nl_addr *topology_create_receiver_address(int family, uint32_t index)
{
	struct nl_addr *address;
	uint16_t suffix = htons(index);
	unsigned int length;

	if (!index)
		return nl_addr_get(topology_get_address(ENDPOINT_RECEIVER, family));
	address = create_prefix(family);
	length = nl_addr_get_len(address);
	memcpy((char *)nl_addr_get_binary_addr(address) + length - sizeof(suffix), &suffix,
	       sizeof(suffix));
	nl_addr_set_prefixlen(address, (int)length * CHAR_BIT);
	return address;
}

struct nl_sock *topology_open_netlink(enum endpoint endpoint, int protocol)
{
	struct nl_sock *netlink = check_allocation(nl_socket_alloc());
	int err;

	enter_namespace(topology.endpoints[endpoint].namespace);
	err = nl_connect(netlink, protocol);
	enter_namespace(topology.original_namespace);
	if (!err)
		return netlink;
	nl_socket_free(netlink);
	return error_set(nullptr, "cannot open netlink protocol %d: %s", protocol,
			 nl_geterror(err));
}

int topology_open_socket(enum endpoint endpoint, int family, int type)
{
	int fd;

	enter_namespace(topology.endpoints[endpoint].namespace);
	fd = socket(family, type | SOCK_CLOEXEC, 0);
	enter_namespace(topology.original_namespace);
	return fd;
}

char *topology_read_proc_file(enum endpoint endpoint, const char *file)
{
	char *text;

	enter_namespace(topology.endpoints[endpoint].namespace);
	text = file_read_value("/proc/thread-self/net/%s", file);
	enter_namespace(topology.original_namespace);
	return text;
}

static int open_thread_namespace(int *namespace)
{
	int fd = open(THREAD_NAMESPACE_PATH, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error_set(-ENOTSUP,
				 "cannot open " THREAD_NAMESPACE_PATH " (CONFIG_NET_NS): %m");
	*namespace = fd;
	return 0;
}

static int create_namespace(enum endpoint endpoint)
{
	int err;

	if (unshare(CLONE_NEWNET))
		return error_set(-EPERM, "cannot create a network namespace: %m%s",
				 errno == EPERM ? "; CAP_SYS_ADMIN is required" : "");
	err = open_thread_namespace(&topology.endpoints[endpoint].namespace);
	enter_namespace(topology.original_namespace);
	if (err)
		return err;
	topology.endpoints[endpoint].route = topology_open_netlink(endpoint, NETLINK_ROUTE);
	return topology.endpoints[endpoint].route ? 0 : -EIO;
}

/* The functions from here to create_topology() return libnl error codes. */

static int get_link(enum endpoint endpoint, struct rtnl_link **link)
{
	*link = nullptr;
	return rtnl_link_get_kernel(topology.endpoints[endpoint].route, 0,
				    interfaces[endpoint].device, link);
}

static int add_veth(void)
{
	struct rtnl_link *link = check_allocation(rtnl_link_veth_alloc());
	struct rtnl_link *peer = rtnl_link_veth_get_peer(link);
	int err;

	rtnl_link_set_name(link, interfaces[ENDPOINT_SENDER].device);
	rtnl_link_set_name(peer, interfaces[ENDPOINT_RECEIVER].device);
	rtnl_link_set_mtu(link, MTU_BYTES);
	rtnl_link_set_mtu(peer, MTU_BYTES);
	rtnl_link_set_ns_fd(peer, topology.endpoints[ENDPOINT_RECEIVER].namespace);
	err = rtnl_link_add(topology.endpoints[ENDPOINT_SENDER].route, link,
			    NLM_F_CREATE | NLM_F_EXCL);
	rtnl_link_put(peer);
	rtnl_link_put(link);
	return err;
}

static int set_link_up(enum endpoint endpoint)
{
	struct rtnl_link *link, *change = check_allocation(rtnl_link_alloc());
	int err = get_link(endpoint, &link);

	rtnl_link_set_flags(change, rtnl_link_str2flags("up"));
	err = err ?: rtnl_link_change(topology.endpoints[endpoint].route, link, change, 0);
	rtnl_link_put(change);
	rtnl_link_put(link);
	return err;
}

static int add_address(enum endpoint endpoint, int family, int interface_index)
{
	struct rtnl_addr *address = check_allocation(rtnl_addr_alloc());
	struct nl_addr **local = find_address(endpoint, family);
	int err = nl_addr_parse(family == AF_INET6 ? interfaces[endpoint].ipv6_address :
						     interfaces[endpoint].ipv4_address,
				family, local);

	if (!err) {
		rtnl_addr_set_ifindex(address, interface_index);
		rtnl_addr_set_local(address, *local);
		rtnl_addr_set_prefixlen(address, family == AF_INET6 ? 64 : 30);
		rtnl_addr_set_flags(address, IFA_F_NODAD);
		err = rtnl_addr_add(topology.endpoints[endpoint].route, address, 0);
	}
	rtnl_addr_put(address);
	return err;
}

/* The prefix is local for the receiver, which is the sender's gateway to it. */
static int add_prefix_route(enum endpoint endpoint, int family, int interface_index)
{
	struct rtnl_nexthop *next_hop = check_allocation(rtnl_route_nh_alloc());
	struct rtnl_route *route = check_allocation(rtnl_route_alloc());
	struct nl_addr *prefix = create_prefix(family);
	int err;

	rtnl_route_set_dst(route, prefix);
	rtnl_route_nh_set_ifindex(next_hop, interface_index);
	if (endpoint == ENDPOINT_SENDER) {
		rtnl_route_nh_set_gateway(next_hop,
					  topology_get_address(ENDPOINT_RECEIVER, family));
	} else {
		rtnl_route_set_type(route, RTN_LOCAL);
		rtnl_route_set_table(route, RT_TABLE_LOCAL);
		rtnl_route_set_scope(route, RT_SCOPE_HOST);
	}
	rtnl_route_add_nexthop(route, next_hop);
	err = rtnl_route_add(topology.endpoints[endpoint].route, route, 0);
	rtnl_route_put(route);
	nl_addr_put(prefix);
	return err;
}

/* These two return -NLE_AGAIN until the kernel is ready. It drops packets until then. */

static int check_carrier(enum endpoint endpoint, int family)
{
	struct rtnl_link *link;
	int err = get_link(endpoint, &link);

	if (!err && rtnl_link_get_operstate(link) != rtnl_link_str2operstate("up"))
		err = -NLE_AGAIN;
	rtnl_link_put(link);
	return err;
}

static int check_local_route(enum endpoint endpoint, int family)
{
	struct nl_addr *local = topology_get_address(endpoint, family);
	struct nl_cache *routes;
	int err = rtnl_route_alloc_cache(topology.endpoints[endpoint].route, family, 0, &routes);

	if (err)
		return err;
	err = -NLE_AGAIN;
	for (auto object = nl_cache_get_first(routes); object; object = nl_cache_get_next(object)) {
		struct rtnl_route *route = (struct rtnl_route *)object;

		if (rtnl_route_get_type(route) == RTN_LOCAL &&
		    !nl_addr_cmp_prefix(rtnl_route_get_dst(route), local))
			err = 0;
	}
	nl_cache_free(routes);
	return err;
}

static int wait_until(int (*check)(enum endpoint, int family), enum endpoint endpoint, int family)
{
	uint64_t deadline_ns = get_monotonic_ns() + SETUP_TIMEOUT_NS;
	int err;

	while ((err = check(endpoint, family)) == -NLE_AGAIN && get_monotonic_ns() < deadline_ns)
		usleep(SETUP_POLL_US);
	return err;
}

static int configure_family(enum endpoint endpoint, int family)
{
	struct rtnl_link *link;
	int err = get_link(endpoint, &link);

	err = err ?: add_address(endpoint, family, rtnl_link_get_ifindex(link));
	err = err ?: add_prefix_route(endpoint, family, rtnl_link_get_ifindex(link));
	rtnl_link_put(link);
	return err ?: wait_until(check_local_route, endpoint, family);
}

static int create_topology(void)
{
	int err = open_thread_namespace(&topology.original_namespace);

	for_each_endpoint(endpoint)
		err = err ?: create_namespace(endpoint);
	if (err)
		return err;
	err = add_veth();
	for_each_endpoint(endpoint)
		err = err ?: set_link_up(endpoint);
	for_each_endpoint(endpoint)
		err = err ?: wait_until(check_carrier, endpoint, AF_UNSPEC);
	return err ? error_set(-ENOTSUP, "cannot create a veth pair (CONFIG_VETH): %s",
			       nl_geterror(err)) :
		     0;
}

int topology_open(int family)
{
	int err = topology.original_namespace ? 0 : create_topology();

	if (!err && !topology_get_address(ENDPOINT_SENDER, family)) {
		err = configure_family(ENDPOINT_RECEIVER, family);
		err = err ?: configure_family(ENDPOINT_SENDER, family);
		if (err)
			err = error_set(-ENOTSUP, "cannot add an %s address: %s",
					family == AF_INET6 ?
						"IPv6 (CONFIG_IPV6, sysctl disable_ipv6)" :
						"IPv4",
					nl_geterror(err));
	}
	if (err)
		topology_close();
	return err;
}

double topology_read_wire_bytes(void)
{
	struct rtnl_link *link;
	uint64_t bytes;

	if (get_link(ENDPOINT_SENDER, &link))
		return NAN;
	bytes = rtnl_link_get_stat(link, RTNL_LINK_TX_BYTES) +
		rtnl_link_get_stat(link, RTNL_LINK_TX_PACKETS) * FRAME_OVERHEAD_BYTES;
	rtnl_link_put(link);
	return (double)bytes;
}

void topology_close(void)
{
	for_each_endpoint(endpoint) {
		if (topology.endpoints[endpoint].namespace)
			close(topology.endpoints[endpoint].namespace);
		nl_socket_free(topology.endpoints[endpoint].route);
		nl_addr_put(topology.endpoints[endpoint].ipv4_address);
		nl_addr_put(topology.endpoints[endpoint].ipv6_address);
	}
	if (topology.original_namespace)
		close(topology.original_namespace);
	memset(&topology, 0, sizeof(topology));
}
