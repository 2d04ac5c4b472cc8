#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# After each injected fault, a job ends with the expected status and leaks nothing.
# targets: debug x86-6.1 uml
# on-demand: x86-6.1
# slow: it starts hundreds of jobs
. "$(dirname "$0")/stress.sh"

each_allocation_fails_in_turn() {
	for injector in failslab fail_page_alloc; do
		[ -d /sys/kernel/debug/$injector ] || skip "needs $injector in debugfs"
		at_exit "echo 0 >/sys/kernel/debug/$injector/probability"
	done
	prepare_workloads
	assert_no_leaks fail_allocations "$(select_by_test_length 1 100)"
}

runs_survive_stop_kill_unload_hotplug_and_second_client() {
	prepare_workloads
	grep -q '^macbench ' /proc/modules || skip "macbench is built in"
	[ ! -e /sys/devices/system/cpu/cpu1/online ] || at_exit "echo 1 >/sys/devices/system/cpu/cpu1/online"
	assert_no_leaks disturb "$(select_by_test_length 24 1000)" "$SEED"
}

# One call by each of these 100 threads would keep RCU's thread from the CPU for half a minute.
long_calls_on_an_oversubscribed_cpu_are_rejected() {
	require_testdev latency_us=1 submit_us=300000
	assert_exit_status 1 macctl run hmac-sha256-testdev --size 64 --cpus 0 --sessions 100 --duration 60s \
		--iterations 1 --json -
	assert_stderr_matches 'time of a call is over the limit, 5 s: 100 x [0-9]{6,} us'
	assert_json '.[0].status == "no-resources"'
	run_measurement hmac-sha256-testdev --size 64 --cpus 0 --sessions 4 --duration 3s --iterations 1
}

run_cases each_allocation_fails_in_turn runs_survive_stop_kill_unload_hotplug_and_second_client \
	long_calls_on_an_oversubscribed_cpu_are_rejected
