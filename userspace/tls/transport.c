// SPDX-License-Identifier: GPL-2.0-or-later
#include "tls/transport.h"

#include <errno.h>
#include <sys/param.h>

#include "tls/negotiation.h"

size_t tls_socket_send(struct tls_socket *socket, const void *bytes, size_t length)
{
	if (length > sizeof(socket->send_buffer) - socket->sent_bytes)
		return 0;
	memcpy(socket->send_buffer + socket->sent_bytes, bytes, length);
	socket->sent_bytes += length;
	return length;
}

size_t tls_socket_receive(struct tls_socket *socket, void *bytes, size_t length)
{
	length = MIN(length, socket->peer->sent_bytes - socket->received_bytes);
	memcpy(bytes, socket->peer->send_buffer + socket->received_bytes, length);
	socket->received_bytes += length;
	return length;
}

int tls_complete_handshake(struct tls_trial *trial, int (*advance)(void *, enum tls_role),
			   void *connection)
{
	int status[TLS_ROLES] = {};

	for (int step = 0; step < TLS_MAX_STEPS; step++) {
		enum tls_role role = step % TLS_ROLES;

		if (!status[role])
			status[role] = METERED(trial, role, advance(connection, role));
		if (status[role] < 0)
			return status[role];
		if (status[TLS_CLIENT] && status[TLS_SERVER])
			return 0;
	}
	return error_set(-EPROTO, "the handshake is incomplete after %d steps", TLS_MAX_STEPS);
}

int tls_check_handshake(struct tls_trial *trial, const struct tls_socket *server,
			struct tls_outcome outcome)
{
	const struct tls_suite *suite = &trial->task->suite;
	size_t expected_bits = tls_get_key_bits(suite->level, suite->exchange->key);
	struct tls_sample *sample = &trial->sample;
	struct tls_server_flight flight;

	if (tls_parse_server_flight(server->send_buffer, server->sent_bytes, suite->exchange,
				    &flight) ||
	    tls_check_server_flight(&flight, suite, outcome.expected_suite_id))
		return -EPROTO;
	if (outcome.key_bits != expected_bits)
		return error_set(-EPROTO, "the client verified a key of %zu bits, expected %zu",
				 outcome.key_bits, expected_bits);
	snprintf(sample->suite_name, sizeof(sample->suite_name), "%s", outcome.suite_name);
	sample->sent_bytes[TLS_CLIENT] = server->peer->sent_bytes;
	sample->sent_bytes[TLS_SERVER] = server->sent_bytes;
	return 0;
}
