// SPDX-License-Identifier: GPL-2.0-or-later
#include "tls/library.h"

/* Weak, because build.mk omits the files of a library that is not installed. */
[[gnu::weak]] extern const struct tls_library_ops mbed_library, openssl_library;

const struct tls_library_ops *tls_library_open(const struct tls_plan *plan)
{
	const struct {
		const struct tls_library_ops *ops;
		const char *requirement;
	} libraries[] = {
		[TLS_MBEDTLS] = { &mbed_library, "mbedTLS 2.28 or 3.6 (Debian: libmbedtls-dev)" },
		[TLS_OPENSSL] = { &openssl_library, "OpenSSL 3 (Debian: libssl-dev)" },
	};
	auto library = &libraries[plan->library];

	if (!library->ops)
		return error_set(nullptr,
				 "this macctl was built without %s: install it and run make again",
				 library->requirement);
	return library->ops->open(plan) ? nullptr : library->ops;
}

static int crypt_batch(tls_record_function *crypt, void *cipher, const struct tls_record *record,
		       enum tls_direction direction)
{
	int err = 0;

	for (size_t i = 0; i < TLS_MAX_RECORD_BYTES / record->size_bytes && !err; i++)
		err = crypt(cipher, record, direction);
	return err;
}

/* A small record costs less than the meter's overhead, so records are metered in batches. */
int tls_meter_records(struct tls_trial *trial, tls_record_function *crypt, void *cipher)
{
	size_t size_bytes = trial->task->size_bytes;
	autofree uint8_t *memory = xcalloc(2 * size_bytes + TLS_RECORD_TAG_BYTES, 1);
	const struct tls_record record = { memory, memory + size_bytes, size_bytes };
	int err = METERED(trial, TLS_ENCRYPT, crypt_batch(crypt, cipher, &record, TLS_ENCRYPT));

	trial->sample.run_count += TLS_MAX_RECORD_BYTES / size_bytes - 1;
	return err ?: METERED(trial, TLS_DECRYPT, crypt_batch(crypt, cipher, &record, TLS_DECRYPT));
}
