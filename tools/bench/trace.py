#!/usr/bin/env python3.15
# SPDX-License-Identifier: GPL-2.0-or-later
"""Count the instructions that --trace costs, beside libbpf-tools' runqlat in the same guest.

The exit status is 1 if a target is missed.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from scoreboard import Line, show

from macbench.guest import cache
from macbench.guest.debian import STABLE, Archive
from macbench.guest.host import CHECKOUT, run

TIMING = "--duration 1s --window 0:1s --iterations 1"
# In each, switches are most of the work, so that their cost stands out.
SWITCHING = {
    "session and idle": "'hmac(sha256)' --size 16 --rate 20000",
    "session and kernel thread": "hmac-sha256-testdev --size 16",
    "8 sessions and kernel thread": "hmac-sha256-testdev --size 16 --sessions 8",
}
BUSY = "'hmac(sha256)' --size 2K --sessions 100"
MOST_OVERHEAD_PERCENT = 1

# Prints a line of JSON for each workload: bare, then with --trace, then beside runqlat.
SCRIPT = """
set -e
switches() { sed -n 's/^ctxt //p' /proc/stat; }
measure() {
    for workload; do
        before=$(switches)
        eval "macctl run $workload $flags --json result.json" >/dev/null
        jq -c --argjson switches $(($(switches) - before)) '.results[0].metrics |
            {$switches, ops: .ops_per_s.median, busy: .system_ns.median}' result.json
    done
}
modprobe macbench_testdev latency_us=0
flags= measure "$@"
flags=--trace measure "$@"
./runqlat >/dev/null &
until [ "$(ls -l /proc/$!/fd | grep -c bpf.link)" -ge 3 ]; do kill -0 $!; sleep 1; done
flags= measure "$@"
kill $!
"""


def _runqlat() -> Path:
    packages = ("libbpf-tools",)

    def fill(root: Path) -> None:
        Archive(STABLE, "amd64").unpack(packages, root)

    return cache.entry("runqlat", packages, "fetching runqlat", fill) / "usr/sbin/runqlat"


def lines() -> Iterator[Line]:
    """What each tool adds to the whole machine's instructions, over the same run without it."""
    workloads = {**SWITCHING, "100 sessions at 2 KiB": BUSY}
    output = run(
        CHECKOUT / "tools/macvm", "--icount", "--copy", _runqlat(), "--", "sh", "-c", SCRIPT, "sh",
        *(f"{options} {TIMING}" for options in workloads.values()),
    )  # fmt: skip
    runs = [json.loads(line) for line in output.splitlines()]

    for index, name in enumerate(workloads):
        bare, *probed = runs[index :: len(workloads)]
        added = [each["busy"] - bare["busy"] for each in probed]
        if name in SWITCHING:
            # The runs last a second, so their rate of operations is their number.
            ours, theirs = (a * bare["ops"] / bare["switches"] for a in added)
            what = f"--trace, instructions a switch: {name}"
            yield Line(what, f"{ours:.0f}", f"{theirs:.0f}", "runqlat's or fewer", ours <= theirs)
        else:
            ours, theirs = (100 * a / bare["busy"] for a in added)
            yield Line(
                f"--trace, overhead: {name}", f"{ours:.2f}%", f"{theirs:.2f}%",
                f"{MOST_OVERHEAD_PERCENT}% or less", ours <= MOST_OVERHEAD_PERCENT,
            )  # fmt: skip


if __name__ == "__main__":
    sys.exit(show({"trace": lines}))
