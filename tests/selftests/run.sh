#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Every operation, size, layout and context gives a checked result.
# targets: x86 uml x86-6.1 armhf debug
# on-demand: x86 x86-6.1 debug
. "$(dirname "$0")/lib.sh"

# Long enough for a few operations in a slow guest on a busy host.
SHORT_RUN="--volume 64K --iterations 1"

row_has_documented_members() {
	run_measurement 'hmac(sha256)' --duration 200ms --window 50ms:150ms --iterations 2
	jq -e '.schema == 1 and (.environment | .platform and .kernel and .cpu and .preemption
		and .cpu_flags and .debug_options and (.command | startswith("macctl run")))' out
	assert_json 'length == 1 and (.[0] | .algorithm == "hmac(sha256)" and .operation == "tag"
		and .size_bytes == 2048 and .sessions == 1 and .status == "ok" and has("cycle_source"))'
	assert_json '.[0].metrics | has("absolute_task_cycles") and has("absolute_effective_cycles")
		and has("apparent_task_cycles") and has("apparent_effective_cycles")'
	assert_json '.[0].metrics | [.cpu_ns, .wall_ns, .ops_per_s] | all(.low <= .median and .median <= .high)'
	assert_json '.[0] | m("bytes_per_s") / m("ops_per_s") | within(2047.9; 2048.1)'
	assert_json '.[0] | (.cycle_source == null) == (m("absolute_task_cycles") == null)'
	assert_json '.[0].timing | [.duration_ns, .window_start_ns, .window_end_ns, .iterations] == [2e8, 5e7, 15e7, 2]'
}

hashes_tag_and_verify_through_both_apis() {
	run_measurement 'hmac(md5)' 'hmac(sha512)' 'xcbc(aes)' 'vmac64(aes)' sha256 --op tag,verify \
		--api shash,ahash --size 1420 --sessions 2 $SHORT_RUN
	assert_json 'length == 20 and all(.status == "ok")'
}

key_operation_runs_for_every_api() {
	run_measurement 'hmac(sha1)' 'cmac(aes)' 'gcm(aes)' 'authenc(hmac(sha1),cbc(aes))' 'ctr(aes)' \
		--op key --size 16,64 --duration 200ms --iterations 1
	assert_json 'length == 5 and all(.status == "ok" and .size_bytes == 0)'
}

aeads_encrypt_decrypt_and_reject() {
	run_measurement 'gcm(aes)' 'ccm(aes)' 'rfc4106(gcm(aes))' 'rfc4543(gcm(aes))' 'rfc4309(ccm(aes))' \
		'rfc7539esp(chacha20,poly1305)' 'authenc(hmac(sha256),cbc(aes))' \
		'authencesn(hmac(sha1),cbc(aes))' 'eax(rc5)' --op encrypt,decrypt,forged \
		--size 1419 --in-place=no,yes $SHORT_RUN
	assert_json 'length == 54 and all(.status == "ok")'
	assert_json 'map(select(.algorithm | startswith("authenc")) | .tag_bytes) | unique == [12, 16]'
}

sizes_range_from_zero_to_maximum() {
	run_measurement 'hmac(sha1)' 'gcm(aes)' --size 0,1 --duration 200ms --iterations 1
	assert_json 'map(.size_bytes) == [0, 1, 0, 1]'
	run_measurement 'hmac(md5)' --size 2M --volume 4M --iterations 1
	assert_json '.[0] | .size_bytes == 2097152 and (m("time_s") * m("bytes_per_s") | within(4194000; 4195000))'
}

ranges_and_mixes_report_their_mean() {
	run_measurement 'hmac(sha1)' --op tag,verify --size 100-200,imix,16:3+64:1 $SHORT_RUN
	assert_json 'map(.size_bytes * 10 | round)[:3] == [1500, 3543, 280]'
	assert_json 'map(.conditions.size)[3:] == ["100-200", "imix", "16:3+64:1"]'
}

segmented_and_misaligned_layouts_run() {
	run_measurement 'hmac(sha256)' 'gcm(aes)' 'cbc(aes)' --size 5,5000 --segments 7 --misalign 3 \
		--working-set 256K --sessions 3 --shared --unbound --volume 40K --iterations 1
	assert_json 'length == 6 and all(.status == "ok") and .[0].api == "ahash"'
}

# Sessions that run with softirqs disabled must not starve each other or other tasks.
softirq_sessions_share_their_cpu() {
	run_measurement 'hmac(sha256)' --size 64K --context softirq --cpus 0 --sessions 4 --duration 1s --iterations 1
	assert_json '.[0] | m("fairness") > 0.9'
	taskset 1 macctl run 'hmac(sha256)' --size 512K --context softirq --cpus 0 --sessions 4 \
		--duration 30s --iterations 1 >out &
	at_exit "kill $! && wait $!"
	taskset 1 sh -c 'until grep -qs ^macbench/ /proc/[0-9]*/comm; do :; done; sleep 1; seq 2000 | sort -r >sorted'
	sessions_exist || fail "a short process on CPU 0 finished only after the sessions"
}

softirq_context_reports_cpu_time() {
	run_measurement 'hmac(sha256)' 'rfc4106(gcm(aes))' --context softirq --duration 200ms --iterations 1
	assert_json 'all(m("parallelism") | within(0.3; 3))'
}

options_override_job_file() {
	printf '[global]\nsize = 16, 64\n[one]\nalgorithm = hmac(md5)\n[=two]\nalgorithm = cmac(aes)\n' >job
	assert_exit_status 0 macctl run --job job --size 32,48 $SHORT_RUN --json result --csv table
	assert_json 'map([.label, .size_bytes]) == [["one", 32], ["one", 48], ["=two", 32], ["=two", 48]]' result
	[ "$(wc -l <table) $(grep -c "\"'=two\"" table)" = "5 2" ] || fail "$(cat table)"
	grep -q 'cmac.* 48 B' out || fail "$(cat out)"
}

run_cases row_has_documented_members hashes_tag_and_verify_through_both_apis \
	key_operation_runs_for_every_api aeads_encrypt_decrypt_and_reject sizes_range_from_zero_to_maximum \
	ranges_and_mixes_report_their_mean segmented_and_misaligned_layouts_run softirq_context_reports_cpu_time \
	softirq_sessions_share_their_cpu options_override_job_file
