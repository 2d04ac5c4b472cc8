// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/serialize.h"

#include <ctype.h>
#include <errno.h>
#include <jansson.h>
#include <limits.h>

#include "util/file.h"
#include "util/text.h"

#define MAX_FILE_BYTES (1U << 30)
#define DUMP_FLAGS (JSON_REAL_PRECISION(9) | JSON_ENCODE_ANY)

static json_t *encode_value(const struct type_def *type, const void *value);
static int decode_value(const struct type_def *type, void *value, const json_t *json);

/* Each byte outside ASCII becomes '?' if @text is not valid UTF-8. */
static json_t *encode_string(const char *text)
{
	json_t *string = json_string(text);
	autofree char *ascii = string ? nullptr : xstrdup(text);

	for (char *c = ascii; c && *c; c++)
		*c = isascii(*c) ? *c : '?';
	return string ?: json_string(ascii);
}

static json_t *encode_double(double number)
{
	if (!isfinite(number))
		return json_null();
	if (number == floor(number) && fabs(number) < 0x1p53)
		return json_integer((json_int_t)number);
	return json_real(number);
}

static bool is_empty(const json_t *json, const struct type_def *type)
{
	if (json_is_integer(json))
		return type->kind != TYPE_DOUBLE && !json_integer_value(json);
	if (json_is_array(json) || json_is_object(json))
		return !json_array_size(json) && !json_object_size(json);
	return json_is_null(json) || json_is_false(json);
}

/* Returns nullptr if the field is omitted. */
static json_t *encode_field(const struct field_def *field, const void *parent)
{
	json_t *json;

	if (field->is_present && !field->is_present(parent))
		return nullptr;
	json = encode_value(field->type, field_get_address(field, parent));
	if (json && (field->flags & FIELD_OMIT_EMPTY) && is_empty(json, field->type)) {
		json_decref(json);
		json = nullptr;
	}
	return !json && (field->flags & FIELD_NULLABLE) ? json_null() : json;
}

static json_t *encode_struct(const struct type_def *type, const void *value)
{
	json_t *object = json_object();

	type_for_each_field(field, type) {
		json_t *member = encode_field(field, value);

		if (member && (field->flags & FIELD_INLINE))
			json_object_update_new(object, member);
		else if (member)
			json_object_set_new_nocheck(object, field->name, member);
	}
	return object;
}

static json_t *encode_collection(const struct type_def *type, const struct untyped_array *array)
{
	json_t *json = type->kind == TYPE_MAP ? json_object() : json_array();

	for (size_t i = 0; i < array->count; i++) {
		const void *element = type_get_element(type, array, i);

		if (type->kind == TYPE_MAP) {
			json_auto_t *key = encode_field(&type->element->fields[0], element);

			json_object_set_new(json, json_string_value(key),
					    encode_field(&type->element->fields[1], element));
		} else {
			json_array_append_new(json,
					      encode_value(type->element, element) ?: json_null());
		}
	}
	return json;
}

static json_t *encode_value(const struct type_def *type, const void *value)
{
	void *const *pointer = value;

	if (type->is_null && type->is_null(value))
		return json_null();
	switch (type->kind) {
	case TYPE_BOOL:
		return json_boolean(*(const bool *)value);
	case TYPE_INT:
		return json_integer(*(const int *)value);
	case TYPE_UINT32:
		return json_integer(*(const uint32_t *)value);
	case TYPE_UINT64:
		return json_integer((json_int_t) * (const uint64_t *)value);
	case TYPE_DOUBLE:
		return encode_double(*(const double *)value);
	case TYPE_STRING:
		return *pointer ? encode_string(*pointer) : nullptr;
	case TYPE_ENUM:
		return json_string(enum_get_name(type, *(const int *)value));
	case TYPE_STRUCT:
		return encode_struct(type, value);
	case TYPE_POINTER:
		return *pointer ? encode_value(type->element, *pointer) : nullptr;
	default:
		return encode_collection(type, value);
	}
}

int value_write_json(const struct type_def *type, const void *value, FILE *out)
{
	json_auto_t *json = encode_value(type, value);

	return json_dumpf(json, out, DUMP_FLAGS) ? -EIO : 0;
}

/* Whether the elements of a top-level field are read and written one at a time. */
static bool is_streamed(const struct field_def *field)
{
	return field->type->kind == TYPE_ARRAY && !field->is_present &&
	       !(field->flags & FIELD_OMIT_EMPTY);
}

/* One line per array element keeps a file small and suitable for grep and diff. */
static void write_members(const struct type_def *type, const void *value, FILE *out,
			  const char **separator)
{
	type_for_each_field(field, type) {
		const struct untyped_array *array = field_get_address(field, value);
		json_auto_t *json = nullptr;

		if (field->flags & FIELD_INLINE) {
			write_members(field->type, field_get_address(field, value), out, separator);
			continue;
		}
		if (!is_streamed(field) && !(json = encode_field(field, value)))
			continue;
		fprintf(out, "%s\"%s\": ", *separator, field->name);
		*separator = ",\n ";
		if (json) {
			json_dumpf(json, out, DUMP_FLAGS);
			continue;
		}
		fputc('[', out);
		for (size_t i = 0; i < array->count; i++) {
			fputs(i ? ",\n  " : "\n  ", out);
			value_write_json(field->type->element,
					 type_get_element(field->type, array, i), out);
		}
		fputc(']', out);
	}
}

