/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Run-time descriptions of C types. A struct is described once, in a table of fields, and its
 * initialization, copying, freeing and serialization (util/serialize.h) follow from that table:
 *
 *	const struct type_def trial_type = STRUCT_TYPE(struct trial,
 *		FIELD(struct trial, sessions),
 *		FIELD(struct trial, p99_ns, .flags = FIELD_OMIT_EMPTY),
 *		FIELD_OF(struct trial, steps, ARRAY_TYPE(&step_type)));
 *
 * A described value owns its strings, arrays and pointers. Members without a field are ignored,
 * except that value_copy() copies them bitwise.
 */
#ifndef MACCTL_UTIL_SCHEMA_H
#define MACCTL_UTIL_SCHEMA_H

#include <math.h>

#include "util/strings.h"

enum type_kind {
	TYPE_BOOL,
	TYPE_INT,
	TYPE_UINT32,
	TYPE_UINT64,
	TYPE_DOUBLE, /* NaN is null */
	TYPE_STRING, /* char *, heap-allocated; omitted if nullptr */
	TYPE_ENUM,   /* serialized by name */
	TYPE_STRUCT,
	TYPE_POINTER, /* to one heap-allocated element; omitted if nullptr */
	TYPE_ARRAY,   /* ARRAY_OF(element) */
	TYPE_MAP,     /* likewise, of structs whose two fields are a key and a value */
};

enum field_flags {
	FIELD_OMIT_EMPTY = 1 << 0, /* not written if NaN, 0 (integers), false or without elements */
	FIELD_NULLABLE = 1 << 1,   /* written as null instead of being omitted */
	FIELD_REQUIRED = 1 << 2,   /* reading fails without it */
	FIELD_INLINE = 1 << 3,	   /* a struct whose members are serialized as its parent's */
};

struct field_def {
	const char *name;
	size_t offset;
	const struct type_def *type;
	unsigned int flags;
	bool (*is_present)(const void *parent); /* if set, whether to write the field */
};

struct type_def {
	enum type_kind kind;
	size_t size;
	const struct field_def *fields; /* TYPE_STRUCT; ends with an empty entry */
	const struct type_def *element; /* TYPE_POINTER, TYPE_ARRAY, TYPE_MAP */
	const void *names;		/* TYPE_ENUM: a table whose entries start with the name */
	size_t name_stride;
	bool (*is_null)(const void *value); /* if set, whether to write the value as null */
};

extern const struct type_def bool_type, int_type, uint32_type, uint64_type, double_type,
	string_type, number_list_type, string_list_type, string_map_type;

/* The type_def of an expression that has one of the built-in types above. */
#define TYPE_OF(expression)                            \
	_Generic(expression,                           \
		bool: &bool_type,                      \
		int: &int_type,                        \
		uint32_t: &uint32_type,                \
		uint64_t: &uint64_type,                \
		double: &double_type,                  \
		char *: &string_type,                  \
		struct number_list: &number_list_type, \
		struct string_list: &string_list_type, \
		struct string_map: &string_map_type)

/* Each takes further designated initializers, such as .flags. Use them at file scope. */
#define NAMED_FIELD(name, parent, member, type, ...) \
	{ name, offsetof(parent, member), type, __VA_ARGS__ }
#define FIELD_OF(parent, member, type, ...) NAMED_FIELD(#member, parent, member, type, __VA_ARGS__)
#define FIELD(parent, member, ...) \
	NAMED_FIELD(#member, parent, member, TYPE_OF(((parent *)0)->member), __VA_ARGS__)

#define FIELDS(...) ((const struct field_def[]){ __VA_ARGS__, {} })

/* The initializer of a type_def. */
#define STRUCT_TYPE(type, ...) { TYPE_STRUCT, sizeof(type), FIELDS(__VA_ARGS__) }

/* These are pointers to anonymous type_defs. */
#define POINTER_TYPE(target) \
	(&(const struct type_def){ TYPE_POINTER, sizeof(void *), .element = (target) })
#define ARRAY_TYPE(item) \
	(&(const struct type_def){ TYPE_ARRAY, sizeof(struct number_list), .element = (item) })
#define MAPPING_TYPE(pair) \
	(&(const struct type_def){ TYPE_MAP, sizeof(struct number_list), .element = (pair) })

/* @table is indexed by the enum and ends with a name of nullptr. */
#define ENUM_TYPE(table)                                                     \
	(&(const struct type_def){ TYPE_ENUM, sizeof(int), .names = (table), \
				   .name_stride = sizeof(*(table)) })

#define type_for_each_field(field, type) \
	for (const struct field_def *field = (type)->fields; (field)->name; (field)++)

/* The layout that all ARRAY_OF() types share. */
struct [[gnu::may_alias]] untyped_array ARRAY_OF(void);

static inline void *field_get_address(const struct field_def *field, const void *parent)
{
	return (char *)parent + field->offset;
}

static inline void *type_get_element(const struct type_def *type, const void *array, size_t index)
{
	return (char *)((const struct untyped_array *)array)->items + index * type->element->size;
}

/* Finds the field @name, in inline structs too, and sets *@member to its address in @value. */
const struct field_def *type_find_field(const struct type_def *type, const void *value,
					const char *name, void **member);

const char *enum_get_name(const struct type_def *type, int value);

/* Returns the value that is called @name, or -1. */
int enum_find_value(const struct type_def *type, const char *name);

/* Sets every double of @value to NaN, and everything else to zero. */
void value_init(const struct type_def *type, void *value);

/* Allocates a value and initializes it likewise. */
void *value_new(const struct type_def *type) NEVER_NULL;

/* Makes @copy, whose previous contents are not freed, a deep copy of @value. */
void value_copy(const struct type_def *type, void *copy, const void *value);

/* Frees what @value owns, and initializes it again. */
void value_free(const struct type_def *type, void *value);

/* Frees a value from value_new(), which may be nullptr, and what it owns. */
void value_delete(const struct type_def *type, void *value);

#endif
