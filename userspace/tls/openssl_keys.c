// SPDX-License-Identifier: GPL-2.0-or-later
/* Keys and certificates. FOR BENCHMARKING ONLY: the RSA keys are public. */
#include "tls/openssl.h"

#include <openssl/core_names.h>
#include <openssl/param_build.h>
#include <openssl/x509v3.h>

/* OpenSSL 3.0 derives none of these from the factors. */
static OSSL_PARAM *compute_rsa_parameters(const char *const *factors)
{
	enum {
		N,
		E,
		D,
		P,
		Q,
		D_MOD_P,
		D_MOD_Q,
		Q_INVERSE,
		COMPONENTS
	};
	static const char *const names[COMPONENTS] = {
		OSSL_PKEY_PARAM_RSA_N,	       OSSL_PKEY_PARAM_RSA_E,
		OSSL_PKEY_PARAM_RSA_D,	       OSSL_PKEY_PARAM_RSA_FACTOR1,
		OSSL_PKEY_PARAM_RSA_FACTOR2,   OSSL_PKEY_PARAM_RSA_EXPONENT1,
		OSSL_PKEY_PARAM_RSA_EXPONENT2, OSSL_PKEY_PARAM_RSA_COEFFICIENT1,
	};
	OSSL_PARAM_BLD *builder = check_allocation(OSSL_PARAM_BLD_new());
	BN_CTX *pool = check_allocation(BN_CTX_new());
	BIGNUM *key[COMPONENTS], *p_minus_1, *q_minus_1, *totient;
	OSSL_PARAM *parameters;
	bool is_valid;

	BN_CTX_start(pool);
	for (size_t i = 0; i < COMPONENTS; i++)
		key[i] = BN_CTX_get(pool);
	p_minus_1 = BN_CTX_get(pool);
	q_minus_1 = BN_CTX_get(pool);
	totient = check_allocation(BN_CTX_get(pool));
	is_valid = BN_hex2bn(&key[P], factors[0]) && BN_hex2bn(&key[Q], factors[1]) &&
		   BN_set_word(key[E], TLS_RSA_EXPONENT) && BN_mul(key[N], key[P], key[Q], pool) &&
		   BN_sub(p_minus_1, key[P], BN_value_one()) &&
		   BN_sub(q_minus_1, key[Q], BN_value_one()) &&
		   BN_mul(totient, p_minus_1, q_minus_1, pool) &&
		   BN_mod_inverse(key[D], key[E], totient, pool) &&
		   BN_mod(key[D_MOD_P], key[D], p_minus_1, pool) &&
		   BN_mod(key[D_MOD_Q], key[D], q_minus_1, pool) &&
		   BN_mod_inverse(key[Q_INVERSE], key[Q], key[P], pool);
	for (size_t i = 0; i < COMPONENTS; i++)
		is_valid = is_valid && OSSL_PARAM_BLD_push_BN(builder, names[i], key[i]);
	parameters = is_valid ? OSSL_PARAM_BLD_to_param(builder) : nullptr;
	OSSL_PARAM_BLD_free(builder);
	BN_CTX_end(pool);
	BN_CTX_free(pool);
	return parameters;
}

static EVP_PKEY *create_rsa_key(const char *const *factors)
{
	auto_openssl(EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_from_name(nullptr, "RSA", nullptr);
	OSSL_PARAM *parameters = compute_rsa_parameters(factors);
	EVP_PKEY *key = nullptr;

	if (parameters && EVP_PKEY_fromdata_init(context) > 0)
		EVP_PKEY_fromdata(context, &key, EVP_PKEY_KEYPAIR, parameters);
	OSSL_PARAM_free(parameters);
	return key;
}

const char *openssl_get_nist_name(const struct tls_group *group)
{
	/* OpenSSL's short name for secp256r1 is prime256v1. */
	return streq(group->name, "secp256r1") ? "P-256" :
						 EC_curve_nid2nist(OBJ_sn2nid(group->name));
}

static EVP_PKEY *create_key(enum tls_key type, const struct tls_level *level)
{
	if (type == TLS_RSA_KEY)
		return create_rsa_key(level->rsa_factors);
	return EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", openssl_get_nist_name(level->curve));
}

static bool set_name(X509 *certificate, int (*set)(X509 *, const X509_NAME *),
		     const char *common_name)
{
	X509_NAME *name = check_allocation(X509_NAME_new());
	bool is_set = X509_NAME_add_entry_by_txt(name, "O", MBSTRING_ASC,
						 (const uint8_t *)TLS_ORGANIZATION, -1, -1, 0) &&
		      X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
						 (const uint8_t *)common_name, -1, -1, 0) &&
		      set(certificate, name);

	X509_NAME_free(name);
	return is_set;
}

/* Returns a parsed copy, which like a certificate from a file has its encoding cached. */
static X509 *issue_certificate(EVP_PKEY *key, EVP_PKEY *issuer_key)
{
	auto_openssl(X509) certificate = check_allocation(X509_new());
	bool is_root = key == issuer_key;
	BASIC_CONSTRAINTS constraints = { .ca = is_root ? UINT8_MAX : 0 };
	bool is_signed =
		key && issuer_key && X509_set_version(certificate, X509_VERSION_3) &&
		ASN1_INTEGER_set(X509_get_serialNumber(certificate), is_root ? 1 : 2) &&
		set_name(certificate, X509_set_issuer_name, TLS_ISSUER_NAME) &&
		set_name(certificate, X509_set_subject_name,
			 is_root ? TLS_ISSUER_NAME : TLS_SERVER_NAME) &&
		ASN1_TIME_set_string_X509(X509_getm_notBefore(certificate), TLS_NOT_BEFORE "Z") &&
		ASN1_TIME_set_string_X509(X509_getm_notAfter(certificate), TLS_NOT_AFTER "Z") &&
		X509_add1_ext_i2d(certificate, NID_basic_constraints, &constraints, is_root, 0) >
			0 &&
		X509_set_pubkey(certificate, key) &&
		X509_sign(certificate, issuer_key, EVP_sha256());

	return is_signed ? X509_dup(certificate) : nullptr;
}

bool openssl_install_identity(const struct tls_suite *suite, SSL_CTX *client, SSL_CTX *server)
{
	/* A resumed handshake sends no certificate, but the one that issues its ticket does. */
	auto_openssl(EVP_PKEY) key = create_key(suite->exchange->key ?: TLS_EC_KEY, suite->level);
	auto_openssl(EVP_PKEY) issuer_key =
		create_key(suite->exchange->issuer ?: TLS_EC_KEY, &tls_issuer_level);
	auto_openssl(X509) root = issue_certificate(issuer_key, issuer_key);
	auto_openssl(X509) certificate = issue_certificate(key, issuer_key);

	return root && certificate && X509_STORE_add_cert(SSL_CTX_get_cert_store(client), root) &&
	       SSL_CTX_use_certificate(server, certificate) && SSL_CTX_use_PrivateKey(server, key);
}
