/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The interface to a TLS library. */
#ifndef MACCTL_TLS_LIBRARY_H
#define MACCTL_TLS_LIBRARY_H

#include "tls/task.h"

/* The argument of a task function, which adds to @sample. */
struct tls_trial {
	const struct tls_task *task;
	const struct tls_meter_ops *meter;
	struct tls_sample sample;
};

/* Evaluates @call, adds its cost to the trial's reading for @side, and returns its result. */
#define METERED(trial, side, call)                                     \
	({                                                             \
		int metered_result;                                    \
		(trial)->meter->start();                               \
		metered_result = (call);                               \
		(trial)->meter->stop(&(trial)->sample.readings[side]); \
		metered_result;                                        \
	})

/* A function that returns int returns 0, or a negative errno with the error set. */
struct tls_library_ops {
	const char *(*get_name)(void);
	/* Fails if the library lacks something that @plan needs. */
	int (*open)(const struct tls_plan *plan);
	void (*close)(void);
	int (*run_task[TLS_TASK_KINDS])(struct tls_trial *trial);
};

/* Opens the library of @plan. Returns null with the error set. */
const struct tls_library_ops *tls_library_open(const struct tls_plan *plan);

struct tls_record {
	uint8_t *plaintext, *ciphertext; /* the tag follows the ciphertext */
	size_t size_bytes;
	uint8_t nonce[TLS_RECORD_NONCE_BYTES], header[TLS_RECORD_HEADER_BYTES];
};

/* Encrypts or decrypts one record with a library's keyed @cipher. Returns 0 on success. */
typedef int tls_record_function(void *cipher, const struct tls_record *record,
				enum tls_direction direction);

/* Runs the TLS_RECORD_TASK of @trial. Returns the first non-zero result of @crypt. */
int tls_meter_records(struct tls_trial *trial, tls_record_function *crypt, void *cipher);

#endif
