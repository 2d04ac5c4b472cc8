// SPDX-License-Identifier: GPL-2.0-or-later
/* Replaces capture.c in a build without libpcap. */
#include "config/capture.h"

const struct capture *capture_get(const char *path)
{
	return error_set(nullptr,
			 "%s: this macctl was built without libpcap (Debian: libpcap0.8-dev)",
			 path);
}
