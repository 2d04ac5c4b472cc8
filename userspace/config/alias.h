/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names that OpenSSL, TLS, SSH, cryptsetup and IKE daemons give to the kernel's algorithms. */
#ifndef MACCTL_CONFIG_ALIAS_H
#define MACCTL_CONFIG_ALIAS_H

#include "config/proposal.h"

struct resolved_alias {
	char name[NAME_BYTES];
	int key_bytes, tag_bytes; /* 0 unless the alias implies them */
	bool is_proposal;
	struct proposal proposal;
};

/*
 * Resolves a name such as "aes-256-gcm" or "TLS_AES_128_GCM_SHA256" to the kernel's generic name.
 * Any other name, which includes every generic and driver name, is returned unchanged.
 * A name that is also an IPsec proposal, as "aes_gcm" is, counts as one only if @is_for_esp.
 */
struct resolved_alias alias_resolve_for(const char *name, bool is_for_esp);

static inline struct resolved_alias alias_resolve(const char *name)
{
	return alias_resolve_for(name, false);
}

/* Returns @key_bytes without the salt, if it is a length as xfrm and tcrypt count it for @name. */
int alias_strip_salt(const char *name, int key_bytes);

#endif
