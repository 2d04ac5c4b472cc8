// SPDX-License-Identifier: GPL-2.0-or-later
#include <time.h>

#include "advise/requirements.h"
#include "config/cell.h"
#include "config/jobs.h"
#include "unit.h"
#include "util/file.h"

static const char plain_job_file[] =
	"[global]\nsize = 16, 64\nunbound\n[a]\nalgorithm = hmac(md5)\n"
	"algorithm = cmac(aes)\n[b]\nsize = 1K\nalgorithm = gcm(aes)\nkey-size = 32\n";

/* Returns "label algorithm size key unbound;" for each cell, or nullptr with the error set. */
static char *format_cells(const char *text)
{
	auto_job_list jobs = {}, combinations = {};
	auto_string_list lines = {};

	if (job_list_parse(&jobs, text, "job") || job_list_expand(&jobs, &combinations))
		return nullptr;
	array_for_each(values, &combinations) {
		auto_cell cell = {};

		if (cell_init(&cell, values))
			return nullptr;
		string_list_addf(&lines, "%s %s %g %d %d;", cell.label ?: "-", cell.algorithm,
				 cell.sizes.mean_bytes, cell.key_bytes, cell.unbound);
	}
	return string_list_join(&lines, "");
}

static bool is_rejected(const char *text)
{
	autofree char *cells = format_cells(text);

	return !cells;
}

static void test_equivalent_files_give_same_cells(void **state)
{
	static const char *const files[] = {
		plain_job_file,
		"\xef\xbb\xbf[Global]\r\n  SIZE=16 ,64,\r\n\r\n  Unbound = Yes\r\n[ a ]\r\n"
		"\talgorithm = 'HMAC(MD5)' \"cmac(aes)\" # both\r\n; b\r\n[b] ; last\r\n"
		"--size: \"1 KiB\"\r\nalgorithm = gcm( aes )\r\nkey_size = 32",
		"[a]\nalgorithm = hmac(md5),cmac(aes)\n[b]\nsize=1024\nalgorithm=gcm(aes)\nkey-size=32\n"
		"[global]\nsize=16\nsize=64\nunbound=on\n",
		"[global]\rsize\u00a0=\u00a016,\u00a064\runbound\r[a]\ralgorithm = hmac(md5),\u00a0cmac(aes)\r"
		"[b]\rsize = 1\u00a0KiB\ralgorithm = gcm(aes)\rkey-size = 32\r",
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		autofree char *cells = format_cells(files[i]);

		assert_string_equal(cells ? cells : error_get_message(),
				    "a hmac(md5) 16 -1 1;a hmac(md5) 64 -1 1;a cmac(aes) 16 -1 1;"
				    "a cmac(aes) 64 -1 1;b gcm(aes) 1024 32 1;");
	}
}

static void test_empty_section_is_a_job(void **state)
{
	autofree char *cells = format_cells("algorithm = md5\n[a]\n[a]\nsize = 1\n[c]");

	assert_string_equal(cells, "a md5 2048 -1 0;a md5 1 -1 0;c md5 2048 -1 0;");
}

static void test_errors_name_their_line(void **state)
{
	assert_rejected(is_rejected("\n[a]\nsesions = 2\n"),
			"line 3: unknown option 'sesions'; did you mean 'sessions'");
	assert_rejected(is_rejected("[a]\nsize = 1,024\n"), "line 2: size: '024' starts with 0");
	assert_rejected(is_rejected("[a]\nduration = 1s\nduration = 2s\n"),
			"line 3: duration is set twice");
	assert_rejected(is_rejected("[a]\nsize\n"), "line 2: size: it has no value");
	assert_rejected(is_rejected("[a\nsize = 1\n"), "line 1: the section's name has no closing");
	assert_rejected(is_rejected("[global]\n[global]\n"), "line 2: there can be only one");
	assert_rejected(is_rejected("[a]\r\n\rsize\r"), "line 3: size: it has no value");
	assert_rejected(is_rejected("optional\nalgorithm = md5,\u200bsha1\n"), "outside ASCII");
	assert_rejected(is_rejected("algorithm = md5\nlabel = \"run #2\"\n"),
			"line 2: label: \"run has no closing quote");
	assert_rejected(is_rejected("; nothing\n"), "has no jobs");
	assert_rejected(is_rejected("size = 1\n"), "no algorithm");
	assert_rejected(is_rejected("algorithm = md5\nduration = 1s\nwindow = 0:2s\n"),
			"outside the duration");
	assert_rejected(is_rejected("algorithm = md5\nop = key, tag\nno-simd\n"),
			"--op key excludes --no-simd, because keying may sleep; use --op tag");
	assert_rejected(is_rejected("algorithm = md5\nop = key\ncontext = softirq\n"),
			"--op key excludes --context softirq");
}

