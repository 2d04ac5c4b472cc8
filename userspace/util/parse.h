/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Parsing and formatting of values. Letter case and spaces before a unit do not matter. */
#ifndef MACCTL_UTIL_PARSE_H
#define MACCTL_UTIL_PARSE_H

#include <sched.h>

#include "util/base.h"

int parse_uint(const char *text, uint64_t min, uint64_t max, uint64_t *value);
int parse_real(const char *text, double min, double max, double *value);
int parse_percent(const char *text, double min, double max, double *percent);
int parse_bool(const char *text, bool *value);

/* Returns the index of @text in the nullptr-terminated @choices. */
int parse_choice(const char *text, const char *const *choices);

/* "500ms", "1.5 s": ns, us, ms, s, min or h. Only 0 needs no unit. */
int parse_time(const char *text, uint64_t *ns);

/* "1420", "2K", "1 MiB", "5.8MB": K, M, G and KiB, MiB, GiB are binary; kB, MB, GB decimal. */
int parse_bytes(const char *text, uint64_t *bytes);

/* "1800000", "800 MHz", "1.8GHz" */
int parse_khz(const char *text, uint64_t *khz);

/* "10Gbit", "2.5 Gbit/s", "100Mbps", "40G": decimal, from 1Mbit to 10Tbit. */
int parse_bit_rate(const char *text, double *bits_per_s);

/* "0-3,8" */
int parse_cpus(const char *text, cpu_set_t *cpus);
char *format_cpus(const cpu_set_t *cpus);

/* Text that lives until the end of the statement or block: printf("%s", format_time(t).text). */
struct short_text {
	char text[32];
};

struct short_text format_time(double ns);
struct short_text format_bytes(double bytes);

/* At least three significant digits and no exponent; "-" for NaN. */
struct short_text format_number(double value);

#endif
