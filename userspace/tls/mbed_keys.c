// SPDX-License-Identifier: GPL-2.0-or-later
/* Keys, certificates and groups. FOR BENCHMARKING ONLY: every private key here is public. */
#include "tls/mbed.h"

#define ISSUER_SUBJECT "O=" TLS_ORGANIZATION ",CN=" TLS_ISSUER_NAME
#define SERVER_SUBJECT "O=" TLS_ORGANIZATION ",CN=" TLS_SERVER_NAME

/* RFC 2409's second group: RFC 7919 has none of 1024 bits. */
#define OAKLEY_1024_PRIME                                                                        \
	"FFFFFFFFFFFFFFFFC90FDAA22168C234C4C6628B80DC1CD129024E088A67CC74020BBEA63B139B22514A08" \
	"798E3404DDEF9519B3CD3A431B302B0A6DF25F14374FE1356D6D51C245E485B576625E7EC6F44C42E9A637" \
	"ED6B0BFF5CB6F406B7EDEE386BFB5A899FA5AE9F24117C4B1FE649286651ECE65381FFFFFFFFFFFFFFFF"

const mbedtls_x509_crt_profile mbed_profile = {
	.allowed_mds = MBEDTLS_X509_ID_FLAG(MBEDTLS_MD_SHA256),
	.allowed_pks = UINT32_MAX,
	.allowed_curves = UINT32_MAX,
	.rsa_min_bitlen = 1024,
};

/* By level, key type and issuer key type. */
static struct mbed_identity *identities[TLS_LEVELS * TLS_KEYS * TLS_KEYS];

mbedtls_ecp_group_id mbed_get_curve(const struct tls_level *level)
{
	const mbedtls_ecp_curve_info *curve = mbedtls_ecp_curve_info_from_tls_id(level->curve->id);

	return curve ? curve->grp_id : MBEDTLS_ECP_DP_NONE;
}

mbedtls_md_type_t mbed_get_signature_hash(const struct tls_suite *suite)
{
	unsigned int bits = tls_get_signature_hash_bits(suite);

	return bits == 256 ? MBEDTLS_MD_SHA256 :
	       bits == 384 ? MBEDTLS_MD_SHA384 :
			     MBEDTLS_MD_SHA512;
}

int mbed_load_dh_group(const struct tls_level *level, mbedtls_dhm_context *group)
{
	static const unsigned char ffdhe[TLS_LEVELS][MBED_MAX_VALUE_BYTES] = {
		[1] = MBEDTLS_DHM_RFC7919_FFDHE2048_P_BIN,
		[2] = MBEDTLS_DHM_RFC7919_FFDHE4096_P_BIN,
		[3] = MBEDTLS_DHM_RFC7919_FFDHE8192_P_BIN,
	};
	mbedtls_mpi prime, generator;
	int result;

	mbedtls_mpi_init(&prime);
	mbedtls_mpi_init(&generator);
	if (level->dh_group->id)
		result = mbedtls_mpi_read_binary(&prime, ffdhe[level - tls_levels],
						 level->modulus_bits / 8);
	else
		result = mbedtls_mpi_read_string(&prime, 16, OAKLEY_1024_PRIME);
	result = result ?: mbedtls_mpi_lset(&generator, 2);
	result = result ?: mbedtls_dhm_set_group(group, &prime, &generator);
	mbedtls_mpi_free(&prime);
	mbedtls_mpi_free(&generator);
	return result;
}

static int create_rsa_key(mbedtls_pk_context *key, const char *const *factors)
{
	mbedtls_mpi p, q, e;
	int result;

	mbedtls_mpi_init(&p);
	mbedtls_mpi_init(&q);
	mbedtls_mpi_init(&e);
	result = mbedtls_pk_setup(key, mbedtls_pk_info_from_type(MBEDTLS_PK_RSA));
	result = result ?: mbedtls_mpi_read_string(&p, 16, factors[0]);
	result = result ?: mbedtls_mpi_read_string(&q, 16, factors[1]);
	result = result ?: mbedtls_mpi_lset(&e, TLS_RSA_EXPONENT);
	result = result ?: mbedtls_rsa_import(mbedtls_pk_rsa(*key), nullptr, &p, &q, nullptr, &e);
	result = result ?: mbedtls_rsa_complete(mbedtls_pk_rsa(*key));
	mbedtls_mpi_free(&p);
	mbedtls_mpi_free(&q);
	mbedtls_mpi_free(&e);
	return result;
}

static int create_key(mbedtls_pk_context *key, enum tls_key type, const struct tls_level *level)
{
	if (type == TLS_RSA_KEY)
		return create_rsa_key(key, level->rsa_factors);
	return mbedtls_pk_setup(key, mbedtls_pk_info_from_type(MBEDTLS_PK_ECKEY)) ?:
		       mbedtls_ecp_gen_key(mbed_get_curve(level), mbedtls_pk_ec(*key), MBED_RANDOM);
}

