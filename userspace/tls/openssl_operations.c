// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The cryptography of a connection, each operation on its own and called as libssl calls it: with
 * a new context, and with a peer's key that has just been parsed.
 */
#include "tls/openssl.h"

#include <errno.h>
#include <openssl/rsa.h>

struct buffer {
	size_t length;
	uint8_t bytes[2048];
};

static bool encode_certificate(const X509 *certificate, struct buffer *der)
{
	int length = i2d_X509(certificate, nullptr);

	der->length = length;
	return length > 0 && der->length <= sizeof(der->bytes) &&
	       i2d_X509(certificate, &(uint8_t *){ der->bytes }) == length;
}

static bool parse_certificate(const struct buffer *der, X509 **certificate)
{
	*certificate = d2i_X509(nullptr, &(const uint8_t *){ der->bytes }, (long)der->length);
	return *certificate;
}

static bool verify_chain(SSL_CTX *client, X509 *certificate)
{
	auto_openssl(X509_STORE_CTX) context = check_allocation(X509_STORE_CTX_new());

	return X509_STORE_CTX_init(context, SSL_CTX_get_cert_store(client), certificate, nullptr) &&
	       X509_STORE_CTX_set_default(context, "ssl_server") &&
	       X509_VERIFY_PARAM_set1(X509_STORE_CTX_get0_param(context),
				      SSL_CTX_get0_param(client)) &&
	       X509_verify_cert(context) > 0;
}

/* The local public value also serves as the peer's, at the same cost. */
struct operands {
	const struct tls_suite *suite;
	EVP_PKEY *private_key, *public_key;
	EVP_PKEY_CTX *context;
	uint8_t *key_share;
	size_t key_share_bytes;
	struct buffer hash, message, secret; /* @message is a signature or a KEM's ciphertext */
};

typedef bool operation_step(struct operands *operands);

/* Meters @prepare, which creates the context, together with @execute. Then repeats @execute. */
static bool meter_operation(struct tls_trial *trial, unsigned int side, struct operands *operands,
			    operation_step *prepare, operation_step *execute)
{
	bool has_succeeded = METERED(trial, side, prepare(operands) && execute(operands)) &&
			     METERED(trial, TLS_BARE_SIDE(side), execute(operands));

	EVP_PKEY_CTX_free(operands->context);
	operands->context = nullptr;
	return has_succeeded;
}

static size_t *reset_length(struct buffer *buffer)
{
	buffer->length = sizeof(buffer->bytes);
	return &buffer->length;
}

static bool prepare_signature(struct operands *operands, EVP_PKEY *key, int (*init)(EVP_PKEY_CTX *))
{
	EVP_PKEY_CTX *context = operands->context = EVP_PKEY_CTX_new(key, nullptr);
	unsigned int hash_bits = tls_get_signature_hash_bits(operands->suite);
	const EVP_MD *digest = hash_bits == 256 ? EVP_sha256() :
			       hash_bits == 384 ? EVP_sha384() :
						  EVP_sha512();

	operands->hash.length = hash_bits / 8;
	if (init(context) <= 0 || EVP_PKEY_CTX_set_signature_md(context, digest) <= 0)
		return false;
	return operands->suite->exchange->key != TLS_RSA_KEY ||
	       (EVP_PKEY_CTX_set_rsa_padding(context, RSA_PKCS1_PSS_PADDING) > 0 &&
		EVP_PKEY_CTX_set_rsa_pss_saltlen(context, RSA_PSS_SALTLEN_DIGEST) > 0);
}

static bool prepare_signing(struct operands *operands)
{
	return prepare_signature(operands, operands->private_key, EVP_PKEY_sign_init);
}

static bool sign_hash(struct operands *operands)
{
	return EVP_PKEY_sign(operands->context, operands->message.bytes,
			     reset_length(&operands->message), operands->hash.bytes,
			     operands->hash.length) > 0;
}

static bool prepare_verification(struct operands *operands)
{
	return prepare_signature(operands, operands->public_key, EVP_PKEY_verify_init);
}

static bool verify_hash(struct operands *operands)
{
	return EVP_PKEY_verify(operands->context, operands->message.bytes, operands->message.length,
			       operands->hash.bytes, operands->hash.length) > 0;
}

static bool sign_and_verify(struct tls_trial *trial, EVP_PKEY *private_key, EVP_PKEY *public_key)
{
	struct operands operands = { &trial->task->suite, private_key, public_key };

	arc4random_buf(operands.hash.bytes, EVP_MAX_MD_SIZE);
	return meter_operation(trial, TLS_SERVER, &operands, prepare_signing, sign_hash) &&
	       meter_operation(trial, TLS_CLIENT, &operands, prepare_verification, verify_hash);
}

