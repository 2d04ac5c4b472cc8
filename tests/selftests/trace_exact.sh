#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The breakdown of the sessions' time, in cases with a known answer.
# targets: x86 x86-6.1 x86-latest
# macvm: --icount
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

JQ_SHARE='def share($part): .sched.breakdown[$part + "_ns"] / .sched.wall_ns;'

breakdown_matches_the_expected_shares() {
	require_icount
	[ -e /sys/kernel/btf/vmlinux ] || skip "this kernel has no BTF"
	cat >job <<-EOF
		algorithm = hmac(sha256)
		trace
		[three sessions and a competitor share one CPU]
		sessions = 3
		background = cpu
		[between two traced cells]
		trace = no
		[paced]
		rate = 500
	EOF
	run_measurement --job job --duration 150ms --window 50ms:150ms --iterations 2
	assert_json "$JQ_SHARE"'.[0] | (share("crypto") | within(0.22; 0.28)) and
		(share("other_sessions") | within(0.46; 0.54)) and
		(share("background") | within(0.21; 0.29)) and
		(share("interrupts") | within(1e-5; 0.01)) and share("asleep") == 0'
	assert_json '.[0] | .sched.other_tasks[0] as $task | $task.name == "macbench-load" and
		($task.cpu_ns / .sched.window_ns / .observed.background_cpus | within(0.9; 1.1))'
	# A session waits for three others, a tick or two each.
	assert_json '.[0].sched | .wait.p50_ns / (.wait_ns / .wait.count) | within(0.7; 1.4)'
	assert_json "$JQ_SHARE"'.[2] | (.sched.voluntary | within(98; 102)) and share("asleep") > 0.8 and
		(.sched.breakdown.crypto_ns / .sched.voluntary / m("absolute_task_ns") | within(0.95; 1.05))'
	assert_json "$JQ_SHARE"'.[1].sched == null and all(.[0, 2]; share("unaccounted") | within(-0.02; 0.02))'
	# A paced session sleeps once for each call, and that is most of its CPU time outside calls.
	assert_json '.[2] | (m("switches_per_op") | within(0.98; 1.02)) and m("migration_share") == 0 and
		(m("switch_share") * m("cpu_ns") / (m("cpu_ns") - m("absolute_task_ns")) | within(0.7; 1))'
	# system_ns excludes the background load.
	assert_json '.[0] | m("system_ns") / m("cpu_ns") | within(1; 1.1)'
}

# The address space is too small for the stacks of a thousand threads.
background_start_failure_fails_one_cell() {
	assert_exit_status 1 sh -c 'ulimit -v 100000
		macctl run md5 --background cpu:1000,none --duration 2ms --iterations 1 --json -'
	assert_json 'map(.status) == ["no-resources", "ok"] and (.[0].error | test("cannot start the thread"))'
}

run_cases breakdown_matches_the_expected_shares background_start_failure_fails_one_cell
