#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# --tcrypt-mode has the rows that tcrypt itself prints, and --update-size hashes in updates.
# targets: uml
. "$(dirname "$0")/lib.sh"

SHORT="--volume 10K --iterations 1"
# Each series, and some numbers beyond its last mode.
CANDIDATE_MODES="$(seq 200 235) $(seq 300 335) $(seq 400 430) $(seq 500 525) $(seq 600 615)"
# Linux 6.12 has these, and 7.3 has removed them from mode 300.
REMOVED_HASHES="ghash crct10dif poly1305"

# run_tcrypt MODE [PARAMETER=VALUE]...: prints its log. tcrypt always fails to load, by design.
run_tcrypt() {
	mode=$1
	shift
	modprobe tcrypt mode="$mode" "$@" 2>/dev/null || true
	dmesg -c
}

# Both parsers print "MODE ALGORITHM OP KEY_BYTES SIZE UPDATE_SIZE DEPTH" for each row, with the
# lengths as tcrypt counts them. This one writes the algorithms that the kernel lacks to a file.
parse_tcrypt_rows() {
	awk '
		function get_number(pattern) {
			match($0, "[0-9]+ " pattern)
			return substr($0, RSTART, RLENGTH) + 0
		}
		/^mode / { mode = $2 }
		/to load transform for/ { print mode, substr($(NF - 1), 1, length($(NF - 1)) - 1) >"absent" }
		/testing speed of/ {
			depth = / multibuffer / ? 8 : 1
			op = $NF ~ /^..cryption$/ ? substr($NF, 1, 7) : "tag"
			algorithm = op == "tag" ? $(NF - 1) : $(NF - 2)
		}
		/byte blocks/ {
			size = get_number("byte blocks")
			update = op == "tag" ? get_number("bytes per update") : size
			key = op == "tag" ? 0 : get_number("bit key") / 8
			# tcrypt prints 1420 bytes with the padding to a block.
			print mode, algorithm, op, key, size == 1424 ? 1420 : size, update == size ? 0 : update, depth
		}' "$1"
}

parse_macctl_rows() {
	awk '
		function get_bytes(text) { return text * (text ~ /K$/ ? 1024 : 1) }
		FILENAME == "absent" { absent[$0] = 1; next }
		{
			split("", option)
			for (i = 1; i <= NF; i++)
				option[substr($i, 1, index($i, "=") - 1)] = substr($i, index($i, "=") + 1)
			mode = substr(option["label"], length("tcrypt-") + 1)
			algorithm = option["algorithm"]
			salt = algorithm ~ /^rfc4309/ ? 3 : algorithm ~ /^rfc/ ? 4 : 0
			size = get_bytes(option["size"]) + (algorithm == "poly1305" ? 32 : 0)
			if (!((mode " " algorithm) in absent))
				print mode, algorithm, "op" in option ? option["op"] : "tag",
					"op" in option ? option["key-size"] + salt : 0, size,
					get_bytes(option["update-size"]), "depth" in option ? option["depth"] : 1
		}' absent "$1"
}

every_mode_has_the_rows_of_tcrypt() {
	has_module tcrypt || skip "this kernel has no module tcrypt"
	: >absent
	dmesg -c >/dev/null
	for mode in $CANDIDATE_MODES; do
		echo "mode $mode"
		run_tcrypt "$mode" num_mb=1
	done >log
	# busybox's modprobe tries twice.
	parse_tcrypt_rows log | sort -u >expected
	assert_exit_status 0 macctl run --dry-run --tcrypt-mode "$(cut -d ' ' -f 1 expected absent | sort -u | xargs)"
	for name in $REMOVED_HASHES; do
		grep -q "^300 $name " expected || echo "300 $name" >>absent
	done
	parse_macctl_rows out | sort >actual
	[ "$(wc -l <expected)" -gt 2000 ] || fail "tcrypt printed only $(wc -l <expected) rows"
	diff -U 0 expected actual >difference || fail "$(head -n 40 difference)"
}

modes_measure_the_drivers_of_tcrypt() {
	has_module tcrypt || skip "this kernel has no module tcrypt"
	dmesg -c >/dev/null
	for mode in 200 217 304; do
		run_measurement --tcrypt-mode $mode --size 256 $SHORT
		assert_json 'all(.status == "ok" and m("cpu_ns") > 0)'
		jq -r '.results[] | "\(.algorithm) (\(.driver))"' out | sort -u >actual
		run_tcrypt $mode | sed -n 's/.*testing speed of .*\(sync\|buffer\) \([^ ]* [^ ]*\).*/\2/p' |
			sort -u >expected
		diff expected actual || fail "mode $mode"
	done
}

only_the_400_series_takes_an_asynchronous_default() {
	require_testdev latency_us=10 priority=5000
	run_measurement 'hmac(sha256)' --tcrypt-mode 300,400 --size 64 --update-size 0 $SHORT
	assert_json 'map([.label, .driver == "hmac-sha256-testdev"]) == [["tcrypt-300", false], ["tcrypt-400", true]]'
}

# Linux 7.3 has poly1305 only in the library.
absent_algorithms_are_left_out() {
	run_measurement --tcrypt-mode 302,321 --size 64 --update-size 0 $SHORT
	assert_json '.[0].algorithm == "md5" and all(.api == "ahash")'
}

bad_modes_are_refused() {
	assert_rejected 2 'tcrypt-mode: 10 is not a speed mode' macctl run --tcrypt-mode 211,10
	assert_rejected 2 'mode 211 takes no algorithm' macctl run sha256 --tcrypt-mode 211
	assert_rejected 2 'excludes --job and --preset' macctl run --preset macs --tcrypt-mode 211
}

# A run compares each tag with that of one digest call. 9000 bytes cross page boundaries.
updates_give_the_tag_of_one_digest() {
	run_measurement 'hmac(sha256)' 'cmac(aes)' --api shash,ahash --op tag,verify --size 1,9000 \
		--update-size 7,4K,16K --misalign 3 $SHORT
	assert_json 'length == 48 and all(.status == "ok" and .conditions.update_size)'
	assert_rejected 2 'only shash and ahash take updates' macctl run 'gcm(aes)' --update-size 16
	assert_rejected 2 'update-size excludes' macctl run sha256 --update-size 16 --segments 2
}

# count_device_requests OPTION...: those of 200 messages, after the set-up.
count_device_requests() {
	before=$(cat /sys/module/macbench_testdev/parameters/completed)
	run_measurement hmac-sha256-testdev --size 100 --volume 20000 --iterations 1 --depth 4 "$@"
	request_count=$(($(cat /sys/module/macbench_testdev/parameters/completed) - before))
}

each_update_is_a_request_to_the_device() {
	require_testdev latency_us=10
	count_device_requests
	digest_count=$request_count
	# Four updates and the final request replace each digest.
	count_device_requests --update-size 30
	[ $((request_count - digest_count)) = 800 ] || fail "$request_count requests, $digest_count without"
}

run_cases every_mode_has_the_rows_of_tcrypt modes_measure_the_drivers_of_tcrypt \
	only_the_400_series_takes_an_asynchronous_default absent_algorithms_are_left_out \
	bad_modes_are_refused \
	updates_give_the_tag_of_one_digest each_update_is_a_request_to_the_device
