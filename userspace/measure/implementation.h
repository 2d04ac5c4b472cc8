/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names the code path of a driver from the functions that a profile found it executing. */
#ifndef MACCTL_MEASURE_IMPLEMENTATION_H
#define MACCTL_MEASURE_IMPLEMENTATION_H

#include "kernel/query.h"

#define IMPLEMENTATION_PORTABLE "portable"

/*
 * Returns a name such as "sha_ni", "aesni+sha_ni" or IMPLEMENTATION_PORTABLE, which the caller
 * frees, or nullptr if @profile does not determine it.
 */
char *implementation_identify(const struct profile *profile, const char *driver_name, bool no_simd);

/* Whether the name from implementation_identify() includes SIMD or crypto instructions. */
bool implementation_uses_simd(const char *implementation);

#endif
