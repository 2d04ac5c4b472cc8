#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# What was measured survives a fatal signal to macctl. A guest that counts instructions skips the waits.
# targets: x86
# macvm: --icount
. "$(dirname "$0")/lib.sh"

MAC='hmac(sha256)'

# The limit on a file's size kills the writer in the middle of its work.
a_kill_while_writing_leaves_the_earlier_result() {
	for format in json csv; do
		echo earlier >result
		assert_exit_status 153 sh -c "ulimit -c 0; ulimit -f 1; exec macctl run '$MAC' --size 1,2,3,4 --volume 64 \
			--iterations 1 --$format result >/dev/null"
		grep -q . result.?????? || fail "it was not writing"
		[ "$(cat result)" = earlier ] || fail "the result now holds: $(cat result)"
		rm result.??????
	done
}

has_saved_result() {
	[ -e result.partial ] || [ -e result ]
}

kill_a_sweep() {
	printf 'algorithm = %s\n[short]\nvolume = 8K\niterations = 1\n' "$MAC" >job
	printf '[long]\nsessions = 2\nrate = 10\nduration = 4s\niterations = 5\n' >>job
	macctl run --job job --json result >/dev/null &
	wait_until has_saved_result
	kill -9 $!
	wait $! && fail "it finished"
	assert_json 'map(.workflow.finished) == [true, false] and (.[1].timing.iterations | within(1; 4))' result.partial
	assert_json '.[0] | m("core_cycles") > 0' result.partial
	cp result.partial checkpoint
}

a_killed_sweep_resumes_within_a_cell() {
	kill_a_sweep
	assert_exit_status 0 macctl run --job job --resume result.partial --json result
	[ ! -e result.partial ] || fail "the checkpoint is still there"
	assert_json "(.[0] | del(.ranking)) == $(jq -c '.results[0]' checkpoint)" result
	assert_json "$(jq -c '.results[1]' checkpoint) as \$checkpoint | .[1] |
		.timing.iterations == 5 and (.samples.cpu_ns | length) == 5 and
		.samples.cpu_ns[:\$checkpoint.timing.iterations] == \$checkpoint.samples.cpu_ns and
		(.latency.histogram.count | add | within(355; 365)) and
		all(.workflow.problems[]; .code != \"interrupted\")" result

	# A row that no run could have written is measured again.
	for corruption in '.sessions = 0' '.sessions = 7' '.timing.iterations = 4000000000' \
		'.samples.cpu_ns = []' '.timing.duration_ns = 1000000'; do
		jq ".results[1] |= ($corruption)" checkpoint >corrupted
		run_measurement --job job --resume corrupted
		assert_json '.[1] | .sessions == 2 and .timing.duration_ns == 4e9 and .timing.iterations == 5 and
			(.samples.cpu_ns | length) == 5'
	done
}

run_cases a_kill_while_writing_leaves_the_earlier_result a_killed_sweep_resumes_within_a_cell
