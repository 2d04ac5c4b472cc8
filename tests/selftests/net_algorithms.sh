#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Every algorithm that xfrm and kTLS accept delivers packets, as does every driver of two of them.
# targets: uml
# slow: it loads and self-tests about 30 algorithms
. "$(dirname "$0")/lib.sh"

# assert_delivers MIN_ROW_COUNT ARGUMENT...
assert_delivers() {
	min_row_count=$1
	shift
	assert_exit_status 0 macctl "$@" --size 1000 --volume 5000 --iterations 1 --json -
	assert_json "length >= $min_row_count and all(.net.delivered == 5 and .net.sent == 5)"
}

test_ah_algorithms() {
	assert_delivers 7 net ah
}

test_esp_algorithms() {
	assert_delivers 11 net esp
	assert_delivers 2 net esp 'authenc(hmac(sha1),rfc3686(ctr(aes)))' 'authenc(hmac(sha1),cbc(camellia))'
}

test_ktls_algorithms() {
	assert_delivers 8 net ktls
}

test_udp_preset() {
	assert_delivers 20 run --preset udp
}

test_all_drivers() {
	assert_delivers 4 run --protocol ah,esp 'hmac(sha256)' --mode tunnel,transport --drivers all --raise-priority
	assert_json 'all(.driver == .requested)'
	assert_delivers 2 net ktls 'gcm(aes)' --drivers all --raise-priority
	assert_json 'all(.driver == .requested)'
}

run_cases test_ah_algorithms test_esp_algorithms test_ktls_algorithms test_udp_preset \
	test_all_drivers
