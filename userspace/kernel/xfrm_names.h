/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The algorithms that the kernel's xfrm requests from the crypto API, and their tag truncation. */
#ifndef MACCTL_KERNEL_XFRM_NAMES_H
#define MACCTL_KERNEL_XFRM_NAMES_H

#include "util/base.h"

#define XFRM_MACS                                                                      \
	"hmac(md5), hmac(sha1), hmac(sha256), hmac(sha384), hmac(sha512), hmac(sm3), " \
	"hmac(rmd160), xcbc(aes), cmac(aes)"
#define XFRM_AEADS \
	"rfc4106(gcm(aes)), rfc4309(ccm(aes)), rfc4543(gcm(aes)), rfc7539esp(chacha20,poly1305)"
#define XFRM_CIPHERS                                                                       \
	"ecb(cipher_null), cbc(des), cbc(des3_ede), cbc(cast5), cbc(blowfish), cbc(aes), " \
	"cbc(serpent), cbc(camellia), cbc(twofish), cbc(sm4), rfc3686(ctr(aes))"

/* IPsec sends half of a SHA-2 tag, and 96 bits of the shorter ones. */
static inline uint32_t xfrm_get_tag_bytes(uint32_t whole_bytes)
{
	if (whole_bytes < 12)
		return whole_bytes;
	return whole_bytes >= 32 ? whole_bytes / 2 : 12;
}

#endif
