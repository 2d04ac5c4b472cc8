/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Verifying the negotiated parameters in the server's messages, independently of the library. */
#ifndef MACCTL_TLS_NEGOTIATION_H
#define MACCTL_TLS_NEGOTIATION_H

#include "tls/suite.h"

/* Each is 0 if the messages do not contain it. */
struct tls_server_flight {
	uint16_t version, suite_id, group_id, signature_scheme;
	unsigned int prime_bits; /* of an explicit TLS 1.2 group */
	bool accepts_psk;	 /* in TLS 1.3 */
};

/* @exchange gives the layout of ServerKeyExchange, which the message itself does not. */
int tls_parse_server_flight(const uint8_t *bytes, size_t length,
			    const struct tls_key_exchange *exchange,
			    struct tls_server_flight *flight);

/* Fails, naming the difference, unless @flight shows @suite, whose number is @suite_id. */
int tls_check_server_flight(const struct tls_server_flight *flight, const struct tls_suite *suite,
			    uint16_t suite_id);

#endif
