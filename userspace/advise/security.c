// SPDX-License-Identifier: GPL-2.0-or-later
#include "advise/security.h"

#include <math.h>

#include "kernel/xfrm_names.h"
#include "util/parse.h"
#include "util/strings.h"
#include "util/text.h"

static const struct protocol_profile profiles[] = {
	{ "any", "hmac(sha256) hmac(sha512) hmac(sha3-256) cmac(aes)" },
	{ "ah", "hmac(sha256) hmac(sha384) hmac(sha512) cmac(aes) xcbc(aes)", XFRM_MACS, "no",
	  .truncates_tags = true },
	{ "esp",
	  ("rfc4106(gcm(aes)) rfc4309(ccm(aes)) rfc7539esp(chacha20,poly1305) "
	   "authenc(hmac(sha256),cbc(aes)) authenc(hmac(sha512),cbc(aes))"),
	  XFRM_MACS ", " XFRM_AEADS, "no", .supports_authenc = true, .truncates_tags = true },
	{ "ktls", "gcm(aes) ccm(aes) rfc7539(chacha20,poly1305)",
	  "gcm(aes) ccm(aes) rfc7539(chacha20,poly1305) gcm(sm4) ccm(sm4) gcm(aria)", "yes" },
	{ "macsec", "gcm(aes)", "gcm(aes)", "no" },
};

/* A component that is not in this table has an unknown strength. */
static const struct component {
	const char *names;
	double max_bits; /* caps the strength of the key */
	const char *weakness;
} components[] = {
	{ "hmac cmac vmac64 vmac128 gcm ccm eax cbc ctr authenc authencesn rfc3686 rfc4106 rfc4309 "
	  "rfc7539 rfc7539esp poly1305",
	  INFINITY },
	{ "xcbc sm4 seed aegis128", 128 }, /* XCBC derives 128-bit keys */
	{ "sha224 sha3-224", 224 },
	{ "aes twofish serpent camellia cast6 aria rc6 chacha20 xchacha20 sha256 sha3-256 sm3 "
	  "streebog256 blake2b-256",
	  256 },
	{ "sha384 sha3-384 blake2b-384", 384 },
	{ "sha512 sha3-512 streebog512 wp512 blake2b-512", 512 },
	{ "md4 md5", INFINITY, "is broken" },
	{ "sha1 rmd160", INFINITY, "is being retired" },
	{ "des", 56, "has a 56-bit key" },
	{ "des3_ede", 112, "has 64-bit blocks" },
	{ "blowfish cast5 idea rc5 rc5_16 khazad tea xtea xeta", INFINITY, "has 64-bit blocks" },
	{ "cbcmac", INFINITY, "can be forged when messages vary in length" },
	{ "ghash polyval nhpoly1305", INFINITY, "is only a part of a MAC" },
	{ "michael_mic crc32 crc32c xxhash64 digest_null null", INFINITY, "can be forged" },
	{ "rfc4543 cipher_null", INFINITY, "does not encrypt" },
	{ "ecb", INFINITY, "does not hide patterns" },
};

const struct protocol_profile *profile_find(const char *name)
{
	const char *names[ARRAY_SIZE(profiles) + 1] = {};
	int index;

	for (size_t i = 0; i < ARRAY_SIZE(profiles); i++)
		names[i] = profiles[i].name;
	index = parse_choice(name, names);
	return index < 0 ? nullptr : &profiles[index];
}

static bool is_xfrm_authenc(const char *algorithm)
{
	autofree char *copy = xstrdup(algorithm);
	char *parameters = copy, *template = strsep(&parameters, "(");
	auto_string_list inner = {};

	if (!text_has_item("authenc authencesn", template) || !parameters || !*parameters)
		return false;
	parameters[strlen(parameters) - 1] = '\0';
	inner = string_list_split(parameters, ",");
	return inner.count == 2 && text_has_item(XFRM_MACS, inner.items[0]) &&
	       text_has_item(XFRM_CIPHERS, inner.items[1]);
}

bool profile_supports_algorithm(const struct protocol_profile *profile, const char *algorithm)
{
	return !profile->supported_algorithms ||
	       text_has_item(profile->supported_algorithms, algorithm) ||
	       (profile->supports_authenc && is_xfrm_authenc(algorithm));
}

double profile_get_tag_bits(const struct protocol_profile *profile, const char *algorithm,
			    double tag_bits)
{
	/* @tag_bits may be truncated already. A secure hash's strength gives its digest size. */
	double hash_bits = security_get_bits(algorithm, INFINITY);
	bool is_secure_hmac = starts_with(algorithm, "hmac(") && isfinite(hash_bits);

	if (!profile->truncates_tags || !text_has_item(XFRM_MACS, algorithm))
		return tag_bits;
	return fmin(tag_bits,
		    8 * xfrm_get_tag_bytes(is_secure_hmac ? (uint32_t)hash_bits / 8 : 16));
}

/* Returns "hmac" and "sha256" for "hmac(sha256)". */
static struct string_list split_components(const char *algorithm)
{
	autofree char *copy = xstrdup(algorithm);

	for (char *parenthesis = copy; (parenthesis = strpbrk(parenthesis, "()"));)
		*parenthesis = ',';
	return string_list_split(copy, ",");
}

static const struct component *find_component(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(components); i++) {
		if (text_has_item(components[i].names, name))
			return &components[i];
	}
	return nullptr;
}

char *security_find_weakness(const char *algorithm)
{
	auto_string_list names = split_components(algorithm);

	if (streq(algorithm, "poly1305"))
		return xstrdup("poly1305 needs a new key for each message");
	string_list_for_each(name, &names) {
		const struct component *component = find_component(name);

		if (!component)
			return xasprintf("the strength of %s is unknown to macctl", name);
		if (component->weakness)
			return xasprintf("%s %s", name, component->weakness);
	}
	return nullptr;
}

double security_get_bits(const char *algorithm, double key_bits)
{
	auto_string_list names = split_components(algorithm);

	string_list_for_each(name, &names) {
		const struct component *component = find_component(name);

		if (component && component->max_bits < key_bits)
			key_bits = component->max_bits;
	}
	return key_bits;
}
