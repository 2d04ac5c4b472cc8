// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/convention.h"

#include "kernel/xfrm_names.h"

#define TLS_HEADER_BYTES 13

/* Every row whose template occurs in the generic name applies; the first header size wins. */
static const struct template_row {
	const char *template;
	uint32_t salt_bytes, header_bytes;
	bool header_has_iv, has_mac_key, truncates_tag;
	enum nonce_format nonce_format;
} templates[] = {
	{ "authenc(", 0, 8, .header_has_iv = true, .has_mac_key = true, .truncates_tag = true },
	{ "authencesn(", 0, 12, .header_has_iv = true, .has_mac_key = true, .truncates_tag = true },
	{ "krb5enc(", .has_mac_key = true },
	{ "rfc3686(", 4 },
	{ "rfc4106(", 4, 8, .header_has_iv = true },
	{ "rfc4309(", 3, 8, .header_has_iv = true },
	{ "rfc4543(", 4, 8, .header_has_iv = true },
	{ "rfc7539esp(", 4, 8, .header_has_iv = true },
	{ "ccm(", 0, TLS_HEADER_BYTES, .nonce_format = NONCE_CCM },
	{ "vmac64(", 0, 16, .nonce_format = NONCE_VMAC },
	{ "vmac128(", 0, 16, .nonce_format = NONCE_VMAC },
};

struct convention convention_get(const struct driver *driver)
{
	struct convention convention = { .tag_bytes = driver->tag_bytes };
	const struct template_row *first = nullptr;

	for (auto row = templates; row < templates + ARRAY_SIZE(templates); row++) {
		if (!strstr(driver->algorithm, row->template))
			continue;
		first = first ?: row;
		convention.salt_bytes += row->salt_bytes;
	}
	convention.takes_any_header = driver->api == MACBENCH_API_AEAD &&
				      !(first && (first->header_has_iv || first->has_mac_key));
	convention.generates_iv = starts_with(driver->algorithm, "seqiv(") ||
				  starts_with(driver->algorithm, "echainiv(");
	if (first) {
		convention.header_bytes =
			first->header_bytes + (first->header_has_iv ? driver->iv_bytes : 0);
		/* authencesn is a separate template, whose header already has these bytes. */
		convention.esn_bytes = first->header_has_iv && !first->has_mac_key ? 4 : 0;
		convention.has_mac_key = first->has_mac_key;
		convention.nonce_format = first->nonce_format;
		if (first->truncates_tag)
			convention.tag_bytes = xfrm_get_tag_bytes(driver->tag_bytes);
	} else if (api_is_aead(driver->api)) {
		convention.header_bytes = TLS_HEADER_BYTES;
	} else if (streq(driver->algorithm, "poly1305")) {
		convention.header_bytes = 32; /* the one-time key starts the message */
	}
	if (driver->api == MACBENCH_API_LIB_AEAD && starts_with(driver->algorithm, "rfc7539("))
		convention.nonce_format = NONCE_CHACHA_64;
	return convention;
}