struct typed_value {
	const struct type_def *type;
	const void *value;
};

static int write_document(FILE *out, const void *data)
{
	const struct typed_value *document = data;
	const char *separator = "";

	fputc('{', out);
	write_members(document->type, document->value, out, &separator);
	fputs("}\n", out);
	return 0;
}

int value_save_json(const struct type_def *type, const void *value, const char *path)
{
	return file_replace(path, write_document, &(struct typed_value){ type, value });
}

static void flatten_json(struct flat_record *record, const char *path, json_t *json)
{
	const char *key, *string = json_string_value(json);
	json_t *member;

	if (!json_is_object(json) && !json_is_array(json) && !json_is_null(json))
		array_append(record, (struct flat_column){ xstrdup(path),
							   string ? xstrdup(string) :
								    json_dumps(json, DUMP_FLAGS),
							   string != nullptr });
	json_object_foreach(json, key, member) {
		autofree char *member_path = xasprintf("%s%s%s", path, *path ? "." : "", key);

		flatten_json(record, member_path, member);
	}
}

struct flat_record value_flatten(const struct type_def *type, const void *value)
{
	json_auto_t *json = encode_value(type, value);
	struct flat_record record = {};

	flatten_json(&record, "", json);
	return record;
}

void flat_record_free(struct flat_record *record)
{
	array_for_each(column, record) {
		free(column->path);
		free(column->text);
	}
	array_free(record);
}

static int decode_integer(const struct type_def *type, void *value, const json_t *json)
{
	double number = json_is_number(json) ? json_number_value(json) : NAN;
	double min = type->kind == TYPE_INT ? INT_MIN : 0;
	double max = type->kind == TYPE_INT    ? INT_MAX :
		     type->kind == TYPE_UINT32 ? UINT32_MAX :
						 0x1p63;

	if (number != floor(number) || number < min || number > max)
		return error_set(-EINVAL, "expected an integer from %.0f to %.0f", min, max);
	if (type->kind == TYPE_INT)
		*(int *)value = (int)number;
	else if (type->kind == TYPE_UINT32)
		*(uint32_t *)value = (uint32_t)number;
	else
		*(uint64_t *)value = json_is_integer(json) ? (uint64_t)json_integer_value(json) :
							     (uint64_t)number;
	return 0;
}

static int decode_struct(const struct type_def *type, void *value, const json_t *object)
{
	type_for_each_field(field, type) {
		bool is_inline = field->flags & FIELD_INLINE;
		const json_t *member = is_inline ? object : json_object_get(object, field->name);

		if ((!member || json_is_null(member)) && (field->flags & FIELD_REQUIRED))
			return error_set(-EINVAL, "\"%s\" is missing", field->name);
		if (decode_value(field->type, field_get_address(field, value), member))
			return is_inline ? -EINVAL : error_context(-EINVAL, "\"%s\"", field->name);
	}
	return 0;
}

static void *append_element(const struct type_def *type, struct untyped_array *array)
{
	array->items = array_grow(array->items, array->count, type->element->size);
	value_init(type->element, type_get_element(type, array, array->count));
	return type_get_element(type, array, array->count++);
}

static int decode_element(const struct type_def *type, struct untyped_array *array,
			  const json_t *json)
{
	if (json_is_null(json) && type->element->kind != TYPE_DOUBLE)
		return error_set(-EINVAL, "element %zu is null", array->count + 1);
	if (decode_value(type->element, append_element(type, array), json))
		return error_context(-EINVAL, "element %zu", array->count);
	return 0;
}

static int decode_map(const struct type_def *type, void *map, const json_t *object)
{
	const struct field_def *key_field = &type->element->fields[0], *value_field = key_field + 1;
	const char *key;
	json_t *member;

	json_object_foreach((json_t *)object, key, member) {
		json_auto_t *key_json = json_string(key);
		void *pair;

		/* An unknown name of an enum is an unknown member. */
		if ((key_field->type->kind == TYPE_ENUM &&
		     enum_find_value(key_field->type, key) < 0) ||
		    (value_field->type->kind == TYPE_STRING && json_is_null(member)))
			continue;
		pair = append_element(type, map);
		decode_value(key_field->type, field_get_address(key_field, pair), key_json);
		if (decode_value(value_field->type, field_get_address(value_field, pair), member))
			return error_context(-EINVAL, "\"%s\"", key);
	}
	return 0;
}

