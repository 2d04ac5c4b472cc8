/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A handshake between a client and a server in this process, over memory, with any library. */
#ifndef MACCTL_TLS_TRANSPORT_H
#define MACCTL_TLS_TRANSPORT_H

#include "tls/library.h"

#define TLS_MAX_STEPS 64 /* far more than any handshake has */

/* One end of the connection. It keeps all that it has sent. */
struct tls_socket {
	struct tls_socket *peer;
	size_t sent_bytes, received_bytes;
	uint8_t send_buffer[8192];
};

/* These return the number of bytes copied: 0 if the buffer is full, or nothing is to be read. */
size_t tls_socket_send(struct tls_socket *socket, const void *bytes, size_t length);
size_t tls_socket_receive(struct tls_socket *socket, void *bytes, size_t length);

/*
 * Meters @advance for each role in turn until both are done. It runs until it needs input from the
 * peer, and returns 0; or 1 when its handshake is complete; or a negative errno with the error set.
 */
int tls_complete_handshake(struct tls_trial *trial, int (*advance)(void *, enum tls_role),
			   void *connection);

/* What the library reports after a handshake. */
struct tls_outcome {
	const char *suite_name;
	uint16_t expected_suite_id;
	size_t key_bits; /* in the certificate that the client verified; 0 for none */
};

/* Fails unless the handshake was the trial's. Otherwise describes it in the trial's sample. */
int tls_check_handshake(struct tls_trial *trial, const struct tls_socket *server,
			struct tls_outcome outcome);

#endif
