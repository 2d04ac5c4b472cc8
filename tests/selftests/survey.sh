#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The survey of `make run`, and the names that users give to algorithms and modules.
# targets: uml
. "$(dirname "$0")/lib.sh"

# A volume, unlike a short duration, gives a result however busy the host is.
TIMING='--volume 128K --iterations 1'

# shellcheck disable=SC2086 # TIMING is several arguments
survey_has_one_line_and_a_gain_for_each_algorithm() {
	assert_exit_status 0 macctl run --preset survey $TIMING --json survey.json
	[ "$(grep -cE '^[AHC].*( [0-9.]+x.*){3}' out)" = 8 ] || fail "expected 8 lines with 3 gains: $(cat out)"
	[ "$(wc -l <out)" -le 30 ] || fail "the table exceeds 30 lines"
	assert_json 'map(select(.metrics.simd_gain)) | length == 24' survey.json
	assert_json 'map(select(.label == "AES-GCM" and .size_bytes == 16384)) |
		(.[0].metrics.simd_gain.median > 3 or .[0].implementation == "portable") and
		.[1].implementation == "portable"' survey.json
}

# shellcheck disable=SC2086
aliases_select_the_algorithm_and_key() {
	run_measurement TLS_AES_256_GCM_SHA384 aes-xts-plain64 hmac-sha256 $TIMING
	assert_json 'map([.algorithm, .key_bytes]) ==
		[["gcm(aes)", 32], ["xts(aes)", 32], ["hmac(sha256)", 32]]'
	assert_exit_status 0 macctl net esp aes-256-gcm --duration 100ms --iterations 1 --json -
	assert_json 'map([.algorithm, .key_bytes]) == [["rfc4106(gcm(aes))", 32]]'
}

list_finds_the_drivers_of_a_module() {
	# shellcheck disable=SC2119 # the default parameters
	require_testdev
	assert_exit_status 0 macctl list macbench-testdev --json -
	assert_json 'all(.module == "macbench_testdev") and any(.driver == "hmac-sha256-testdev")'
	assert_rejected 2 'nosuchmodule: .*no such' macctl list nosuchmodule
}

run_cases survey_has_one_line_and_a_gain_for_each_algorithm aliases_select_the_algorithm_and_key \
	list_finds_the_drivers_of_a_module
