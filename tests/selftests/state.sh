#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# SMT and parking, and that the machine is restored however macctl ends.
# targets: x86 x86-6.1 debug
# on-demand: x86-6.1 debug
# macvm: --smt --cpus 4
# shellcheck disable=SC2119
# shellcheck source=state_lib.sh
. "$(dirname "$0")/state_lib.sh"

ALL_CONTROLS="--smt off --freq mid --boost on"

# Sets non-default limits, which a reset to the defaults would lose.
set_up_machine() {
	require_two_smt_cores
	require_testfreq
	set_value ${POLICY}0/scaling_max_freq 2000000
	set_value ${POLICY}2/scaling_min_freq 1500000
	save_settings
}

assert_state_applied() {
	file_equals $CPU/online 0,2 || fail "online: $(cat $CPU/online)"
	file_equals ${POLICY}2/scaling_max_freq 2000000 || fail "$(print_settings)"
}

state_is_applied_per_cell() {
	set_up_machine
	printf '[a]\nsmt=off\n[b]\n[c]\npark=half\nfreq=min\n' >job
	run_measurement 'hmac(sha256)' --job job --sessions cpus --duration 400ms --iterations 1
	assert_json 'map(.observed.cpus_online) == ["0,2", "0-3", "0-1"]'
	assert_json 'map(.observed.smt) == [false, true, true] and map(.sessions) == [2, 4, 2]'
	assert_json '.[2].cycle_source != "tsc"'
	assert_settings_unchanged
}

has_affinity() {
	grep -q "^Cpus_allowed_list:.$2\$" "/proc/$1/status"
}

# The kernel widens a task's affinity when it wakes with all its CPUs offline.
pinned_tasks_keep_their_affinity() {
	require_two_smt_cores
	taskset 8 sh -c 'until [ -e fork ]; do sleep 0.1; done; sleep 100 & echo $! >child; wait' &
	pinned=$!
	taskset 8 sh -c 'while sleep 0.1; do :; done' &
	repinned=$!
	at_exit "kill $pinned $repinned"
	wait_until has_affinity $pinned 3
	wait_until has_affinity $repinned 3
	start_run --park half
	touch fork
	wait_until test -s child
	child=$(cat child)
	at_exit "kill $child"
	! has_affinity $pinned 3 || fail "parking did not widen the affinity"
	taskset -p 2 $repinned
	kill -INT $run
	assert_run_exit_status 130
	has_affinity $pinned 3 || fail "$(grep Cpus_allowed_list /proc/$pinned/status)"
	has_affinity $repinned 1 || fail "the affinity that the task's owner set was overwritten"
	if [ -e /proc/$$/task/$$/children ]; then
		has_affinity "$child" 3 || fail "child: $(grep Cpus_allowed_list "/proc/$child/status")"
	fi
}

state_is_restored_after_an_error() {
	set_up_machine
	require_testdev fail_every=50
	assert_exit_status 1 macctl run hmac-sha256-testdev $ALL_CONTROLS --duration 100s
	assert_settings_unchanged
}

state_is_restored_after_sigint() {
	set_up_machine
	start_run $ALL_CONTROLS
	assert_state_applied
	assert_rejected 4 "another macctl \(process $run\)" macctl state restore
	kill -INT $run
	assert_run_exit_status 130
	assert_settings_unchanged
}

state_is_restored_after_sigkill_to_the_group() {
	set_up_machine
	start_run $ALL_CONTROLS --background cpu:1
	assert_state_applied
	kill -KILL -$run
	assert_run_exit_status 137
	wait_until are_settings_unchanged
	! grep -qsx macbench-load /proc/[0-9]*/task/*/comm || fail "the load outlived macctl"
	wait_until test ! -s /run/macbench/journal
}

run_cases state_is_applied_per_cell state_is_restored_after_an_error state_is_restored_after_sigint \
	state_is_restored_after_sigkill_to_the_group pinned_tasks_keep_their_affinity
