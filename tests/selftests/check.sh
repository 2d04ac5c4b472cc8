#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# macctl check passes correct vectors, fails incorrect ones and rejects mistakes in the file.
# targets: uml
. "$(dirname "$0")/lib.sh"

# HMAC-SHA256 under the key "key" of the message "abc".
KEYED='"alg": "hmac(sha256)", "key": "6b6579", "msg": "616263"'
TAG=9c196e32dc0175f86f4b1cb89289d6619de6bee699e4c378e68309ed97a1a6ab

assert_last_line() {
	tail -n 1 out | grep -qE "^$1\$" || fail "$(tail -n 20 out)"
}

the_public_vectors_pass() {
	[ -r "${MACBENCH_VECTORS:-}" ] || skip "MACBENCH_VECTORS names no file"
	assert_exit_status 0 macctl check "$MACBENCH_VECTORS"
	assert_last_line '1[0-9]{3} passed, 0 failed, [0-9]+ skipped'
}

one_altered_tag_fails() {
	printf '{%s, "tag": "%s"}\n' "$KEYED" $TAG "$KEYED" "${TAG%?}0" "$KEYED" 9c196e32 >vectors
	assert_exit_status 1 macctl check vectors
	assert_last_line '2 passed, 1 failed, 0 skipped'
	grep -q 'FAILED line 2' out || fail "$(cat out)"
}

what_cannot_run_is_skipped_with_the_reason() {
	printf '{%s, "tag": "%s"}\r\n\n{"alg": "cmac(khazad)", "msg": "", "tag": "00"}' "$KEYED" $TAG >vectors
	assert_exit_status 0 macctl check vectors
	assert_last_line '1 passed, 0 failed, 1 skipped'
	grep -q 'cmac(khazad): this kernel has no such' out || fail "$(cat out)"
}

a_malformed_file_is_refused() {
	printf '{%s, "tag": "%s"}\n{%s, "tag": "xyz"}\n' "$KEYED" $TAG "$KEYED" >vectors
	assert_rejected 2 'line 2: "tag" is not' macctl check vectors
	: >vectors
	assert_rejected 2 'has no vectors' macctl check vectors
}

# From the VMAC draft (draft-krovetz-vmac-01), and examples 1 and 3 of NIST SP 800-38C.
nonces_are_accepted_as_the_standards_give_them() {
	ccm='"alg": "ccm(aes)", "key": "404142434445464748494a4b4c4d4e4f"'
	cat >vectors <<-END
		{"alg": "vmac64(aes)", "key": "6162636465666768696a6b6c6d6e6f70", "nonce": "6263646566676869", "msg": "616263", "tag": "2d376cf5b1813ce5"}
		{$ccm, "nonce": "10111213141516", "aad": "0001020304050607", "msg": "20212223", "ct": "7162015b", "tag": "4dac255d"}
		{$ccm, "nonce": "101112131415161718191a1b", "aad": "000102030405060708090a0b0c0d0e0f10111213", "msg": "202122232425262728292a2b2c2d2e2f3031323334353637", "ct": "e3b201a9f5b71a7a9b1ceaeccd97e70b6176aad9a4428aa5", "tag": "484392fbc1b09951"}
	END
	assert_exit_status 0 macctl check vectors
	assert_last_line '3 passed, 0 failed, 0 skipped'
}

# assert_invalid_vector PATTERN MEMBERS: a file with a valid vector and then this one exits with 2.
assert_invalid_vector() {
	printf '{%s, "tag": "%s"}\n{%s, "msg": "", "tag": "00"}\n' "$KEYED" $TAG "$2" >vectors
	assert_exit_status 2 macctl check vectors
	assert_stderr_matches "line 2: $1"
}

a_mistake_in_a_vector_is_not_a_skip() {
	assert_invalid_vector 'the member "iv" must be named "nonce"' '"alg": "gcm(aes)", "key": "00", "iv": "00"'
	assert_invalid_vector 'gcm.aes. needs "nonce"' '"alg": "gcm(aes)", "key": "00", "IV": "00"'
	assert_invalid_vector 'cmac.aes. needs "key"' '"alg": "cmac(aes)"'
	assert_invalid_vector 'unknown algorithm hmac.sha265.' '"alg": "hmac(sha265)", "key": "00"'
}

run_cases nonces_are_accepted_as_the_standards_give_them a_mistake_in_a_vector_is_not_a_skip \
	the_public_vectors_pass one_altered_tag_fails what_cannot_run_is_skipped_with_the_reason \
	a_malformed_file_is_refused
