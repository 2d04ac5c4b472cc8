// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/sizes.h"

#include <errno.h>
#include <strings.h>

#include "config/capture.h"
#include "util/parse.h"
#include "util/strings.h"
#include "util/text.h"
#include "util/workload.h"

/* A range is this many lengths spread evenly over it. */
#define RANGE_LENGTHS 32
#define IMIX "64:7+576:4+1500:1"
#define CHECKSUM_MULTIPLIER 2654435761U

static int parse_size(const char *text, uint64_t *bytes)
{
	int err = parse_bytes(text, bytes);

	if (!err && *bytes > MACBENCH_MAX_SIZE)
		return error_set(-ERANGE, "%s is over the limit, %s", text,
				 format_bytes(MACBENCH_MAX_SIZE).text);
	return err;
}

static int parse_range(struct sizes *sizes, char *text, char **canonical)
{
	const char *first = text_trim(strsep(&text, "-"));
	uint64_t low, high;

	if (!*first)
		return error_set(-EINVAL, "a size cannot be negative");
	if (parse_size(first, &low) || parse_size(text_trim(text), &high))
		return -EINVAL;
	if (low > high)
		return error_set(-EINVAL, "the range %s-%s ends before it starts", first, text);
	sizes->count = high - low < RANGE_LENGTHS ? high - low + 1 : RANGE_LENGTHS;
	for (size_t i = 0; i < sizes->count; i++)
		sizes->bytes[i] =
			low +
			(i ? ((high - low) * i + (sizes->count - 1) / 2) / (sizes->count - 1) : 0);
	*canonical = xasprintf("%u-%u", (unsigned int)low, (unsigned int)high);
	return 0;
}

static uint64_t get_gcd(uint64_t a, uint64_t b)
{
	return b ? get_gcd(b, a % b) : a;
}

static int parse_mix(struct sizes *sizes, const char *text, char **canonical)
{
	auto_string_list parts = string_list_split(text, "+"), terms = {};
	uint64_t bytes[MACBENCH_MAX_SIZES], weights[MACBENCH_MAX_SIZES], divisor = 0;
	size_t count = parts.count;

	if (!count || count > MACBENCH_MAX_SIZES)
		return error_set(-ERANGE, "a mix has from 1 to %d sizes", MACBENCH_MAX_SIZES);
	for (size_t i = 0; i < count; i++) {
		autofree char *copy = xstrdup(parts.items[i]);
		char *weight = copy, *size = strsep(&weight, ":");

		if (parse_size(text_trim(size), &bytes[i]) ||
		    parse_uint(weight ? text_trim(weight) : "1", 1, UINT32_MAX, &weights[i]))
			return -EINVAL;
		divisor = get_gcd(weights[i], divisor);
	}
	for (size_t i = 0; i < count && divisor; i++) {
		uint64_t weight = weights[i] / divisor;

		if (weight > MACBENCH_MAX_SIZES - sizes->count)
			return error_set(
				-ERANGE,
				"the weights, in lowest terms, add up to more than the limit, %d",
				MACBENCH_MAX_SIZES);
		string_list_addf(&terms, "%u:%u", (unsigned int)bytes[i], (unsigned int)weight);
		while (weight--)
			sizes->bytes[sizes->count++] = bytes[i];
	}
	*canonical = string_list_join(&terms, "+");
	if (streq(*canonical, IMIX))
		string_assign(canonical, "imix");
	return 0;
}

static bool is_capture_path(const char *text)
{
	return strchr(text, '/') || strcasestr(text, ".pcap") || strcasestr(text, ".cap");
}

/* The canonical form has a checksum of the sizes, since two captures may have the same name. */
static int parse_capture(struct sizes *sizes, const char *path, char **canonical)
{
	const struct capture *capture = capture_get(path);
	uint32_t checksum = 0;

	if (!capture)
		return -EINVAL;
	for (size_t i = 0; i < capture->group_count; i++) {
		sizes->bytes[sizes->count++] = capture->mean_bytes[i];
		checksum = (checksum + capture->mean_bytes[i]) * CHECKSUM_MULTIPLIER;
	}
	*canonical = xasprintf("%s@%06x", basename(path), checksum >> 8);
	return 0;
}

/* A fixed pseudo-random order: reproducible, but not trivial for a branch predictor. */
static void shuffle_sizes(struct sizes *sizes)
{
	unsigned short seed[3] = { 1, 2, 3 };

	for (size_t i = sizes->count; i > 1; i--) {
		size_t j = nrand48(seed) % i;
		uint32_t last = sizes->bytes[i - 1];

		sizes->bytes[i - 1] = sizes->bytes[j];
		sizes->bytes[j] = last;
	}
}

int sizes_parse(struct sizes *sizes, const char *text, char **canonical)
{
	autofree char *copy = xstrdup(strcasecmp(text, "imix") ? text : IMIX);
	uint64_t bytes = 0;
	int err;

	free(sizes->bytes);
	*sizes = (struct sizes){ xcalloc(MACBENCH_MAX_SIZES, sizeof(*sizes->bytes)) };
	*canonical = nullptr;
	if (is_capture_path(copy)) {
		err = parse_capture(sizes, copy, canonical);
	} else if (strpbrk(copy, ":+")) {
		err = parse_mix(sizes, copy, canonical);
	} else if (strchr(copy, '-')) {
		err = parse_range(sizes, copy, canonical);
	} else {
		err = parse_size(copy, &bytes);
		sizes->bytes[sizes->count++] = bytes;
	}
	if (err)
		return err;
	shuffle_sizes(sizes);
	sizes->bytes = xreallocarray(sizes->bytes, sizes->count, sizeof(*sizes->bytes));
	for (size_t i = 0; i < sizes->count; i++)
		sizes->mean_bytes += sizes->bytes[i];
	sizes->mean_bytes /= (double)sizes->count;
	return 0;
}
