// SPDX-License-Identifier: GPL-2.0-or-later
/* The reader of vector files. */
#include "measure/vector.h"
#include "unit.h"

#define MD5_VECTOR "{\"alg\": \"md5\", \"msg\": \"\", \"tag\": \"d41d\"}"
#define SHA1_VECTOR "{\"alg\": \"sha1\", \"msg\": \"\", \"tag\": \"da39\"}"

static bool is_rejected(const char *text)
{
	auto_vector_list vectors = {};

	return vectors_parse(&vectors, text, "file");
}

static void test_equivalent_files_give_same_vectors(void **state)
{
	static const char *const files[] = {
		MD5_VECTOR "\n\n" SHA1_VECTOR "\n",
		"\ufeff" MD5_VECTOR "\r\n\r\n" SHA1_VECTOR,
		MD5_VECTOR "\r\r\u00a0" SHA1_VECTOR "\r",
		"// RFC 1321\n" MD5_VECTOR "\n" SHA1_VECTOR "\n# end\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		auto_vector_list vectors = {};

		assert_int_equal(vectors_parse(&vectors, files[i], "file"), 0);
		assert_int_equal(vectors.count, 2);
		assert_string_equal(vectors.items[1].algorithm, "sha1");
		assert_memory_equal(vectors.items[1].tag.data, "\xda\x39", 2);
		assert_int_equal(vectors.items[1].line, 3);
	}
}

static void test_errors_name_their_line_and_cause(void **state)
{
	assert_rejected(is_rejected("[" MD5_VECTOR "]"), "jq -c '.[]' converts an array");
	assert_rejected(is_rejected("```json\n" MD5_VECTOR),
			"line 1: expected one JSON object on each line, but got '```json'");
	assert_rejected(is_rejected(MD5_VECTOR "\n{\"alg\": \"md5\",}\n"),
			"file: line 2: not JSON: unexpected token near '}'");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_equivalent_files_give_same_vectors),
		cmocka_unit_test(test_errors_name_their_line_and_cause),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
