/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files that call mbedTLS share, and the differences between its versions 2.28 and 3.6. */
#ifndef MACCTL_TLS_MBED_H
#define MACCTL_TLS_MBED_H

/* Only the handshake's state, which identifies the Certificate step, needs this. */
#define MBEDTLS_ALLOW_PRIVATE_ACCESS

#include <mbedtls/dhm.h>
#include <mbedtls/ssl.h>
#include <mbedtls/version.h>

#include "tls/library.h"

#define MBED_3 (MBEDTLS_VERSION_MAJOR >= 3)
#if defined(MBEDTLS_SSL_PROTO_TLS1_3) && MBEDTLS_VERSION_NUMBER >= 0x03060000
#define MBED_TLS_1_3 1
#include <psa/crypto.h>
#else
#define MBED_TLS_1_3 0
#endif

/* An argument that 2.28 does not take, with its comma. */
#if MBED_3
#define SINCE_3(argument) argument,
#else
#define SINCE_3(argument)
#endif

extern const struct tls_library_ops mbed_library;

#define MBED_MAX_VALUE_BYTES 1024 /* of a signature, public value or secret */

/* The two arguments by which mbedTLS takes a random generator. */
#define MBED_RANDOM mbed_generate_random, nullptr
int mbed_generate_random(void *unused, unsigned char *bytes, size_t length);

/* Converts an mbedTLS return code to 0, or a negative errno with the error set. */
int mbed_check_result(int result, const char *action);

/* A server's key and certificate, and the issuer's certificate that its clients trust. */
struct mbed_identity {
	mbedtls_pk_context key;
	mbedtls_x509_crt certificate, issuer;
};

/* Created on first use. Returns null with the error set. */
struct mbed_identity *mbed_get_identity(const struct tls_suite *suite);
void mbed_free_identities(void);

/* Accepts the low level's keys, which the library's default does not. */
extern const mbedtls_x509_crt_profile mbed_profile;
int mbed_verify_certificate(mbedtls_x509_crt *certificate, mbedtls_x509_crt *issuer);

mbedtls_ecp_group_id mbed_get_curve(const struct tls_level *level);
mbedtls_md_type_t mbed_get_signature_hash(const struct tls_suite *suite);
int mbed_load_dh_group(const struct tls_level *level, mbedtls_dhm_context *group);

/* The members of tls_library_ops.run_task. */
int mbed_run_handshake(struct tls_trial *trial);
int mbed_run_certificate(struct tls_trial *trial);
int mbed_run_chain(struct tls_trial *trial);
int mbed_run_signature(struct tls_trial *trial);
int mbed_run_transport(struct tls_trial *trial);
int mbed_run_agreement(struct tls_trial *trial);
int mbed_run_record(struct tls_trial *trial);

#endif
