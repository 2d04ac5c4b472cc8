// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/array.h"

void *array_grow(void *items, size_t count, size_t item_size)
{
	size_t capacity = 1;

	/* The capacity is implied by @count: realloc() to an unchanged size does not copy. */
	while (capacity <= count)
		capacity *= 2;
	items = xreallocarray(items, capacity, item_size);
	memset((char *)items + count * item_size, 0, item_size);
	return items;
}

void array_remove_item(void *items, size_t *count, size_t index, size_t item_size)
{
	char *item = (char *)items + index * item_size;

	memmove(item, item + item_size, (--*count - index) * item_size);
}
