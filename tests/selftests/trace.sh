#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The scheduler probes, against the kernel's own counters.
# targets: x86 uml arm64
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

BTF=/sys/kernel/btf/vmlinux

# The kernel's counters are read a batch after each edge, so a switch at an edge may be missed.
JQ_COUNTS_MATCH='def counts_match($probed; $counted): ($probed - $counted | fabs) <= 0.02 * $counted + 2 * .timing.iterations;'

missing_btf_leaves_out_only_the_breakdown() {
	if [ -e $BTF ]; then
		mount -t tmpfs none "${BTF%/*}"
		at_exit "umount ${BTF%/*}"
	fi
	assert_rejected 4 'timeline: this kernel has no BTF' macctl run md5 --timeline timeline.json
	run_measurement md5 --rate 200 --trace --duration 500ms --iterations 1
	assert_stderr_matches 'leaves out the breakdown of wall time: this kernel has no BTF'
	assert_json '.[0] | .sched == null and m("switch_ns") > 0 and m("migrations_per_op") == 0 and
		(m("switch_share") | within(1e-4; 1))'
}

counts_agree_with_the_kernel() {
	[ -e $BTF ] || skip "this kernel has no BTF"
	require_cpus 2
	cat >job <<-EOF
		algorithm = hmac(sha256)
		cpus = 0-1
		sessions = 3
		[bound]
		background = cpu:1
		[unbound]
		unbound
		rate = 300
		arrivals = poisson
		size = 16K
		background = memory:2
	EOF
	run_measurement --job job --timeline timeline.json --duration 1s --iterations 1
	assert_json "$JQ_COUNTS_MATCH"'all(counts_match(.sched.voluntary; .sched.kernel_counters.voluntary) and
		counts_match(.sched.involuntary; .sched.kernel_counters.involuntary) and
		counts_match(.sched.kernel_counters.migrations_probed; .sched.kernel_counters.migrations))'
	assert_json '.[0].sched | .involuntary > 0 and .migrations == 0 and .migration_matrix == []'
	assert_json 'all(.sched | .dropped == 0 and .switches == .voluntary + .involuntary and
		(.migration_matrix | map(.count) | add // 0) == .migrations and
		(.per_session.involuntary | add) == .involuntary and
		(.wait.histogram.count | add) == .wait.count and .wait.p50_ns <= .wait.max_ns and
		((.run_ns + .wait_ns + .breakdown.asleep_ns) / .wall_ns | within(0.999; 1.001)) and
		any(.other_tasks[]; .name == "macbench-load"))'

	# A window's last slice ends when its task is switched out, so the timeline is complete.
	timeline_ns=$(jq '[.traceEvents[] | select(.cat == "session") | .dur] | add * 1000' timeline.json)
	assert_json "(map(.sched.run_ns) | add) / $timeline_ns | within(0.999; 1.001)"
}

sessions_that_share_threads_are_traced_per_thread() {
	[ -e $BTF ] || skip "this kernel has no BTF"
	run_measurement md5 --size 64 --cpus 0 --sessions 200 --trace --duration 1s --iterations 1
	assert_json '.[0] | .threads == 128 and (.sched.per_session.run_ns | length) == .threads and
		.sched.wall_ns == .threads * .sched.window_ns and .observed.cpus_used == "0"'
}

an_interrupted_run_keeps_the_earlier_timeline() {
	[ -e $BTF ] || skip "this kernel has no BTF"
	echo earlier >timeline.json
	macctl run md5 --timeline timeline.json --duration 200ms --iterations 1000 --json result >out &
	at_exit "kill $! 2>/dev/null"
	wait_until test -e result.partial
	kill $!
	wait $! || true
	[ "$(cat timeline.json)" = earlier ] || fail "timeline.json was replaced"
	assert_document '.traceEvents | length > 0' timeline.json.partial
}

run_cases missing_btf_leaves_out_only_the_breakdown counts_agree_with_the_kernel \
	sessions_that_share_threads_are_traced_per_thread an_interrupted_run_keeps_the_earlier_timeline
