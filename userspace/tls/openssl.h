/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files that call OpenSSL share. They implement TLS 1.3 only. */
#ifndef MACCTL_TLS_OPENSSL_H
#define MACCTL_TLS_OPENSSL_H

#include <openssl/ssl.h>

#include "tls/library.h"

/* auto_openssl(X509) declares an "X509 *" that is freed at the end of its scope. */
#define auto_openssl(type) [[gnu::cleanup(cleanup_##type)]] type *
#define DEFINE_CLEANUP(type)                             \
	static inline void cleanup_##type(type **object) \
	{                                                \
		type##_free(*object);                    \
	}
/* NOLINTBEGIN(bugprone-macro-parentheses) */
DEFINE_CLEANUP(EVP_CIPHER)
DEFINE_CLEANUP(EVP_CIPHER_CTX)
DEFINE_CLEANUP(EVP_PKEY)
DEFINE_CLEANUP(EVP_PKEY_CTX)
DEFINE_CLEANUP(SSL)
DEFINE_CLEANUP(SSL_CTX)
DEFINE_CLEANUP(X509)
DEFINE_CLEANUP(X509_STORE_CTX)
/* NOLINTEND(bugprone-macro-parentheses) */

extern const struct tls_library_ops openssl_library;

/* Returns 0 if @has_succeeded, or else a negative errno with OpenSSL's reason as the error. */
int openssl_check_result(bool has_succeeded, const char *action);

/* OpenSSL's name for a NIST curve, such as "P-256" for secp256r1; nullptr for another group. */
const char *openssl_get_nist_name(const struct tls_group *group);

/* Gives @server a key and a certificate for @suite, and makes @client trust their issuer. */
bool openssl_install_identity(const struct tls_suite *suite, SSL_CTX *client, SSL_CTX *server);

/* The configuration of a client and a server, which have completed a handshake already. */
struct openssl_peers {
	struct tls_suite suite;
	SSL_CTX *contexts[TLS_ROLES];
	SSL_SESSION *session; /* with the client's latest ticket */
};

/* Created on first use, and valid until the next call. Returns nullptr with the error set. */
struct openssl_peers *openssl_get_peers(const struct tls_suite *suite);
void openssl_free_peers(void);

/* The members of tls_library_ops.run_task. */
int openssl_run_handshake(struct tls_trial *trial);
int openssl_run_certificate_task(struct tls_trial *trial);
int openssl_run_agreement(struct tls_trial *trial);
int openssl_run_record(struct tls_trial *trial);

#endif
