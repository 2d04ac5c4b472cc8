// SPDX-License-Identifier: GPL-2.0-or-later
#include "tls/negotiation.h"

#include <errno.h>

enum {
	HANDSHAKE_RECORD = 22,
	SERVER_HELLO = 2,
	SERVER_KEY_EXCHANGE = 12,
	PRE_SHARED_KEY = 41,
	SUPPORTED_VERSIONS = 43,
	KEY_SHARE = 51,
	RANDOM_BYTES = 32,
	VERSION_1_2 = 0x0303,
};

/* A read past the end returns zeros, so a truncated message fails the comparison. */
struct cursor {
	const uint8_t *data;
	size_t remaining;
};

static struct cursor read_bytes(struct cursor *cursor, size_t length)
{
	struct cursor field = { cursor->data,
				length <= cursor->remaining ? length : cursor->remaining };

	cursor->data += field.remaining;
	cursor->remaining -= field.remaining;
	return field;
}

static uint32_t read_integer(struct cursor *cursor, size_t length)
{
	struct cursor field = read_bytes(cursor, length);
	uint32_t number = 0;

	for (size_t i = 0; field.remaining == length && i < length; i++)
		number = number << 8 | field.data[i];
	return number;
}

static struct cursor read_vector(struct cursor *cursor, size_t length_bytes)
{
	return read_bytes(cursor, read_integer(cursor, length_bytes));
}

static void parse_server_hello(struct cursor hello, struct tls_server_flight *flight)
{
	struct cursor extensions;

	flight->version = read_integer(&hello, 2);
	read_bytes(&hello, RANDOM_BYTES);
	read_vector(&hello, 1); /* session */
	flight->suite_id = read_integer(&hello, 2);
	read_bytes(&hello, 1); /* compression */
	for (extensions = read_vector(&hello, 2); extensions.remaining;) {
		uint32_t type = read_integer(&extensions, 2);
		struct cursor body = read_vector(&extensions, 2);

		if (type == SUPPORTED_VERSIONS)
			flight->version = read_integer(&body, 2);
		else if (type == KEY_SHARE)
			flight->group_id = read_integer(&body, 2);
		else if (type == PRE_SHARED_KEY)
			flight->accepts_psk = true;
	}
}

static void parse_key_exchange(struct cursor message, const struct tls_key_exchange *exchange,
			       struct tls_server_flight *flight)
{
	if (exchange->psk)
		read_vector(&message, 2); /* hint */
	if (exchange->agreement == TLS_DHE) {
		flight->prime_bits = read_vector(&message, 2).remaining * 8;
		read_vector(&message, 2); /* generator */
		read_vector(&message, 2); /* public value */
	} else {
		read_bytes(&message, 1); /* "named curve" */
		flight->group_id = read_integer(&message, 2);
		read_vector(&message, 1); /* public value */
	}
	flight->signature_scheme = read_integer(&message, 2);
}

int tls_parse_server_flight(const uint8_t *bytes, size_t length,
			    const struct tls_key_exchange *exchange,
			    struct tls_server_flight *flight)
{
	struct cursor stream = { bytes, length };

	*flight = (struct tls_server_flight){};
	/* From the first record of another type on, the messages are encrypted. */
	while (read_integer(&stream, 1) == HANDSHAKE_RECORD) {
		struct cursor record;

		read_bytes(&stream, 2); /* version */
		for (record = read_vector(&stream, 2); record.remaining;) {
			uint32_t type = read_integer(&record, 1);
			struct cursor message = read_vector(&record, 3);

			if (type == SERVER_HELLO)
				parse_server_hello(message, flight);
			else if (type == SERVER_KEY_EXCHANGE)
				parse_key_exchange(message, exchange, flight);
		}
	}
	return flight->suite_id ? 0 : error_set(-EPROTO, "the server sent no ServerHello");
}

int tls_check_server_flight(const struct tls_server_flight *flight, const struct tls_suite *suite,
			    uint16_t suite_id)
{
	const struct tls_level *level = suite->level;
	enum tls_agreement agreement = suite->exchange->agreement;
	bool is_tls_1_2 = suite->version == TLS_1_2;
	bool names_group = agreement == TLS_ECDHE || (agreement == TLS_DHE && !is_tls_1_2);
	const struct {
		const char *name;
		unsigned int actual, expected;
	} parameters[] = {
		{ "version", flight->version, VERSION_1_2 + suite->version },
		{ "cipher suite", flight->suite_id, suite_id },
		{ "group", flight->group_id, names_group ? tls_get_group(suite)->id : 0 },
		{ "PSK count", flight->accepts_psk, !is_tls_1_2 && suite->exchange->psk },
		{ "DH prime size", flight->prime_bits,
		  agreement == TLS_DHE && is_tls_1_2 ? level->modulus_bits : 0 },
		{ "signature scheme", flight->signature_scheme,
		  is_tls_1_2 && tls_uses_signature(suite->exchange) ?
			  tls_get_signature_scheme(suite) :
			  0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(parameters); i++) {
		if (parameters[i].actual != parameters[i].expected)
			return error_set(-EPROTO, "the negotiated %s is %u, expected %u",
					 parameters[i].name, parameters[i].actual,
					 parameters[i].expected);
	}
	return 0;
}
