// SPDX-License-Identifier: GPL-2.0-or-later
/* The IPsec Authentication Header (RFC 4302). */
#include <errno.h>

#include "kernel/xfrm_names.h"
#include "net/names.h"
#include "net/xfrm.h"

static struct xfrm_suite make_suite(const struct cell *cell, const struct target *target)
{
	return (struct xfrm_suite){
		IPPROTO_AH,
		.mac = xfrm_make_algorithm(target->driver.algorithm, target->whole_key_bytes),
		.tag_bytes = cell->net.tag_bytes,
	};
}

static int prepare_cell(struct cell *cell, const struct target *target)
{
	const struct driver *driver = &target->driver;
	struct xfrm_suite suite;
	int err;

	cell->net.tag_bytes = cell->net.tag_bytes ?: xfrm_get_tag_bytes(driver->tag_bytes);
	/* The header's length field counts 32-bit words. */
	if (cell->net.tag_bytes % 4 || cell->net.tag_bytes > driver->tag_bytes)
		return error_set(MACBENCH_STATUS_BAD_PARAMETER,
				 "tag-size %u: AH needs a multiple of 4 bytes, up to %u",
				 cell->net.tag_bytes, driver->tag_bytes);
	suite = make_suite(cell, target);
	err = api_is_hash(driver->api) ? xfrm_check_suite(cell, &suite) : -EINVAL;
	if (err == -EINVAL)
		return error_set(MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
				 "xfrm rejects this algorithm; AH accepts " XFRM_MACS);
	return err;
}

static char *get_transform_name(const struct target *target)
{
	return xstrdup(target->driver.name);
}

static int set_up_sa(struct traffic *traffic)
{
	struct xfrm_suite suite = make_suite(traffic->cell, traffic->target);

	traffic->request.crypto_params.api = MACBENCH_API_AHASH;
	return xfrm_setup(traffic, &suite);
}

static int set_up_null_sa(struct traffic *traffic)
{
	return xfrm_setup(traffic, &(struct xfrm_suite){ IPPROTO_AH, .mac = { "digest_null" } });
}

static int run_baseline(const struct traffic *protected, struct baseline *baseline)
{
	return xfrm_run_baseline(protected, set_up_null_sa, baseline);
}

const struct protocol_ops ah_protocol = {
	.name = "ah",
	.socket_type = SOCK_DGRAM,
	.max_size_bytes = MACBENCH_MAX_PACKET_SIZE,
	.statistics_file = "xfrm_stat",
	.resizes_tag = true,
	.options = XFRM_OPTIONS,
	.default_suites = (const struct default_suite[]){ { XFRM_MACS }, {} },
	.validate_cell = xfrm_validate_cell,
	.resolve_algorithm = resolve_hmac_alias,
	.prepare_cell = prepare_cell,
	.get_transform_name = get_transform_name,
	.setup = set_up_sa,
	.read_counters = xfrm_read_counters,
	.teardown = xfrm_teardown,
	.run_baseline = run_baseline,
};
