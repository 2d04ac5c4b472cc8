/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The units of measurement, which are whole handshakes and their parts, and their samples. */
#ifndef MACCTL_TLS_TASK_H
#define MACCTL_TLS_TASK_H

#include "stats/estimate.h"
#include "tls/plan.h"

#define TLS_MAX_TERMS 6

/* Each side of a task has its own reading. The sides are the roles, unless stated otherwise. */
#define TLS_MAX_OPERATIONS 3
/* OpenSSL repeats an operation on its prepared context, as "openssl speed" does, on this side. */
#define TLS_BARE_SIDE(side) ((side) + TLS_MAX_OPERATIONS)
#define TLS_SIDES (2 * TLS_MAX_OPERATIONS)

enum tls_task_kind {
	TLS_HANDSHAKE_TASK,
	TLS_CERTIFICATE_TASK, /* the client reads the message, the server writes it */
	TLS_CHAIN_TASK,	      /* the client verifies the certificate; the server's side is 0 */
	TLS_SIGNATURE_TASK,   /* the client verifies, the server signs */
	TLS_TRANSPORT_TASK,   /* the client encrypts a secret, the server decrypts it */
	TLS_AGREEMENT_TASK,   /* the sides are enum tls_agreement_step */
	TLS_RECORD_TASK,      /* the sides are TLS_ENCRYPT and TLS_DECRYPT */
	TLS_TASK_KINDS
};

enum tls_agreement_step {
	TLS_GENERATE,
	TLS_DERIVE,	/* with a KEM, the client's decapsulation */
	TLS_ENCAPSULATE /* all that the server does with a KEM */
};

struct tls_task {
	enum tls_task_kind kind;
	struct tls_suite suite;
	const struct tls_cipher *cipher; /* instead of @suite, for TLS_RECORD_TASK */
	size_t size_bytes;
};

enum tls_part {
	TLS_OVERHEAD,
	TLS_AUTHENTICATION,
	TLS_SECRECY,
	TLS_ADDITIONAL,
	TLS_PARTS
};

/* A term of the cost model: one side of a task, which counts towards a part of a handshake. */
struct tls_term {
	enum tls_part part;
	struct tls_task task;
	unsigned int side;
};

/* It has no pointers, because the callgrind worker sends it through a pipe. */
struct tls_sample {
	struct tls_reading readings[TLS_SIDES]; /* totals over @run_count runs of the task */
	unsigned int run_count;
	char suite_name[64]; /* as the library calls it */
	uint32_t sent_bytes[TLS_ROLES];
	char error[320]; /* empty on success */
};

/* A task's samples. */
struct tls_series {
	struct tls_task task;
	char *name; /* equal for tasks that do the same work, which are measured once */
	struct tls_sample last_sample;
	struct number_list values[TLS_SIDES][TLS_QUANTITIES]; /* the mean per run of each sample */
	size_t sample_count;				      /* 0 after an error */
};
struct tls_series_list ARRAY_OF(struct tls_series);

/*
 * The overhead is the cost of a handshake without public keys. OpenSSL's client always generates a
 * key share, so there the overhead is what the other parts leave of the whole.
 */
static inline bool tls_measures_overhead(const struct tls_suite *suite)
{
	return suite->library != TLS_OPENSSL;
}

/* The cost model: what @role does in a handshake. Returns the number of @terms. */
size_t tls_get_terms(const struct tls_suite *suite, enum tls_role role, struct tls_term *terms);

/* An empty series for each task that @plan needs. */
struct tls_series_list tls_series_list_new(const struct tls_plan *plan);
void tls_series_list_free(struct tls_series_list *list);

/* Null if @task is not in @list. */
struct tls_series *tls_find_series(const struct tls_series_list *list, const struct tls_task *task);
void tls_series_add_sample(struct tls_series *series, const struct tls_sample *sample);
struct estimate tls_series_estimate(const struct tls_series *series, unsigned int side,
				    enum tls_quantity quantity);

#endif
