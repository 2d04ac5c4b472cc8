// SPDX-License-Identifier: GPL-2.0-or-later
#include "tls/openssl.h"

#include <errno.h>
#include <openssl/err.h>

int openssl_check_result(bool has_succeeded, const char *action)
{
	const char *reason;

	if (has_succeeded)
		return 0;
	reason = ERR_reason_error_string(ERR_peek_last_error());
	ERR_clear_error();
	return error_set(-EIO, "%s: %s", action, reason ?: "OpenSSL gives no reason");
}

static const char *get_name(void)
{
	static char name[32];

	snprintf(name, sizeof(name), "OpenSSL %s", OpenSSL_version(OPENSSL_VERSION_STRING));
	return name;
}

static int open_library(const struct tls_plan *plan)
{
	/* The system's openssl.cnf could select other providers, groups or protocol options. */
	bool is_initialized = OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
	auto_openssl(SSL_CTX) context = is_initialized ? SSL_CTX_new(TLS_method()) : nullptr;

	if (openssl_check_result(context, "initializing OpenSSL"))
		return -EIO;
	tls_for_each_suite(suite, plan) {
		const struct tls_group *group = tls_get_group(suite);

		if (!SSL_CTX_set1_groups_list(context, group->name))
			return error_set(-ENOSYS, "%s has no group %s%s", get_name(), group->name,
					 group->family == TLS_KEM ? ": ML-KEM needs OpenSSL 3.5" :
								    "");
	}
	return 0;
}

const struct tls_library_ops openssl_library = {
	.get_name = get_name,
	.open = open_library,
	.close = openssl_free_peers,
	.run_task = {
		[TLS_HANDSHAKE_TASK] = openssl_run_handshake,
		[TLS_CERTIFICATE_TASK] = openssl_run_certificate_task,
		[TLS_CHAIN_TASK] = openssl_run_certificate_task,
		[TLS_SIGNATURE_TASK] = openssl_run_certificate_task,
		[TLS_AGREEMENT_TASK] = openssl_run_agreement,
		[TLS_RECORD_TASK] = openssl_run_record,
	},
};
