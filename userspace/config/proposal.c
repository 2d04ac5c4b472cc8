// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/proposal.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

#include "util/strings.h"
#include "util/text.h"

#define KEY_BITS "128 192 256"
#define KERNEL_NAMES "aes blowfish camellia des md5 null serpent sha1 sha256 sha384 sha512 twofish"
/* Key exchange groups, strongSwan's additional key exchanges, and PRFs. */
#define IKE_PATTERNS                                                                        \
	"modp[0-9]* modpnone modpnull ecp[0-9_]* dh[0-9]* curve25519 curve448 x25519 x448 " \
	"brainpool* mlkem[0-9]* ml_kem_[0-9]* ke[1-7]_* prf*"

enum keyword_kind {
	KEYWORD_UNKNOWN,
	KEYWORD_CIPHER,
	KEYWORD_INTEGRITY,
	KEYWORD_SEQUENCE,
	KEYWORD_IKE,
	KEYWORD_NONE,
	KEYWORD_KINDS
};

struct transform {
	const char *spellings, *algorithm;
	enum keyword_kind kind;
	int tag_bytes;
	bool is_aead, has_variable_key;
};

#define CIPHER KEYWORD_CIPHER, .has_variable_key = true
#define AEAD(icv_bytes) KEYWORD_CIPHER, (icv_bytes), .is_aead = true, .has_variable_key = true

/* The key's bits replace a '#', or follow the spelling. */
static const struct transform transforms[] = {
	{ "aes aes_cbc", "cbc(aes)", CIPHER },
	{ "aes#ctr aes_ctr aesctr", "rfc3686(ctr(aes))", CIPHER },
	{ "camellia camellia_cbc", "cbc(camellia)", CIPHER },
	{ "serpent serpent_cbc", "cbc(serpent)", CIPHER },
	{ "twofish twofish_cbc", "cbc(twofish)", CIPHER },
	{ "blowfish", "cbc(blowfish)", CIPHER },
	{ "cast128", "cbc(cast5)", KEYWORD_CIPHER },
	{ "3des 3des_cbc", "cbc(des3_ede)", KEYWORD_CIPHER },
	{ "des", "cbc(des)", KEYWORD_CIPHER },
	{ "null", "ecb(cipher_null)", KEYWORD_CIPHER },
	{ "aes#gcm aes_gcm", "rfc4106(gcm(aes))", AEAD(0) },
	{ "aes#gcm8 aes#gcm64 aes_gcm_8 aes_gcm_a", "rfc4106(gcm(aes))", AEAD(8) },
	{ "aes#gcm12 aes#gcm96 aes_gcm_12 aes_gcm_b", "rfc4106(gcm(aes))", AEAD(12) },
	{ "aes#gcm16 aes#gcm128 aes_gcm_16 aes_gcm_c", "rfc4106(gcm(aes))", AEAD(16) },
	{ "aes#ccm aes_ccm", "rfc4309(ccm(aes))", AEAD(0) },
	{ "aes#ccm8 aes#ccm64 aes_ccm_8 aes_ccm_a", "rfc4309(ccm(aes))", AEAD(8) },
	{ "aes#ccm12 aes#ccm96 aes_ccm_12 aes_ccm_b", "rfc4309(ccm(aes))", AEAD(12) },
	{ "aes#ccm16 aes#ccm128 aes_ccm_16 aes_ccm_c", "rfc4309(ccm(aes))", AEAD(16) },
	{ "aes#gmac aes_gmac null_auth_aes_gmac", "rfc4543(gcm(aes))", AEAD(0) },
	{ "chacha20poly1305 chacha20poly1305compat chacha20_poly1305",
	  "rfc7539esp(chacha20,poly1305)", KEYWORD_CIPHER, .is_aead = true },
	{ "md5 hmac_md5 hmac_md5_96", "hmac(md5)", KEYWORD_INTEGRITY, 12 },
	{ "md5_128", "hmac(md5)", KEYWORD_INTEGRITY, 16 },
	{ "sha sha1 sha1_96 hmac_sha1 hmac_sha1_96", "hmac(sha1)", KEYWORD_INTEGRITY, 12 },
	{ "sha1_160", "hmac(sha1)", KEYWORD_INTEGRITY, 20 },
	{ "sha2 sha256 sha2_256 sha2_256_128 hmac_sha2_256 hmac_sha2_256_128", "hmac(sha256)",
	  KEYWORD_INTEGRITY, 16 },
	{ "sha256_96 sha2_256_96 hmac_sha2_256_truncbug", "hmac(sha256)", KEYWORD_INTEGRITY, 12 },
	{ "sha384 sha2_384 sha2_384_192 hmac_sha2_384 hmac_sha2_384_192", "hmac(sha384)",
	  KEYWORD_INTEGRITY, 24 },
	{ "sha512 sha2_512 sha2_512_256 hmac_sha2_512 hmac_sha2_512_256", "hmac(sha512)",
	  KEYWORD_INTEGRITY, 32 },
	{ "aesxcbc aes_xcbc aes_xcbc_96 aes128_xcbc", "xcbc(aes)", KEYWORD_INTEGRITY, 12 },
	{ "aescmac aes_cmac aes_cmac_96", "cmac(aes)", KEYWORD_INTEGRITY, 12 },
	{ "esn noesn", .kind = KEYWORD_SEQUENCE },
	{ "none", .kind = KEYWORD_NONE },
};

