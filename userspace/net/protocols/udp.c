// SPDX-License-Identifier: GPL-2.0-or-later
/* UDP datagrams with a tag that the module appends and verifies. */
#include "kernel/xfrm_names.h"
#include "net/names.h"
#include "net/protocol.h"

/* Where a name has both, the default may be an ahash: hmac(sm3) is one on Linux 7.3. */
static void resolve_algorithm(struct cell *cell)
{
	struct driver driver;

	resolve_hmac_alias(cell);
	if (!query_driver(cell->algorithm, MACBENCH_API_ANY, &driver) &&
	    driver.api == MACBENCH_API_AHASH &&
	    !query_driver(cell->algorithm, MACBENCH_API_SHASH, &driver))
		rename_algorithm(cell, "%s", driver.name);
}

static int prepare_cell(struct cell *cell, const struct target *target)
{
	const struct driver *driver = &target->driver;

	if (!api_is_hash(driver->api) || !target->keyed)
		return error_set(MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
				 "protocol udp needs a keyed MAC, such as hmac(sha256)");
	if (driver->api != MACBENCH_API_SHASH)
		return error_set(
			MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
			"protocol udp needs an shash driver, and %s is an ahash; use 'macctl net ah'",
			driver->name);
	cell->net.tag_bytes = cell->net.tag_bytes ?: driver->tag_bytes;
	array_append(&cell->attributes,
		     (struct attribute){ MACBENCH_A_JOB_REKEY_PACKETS, sizeof(uint32_t),
					 cell->net.rekey_packets });
	/* The widening method matters only for a tag of several MACs. */
	if (cell->net.tag_bytes <= driver->tag_bytes)
		return 0;
	string_map_set(&cell->row_conditions, "widen",
		       cell->net.salted ? "salting" : "packetization");
	if (cell->net.salted)
		array_append(&cell->attributes, (struct attribute){ MACBENCH_A_JOB_SALTED });
	return 0;
}

static int set_up_request(struct traffic *traffic)
{
	traffic->request.workload_name = "udp_mac";
	traffic->request.crypto_params.tag_bytes = traffic->cell->net.tag_bytes;
	return 0;
}

static int read_counters(struct traffic *traffic, int run_status)
{
	traffic->rejected_count = traffic->result.counters[MACBENCH_A_COUNTERS_REJECTED];
	return run_status;
}

const struct protocol_ops udp_protocol = {
	.name = "udp",
	.socket_type = SOCK_DGRAM,
	.max_size_bytes = MACBENCH_MAX_PACKET_SIZE,
	.resizes_tag = true,
	.options = "tag-size widen rekey-every",
	.default_suites = (const struct default_suite[]){ { XFRM_MACS }, {} },
	.resolve_algorithm = resolve_algorithm,
	.prepare_cell = prepare_cell,
	.setup = set_up_request,
	.read_counters = read_counters,
};
