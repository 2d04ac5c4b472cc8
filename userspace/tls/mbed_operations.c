// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The cryptography of a connection, each operation on its own and called as the handshake calls it.
 * A client's operations start from a certificate that it has just parsed: values that the library
 * caches in a key would reduce their measured cost.
 */
#include "tls/mbed.h"

#include <errno.h>
#include <mbedtls/ecdh.h>

#define PREMASTER_BYTES 48

struct buffer {
	size_t length;
	unsigned char bytes[MBED_MAX_VALUE_BYTES + 8];
};

typedef int certificate_operation(struct tls_trial *trial, struct mbed_identity *server,
				  mbedtls_x509_crt *received);

static int run_with_certificate(struct tls_trial *trial, certificate_operation *operation)
{
	struct mbed_identity *server = mbed_get_identity(&trial->task->suite);
	mbedtls_x509_crt received;
	int result;

	if (!server)
		return -EIO;
	mbedtls_x509_crt_init(&received);
	result = mbedtls_x509_crt_parse_der(&received, server->certificate.raw.p,
					    server->certificate.raw.len);
	result = result ?: operation(trial, server, &received);
	mbedtls_x509_crt_free(&received);
	return mbed_check_result(result, "the operation failed");
}

static int verify_chain(struct tls_trial *trial, struct mbed_identity *server,
			mbedtls_x509_crt *received)
{
	return METERED(trial, TLS_CLIENT, mbed_verify_certificate(received, &server->issuer));
}

int mbed_run_chain(struct tls_trial *trial)
{
	return run_with_certificate(trial, verify_chain);
}

static int sign_hash(const struct tls_suite *suite, mbedtls_pk_context *key,
		     const struct buffer *hash, struct buffer *signature)
{
#if MBED_TLS_1_3
	if (suite->version == TLS_1_3 && suite->exchange->key == TLS_RSA_KEY)
		return mbedtls_pk_sign_ext(MBEDTLS_PK_RSASSA_PSS, key,
					   mbed_get_signature_hash(suite), hash->bytes,
					   hash->length, signature->bytes, sizeof(signature->bytes),
					   &signature->length, MBED_RANDOM);
#endif
	return mbedtls_pk_sign(key, mbed_get_signature_hash(suite), hash->bytes, hash->length,
			       signature->bytes,
			       SINCE_3(sizeof(signature->bytes)) & signature->length, MBED_RANDOM);
}

static int verify_hash(const struct tls_suite *suite, mbedtls_pk_context *key,
		       const struct buffer *hash, const struct buffer *signature)
{
	mbedtls_md_type_t digest = mbed_get_signature_hash(suite);
	mbedtls_pk_rsassa_pss_options pss = { digest, (int)hash->length };

	if (suite->version == TLS_1_3 && suite->exchange->key == TLS_RSA_KEY)
		return mbedtls_pk_verify_ext(MBEDTLS_PK_RSASSA_PSS, &pss, key, digest, hash->bytes,
					     hash->length, signature->bytes, signature->length);
	return mbedtls_pk_verify(key, digest, hash->bytes, hash->length, signature->bytes,
				 signature->length);
}

static int sign_and_verify(struct tls_trial *trial, struct mbed_identity *server,
			   mbedtls_x509_crt *received)
{
	const struct tls_suite *suite = &trial->task->suite;
	struct buffer hash = { tls_get_signature_hash_bits(suite) / 8 }, signature = {};
	int result = mbed_generate_random(nullptr, hash.bytes, hash.length);

	result = result ?:
			  METERED(trial, TLS_SERVER,
				  sign_hash(suite, &server->key, &hash, &signature));
	return result ?:
			METERED(trial, TLS_CLIENT,
				verify_hash(suite, &received->pk, &hash, &signature));
}

int mbed_run_signature(struct tls_trial *trial)
{
	return run_with_certificate(trial, sign_and_verify);
}

static int encrypt_secret(mbedtls_pk_context *key, struct buffer *ciphertext)
{
	unsigned char secret[PREMASTER_BYTES];
	int result = mbed_generate_random(nullptr, secret, sizeof(secret));

	return result ?:
			mbedtls_pk_encrypt(key, secret, sizeof(secret), ciphertext->bytes,
					   &ciphertext->length, sizeof(ciphertext->bytes),
					   MBED_RANDOM);
}

static int decrypt_secret(mbedtls_pk_context *key, const struct buffer *ciphertext)
{
	unsigned char secret[PREMASTER_BYTES];
	size_t length;

	return mbedtls_pk_decrypt(key, ciphertext->bytes, ciphertext->length, secret, &length,
				  sizeof(secret), MBED_RANDOM);
}

static int transport_secret(struct tls_trial *trial, struct mbed_identity *server,
			    mbedtls_x509_crt *received)
{
	struct buffer ciphertext = {};
	int result = METERED(trial, TLS_CLIENT, encrypt_secret(&received->pk, &ciphertext));

	return result ?: METERED(trial, TLS_SERVER, decrypt_secret(&server->key, &ciphertext));
}

int mbed_run_transport(struct tls_trial *trial)
{
	return run_with_certificate(trial, transport_secret);
}

/* In a key agreement the local public value also serves as the peer's, at the same cost. */
struct agreement {
	const struct tls_suite *suite;
	mbedtls_dhm_context dh;
	mbedtls_ecdh_context ecdh;
#if MBED_TLS_1_3
	psa_key_id_t key;
#endif
	struct buffer public_value, secret;
};

