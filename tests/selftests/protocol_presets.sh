#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The presets eax, ipsec and ktls.
# targets: uml armhf
# on-demand: armhf
. "$(dirname "$0")/lib.sh"

test_eax_preset() {
	assert_exit_status 0 macctl run --preset eax --scale 0.00002 --size 1K --iterations 1 --json result
	assert_json 'all(.status == "ok" and .known_answer and m("time_s") > 0)' result
	assert_json 'map(select(.label == "study" and .sessions == 1)) | group_by(.algorithm)
		| length == 10 and all(map(.conditions.volume | tonumber) | length == 7 and add == 1830224566)' result
	assert_json "map(.sessions) | unique == ([1, $(nproc)] | unique)" result

	# The printed PERF is the fourth of the seven, and the ratios are to the same cipher's.
	sed '1,/^Medians/d' out | grep -m 1 '^eax-idea-macbench' >line
	awk '{ n = NF; while ($n != 7) n--; print $(n + 1), $(NF - 1), $NF }' line >figures
	read -r perf to_ctr to_cbc <figures
	assert_json 'def get_rates($name): map(select(.driver == $name + "-idea-macbench" and .sessions == 1)
			| m("bytes_per_s")) | sort;
		def matches_printed($figure): . - $figure | fabs <= 0.001 + 0.01 * $figure;
		get_rates("eax")[3] as $median
		| ($median / 1e6 | matches_printed('"$perf"')) and ($median / get_rates("ctr")[0] | matches_printed('"$to_ctr"'))
			and ($median / get_rates("cbc")[0] | matches_printed('"$to_cbc"'))' result
}

test_ipsec_preset() {
	run_measurement --preset ipsec --size 576 --volume 1K --iterations 1
	assert_json 'all(.status == "ok" and .known_answer)'
	assert_json 'map(select(.algorithm == "rfc4106(gcm(aes))" and .operation == "decrypt")
		| [.key_bytes, .tag_bytes]) | unique == [[16, 8], [16, 12], [16, 16], [24, 16], [32, 16]]'
	assert_json 'map(select(.algorithm == "authenc(hmac(sha256),cbc(aes))").tag_bytes) | unique == [12, 16]'
	assert_json 'map(select(.operation == "encrypt" and .ranking.group == 0).algorithm)
		| index("rfc4106(gcm(aes))") and index("rfc7539esp(chacha20,poly1305)")'
	assert_json 'all(.may_backlog == false)'
	assert_json 'any(.algorithm == "xcbc(aes)" and .operation == "tag")'
	# A misspelled name would be skipped without an error, because the preset is optional.
	jq -e '.left_out // {} | keys | all(contains("sm3") or contains("sm4") or contains("rmd160"))' \
		out >/dev/null || fail "$(cat err)"
}

test_ktls_preset() {
	run_measurement --preset ktls --volume 1K --iterations 1
	assert_json 'all(.status == "ok" and .known_answer)'
	assert_json 'map(select(.algorithm == "gcm(aes)") | [.conditions.assoc_size, .key_bytes])
		| unique == [["13", 16], ["13", 32], ["5", 16], ["5", 32]]'
	assert_json 'all(.may_backlog)'
	assert_json 'map(.size_bytes) | max == 16385'
	jq -e '.left_out // {} | keys | all(contains("sm4") or contains("aria"))' out >/dev/null ||
		fail "$(cat err)"
}

run_cases test_eax_preset test_ipsec_preset test_ktls_preset