static void test_oversized_sweep_is_rejected(void **state)
{
	autofree char *text = xasprintf(
		"algorithm = md5\nsize=%1$s\ndepth=%1$s\nsessions=%1$s\nrate=%1$s\nmisalign=%1$s\n",
		"1,2,3,4,5,6,7,8,9,10,11");

	assert_rejected(is_rejected(text), "100000 cells");
}

static void test_presets_parse(void **state)
{
	static const char *const names[] = {
#define PRESET(id, name) name,
#include "presets.inc"
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (is_rejected(preset_get_text(names[i])))
			fail_msg("%s: %s", names[i], error_get_message());
	}
	assert_rejected(!preset_get_text("survy"), "did you mean 'survey'");
}

static void test_range_includes_bounds_and_has_their_mean(void **state)
{
	unsigned short seed[3] = { 4 };

	for (int trial = 0; trial < 500; trial++) {
		long low = nrand48(seed) % 2000,
		     high = low + nrand48(seed) % (trial % 2 ? 40 : 2000000);
		autofree char *text = xasprintf("%ld-%ld", low, high), *canonical = nullptr;
		struct sizes sizes = {};
		int bound_count = 0;

		assert_int_equal(sizes_parse(&sizes, text, &canonical), 0);
		for (size_t i = 0; i < sizes.count; i++) {
			assert_in_range(sizes.bytes[i], low, high);
			bound_count += (sizes.bytes[i] == low) + (sizes.bytes[i] == high);
		}
		assert_int_equal(bound_count, 2);
		assert_near(sizes.mean_bytes, (double)(low + high) / 2, 0.5);
		free(sizes.bytes);
	}
}

static void test_mix_is_reduced(void **state)
{
	autofree char *canonical = nullptr, *none = nullptr;
	struct sizes sizes = {};

	assert_int_equal(sizes_parse(&sizes, "64:7000 + 576:4000 + 1500:1000", &canonical), 0);
	assert_string_equal(canonical, "imix");
	assert_int_equal(sizes.count, 12);
	assert_rejected(sizes_parse(&sizes, "64:1024+65:1", &none), "the limit, 1024");
	free(sizes.bytes);
}

static void test_ambiguous_input_is_rejected(void **state)
{
	assert_rejected(is_rejected("assoc-size = 1,000"), "assoc-size: '000' starts with 0");
	assert_rejected(is_rejected("rate = 1,000"), "rate: '000' starts with 0");
	assert_rejected(is_rejected("rate = 1.000"), "write 1 or 1000");
	assert_rejected(is_rejected("size = 1.000"), "'1.000' is not a whole number of bytes");
	assert_rejected(is_rejected("size = 16KB"), "K for 1024 bytes or kB for 1000");
	assert_rejected(is_rejected("[a] size = 64\n"), "line 1: 'size = 64' follows [a]");
}

static void test_long_section_name_is_kept(void **state)
{
	autofree char *text = xasprintf("[%0200d]\nalgorithm = md5\nsize = 16kB", 1);
	autofree char *expected = xasprintf("%0200d md5 16000 -1 0;", 1),
		      *actual = format_cells(text);

	assert_string_equal(actual, expected);
}

static void test_repeated_key_parses_in_linear_time(void **state)
{
	auto_string_list lines = {};
	autofree char *text = nullptr;
	clock_t start;

	while (lines.count < 149000)
		string_list_add(&lines, "size=1");
	text = string_list_join(&lines, "\n");
	start = clock();
	assert_rejected(is_rejected(text), "100000 cells");
	assert_true(clock() - start < 3 * CLOCKS_PER_SEC);
}

static void test_old_job_file_gives_same_cells(void **state)
{
	autofree char *text = file_read("../tests/fixtures/schema-1/job.ini", 4096);
	autofree char *cells = format_cells(text);

	assert_string_equal(cells, "hashes hmac(sha256) 64 -1 0;hashes hmac(sha256) 354.333 -1 0;"
				   "hashes cmac(aes) 64 -1 0;hashes cmac(aes) 354.333 -1 0;"
				   "stream gcm(aes) 2048 32 0;");
}

