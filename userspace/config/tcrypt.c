// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/tcrypt.h"

#include <errno.h>

#include "util/parse.h"

#define MULTIBUFFER_DEPTH "8"
#define MULTIBUFFER_AEAD_MODES "215 216 217 224 225 229"
#define FIRST_MULTIBUFFER_CIPHER_MODE 600
/* The only mode of the 200 series whose cipher may be asynchronous. */
#define ESSIV_MODE 220

#define CIPHER_OPTIONS "size=16,64,128,256,1K,1420,4K in-place=yes"
#define AEAD_OPTIONS "op=encrypt,decrypt size=16,64,256,512,1K,1420,4K,8K tag-size=16"

/* The jobs of a test, each given by its options as KEY=VALUE. */
/* clang-format off */
static const char *const cipher[] = { "op=encrypt,decrypt " CIPHER_OPTIONS, nullptr };
static const char *const encryption[] = { "op=encrypt " CIPHER_OPTIONS, nullptr };
static const char *const aead[] = { AEAD_OPTIONS " assoc-size=8", nullptr };
static const char *const esp_aead[] = { AEAD_OPTIONS " assoc-size=16", nullptr };
static const char *const hash[] = {
	"api=ahash size=16,64,256,1K,2K,4K,8K",
	"api=ahash size=64,256,1K,2K,4K,8K update-size=16",
	"api=ahash size=256 update-size=64",
	"api=ahash size=1K,2K,4K,8K update-size=256",
	"api=ahash size=2K,4K,8K update-size=1K",
	"api=ahash size=8K update-size=4K", nullptr };
/* tcrypt's sizes are 32 more, since they include the one-time key. */
static const char *const poly1305[] = {
	"api=ahash size=64,256,1K,2K,4K,8K",
	"api=ahash size=64,256 update-size=16",
	"api=ahash size=64,256,1K,2K update-size=32", nullptr };

/* The modes of Linux 7.3, and those that 6.12 has besides. Key sizes exclude the salt. */
static const struct tcrypt_test {
	const char *modes, *algorithms, *key_sizes;
	const char *const *jobs;
} tests[] = {
	{ "200 500 600", "ecb(aes) cbc(aes) cts(cbc(aes)) ctr(aes)", "16,24,32", cipher },
	{ "200 500 600", "lrw(aes)", "32,40,48", cipher },
	{ "200 500 600", "xts(aes)", "32,64", cipher },
	{ "500 600", "rfc3686(ctr(aes))", "16,24,32", cipher },
	{ "201 501 601", "ecb(des3_ede) cbc(des3_ede)", "24", cipher },
	{ "201", "ctr(des3_ede)", "24", cipher },
	{ "202 504 604", "ecb(twofish) cbc(twofish) ctr(twofish)", "16,24,32", cipher },
	{ "202 504 604", "lrw(twofish)", "32,40,48", cipher },
	{ "202 504 604", "xts(twofish)", "32,48,64", cipher },
	{ "203 509 609", "ecb(blowfish) cbc(blowfish) ctr(blowfish)", "8,32", cipher },
	{ "204 502 602", "ecb(des) cbc(des)", "8", cipher },
	{ "205", "ecb(camellia) cbc(camellia) ctr(camellia)", "16,24,32", cipher },
	{ "205", "lrw(camellia)", "32,40,48", cipher },
	{ "205", "xts(camellia)", "32,48,64", cipher },
	{ "508 608", "ecb(camellia) cbc(camellia) ctr(camellia)", "16,32", cipher },
	{ "508 608", "lrw(camellia)", "32,48", cipher },
	{ "508 608", "xts(camellia)", "32,64", cipher },
	{ "207 503 603", "ecb(serpent) cbc(serpent) ctr(serpent)", "16,32", cipher },
	{ "207 503 603", "lrw(serpent)", "32,48", cipher },
	{ "207 503 603", "xts(serpent)", "32,64", cipher },
	{ "208 505 605", "ecb(arc4)", "8", encryption },
	{ "209 506 606", "ecb(cast5) cbc(cast5) ctr(cast5)", "8,16", cipher },
	{ "210 507 607", "ecb(cast6) cbc(cast6) ctr(cast6)", "16,32", cipher },
	{ "210 507 607", "lrw(cast6)", "32,48", cipher },
	{ "210 507 607", "xts(cast6)", "32,64", cipher },
	{ "214", "chacha20", "32", encryption },
	{ "218 518", "ecb(sm4) cbc(sm4) ctr(sm4)", "16", cipher },
	{ "218", "cts(cbc(sm4))", "16", cipher },
	{ "218 518", "xts(sm4)", "32", cipher },
	{ "219", "adiantum(xchacha12,aes) adiantum(xchacha20,aes)", "32", cipher },
	{ "220", "essiv(cbc(aes),sha256)", "16,24,32", cipher },
	{ "226", "hctr2(aes)", "32", encryption },
	{ "227 519", "ecb(aria) ctr(aria)", "16,24,32", cipher },
	{ "227", "cbc(aria)", "16,24,32", cipher },
	{ "610", "ecb(aria) ctr(aria)", "16,32", cipher },

	{ "211 215", "rfc4106(gcm(aes))", "16,24,32", esp_aead },
	{ "211 215", "gcm(aes)", "16,24,32", aead },
	{ "212 216", "rfc4309(ccm(aes))", "16", esp_aead },
	{ "213 217", "rfc7539esp(chacha20,poly1305)", "32", aead },
	{ "221", "aegis128", "16", aead },
	{ "222 224", "gcm(sm4)", "16", aead },
	{ "223 225", "rfc4309(ccm(sm4))", "16", esp_aead },
	{ "228", "gcm(aria)", "16,24,32", aead },
	{ "229", "gcm(aria)", "16", aead },

	{ "300 301 400 401", "md4", nullptr, hash },
	{ "300 302 400 402", "md5", nullptr, hash },
	{ "300 303 400 403", "sha1", nullptr, hash },
	{ "300 304 400 404", "sha256", nullptr, hash },
	{ "300 305 400 405", "sha384", nullptr, hash },
	{ "300 306 400 406", "sha512", nullptr, hash },
	{ "300 307 400 407", "wp256", nullptr, hash },
	{ "300 308 400 408", "wp384", nullptr, hash },
	{ "300 309 400 409", "wp512", nullptr, hash },
	{ "300 313 400 413", "sha224", nullptr, hash },
	{ "300 314 400 414", "xxhash64", nullptr, hash },
	{ "300 315 400 415", "rmd160", nullptr, hash },
	{ "300 317 400 417", "blake2b-512", nullptr, hash },
	{ "300 318", "ghash", "16", hash },
	{ "300 319", "crc32c", nullptr, hash },
	{ "300 320", "crct10dif", nullptr, hash },
	{ "300 321", "poly1305", nullptr, poly1305 },
	{ "300 322 400 418", "sha3-224", nullptr, hash },
	{ "300 323 400 419", "sha3-256", nullptr, hash },
	{ "300 324 400 420", "sha3-384", nullptr, hash },
	{ "300 325 400 421", "sha3-512", nullptr, hash },
	{ "300 326 400 422", "sm3", nullptr, hash },
	{ "300 327", "streebog256", nullptr, hash },
	{ "300 328", "streebog512", nullptr, hash },
};

