#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# run-selftests.sh [--silent-macctl] TEST...
# Runs in a guest: each selftest in turn, between markers that the host parses.

get_uptime() {
	cut -d ' ' -f 1 /proc/uptime
}

calls=/tmp/macctl-calls
if [ "$1" = --silent-macctl ]; then
	shift
	# It prints nothing, exits with 0, and records the case that called it.
	# shellcheck disable=SC2016
	printf '#!/bin/sh\necho "@@ called $SELFTEST_CASE" >>%s\n' $calls >/usr/bin/macctl
	install -m 666 /dev/null $calls
	export SELFTEST_TIMEOUT_S=1
fi

cd /selftests || exit
for test; do
	# At the console's log level, so that a kernel fault can be attributed to its test.
	echo "<4>selftest: $test" >/dev/kmsg
	echo "@@ begin $test"
	start=$(get_uptime)
	sh "./$test" 2>&1
	printf '\n@@ end %s %s %s %s\n' "$test" $? "$start" "$(get_uptime)"
done
[ ! -e $calls ] || sort -u $calls
