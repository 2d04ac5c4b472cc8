// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/workload.h"

const char *const api_names[] = { "auto",     "shash", "ahash", "aead",
				  "skcipher", "lib",   "lib",	nullptr };
const char *const operation_names[] = { "tag",	   "verify", "key",  "encrypt",
					"decrypt", "forged", nullptr };
