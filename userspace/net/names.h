/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Conversions between the names of algorithms, templates and drivers. */
#ifndef MACCTL_NET_NAMES_H
#define MACCTL_NET_NAMES_H

#include "config/cell.h"

/* Sets the cell's algorithm, unless the name is too long. The arguments may refer to it. */
void rename_algorithm(struct cell *cell, const char *fmt, ...) PRINTF(2);

/* Converts "sha256" to "hmac(sha256)", as in ip-xfrm and the RFCs. */
void resolve_hmac_alias(struct cell *cell);

/* Converts the name of an AEAD to ESP's form if @for_esp, and otherwise to the plain form. */
void resolve_aead_alias(struct cell *cell, bool for_esp);

/*
 * Returns X for "seqiv(X)" and "echainiv(X)", and otherwise a copy of @name: a driver such as
 * "echainiv-authenc-hmac-sha1-cbc-aes-caam" generates its own IVs. The caller frees the result.
 */
char *strip_iv_generator(const char *name);

#endif
