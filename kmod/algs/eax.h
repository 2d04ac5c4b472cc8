/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * EAX (Bellare, Rogaway and Wagner, 2004), as both the template and the native drivers need it.
 *
 * With OMAC(t, x) the CMAC of a block that holds the number t, followed by x:
 *
 *	counter = OMAC(0, nonce)
 *	ciphertext = CTR(counter, plaintext)
 *	tag = counter ^ OMAC(1, associated data) ^ OMAC(2, ciphertext)
 */
#ifndef MACBENCH_ALGS_EAX_H
#define MACBENCH_ALGS_EAX_H

#include <crypto/aead.h>

enum eax_tweak { EAX_NONCE, EAX_HEADER, EAX_CIPHERTEXT, EAX_TWEAKS };

/* Appends the tag to the ciphertext. Wipes tag. */
void mb_eax_put_tag(struct aead_request *req, u8 *tag);

/* Returns -EBADMSG unless the request carries this tag. Wipes tag. */
int mb_eax_check_tag(struct aead_request *req, u8 *tag);

#endif
