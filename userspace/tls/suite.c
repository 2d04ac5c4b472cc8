// SPDX-License-Identifier: GPL-2.0-or-later
#include "tls/suite.h"

#include "tls/primes.h"

const struct tls_key_exchange tls_key_exchanges[] = {
	{ "PSK", true },
	{ "RSA", false, TLS_RSA_KEY, TLS_RSA_KEY },
	{ "RSA-PSK", true, TLS_RSA_KEY, TLS_RSA_KEY },
	{ "ECDH-RSA", false, TLS_EC_KEY, TLS_RSA_KEY, TLS_STATIC_ECDH },
	{ "ECDH-ECDSA", false, TLS_EC_KEY, TLS_EC_KEY, TLS_STATIC_ECDH },
	{ "ECDHE-PSK", true, TLS_NO_KEY, TLS_NO_KEY, TLS_ECDHE },
	{ "ECDHE-RSA", false, TLS_RSA_KEY, TLS_RSA_KEY, TLS_ECDHE },
	{ "ECDHE-ECDSA", false, TLS_EC_KEY, TLS_EC_KEY, TLS_ECDHE },
	{ "DHE-PSK", true, TLS_NO_KEY, TLS_NO_KEY, TLS_DHE },
	{ "DHE-RSA", false, TLS_RSA_KEY, TLS_RSA_KEY, TLS_DHE },
	{ "resumed", true, TLS_NO_KEY, TLS_NO_KEY, TLS_ECDHE, .is_resumed = true },
};

enum {
	SECP256R1 = 2,
	SECP384R1,
	SECP521R1
};

const struct tls_group tls_groups[] = {
	{ "X25519", 29, TLS_ECDH, 255 },
	{ "X25519MLKEM768", 0x11ec, TLS_KEM },
	[SECP256R1] = { "secp256r1", 23, TLS_ECDH, 256 },
	[SECP384R1] = { "secp384r1", 24, TLS_ECDH, 384 },
	[SECP521R1] = { "secp521r1", 25, TLS_ECDH, 521 },
	{ "X448", 30, TLS_ECDH, 448 },
	{ "SecP256r1MLKEM768", 0x11eb, TLS_KEM },
	{ "SecP384r1MLKEM1024", 0x11ed, TLS_KEM },
	{ "MLKEM768", 0x201, TLS_KEM },
	{ "MLKEM1024", 0x202, TLS_KEM },
};

static const struct tls_group secp224r1 = { "secp224r1", 21, TLS_ECDH, 224 };
static const struct tls_group dh_groups[] = {
	{ "modp1024", 0, TLS_DH, 1024 },
	{ "ffdhe2048", 256, TLS_DH, 2048 },
	{ "ffdhe4096", 258, TLS_DH, 4096 },
	{ "ffdhe8192", 260, TLS_DH, 8192 },
};

#define FACTORS(key) { BENCHMARK_##key##_P, BENCHMARK_##key##_Q }

const struct tls_level tls_levels[] = {
	{ "low", 128, 256, 1024, &secp224r1, &dh_groups[0], FACTORS(RSA1024) },
	{ "normal", 128, 256, 2048, &tls_groups[SECP256R1], &dh_groups[1], FACTORS(RSA2048) },
	{ "high", 256, 384, 4096, &tls_groups[SECP384R1], &dh_groups[2], FACTORS(RSA4096) },
	{ "very-high", 256, 384, 8192, &tls_groups[SECP521R1], &dh_groups[3], FACTORS(RSA8192) },
};

const struct tls_level tls_issuer_level = { .modulus_bits = 2048,
					    .curve = &tls_groups[SECP256R1],
					    .rsa_factors = FACTORS(ISSUER) };

const struct tls_cipher tls_ciphers[] = {
	{ "AES-128-GCM", "gcm(aes)", 128, true },
	{ "AES-256-GCM", "gcm(aes)", 256, true },
	{ "AES-128-CCM", "ccm(aes)", 128 },
	{ "CHACHA20-POLY1305", "rfc7539(chacha20,poly1305)", 256 },
};

const size_t tls_record_sizes[] = { 64, 512, 1536, 4096, 16384 };