static bool use_certificate(struct tls_trial *trial, SSL_CTX *client, SSL_CTX *server)
{
	const X509 *certificate = SSL_CTX_get0_certificate(server);
	auto_openssl(X509) received = nullptr;
	struct buffer der;

	if (trial->task->kind == TLS_CERTIFICATE_TASK)
		return METERED(trial, TLS_SERVER, encode_certificate(certificate, &der)) &&
		       METERED(trial, TLS_CLIENT, parse_certificate(&der, &received));
	if (!encode_certificate(certificate, &der) || !parse_certificate(&der, &received))
		return false;
	if (trial->task->kind == TLS_CHAIN_TASK)
		return METERED(trial, TLS_CLIENT, verify_chain(client, received));
	return sign_and_verify(trial, SSL_CTX_get0_privatekey(server), X509_get0_pubkey(received));
}

int openssl_run_certificate_task(struct tls_trial *trial)
{
	struct openssl_peers *peers = openssl_get_peers(&trial->task->suite);

	if (!peers)
		return -EIO;
	return openssl_check_result(
		use_certificate(trial, peers->contexts[TLS_CLIENT], peers->contexts[TLS_SERVER]),
		"the operation failed");
}

/* @init is EVP_PKEY_keygen_init() or EVP_PKEY_paramgen_init(). Returns nullptr on failure. */
static EVP_PKEY_CTX *create_generator(const struct tls_group *group, int (*init)(EVP_PKEY_CTX *))
{
	const char *curve = openssl_get_nist_name(group);
	const char *type = curve ? "EC" : group->family == TLS_DH ? "DH" : group->name;
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(nullptr, type, nullptr);

	if (init(context) > 0 &&
	    (type == group->name || EVP_PKEY_CTX_set_group_name(context, curve ?: group->name) > 0))
		return context;
	EVP_PKEY_CTX_free(context);
	return nullptr;
}

static bool prepare_generation(struct operands *operands)
{
	operands->context = create_generator(tls_get_group(operands->suite), EVP_PKEY_keygen_init);
	return operands->context;
}

/* Keeps and encodes only the first key. */
static bool generate_key(struct operands *operands)
{
	auto_openssl(EVP_PKEY) repeated_key = nullptr;

	if (operands->private_key)
		return EVP_PKEY_generate(operands->context, &repeated_key) > 0;
	if (EVP_PKEY_generate(operands->context, &operands->private_key) > 0)
		operands->key_share_bytes = EVP_PKEY_get1_encoded_public_key(operands->private_key,
									     &operands->key_share);
	return operands->key_share_bytes;
}

static bool parse_key_share(struct operands *operands)
{
	auto_openssl(EVP_PKEY_CTX) generator =
		create_generator(tls_get_group(operands->suite), EVP_PKEY_paramgen_init);

	return generator && EVP_PKEY_generate(generator, &operands->public_key) > 0 &&
	       EVP_PKEY_set1_encoded_public_key(operands->public_key, operands->key_share,
						operands->key_share_bytes) > 0;
}

static bool prepare_derivation(struct operands *operands)
{
	operands->context = EVP_PKEY_CTX_new(operands->private_key, nullptr);
	return parse_key_share(operands) && EVP_PKEY_derive_init(operands->context) > 0 &&
	       EVP_PKEY_derive_set_peer(operands->context, operands->public_key) > 0;
}

static bool derive_secret(struct operands *operands)
{
	return EVP_PKEY_derive(operands->context, operands->secret.bytes,
			       reset_length(&operands->secret)) > 0;
}

static bool prepare_encapsulation(struct operands *operands)
{
	if (!parse_key_share(operands))
		return false;
	operands->context = EVP_PKEY_CTX_new(operands->public_key, nullptr);
	return EVP_PKEY_encapsulate_init(operands->context, nullptr) > 0;
}

static bool encapsulate_secret(struct operands *operands)
{
	return EVP_PKEY_encapsulate(operands->context, operands->message.bytes,
				    reset_length(&operands->message), operands->secret.bytes,
				    reset_length(&operands->secret)) > 0;
}

static bool prepare_decapsulation(struct operands *operands)
{
	operands->context = EVP_PKEY_CTX_new(operands->private_key, nullptr);
	return EVP_PKEY_decapsulate_init(operands->context, nullptr) > 0;
}

