// SPDX-License-Identifier: GPL-2.0-or-later
#include "net/names.h"

#include <stdarg.h>
#include <stdio.h>

#include "config/alias.h"

static const struct {
	const char *name, *esp_name;
} aeads[] = {
	{ "gcm(aes)", "rfc4106(gcm(aes))" },
	{ "ccm(aes)", "rfc4309(ccm(aes))" },
	{ "rfc7539(chacha20,poly1305)", "rfc7539esp(chacha20,poly1305)" },
};

void rename_algorithm(struct cell *cell, const char *fmt, ...)
{
	autofree char *name = xformat_varargs(fmt);

	if (strlen(name) < sizeof(cell->algorithm))
		memcpy(cell->algorithm, name, strlen(name) + 1);
}

void resolve_hmac_alias(struct cell *cell)
{
	autofree char *hmac_alias = xasprintf("hmac-%s", cell->algorithm);
	struct resolved_alias alias = alias_resolve(hmac_alias);

	if (!streq(alias.name, hmac_alias))
		rename_algorithm(cell, "%s", alias.name);
}

void resolve_aead_alias(struct cell *cell, bool for_esp)
{
	for (size_t i = 0; i < ARRAY_SIZE(aeads); i++) {
		if (streq(aeads[i].name, cell->algorithm) ||
		    streq(aeads[i].esp_name, cell->algorithm))
			rename_algorithm(cell, "%s", for_esp ? aeads[i].esp_name : aeads[i].name);
	}
}

char *strip_iv_generator(const char *name)
{
	const char *inner = strchr(name, '(');

	if ((!starts_with(name, "seqiv(") && !starts_with(name, "echainiv(")) ||
	    name[strlen(name) - 1] != ')')
		return xstrdup(name);
	return xasprintf("%.*s", (int)strlen(inner) - 2, inner + 1);
}
