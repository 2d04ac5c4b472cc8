#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Pinning frequencies, with both styles of cpufreq driver.
# targets: x86 x86-latest debug
# on-demand: debug
# The simulated frequencies rescale the scheduler's clock, so distinct options give it its own boot.
# macvm: --icount --memory 1024
# shellcheck source=state_lib.sh
. "$(dirname "$0")/state_lib.sh"

# assert_frequencies FREQUENCIES: those that the rows observed.
assert_frequencies() {
	assert_json "map(.observed.frequency_khz) == $1"
}

governor_driver_is_pinned() {
	require_icount
	require_testfreq
	set_value ${POLICY}0/scaling_max_freq 2000000
	save_settings
	run_measurement 'hmac(sha256)' --freq max,min,mid $QUICK
	assert_frequencies '[2400000, 800000, 1500000]'
	assert_json 'all(.observed.frequency_driver == "testfreq")'
	assert_exit_status 4 macctl run 'hmac(sha256)' --freq 1GHz $QUICK
	assert_stderr_matches 'no step of 1000000 kHz, only 2400000, 2000000'
	assert_settings_unchanged
}

active_mode_driver_is_pinned() {
	require_icount
	require_testfreq active=1
	set_value ${POLICY}0/scaling_min_freq 1100000
	save_settings
	run_measurement 'hmac(sha256)' --freq min,mid,1234MHz $QUICK
	assert_frequencies '[800000, 1600000, 1234000]'
	assert_settings_unchanged
}

boost_raises_the_max_level() {
	require_icount
	require_testfreq
	set_value ${POLICY}0/scaling_max_freq 2000000
	save_settings
	run_measurement 'hmac(sha256)' --freq max --boost on,off $QUICK
	assert_frequencies '[3000000, 2400000]'
	assert_json 'map(.observed.boost) == [true, false]'
	assert_settings_unchanged
}

ignored_limits_are_detected() {
	require_icount
	require_testfreq active=1 stuck_khz=2400000
	save_settings
	assert_exit_status 4 macctl run 'hmac(sha256)' --freq min $QUICK --json -
	assert_stderr_matches 'ran at 2400000 kHz'
	assert_json '.[0].status == "unavailable" and .[0].metrics == null'
	assert_settings_unchanged
}

run_cases governor_driver_is_pinned active_mode_driver_is_pinned boost_raises_the_max_level \
	ignored_limits_are_detected