static bool decapsulate_secret(struct operands *operands)
{
	return EVP_PKEY_decapsulate(operands->context, operands->secret.bytes,
				    reset_length(&operands->secret), operands->message.bytes,
				    operands->message.length) > 0;
}

static bool agree_on_secret(struct tls_trial *trial, struct operands *operands)
{
	if (!meter_operation(trial, TLS_GENERATE, operands, prepare_generation, generate_key))
		return false;
	if (tls_get_group(operands->suite)->family != TLS_KEM)
		return meter_operation(trial, TLS_DERIVE, operands, prepare_derivation,
				       derive_secret);
	return meter_operation(trial, TLS_ENCAPSULATE, operands, prepare_encapsulation,
			       encapsulate_secret) &&
	       meter_operation(trial, TLS_DERIVE, operands, prepare_decapsulation,
			       decapsulate_secret);
}

int openssl_run_agreement(struct tls_trial *trial)
{
	struct operands operands = { &trial->task->suite };
	bool has_secret = agree_on_secret(trial, &operands);

	OPENSSL_free(operands.key_share);
	EVP_PKEY_free(operands.private_key);
	EVP_PKEY_free(operands.public_key);
	return openssl_check_result(has_secret, "the operation failed");
}

static bool is_ccm(const EVP_CIPHER_CTX *context)
{
	return EVP_CIPHER_CTX_get_mode(context) == EVP_CIPH_CCM_MODE;
}

static bool control_tag(EVP_CIPHER_CTX *context, int command, uint8_t *tag)
{
	return EVP_CIPHER_CTX_ctrl(context, command, TLS_RECORD_TAG_BYTES, tag) > 0;
}

static int crypt_record(void *contexts, const struct tls_record *record,
			enum tls_direction direction)
{
	EVP_CIPHER_CTX *context = ((EVP_CIPHER_CTX **)contexts)[direction];
	bool encrypts = direction == TLS_ENCRYPT;
	uint8_t *input = encrypts ? record->plaintext : record->ciphertext;
	uint8_t *output = encrypts ? record->ciphertext : record->plaintext;
	uint8_t *tag = record->ciphertext + record->size_bytes;
	int size_bytes = (int)record->size_bytes, length;
	bool has_succeeded =
		EVP_CipherInit_ex2(context, nullptr, nullptr, record->nonce, encrypts, nullptr) &&
		(encrypts || control_tag(context, EVP_CTRL_AEAD_SET_TAG, tag)) &&
		(!is_ccm(context) ||
		 EVP_CipherUpdate(context, nullptr, &length, nullptr, size_bytes)) &&
		EVP_CipherUpdate(context, nullptr, &length, record->header,
				 sizeof(record->header)) &&
		EVP_CipherUpdate(context, output, &length, input, size_bytes) &&
		EVP_CipherFinal_ex(context, output + length, &length) &&
		(!encrypts || control_tag(context, EVP_CTRL_AEAD_GET_TAG, tag));

	return openssl_check_result(has_succeeded, tls_direction_names[direction]);
}

static bool init_cipher(EVP_CIPHER_CTX *context, const EVP_CIPHER *cipher, bool encrypts)
{
	static const uint8_t key[EVP_MAX_KEY_LENGTH] = "FOR BENCHMARKING ONLY";

	return EVP_CipherInit_ex2(context, cipher, nullptr, nullptr, encrypts, nullptr) &&
	       EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_IVLEN, TLS_RECORD_NONCE_BYTES,
				   nullptr) > 0 &&
	       (!is_ccm(context) || control_tag(context, EVP_CTRL_AEAD_SET_TAG, nullptr)) &&
	       EVP_CipherInit_ex2(context, nullptr, key, nullptr, encrypts, nullptr);
}

int openssl_run_record(struct tls_trial *trial)
{
	const char *name = trial->task->cipher->name;
	auto_openssl(EVP_CIPHER) cipher = EVP_CIPHER_fetch(nullptr, name, nullptr);
	auto_openssl(EVP_CIPHER_CTX) encryptor = check_allocation(EVP_CIPHER_CTX_new());
	auto_openssl(EVP_CIPHER_CTX) decryptor = check_allocation(EVP_CIPHER_CTX_new());
	bool is_keyed = cipher && init_cipher(encryptor, cipher, true) &&
			init_cipher(decryptor, cipher, false);

	return openssl_check_result(is_keyed, name) ?:
		       tls_meter_records(trial, crypt_record,
					 (EVP_CIPHER_CTX *[]){ encryptor, decryptor });
}
