/* SPDX-License-Identifier: GPL-2.0-or-later */
/* IPsec proposals as strongSwan and Libreswan spell them, such as "aes256gcm16-modp2048-esn". */
#ifndef MACCTL_CONFIG_PROPOSAL_H
#define MACCTL_CONFIG_PROPOSAL_H

#include "util/workload.h"

struct proposal {
	char algorithm[NAME_BYTES]; /* the generic name; empty for a cipher without integrity */
	int key_bytes, tag_bytes;   /* 0 if no keyword states them */
	bool has_esn;
	char ignored[NAME_BYTES]; /* the keywords that do not affect the SA's algorithm */
};

/* Returns whether @text is a proposal. The name of a kernel algorithm, such as "sha1", is not. */
bool proposal_parse(const char *text, struct proposal *proposal);

/* If @text mixes known and unknown keywords, adds the first unknown one to the recorded error. */
void proposal_explain_unknown(const char *text);

#endif
