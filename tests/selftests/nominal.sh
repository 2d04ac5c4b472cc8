#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# With no counter of cycles, they are time by the frequency that the CPU had, not by its ceiling.
# targets: armhf
# shellcheck source=state_lib.sh
. "$(dirname "$0")/state_lib.sh"

handshakes_on_a_cpu_below_its_ceiling() {
	[ "$(uname -m)" = armv7l ] || skip "needs 32-bit Arm, where user space has no cycle counter"
	require_testfreq active=1 stuck_khz=800000
	# Without privilege there is no PMU.
	assert_exit_status 0 su -s /bin/sh nobody -c \
		"$(command -v macctl) tls --key-exchange PSK --level low --iterations 1 --json -"
	assert_json 'all(.cycle_source == "nominal")'
	assert_json 'all(m("cycles") / m("cpu_ns") | within(0.799; 0.801))'
}

run_cases handshakes_on_a_cpu_below_its_ceiling
