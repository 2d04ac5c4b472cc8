// SPDX-License-Identifier: GPL-2.0-or-later
#include "net/sa.h"

#include <errno.h>
#include <limits.h>
#include <netinet/udp.h>
#include <stdio.h>
#include <sys/param.h>

#include "net/traffic.h"

/* These include kernel headers, which must follow those of the C library. */
#include <netlink/xfrm/sa.h>
#include <netlink/xfrm/selector.h>
#include <netlink/xfrm/sp.h>

constexpr uint32_t FIRST_SPI = 0x1000;
constexpr uint32_t REQUEST_ID = 1;

/* A replay window is a bitmap in words of this size. The original interface has one word. */
constexpr uint32_t REPLAY_WORD_BITS = 32;

/* The one-way association between the sender and one address of the receiver. */
struct association {
	const struct cell *cell;
	const struct xfrm_suite *suite;
	int family;
	struct nl_addr *source, *destination;
	uint32_t spi;
};

struct xfrm_algorithm xfrm_make_algorithm(const char *name, uint32_t key_bytes)
{
	struct xfrm_algorithm algorithm = { .key_bytes = key_bytes };

	snprintf(algorithm.name, sizeof(algorithm.name), "%s", name);
	return algorithm;
}

static int get_mode(const struct cell *cell)
{
	return cell->net.transport ? XFRM_MODE_TRANSPORT : XFRM_MODE_TUNNEL;
}

static struct xfrmnl_ltime_cfg *create_unlimited_lifetime(void)
{
	struct xfrmnl_ltime_cfg *lifetime = check_allocation(xfrmnl_ltime_cfg_alloc());

	xfrmnl_ltime_cfg_set_soft_bytelimit(lifetime, XFRM_INF);
	xfrmnl_ltime_cfg_set_hard_bytelimit(lifetime, XFRM_INF);
	xfrmnl_ltime_cfg_set_soft_packetlimit(lifetime, XFRM_INF);
	xfrmnl_ltime_cfg_set_hard_packetlimit(lifetime, XFRM_INF);
	return lifetime;
}

static void set_algorithms(struct xfrmnl_sa *sa, const struct xfrm_suite *suite)
{
	uint32_t tag_bits = suite->tag_bytes * CHAR_BIT;
	char keys[2][MACBENCH_MAX_KEY_SIZE];

	arc4random_buf(keys, sizeof(keys));
	if (*suite->mac.name)
		xfrmnl_sa_set_auth_params(sa, suite->mac.name, suite->mac.key_bytes * CHAR_BIT,
					  tag_bits, keys[0]);
	if (*suite->cipher.name)
		xfrmnl_sa_set_crypto_params(sa, suite->cipher.name,
					    suite->cipher.key_bytes * CHAR_BIT, keys[1]);
	if (*suite->aead.name)
		xfrmnl_sa_set_aead_params(sa, suite->aead.name, suite->aead.key_bytes * CHAR_BIT,
					  tag_bits, keys[0]);
}

/* As IKE daemons do, this uses the original interface where that is sufficient. */
static void set_replay_window(struct xfrmnl_sa *sa, const struct cell *cell)
{
	unsigned int bitmap[XFRMA_REPLAY_ESN_MAX / REPLAY_WORD_BITS] = {};
	uint32_t window = cell->net.replay_window;

	if (cell->esn || window > REPLAY_WORD_BITS)
		xfrmnl_sa_set_replay_state_esn(sa, 0, 0, 0, 0, window,
					       howmany(window, REPLAY_WORD_BITS), bitmap);
	else
		xfrmnl_sa_set_replay_window(sa, window);
}

static struct xfrmnl_sa *create_sa(const struct association *association)
{
	struct xfrmnl_ltime_cfg *lifetime = create_unlimited_lifetime();
	struct xfrmnl_sa *sa = check_allocation(xfrmnl_sa_alloc());
	const struct cell *cell = association->cell;

	xfrmnl_sa_set_family(sa, association->family);
	xfrmnl_sa_set_saddr(sa, association->source);
	xfrmnl_sa_set_daddr(sa, association->destination);
	xfrmnl_sa_set_spi(sa, association->spi);
	xfrmnl_sa_set_proto(sa, association->suite->ip_protocol);
	xfrmnl_sa_set_mode(sa, get_mode(cell));
	xfrmnl_sa_set_reqid(sa, REQUEST_ID);
	xfrmnl_sa_set_flags(sa, XFRM_STATE_ALIGN4 | (cell->esn ? XFRM_STATE_ESN : 0));
	xfrmnl_sa_set_lifetime_cfg(sa, lifetime);
	xfrmnl_ltime_cfg_put(lifetime);
	set_algorithms(sa, association->suite);
	set_replay_window(sa, cell);
	if (cell->net.udp_encap)
		xfrmnl_sa_set_encap_tmpl(sa, UDP_ENCAP_ESPINUDP, ENCAPSULATION_PORT,
					 ENCAPSULATION_PORT, association->source);
	return sa;
}