static int decode_value(const struct type_def *type, void *value, const json_t *json)
{
	const char *string = json_string_value(json);
	void **pointer = value;
	int err = 0;

	if (!json || json_is_null(json))
		return 0;
	switch (type->kind) {
	case TYPE_BOOL:
		*(bool *)value = json_is_true(json);
		return json_is_boolean(json) ? 0 : error_set(-EINVAL, "expected true or false");
	case TYPE_DOUBLE:
		*(double *)value = json_number_value(json);
		return json_is_number(json) ? 0 : error_set(-EINVAL, "expected a number");
	case TYPE_STRING:
		string_assign(value, string);
		return string ? 0 : error_set(-EINVAL, "expected a string");
	case TYPE_ENUM:
		if (enum_find_value(type, string) < 0)
			return error_set(-EINVAL, "unknown value '%s'", string ?: "(not a string)");
		*(int *)value = enum_find_value(type, string);
		return 0;
	case TYPE_POINTER:
		*pointer = *pointer ?: value_new(type->element);
		return decode_value(type->element, *pointer, json);
	case TYPE_ARRAY:
		for (size_t i = 0; !err && i < json_array_size(json); i++)
			err = decode_element(type, value, json_array_get(json, i));
		return json_is_array(json) ? err : error_set(-EINVAL, "expected an array");
	case TYPE_STRUCT:
	case TYPE_MAP:
		if (!json_is_object(json))
			return error_set(-EINVAL, "expected an object");
		return (type->kind == TYPE_MAP ? decode_map : decode_struct)(type, value, json);
	default:
		return decode_integer(type, value, json);
	}
}

/* A position in a document. Only the outermost punctuation is parsed without jansson. */
struct parser {
	const char *start, *position, *end;
};

/* @line_offset is the number of lines between the parser's position and the error. */
static int report_syntax_error(const struct parser *parser, int line_offset, bool is_truncated,
			       const char *reason)
{
	int line = 1 + line_offset;

	for (const char *c = parser->start; c < parser->position; c++)
		line += *c == '\n';
	if (is_truncated)
		return error_set(-EBADMSG, "truncated JSON: it ends at line %d", line);
	if (!strchr(parser->start, '\n'))
		return error_set(-EBADMSG, "not JSON: %s", reason);
	return error_set(-EBADMSG, "not JSON: line %d: %s", line, reason);
}

/* Skips white space, and then @token if that is next. */
static bool accept_token(struct parser *parser, char token)
{
	parser->position += strspn(parser->position, " \t\r\n");
	if (*parser->position != token)
		return false;
	parser->position++;
	return true;
}

static int expect_token(struct parser *parser, char token)
{
	char reason[16];

	if (accept_token(parser, token))
		return 0;
	snprintf(reason, sizeof(reason), "'%c' expected", token);
	return report_syntax_error(parser, 0, !*parser->position, reason);
}

static json_t *parse_value(struct parser *parser)
{
	json_error_t error;
	json_t *json = json_loadb(parser->position, parser->end - parser->position,
				  JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);

	if (json)
		parser->position += error.position;
	else
		report_syntax_error(parser, error.line - 1,
				    json_error_code(&error) == json_error_premature_end_of_input,
				    error.text);
	return json;
}

/* Parses the rest of an array after its '['. */
static int parse_elements(struct parser *parser, const struct field_def *field, void *array)
{
	if (accept_token(parser, ']'))
		return 0;
	do {
		json_auto_t *element = parse_value(parser);

		if (!element)
			return -EBADMSG;
		if (decode_element(field->type, array, element))
			return error_context(-EINVAL, "\"%s\"", field->name);
	} while (accept_token(parser, ','));
	return expect_token(parser, ']');
}

/* Decodes a streamed array into @value, and adds any other member to @members. */
static int parse_member(struct parser *parser, const struct type_def *type, void *value,
			json_t *members)
{
	json_auto_t *key = parse_value(parser);
	const char *name = json_string_value(key);
	const struct field_def *field;
	json_t *member;
	void *array;

	if (key && !name)
		return report_syntax_error(parser, 0, false, "member name expected");
	if (!key || expect_token(parser, ':'))
		return -EBADMSG;
	field = type_find_field(type, value, name, &array);
	if (field && is_streamed(field) && accept_token(parser, '[')) {
		json_object_set_new(members, name, json_array());
		return parse_elements(parser, field, array);
	}
	member = parse_value(parser);
	json_object_set_new(members, name, member);
	return member ? 0 : -EBADMSG;
}

int value_parse_json(const struct type_def *type, void *value, const char *text)
{
	struct parser parser = { text, text, text + strlen(text) };
	json_auto_t *members = json_object();
	int err = expect_token(&parser, '{');

	if (!err && !accept_token(&parser, '}')) {
		do
			err = parse_member(&parser, type, value, members);
		while (!err && accept_token(&parser, ','));
		err = err ?: expect_token(&parser, '}');
	}
	if (!err && !accept_token(&parser, '\0'))
		err = report_syntax_error(&parser, 0, false, "end of file expected");
	return err ?: decode_struct(type, value, members);
}

int value_load_json(const struct type_def *type, void *value, const char *path)
{
	autofree char *contents = file_read(path, MAX_FILE_BYTES);
	const char *text = contents ? text_skip_bom(contents) : nullptr;
	int err;

	if (!text)
		return -EIO;
	if (!text[strspn(text, " \t\r\n")])
		return error_set(-EBADMSG, "%s is empty", path);
	err = value_parse_json(type, value, text);
	return err ? error_context(err, "%s", path) : 0;
}
