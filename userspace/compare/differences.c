// SPDX-License-Identifier: GPL-2.0-or-later
#include "compare/differences.h"

#include <errno.h>

#include "stats/core_cycles.h"
#include <stdio.h>

/* A smaller change of the mean frequency is the governor's normal variation. */
static constexpr double FREQUENCY_TOLERANCE = 0.02;

/* clang-format off */
const struct type_def difference_list_type = { TYPE_ARRAY, sizeof(struct difference_list),
	.element = &(const struct type_def)STRUCT_TYPE(struct difference,
		NAMED_FIELD("what", struct difference, property, &string_type),
		FIELD(struct difference, old),
		FIELD(struct difference, new),
		FIELD(struct difference, text)) };

/* The members that are compared, each with its name in messages. */
#define PROPERTY(parent, member, name) \
	NAMED_FIELD(name, parent, member, TYPE_OF(((parent *)0)->member))

static const struct field_def environment_properties[] = {
	PROPERTY(struct environment, machine, "machine"),
	PROPERTY(struct environment, architecture, "architecture"),
	PROPERTY(struct environment, cpu, "CPU"),
	PROPERTY(struct environment, cpus_online, "number of CPUs"),
	PROPERTY(struct environment, kernel, "kernel"),
	PROPERTY(struct environment, kernel_build, "kernel build"),
	PROPERTY(struct environment, preemption, "preemption"),
	PROPERTY(struct environment, hz, "tick rate"),
	PROPERTY(struct environment, macctl, "macctl"),
	PROPERTY(struct environment, cpu_flags, "CPU flags"),
	PROPERTY(struct environment, debug_options, "kernel debug options"),
	{},
};
static const struct field_def row_properties[] = {
	PROPERTY(struct result_row, implementation, "implementation"),
	PROPERTY(struct result_row, key_bytes, "key size"),
	PROPERTY(struct result_row, tag_bytes, "tag size"),
	{},
};
static const struct field_def observed_properties[] = {
	PROPERTY(struct row_observed, cpus_online, "online CPUs"),
	PROPERTY(struct row_observed, smt, "SMT"),
	FIELD_OF(struct row_observed, boost, POINTER_TYPE(&bool_type)),
	PROPERTY(struct row_observed, governor, "governor"),
	PROPERTY(struct row_observed, power_source, "power source"),
	{},
};
/* clang-format on */

static int check_equal(const char *property, const char *old, const char *new)
{
	if (old == new || streq(old, new))
		return 0;
	return error_set(-EINVAL, "cannot compare unlike %s: %s against %s", property,
			 old ?: "none", new ?: "none");
}

static bool are_both_ok(const struct row_pair *rows)
{
	return rows->old && rows->new && rows->old->status == ROW_OK && rows->new->status == ROW_OK;
}

int differences_check_units(const struct result *old, const struct result *new,
			    const struct row_pair_list *pairs, bool uses_cycles)
{
	int err = check_equal("platforms", old->environment.platform, new->environment.platform);

	if (!err && old->tls && new->tls)
		err = check_equal("units", metric_defs[old->tls->cost_metric].name,
				  metric_defs[new->tls->cost_metric].name);
	array_for_each(rows, pairs) {
		/* Where cycles are instructions, so are nanoseconds. */
		if (!err && are_both_ok(rows) &&
		    (uses_cycles || streq(rows->old->cycle_source, "instructions") ||
		     streq(rows->new->cycle_source, "instructions")))
			err = check_equal("units (cycle sources)", rows->old->cycle_source,
					  rows->new->cycle_source);
	}
	return err;
}

int differences_compare_floors(const struct result_row *a, const struct result_row *b)
{
	double ratio = a->probes && b->probes ? a->probes->floor / b->probes->floor : NAN;

	return (ratio > 1 + CONTENTION_TOLERANCE) - (1 / ratio > 1 + CONTENTION_TOLERANCE);
}

struct difference_set {
	struct difference_list list;
	struct string_index texts;
};