static struct xfrmnl_user_tmpl *create_template(const struct association *association)
{
	struct xfrmnl_user_tmpl *template = check_allocation(xfrmnl_user_tmpl_alloc());

	xfrmnl_user_tmpl_set_family(template, association->family);
	xfrmnl_user_tmpl_set_saddr(template, association->source);
	xfrmnl_user_tmpl_set_daddr(template, association->destination);
	xfrmnl_user_tmpl_set_proto(template, association->suite->ip_protocol);
	xfrmnl_user_tmpl_set_mode(template, get_mode(association->cell));
	xfrmnl_user_tmpl_set_reqid(template, REQUEST_ID);
	xfrmnl_user_tmpl_set_aalgos(template, UINT_MAX);
	xfrmnl_user_tmpl_set_ealgos(template, UINT_MAX);
	xfrmnl_user_tmpl_set_calgos(template, UINT_MAX);
	return template;
}

/* The receiver's policy drops unprotected datagrams. Returns a libnl error code. */
static int add_policy(struct nl_sock *netlink, enum endpoint endpoint,
		      const struct association *association)
{
	struct xfrmnl_ltime_cfg *lifetime = create_unlimited_lifetime();
	struct xfrmnl_sel *selector = check_allocation(xfrmnl_sel_alloc());
	struct xfrmnl_sp *policy = check_allocation(xfrmnl_sp_alloc());
	unsigned int address_bits = nl_addr_get_len(association->source) * CHAR_BIT;
	int err;

	xfrmnl_sel_set_family(selector, association->family);
	xfrmnl_sel_set_saddr(selector, association->source);
	xfrmnl_sel_set_daddr(selector, association->destination);
	xfrmnl_sel_set_prefixlen_s(selector, address_bits);
	xfrmnl_sel_set_prefixlen_d(selector, address_bits);
	xfrmnl_sel_set_proto(selector, IPPROTO_UDP);
	xfrmnl_sp_set_sel(policy, selector);
	xfrmnl_sp_set_lifetime_cfg(policy, lifetime);
	xfrmnl_sp_set_dir(policy, endpoint == ENDPOINT_SENDER ? XFRM_POLICY_OUT : XFRM_POLICY_IN);
	xfrmnl_sp_add_usertemplate(policy, create_template(association));
	err = xfrmnl_sp_add(netlink, policy, 0);
	xfrmnl_sp_put(policy);
	xfrmnl_sel_put(selector);
	xfrmnl_ltime_cfg_put(lifetime);
	return err;
}

int sa_add_all(const struct cell *cell, const struct xfrm_suite *suite, uint32_t count)
{
	autoclose_netlink struct nl_sock *sender =
		topology_open_netlink(ENDPOINT_SENDER, NETLINK_XFRM);
	autoclose_netlink struct nl_sock *receiver =
		topology_open_netlink(ENDPOINT_RECEIVER, NETLINK_XFRM);
	int err = 0, family = traffic_get_family(cell);

	if (!sender || !receiver)
		return error_context(-ENOTSUP, "IPsec needs CONFIG_XFRM_USER");
	for (uint32_t i = 0; i < count && !err; i++) {
		struct association association = { cell,
						   suite,
						   family,
						   topology_get_address(ENDPOINT_SENDER, family),
						   topology_create_receiver_address(family, i),
						   FIRST_SPI + i };
		struct xfrmnl_sa *sa = create_sa(&association);

		err = xfrmnl_sa_add(sender, sa, 0) ?: xfrmnl_sa_add(receiver, sa, 0);
		err = err ?: add_policy(sender, ENDPOINT_SENDER, &association);
		err = err ?: add_policy(receiver, ENDPOINT_RECEIVER, &association);
		xfrmnl_sa_put(sa);
		nl_addr_put(association.destination);
	}
	if (err == -NLE_PROTO_MISMATCH)
		return error_set(-ENOTSUP, "this kernel lacks CONFIG_INET%s_%s",
				 cell->net.ipv6 ? "6" : "",
				 suite->ip_protocol == IPPROTO_AH ? "AH" : "ESP");
	if (err == -NLE_NOMEM)
		return error_set(-ENOMEM, "not enough memory for %u SAs", count);
	return err ? error_set(-EINVAL, "xfrm rejects the SA: %s", nl_geterror(err)) : 0;
}

