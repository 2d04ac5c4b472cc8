// SPDX-License-Identifier: GPL-2.0-or-later
#include "unit.h"
#include "util/parse.h"
#include "util/strings.h"

static uint64_t parse_valid_time(const char *text)
{
	uint64_t ns = 1;

	assert_int_equal(parse_time(text, &ns), 0);
	return ns;
}

static uint64_t parse_valid_bytes(const char *text)
{
	uint64_t bytes = 1;

	assert_int_equal(parse_bytes(text, &bytes), 0);
	return bytes;
}

static void test_time_requires_unit(void **state)
{
	uint64_t ns;

	assert_int_equal(parse_valid_time("500ms"), 500000000);
	assert_int_equal(parse_valid_time("1.5 S"), 1500000000);
	assert_int_equal(parse_valid_time("2min"), 120000000000);
	assert_int_equal(parse_valid_time("0"), 0);
	assert_rejected(parse_time("20", &ns), "with a unit");
	assert_rejected(parse_time("-1s", &ns), "not a time");
	assert_rejected(parse_time("1e3s", &ns), "not a time");
	assert_rejected(parse_time("1.2.3s", &ns), "not a time");
	assert_rejected(parse_time("99999999999999999999h", &ns), "too long");
}

static void test_percent_rejects_trailing_text(void **state)
{
	double percent;

	assert_int_equal(parse_percent("2.5 %", 0, 100, &percent), 0);
	assert_true(percent == 2.5);
	assert_rejected(parse_percent("1%,5%", 0, 100, &percent), "not a number");
	assert_rejected(parse_percent("1%0", 0, 100, &percent), "not a number");
}

static void test_size_units(void **state)
{
	uint64_t bytes;

	assert_int_equal(parse_valid_bytes("0"), 0);
	assert_int_equal(parse_valid_bytes("2k"), 2048);
	assert_int_equal(parse_valid_bytes("1 MiB"), 1048576);
	assert_int_equal(parse_valid_bytes("1.04GB"), 1040000000);
	assert_rejected(parse_bytes("1.5", &bytes), "whole number");
	assert_rejected(parse_bytes("0x10", &bytes), "not a size");
	assert_rejected(parse_bytes("", &bytes), "not a size");
}

static void test_range_error_names_limits(void **state)
{
	uint64_t count;

	assert_rejected(parse_uint("0", 1, 9, &count), "1 to 9");
	assert_rejected(parse_uint("18446744073709551617", 1, 9, &count), "1 to 9");
	assert_rejected(parse_uint("1.000", 1, 9, &count), "whole number");
}

static void test_cpu_set_round_trip(void **state)
{
	unsigned short seed[3] = { 1 };
	cpu_set_t cpus, parsed;

	for (int round = 0; round < 200; round++) {
		autofree char *text = nullptr;

		CPU_ZERO(&cpus);
		for (int i = 0; i < round * 8; i++)
			CPU_SET(nrand48(seed) % CPU_SETSIZE, &cpus);
		text = format_cpus(&cpus);
		assert_int_equal(parse_cpus(text, &parsed), 0);
		assert_true(CPU_EQUAL(&cpus, &parsed));
	}
	assert_rejected(parse_cpus("3-1", &cpus), "not a CPU list");
}

static void test_split_skips_parentheses(void **state)
{
	auto_string_list items =
		string_list_split(" authenc(hmac(sha1), cbc(aes)) ,, cmac(aes) md5,", ", ");
	autofree char *joined = string_list_join(&items, "|");

	assert_string_equal(joined, "authenc(hmac(sha1), cbc(aes))|cmac(aes)|md5");
}

static void test_only_similar_name_is_suggested(void **state)
{
	auto_string_list names =
		string_list_split("hmac(sha1) hmac(sha256) cmac(aes) vmac64(aes)", " ");

	error_record("unknown");
	error_suggest_similar("umac", &names);
	assert_string_equal(error_get_message(), "unknown");
	error_suggest_similar("vmac(aes)", &names);
	assert_string_equal(error_get_message(), "unknown; did you mean 'vmac64(aes)'?");
	error_record("unknown");
	error_suggest_similar("HMAC-SHA256", &names);
	assert_string_equal(error_get_message(), "unknown; did you mean 'hmac(sha256)'?");
}

static void test_format_keeps_three_digits(void **state)
{
	assert_string_equal(format_number(9.996).text, "10.0");
	assert_string_equal(format_number(123456.7).text, "123457");
	assert_string_equal(format_time(999.6).text, "1.00 us");
	assert_string_equal(format_bytes(1420).text, "1420 B");
	assert_string_equal(format_bytes(65536).text, "64 KiB");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_time_requires_unit),
		cmocka_unit_test(test_percent_rejects_trailing_text),
		cmocka_unit_test(test_size_units),
		cmocka_unit_test(test_range_error_names_limits),
		cmocka_unit_test(test_cpu_set_round_trip),
		cmocka_unit_test(test_split_skips_parentheses),
		cmocka_unit_test(test_only_similar_name_is_suggested),
		cmocka_unit_test(test_format_keeps_three_digits),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
