#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# States that cannot be set, and other processes that change the state during a run.
# targets: x86
# macvm: --smt --cpus 4
# slow: many CPU hotplug operations
# shellcheck source=state_lib.sh
. "$(dirname "$0")/state_lib.sh"

take_offline() {
	echo 0 >$CPU/cpu$1/online
	at_exit "echo 1 >$CPU/cpu$1/online"
}

# assert_unavailable PATTERN ARGUMENT...
assert_unavailable() {
	pattern=$1
	shift
	assert_exit_status 4 macctl run 'hmac(sha256)' $QUICK --json - "$@"
	assert_stderr_matches "$pattern"
	assert_json 'all(.status == "unavailable" and .metrics == null)'
	assert_settings_unchanged
}

unsupported_states_are_not_measured() {
	require_two_smt_cores
	save_settings
	assert_unavailable 'cannot take CPU 0 offline' --park 0+3
	assert_unavailable 'no CPU 9' --park 9
	assert_unavailable 'names CPU 1, which --park or --smt takes offline' --smt off --cpus 1
	assert_unavailable 'no cpufreq driver' --freq min
	assert_unavailable 'no control for boost' --boost off
	assert_rejected 2 'in kHz' macctl run 'hmac(sha256)' --freq 1800
}

offline_cpu_stays_offline() {
	require_two_smt_cores
	take_offline 3
	save_settings
	run_measurement 'hmac(sha256)' --smt off,on --duration 400ms --iterations 2
	assert_json 'map(.degradation != null) == [true, false]'
	assert_json 'map(.observed.cpus_online) == ["0,2", "0-2"]'
	assert_settings_unchanged
}

shared_policy_is_restored_after_parking() {
	require_two_smt_cores
	require_testfreq shared=1
	save_settings
	run_measurement 'hmac(sha256)' --park half,none --freq min --duration 400ms --iterations 2
	assert_json 'map(.observed | [.cpus_online, .frequency_khz // 800000]) == [["0-1", 800000], ["0-3", 800000]]'
	assert_settings_unchanged
}

smt_is_switched_on_and_off_again() {
	require_two_smt_cores
	echo off >$CPU/smt/control
	at_exit "echo on >$CPU/smt/control"
	save_settings
	run_measurement 'hmac(sha256)' --smt on,off --duration 400ms --iterations 2
	assert_json 'map(.observed.cpus_online) == ["0-3", "0,2"]'
	assert_settings_unchanged
}

cpu_hotplug_fails_the_cell() {
	require_two_smt_cores
	require_testfreq
	save_settings
	start_run --sessions 4 --freq min
	take_offline 2
	assert_run_exit_status 1
	assert_json '.[0].status == "cpu-offline" and .[0].metrics == null' run.json
	file_equals $CPU/online 0-1,3 || fail "online: $(cat $CPU/online)"
	echo 1 >$CPU/cpu2/online
	wait_until are_settings_unchanged
}

external_limit_change_fails_the_cell() {
	require_testfreq
	save_settings
	start_run --freq min --duration 2s --iterations 50
	# Between two iterations macctl would just set it again.
	while [ ! -e run.json ]; do
		echo 2400000 >${POLICY}0/scaling_max_freq
		sleep 0.2
	done
	assert_run_exit_status 4
	grep -q 'another process changed a setting' run.err || fail "$(cat run.err)"
	wait_until are_settings_unchanged
}

state_lock_is_exclusive() {
	require_two_smt_cores
	save_settings
	start_run --park 3
	assert_rejected 4 "another macctl \(process $run\)" macctl run 'hmac(sha256)' --park 2
	assert_exit_status 0 macctl state show
	grep -q "cpu3/online was 1" out || fail "$(cat out)"
	file_equals $CPU/online 0-2 || fail "online: $(cat $CPU/online)"
	kill -KILL $run
	wait_until are_settings_unchanged
}

run_without_state_options_holds_the_lock() {
	require_two_smt_cores
	start_run
	assert_rejected 4 "another macctl \(process $run\)" macctl run 'hmac(sha256)' --park 2
	sessions_exist || fail "the first run failed: $(cat run.err)"
}

state_restore_undoes_an_orphaned_journal() {
	[ -e /proc/$$/task/$$/children ] || skip "needs CONFIG_PROC_CHILDREN"
	require_two_smt_cores
	save_settings
	start_run --park 3
	restore_pid=$(cat /proc/$run/task/$run/children)
	kill -KILL $restore_pid $run
	assert_run_exit_status 137
	assert_exit_status 0 macctl state show
	grep -q "ended without undoing" out || fail "$(cat out)"
	! are_settings_unchanged || fail "the state was restored although the restore process was killed"
	assert_exit_status 0 macctl state restore
	assert_settings_unchanged
}

cpuset_v1_prevents_parking() {
	require_two_smt_cores
	mkdir sets
	mount -t cgroup -o cpuset none sets || skip "this kernel has no version 1 cpusets"
	mkdir sets/group
	at_exit "rmdir $PWD/sets/group; umount $PWD/sets"
	save_settings
	assert_unavailable 'version 1 cpusets' --park 3
}

run_cases unsupported_states_are_not_measured offline_cpu_stays_offline \
	shared_policy_is_restored_after_parking \
	smt_is_switched_on_and_off_again cpu_hotplug_fails_the_cell \
	external_limit_change_fails_the_cell state_lock_is_exclusive \
	run_without_state_options_holds_the_lock state_restore_undoes_an_orphaned_journal cpuset_v1_prevents_parking