struct keyword {
	const char *text;
	struct transform transform;
	int key_bytes;
};

static struct transform find_transform(const char *spelling)
{
	auto_string_list ike_patterns = string_list_split(IKE_PATTERNS, " ");

	for (size_t i = 0; i < ARRAY_SIZE(transforms); i++) {
		if (strstr(transforms[i].spellings, spelling) &&
		    text_has_item(transforms[i].spellings, spelling))
			return transforms[i];
	}
	string_list_for_each(pattern, &ike_patterns) {
		if (!fnmatch(pattern, spelling, 0))
			return (struct transform){ .kind = KEYWORD_IKE };
	}
	return (struct transform){};
}

static struct keyword parse_keyword(const char *text)
{
	struct keyword keyword = { text };

	if (strchr(text, '#'))
		return keyword;
	keyword.transform = find_transform(text);
	for (const char *digits = text; *digits && !keyword.transform.kind; digits++) {
		autofree char *bits = xasprintf("%.3s", digits), *spelling = nullptr;
		int prefix_length = (int)(digits - text);
		const char *suffix = digits + strlen(bits);
		struct transform transform;

		if (!prefix_length || !isdigit((unsigned char)*bits) ||
		    !text_has_item(KEY_BITS, bits))
			continue;
		spelling = *suffix ? xasprintf("%.*s#%s", prefix_length, text, suffix) :
				     xasprintf("%.*s", prefix_length - (digits[-1] == '_'), text);
		transform = find_transform(spelling);
		if (transform.has_variable_key)
			keyword = (struct keyword){ text, transform,
						    (int)strtol(bits, nullptr, 10) / 8 };
	}
	return keyword;
}

/* Libreswan allows ';' before a group and '-' before the key's bits. '!' is from ipsec.conf. */
static struct string_list split_keywords(const char *text)
{
	auto_string_list tokens = string_list_split(text, "-;!");
	struct string_list keywords = {};

	array_for_each(token, &tokens) {
		char **previous = keywords.count ? &keywords.items[keywords.count - 1] : nullptr;

		text_lower(*token);
		if (previous && text_has_item(KEY_BITS, *token) &&
		    find_transform(*previous).has_variable_key) {
			autofree char *joined = xasprintf("%s_%s", *previous, *token);

			string_assign(previous, joined);
		} else {
			string_list_add(&keywords, *token);
		}
	}
	return keywords;
}

static void set_algorithm(struct proposal *proposal, const struct transform *cipher,
			  const struct transform *integrity)
{
	const struct transform *authenticator = cipher->is_aead ? cipher : integrity;

	proposal->tag_bytes = authenticator->tag_bytes;
	if (!authenticator->kind)
		return;
	if (cipher->kind && !cipher->is_aead)
		snprintf(proposal->algorithm, sizeof(proposal->algorithm), "authenc(%s,%s)",
			 integrity->algorithm, cipher->algorithm);
	else
		snprintf(proposal->algorithm, sizeof(proposal->algorithm), "%s",
			 authenticator->algorithm);
}

bool proposal_parse(const char *text, struct proposal *proposal)
{
	auto_string_list keywords = {}, ignored = {};
	struct keyword selected[KEYWORD_KINDS] = {};
	const struct keyword *cipher = &selected[KEYWORD_CIPHER];
	const struct keyword *integrity = &selected[KEYWORD_INTEGRITY];
	autofree char *ignored_text = nullptr;

	if (strchr(text, '('))
		return false;
	keywords = split_keywords(text);
	if (keywords.count == 1 && text_has_item(KERNEL_NAMES, keywords.items[0]))
		return false;
	string_list_for_each(item, &keywords) {
		struct keyword keyword = parse_keyword(item);
		enum keyword_kind kind = keyword.transform.kind;

		if (kind == KEYWORD_UNKNOWN)
			return false;
		/* After a cipher, Libreswan's "null" means no integrity algorithm. */
		if (kind == KEYWORD_NONE || (cipher->text && streq(item, "null")))
			continue;
		/* Of several keywords of one kind, the daemons prefer the first. */
		if (kind == KEYWORD_IKE || selected[kind].text)
			string_list_add(&ignored, item);
		else
			selected[kind] = keyword;
	}
	if (cipher->transform.is_aead && integrity->text)
		string_list_add(&ignored, integrity->text);
	*proposal = (struct proposal){ .key_bytes = cipher->key_bytes,
				       .has_esn = streq(selected[KEYWORD_SEQUENCE].text, "esn") };
	set_algorithm(proposal, &cipher->transform, &integrity->transform);
	ignored_text = string_list_join(&ignored, "-");
	snprintf(proposal->ignored, sizeof(proposal->ignored), "%s", ignored_text);
	return cipher->text || integrity->text;
}

void proposal_explain_unknown(const char *text)
{
	auto_string_list keywords = split_keywords(text);
	const char *unknown = nullptr;
	bool has_known = false;

	string_list_for_each(item, &keywords) {
		if (parse_keyword(item).transform.kind)
			has_known = true;
		else
			unknown = unknown ?: item;
	}
	if (has_known && unknown)
		error_record("%s, and '%s' is not a keyword of IPsec proposals",
			     error_get_message(), unknown);
}