static int dh_generate(struct agreement *state)
{
	int result = mbed_load_dh_group(state->suite->level, &state->dh);

	state->public_value.length = state->suite->level->modulus_bits / 8;
	return result ?:
			mbedtls_dhm_make_public(&state->dh, (int)state->public_value.length,
						state->public_value.bytes,
						state->public_value.length, MBED_RANDOM);
}

static int dh_derive(struct agreement *state)
{
	int result = mbedtls_dhm_read_public(&state->dh, state->public_value.bytes,
					     state->public_value.length);

	return result ?:
			mbedtls_dhm_calc_secret(&state->dh, state->secret.bytes,
						sizeof(state->secret.bytes), &state->secret.length,
						MBED_RANDOM);
}

static int ecdh_generate(struct agreement *state)
{
	int result = mbedtls_ecdh_setup(&state->ecdh, mbed_get_curve(state->suite->level));

	return result ?:
			mbedtls_ecdh_make_public(&state->ecdh, &state->public_value.length,
						 state->public_value.bytes,
						 sizeof(state->public_value.bytes), MBED_RANDOM);
}

static int ecdh_derive(struct agreement *state)
{
	int result = mbedtls_ecdh_read_public(&state->ecdh, state->public_value.bytes,
					      state->public_value.length);

	return result ?:
			mbedtls_ecdh_calc_secret(&state->ecdh, &state->secret.length,
						 state->secret.bytes, sizeof(state->secret.bytes),
						 MBED_RANDOM);
}

#if MBED_TLS_1_3
/* TLS 1.3 uses the PSA interface for both DH and ECDH. */
static int key_share_generate(struct agreement *state)
{
	bool dh = state->suite->exchange->agreement == TLS_DHE;
	psa_key_attributes_t attributes = PSA_KEY_ATTRIBUTES_INIT;

	psa_set_key_usage_flags(&attributes, PSA_KEY_USAGE_DERIVE);
	psa_set_key_algorithm(&attributes, dh ? PSA_ALG_FFDH : PSA_ALG_ECDH);
	psa_set_key_type(&attributes, dh ? PSA_KEY_TYPE_DH_KEY_PAIR(PSA_DH_FAMILY_RFC7919) :
					   PSA_KEY_TYPE_ECC_KEY_PAIR(PSA_ECC_FAMILY_SECP_R1));
	psa_set_key_bits(&attributes, tls_get_group(state->suite)->bits);
	return psa_generate_key(&attributes, &state->key) ?:
		       psa_export_public_key(state->key, state->public_value.bytes,
					     sizeof(state->public_value.bytes),
					     &state->public_value.length);
}

static int key_share_derive(struct agreement *state)
{
	bool dh = state->suite->exchange->agreement == TLS_DHE;
	int result = psa_raw_key_agreement(dh ? PSA_ALG_FFDH : PSA_ALG_ECDH, state->key,
					   state->public_value.bytes, state->public_value.length,
					   state->secret.bytes, sizeof(state->secret.bytes),
					   &state->secret.length);

	psa_destroy_key(state->key);
	return result;
}
#endif

int mbed_run_agreement(struct tls_trial *trial)
{
	struct agreement state = { &trial->task->suite };
	bool dh = state.suite->exchange->agreement == TLS_DHE;
	int (*generate)(struct agreement *) = dh ? dh_generate : ecdh_generate;
	int (*derive)(struct agreement *) = dh ? dh_derive : ecdh_derive;
	int result;

#if MBED_TLS_1_3
	if (state.suite->version == TLS_1_3) {
		generate = key_share_generate;
		derive = key_share_derive;
	}
#endif
	mbedtls_dhm_init(&state.dh);
	mbedtls_ecdh_init(&state.ecdh);
	result = METERED(trial, TLS_GENERATE, generate(&state));
	result = result ?: METERED(trial, TLS_DERIVE, derive(&state));
	mbedtls_dhm_free(&state.dh);
	mbedtls_ecdh_free(&state.ecdh);
	return mbed_check_result(result, "the operation failed");
}

static int crypt_record(void *cipher, const struct tls_record *record, enum tls_direction direction)
{
	size_t size = record->size_bytes, ciphertext_size = size + TLS_RECORD_TAG_BYTES, length;

	if (direction == TLS_ENCRYPT)
		return mbedtls_cipher_auth_encrypt_ext(
			cipher, record->nonce, sizeof(record->nonce), record->header,
			sizeof(record->header), record->plaintext, size, record->ciphertext,
			ciphertext_size, &length, TLS_RECORD_TAG_BYTES);
	return mbedtls_cipher_auth_decrypt_ext(
		cipher, record->nonce, sizeof(record->nonce), record->header,
		sizeof(record->header), record->ciphertext, ciphertext_size, record->plaintext,
		size, &length, TLS_RECORD_TAG_BYTES);
}

int mbed_run_record(struct tls_trial *trial)
{
	const struct tls_cipher *spec = trial->task->cipher;
	mbedtls_cipher_context_t cipher;
	unsigned char key[32];
	int result = mbed_generate_random(nullptr, key, sizeof(key));

	mbedtls_cipher_init(&cipher);
	result = result ?:
			  mbedtls_cipher_setup(&cipher, mbedtls_cipher_info_from_string(spec->name));
	result = result ?: mbedtls_cipher_setkey(&cipher, key, (int)spec->bits, MBEDTLS_ENCRYPT);
	result = result ?: tls_meter_records(trial, crypt_record, &cipher);
	mbedtls_cipher_free(&cipher);
	return mbed_check_result(result, "the operation failed");
}
