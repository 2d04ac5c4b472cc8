#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The kernel's library functions: --api lib, and the presets of their users.
# targets: uml x86 x86-6.1 arm64 armhf debug
# on-demand: x86 x86-6.1 arm64 armhf debug
. "$(dirname "$0")/lib.sh"

SHORT="--volume 1K --iterations 1"
CHACHA=lib:chacha20poly1305

# require_library MODULE: macbench_lib was built with the functions of that module.
require_library() {
	modinfo macbench_lib 2>/dev/null | grep -q "^depends:.*$1" || skip "needs $1 as a module"
}

# Only a configuration with every library has SM3's.
require_complete_library() {
	[ "$(uname -r | awk -F . '{ print $1 * 100 + $2 }')" -ge 703 ] || skip "needs Linux 7.3"
	require_library libsm3
}

# list_functions FILTER: the names of the functions whose row in `macctl list` satisfies FILTER.
list_functions() {
	assert_exit_status 0 macctl list lib: --json -
	jq -r "[.results[] | select($1).driver] | join(\",\")" out
}

test_every_hash_gives_its_known_answer() {
	hashes=$(list_functions '.kind != "aead"')
	run_measurement "$hashes" --op tag,verify --size 0+2+1420 --misalign 1 $SHORT
	assert_json 'all(.status == "ok" and .known_answer and .api == "lib") and length >= 6'
}

test_every_aead_gives_its_known_answer() {
	require_library libchacha20poly1305
	aeads=$(list_functions '.kind == "aead"')
	run_measurement "$aeads" --op encrypt,decrypt,forged --size 0+1+1420 --in-place=no,yes $SHORT
	assert_json 'all(.status == "ok" and .known_answer and .api == "lib") and length >= 12'
	run_measurement chacha20poly1305 --api lib --drivers all $SHORT
	assert_json "map(.driver) == [\"$CHACHA\", \"${CHACHA}_sg_inplace\"]"
	run_measurement ${CHACHA}_sg_inplace --op encrypt,decrypt --segments 5 --in-place \
		--context softirq $SHORT
	assert_json 'length == 2 and all(.status == "ok")'
}

test_one_algorithm_through_each_interface() {
	run_measurement sha256 --api lib,shash,ahash $SHORT
	assert_json 'map(.api) == ["lib", "shash", "ahash"] and .[0].driver == "lib:sha256"'
	run_measurement siphash blake2s-256 $SHORT
	assert_json 'map(.driver) == ["lib:siphash", "lib:blake2s"]'
	assert_exit_status 0 macctl list sha256
	assert_stdout_matches 'hash +library +lib:sha256$'
}

test_sessions_and_contexts() {
	run_measurement siphash --size 64 --sessions 3 --depth 2 --context thread,softirq \
		--shared=no,yes --working-set 64K $SHORT
	assert_json 'length == 4 and all(.status == "ok")'
}

test_key_preparation_and_no_simd() {
	require_complete_library
	run_measurement hmac-sha256 aes-256-gcm aes-ccm-8 ghash --api lib --op key $QUICK
	assert_json 'all(.status == "ok") and map(.tag_bytes) == [32, 16, 8, 16]'
	run_measurement hmac-sha256 aes-cmac aes-gcm poly1305 --api lib --no-simd $SHORT
	assert_json 'all(.status == "ok" and .api == "lib" and (.implementation // "asm" | IN("portable", "asm")))'
	assert_rejected 4 'lib:blake2s uses SIMD without testing' macctl run blake2s --no-simd
	assert_rejected 2 'does not support tag size 5' macctl run aes-gcm --api lib --tag-size 5
	assert_rejected 2 'no key of 20 bytes' macctl run lib:aes_cmac_usingrawkey --key-size 20
}

test_unsupported_requests_are_rejected() {
	assert_rejected 2 'lib:siphash has no separate key' macctl run siphash --op key
	assert_rejected 2 'lib:siphash takes no scatterlist' macctl run siphash --segments 2
	assert_rejected 2 'lib:siphash takes the whole message' macctl run siphash --update-size 8
	assert_rejected 2 'no key of 17 bytes' macctl run siphash --key-size 17
	assert_rejected 2 'no shash interface' macctl run siphash --api shash
	assert_rejected 2 'no lib interface' macctl run 'cmac(twofish)' --api lib
	assert_rejected 2 "did you mean 'lib:siphash'" macctl run lib:siphosh
	assert_rejected 2 'needs the crypto API' macctl net udp siphash
	# No kernel has both, since one replaced the other.
	assert_rejected 2 'does not export lib:aes_?gcm: .* CONFIG_CRYPTO_LIB_AES_?GCM' \
		macctl run lib:aes_gcm lib:aesgcm
}

test_the_module_is_released() {
	run_measurement siphash $SHORT
	require_unloadable macbench_lib
	wait_until rmmod macbench_lib
}

test_large_associated_data() {
	run_measurement 'gcm(aes)' --api aead,lib --optional --op encrypt,forged --assoc-size 2044K \
		--size 16 --volume 16 --iterations 1
	assert_json 'length >= 2 and all(.status == "ok")'
	assert_rejected 2 'assoc-size' macctl run 'gcm(aes)' --assoc-size 2045K
}

# A misspelled name would be skipped without an error, because the presets are optional.
test_presets() {
	require_complete_library
	for preset in tcp-ao sctp smb3 macsec wireguard kunit; do
		# A volume excludes keying.
		case $preset in
		tcp-ao | sctp) operation="--op tag" ;;
		*) operation= ;;
		esac
		run_measurement --preset $preset $operation --size 16 --volume 16 --iterations 1
		assert_document '(.left_out // {}) == {} and all(.results[]; .known_answer)'
	done
}

run_cases test_every_hash_gives_its_known_answer test_every_aead_gives_its_known_answer \
	test_one_algorithm_through_each_interface test_sessions_and_contexts \
	test_key_preparation_and_no_simd test_unsupported_requests_are_rejected \
	test_the_module_is_released test_large_associated_data test_presets
