#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Which cells have core_cycles, and that it is either right or missing on a loaded machine.
# targets: uml
. "$(dirname "$0")/lib.sh"

require_real_cpu() {
	! grep -qE 'macbench_platform=(emulated|icount)' /proc/cmdline || skip "needs a real CPU"
}

known_cycle_count_is_reported() {
	require_real_cpu
	run_measurement cycles --size 4096 --budget 1s
	assert_json '.[0].probes | .runs >= 6 and (.contended_share | within(0; 1)) and
		(.frequency_khz | within(1e5; 1e7))'
	assert_json '.[0] | (m("core_cycles") | within(3970; 4220)) or
		(m("core_cycles") == null and any(.workflow.problems[]; .code == "contended"))'
}

only_single_unpaced_sessions_are_probed() {
	require_real_cpu
	printf 'algorithm = md5\n[single]\n[several]\nsessions = 2\n[paced]\nrate = 1000\n' >job
	run_measurement --job job --duration 300ms --iterations 1
	assert_json 'map(has("probes")) == [true, false, false]'
	assert_json '.[1:] | all(.metrics | has("core_cycles") and .core_cycles == null)'
}

run_cases known_cycle_count_is_reported only_single_unpaced_sessions_are_probed
