// SPDX-License-Identifier: GPL-2.0-or-later
#include "tls/mbed.h"

#include <errno.h>
#include <mbedtls/ctr_drbg.h>
#include <mbedtls/error.h>

static mbedtls_ctr_drbg_context generator;

/* Nothing here is secret, and a fixed seed makes runs repeatable. */
static int get_zero_entropy(void *unused, unsigned char *bytes, size_t length)
{
	memset(bytes, 0, length);
	return 0;
}

int mbed_generate_random(void *unused, unsigned char *bytes, size_t length)
{
	return mbedtls_ctr_drbg_random(&generator, bytes, length);
}

int mbed_check_result(int result, const char *action)
{
	char text[200];

	if (!result)
		return 0;
	mbedtls_strerror(result, text, sizeof(text));
	return error_set(-EIO, "%s: %s (%d)", action, text, result);
}

static const char *get_name(void)
{
	static char name[32];

	mbedtls_version_get_string_full(name);
	return name;
}

static int open_library(const struct tls_plan *plan)
{
	tls_for_each_suite(suite, plan) {
		if (suite->version == TLS_1_3 && !MBED_TLS_1_3)
			return error_set(
				-ENOSYS,
				"%s has no TLS 1.3: use --library openssl, or build macctl with mbedTLS 3.6",
				get_name());
	}
#if MBED_TLS_1_3
	if (mbed_check_result(psa_crypto_init(), "psa_crypto_init"))
		return -EIO;
#endif
	mbedtls_ctr_drbg_init(&generator);
	return mbed_check_result(
		mbedtls_ctr_drbg_seed(&generator, get_zero_entropy, nullptr, nullptr, 0),
		"seeding the DRBG");
}

static void close_library(void)
{
	mbed_free_identities();
	mbedtls_ctr_drbg_free(&generator);
#if MBED_TLS_1_3
	mbedtls_psa_crypto_free();
#endif
}

const struct tls_library_ops mbed_library = {
	.get_name = get_name,
	.open = open_library,
	.close = close_library,
	.run_task = {
		[TLS_HANDSHAKE_TASK] = mbed_run_handshake,
		[TLS_CERTIFICATE_TASK] = mbed_run_certificate,
		[TLS_CHAIN_TASK] = mbed_run_chain,
		[TLS_SIGNATURE_TASK] = mbed_run_signature,
		[TLS_TRANSPORT_TASK] = mbed_run_transport,
		[TLS_AGREEMENT_TASK] = mbed_run_agreement,
		[TLS_RECORD_TASK] = mbed_run_record,
	},
};
