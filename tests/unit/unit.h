/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cmocka, its prerequisite headers, and assertions for macctl's numbers and errors. */
#ifndef MACCTL_UNIT_H
#define MACCTL_UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "util/base.h"

#define assert_near(value, expected, tolerance)                                            \
	do {                                                                               \
		double actual_ = (value);                                                  \
		if (!(fabs(actual_ - (expected)) <= (tolerance)))                          \
			fail_msg("%s is %g, not %g", #value, actual_, (double)(expected)); \
	} while (0)

/* @failed is true, and the recorded error contains @cause. */
#define assert_rejected(failed, cause)                                                        \
	do {                                                                                  \
		error_record("no error");                                                     \
		if (!(failed) || !strstr(error_get_message(), cause))                         \
			fail_msg("%s: '%s' lacks '%s'", #failed, error_get_message(), cause); \
	} while (0)

#endif
