#!/usr/bin/env python3.15
# SPDX-License-Identifier: GPL-2.0-or-later
"""Measure macbench beside tcrypt: probe effect, accuracy, time to an answer and saturation."""

import sys
from collections.abc import Iterator
from statistics import median

from scoreboard import Line, in_guest, show

DRIVERS = ("cmac(aes-aesni)", "hmac(sha256-generic)", "hmac(sha512-generic)")
SIZES = (16, 256, 2048, 65536)
MOST_ADDED_INSTRUCTIONS = 20
MOST_TASK_ERROR = 0.02

# tcrypt always fails to load, by design, and has no size above 8 KiB.
PROBE = """
modprobe macbench_testloop
loop=/sys/module/macbench_testloop/parameters/measure
sizes=$1; shift
for driver; do
    dmesg -c >/dev/null
    modprobe tcrypt mode=300 alg="$driver" sec=0 klen=16 2>/dev/null || true
    dmesg >log
    for size in $sizes; do
        ms=$((size == 16 ? 1000 : 100))
        echo "$driver $size $ms" >$loop
        peer=$(sed -n "s/.* $size byte blocks, *$size .*: *\\([0-9]*\\) cycles.*/\\1/p" log)
        peer=$(echo "${peer:-null}" | tail -n 1)
        macctl run "$driver" --size $size --duration ${ms}ms --iterations 1 --json - |
            jq -c --argjson bare "$(cat $loop)" --argjson tcrypt "$peer" '.results[0] |
                {driver, size: .size_bytes, bare: ($bare / 1000), $tcrypt,
                 effective: .metrics.cpu_ns.median, task: .metrics.absolute_task_ns.median}'
    done
done
"""

SATURATION = """
modprobe macbench_testdev lanes=8 latency_us=2000
macctl run hmac-sha256-testdev --size 16 --depth 16 --json - |
    jq '.results[0].metrics.ops_per_s.median'
modprobe tcrypt mode=400 alg=hmac-sha256-testdev sec=1 klen=16 2>/dev/null || true
dmesg | grep -o '[0-9]* opers/sec' | head -n 1 | cut -d ' ' -f 1
"""
CAPACITY = 8 / 2000e-6

# Each command is timed whole. The long run comes in two halves, around the short ones.
PRECISION = """
now() { cut -d ' ' -f 1 /proc/uptime; }
long() { macctl run $cell --duration 250ms --iterations 4 --json - | jq -c '.results[0].samples'; }
repeats=$1; shift
for cell; do
    long
    for _ in $(seq $repeats); do
        begin=$(now)
        macctl run $cell --json result.json >/dev/null
        jq -c --argjson seconds "$(now)" '.results[0] |
            .metrics.cpu_ns + {seconds: ($seconds - '$begin')}' result.json
    done
    long
done
"""
PRECISION_CELLS = (
    "hmac(sha1) --size 64", "hmac(sha256) --size 2K", "hmac(sha512) --size 16K",
    "cmac(aes) --size 1420", "gcm(aes) --size 1420",
)  # fmt: skip
REPEATS = 10

TCRYPT_SECONDS = """
cut -d ' ' -f 1 /proc/uptime
modprobe tcrypt mode=300 alg='hmac(sha256)' sec=1 klen=16 2>/dev/null || true
cut -d ' ' -f 1 /proc/uptime
dmesg | grep -c 'opers/sec'
"""


def probe() -> Iterator[Line]:
    cells = in_guest("--icount", PROBE, " ".join(map(str, SIZES)), *DRIVERS)
    # On longer operations the timer tick's share, which varies, is larger than what is measured.
    for cell in (cell for cell in cells if cell["size"] == min(SIZES)):
        added = cell["effective"] - cell["bare"]
        yield Line(
            f"instructions added to {cell['bare']:,.0f}: {cell['driver']}, {cell['size']} B",
            f"{added:.0f}", f"{cell['tcrypt'] - cell['bare']:.0f}",
            f"{MOST_ADDED_INSTRUCTIONS} or fewer", added <= MOST_ADDED_INSTRUCTIONS,
        )  # fmt: skip
    for size in SIZES:
        same = [cell for cell in cells if cell["size"] == size]
        ours = max((cell["task"] / cell["bare"] - 1 for cell in same), key=abs)
        peers = [cell["tcrypt"] / cell["bare"] - 1 for cell in same if cell["tcrypt"]]
        yield Line(
            f"task mode's worst error against the bare loop, {size} B",
            f"{ours:+.1%}", f"{max(peers, key=abs):+.1%}" if peers else "no such size",
            f"within {MOST_TASK_ERROR:.0%}", abs(ours) <= MOST_TASK_ERROR,
        )  # fmt: skip


def saturation() -> Iterator[Line]:
    ours, peer = in_guest("--icount", SATURATION)
    yield Line(
        f"operations/s from 8 lanes that can give {CAPACITY:,.0f}", f"{ours:,.0f}", f"{peer:,.0f}",
        "90%, and 4x", ours >= max(0.9 * CAPACITY, 4 * peer),
    )  # fmt: skip


def precision() -> Iterator[Line]:
    values = in_guest("--target uml", PRECISION, str(REPEATS), *PRECISION_CELLS)
    begin, end, count = in_guest("--target uml", TCRYPT_SECONDS)
    runs, covered, steady = [], 0, []
    for start in range(0, len(values), REPEATS + 2):
        before, *short, after = values[start : start + REPEATS + 2]
        quarters = before["cpu_ns"] + after["cpu_ns"]
        truth = median(quarters)
        steady += [abs(quarter / truth - 1) <= 0.01 for quarter in quarters]
        covered += sum(run["low"] <= truth <= run["high"] for run in short)
        runs += short
    seconds = median(run["seconds"] for run in runs)
    precise = sum(
        max(run["median"] - run["low"], run["high"] - run["median"]) <= 0.01 * run["median"]
        for run in runs
    )
    yield Line(
        "median seconds for a cell", f"{seconds:.2f}", f"{(end - begin) / count:.2f}",
        "0.25", seconds <= 0.25,
    )  # fmt: skip
    yield Line("cells that reached +-1%", f"{precise} of {len(runs)}", "no interval")
    yield Line(
        "intervals that cover a long run's value", f"{covered} of {len(runs)}", "no interval",
        "9 in 10", covered >= 0.9 * len(runs),
    )  # fmt: skip
    # Where the machine's own speed wanders by more than 1%, no interval so narrow can cover it.
    yield Line("the long runs' own quarter-seconds within 1%", f"{sum(steady)} of {len(steady)}")


if __name__ == "__main__":
    sys.exit(show({"probe": probe, "saturation": saturation, "precision": precision}))