/* With alg=, these replace the tests above. */
static const struct tcrypt_test named_tests[] = {
	{ "300 400", nullptr, nullptr, hash },
	{ "600", nullptr, nullptr, cipher },
};
/* clang-format on */

/* Whether tcrypt allocates its transforms with the mask CRYPTO_ALG_ASYNC. */
static bool is_synchronous(const struct tcrypt_test *test, uint64_t mode)
{
	return mode < 400 && mode != ESSIV_MODE && test->jobs != aead && test->jobs != esp_aead;
}

static void set_options(struct string_map *job, const char *options)
{
	auto_string_list pairs = string_list_split(options, " ");

	array_for_each(pair, &pairs) {
		char *value = *pair;
		const char *key = strsep(&value, "=");

		string_map_set(job, key, value);
	}
}

static void add_test(struct job_list *jobs, const struct tcrypt_test *test, const char *mode_text,
		     uint64_t mode)
{
	bool is_multibuffer = mode >= FIRST_MULTIBUFFER_CIPHER_MODE ||
			      text_has_item(MULTIBUFFER_AEAD_MODES, mode_text);

	for (const char *const *options = test->jobs; *options; options++) {
		struct string_map *job = array_add(jobs);

		string_map_setf(job, "label", "tcrypt-%s", mode_text);
		string_map_set(job, "algorithm", test->algorithms);
		string_map_set(job, "key-size", test->key_sizes);
		set_options(job, *options);
		string_map_set(job, "depth", is_multibuffer ? MULTIBUFFER_DEPTH : nullptr);
		string_map_set(job, "synchronous", is_synchronous(test, mode) ? "yes" : nullptr);
		string_map_set(job, "optional", "yes");
	}
}

static int add_mode(struct job_list *jobs, const char *mode_text, bool names_algorithm)
{
	const struct tcrypt_test *table = names_algorithm ? named_tests : tests;
	size_t test_count = names_algorithm ? ARRAY_SIZE(named_tests) : ARRAY_SIZE(tests);
	size_t previous_count = jobs->count;
	uint64_t mode;

	if (parse_uint(mode_text, 0, UINT32_MAX, &mode))
		return -EINVAL;
	for (auto test = table; test < table + test_count; test++) {
		if (text_has_item(test->modes, mode_text))
			add_test(jobs, test, mode_text, mode);
	}
	if (jobs->count > previous_count)
		return 0;
	if (names_algorithm)
		return error_set(-EINVAL, "mode %s takes no algorithm; only 300, 400 and 600 do",
				 mode_text);
	return error_set(
		-EINVAL,
		"%s is not a speed mode; the series are 200 (ciphers, AEADs), 300 and 400 (hashes), 500 and 600 (ciphers)",
		mode_text);
}

int tcrypt_add_jobs(struct job_list *jobs, const char *modes, bool names_algorithm)
{
	auto_string_list list = string_list_split(modes, ", ");

	if (!list.count)
		return error_set(-EINVAL, "tcrypt-mode: the list is empty");
	string_list_for_each(mode, &list) {
		if (add_mode(jobs, mode, names_algorithm))
			return error_context(-EINVAL, "tcrypt-mode");
	}
	return 0;
}
