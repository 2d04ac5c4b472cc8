#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# A preemptible kernel whose clock steps once a tick, which is longer than a call.
# targets: x86-latest
# macvm: --icount --append "clocksource=jiffies preempt=full"
. "$(dirname "$0")/lib.sh"

a_preempted_call_does_not_cost_a_tick() {
	grep -q jiffies /sys/devices/system/clocksource/*/current_clocksource || skip "the clock is fine"
	while :; do usleep 30000; done &
	at_exit "kill $!"
	run_measurement 'hmac(sha256)' --size 32K --duration 400ms --iterations 3
	assert_json '.[0] | m("cpu_ns") / m("wall_ns") | within(0.9; 1.02)'
}

run_cases a_preempted_call_does_not_cost_a_tick