/* Does nothing unless both values are known and differ. @algorithm may be nullptr. */
static void add_difference(struct difference_set *set, const char *algorithm, const char *property,
			   const char *old, const char *new)
{
	autofree char *text = nullptr;

	if (!old || !new || streq(old, new))
		return;
	text = xasprintf("%s%s%s changed: %s -> %s", algorithm ?: "", algorithm ? ": " : "",
			 property, old, new);
	if (string_index_add(&set->texts, text) == set->list.count)
		array_append(&set->list, (struct difference){ xstrdup(property), xstrdup(old),
							      xstrdup(new), xstrdup(text) });
}

/* Returns nullptr if @value is unknown. Of a list, it includes only items absent from @other. */
static char *format_value(const struct type_def *type, const void *value, const void *other)
{
	const void *const *pointer = value;
	auto_string_list items = {};

	switch (type->kind) {
	case TYPE_STRING:
		return *pointer ? xstrdup(*pointer) : nullptr;
	case TYPE_UINT32:
		return *(const uint32_t *)value ? xasprintf("%u", *(const uint32_t *)value) :
						  nullptr;
	case TYPE_BOOL:
		return xstrdup(*(const bool *)value ? "true" : "false");
	case TYPE_POINTER:
		return *pointer ? format_value(type->element, *pointer, nullptr) : nullptr;
	default:
		string_list_for_each(item, (const struct string_list *)value) {
			if (!string_list_contains(other, item))
				string_list_add(&items, item);
		}
		return items.count ? string_list_join(&items, " ") : xstrdup("(absent)");
	}
}

static void add_properties(struct difference_set *set, const char *algorithm,
			   const struct field_def *properties, const void *old, const void *new)
{
	for (const struct field_def *field = properties; old && new && field->name; field++) {
		const void *old_value = field_get_address(field, old);
		const void *new_value = field_get_address(field, new);
		autofree char *old_text = format_value(field->type, old_value, new_value);
		autofree char *new_text = format_value(field->type, new_value, old_value);

		add_difference(set, algorithm, field->name, old_text, new_text);
	}
}

static void add_floor(struct difference_set *set, const struct row_pair *rows)
{
	autofree char *old = xasprintf("%.2f", rows->old->probes->floor);
	autofree char *new = xasprintf("%.2f", rows->new->probes->floor);

	add_difference(set, nullptr, "contention floor", old, new);
}

static double get_frequency_mhz(const struct result_row *row)
{
	return row && row->observed ? row->observed->frequency_khz / 1000 : NAN;
}

/* Reports only the cell whose frequency changed most. */
static void add_frequency(struct difference_set *set, const struct row_pair_list *pairs)
{
	double max_change = FREQUENCY_TOLERANCE;
	char old[32] = "", new[32] = "";

	array_for_each(rows, pairs) {
		double change =
			fabs(get_frequency_mhz(rows->new) / get_frequency_mhz(rows->old) - 1);

		if (change > max_change) {
			max_change = change;
			snprintf(old, sizeof(old), "%.0f MHz", get_frequency_mhz(rows->old));
			snprintf(new, sizeof(new), "%.0f MHz", get_frequency_mhz(rows->new));
		}
	}
	add_difference(set, nullptr, "frequency", old, new);
}

struct difference_list differences_find(const struct result *old, const struct result *new,
					const struct row_pair_list *pairs)
{
	struct difference_set set = {};

	add_properties(&set, nullptr, environment_properties, &old->environment, &new->environment);
	if (old->tls && new->tls)
		add_difference(&set, nullptr, "TLS library", old->tls->library, new->tls->library);
	add_frequency(&set, pairs);
	array_for_each(rows, pairs) {
		const struct result_row *a = rows->old, *b = rows->new;

		if (a && b && streq(a->driver, b->driver))
			add_difference(&set, a->algorithm, "default driver", a->default_driver,
				       b->default_driver);
		else if (a && b)
			add_difference(&set, a->algorithm, "driver", a->driver, b->driver);
		if (are_both_ok(rows)) {
			if (differences_compare_floors(a, b))
				add_floor(&set, rows);
			add_properties(&set, a->algorithm, row_properties, a, b);
			add_difference(&set, nullptr, "cycle source", a->cycle_source,
				       b->cycle_source);
			add_properties(&set, nullptr, observed_properties, a->observed,
				       b->observed);
		}
	}
	string_index_free(&set.texts);
	return set.list;
}
