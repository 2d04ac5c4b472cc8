#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Asynchronous drivers: the window of requests, and faults, against the simulated accelerator.
# The clock counts instructions, so that the host's load cannot change a rate.
# targets: x86 x86-6.1 x86-latest debug
# on-demand: x86-latest debug
# macvm: --icount
. "$(dirname "$0")/lib.sh"

DEVICE=hmac-sha256-testdev
PARAMETERS=/sys/module/macbench_testdev/parameters
TIMED="--size 64 --duration 200ms --iterations 1"

# load_device PARAMETER=VALUE...: set after loading, so that the kernel's self-test passes.
load_device() {
	require_testdev lanes=8 latency_us=2000
	at_exit "echo 0 >$PARAMETERS/hang"
	for setting; do
		echo "${setting#*=}" >"$PARAMETERS/${setting%=*}"
	done
}

throughput_scales_with_depth() {
	require_icount
	load_device
	run_measurement $DEVICE --depth 1,4,16,200 --size 64 --duration 500ms --iterations 1
	assert_json 'all(.offload) and (.[0] | m("ops_per_s") | within(400; 500)) and (.[1] | m("ops_per_s") | within(1600; 2000))'
	assert_json '.[2:] | all(m("ops_per_s") | within(3600; 4040))'
	assert_json '.[0] | (.latency.p50_ns | within(2e6; 2.5e6)) and m("cpu_ns") < 2e5'
	assert_json '.[0] | m("system_ns") > m("cpu_ns")'
}

# A key is checked by using it, which here takes as long as hundreds of keyings.
checking_keys_does_not_slow_keying() {
	require_icount
	load_device latency_us=20000
	run_measurement $DEVICE --op key --window 30ms:60ms --iterations 1
	assert_json '.[0] | m("wall_ns") / m("cpu_ns") | within(0.95; 1.1)'
}

a_keying_that_sleeps_is_not_cpu_time() {
	require_icount
	load_device key_us=500
	run_measurement $DEVICE --op key --duration 200ms --iterations 1
	# One wait in sixteen holds the CPU.
	assert_json '.[0] | m("cpu_ns") / m("wall_ns") | within(0.06; 0.3)'
}

dropped_requests_are_retried() {
	require_icount
	load_device
	run_measurement $DEVICE --depth 1000 --context softirq --size 64 --duration 500ms --iterations 1
	assert_json '.[0] | m("ops_per_s") | within(3000; 4040)'
}

# The known answers take the first few requests, so these faults come in the timed load.
wrong_tag_fails_the_cell() {
	load_device corrupt_every=100
	for operation in tag verify; do
		assert_exit_status 1 macctl run $DEVICE 'hmac(md5)' --op $operation --depth 16 $TIMED --json -
		assert_json '.[0].status == "wrong-output" and .[0].metrics == null and .[1].status == "ok"'
		assert_stderr_matches 'an operation gave a wrong output'
	done
}

wrong_known_answer_fails_the_cell() {
	load_device corrupt_every=1
	assert_exit_status 1 macctl run $DEVICE $TIMED --json -
	assert_json '.[0] | .status == "wrong-output" and .metrics == null'
	assert_stderr_matches 'known answer'
}

driver_error_fails_the_cell() {
	load_device fail_every=100
	assert_exit_status 1 macctl run $DEVICE --depth 16 $TIMED --json -
	assert_json '.[0] | .status == "error" and .metrics == null'
}

assert_hang_recovery() {
	assert_json 'all(.status == "hung" and .metrics == null)'
	run_measurement 'hmac(md5)' $TIMED
	! rmmod macbench 2>/dev/null || fail "unloaded under a request in flight"
	echo 0 >$PARAMETERS/hang
	wait_until no_sessions
	run_measurement $DEVICE $TIMED
}

immediate_hang_is_detected() {
	load_device hang=1
	begin=$(date +%s)
	assert_exit_status 1 macctl run $DEVICE --size 16,32,64,128,256,512,1024 --json -
	[ $(($(date +%s) - begin)) -lt 30 ] || fail "it took too long"
	assert_hang_recovery
}

hang_under_load_is_detected() {
	load_device
	(wait_until sessions_exist && echo 1 >$PARAMETERS/hang) &
	assert_exit_status 1 macctl run $DEVICE --size 16,32 --sessions 3 --depth 16 --duration 100s --json -
	assert_hang_recovery
}

warmup_excludes_a_slow_start() {
	require_icount
	load_device slow_ms=1000 slow_factor=4
	run_measurement $DEVICE --size 64
	assert_json '.[0] | (m("ops_per_s") | within(400; 500)) and .timing.window_start_ns >= 1e9'
	assert_json '.[0].workflow | .converged and any(.adjustments[]; .code == "slow-start")'
}

missing_steady_state_is_reported() {
	require_icount
	load_device drift=30
	run_measurement $DEVICE --size 64
	assert_json '.[0].workflow | (.converged | not) and any(.problems[]; .code == "not-steady")'
}

run_cases throughput_scales_with_depth \
	checking_keys_does_not_slow_keying a_keying_that_sleeps_is_not_cpu_time \
	dropped_requests_are_retried wrong_tag_fails_the_cell \
	wrong_known_answer_fails_the_cell driver_error_fails_the_cell immediate_hang_is_detected \
	hang_under_load_is_detected warmup_excludes_a_slow_start missing_steady_state_is_reported
