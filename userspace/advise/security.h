/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The strength of algorithms, and the protocols that support them. Names are generic names. */
#ifndef MACCTL_ADVISE_SECURITY_H
#define MACCTL_ADVISE_SECURITY_H

#include "util/base.h"

struct protocol_profile {
	const char *name;
	const char *default_algorithms;	  /* measured if none is named; separated by spaces */
	const char *supported_algorithms; /* nullptr for all */
	const char *may_backlog;	  /* the job option's value, or nullptr for its default */
	bool supports_authenc, truncates_tags;
};

/* Returns nullptr, with the error set, if there is no protocol called @name. */
const struct protocol_profile *profile_find(const char *name);

bool profile_supports_algorithm(const struct protocol_profile *profile, const char *algorithm);

/* Returns how many of the @tag_bits the protocol transmits. */
double profile_get_tag_bits(const struct protocol_profile *profile, const char *algorithm,
			    double tag_bits);

/* Returns why @algorithm should not be used, or nullptr. The caller frees it. */
char *security_find_weakness(const char *algorithm);

/* Returns log2 of the work to recover a key of @key_bits. */
double security_get_bits(const char *algorithm, double key_bits);

#endif
