#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Migrations that are forced from outside, since the scheduler's own cannot be relied on.
# targets: x86
# slow: the run must outlast several other programs
# shellcheck source=state_lib.sh
. "$(dirname "$0")/state_lib.sh"

forced_migrations_are_in_the_matrix() {
	[ -e /sys/kernel/btf/vmlinux ] || skip "this kernel has no BTF"
	require_cpus 2
	start_run --trace --unbound --cpus 0-1 --duration 12s --window 0:12s
	session=$(grep -lsx macbench/0 /proc/[0-9]*/comm | cut -d / -f 3)
	# On a loaded host each taskset takes a second or more, so the loop has no delay.
	while taskset -p 1 "$session" && taskset -p 2 "$session"; do
		:
	done >/dev/null 2>&1
	assert_run_exit_status 0
	jq -c '.results[0].sched | [.migration_matrix, .kernel_counters, .migration_cost_ns]' run.json
	assert_json '.[0].sched | .migrations >= 2 and (.migrations - .kernel_counters.migrations | fabs) <= 2 and
		(.migration_matrix | map([.from, .to]) | sort) == [[0, 1], [1, 0]] and
		(.migration_matrix | .[0].count - .[1].count) <= 1 and .migration_cost_ns != null' run.json
}

run_cases forced_migrations_are_in_the_matrix
