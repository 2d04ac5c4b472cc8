// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/alias.h"

#include <stdio.h>

#include "util/strings.h"
#include "util/text.h"

#define CIPHERS "aes aria camellia serpent twofish sm4"
#define HASHES "md5 sha1 sha224 sha256 sha384 sha512 sm3 rmd160"

/* Aliases in the form of normalize_name(), apart from the regular CIPHER[-BITS]-MODE. */
static const struct {
	const char *aliases, *name;
} irregular_aliases[] = {
	{ "chacha20poly1305 chacha20-poly1305", "rfc7539(chacha20,poly1305)" },
	{ "gmac gmac(aes)", "rfc4543(gcm(aes))" },
	{ "cmac-aes", "cmac(aes)" },
	{ "aes-cbc-essiv:sha256", "essiv(cbc(aes),sha256)" },
};

/* The generic name is @prefix, the cipher and @suffix. */
static const struct {
	const char *aliases, *prefix, *suffix;
	int key_count, tag_bytes;
} modes[] = {
	{ "gcm", "gcm(", ")", 1 },
	{ "gmac", "rfc4543(gcm(", "))", 1 },
	{ "ccm", "ccm(", ")", 1 },
	{ "ccm-8 ccm8", "ccm(", ")", 1, 8 },
	{ "cmac", "cmac(", ")", 1 },
	{ "xcbc xcbc-mac", "xcbc(", ")", 1 },
	{ "ecb", "ecb(", ")", 1 },
	{ "ctr", "ctr(", ")", 1 },
	{ "cbc cbc-plain cbc-plain64", "cbc(", ")", 1 },
	{ "xts xts-plain xts-plain64", "xts(", ")", 2 },
};

/* Lower case with '-' for '_', and only the AEAD of a TLS cipher suite. */
static char *normalize_name(const char *name)
{
	autofree char *copy = text_replace_char(text_lower(xstrdup(name)), '_', '-');
	char *start = copy, *hash;

	if (starts_with(copy, "tls-") && !strstr(copy, "-cbc-")) {
		start = strstr(copy, "-with-") ? strstr(copy, "-with-") + strlen("-with-") :
						 copy + strlen("tls-");
		hash = strrchr(start, '-');
		if (hash && text_has_item(HASHES, hash + 1))
			*hash = '\0';
	}
	return xstrdup(start);
}

/* "hmac-sha256", "hmac-sha-256" and "hmac-sha2-256" */
static bool resolve_hmac(const char *name, struct resolved_alias *alias)
{
	const char *hash = starts_with(name, "hmac-") ? name + strlen("hmac-") : "";
	bool has_dash = starts_with(hash, "sha-") || starts_with(hash, "sha2-");
	autofree char *joined =
		has_dash ? xasprintf("sha%s", strchr(hash, '-') + 1) : xstrdup(hash);

	if (!text_has_item(HASHES, joined))
		return false;
	snprintf(alias->name, sizeof(alias->name), "hmac(%s)", joined);
	return true;
}

/* "aes-gcm", "aes-256-gcm" and "aes256-gcm" */
static bool resolve_cipher_mode(const char *name, struct resolved_alias *alias)
{
	auto_string_list ciphers = string_list_split(CIPHERS, " ");

	string_list_for_each(cipher, &ciphers) {
		const char *rest = starts_with(name, cipher) ? name + strlen(cipher) : "";
		const char *digits = rest + (*rest == '-');
		int bits = starts_with(digits, "128-") ? 128 :
			   starts_with(digits, "192-") ? 192 :
			   starts_with(digits, "256-") ? 256 :
							 0;

		rest = bits ? digits + strlen("128") : rest;
		for (size_t i = 0; *rest == '-' && i < ARRAY_SIZE(modes); i++) {
			if (!text_has_item(modes[i].aliases, rest + 1))
				continue;
			snprintf(alias->name, sizeof(alias->name), "%s%s%s", modes[i].prefix,
				 cipher, modes[i].suffix);
			alias->key_bytes = modes[i].key_count * bits / 8;
			alias->tag_bytes = modes[i].tag_bytes;
			return true;
		}
	}
	return false;
}

static bool resolve_irregular(const char *name, struct resolved_alias *alias)
{
	for (size_t i = 0; i < ARRAY_SIZE(irregular_aliases); i++) {
		if (text_has_item(irregular_aliases[i].aliases, name)) {
			snprintf(alias->name, sizeof(alias->name), "%s", irregular_aliases[i].name);
			return true;
		}
	}
	return false;
}

static bool resolve_proposal(const char *name, struct resolved_alias *alias)
{
	alias->is_proposal = proposal_parse(name, &alias->proposal);
	if (!alias->is_proposal)
		return false;
	snprintf(alias->name, sizeof(alias->name), "%s",
		 *alias->proposal.algorithm ? alias->proposal.algorithm : name);
	alias->key_bytes = alias->proposal.key_bytes;
	alias->tag_bytes = alias->proposal.tag_bytes;
	return true;
}

struct resolved_alias alias_resolve_for(const char *name, bool is_for_esp)
{
	autofree char *normalized = normalize_name(name);
	struct resolved_alias alias = {};
	bool is_resolved = (is_for_esp && resolve_proposal(name, &alias)) ||
			   resolve_hmac(normalized, &alias) ||
			   resolve_cipher_mode(normalized, &alias) ||
			   resolve_irregular(normalized, &alias) || resolve_proposal(name, &alias);

	if (!is_resolved)
		snprintf(alias.name, sizeof(alias.name), "%s", name);
	return alias;
}

int alias_strip_salt(const char *name, int key_bytes)
{
	/* With "gcm" and "ccm" the ESP templates are meant, as in `macctl net esp 'gcm(aes)'`. */
	int salt_bytes = strstr(name, "ccm") ? 3 :
			 strstr(name, "gcm") || strstr(name, "rfc7539") || strstr(name, "rfc3686") ?
					       4 :
					       0;
	int cipher_bytes = key_bytes - salt_bytes;

	return cipher_bytes == 16 || cipher_bytes == 24 || cipher_bytes == 32 ? cipher_bytes :
										key_bytes;
}
