// SPDX-License-Identifier: GPL-2.0-or-later
#include "tls/plan.h"

#include <errno.h>
#include <limits.h>
#include <strings.h>

#include "util/parse.h"

#define ALL_EXCHANGES ((1U << TLS_KEY_EXCHANGES) - 1)

const char *const tls_record_source_names[] = { "kernel", "library", "none", nullptr };

/*
 * If @option was given, sets a bit of *@mask for each name in its list. @table has @count entries
 * of @entry_size bytes, each of which starts with its name.
 */
static int parse_name_mask(const struct string_map *options, const char *option, const void *table,
			   size_t count, size_t entry_size, unsigned int *mask)
{
	const char *text = string_map_get(options, option), *names[UINT_WIDTH] = {};
	auto_string_list items = string_list_split(text ?: "", ",");

	if (!text)
		return 0;
	for (size_t i = 0; i < count; i++)
		memcpy(&names[i], (const char *)table + i * entry_size, sizeof(names[i]));
	*mask = 0;
	array_for_each(item, &items) {
		int index;

		/* "very high" and "ECDHE_RSA" are accepted too. */
		for (char *separator = *item; (separator = strpbrk(separator, " _"));)
			*separator = '-';
		if (!strcasecmp(*item, "all")) {
			*mask = (1U << count) - 1;
			continue;
		}
		index = parse_choice(*item, names);
		if (index < 0)
			return error_context(index, "--%s", option);
		*mask |= 1U << index;
	}
	return *mask ? 0 : error_set(-EINVAL, "--%s is empty", option);
}

#define PARSE_MASK(options, option, table, count, mask) \
	parse_name_mask(options, option, table, count, sizeof(*(table)), mask)

/* A bit for each entry of the respective table. */
struct selection {
	unsigned int versions, exchanges, groups;
};

/* Adds @suite, or with --group a copy for each group, unless that is excluded. */
static void add_suites(struct tls_plan *plan, struct tls_suite suite, unsigned int groups)
{
	for (size_t i = 0; i < TLS_GROUPS; i++) {
		suite.group = groups ? &tls_groups[i] : nullptr;
		if (!((groups ?: 1) >> i & 1))
			continue;
		if (tls_suite_get_exclusion(&suite))
			plan->exclusion_reason = tls_suite_get_exclusion(&suite);
		else
			plan->suites[plan->suite_count++] = suite;
	}
}

static int select_suites(struct tls_plan *plan, struct selection selection)
{
	for (unsigned int i = 0; i < TLS_VERSIONS * TLS_KEY_EXCHANGES * TLS_LEVELS; i++) {
		unsigned int level = i % TLS_LEVELS, exchange = i / TLS_LEVELS % TLS_KEY_EXCHANGES;
		struct tls_suite suite = { i / TLS_LEVELS / TLS_KEY_EXCHANGES,
					   &tls_key_exchanges[exchange], &tls_levels[level],
					   .library = plan->library };

		if (selection.versions >> suite.version & selection.exchanges >> exchange &
			    plan->levels >> level & 1 &&
		    tls_provides_services(suite.exchange, plan->needs))
			add_suites(plan, suite, selection.groups);
	}
	if (!plan->suite_count)
		return error_set(
			-EINVAL, "nothing to measure: %s",
			plan->exclusion_reason ?:
				"none of these key exchanges provides all services in --need");
	if (selection.exchanges == ALL_EXCHANGES)
		plan->exclusion_reason = nullptr;
	return 0;
}

static bool requests_external_psk(const struct tls_plan *plan, unsigned int exchanges)
{
	for (size_t i = 0; i < TLS_KEY_EXCHANGES && exchanges != ALL_EXCHANGES; i++) {
		if (exchanges >> i & 1 && tls_key_exchanges[i].psk &&
		    !tls_key_exchanges[i].is_resumed)
			return true;
	}
	return exchanges == ALL_EXCHANGES && plan->needs & TLS_PSK;
}

/* --group and --library openssl imply TLS 1.3, and TLS 1.3 alone implies OpenSSL. */
static int select_library(const char *name, struct selection *selection, struct tls_plan *plan)
{
	bool is_tls_1_3 = selection->versions == 1U << TLS_1_3;
	int library = TLS_MBEDTLS;

	if (name)
		library = parse_choice(name, tls_library_names);
	else if (selection->groups ||
		 (is_tls_1_3 && !requests_external_psk(plan, selection->exchanges)))
		library = TLS_OPENSSL;
	if (library < 0)
		return error_context(library, "--library");
	if (library == TLS_MBEDTLS && selection->groups)
		return error_set(-EINVAL, "--group needs --library openssl");
	if (library == TLS_OPENSSL && selection->versions && !is_tls_1_3)
		return error_set(-EINVAL, "--group and --library openssl are for --tls 1.3 only");
	plan->library = library == TLS_OPENSSL ? TLS_OPENSSL : TLS_MBEDTLS;
	if (!selection->versions)
		selection->versions = 1U << (library == TLS_OPENSSL ? TLS_1_3 : TLS_1_2);
	return 0;
}

