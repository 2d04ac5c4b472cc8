/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How each template lays out its key, nonce and associated data, and the sizes protocols use. */
#ifndef MACCTL_MEASURE_CONVENTION_H
#define MACCTL_MEASURE_CONVENTION_H

#include "kernel/query.h"

enum nonce_format {
	NONCE_PLAIN,
	NONCE_VMAC,	 /* up to 16 bytes, padded with leading zeros */
	NONCE_CCM,	 /* 7 to 13 bytes, inside a 16-byte counter block */
	NONCE_CHACHA_64, /* the last 8 of 12 bytes, of which the first 4 are zero */
};

struct convention {
	uint32_t salt_bytes;   /* that follow the key */
	uint32_t header_bytes; /* that precede the payload: associated data, or a MAC's nonce */
	uint32_t esn_bytes;    /* that extended sequence numbers add to the header */
	uint32_t tag_bytes;
	bool takes_any_header; /* an AEAD that is not specific to ESP or Kerberos */
	bool generates_iv;     /* so its output is random */
	bool has_mac_key;      /* the key is an rtattr header, the MAC's key, then the cipher's */
	enum nonce_format nonce_format;
};

struct convention convention_get(const struct driver *driver);

#endif