const char *const tls_version_names[] = { "1.2", "1.3", nullptr };
const char *const tls_role_names[] = { "client", "server", nullptr };
const char *const tls_service_names[] = { "forward-secrecy", "certificate", "psk", nullptr };
const char *const tls_direction_names[] = { "encrypt", "decrypt", nullptr };
const char *const tls_library_names[] = { "mbedtls", "openssl", nullptr };
const char *const tls_key_names[] = { [TLS_RSA_KEY] = "RSA", [TLS_EC_KEY] = "EC", nullptr };
const char *const tls_group_family_names[] = { "ECDH", "DH", "KEM", nullptr };

static bool is_ephemeral(const struct tls_key_exchange *exchange)
{
	return exchange->agreement == TLS_ECDHE || exchange->agreement == TLS_DHE;
}

unsigned int tls_get_services(const struct tls_key_exchange *exchange)
{
	return (is_ephemeral(exchange) ? TLS_FORWARD_SECRECY : 0) |
	       (exchange->key ? TLS_CERTIFICATE : 0) | (exchange->psk ? TLS_PSK : 0);
}

bool tls_provides_services(const struct tls_key_exchange *exchange, unsigned int needs)
{
	bool no_shared_key = (needs & TLS_CERTIFICATE) && !(needs & TLS_PSK);

	return (tls_get_services(exchange) & needs) == needs && !(no_shared_key && exchange->psk);
}

bool tls_uses_signature(const struct tls_key_exchange *exchange)
{
	return exchange->key && is_ephemeral(exchange);
}

bool tls_uses_key_transport(const struct tls_key_exchange *exchange)
{
	return exchange->key && !exchange->agreement;
}

const char *tls_suite_get_exclusion(const struct tls_suite *suite)
{
	const struct tls_key_exchange *exchange = suite->exchange;
	bool is_tls_1_3 = suite->version == TLS_1_3, is_openssl = suite->library == TLS_OPENSSL;
	const struct {
		bool applies;
		const char *reason;
	} exclusions[] = {
		{ is_tls_1_3 && exchange->key && !is_ephemeral(exchange),
		  "TLS 1.3 has no RSA or static ECDH key exchange" },
		{ is_tls_1_3 && exchange->agreement && suite->level < TLS_NORMAL_LEVEL,
		  "TLS 1.3 has no groups as weak as the low level's" },
		{ suite->group && exchange->agreement != TLS_ECDHE,
		  "--group applies only to ECDHE and resumed handshakes" },
		{ is_openssl && exchange->psk && !exchange->is_resumed,
		  "an external PSK needs --library mbedtls" },
		{ !is_openssl && exchange->is_resumed,
		  "resumption needs --tls 1.3 and --library openssl" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(exclusions); i++) {
		if (exclusions[i].applies)
			return exclusions[i].reason;
	}
	return nullptr;
}

unsigned int tls_get_signature_hash_bits(const struct tls_suite *suite)
{
	/* In TLS 1.3 the curve determines ECDSA's hash. */
	if (suite->version == TLS_1_3 &&
	    (suite->exchange->key == TLS_EC_KEY || suite->exchange->is_resumed) &&
	    suite->level->curve->bits > 384)
		return 512;
	return suite->level->hash_bits;
}

uint16_t tls_get_signature_scheme(const struct tls_suite *suite)
{
	enum {
		RSA_PKCS1 = 1,
		ECDSA = 3,
		RSA_PSS = 0x0800
	};
	/* SHA-256, SHA-384 and SHA-512 are 4, 5 and 6. */
	unsigned int hash = 2 + tls_get_signature_hash_bits(suite) / 128;

	if (suite->exchange->key == TLS_EC_KEY)
		return hash << 8 | ECDSA;
	return suite->version == TLS_1_3 ? RSA_PSS | hash : hash << 8 | RSA_PKCS1;
}

unsigned int tls_get_key_bits(const struct tls_level *level, enum tls_key key)
{
	if (key == TLS_NO_KEY)
		return 0;
	return key == TLS_RSA_KEY ? level->modulus_bits : level->curve->bits;
}

const struct tls_group *tls_get_group(const struct tls_suite *suite)
{
	if (suite->exchange->agreement == TLS_DHE)
		return suite->level->dh_group;
	return suite->group ?: suite->level->curve;
}
