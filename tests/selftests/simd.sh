#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Rows name the code that ran, and --no-simd selects portable code.
# targets: uml
. "$(dirname "$0")/lib.sh"

BRIEF="--size 16K --volume 256K --iterations 3"
DEPLOYED="rfc4106(gcm(aes)) rfc4543(gcm(aes)) rfc7539esp(chacha20,poly1305) authenc(hmac(sha256),cbc(aes))
	hmac(sha1) hmac(sha256) hmac(sha512) cmac(aes)"

has_cpu_flag() {
	grep -m 1 '^flags' /proc/cpuinfo | grep -qw "$1"
}

require_simd() {
	{ has_cpu_flag aes && has_cpu_flag avx2 && modprobe aesni-intel; } || skip "needs AES-NI and AVX2"
}

rows_name_the_instruction_set() {
	require_simd
	run_measurement 'hmac(sha256)' 'hmac(sha512)' 'cmac(aes)' 'gcm(aes)' 'hmac(md5)' 'cmac(twofish-asm)' $BRIEF
	sha256=avx2
	! has_cpu_flag sha_ni || sha256=sha_ni
	assert_json "map(.implementation) | del(.[3]) == [\"$sha256\", \"avx2\", \"aesni\", \"portable\", \"asm\"]"
	assert_json '.[3] | .implementation as $name | .driver | gsub("-"; "_") | endswith($name)'
	run_measurement 'vmac64(aes)' --size 64,16K --volume 64K --iterations 1
	assert_json 'map(.implementation) == ["aesni", "aesni"]'
}

a_device_has_no_implementation() {
	require_testdev latency_us=10
	run_measurement hmac-sha256-testdev 'cryptd(hmac(sha256))' $BRIEF
	assert_json 'length == 2 and all(.implementation == null)'
}

no_simd_runs_portable_code() {
	require_simd
	run_measurement $DEPLOYED --no-simd=no,yes $BRIEF
	assert_json 'length == 16 and all(.status == "ok" and .known_answer)'
	assert_json 'all((.implementation | IN("portable", "asm")) == (.conditions.no_simd != null))'
	assert_json 'map(select(.algorithm == "rfc4106(gcm(aes))") | .samples.cpu_ns | min) | .[1] > 3 * .[0]'
	# Here the driver is the same, so only the timed calls can show that SIMD was disabled.
	! has_cpu_flag sha_ni ||
		assert_json 'map(select(.algorithm == "hmac(sha256)") | .samples.cpu_ns | min) | .[1] > 1.5 * .[0]'
}

a_driver_without_a_portable_path_is_refused() {
	require_simd
	for driver in ctr-aes-aesni chacha20-lib; do
		assert_rejected 4 "driver $driver has no portable path" macctl run $driver --no-simd $QUICK
	done
}

run_cases rows_name_the_instruction_set a_device_has_no_implementation no_simd_runs_portable_code \
	a_driver_without_a_portable_path_is_refused
