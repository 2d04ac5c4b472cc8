// SPDX-License-Identifier: GPL-2.0-or-later
/* The isolation of template instances, and the naming of implementations from profiles. */
#include "kernel/name.h"
#include "measure/implementation.h"
#include "unit.h"

static struct registry_entry entries[] = {
	{ "aes", "aes-aesni" },
	{ "aes", "aes-generic" },
	{ "cbc(aes)", "cbc-aes-aesni" },
	{ "cmac(aes)", "cmac(aes-aesni)" },
	{ "sha3-256", "sha3-256-generic" },
	{ "cbc(aes)", "virtio_crypto_aes_cbc" },
};
static const struct registry registry = { entries, ARRAY_SIZE(entries) };

static void only_unregistered_driver_names_are_isolated(void **state)
{
	static const char *const cases[][2] = {
		{ "cmac(aes)", "cmac(aes)" },
		{ "hmac(sha3-256)", "hmac(sha3-256)" },
		{ "cmac(aes-aesni)", "cmac(aes-aesni)" },
		{ "cmac(aes-generic)", "cmac(macbench(aes-generic))" },
		{ "cmac(macbench(aes-generic))", "cmac(macbench(aes-generic))" },
		{ "cryptd(cmac(aes-aesni))", "cryptd(macbench(cmac(aes-aesni)))" },
		{ "cts(virtio_crypto_aes_cbc)", "cts(macbench(virtio_crypto_aes_cbc))" },
		{ "authenc(cmac(aes-aesni),cbc(aes-generic))",
		  "authenc(cmac(aes-aesni),cbc(macbench(aes-generic)))" },
		{ "eax_base(ctr(aes-generic),cmac(aes-aesni))",
		  "eax_base(ctr(macbench(aes-generic)),macbench(cmac(aes-aesni)))" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		autofree char *actual = name_isolate(&registry, cases[i][0]);

		assert_string_equal(actual, cases[i][1]);
	}
}

/* Of 100 samples, @count are in @symbol and the others in @other_symbol. */
static void assert_implementation(const char *expected, const char *symbol, int count,
				  const char *other_symbol, uint32_t simd_count, bool no_simd)
{
	struct profile profile = { .simd_sample_count = simd_count };
	autofree char *actual = nullptr;

	for (int i = 0; i < 100; i++)
		string_list_add(&profile.symbols, i < count ? symbol : other_symbol);
	actual = implementation_identify(&profile, "driver", no_simd);
	string_list_free(&profile.symbols);
	assert_string_equal(actual ?: "unknown", expected);
}

static void driver_name_overrides_module_name(void **state)
{
	struct profile profile = { .simd_sample_count = 100 };
	autofree char *actual = nullptr;

	for (int i = 0; i < 100; i++)
		string_list_add(&profile.symbols, "loop1 [sha256_ssse3]");
	actual = implementation_identify(&profile, "hmac(sha256-avx2)", false);
	string_list_free(&profile.symbols);
	assert_string_equal(actual, "avx2");
}

static void profiles_name_the_instruction_sets(void **state)
{
	assert_implementation("sha_ni", "sha256_ni_transform", 60, "memcpy", 60, false);
	assert_implementation("avx2", "sha256_transform_rorx", 90, "memcpy", 90, false);
	assert_implementation("aesni+sha_ni", "sha1_ni_transform", 50, "_aesni_enc1 [aesni_intel]",
			      100, false);
	assert_implementation("avx2", "__serpent_enc_blk16 [serpent_avx2]", 90, "memcpy", 90,
			      false);
	assert_implementation("simd", "__serpent_enc_blk16", 90, "memcpy", 90, false);
	assert_implementation("aesni", "_aesni_enc1", 1, "vmac_digest", 1, false);
	assert_implementation("portable", "aesni_encrypt", 5, "aes_encrypt", 0, true);
	assert_implementation("portable", "clmul64", 50, "aes_encrypt_generic", 0, true);
	assert_implementation("unknown", "0xffffffff81000000", 100, "", 0, false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_unregistered_driver_names_are_isolated),
		cmocka_unit_test(driver_name_overrides_module_name),
		cmocka_unit_test(profiles_name_the_instruction_sets),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
