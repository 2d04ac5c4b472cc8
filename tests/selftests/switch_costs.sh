#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The module's count and cost of migrations, against a planted number of them.
# targets: uml
# slow: the run must outlast the programs that move its session
# shellcheck source=state_lib.sh
. "$(dirname "$0")/state_lib.sh"

# The 39th field of a task's stat file is its CPU.
is_session_on_cpu() {
	[ "$(cut -d ' ' -f 39 "/proc/$session/stat")" = "$1" ]
}

planted_migrations_are_counted() {
	require_cpus 2
	# The session is unpaced, since the cost of a cold call needs warm calls as its reference.
	start_run --trace --unbound --cpus 0 --duration 8s --window 0:8s
	session=$(grep -lsx macbench/0 /proc/[0-9]*/comm | cut -d / -f 3)
	sleep 1
	for cpu in 1 0 1 0 1 0 1; do
		taskset -p $((1 << cpu)) "$session" >/dev/null
		wait_until is_session_on_cpu $cpu
		sleep 0.2
	done
	assert_run_exit_status 0
	assert_json '.[0] | (m("migrations_per_op") * m("ops_per_s") * 8 | within(6.9; 7.1)) and
		m("migration_ns") > 0 and m("migration_share") > 0 and m("migration_cold_ns") != null' run.json
}

run_cases planted_migrations_are_counted
