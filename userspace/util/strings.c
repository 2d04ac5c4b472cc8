// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/strings.h"

#include <ctype.h>
#include <search.h>
#include <sys/param.h>

#include "util/text.h"

#define MAX_COMPARED_LENGTH 160

void string_assign(char **field, const char *text)
{
	char *copy = text ? xstrdup(text) : nullptr;

	free(*field);
	*field = copy;
}

void string_list_add(struct string_list *list, const char *text)
{
	array_append(list, xstrdup(text));
}

void string_list_addf(struct string_list *list, const char *fmt, ...)
{
	array_append(list, xformat_varargs(fmt));
}

bool string_list_contains(const struct string_list *list, const char *text)
{
	string_list_for_each(item, list) {
		if (streq(item, text))
			return true;
	}
	return false;
}

bool string_list_add_unique(struct string_list *list, const char *text)
{
	if (string_list_contains(list, text))
		return false;
	string_list_add(list, text);
	return true;
}

struct string_list string_list_split(const char *text, const char *separators)
{
	autofree char *copy = xstrdup(text);
	struct string_list list = {};
	char *start = copy;
	int depth = 0;

	for (char *c = copy; start; c++) {
		bool is_last = !*c;

		depth += (*c == '(') - (*c == ')');
		if (!is_last && (depth > 0 || !strchr(separators, *c)))
			continue;
		*c = '\0';
		start = text_trim(start);
		if (*start)
			string_list_add(&list, start);
		start = is_last ? nullptr : c + 1;
	}
	return list;
}

bool text_has_item(const char *text, const char *item)
{
	auto_string_list items = string_list_split(text, ", ");

	return string_list_contains(&items, item);
}

char *string_list_join(const struct string_list *list, const char *separator)
{
	size_t length = 1;
	char *text, *end;

	string_list_for_each(item, list)
		length += strlen(item) + strlen(separator);
	end = text = xcalloc(length, 1);
	for (size_t i = 0; i < list->count; i++)
		end = stpcpy(stpcpy(end, i ? separator : ""), list->items[i]);
	return text;
}

static int compare_strings(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

void string_list_sort(struct string_list *list)
{
	array_sort(list, compare_strings);
}

void string_list_free(struct string_list *list)
{
	array_for_each(item, list)
		free(*item);
	array_free(list);
}

/* Levenshtein distance, ignoring case. */
static size_t get_edit_distance(const char *a, const char *b)
{
	size_t length = strnlen(b, MAX_COMPARED_LENGTH), row[MAX_COMPARED_LENGTH + 1];

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			bool differs =
				tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]);
			size_t distance = MIN(diagonal + differs, MIN(row[j], row[j - 1]) + 1);

			diagonal = row[j];
			row[j] = distance;
		}
	}
	return row[length];
}

void error_suggest_similar(const char *word, const struct string_list *candidates)
{
	size_t min_distance = strlen(word) / 3 + 2;
	const char *nearest = nullptr;

	string_list_for_each(candidate, candidates) {
		/* Typing errors are rare in the first letter: vmac(aes) is not cmac(aes). */
		size_t distance =
			get_edit_distance(word, candidate) +
			(tolower((unsigned char)*word) == tolower((unsigned char)*candidate) ? 0 :
											       2);

		if (distance < min_distance && !streq(word, candidate)) {
			min_distance = distance;
			nearest = candidate;
		}
	}
	if (nearest)
		error_record("%s; did you mean '%s'?", error_get_message(), nearest);
}

static struct string_pair *find_pair(const struct string_map *map, const char *key)
{
	array_for_each(pair, map) {
		if (streq(pair->key, key))
			return pair;
	}
	return nullptr;
}

const char *string_map_get(const struct string_map *map, const char *key)
{
	const struct string_pair *pair = find_pair(map, key);

	return pair ? pair->value : nullptr;
}

void string_map_set(struct string_map *map, const char *key, const char *value)
{
	struct string_pair *pair = find_pair(map, key);

	if (pair && value) {
		string_assign(&pair->value, value);
	} else if (value) {
		array_append(map, (struct string_pair){ xstrdup(key), xstrdup(value) });
	} else if (pair) {
		free(pair->key);
		free(pair->value);
		array_remove(map, pair - map->items);
	}
}

void string_map_setf(struct string_map *map, const char *key, const char *fmt, ...)
{
	autofree char *value = xformat_varargs(fmt);

	string_map_set(map, key, value);
}

void string_map_update(struct string_map *map, const struct string_map *source)
{
	array_for_each(pair, source)
		string_map_set(map, pair->key, pair->value);
}

void string_map_free(struct string_map *map)
{
	array_for_each(pair, map) {
		free(pair->key);
		free(pair->value);
	}
	array_free(map);
}

/* A node of a string_index. The key is stored after it, in the same allocation. */
struct index_entry {
	const char *key;
	size_t number;
};

static int compare_entries(const void *left, const void *right)
{
	const struct index_entry *a = left, *b = right;

	return strcmp(a->key, b->key);
}

ptrdiff_t string_index_find(const struct string_index *index, const char *key)
{
	struct index_entry **node =
		tfind(&(struct index_entry){ .key = key }, &index->root, compare_entries);

	return node ? (ptrdiff_t)(*node)->number : -1;
}

size_t string_index_add(struct string_index *index, const char *key)
{
	ptrdiff_t number = string_index_find(index, key);
	struct index_entry *entry;

	if (number >= 0)
		return number;
	entry = xcalloc(1, sizeof(*entry) + strlen(key) + 1);
	*entry = (struct index_entry){ memcpy(entry + 1, key, strlen(key)), index->count };
	check_allocation(tsearch(entry, &index->root, compare_entries));
	return index->count++;
}

void string_index_free(struct string_index *index)
{
	tdestroy(index->root, free);
	*index = (struct string_index){};
}
