// SPDX-License-Identifier: GPL-2.0-or-later
#include "result/row.h"

void row_set_estimate(struct result_row *row, enum metric metric, struct estimate estimate)
{
	array_for_each(entry, &row->metrics) {
		if (entry->metric == metric) {
			entry->estimate = estimate;
			return;
		}
	}
	array_append(&row->metrics, (struct metric_estimate){ metric, estimate });
}

struct estimate row_get_estimate(const struct result_row *row, enum metric metric)
{
	array_for_each(entry, &row->metrics) {
		if (entry->metric == metric)
			return entry->estimate;
	}
	return (struct estimate){ NAN, NAN, NAN };
}

double row_get_median(const struct result_row *row, enum metric metric)
{
	return row_get_estimate(row, metric).median;
}

static struct number_list *find_samples(const struct result_row *row, enum metric metric)
{
	array_for_each(entry, &row->samples) {
		if (entry->metric == metric)
			return &entry->values;
	}
	return nullptr;
}

void row_add_sample(struct result_row *row, enum metric metric, double value)
{
	if (!find_samples(row, metric))
		array_add(&row->samples)->metric = metric;
	array_append(find_samples(row, metric), value);
}

void row_remove_samples(struct result_row *row, enum metric metric)
{
	for (size_t i = row->samples.count; i--;) {
		if (row->samples.items[i].metric == metric) {
			array_free(&row->samples.items[i].values);
			array_remove(&row->samples, i);
		}
	}
}

const struct number_list *row_get_samples(const struct result_row *row, enum metric metric)
{
	static const struct number_list empty;

	return find_samples(row, metric) ?: &empty;
}

bool row_has_driver_fault(const struct result_row *row)
{
	return row->status == ROW_WRONG_OUTPUT || row->status == ROW_ERROR ||
	       row->status == ROW_HUNG;
}

enum metric row_get_cpu_metric(const struct result_row *row)
{
	/* A synchronous driver uses no CPU time outside the calling thread. */
	return row->offload ? METRIC_SYSTEM_NS : METRIC_CPU_NS;
}

static int compare_keys(const void *left, const void *right)
{
	const struct string_pair *a = left, *b = right;

	return strcmp(a->key, b->key);
}

char *row_format_identity(const struct result_row *row, const char *workload,
			  const char *const *ignored)
{
	const char *fields[] = { workload ?: row->algorithm, row->tls.key_exchange, row->tls.level,
				 row->tls.role, row->operation };
	auto_string_map conditions = {};
	auto_string_list parts = {};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if (fields[i])
			string_list_add(&parts, fields[i]);
	}
	if (!row_get_condition(row, "size") && !streq(row->operation, "key") &&
	    row->size_bytes >= 0)
		string_list_addf(&parts, "size=%.9g", row->size_bytes);
	/* After a capacity search the session count is a measurement. */
	if (!row_get_condition(row, "p99_budget") && row->sessions > 1)
		string_list_addf(&parts, "sessions=%u", row->sessions);
	if (!row_get_condition(row, "depth") && row->depth > 1)
		string_list_addf(&parts, "depth=%u", row->depth);
	string_map_update(&conditions, &row->conditions);
	for (; ignored && *ignored; ignored++)
		string_map_set(&conditions, *ignored, nullptr);
	array_sort(&conditions, compare_keys);
	array_for_each(condition, &conditions)
		string_list_addf(&parts, "%s=%s", condition->key, condition->value);
	return string_list_join(&parts, " ");
}

struct diagnostic *diagnostic_find(const struct diagnostic_list *list, const char *code)
{
	array_for_each(diagnostic, list) {
		if (streq(diagnostic->code, code))
			return diagnostic;
	}
	return nullptr;
}

void diagnostic_set(struct diagnostic_list *list, const char *code, const char *fmt, ...)
{
	struct diagnostic *diagnostic = diagnostic_find(list, code) ?: array_add(list);
	autofree char *previous_text = diagnostic->text; /* may be an argument */

	diagnostic->text = xformat_varargs(fmt);
	string_assign(&diagnostic->code, code);
}

void diagnostic_remove(struct diagnostic_list *list, const char *code)
{
	struct diagnostic *diagnostic = diagnostic_find(list, code);

	if (!diagnostic)
		return;
	value_free(diagnostic_list_type.element, diagnostic);
	array_remove(list, diagnostic - list->items);
}

double *named_number_get(struct named_number_list *list, const char *name)
{
	array_for_each(number, list) {
		if (streq(number->name, name))
			return &number->value;
	}
	array_append(list, (struct named_number){ xstrdup(name), 0 });
	return &list->items[list->count - 1].value;
}