static void test_only_non_default_values_become_conditions_and_attributes(void **state)
{
	auto_job_list jobs = {};
	auto_cell cell = {};

	assert_int_equal(job_list_parse(&jobs,
					"algorithm = md5\nsegments = 1\nunbound = no\nscale = 1.0\n"
					"key-size = 0.25K\ncontext = SoftIRQ\nmay-backlog = no",
					"job"),
			 0);
	assert_int_equal(cell_init(&cell, jobs.items), 0);
	assert_int_equal(cell.row_conditions.count, 2);
	assert_string_equal(string_map_get(&cell.row_conditions, "key_size"), "256");
	assert_string_equal(string_map_get(&cell.row_conditions, "context"), "softirq");
	assert_int_equal(cell.attributes.count, 1);
	assert_int_equal(cell.attributes.items[0].type, MACBENCH_A_JOB_SOFTIRQ);
}

static void test_aliases_resolve_to_kernel_names(void **state)
{
	static const char *const cases[][2] = {
		{ "chacha20poly1305", "rfc7539(chacha20,poly1305) 2048 -1" },
		{ "chacha20-poly1305@openssh.com", "chacha20-poly1305@openssh.com 2048 -1" },
		{ "TLS_CHACHA20_POLY1305_SHA256", "rfc7539(chacha20,poly1305) 2048 -1" },
		{ "gmac(aes)", "rfc4543(gcm(aes)) 2048 -1" },
		{ "aes-xts-plain64", "xts(aes) 2048 -1" },
		{ "AES-256-XTS", "xts(aes) 2048 64" },
		{ "aes-256-gcm", "gcm(aes) 2048 32" },
		{ "TLS_AES_128_GCM_SHA256", "gcm(aes) 2048 16" },
		{ "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384", "gcm(aes) 2048 32" },
		{ "hmac-sha256", "hmac(sha256) 2048 -1" },
		{ "hmac-sha2-512", "hmac(sha512) 2048 -1" },
		{ "rfc4106(gcm(aes))\nkey-size = 36", "rfc4106(gcm(aes)) 2048 32" },
		{ "aes-256-gcm\nkey-size = 36", "gcm(aes) 2048 32" },
		/* Neither driver names nor other key sizes change. */
		{ "hmac-sha256-lib\nkey-size = 36", "hmac-sha256-lib 2048 36" },
		{ "aes-generic", "aes-generic 2048 -1" },
		{ "virtio_crypto_aes_cbc", "virtio_crypto_aes_cbc 2048 -1" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		autofree char *text = xasprintf("algorithm = %s", cases[i][0]);
		autofree char *expected = xasprintf("- %s 0;", cases[i][1]),
			      *actual = format_cells(text);

		assert_string_equal(actual ?: error_get_message(), expected);
	}
	assert_rejected(is_rejected("algorithm = aes-256-gcm\nkey-size = 16"),
			"key-size 16 contradicts aes-256-gcm");
}

static void test_keying_job_omits_update_size(void **state)
{
	auto_string_map job = {};
	auto_cell cell = {};

	string_map_set(&job, "algorithm", "hmac(sha256)");
	string_map_set(&job, "op", "key");
	string_map_set(&job, "update-size", "16");
	string_map_set(&job, "update_size", "16"); /* as a row's condition */
	requirements_remove_message_options(&job);
	assert_int_equal(job.count, 2);
	assert_int_equal(cell_init(&cell, &job), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_equivalent_files_give_same_cells),
		cmocka_unit_test(test_empty_section_is_a_job),
		cmocka_unit_test(test_errors_name_their_line),
		cmocka_unit_test(test_oversized_sweep_is_rejected),
		cmocka_unit_test(test_presets_parse),
		cmocka_unit_test(test_range_includes_bounds_and_has_their_mean),
		cmocka_unit_test(test_mix_is_reduced),
		cmocka_unit_test(test_ambiguous_input_is_rejected),
		cmocka_unit_test(test_long_section_name_is_kept),
		cmocka_unit_test(test_repeated_key_parses_in_linear_time),
		cmocka_unit_test(test_old_job_file_gives_same_cells),
		cmocka_unit_test(test_only_non_default_values_become_conditions_and_attributes),
		cmocka_unit_test(test_aliases_resolve_to_kernel_names),
		cmocka_unit_test(test_keying_job_omits_update_size),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
