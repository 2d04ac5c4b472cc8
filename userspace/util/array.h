/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Growable arrays of any element type. A zero-initialized array is empty. */
#ifndef MACCTL_UTIL_ARRAY_H
#define MACCTL_UTIL_ARRAY_H

#include "util/base.h"

/* The body of an array type: struct row_list ARRAY_OF(struct row); */
#define ARRAY_OF(type)        \
	{                     \
		type *items;  \
		size_t count; \
	}

struct number_list ARRAY_OF(double);

/* Reallocates @items, which holds @count elements, and zeroes element @count. */
void *array_grow(void *items, size_t count, size_t item_size) NEVER_NULL;

/* Appends a zeroed element and returns its address. Invalidates pointers to other elements. */
#define array_add(array)                                                                          \
	({                                                                                        \
		auto grown_ = (array);                                                            \
		grown_->items = array_grow(grown_->items, grown_->count, sizeof(*grown_->items)); \
		&grown_->items[grown_->count++];                                                  \
	})

/* The value may be a compound literal, and is evaluated before the array is reallocated. */
#define array_append(array, ...)                                \
	({                                                      \
		typeof(*(array)->items) value_ = (__VA_ARGS__); \
		*array_add(array) = value_;                     \
	})

/* Declares @item as a pointer to each element in turn. */
#define array_for_each(item, array) \
	for (auto item = (array)->items; (array)->count > (size_t)(item - (array)->items); item++)

/* Removes the element at @index and preserves the order. Does not free what the element owns. */
#define array_remove(array, index) \
	array_remove_item((array)->items, &(array)->count, index, sizeof(*(array)->items))
void array_remove_item(void *items, size_t *count, size_t index, size_t item_size);

#define array_sort(array, compare)                                                         \
	((array)->count ?                                                                  \
		 qsort((array)->items, (array)->count, sizeof(*(array)->items), compare) : \
		 (void)0)

/* Frees the storage, but not what the elements own, and leaves the array empty. */
#define array_free(array) \
	(free((array)->items), (array)->items = nullptr, (void)((array)->count = 0))

/* Like array_free() at the end of the scope. It works because @items is the first member. */
#define auto_array autofree

#endif
