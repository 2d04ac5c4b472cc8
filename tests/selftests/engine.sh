#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The engine: its KUnit tests, its CPU clock, and sessions that share threads.
# targets: uml debug
. "$(dirname "$0")/lib.sh"

DEVICE=hmac-sha256-testdev

kunit_tests_pass() {
	has_module macbench_engine_test || skip "needs CONFIG_KUNIT"
	modprobe macbench_engine_test
	at_exit "rmmod macbench_engine_test"
	cat /sys/kernel/debug/kunit/macbench_engine/results >out
	assert_stdout_matches '^ok [0-9]+ .*macbench_engine'
	assert_stdout_matches 'pass:[1-9][0-9]* fail:0 skip:0'
}

sleep_inside_a_call_is_not_cpu_time() {
	require_testdev key_us=2000
	run_measurement $DEVICE --op key --cpus 0 --sessions 8 --duration 1s --iterations 1
	assert_json '.[0] | m("parallelism") <= 1.02 and m("cpu_ns") < 1.5e6'
}

# The completions run on CPU 1, which is otherwise idle.
handlers_on_an_idle_cpu_are_system_time() {
	require_cpus 2
	require_testdev latency_us=1000 hardirq_us=200 softirq_us=400 irq_cpu=1
	run_measurement $DEVICE --size 64 --cpus 0 --duration 200ms --iterations 3
	assert_json '.[0] | m("hardirq_ns") > 1.7e5 and m("softirq_ns") > 3.4e5 and
		m("system_ns") > m("cpu_ns") + 5e5'
}

a_full_queue_is_a_drop_whatever_its_errno() {
	require_testdev lanes=1 latency_us=500
	for errno in 11 16 28; do
		echo $errno >/sys/module/macbench_testdev/parameters/full_errno
		run_measurement $DEVICE --size 64 --depth 512 --rate 20000 --duration 200ms --iterations 1
		assert_json '.[0] | m("dropped_share") > 0.3'
	done
}

sessions_above_128_per_cpu_share_threads() {
	run_measurement 'hmac(sha256)' --size 64 --cpus 0 --sessions 100,1000 --volume 640000 --iterations 1
	assert_json 'map(.threads) == [100, 128] and all(.per_session.cpu_ns | all(. > 0))'
}

run_cases kunit_tests_pass sleep_inside_a_call_is_not_cpu_time handlers_on_an_idle_cpu_are_system_time \
	a_full_queue_is_a_drop_whatever_its_errno sessions_above_128_per_cpu_share_threads
