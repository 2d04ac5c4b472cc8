// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/cell.h"
#include "config/proposal.h"
#include "unit.h"

/* Returns "algorithm key tag esn" for the cell, or nullptr with the error set. */
static char *format_cell(const char *algorithm, const char *option, const char *value)
{
	auto_string_map values = {};
	auto_cell cell = {};

	string_map_set(&values, "algorithm", algorithm);
	string_map_set(&values, option, value);
	if (cell_init(&cell, &values))
		return nullptr;
	return xasprintf("%s %d %d %d", cell.algorithm, cell.key_bytes, cell.tag_bytes, cell.esn);
}

static void assert_cell(const char *algorithm, const char *protocol, const char *expected)
{
	autofree char *actual = format_cell(algorithm, "protocol", protocol);

	assert_string_equal(actual ?: error_get_message(), expected);
}

static void test_proposals_set_key_and_icv_lengths(void **state)
{
	static const char *const cases[][2] = {
		{ "aes128-sha1", "authenc(hmac(sha1),cbc(aes)) 16 12 0" },
		{ "AES256GCM16-ESN", "rfc4106(gcm(aes)) 32 16 1" },
		{ "aes192gcm128-noesn-esn", "rfc4106(gcm(aes)) 24 16 0" },
		{ "aes128gcm96", "rfc4106(gcm(aes)) 16 12 0" },
		{ "aes_gcm128-null", "rfc4106(gcm(aes)) 16 -1 0" },
		{ "aes_gcm_12_256", "rfc4106(gcm(aes)) 32 12 0" },
		{ "aes_ccm_a-256-none", "rfc4309(ccm(aes)) 32 8 0" },
		{ "aes256-sha2_512;modp2048", "authenc(hmac(sha512),cbc(aes)) 32 32 0" },
		{ "sha384-ecp384-aes192ctr!", "authenc(hmac(sha384),rfc3686(ctr(aes))) 24 24 0" },
		{ "aes256-aes128-sha256_96-sha1", "authenc(hmac(sha256),cbc(aes)) 32 12 0" },
		{ "aes256gcm8-sha512-prfsha512", "rfc4106(gcm(aes)) 32 8 0" },
		{ "chacha20_poly1305-dh31", "rfc7539esp(chacha20,poly1305) -1 -1 0" },
		{ "null-sha256", "authenc(hmac(sha256),ecb(cipher_null)) -1 16 0" },
		{ "aesxcbc-x25519-ke1_mlkem768", "xcbc(aes) -1 12 0" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_cell(cases[i][0], "esp", cases[i][1]);
		assert_cell(cases[i][0], nullptr, cases[i][1]);
	}
}

static void test_protocol_selects_template(void **state)
{
	assert_cell("chacha20_poly1305", "esp", "rfc7539esp(chacha20,poly1305) -1 -1 0");
	assert_cell("chacha20_poly1305", nullptr, "rfc7539(chacha20,poly1305) -1 -1 0");
	assert_cell("aes128-sha1-esn", "esp", "authenc(hmac(sha1),cbc(aes)) 16 12 1");
	assert_cell("aes128-sha1-esn", nullptr, "authencesn(hmac(sha1),cbc(aes)) 16 12 1");
}

static void test_other_names_are_not_proposals(void **state)
{
	static const char *const names[] = {
		"sha256",   "aes",	"null",	   "sha-256", "sha256-avx2", "aes-aesni",
		"modp2048", "aes#gcm8", "3des128", "aes512",  "-",	     "",
	};
	struct proposal proposal;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (proposal_parse(names[i], &proposal))
			fail_msg("'%s' is parsed as %s", names[i], proposal.algorithm);
	}
}

static void test_ignored_keywords_are_listed(void **state)
{
	struct proposal proposal;

	assert_true(proposal_parse("aes256gcm16-aes128gcm16-modp2048-sha1-esn", &proposal));
	assert_string_equal(proposal.ignored, "aes128gcm16-modp2048-sha1");
}

static void test_errors_name_their_cause(void **state)
{
	assert_rejected(!format_cell("aes256-modp2048", "protocol", "esp"), "no integrity");
	assert_rejected(!format_cell("aes256-null", "protocol", "esp"), "no integrity");
	assert_rejected(!format_cell("aes256gcm16", "key-size", "16"), "key-size 16 contradicts");
	assert_rejected(!format_cell("aes256gcm16", "tag-size", "8"), "tag-size 8 contradicts");
	assert_rejected(!format_cell("aes256gcm16-esn", "esn", "no"), "esn=no contradicts");
	assert_rejected((proposal_explain_unknown("aes128-sha257-esn"), true), "'sha257'");
	assert_rejected((proposal_explain_unknown("aes257-sha256"), true), "'aes257'");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_proposals_set_key_and_icv_lengths),
		cmocka_unit_test(test_protocol_selects_template),
		cmocka_unit_test(test_other_names_are_not_proposals),
		cmocka_unit_test(test_ignored_keywords_are_listed),
		cmocka_unit_test(test_errors_name_their_cause),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
