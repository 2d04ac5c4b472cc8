// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/parse.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "util/strings.h"
#include "util/text.h"

/* Every whole number up to this one is exact in a double. */
#define MAX_EXACT_INTEGER 9e15

struct unit {
	const char *name;
	double factor;
};

static const struct unit no_units[] = { { "", 1 }, {} };
static const struct unit time_units[] = {
	{ "ns", 1 },  { "us", 1e3 },   { "µs", 1e3 },	{ "ms", 1e6 },
	{ "s", 1e9 }, { "min", 60e9 }, { "h", 3600e9 }, {},
};
static const struct unit byte_units[] = {
	{ "", 1 },	 { "B", 1 },	    { "K", 0x1p10 }, { "KiB", 0x1p10 },
	{ "M", 0x1p20 }, { "MiB", 0x1p20 }, { "G", 0x1p30 }, { "GiB", 0x1p30 },
	{ "kB", 1e3 },	 { "MB", 1e6 },	    { "GB", 1e9 },   {},
};
static const struct unit khz_units[] = {
	{ "", 1 }, { "kHz", 1 }, { "MHz", 1e3 }, { "GHz", 1e6 }, {}
};

static const struct unit bit_rate_units[] = {
	{ "M", 1e6 },
	{ "Mbit", 1e6 },
	{ "Mbit/s", 1e6 },
	{ "Mbps", 1e6 },
	{ "G", 1e9 },
	{ "Gbit", 1e9 },
	{ "Gbit/s", 1e9 },
	{ "Gbps", 1e9 },
	{ "T", 1e12 },
	{ "Tbit", 1e12 },
	{ "Tbit/s", 1e12 },
	{ "Tbps", 1e12 },
	{},
};

/* A decimal number followed by one of @units, or NaN. */
static double parse_quantity(const char *text, const struct unit *units)
{
	size_t digits = strspn(text, "0123456789.");
	const char *unit = text + digits;
	double number;
	char *end;

	number = strtod(text, &end);
	if (!digits || end != unit)
		return NAN;
	while (isblank((unsigned char)*unit))
		unit++;
	for (; units->name; units++) {
		if (!strcasecmp(unit, units->name))
			return number * units->factor;
	}
	return number == 0 && !*unit ? 0 : NAN;
}

int parse_uint(const char *text, uint64_t min, uint64_t max, uint64_t *value)
{
	double number = parse_quantity(text, no_units);

	if (isnan(number) || strchr(text, '.'))
		return error_set(-EINVAL, "'%s' is not a whole number", text);
	if (number < (double)min || number > fmin((double)max, MAX_EXACT_INTEGER))
		return error_set(-ERANGE, "%s is outside the limits, %" PRIu64 " to %" PRIu64, text,
				 min, max);
	*value = number;
	return 0;
}

int parse_real(const char *text, double min, double max, double *value)
{
	double number = parse_quantity(text, no_units);

	if (isnan(number))
		return error_set(-EINVAL, "'%s' is not a number", text);
	if (number >= 1 && streq(strchr(text, '.'), ".000"))
		return error_set(-EINVAL, "'%s' is ambiguous: write %.0f or %.0f", text, number,
				 1000 * number);
	if (number < min || number > max)
		return error_set(-ERANGE, "%s is outside the limits, %g to %g", text, min, max);
	*value = number;
	return 0;
}

int parse_percent(const char *text, double min, double max, double *percent)
{
	autofree char *copy = xstrdup(text);
	char *number = text_trim(copy), *sign = strrchr(number, '%');

	if (sign && !sign[1])
		*sign = '\0';
	return parse_real(text_trim(number), min, max, percent);
}

int parse_choice(const char *text, const char *const *choices)
{
	auto_string_list names = {};
	autofree char *all = nullptr;

	for (int i = 0; choices[i]; i++) {
		if (!strcasecmp(text, choices[i]))
			return i;
		string_list_add(&names, choices[i]);
	}
	all = string_list_join(&names, ", ");
	error_record("'%s' is not one of %s", text, all);
	error_suggest_similar(text, &names);
	return -EINVAL;
}

int parse_bool(const char *text, bool *value)
{
	static const char *const keywords[] = { "no",	"yes", "off", "on",   "false",
						"true", "0",   "1",   nullptr };
	int index = parse_choice(text, keywords);

	if (index < 0)
		return error_set(index, "'%s' is neither yes nor no", text);
	*value = index % 2;
	return 0;
}

