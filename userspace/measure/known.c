// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads files of vectors, including the built-in one. */
#include <errno.h>

#include "config/alias.h"
#include "measure/vector.h"
#include "util/embed.h"
#include "util/serialize.h"
#include "util/text.h"

EMBED_TEXT(known_answers_jsonl, "known-answers.jsonl");

/* One line, with its hex strings not yet decoded. */
struct vector_text {
	char *alg, *key, *msg, *nonce, *aad, *ct, *tag, *iv;
};

/* clang-format off */
#define T struct vector_text
static const struct type_def vector_text_type = STRUCT_TYPE(T,
	FIELD(T, alg), FIELD(T, key), FIELD(T, msg), FIELD(T, nonce), FIELD(T, aad), FIELD(T, ct),
	FIELD(T, tag), FIELD(T, iv));
#undef T
/* clang-format on */

static int decode_hex(struct bytes *bytes, const char *hex, const char *member)
{
	if (!hex)
		return 0;
	if (strlen(hex) % 2 || hex[strspn(hex, "0123456789abcdefABCDEF")])
		return error_set(-EINVAL, "\"%s\" is not a whole number of bytes in hex", member);
	bytes->length = strlen(hex) / 2;
	bytes->data = xcalloc(bytes->length, 1);
	for (size_t i = 0; i < bytes->length; i++)
		bytes->data[i] = strtoul((char[]){ hex[2 * i], hex[2 * i + 1], 0 }, nullptr, 16);
	return 0;
}

static int decode_vector(struct vector *vector, const struct vector_text *text)
{
	if (!text->alg || !*text_trim(text->alg) || !text->msg || !(text->tag || text->ct))
		return error_set(-EINVAL, "a vector needs \"alg\", \"msg\", and \"tag\" or \"ct\"");
	if (text->iv && !text->nonce)
		return error_set(-EINVAL, "the member \"iv\" must be named \"nonce\"");
	vector->algorithm = xstrdup(alias_resolve(text_lower(text_trim(text->alg))).name);
	/* clang-format off */
	return decode_hex(&vector->key, text->key, "key") ?:
	       decode_hex(&vector->message, text->msg, "msg") ?:
	       decode_hex(&vector->nonce, text->nonce, "nonce") ?:
	       decode_hex(&vector->associated_data, text->aad, "aad") ?:
	       decode_hex(&vector->ciphertext, text->ct, "ct") ?:
	       decode_hex(&vector->tag, text->tag, "tag");
	/* clang-format on */
}

int vectors_parse(struct vector_list *vectors, const char *text, const char *origin)
{
	autofree char *copy = xstrdup(text);
	char *rest = text_normalize(copy);

	for (int number = 1; rest; number++) {
		const char *line = text_trim(strsep(&rest, "\n"));
		struct vector_text members = {};
		struct vector *vector;
		int err;

		if (!*line || *line == '#' || starts_with(line, "//"))
			continue;
		if (*line != '{')
			return error_set(
				-EINVAL,
				"%s: line %d: expected one JSON object on each line, but got '%.20s'%s",
				origin, number, line,
				*line == '[' ? "; jq -c '.[]' converts an array" : "");
		vector = array_add(vectors);
		vector->line = number;
		err = value_parse_json(&vector_text_type, &members, line) ?:
			      decode_vector(vector, &members);
		value_free(&vector_text_type, &members);
		if (err)
			return error_context(err, "%s: line %d", origin, number);
	}
	return vectors->count ? 0 : error_set(-EINVAL, "%s has no vectors", origin);
}

void vectors_free(struct vector_list *vectors)
{
	array_for_each(vector, vectors) {
		free(vector->algorithm);
		free(vector->key.data);
		free(vector->message.data);
		free(vector->nonce.data);
		free(vector->associated_data.data);
		free(vector->ciphertext.data);
		free(vector->tag.data);
	}
	array_free(vectors);
}

const struct vector_list *vectors_get_builtin(void)
{
	static struct vector_list vectors;

	if (!vectors.count)
		vectors_parse(&vectors, known_answers_jsonl, "the built-in vectors");
	return &vectors;
}
