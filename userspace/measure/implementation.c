// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/implementation.h"

#include <fnmatch.h>

#define MIN_SAMPLES 32
/* A function with a smaller share of the samples is not listed beside the others. */
#define MIN_SHARE 0.025
/* Glue code such as aesni_encrypt() also runs on the portable path, with a smaller share. */
#define MIN_SHARE_WITHOUT_SIMD 0.2

#define SCALAR_ASSEMBLY "asm"
#define UNIDENTIFIED_SIMD "simd"

/* The first pattern that matches a function's name gives its instruction set. */
static const struct {
	const char *pattern, *name;
} instruction_sets[] = {
	{ "*vaes_avx512*", "vaes_avx512" },
	{ "*vaes_avx10_512*", "vaes_avx10_512" },
	{ "*vaes_avx10_256*", "vaes_avx10_256" },
	{ "*vaes_avx2*", "vaes_avx2" },
	{ "*gfni*", "gfni" },
	{ "*aesni_avx2*", "aesni_avx2" },
	{ "*aesni*_avx*", "aesni_avx" },
	{ "*aes_ctr_enc_*_avx*", "aesni_avx" },
	{ "*aesni*", "aesni" },
	{ "sha*_ni_*", "sha_ni" },
	{ "*avx512*", "avx512" },
	{ "*avx2*", "avx2" },
	{ "*_rorx*", "avx2" },
	{ "*pclmul*", "pclmul" },
	{ "clmul_*", "pclmul" },
	{ "*avx*", "avx" },
	{ "*ssse3*", "ssse3" },
	{ "*sse2*", "sse2" },
	{ "ce_*", "ce" },
	{ "*_ce_*", "ce" },
	{ "*_ce", "ce" },
	{ "*pmull*", "pmull" },
	{ "aesbs_*", "neon" },
	{ "*neon*", "neon" },
	{ "*x86_64*", SCALAR_ASSEMBLY },
	{ "*_arm*_*crypt*", SCALAR_ASSEMBLY },
	{ "*_block*_data_order", SCALAR_ASSEMBLY },
	{ "poly1305_blocks_arm*", SCALAR_ASSEMBLY },
	{ "chacha_doarm", SCALAR_ASSEMBLY },
};

static const char *match_instruction_set(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(instruction_sets); i++) {
		if (!fnmatch(instruction_sets[i].pattern, name, 0))
			return instruction_sets[i].name;
	}
	return nullptr;
}

/* Lists the instruction sets that are frequent in @names, in alphabetical order. */
static struct string_list list_instruction_sets(const struct string_list *names, bool no_simd)
{
	auto_string_list matches = {};
	struct string_list frequent = {};
	size_t run_length = 0;

	string_list_for_each(name, names) {
		const char *match = match_instruction_set(name);

		if (match)
			string_list_add(&matches, match);
	}
	string_list_sort(&matches);
	for (size_t i = 0; i < matches.count; i++) {
		double min_share = no_simd && implementation_uses_simd(matches.items[i]) ?
					   MIN_SHARE_WITHOUT_SIMD :
					   MIN_SHARE;

		run_length =
			i && streq(matches.items[i], matches.items[i - 1]) ? run_length + 1 : 1;
		if ((double)run_length >= min_share * (double)names->count)
			string_list_add_unique(&frequent, matches.items[i]);
	}
	/* A minor part, such as the AES block of a long VMAC message, still rules out portable. */
	if (!frequent.count && matches.count && !no_simd)
		string_list_add(&frequent, matches.items[matches.count / 2]);
	return frequent;
}

char *implementation_identify(const struct profile *profile, const char *driver_name, bool no_simd)
{
	auto_string_list functions = {}, modules = {}, sets = {};
	bool saw_simd = profile->simd_sample_count >= MIN_SHARE * (double)profile->symbols.count;

	string_list_for_each(symbol, &profile->symbols) {
		int length = (int)strcspn(symbol, " ");
		const char *module = strchr(symbol, '[');

		/* Without kallsyms, a symbol is an address. */
		if (starts_with(symbol, "0x"))
			continue;
		string_list_addf(&functions, "%.*s", length, symbol);
		string_list_addf(&modules, "%.*s", module ? (int)strcspn(module + 1, "]") : 0,
				 module ? module + 1 : "");
	}
	if (functions.count < MIN_SAMPLES || 2 * functions.count < profile->symbols.count)
		return nullptr;
	sets = list_instruction_sets(&functions, no_simd);
	/*
	 * Some assembly symbols, such as __serpent_enc_blk16 or loop1, name no instruction set. The
	 * driver's name comes before the module's: sha256_ssse3 also contains the AVX2 driver.
	 */
	if (!sets.count && saw_simd) {
		const char *driver_set = match_instruction_set(driver_name);

		if (driver_set && implementation_uses_simd(driver_set))
			return xstrdup(driver_set);
		string_list_free(&sets);
		sets = list_instruction_sets(&modules, no_simd);
		if (!sets.count || string_list_contains(&sets, SCALAR_ASSEMBLY))
			return xstrdup(UNIDENTIFIED_SIMD);
	}
	if (sets.count)
		return string_list_join(&sets, "+");
	if (strstr(driver_name, "-asm") || strstr(driver_name, "-3way"))
		return xstrdup(SCALAR_ASSEMBLY);
	/* A driver that is specific to an architecture ran code that no pattern matches. */
	sets = list_instruction_sets(&modules, no_simd);
	return sets.count ? nullptr : xstrdup(IMPLEMENTATION_PORTABLE);
}

bool implementation_uses_simd(const char *implementation)
{
	return !streq(implementation, IMPLEMENTATION_PORTABLE) &&
	       !streq(implementation, SCALAR_ASSEMBLY);
}