static int parse_suites(const struct string_map *options, struct tls_plan *plan)
{
	struct selection selection = { .exchanges = ALL_EXCHANGES };

	if (PARSE_MASK(options, "tls", tls_version_names, TLS_VERSIONS, &selection.versions) ||
	    PARSE_MASK(options, "need", tls_service_names, TLS_SERVICES, &plan->needs) ||
	    PARSE_MASK(options, "key-exchange", tls_key_exchanges, TLS_KEY_EXCHANGES,
		       &selection.exchanges) ||
	    PARSE_MASK(options, "group", tls_groups, TLS_GROUPS, &selection.groups) ||
	    PARSE_MASK(options, "level", tls_levels, TLS_LEVELS, &plan->levels) ||
	    select_library(string_map_get(options, "library"), &selection, plan))
		return -EINVAL;
	return select_suites(plan, selection);
}

static int parse_weights(const char *text, double *weights)
{
	auto_string_list items = string_list_split(text, ",");

	if (items.count != TLS_WEIGHTS)
		return error_set(-EINVAL, "'%s' is not four numbers, such as 1,10,10,100", text);
	for (size_t i = 0; i < TLS_WEIGHTS; i++) {
		/* With an instruction weight of 0, a cost could be 0. */
		if (parse_real(items.items[i], i ? 0 : 0.001, 1e6, &weights[i]))
			return -EINVAL;
	}
	return 0;
}

static int parse_meter(const struct string_map *options, struct tls_plan *plan)
{
	const char *name = string_map_get(options, "meter"),
		   *weights = string_map_get(options, "weights");
	const char *iterations = string_map_get(options, "iterations");
	int meter = name ? parse_choice(name, tls_meter_names) : TLS_TIME_METER;

	if (meter < 0)
		return error_context(meter, "--meter");
	plan->meter = meter;
	if (weights && meter != TLS_CALLGRIND_METER)
		return error_set(-EINVAL, "--weights needs --meter callgrind");
	if (iterations && meter != TLS_TIME_METER)
		return error_set(-EINVAL,
				 "--iterations is for the time meter: callgrind counts once");
	if (weights && parse_weights(weights, plan->weights))
		return error_context(-EINVAL, "--weights");
	if (iterations && parse_uint(iterations, 1, 1000, &plan->iterations))
		return error_context(-EINVAL, "--iterations");
	return 0;
}

static int parse_size(const struct string_map *options, const char *option, uint64_t max_bytes,
		      uint64_t *bytes)
{
	const char *text = string_map_get(options, option);

	if (text && parse_bytes(text, bytes))
		return error_context(-EINVAL, "--%s", option);
	if (!*bytes || *bytes > max_bytes)
		return error_set(-ERANGE, "--%s: %s is outside the limits, 1 B to %s", option, text,
				 format_bytes((double)max_bytes).text);
	return 0;
}

static int parse_ciphers(const struct string_map *options, struct tls_plan *plan)
{
	if (PARSE_MASK(options, "cipher", tls_ciphers, TLS_CIPHERS, &plan->ciphers))
		return -EINVAL;
	plan->ciphers_explicit = plan->ciphers;
	tls_for_each_suite(suite, plan) {
		bool has_cipher = false;

		for (unsigned int i = 0; i < TLS_CIPHERS; i++) {
			const struct tls_cipher *cipher = &tls_ciphers[i];

			if (!plan->ciphers_explicit && cipher->is_default &&
			    cipher->bits == suite->level->cipher_bits)
				plan->ciphers |= 1U << i;
			has_cipher |=
				plan->ciphers >> i & 1 && cipher->bits >= suite->level->cipher_bits;
		}
		if (!has_cipher)
			return error_set(-EINVAL, "--cipher: the %s level needs a %u-bit key",
					 suite->level->name, suite->level->cipher_bits);
	}
	return 0;
}

static int parse_record_source(const struct string_map *options, struct tls_plan *plan)
{
	bool timed = plan->meter == TLS_TIME_METER;
	int source = timed ? TLS_KERNEL_RECORDS : TLS_LIBRARY_RECORDS;

	plan->records_option = string_map_get(options, "records");
	if (plan->records_option)
		source = parse_choice(plan->records_option, tls_record_source_names);
	plan->records = source < 0 ? TLS_FILE_RECORDS : source;
	if (!timed && plan->records != TLS_LIBRARY_RECORDS && plan->records != TLS_NO_RECORDS)
		return error_set(-EINVAL, "--records: the kernel's times are not comparable with "
					  "callgrind's estimates; use library or none");
	return 0;
}

int tls_plan_parse(const struct string_map *options, struct tls_plan *plan)
{
	*plan = (struct tls_plan){
		.levels = 1U << (TLS_NORMAL_LEVEL - tls_levels),
		.weights = { 1, 10, 10, 100 },
		.iterations = 10,
		.connection_bytes = 1 << 20,
		.record_bytes = TLS_MAX_RECORD_BYTES,
	};
	if (parse_suites(options, plan) || parse_meter(options, plan) ||
	    parse_ciphers(options, plan) || parse_record_source(options, plan) ||
	    parse_size(options, "bytes", 1ULL << 50, &plan->connection_bytes) ||
	    parse_size(options, "record-size", TLS_MAX_RECORD_BYTES, &plan->record_bytes))
		return -EINVAL;
	return 0;
}