int sa_remove_all(void)
{
	for_each_endpoint(endpoint) {
		autoclose_netlink struct nl_sock *netlink =
			topology_open_netlink(endpoint, NETLINK_XFRM);
		struct xfrm_usersa_flush all_protocols = {};

		if (!netlink)
			return error_context(-ENOTSUP, "IPsec needs CONFIG_XFRM_USER");
		if (nl_send_simple(netlink, XFRM_MSG_FLUSHPOLICY, 0, nullptr, 0) < 0 ||
		    nl_wait_for_ack(netlink) ||
		    nl_send_simple(netlink, XFRM_MSG_FLUSHSA, 0, &all_protocols,
				   sizeof(all_protocols)) < 0 ||
		    nl_wait_for_ack(netlink))
			return error_set(-EIO, "cannot flush the SAs and policies");
	}
	return 0;
}

static uint32_t get_replay_window(struct xfrmnl_sa *sa)
{
	unsigned int bitmap[XFRMA_REPLAY_ESN_MAX / REPLAY_WORD_BITS], window, unused;

	if (xfrmnl_sa_get_replay_state_esn(sa, &unused, &unused, &unused, &unused, &window, &unused,
					   bitmap))
		return xfrmnl_sa_get_replay_window(sa);
	return window;
}

static bool has_udp_encapsulation(struct xfrmnl_sa *sa)
{
	struct nl_addr *address = nullptr;
	unsigned int type = 0, unused;

	xfrmnl_sa_get_encap_tmpl(sa, &type, &unused, &unused, &address);
	nl_addr_put(address);
	return type == UDP_ENCAP_ESPINUDP;
}

/* Returns the first option of @cell that @sa contradicts, or nullptr. */
static const char *find_mismatch(const struct row_sa *sa, const struct cell *cell)
{
	const struct {
		const char *option;
		uint32_t actual, expected;
	} properties[] = {
		{ "ip-version", sa->ip_version == 6, cell->net.ipv6 },
		{ "replay-window", sa->replay_window, cell->net.replay_window },
		{ "mode", sa->transport, cell->net.transport },
		{ "esn", sa->esn, cell->esn },
		{ "udp-encap", sa->udp_encap, cell->net.udp_encap },
	};

	for (size_t i = 0; i < ARRAY_SIZE(properties); i++) {
		if (properties[i].actual != properties[i].expected)
			return properties[i].option;
	}
	return nullptr;
}

static void read_sa(struct xfrmnl_sa *sa, struct row_sa *configuration,
		    struct sa_counters *counters)
{
	unsigned long long packets = 0, late_packets = 0, integrity_failures = 0, unused;

	configuration->ip_version = xfrmnl_sa_get_family(sa) == AF_INET6 ? 6 : 4;
	configuration->replay_window = get_replay_window(sa);
	configuration->transport = xfrmnl_sa_get_mode(sa) == XFRM_MODE_TRANSPORT;
	configuration->esn = xfrmnl_sa_get_flags(sa) & XFRM_STATE_ESN;
	configuration->udp_encap = has_udp_encapsulation(sa);
	xfrmnl_sa_get_curlifetime(sa, &unused, &packets, &unused, &unused);
	xfrmnl_sa_get_stats(sa, &late_packets, &unused, &integrity_failures);
	counters->packets += packets;
	counters->late_packets += late_packets;
	counters->integrity_failures += integrity_failures;
}

int sa_read_all(enum endpoint endpoint, const struct cell *cell, uint32_t count,
		struct row_sa *configuration, struct sa_counters *counters)
{
	autoclose_netlink struct nl_sock *netlink = topology_open_netlink(endpoint, NETLINK_XFRM);
	const char *mismatch = nullptr;
	struct nl_cache *cache;

	if (!netlink || xfrmnl_sa_alloc_cache(netlink, &cache))
		return error_set(-EIO, "cannot read the SAs");
	configuration->count = nl_cache_nitems(cache);
	for (auto object = nl_cache_get_first(cache); object; object = nl_cache_get_next(object)) {
		read_sa((struct xfrmnl_sa *)object, configuration, counters);
		mismatch = mismatch ?: find_mismatch(configuration, cell);
	}
	nl_cache_free(cache);
	if (configuration->count != count)
		return error_set(MACBENCH_STATUS_ERROR, "the kernel reports %u SAs instead of %u",
				 configuration->count, count);
	if (mismatch)
		return error_set(MACBENCH_STATUS_ERROR,
				 "the kernel reports an SA that contradicts the option %s",
				 mismatch);
	return 0;
}
