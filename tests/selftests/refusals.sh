#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Invalid requests get a message that names the cause, and no result. No output is lost.
# targets: x86 debug
# on-demand: debug
. "$(dirname "$0")/lib.sh"

MAC='hmac(sha256)'

rejects_unknown_driver() {
	assert_rejected 2 'hmac\(sha256-nosuch\): this kernel has no such' macctl run "$MAC" 'hmac(sha256-nosuch)' --json result
	[ ! -e result ] || fail "a result was written"
}

suggests_similar_name() {
	assert_rejected 2 "did you mean 'hmac\(sha256\)'" macctl run 'hmac(sah256)'
}

rejects_invalid_key_or_tag_length() {
	assert_rejected 2 'bad key length.* 17 bytes' macctl run 'cmac(aes)' --key-size 17
	assert_rejected 2 'tag size 5' macctl run 'gcm(aes)' --tag-size 5
	assert_rejected 2 'tag .*33' macctl run "$MAC" --tag-size 33
}

rejects_wrong_algorithm_type() {
	assert_rejected 2 'try cmac\(aes\)' macctl run aes
	assert_rejected 2 'not tag' macctl run 'gcm(aes)' --op tag
	assert_rejected 2 'takes no key' macctl run sha256 --op key
}

rejects_window_outside_duration() {
	assert_rejected 2 'outside the duration' macctl run "$MAC" --duration 1s --window 500ms:2s
}

rejects_absent_or_offline_cpu() {
	assert_rejected 2 'CPU 900 is offline' macctl run "$MAC" --cpus 0,900
	online=/sys/devices/system/cpu/cpu1/online
	echo 0 2>/dev/null >$online || skip "CPU 1 cannot go offline"
	at_exit "echo 1 >$online"
	assert_rejected 2 'CPU 1 is offline' macctl run "$MAC" --cpus 1
}

rejects_values_over_limits() {
	assert_rejected 2 'over the limit, 2 MiB' macctl run "$MAC" --size 3M
	assert_rejected 2 '1 to 20000' macctl run "$MAC" --sessions 20001
	assert_rejected 2 '1 to 1024' macctl run "$MAC" --depth 1025
	assert_rejected 2 '1.00 ms to 86400 s' macctl run "$MAC" --duration 25h
	assert_rejected 2 'half of the available memory' macctl run "$MAC" --sessions 20000 --size 2M
}

requires_privilege() {
	assert_rejected 4 CAP_NET_ADMIN su nobody -s /bin/sh -c "$(command -v macctl) run '$MAC'"
	assert_rejected 4 CAP_NET_ADMIN unshare -r -n macctl list
}

requires_module() {
	rmmod macbench 2>/dev/null || skip "the module cannot be unloaded"
	at_exit "modprobe macbench"
	assert_rejected 4 'modprobe macbench' macctl run "$MAC"
}

rejects_unwritable_output() {
	assert_rejected 2 'cannot write absent/result' macctl run "$MAC" --json absent/result
}

rejects_output_that_names_another_file() {
	echo 'algorithm = md5' >job.ini
	ln -s job.ini link.ini
	run_measurement md5 --duration 20ms --iterations 1
	cp out result.json
	cp out expected.json
	for arguments in 'run md5 --json a --csv ./a' 'run --job job.ini --json link.ini' \
		'run md5 --resume result.json --csv result.json' 'run md5 --json a --csv a.partial' \
		'run md5 --json a --timeline ./a' 'net ah --job job.ini --csv job.ini' \
		'tls --records result.json --json result.json' 'advise --from result.json --csv ./result.json' \
		'compare expected.json result.json --json ./result.json'; do
		# shellcheck disable=SC2086 # the words are separate arguments
		assert_rejected 2 'would overwrite' macctl $arguments
	done
	cmp result.json expected.json || fail "result.json was changed"
	grep -q md5 job.ini || fail "job.ini was changed"
}

# As after Ctrl-C on `macctl run ... 2>&1 | tee log`: the reader of the pipe is gone first.
saves_files_when_output_pipe_is_closed() {
	MACCTL_PROGRESS=1 macctl run md5 --duration 200ms --iterations 2 --json result.json \
		--csv result.csv 2>&1 | true
	assert_json '.[0].status == "ok"' result.json
	grep -q ',md5,' result.csv || fail "result.csv has no row"
}

run_cases rejects_unknown_driver suggests_similar_name rejects_invalid_key_or_tag_length \
	rejects_wrong_algorithm_type rejects_window_outside_duration rejects_absent_or_offline_cpu \
	rejects_values_over_limits requires_privilege requires_module rejects_unwritable_output \
	rejects_output_that_names_another_file saves_files_when_output_pipe_is_closed
