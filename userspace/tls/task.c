// SPDX-License-Identifier: GPL-2.0-or-later
#include "tls/task.h"

size_t tls_get_terms(const struct tls_suite *suite, enum tls_role role, struct tls_term *terms)
{
	const struct tls_key_exchange *exchange = suite->exchange;
	const struct tls_suite psk = { suite->version, TLS_PLAIN_PSK, suite->level };
	bool encapsulates = tls_get_group(suite)->family == TLS_KEM && role == TLS_SERVER;
	bool has_static_key = exchange->agreement == TLS_STATIC_ECDH && role == TLS_SERVER;
	const struct {
		bool applies;
		struct tls_term term;
	} model[] = {
		{ tls_measures_overhead(suite),
		  { TLS_OVERHEAD, { TLS_HANDSHAKE_TASK, psk }, role } },
		{ exchange->key && role == TLS_CLIENT,
		  { TLS_AUTHENTICATION, { TLS_CHAIN_TASK, *suite }, role } },
		{ tls_uses_signature(exchange),
		  { TLS_AUTHENTICATION, { TLS_SIGNATURE_TASK, *suite }, role } },
		{ tls_uses_key_transport(exchange),
		  { TLS_AUTHENTICATION, { TLS_TRANSPORT_TASK, *suite }, role } },
		{ exchange->agreement && !has_static_key && !encapsulates,
		  { TLS_SECRECY, { TLS_AGREEMENT_TASK, *suite }, TLS_GENERATE } },
		{ exchange->agreement,
		  { TLS_SECRECY,
		    { TLS_AGREEMENT_TASK, *suite },
		    encapsulates ? TLS_ENCAPSULATE : TLS_DERIVE } },
		{ exchange->key, { TLS_ADDITIONAL, { TLS_CERTIFICATE_TASK, *suite }, role } },
	};
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(model); i++) {
		if (model[i].applies)
			terms[count++] = model[i].term;
	}
	return count;
}

static char *format_task_name(const struct tls_task *task)
{
	const struct tls_key_exchange *exchange = task->suite.exchange;
	const struct tls_group *group = task->suite.group;
	autofree char *description = nullptr;

	switch (task->kind) {
	case TLS_RECORD_TASK:
		return xasprintf("%s record of %zu bytes", task->cipher->name, task->size_bytes);
	case TLS_HANDSHAKE_TASK:
		description = xasprintf("%s handshake%s%s", exchange->name, group ? " with " : "",
					group ? group->name : "");
		break;
	case TLS_CERTIFICATE_TASK:
	case TLS_CHAIN_TASK:
		description = xasprintf("%s/%s certificate %s", tls_key_names[exchange->key],
					tls_key_names[exchange->issuer],
					task->kind == TLS_CHAIN_TASK ? "check" : "message");
		break;
	case TLS_SIGNATURE_TASK:
		description = xasprintf("%s signature", tls_key_names[exchange->key]);
		break;
	case TLS_TRANSPORT_TASK:
		description = xstrdup("RSA key transport");
		break;
	default:
		group = tls_get_group(&task->suite);
		description = xasprintf("%s key agreement with %s",
					tls_group_family_names[group->family], group->name);
		break;
	}
	return xasprintf("TLS %s, %s, %s", tls_version_names[task->suite.version],
			 task->suite.level->name, description);
}

struct tls_series *tls_find_series(const struct tls_series_list *list, const struct tls_task *task)
{
	autofree char *name = format_task_name(task);

	array_for_each(series, list) {
		if (streq(series->name, name))
			return series;
	}
	return nullptr;
}

static void add_task(struct tls_series_list *list, struct tls_task task)
{
	if (!tls_find_series(list, &task))
		array_append(list, (struct tls_series){ task, format_task_name(&task) });
}

struct tls_series_list tls_series_list_new(const struct tls_plan *plan)
{
	struct tls_series_list list = {};

	tls_for_each_cipher(cipher, plan) {
		for (size_t i = 0; plan->records == TLS_LIBRARY_RECORDS && i < TLS_RECORD_SIZES;
		     i++)
			add_task(&list, (struct tls_task){ TLS_RECORD_TASK, .cipher = cipher,
							   .size_bytes = tls_record_sizes[i] });
	}
	tls_for_each_suite(suite, plan) {
		struct tls_term terms[TLS_MAX_TERMS];
		/* The server's terms come from the same tasks as the client's. */
		size_t term_count = tls_get_terms(suite, TLS_CLIENT, terms);

		for (size_t i = 0; i < term_count; i++)
			add_task(&list, terms[i].task);
		add_task(&list, (struct tls_task){ TLS_HANDSHAKE_TASK, *suite });
	}
	return list;
}

void tls_series_list_free(struct tls_series_list *list)
{
	array_for_each(series, list) {
		free(series->name);
		for (size_t side = 0; side < TLS_SIDES; side++) {
			for (size_t quantity = 0; quantity < TLS_QUANTITIES; quantity++)
				array_free(&series->values[side][quantity]);
		}
	}
	array_free(list);
}

void tls_series_add_sample(struct tls_series *series, const struct tls_sample *sample)
{
	series->last_sample = *sample;
	series->sample_count = *sample->error ? 0 : series->sample_count + 1;
	for (size_t side = 0; side < TLS_SIDES; side++) {
		for (size_t quantity = 0; quantity < TLS_QUANTITIES; quantity++)
			array_append(&series->values[side][quantity],
				     sample->readings[side].value[quantity] / sample->run_count);
	}
}

struct estimate tls_series_estimate(const struct tls_series *series, unsigned int side,
				    enum tls_quantity quantity)
{
	return stats_estimate(series->values[side][quantity].items, series->sample_count);
}
