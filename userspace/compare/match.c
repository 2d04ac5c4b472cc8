// SPDX-License-Identifier: GPL-2.0-or-later
#include "compare/match.h"

enum match_fields {
	BY_REQUEST = 1 << 0,
	BY_DRIVER = 1 << 1,
	BY_LABEL = 1 << 2,
	WITH_ANY_SA = 1 << 3,
	WITH_EFFECTIVE_KEY_SIZE = 1 << 4, /* a default key size equals the same explicit one */
};

/*
 * The most similar rows of a cell are paired first. A generic name thus follows the kernel's choice
 * of driver, while a driver that was requested by name matches only itself.
 */
static const unsigned int passes[] = { BY_REQUEST | BY_DRIVER | BY_LABEL,
				       BY_REQUEST | BY_LABEL,
				       BY_REQUEST | BY_DRIVER,
				       BY_REQUEST,
				       BY_DRIVER,
				       BY_REQUEST | WITH_EFFECTIVE_KEY_SIZE,
				       BY_REQUEST | WITH_ANY_SA };

/* Their defaults changed, so a result of an earlier release differs in them alone. */
static const char *const sa_conditions[] = { "replay_window", "sa", nullptr };

static bool predates_sa_options(const struct result_row *row)
{
	return row->net && !row->net->sa.count;
}

bool match_has_unlike_sas(const struct result_row *old, const struct result_row *new)
{
	for (auto name = sa_conditions; *name; name++) {
		if (!streq(row_get_condition(old, *name) ?: "",
			   row_get_condition(new, *name) ?: ""))
			return true;
	}
	return false;
}

static char *format_identity(const struct result_row *row, unsigned int fields)
{
	auto_string_map conditions = {};
	struct result_row cell = *row;

	if (fields & WITH_EFFECTIVE_KEY_SIZE && !row_get_condition(row, "key_size")) {
		string_map_update(&conditions, &row->conditions);
		string_map_setf(&conditions, "key_size", "%u", row->key_bytes);
		cell.conditions = conditions;
	}
	return row_format_identity(&cell, nullptr, fields & WITH_ANY_SA ? sa_conditions : nullptr);
}

static char *format_key(const struct result_row *row, unsigned int fields)
{
	autofree char *identity = format_identity(row, fields);
	const char *requested = fields & BY_REQUEST ? row->requested ?: row->algorithm : nullptr;
	const char *driver = fields & BY_DRIVER ? row->driver : nullptr;
	const char *label = fields & BY_LABEL ? row->label : nullptr;

	return xasprintf("%s\n%s\n%s\n%s", identity, requested ?: "", driver ?: "", label ?: "");
}

/* Moves rows from @unmatched, where they become nullptr, to the incomplete @pairs. */
static void match_by_fields(struct row_pair_list *pairs, struct result_row **unmatched,
			    size_t count, unsigned int fields)
{
	/* A linked list of rows for each key. Links are indexes plus 1, and 0 ends a list. */
	autofree size_t *heads = xcalloc(count, sizeof(*heads));
	autofree size_t *next = xcalloc(count, sizeof(*next));
	auto_string_index keys = {};

	for (size_t i = count; i--;) {
		autofree char *key = unmatched[i] ? format_key(unmatched[i], fields) : nullptr;

		if (key) {
			size_t *head = &heads[string_index_add(&keys, key)];

			next[i] = *head;
			*head = i + 1;
		}
	}
	array_for_each(pair, pairs) {
		bool is_skipped =
			pair->new || (fields & WITH_ANY_SA && !predates_sa_options(pair->old));
		autofree char *key = is_skipped ? nullptr : format_key(pair->old, fields);
		ptrdiff_t key_index = key ? string_index_find(&keys, key) : -1;

		if (key_index >= 0 && heads[key_index]) {
			size_t index = heads[key_index] - 1;

			heads[key_index] = next[index];
			pair->new = unmatched[index];
			unmatched[index] = nullptr;
		}
	}
}

struct row_pair_list match_rows(const struct row_list *old, const struct row_list *new)
{
	auto_array struct row_list unmatched = {};
	struct row_pair_list pairs = {};

	row_list_for_each(row, old)
		array_add(&pairs)->old = row;
	row_list_for_each(row, new)
		array_append(&unmatched, row);
	for (size_t i = 0; i < ARRAY_SIZE(passes); i++)
		match_by_fields(&pairs, unmatched.items, unmatched.count, passes[i]);
	array_for_each(row, &unmatched) {
		if (*row)
			array_add(&pairs)->new = *row;
	}
	return pairs;
}
