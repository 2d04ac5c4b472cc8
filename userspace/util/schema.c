// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/schema.h"

const struct type_def bool_type = { TYPE_BOOL, sizeof(bool) };
const struct type_def int_type = { TYPE_INT, sizeof(int) };
const struct type_def uint32_type = { TYPE_UINT32, sizeof(uint32_t) };
const struct type_def uint64_type = { TYPE_UINT64, sizeof(uint64_t) };
const struct type_def double_type = { TYPE_DOUBLE, sizeof(double) };
const struct type_def string_type = { TYPE_STRING, sizeof(char *) };

static const struct type_def string_pair_type = STRUCT_TYPE(
	struct string_pair, FIELD(struct string_pair, key), FIELD(struct string_pair, value));

const struct type_def number_list_type = { TYPE_ARRAY, sizeof(struct number_list),
					   .element = &double_type };
const struct type_def string_list_type = { TYPE_ARRAY, sizeof(struct string_list),
					   .element = &string_type };
const struct type_def string_map_type = { TYPE_MAP, sizeof(struct string_map),
					  .element = &string_pair_type };

const struct field_def *type_find_field(const struct type_def *type, const void *value,
					const char *name, void **member)
{
	type_for_each_field(field, type) {
		const struct field_def *found = streq(field->name, name) ? field : nullptr;

		*member = field_get_address(field, value);
		if (field->flags & FIELD_INLINE)
			found = type_find_field(field->type, *member, name, member);
		if (found)
			return found;
	}
	return nullptr;
}

const char *enum_get_name(const struct type_def *type, int value)
{
	return *(const char *const *)((const char *)type->names + value * type->name_stride);
}

int enum_find_value(const struct type_def *type, const char *name)
{
	for (int value = 0; enum_get_name(type, value); value++) {
		if (streq(name, enum_get_name(type, value)))
			return value;
	}
	return -1;
}

void value_init(const struct type_def *type, void *value)
{
	memset(value, 0, type->size);
	if (type->kind == TYPE_DOUBLE) {
		*(double *)value = NAN;
	} else if (type->kind == TYPE_STRUCT) {
		type_for_each_field(field, type)
			value_init(field->type, field_get_address(field, value));
	}
}

void *value_new(const struct type_def *type)
{
	void *value = xcalloc(1, type->size);

	value_init(type, value);
	return value;
}

void value_copy(const struct type_def *type, void *copy, const void *value)
{
	struct untyped_array *array = copy;
	void **pointer = copy;

	memcpy(copy, value, type->size);
	switch (type->kind) {
	case TYPE_STRING:
		*pointer = *pointer ? xstrdup(*pointer) : nullptr;
		break;
	case TYPE_STRUCT:
		type_for_each_field(field, type)
			value_copy(field->type, field_get_address(field, copy),
				   field_get_address(field, value));
		break;
	case TYPE_POINTER:
		if (*pointer) {
			*pointer = xcalloc(1, type->element->size);
			value_copy(type->element, *pointer, *(void *const *)value);
		}
		break;
	case TYPE_ARRAY:
	case TYPE_MAP:
		array->items = array->count ? xcalloc(array->count, type->element->size) : nullptr;
		for (size_t i = 0; i < array->count; i++)
			value_copy(type->element, type_get_element(type, copy, i),
				   type_get_element(type, value, i));
		break;
	default:
		break;
	}
}

void value_free(const struct type_def *type, void *value)
{
	struct untyped_array *array = value;

	switch (type->kind) {
	case TYPE_STRING:
		free(*(char **)value);
		break;
	case TYPE_STRUCT:
		type_for_each_field(field, type)
			value_free(field->type, field_get_address(field, value));
		break;
	case TYPE_POINTER:
		value_delete(type->element, *(void **)value);
		break;
	case TYPE_ARRAY:
	case TYPE_MAP:
		for (size_t i = 0; i < array->count; i++)
			value_free(type->element, type_get_element(type, value, i));
		free(array->items);
		break;
	default:
		break;
	}
	value_init(type, value);
}

void value_delete(const struct type_def *type, void *value)
{
	if (value)
		value_free(type, value);
	free(value);
}