/* A key's first use computes its blinding values, which a running server reuses. */
static int warm_up_key(mbedtls_pk_context *key)
{
	unsigned char hash[32] = {}, signature[MBEDTLS_PK_SIGNATURE_MAX_SIZE];
	size_t length;

	return mbedtls_pk_sign(key, MBEDTLS_MD_SHA256, hash, sizeof(hash), signature,
			       SINCE_3(sizeof(signature)) & length, MBED_RANDOM);
}

static int set_serial(mbedtls_x509write_cert *writer, unsigned char serial)
{
#if MBEDTLS_VERSION_NUMBER >= 0x03040000
	return mbedtls_x509write_crt_set_serial_raw(writer, &serial, 1);
#else
	mbedtls_mpi number;
	int result;

	mbedtls_mpi_init(&number);
	result = mbedtls_mpi_lset(&number, serial);
	result = result ?: mbedtls_x509write_crt_set_serial(writer, &number);
	mbedtls_mpi_free(&number);
	return result;
#endif
}

static int issue_certificate(mbedtls_x509_crt *certificate, mbedtls_pk_context *key,
			     mbedtls_pk_context *issuer_key)
{
	bool is_root = key == issuer_key;
	mbedtls_x509write_cert writer;
	unsigned char der[4096];
	int result;

	mbedtls_x509write_crt_init(&writer);
	mbedtls_x509write_crt_set_subject_key(&writer, key);
	mbedtls_x509write_crt_set_issuer_key(&writer, issuer_key);
	mbedtls_x509write_crt_set_md_alg(&writer, MBEDTLS_MD_SHA256);
	result = mbedtls_x509write_crt_set_subject_name(&writer,
							is_root ? ISSUER_SUBJECT : SERVER_SUBJECT);
	result = result ?: mbedtls_x509write_crt_set_issuer_name(&writer, ISSUER_SUBJECT);
	result = result ?: set_serial(&writer, is_root ? 1 : 2);
	result = result ?:
			  mbedtls_x509write_crt_set_validity(&writer, TLS_NOT_BEFORE, TLS_NOT_AFTER);
	result = result ?: mbedtls_x509write_crt_set_basic_constraints(&writer, is_root, -1);
	result = result ?: mbedtls_x509write_crt_der(&writer, der, sizeof(der), MBED_RANDOM);
	mbedtls_x509write_crt_free(&writer);
	if (result < 0)
		return result;
	return mbedtls_x509_crt_parse_der(certificate, der + sizeof(der) - result, result);
}

int mbed_verify_certificate(mbedtls_x509_crt *certificate, mbedtls_x509_crt *issuer)
{
	uint32_t error_flags;

	return mbedtls_x509_crt_verify_with_profile(certificate, issuer, nullptr, &mbed_profile,
						    TLS_SERVER_NAME, &error_flags, nullptr,
						    nullptr);
}

static int init_identity(struct mbed_identity *identity, const struct tls_suite *suite)
{
	mbedtls_pk_context issuer;
	int result;

	mbedtls_pk_init(&issuer);
	result = create_key(&identity->key, suite->exchange->key, suite->level);
	result = result ?: create_key(&issuer, suite->exchange->issuer, &tls_issuer_level);
	result = result ?: warm_up_key(&identity->key);
	result = result ?: issue_certificate(&identity->issuer, &issuer, &issuer);
	result = result ?: issue_certificate(&identity->certificate, &identity->key, &issuer);
	/* The first verification likewise caches values in the issuer's key. */
	result = result ?: mbed_verify_certificate(&identity->certificate, &identity->issuer);
	mbedtls_pk_free(&issuer);
	return result;
}

static void free_identity(struct mbed_identity **identity)
{
	if (!*identity)
		return;
	mbedtls_pk_free(&(*identity)->key);
	mbedtls_x509_crt_free(&(*identity)->certificate);
	mbedtls_x509_crt_free(&(*identity)->issuer);
	free(*identity);
	*identity = nullptr;
}

struct mbed_identity *mbed_get_identity(const struct tls_suite *suite)
{
	size_t key = (suite->level - tls_levels) * TLS_KEYS + suite->exchange->key;
	struct mbed_identity **slot = &identities[key * TLS_KEYS + suite->exchange->issuer];

	if (*slot)
		return *slot;
	*slot = xcalloc(1, sizeof(**slot));
	mbedtls_pk_init(&(*slot)->key);
	mbedtls_x509_crt_init(&(*slot)->certificate);
	mbedtls_x509_crt_init(&(*slot)->issuer);
	if (mbed_check_result(init_identity(*slot, suite),
			      "creating the server's key and certificate"))
		free_identity(slot);
	return *slot;
}

void mbed_free_identities(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(identities); i++)
		free_identity(&identities[i]);
}
