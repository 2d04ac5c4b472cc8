# SPDX-License-Identifier: GPL-2.0-or-later
"""Count the instructions that --trace costs, beside libbpf-tools' runqlat in the same guest."""

from collections.abc import Iterator
from pathlib import Path

from macbench.guest import cache
from macbench.guest.debian import STABLE, Archive

from .macvm import ICOUNT, run_script
from .scoreboard import Score

TIMING = "--duration 1s --window 0:1s --iterations 1"
# Context switches dominate these workloads, so the cost of the probes is measurable.
SWITCHING_WORKLOADS = {
    "session and idle": "'hmac(sha256)' --size 16 --rate 20000",
    "session and kernel thread": "hmac-sha256-testdev --size 16",
    "8 sessions and kernel thread": "hmac-sha256-testdev --size 16 --sessions 8",
}
CPU_BOUND_WORKLOAD = "'hmac(sha256)' --size 2K --sessions 100"
MAX_OVERHEAD_PERCENT = 1

# Prints a line of JSON for result workload: baseline, then with --trace, then beside runqlat.
SCRIPT = """
count_switches() { sed -n 's/^ctxt //p' /proc/stat; }
run_workloads() {
    for workload; do
        before=$(count_switches)
        eval "macctl run $workload $flags --json result.json" >/dev/null
        jq -c --argjson switches $(($(count_switches) - before)) '.results[0].metrics |
            {$switches, ops: .ops_per_s.median, busy: .system_ns.median}' result.json
    done
}
modprobe macbench_testdev latency_us=0
flags= run_workloads "$@"
flags=--trace run_workloads "$@"
./runqlat >/dev/null &
until [ "$(ls -l /proc/$!/fd | grep -c bpf.link)" -ge 3 ]; do kill -0 $!; sleep 1; done
flags= run_workloads "$@"
kill $!
"""


def _fetch_runqlat() -> Path:
    packages = ("libbpf-tools",)

    def unpack(root: Path) -> None:
        Archive(STABLE, "amd64").unpack_packages(packages, root)

    return (
        cache.get_or_create_entry("runqlat", packages, "fetching runqlat", unpack)
        / "usr/sbin/runqlat"
    )


def measure_overhead() -> Iterator[Score]:
    """What result tool adds to the whole machine's instructions, over the same run without it."""
    workloads = {**SWITCHING_WORKLOADS, "100 sessions at 2 KiB": CPU_BOUND_WORKLOAD}
    runs = run_script(
        (*ICOUNT, "--copy", _fetch_runqlat()),
        SCRIPT,
        *(f"{options} {TIMING}" for options in workloads.values()),
    )

    for index, name in enumerate(workloads):
        baseline, *probed = runs[index :: len(workloads)]
        added = [result["busy"] - baseline["busy"] for result in probed]
        if name in SWITCHING_WORKLOADS:
            # The runs last a second, so their rate of operations is their number.
            overhead, runqlat_overhead = (a * baseline["ops"] / baseline["switches"] for a in added)
            description = f"--trace, instructions a switch: {name}"
            yield Score(
                description,
                f"{overhead:.0f}",
                f"{runqlat_overhead:.0f}",
                "runqlat's or fewer",
                overhead <= runqlat_overhead,
            )
        else:
            overhead, runqlat_overhead = (100 * a / baseline["busy"] for a in added)
            yield Score(
                f"--trace, overhead: {name}",
                f"{overhead:.2f}%",
                f"{runqlat_overhead:.2f}%",
                f"{MAX_OVERHEAD_PERCENT}% or less",
                overhead <= MAX_OVERHEAD_PERCENT,
            )


PARTS = {"trace": measure_overhead}