int parse_time(const char *text, uint64_t *ns)
{
	double number = parse_quantity(text, time_units);

	if (isnan(number))
		return error_set(-EINVAL, "'%s' is not a time with a unit, such as 500ms or 20s",
				 text);
	if (number > MAX_EXACT_INTEGER)
		return error_set(-ERANGE, "'%s' is too long", text);
	*ns = llround(number);
	return 0;
}

int parse_bytes(const char *text, uint64_t *bytes)
{
	double number = parse_quantity(text, byte_units);
	const char *unit = text + strspn(text, "0123456789. \t");

	if (isnan(number))
		return error_set(-EINVAL, "'%s' is not a size, such as 1420, 16K or 1M", text);
	if (number > MAX_EXACT_INTEGER)
		return error_set(-ERANGE, "'%s' is too large", text);
	if (!strcasecmp(unit, "kB") && !streq(unit, "kB"))
		return error_set(-EINVAL,
				 "'%s' is ambiguous: write K for 1024 bytes or kB for 1000", text);
	/* Without a multiplier, the point in "1.000" can only be a thousands separator. */
	if (fabs(number - round(number)) > 1e-3 ||
	    (strchr(text, '.') && strlen(unit) == strspn(unit, "bB")))
		return error_set(-EINVAL,
				 "'%s' is not a whole number of bytes: '.' is a decimal point",
				 text);
	*bytes = llround(number);
	return 0;
}

int parse_khz(const char *text, uint64_t *khz)
{
	double number = parse_quantity(text, khz_units);

	if (!(number <= MAX_EXACT_INTEGER))
		return error_set(-EINVAL, "'%s' is not a frequency, such as 1800000 or 1.8GHz",
				 text);
	*khz = llround(number);
	return 0;
}

int parse_bit_rate(const char *text, double *bits_per_s)
{
	double number = parse_quantity(text, bit_rate_units);

	/* "GBps" usually means bytes. */
	if (isnan(number) || strstr(text, "Bps"))
		return error_set(-EINVAL, "'%s' is not a bit rate, such as 10Gbit or 500Mbit",
				 text);
	if (number < 1e6 || number > 1e13)
		return error_set(-ERANGE, "%s is outside the limits, 1Mbit to 10Tbit", text);
	*bits_per_s = number;
	return 0;
}

int parse_cpus(const char *text, cpu_set_t *cpus)
{
	auto_string_list ranges = string_list_split(text, ",");

	CPU_ZERO(cpus);
	string_list_for_each(range, &ranges) {
		autofree char *copy = xstrdup(range);
		char *dash = strchr(copy, '-');
		uint64_t first, last;

		if (dash)
			*dash = '\0';
		if (parse_uint(text_trim(copy), 0, CPU_SETSIZE - 1, &first) ||
		    parse_uint(dash ? text_trim(dash + 1) : copy, first, CPU_SETSIZE - 1, &last))
			return error_context(-EINVAL, "'%s' is not a CPU list such as 0-3,8", text);
		for (; first <= last; first++)
			CPU_SET(first, cpus);
	}
	return 0;
}

char *format_cpus(const cpu_set_t *cpus)
{
	auto_string_list ranges = {};

	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		int first = cpu;

		if (!CPU_ISSET(cpu, cpus))
			continue;
		while (CPU_ISSET(cpu + 1, cpus))
			cpu++;
		if (first == cpu)
			string_list_addf(&ranges, "%d", cpu);
		else
			string_list_addf(&ranges, "%d-%d", first, cpu);
	}
	return string_list_join(&ranges, ",");
}

struct short_text format_number(double value)
{
	double size = fabs(value);
	int decimals = size >= 99.95 || size == 0 ? 0 : size >= 9.995 ? 1 : size >= 0.9995 ? 2 : 3;
	struct short_text out = { "-" };

	if (isfinite(value))
		snprintf(out.text, sizeof(out.text), "%.*f", decimals, value);
	return out;
}

struct short_text format_time(double ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	struct short_text out = { "-" };
	size_t unit = 0;

	for (; fabs(ns) >= 999.5 && unit < ARRAY_SIZE(units) - 1; unit++)
		ns /= 1000;
	if (isfinite(ns))
		snprintf(out.text, sizeof(out.text), "%.20s %s", format_number(ns).text,
			 units[unit]);
	return out;
}

struct short_text format_bytes(double bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB" };
	struct short_text out;
	size_t unit = 0;

	for (; bytes >= 1024 && fmod(bytes, 1024) == 0 && unit < ARRAY_SIZE(units) - 1; unit++)
		bytes /= 1024;
	snprintf(out.text, sizeof(out.text), "%.0f %s", bytes, units[unit]);
	return out;
}
