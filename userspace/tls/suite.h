/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The configurations of TLS that can be measured. */
#ifndef MACCTL_TLS_SUITE_H
#define MACCTL_TLS_SUITE_H

#include "util/base.h"

#define TLS_KEY_EXCHANGES 11
#define TLS_GROUPS 10
#define TLS_LEVELS 4
#define TLS_CIPHERS 4
#define TLS_SERVICES 3
#define TLS_RECORD_SIZES 5
#define TLS_RECORD_HEADER_BYTES 13 /* the associated data of a TLS 1.2 record */
#define TLS_RECORD_NONCE_BYTES 12
#define TLS_RECORD_TAG_BYTES 16
#define TLS_MAX_RECORD_BYTES 16384

/* The certificates. They are valid at any date, since a board without an RTC starts in 1970. */
#define TLS_ORGANIZATION "macbench BENCHMARK ONLY"
#define TLS_ISSUER_NAME "Untrusted issuer"
#define TLS_SERVER_NAME "benchmark-only.invalid"
#define TLS_NOT_BEFORE "19600101000000"
#define TLS_NOT_AFTER "99991231235959"
#define TLS_RSA_EXPONENT 65537

enum tls_library {
	TLS_MBEDTLS,
	TLS_OPENSSL
};
enum tls_version {
	TLS_1_2,
	TLS_1_3,
	TLS_VERSIONS
};
enum tls_role {
	TLS_CLIENT,
	TLS_SERVER,
	TLS_ROLES
};
enum tls_direction {
	TLS_ENCRYPT,
	TLS_DECRYPT,
	TLS_DIRECTIONS
};
enum tls_key {
	TLS_NO_KEY,
	TLS_RSA_KEY,
	TLS_EC_KEY,
	TLS_KEYS
};
enum tls_agreement {
	TLS_NO_AGREEMENT,
	TLS_STATIC_ECDH,
	TLS_ECDHE,
	TLS_DHE
};

enum tls_group_family {
	TLS_ECDH,
	TLS_DH,
	TLS_KEM /* ML-KEM, alone or in a hybrid */
};

enum tls_service {
	TLS_FORWARD_SECRECY = 1 << 0,
	TLS_CERTIFICATE = 1 << 1,
	TLS_PSK = 1 << 2,
};

struct tls_key_exchange {
	const char *name;
	bool psk;
	enum tls_key key; /* in the server's certificate */
	enum tls_key issuer;
	enum tls_agreement agreement;
	bool is_resumed; /* the PSK is the ticket of an earlier connection */
};

struct tls_group {
	const char *name;
	uint16_t id; /* IANA's; 0 if it has none */
	enum tls_group_family family;
	unsigned int bits; /* 0 for a KEM */
};

struct tls_level {
	const char *name;
	unsigned int cipher_bits, hash_bits;
	unsigned int modulus_bits; /* of RSA and DH */
	const struct tls_group *curve, *dh_group;
	const char *rsa_factors[2]; /* in hexadecimal */
};

struct tls_suite {
	enum tls_version version;
	const struct tls_key_exchange *exchange;
	const struct tls_level *level;
	const struct tls_group *group; /* from --group, or null for the level's */
	enum tls_library library;
};

/* A record cipher that kTLS offers. */
struct tls_cipher {
	const char *name;
	const char *kernel_name;
	unsigned int bits;
	bool is_default; /* for the levels with this key size */
};

extern const struct tls_key_exchange tls_key_exchanges[TLS_KEY_EXCHANGES];
extern const struct tls_group tls_groups[TLS_GROUPS]; /* those that --group accepts */
extern const struct tls_level tls_levels[TLS_LEVELS];
/* As in the paper, the issuer's key has the normal level's size whatever the server's has. */
extern const struct tls_level tls_issuer_level;
extern const struct tls_cipher tls_ciphers[TLS_CIPHERS];

/* The sizes at which record ciphers are measured. */
extern const size_t tls_record_sizes[TLS_RECORD_SIZES];

#define TLS_PLAIN_PSK (&tls_key_exchanges[0])
#define TLS_NORMAL_LEVEL (&tls_levels[1])

/* Each is null-terminated. A service's name is at the index of its bit. */
extern const char *const tls_version_names[], *const tls_role_names[], *const tls_service_names[];
extern const char *const tls_direction_names[], *const tls_library_names[];
extern const char *const tls_key_names[], *const tls_group_family_names[];

unsigned int tls_get_services(const struct tls_key_exchange *exchange);

/* Whether @exchange provides @needs. A certificate without TLS_PSK excludes the PSK exchanges. */
bool tls_provides_services(const struct tls_key_exchange *exchange, unsigned int needs);

/* Whether the server signs, and whether it decrypts a secret that the client chose. */
bool tls_uses_signature(const struct tls_key_exchange *exchange);
bool tls_uses_key_transport(const struct tls_key_exchange *exchange);

/* The reason why the protocol version or the library excludes @suite, or null. */
const char *tls_suite_get_exclusion(const struct tls_suite *suite);

/* IANA's number for the scheme that the server signs with, and the size of its hash. */
uint16_t tls_get_signature_scheme(const struct tls_suite *suite);
unsigned int tls_get_signature_hash_bits(const struct tls_suite *suite);

/* 0 for TLS_NO_KEY. */
unsigned int tls_get_key_bits(const struct tls_level *level, enum tls_key key);

/* The group of the suite's key agreement, if it has one. */
const struct tls_group *tls_get_group(const struct tls_suite *suite);

#endif
