#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The simulated accelerator does what its parameters say. Counting instructions makes that exact.
# targets: x86
# macvm: --icount
. "$(dirname "$0")/lib.sh"

PARAMETERS=/sys/module/macbench_testdev/parameters

load_device() {
	require_icount
	require_testdev "$@"
}

# assert_rate LOW HIGH [OPTION]...: operations a second, from 20 to 220 ms.
assert_rate() {
	low=$1 high=$2
	shift 2
	run_measurement hmac-sha256-testdev --size 100 --window 20ms:220ms --iterations 1 "$@"
	assert_json ".[0] | m(\"ops_per_s\") | within($low; $high)"
}

capacity_is_lanes_over_latency() {
	load_device lanes=8 latency_us=2000
	assert_rate 485 505
	assert_rate 1940 2020 --depth 4
	assert_rate 3950 4050 --depth 16
	# More than the lanes and the queue can hold, so some wait in the backlog.
	echo 1 >$PARAMETERS/queue_len
	assert_rate 3950 4050 --depth 40
	echo 2 >$PARAMETERS/lanes
	echo 20000 >$PARAMETERS/ns_per_byte
	assert_rate 490 510 --depth 8
}

device_warms_up_and_drifts() {
	load_device lanes=1 latency_us=1000 slow_ms=300 slow_factor=4
	assert_rate 240 260 --depth 2
	assert_rate 980 1020 --depth 2 --window 400ms:600ms
	echo 0 >$PARAMETERS/slow_ms
	echo 100 >$PARAMETERS/drift
	sleep 3
	assert_rate 180 250 --depth 2
}

device_supports_authenc_and_split_buffers() {
	load_device latency_us=10
	run_measurement 'authenc(hmac-sha256-testdev,cbc-aes-aesni)' --op encrypt,decrypt,forged --segments 3 \
		--size 256 --volume 1K --iterations 1
	assert_json 'all(.status == "ok" and .offload and .known_answer)'
}

faults_exclude_the_kernel_self_test() {
	load_device corrupt_every=1 fail_every=2 hang=1
	! grep -A 4 'driver.*testdev' /proc/crypto | grep 'selftest.*unknown' || fail "not tested"
	[ "$(cat $PARAMETERS/completed)" = 0 ] || fail "the self-test was counted"
	echo 0 >$PARAMETERS/hang
	echo 0 >$PARAMETERS/fail_every
	assert_exit_status 1 macctl run hmac-sha256-testdev --volume 1K --iterations 1 --json -
	assert_json '.[0].status == "wrong-output"'
}

device_is_never_the_default() {
	load_device
	run_measurement 'hmac(sha256)' --api ahash --volume 1K --iterations 1
	assert_json '.[0].driver != "hmac-sha256-testdev"'
}

completions_use_cpu_time_in_interrupt_context() {
	load_device lanes=1 latency_us=1000 hardirq_us=500
	assert_rate 640 670
	echo 500 >$PARAMETERS/softirq_us
	assert_rate 480 505
}

only_requests_that_may_backlog_pass_through_the_worker() {
	load_device lanes=1 latency_us=1000 backlog_us=1000
	assert_rate 480 505 --may-backlog yes
	assert_json '.[0].may_backlog'
	assert_rate 950 1005 --may-backlog no
	assert_json '.[0].may_backlog == false'
}

run_cases completions_use_cpu_time_in_interrupt_context \
	only_requests_that_may_backlog_pass_through_the_worker capacity_is_lanes_over_latency device_warms_up_and_drifts device_supports_authenc_and_split_buffers \
	faults_exclude_the_kernel_self_test device_is_never_the_default
