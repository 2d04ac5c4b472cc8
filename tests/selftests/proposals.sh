#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# IPsec proposals and capture files reach the kernel as the algorithms and sizes that they name.
# targets: uml
. "$(dirname "$0")/lib.sh"

SHORT_RUN='--size 1000 --volume 5000 --iterations 1 --json -'

# shellcheck disable=SC2086 # SHORT_RUN is a list of words
test_net_accepts_proposals() {
	assert_exit_status 0 macctl net esp aes128gcm12-esn AES256-SHA2_512-modp2048 chacha20_poly1305 $SHORT_RUN
	assert_stderr_matches 'ignoring modp2048'
	assert_json 'map([.key_bytes, .tag_bytes, .conditions.esn, .net.delivered]) ==
		[[16, 12, "yes", 5], [32, 32, null, 5], [32, 16, null, 5]]'
	assert_json 'all(.proposal) and (map(.ranking.group) | unique) == [0]'
	assert_exit_status 0 macctl net ah sha256_96 $SHORT_RUN
	assert_json 'map([.algorithm, .tag_bytes]) == [["hmac(sha256)", 12]]'
	assert_rejected 2 "'sha257' is not a keyword" macctl net esp aes128-sha257
}

# shellcheck disable=SC2086
test_run_accepts_proposals() {
	assert_exit_status 0 macctl run aes_gcm256-null aes128gcm16-esn aes128-sha1-esn sha2_256 $SHORT_RUN
	assert_json 'map([.algorithm, .key_bytes, .tag_bytes]) == [["rfc4106(gcm(aes))", 32, 16],
		["rfc4106(gcm(aes))", 16, 16], ["authencesn(hmac(sha1),cbc(aes))", 16, 12], ["hmac(sha256)", 32, 16]]'
}

test_advise_keeps_key_sizes() {
	assert_exit_status 0 macctl advise --protocol esp aes128gcm16-esn aes256gcm16 chacha20poly1305 \
		--drivers default --size 64,1000 --duration 100ms --iterations 1 --json advice.json
	assert_json '(map(.key_bytes) | sort) == [16, 16, 32, 32, 32, 32] and all(.algorithm != "gcm(aes)")' advice.json
	assert_document '.advice.scenarios | length == 1' advice.json
	assert_exit_status 0 macctl advise --from advice.json aes_gcm256 --json -
	assert_json 'map(.proposal) == ["aes256gcm16", "aes256gcm16"]'
}

# A raw IP capture with one packet of 100 bytes and one of 1300.
write_capture() {
	printf '\324\303\262\241\2\0\4\0\0\0\0\0\0\0\0\0\4\0\0\0\145\0\0\0'
	printf '\0\0\0\0\0\0\0\0\4\0\0\0\144\0\0\0\105\0\0\144'
	printf '\0\0\0\0\0\0\0\0\4\0\0\0\24\5\0\0\105\0\5\24'
}

test_capture_sets_sizes() {
	write_capture > lan.pcap
	assert_exit_status 0 macctl net esp aes128gcm16 --size lan.pcap --volume 7000 --iterations 1 --json -
	assert_stderr_matches '2 IP packets with a mean length of 700'
	assert_json 'all(.size_bytes == 700 and .net.delivered == 10 and (.conditions.size | startswith("lan.pcap@")))'
}

run_cases test_net_accepts_proposals test_run_accepts_proposals test_advise_keeps_key_sizes test_capture_sets_sizes
