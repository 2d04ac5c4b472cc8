// SPDX-License-Identifier: GPL-2.0-or-later
/* The IPsec Encapsulating Security Payload (RFC 4303). */
#include <errno.h>

#include "kernel/xfrm_names.h"
#include "net/names.h"
#include "net/xfrm.h"

#define DEFAULT_CIPHER "cbc(aes)"

/* xfrm selects the template authencesn for an SA with extended sequence numbers. */
static int validate_cell(struct cell *cell)
{
	if (strstr(cell->algorithm, "authencesn"))
		cell_set_option(cell, "esn", "yes");
	return xfrm_validate_cell(cell);
}

/* The arguments of a template must be all generic names or all driver names. */
static void add_default_cipher(struct cell *cell)
{
	struct driver mac, cipher;

	if (query_driver(cell->algorithm, MACBENCH_API_ANY, &mac) || !api_is_hash(mac.api) ||
	    query_driver(DEFAULT_CIPHER, MACBENCH_API_ANY, &cipher))
		return;
	rename_algorithm(cell, "authenc(%s,%s)", cell->algorithm,
			 streq(cell->algorithm, mac.algorithm) ? DEFAULT_CIPHER : cipher.name);
}

static void resolve_algorithm(struct cell *cell)
{
	autofree char *aead = strip_iv_generator(cell->algorithm);

	rename_algorithm(cell, "%s", aead);
	resolve_hmac_alias(cell);
	resolve_aead_alias(cell, true);
	add_default_cipher(cell);
	if (cell->esn && starts_with(cell->algorithm, "authenc("))
		rename_algorithm(cell, "authencesn%s", strchr(cell->algorithm, '('));
	if (cell->net.pcrypt && !starts_with(cell->algorithm, "pcrypt("))
		rename_algorithm(cell, "pcrypt(%s)", cell->algorithm);
}

/* xfrm takes the two algorithms of authenc(MAC,CIPHER) separately. No MAC's name has a comma. */
static struct xfrm_suite make_suite(const struct target *target)
{
	struct xfrm_suite suite = { IPPROTO_ESP, .tag_bytes = target->tag_bytes };
	autofree char *name = xstrdup(target->driver.algorithm);
	uint32_t mac_key_bytes = target->driver.tag_bytes;
	char *comma = strchr(name, ',');

	if (!starts_with(name, "authenc") || !comma) {
		suite.aead = xfrm_make_algorithm(name, target->whole_key_bytes);
		return suite;
	}
	name[strlen(name) - 1] = '\0';
	*comma = '\0';
	suite.mac = xfrm_make_algorithm(strchr(name, '(') + 1, mac_key_bytes);
	suite.cipher = xfrm_make_algorithm(
		comma + 1, target->whole_key_bytes - target->key_header_bytes - mac_key_bytes);
	return suite;
}

static int prepare_cell(struct cell *cell, const struct target *target)
{
	struct xfrm_suite suite = make_suite(target);
	int err =
		target->driver.api == MACBENCH_API_AEAD ? xfrm_check_suite(cell, &suite) : -EINVAL;

	if (cell->esn && starts_with(target->driver.algorithm, "authenc("))
		return error_set(MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
				 "esn needs a driver of authencesn, and %s implements authenc",
				 target->driver.name);
	if (cell->net.pcrypt && !starts_with(target->driver.name, "pcrypt("))
		return error_set(MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
				 "pcrypt: driver %s is not an instance of pcrypt",
				 target->driver.name);
	if (err == -EINVAL)
		return error_set(
			MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
			"xfrm rejects this algorithm; ESP accepts " XFRM_AEADS
			", and authenc() of one of AH's MACs with cbc(CIPHER) or rfc3686(ctr(aes))");
	return err;
}

/* ESP wraps the AEAD in the IV generator that xfrm lists for the cipher. */
static char *get_transform_name(const struct target *target)
{
	if (!target->driver.iv_bytes)
		return xstrdup(target->driver.name);
	return xasprintf("%s(%s)",
			 starts_with(make_suite(target).cipher.name, "cbc(") ? "echainiv" : "seqiv",
			 target->driver.name);
}

static int set_up_sa(struct traffic *traffic)
{
	struct xfrm_suite suite = make_suite(traffic->target);

	return xfrm_setup(traffic, &suite);
}

static int set_up_null_sa(struct traffic *traffic)
{
	return xfrm_setup(traffic, &(struct xfrm_suite){ IPPROTO_ESP, .mac = { "digest_null" },
							 .cipher = { "ecb(cipher_null)" } });
}

static int run_baseline(const struct traffic *protected, struct baseline *baseline)
{
	return xfrm_run_baseline(protected, set_up_null_sa, baseline);
}

const struct protocol_ops esp_protocol = {
	.name = "esp",
	.socket_type = SOCK_DGRAM,
	.max_size_bytes = MACBENCH_MAX_PACKET_SIZE,
	.statistics_file = "xfrm_stat",
	.options = XFRM_OPTIONS " udp-encap pcrypt",
	.default_suites = (const struct default_suite[]){ { XFRM_AEADS ", " XFRM_MACS }, {} },
	.validate_cell = validate_cell,
	.resolve_algorithm = resolve_algorithm,
	.prepare_cell = prepare_cell,
	.get_transform_name = get_transform_name,
	.setup = set_up_sa,
	.read_counters = xfrm_read_counters,
	.teardown = xfrm_teardown,
	.run_baseline = run_baseline,
};
