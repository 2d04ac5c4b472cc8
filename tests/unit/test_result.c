// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading and writing result files. The fixtures were written by the first release. */
#include <jansson.h>
#include <sys/resource.h>
#include <unistd.h>

#include "result/result.h"
#include "unit.h"
#include "util/file.h"
#include "util/serialize.h"

#define FIXTURES "../tests/fixtures/schema-1/"
#define DOCUMENT(rows) "{\"schema\": 1, \"environment\": {}, \"results\": [" rows "]}"

static char output_path[] = "/tmp/test_result.XXXXXX";

/* Like json_equal(), but 1 equals 1.0, and a difference is reported with its @path. */
static void assert_json_equal(json_t *expected, json_t *actual, const char *path)
{
	const char *key;
	json_t *member;
	size_t index;

	if (json_is_object(expected) && json_is_object(actual)) {
		json_object_foreach(actual, key, member) {
			if (!json_object_get(expected, key))
				fail_msg("%s.%s was added", path, key);
		}
		json_object_foreach(expected, key, member) {
			autofree char *member_path = xasprintf("%s.%s", path, key);

			assert_json_equal(member, json_object_get(actual, key), member_path);
		}
	} else if (json_is_array(expected) && json_is_array(actual) &&
		   json_array_size(expected) == json_array_size(actual)) {
		json_array_foreach(expected, index, member)
			assert_json_equal(member, json_array_get(actual, index), path);
	} else if (json_is_number(expected) && json_is_number(actual) ?
			   json_number_value(expected) != json_number_value(actual) :
			   !json_equal(expected, actual)) {
		fail_msg("%s was %s", path, actual ? "changed" : "lost");
	}
}

static void test_old_results_round_trip(void **state)
{
	static const char *const names[] = { "run",    "trace",	    "offload", "capacity",
					     "volume", "frequency", "failed",  "esp",
					     "udp",    "ktls",	    "tls",     "advise" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		autofree char *path = xasprintf(FIXTURES "%s.json", names[i]);
		json_auto_t *expected = json_load_file(path, 0, nullptr), *actual = nullptr;
		auto_result result = {}, copy = {};

		if (result_load(&result, path))
			fail_msg("%s", error_get_message());
		assert_true(result.rows.count > 0);
		value_copy(&result_type, &copy, &result);
		result_free(&result);
		assert_int_equal(result_save(&copy, output_path), 0);
		actual = json_load_file(output_path, 0, nullptr);
		json_object_del(expected, "advice"); /* `advise --from` computes it again */
		assert_json_equal(expected, actual, path);
	}
}

static int write_text(FILE *out, const void *text)
{
	return fputs(text, out) < 0;
}

static void test_invalid_documents(void **state)
{
	static const char *const cases[][2] = {
		{ " \n", "is empty" },
		{ "[]\n", "not JSON: line 1: '{' expected" },
		{ "{}", "not a macbench result" },
		{ "{\"schema\": 1, \"environment\": {}}", "\"results\" is missing" },
		{ "{\"schema\": 1,\n\"results\": [\n{\"status\": \"o",
		  "truncated JSON: it ends at line 3" },
		{ "{\"schema\": 1,\n\"results\": [\n{\"status\": \"ok\"}", "ends at line 3" },
		{ "{\"schema\": 2, \"results\": [7]}", "schema 2, newer" },
		{ DOCUMENT("") "x", "end of file expected" },
		{ DOCUMENT("{}"), "element 1: \"status\" is missing" },
		{ DOCUMENT("null"), "element 1 is null" },
		{ DOCUMENT("{\"status\": \"ok\", \"sessions\": -1}"),
		  "\"sessions\": expected an integer" },
		{ DOCUMENT("{\"status\": \"ok\", \"metrics\": {\"cpu_ns\": {\"median\": \"1\"}}}"),
		  "\"metrics\": \"cpu_ns\": \"median\": expected a number" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		auto_result result = {};

		assert_int_equal(file_replace(output_path, write_text, cases[i][0]), 0);
		assert_true(result_load(&result, output_path) < 0);
		if (!strstr(error_get_message(), cases[i][1]))
			fail_msg("expected '%s' in '%s'", cases[i][1], error_get_message());
	}
}

static void test_unknown_members_are_ignored(void **state)
{
	auto_result result = {};

	assert_int_equal(
		value_parse_json(&result_type, &result,
				 DOCUMENT("{\"status\": \"ok\", \"later\": [1], \"metrics\": "
					  "{\"later_ns\": 1, \"cpu_ns\": {\"median\": 5}}}")),
		0);
	assert_true(row_get_median(result.rows.items[0], METRIC_CPU_NS) == 5);
	assert_true(isnan(row_get_estimate(result.rows.items[0], METRIC_CPU_NS).low));
	assert_true(isnan(row_get_median(result.rows.items[0], METRIC_WALL_NS)));
}

static void test_oversized_file_is_rejected_unread(void **state)
{
	auto_result result = {};
	struct rusage usage;

	assert_int_equal(truncate(output_path, 3LL << 30), 0);
	assert_rejected(result_load(&result, output_path), "larger than the limit, 1 GiB");
	getrusage(RUSAGE_SELF, &usage);
	assert_true(usage.ru_maxrss < 256 << 10); /* in KiB */
}

static void test_csv_equals_old_csv(void **state)
{
	autofree char *expected = file_read(FIXTURES "run.csv", 1 << 20), *actual = nullptr;
	auto_result result = {};
	char *end = expected;

	/* The first release wrote whole numbers with a fraction: "4219.0". */
	for (const char *c = expected; *c; c++) {
		if (starts_with(c, ".0,") || starts_with(c, ".0\n"))
			c += 2;
		*end++ = *c;
	}
	*end = '\0';
	assert_int_equal(result_load(&result, FIXTURES "run.json"), 0);
	assert_int_equal(result_save_csv(&result_type, &result, output_path), 0);
	actual = file_read(output_path, 1 << 20);
	assert_string_equal(actual, expected);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_old_results_round_trip),
		cmocka_unit_test(test_invalid_documents),
		cmocka_unit_test(test_unknown_members_are_ignored),
		cmocka_unit_test(test_csv_equals_old_csv),
		cmocka_unit_test(test_oversized_file_is_rejected_unread),
	};
	int failure_count;

	close(mkstemp(output_path));
	failure_count = cmocka_run_group_tests(tests, nullptr, nullptr);
	unlink(output_path);
	return failure_count;
}
