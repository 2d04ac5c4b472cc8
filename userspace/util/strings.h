/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Containers of strings. Each owns copies of its strings, and is empty when zero-initialized. */
#ifndef MACCTL_UTIL_STRINGS_H
#define MACCTL_UTIL_STRINGS_H

#include "util/array.h"

struct string_list ARRAY_OF(char *);

#define auto_string_list [[gnu::cleanup(string_list_free)]] struct string_list

/* Declares @item as each string in turn. */
#define string_list_for_each(item, list)                                                     \
	for (const char *item, *const *item##_cursor = (const char *const *)(list)->items;   \
	     (list)->count > (size_t)(item##_cursor - (const char *const *)(list)->items) && \
	     (item = *item##_cursor);                                                        \
	     item##_cursor++)

void string_list_add(struct string_list *list, const char *text);
void string_list_addf(struct string_list *list, const char *fmt, ...) PRINTF(2);

/* Returns false, and adds nothing, if @list already contains @text. */
bool string_list_add_unique(struct string_list *list, const char *text);
bool string_list_contains(const struct string_list *list, const char *text);

/* Splits at the @separators outside parentheses, trims the items and drops empty ones. */
struct string_list string_list_split(const char *text, const char *separators);

/* Whether @item is in @text, a list that is separated by commas or spaces. */
bool text_has_item(const char *text, const char *item);

/* The caller frees the result. */
char *string_list_join(const struct string_list *list, const char *separator);
void string_list_sort(struct string_list *list);
void string_list_free(struct string_list *list);

/* Appends "; did you mean ...?" to the recorded error if a candidate is similar to @word. */
void error_suggest_similar(const char *word, const struct string_list *candidates);

/* A small map in insertion order, with linear lookup. Iterate with array_for_each(). */
struct string_pair {
	char *key, *value;
};
struct string_map ARRAY_OF(struct string_pair);

#define auto_string_map [[gnu::cleanup(string_map_free)]] struct string_map

/* Returns nullptr if @key is absent. */
const char *string_map_get(const struct string_map *map, const char *key);

/* A @value of nullptr removes @key. */
void string_map_set(struct string_map *map, const char *key, const char *value);
void string_map_setf(struct string_map *map, const char *key, const char *fmt, ...) PRINTF(3);

/* Sets every key of @source in @map. */
void string_map_update(struct string_map *map, const struct string_map *source);
void string_map_free(struct string_map *map);

/* Numbers distinct strings 0, 1, 2... in insertion order, with logarithmic lookup. */
struct string_index {
	void *root;
	size_t count;
};

#define auto_string_index [[gnu::cleanup(string_index_free)]] struct string_index

/* Returns the number of @key, which is the previous @index->count if @key is new. */
size_t string_index_add(struct string_index *index, const char *key);

/* Groups by key: the address of the element of @array for @key, which is zeroed if it is new. */
#define string_index_get_item(index, array, key)                                        \
	({                                                                              \
		size_t number_ = string_index_add(index, key);                          \
		number_ < (array)->count ? &(array)->items[number_] : array_add(array); \
	})

/* Returns the number of @key, or -1 if it is absent. */
ptrdiff_t string_index_find(const struct string_index *index, const char *key);
void string_index_free(struct string_index *index);

/* Frees *@field and sets it to a copy of @text, which may be nullptr. */
void string_assign(char **field, const char *text);

#endif
