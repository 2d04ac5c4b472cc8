/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Small random mutations of valid input. They use random(), so a seed reproduces them. */
#ifndef FUZZ_MUTATE_H
#define FUZZ_MUTATE_H

#include <jansson.h>

#include "util/base.h"

#define PICK(array) ((array)[random() % ARRAY_SIZE(array)])

/* clang-format off */
static const char *const special_tokens[] = {
	"", " ", "\t", "\n", "\r\n", "\xef\xbb\xbf", "\xff", "µ", "%s%n", "[", "]", "[global]", "=", ";",
	"#", "\"", "'", "(", ")", "{", "}", ",", ":", "+", "-", ".", "%", "0", "1", "00", "1023", "1024",
	"1025", "2097152", "4294967295", "4294967296", "9007199254740993", "18446744073709551616",
	"1e999", "0x10", "nan", "K", "G", "ns", "h", "yes", "auto", "all", "imix", "null", "ok", "key",
	"hmac(sha256)", "authenc(,)", "gcm(aes)",
};

static const char *const special_values[] = {
	"null", "true", "false", "0", "1", "-1", "0.5", "1e-300", "1e300", "-1e300", "4294967296",
	"9223372036854775807", "[]", "{}", "[null]", "[[]]", "[{}]", "[1,\"a\"]", "{\"median\":0}",
};
/* clang-format on */

/* Replaces a few bytes with a special token, a random byte, or many copies of themselves. */
static inline char *splice_text(const char *text)
{
	size_t length = strlen(text), start = random() % (length + 1);
	int cut = random() % 2 ? 0 : (int)strnlen(text + start, random() % 12);
	autofree char *copies = xcalloc(2000 * cut + 2, 1);
	const char *insert = copies;

	if (random() % 4)
		insert = PICK(special_tokens);
	else if (!cut)
		copies[0] = (char)random();
	for (int i = 0, count = random() % 8 ? 2 : random() % 2000; i < count; i++)
		memcpy(copies + i * cut, text + start, cut);
	return xasprintf("%.*s%s%s", (int)start, text, insert, text + start + cut);
}

static inline char *mutate_text(const char *text)
{
	char *result = splice_text(text);

	while (random() % 3 == 0) {
		autofree char *previous = result;

		result = splice_text(previous);
	}
	return result;
}

/* Returns nullptr to delete the value. */
static inline json_t *make_replacement(const json_t *old)
{
	autofree char *text = json_is_string(old) ? mutate_text(json_string_value(old)) : nullptr;

	if (random() % 4 == 0)
		return nullptr;
	if (text && random() % 2)
		return json_string(text);
	if (json_is_boolean(old))
		return json_boolean(json_is_false(old));
	return json_loads(PICK(special_values), JSON_DECODE_ANY, nullptr);
}

/* Changes one value, most often a leaf. The descent usually starts at the rows. */
static inline void mutate_json(json_t *node)
{
	size_t size = json_array_size(node) + json_object_size(node);
	size_t index = size ? random() % size : 0;
	void *member = json_object_iter(node);
	json_t *child, *other;

	if (!size)
		return;
	for (size_t i = 0; member && i < index; i++)
		member = json_object_iter_next(node, member);
	if (json_object_get(node, "results") && random() % 8)
		member = json_object_iter_at(node, "results");
	child = member ? json_object_iter_value(member) : json_array_get(node, index);
	if (json_array_size(child) + json_object_size(child) && random() % 32) {
		mutate_json(child);
		return;
	}
	other = make_replacement(child);
	if (member && other)
		json_object_iter_set_new(node, member, other);
	else if (member)
		json_object_del(node, json_object_iter_key(member));
	else if (other)
		json_array_set_new(node, index, other);
	else
		json_array_remove(node, index);
}

#endif
