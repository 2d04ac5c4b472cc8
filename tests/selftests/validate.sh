#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# What the author of a driver uses: check DRIVER, --stress, wrong-output reports and priorities.
# targets: uml
. "$(dirname "$0")/lib.sh"

DEVICE=hmac-sha256-testdev
PARAMETERS=/sys/module/macbench_testdev/parameters
# corrupt_split inverts byte 3 of the tag.
SPLIT_FAULT='at offset 3 of 32, expected [0-9a-f]{32}, actual [0-9a-f]{32}; tag, length'

get_seed() {
	sed -n 's/.*replay with --seed \([0-9]*\).*/\1/p' "$1" | head -n 1
}

# Prints the bytes of the report in the file err, after it checks that only the first is inverted.
get_inverted_bytes() {
	expected=$(sed -n 's/.*expected \([0-9a-f]*\),.*/\1/p' err)
	actual=$(sed -n 's/.*actual \([0-9a-f]*\);.*/\1/p' err)
	rest=${expected#??}
	[ "$actual" = "$(printf %02x $((0x${expected%"$rest"} ^ 0xff)))$rest" ] || fail "$(cat err)" >&2
	echo "$expected"
}

check_names_what_passed() {
	require_testdev latency_us=10
	assert_exit_status 0 macctl check $DEVICE
	assert_stdout_matches "^passed $DEVICE: 1 known answer of hmac.sha256."
	assert_stdout_matches '^1 passed, 0 failed'
	echo 1 >$PARAMETERS/corrupt_every
	assert_exit_status 1 macctl check $DEVICE
	assert_stdout_matches "^FAILED.*$DEVICE: tag gave a wrong output: at offset 0 of 32, expected"
	assert_exit_status 0 macctl check HMAC-SHA256
}

check_resolves_names_as_run_does() {
	assert_exit_status 0 macctl check aes-256-gcm chacha20poly1305 'gmac(aes)'
	assert_stdout_matches 'of gcm.aes. .encrypt, decrypt, forged tag'
	assert_stdout_matches '^3 passed'
	echo '{"alg": "hmac-sha256", "key": "6b6579", "msg": "616263", "tag": "9c196e32"}' >vectors
	assert_exit_status 0 macctl check vectors 'hmac(sha256)'
	assert_exit_status 2 macctl check 'vmac(aes)'
	assert_stderr_matches "did you mean 'vmac64.aes.'"
	assert_rejected 2 'need the name of a driver' macctl check --stress 1s
	assert_rejected 2 'No such file' macctl check absent.jsonl
}

correct_drivers_pass_the_stress_test() {
	require_testdev latency_us=1
	for name in $DEVICE 'cmac(aes)' 'cbc(aes)' 'ctr(aes)' 'xts(aes)' 'gcm(aes)' 'ccm(aes)' \
		'rfc4106(gcm(aes))' 'authencesn(hmac(sha1),cbc(aes))' 'cryptd(sha256)' 'xcbc(aes)' \
		'authenc(hmac(sha1),ecb(cipher_null))'; do
		assert_exit_status 0 macctl check "$name" --seed 1 --stress 50ms
		assert_stdout_matches '^passed .*: [1-9][0-9]* random requests match'
	done
}

stress_finds_a_fault_that_known_answers_miss() {
	require_testdev latency_us=1 corrupt_split=200
	assert_exit_status 0 macctl check $DEVICE
	assert_exit_status 1 macctl check $DEVICE --stress 60s --seed 1
	assert_stdout_matches "^FAILED stress: .*$SPLIT_FAULT [0-9]+, key length [0-9]+, source [0-9@]+\+.*, calls "
	mv out first
	assert_exit_status 1 macctl check $DEVICE --seed "$(get_seed first)"
	diff first out
	echo 0 >$PARAMETERS/corrupt_split
	assert_exit_status 0 macctl check $DEVICE --seed "$(get_seed first)"
}

stress_submits_concurrent_requests_and_survives_drops() {
	require_testdev latency_us=100 lanes=1 queue_len=1 full_errno=11
	assert_exit_status 0 macctl check $DEVICE --stress 300ms --seed 1
	assert_stdout_matches 'random requests match'
	echo 20 >$PARAMETERS/fail_every
	assert_exit_status 1 macctl check $DEVICE --stress 60s --seed 1
	assert_stdout_matches 'failed with -(EIO|5); tag, length'
}

has_many_requests() {
	[ "$(cat $PARAMETERS/completed)" -gt 200 ]
}

stress_stops_on_a_signal() {
	require_testdev latency_us=100
	macctl check $DEVICE --stress 1h >out 2>err &
	wait_until has_many_requests
	kill $!
	! wait $! || fail "exit status 0"
	assert_stderr_matches interrupted
}

run_reports_a_wrong_output_and_replays_it() {
	require_testdev latency_us=10 corrupt_split=200
	command="macctl run $DEVICE --size 1420 --volume 14200 --iterations 1"
	assert_exit_status 0 $command
	assert_exit_status 1 $command --segments 3
	assert_stderr_matches "$SPLIT_FAULT 1420, key length 32, source 473@[0-9]+\+473@[0-9]+\+474@"
	first=$(get_inverted_bytes) seed=$(get_seed err)
	assert_exit_status 1 $command --segments 3 --seed "$seed"
	[ "$(get_inverted_bytes)" = "$first" ] || fail "seed $seed gave other bytes: $(cat err)"
	assert_exit_status 1 $command --segments 3
	[ "$(get_inverted_bytes)" != "$first" ] || fail "two runs without a seed gave $first"
}

run_reports_the_wrong_output_of_an_aead() {
	require_testdev latency_us=10 corrupt_split=200
	cipher=$(macctl list 'cbc(aes)' --json - | jq -r '.results[0].driver')
	command="macctl run authenc($DEVICE,$cipher) --size 1024 --segments 2 --volume 10K --iterations 1"
	assert_exit_status 1 $command
	assert_stderr_matches 'at offset 1027 of 1040, .*; encrypt, length 1024 after a header of 24'
	assert_exit_status 1 $command --op decrypt --in-place
	assert_stderr_matches 'the driver rejected a valid tag; decrypt, length 1024 .*, in place [0-9]'
}

priority_makes_the_device_the_default() {
	require_testdev priority=5000
	assert_exit_status 0 macctl list 'hmac(sha256)' --json -
	assert_json ".[0] | .driver == \"$DEVICE\" and .default and .priority == 5000"
}

list_finds_the_cipher_modes_of_a_module() {
	[ -d /sys/module/aesni_intel ] || skip "needs the module aesni_intel"
	assert_exit_status 0 macctl list aesni --json -
	assert_json 'any(.algorithm == "xts(aes)" and .module == "aesni_intel")'
}

run_cases list_finds_the_cipher_modes_of_a_module check_names_what_passed check_resolves_names_as_run_does \
	correct_drivers_pass_the_stress_test stress_finds_a_fault_that_known_answers_miss \
	stress_submits_concurrent_requests_and_survives_drops stress_stops_on_a_signal \
	run_reports_a_wrong_output_and_replays_it run_reports_the_wrong_output_of_an_aead \
	priority_makes_the_device_the_default
