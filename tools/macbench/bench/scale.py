# SPDX-License-Identifier: GPL-2.0-or-later
"""Measure the overhead of macbench for each session and for each cell."""

from collections.abc import Iterator

from .macvm import UML, run_script
from .scoreboard import Score

LOW_SESSION_COUNT, HIGH_SESSION_COUNT = 1000, 10000
BUFFER_KIB = 2
MAX_SESSION_KIB = 64
# Linear growth, with a margin because the smaller run fits in the CPU caches.
MAX_GROWTH = 1.5

# One operation for each session, so that an iteration is all start-up and clean-up.
STARTUP_SCRIPT = """
for sessions; do
    macctl run 'hmac(sha256)' --sessions $sessions --volume $((2 * sessions))K \
        --iterations 3 --json - | jq '.results[0].timing | .spent_ns / .iterations'
done
"""

# Free memory is lowest while all the sessions exist.
MEMORY_SCRIPT = """
get_available_kib() { awk '$1 == "MemAvailable:" { print $2 }' /proc/meminfo; }
for sessions; do
    before=$(get_available_kib) minimum=$before
    macctl run 'hmac(sha256)' --sessions $sessions --rate 0.5 --duration 3s \
        --iterations 1 >/dev/null &
    while kill -0 $! 2>/dev/null; do
        available=$(get_available_kib)
        [ $available -ge $minimum ] || minimum=$available
        sleep 0.5
    done
    wait $!
    echo $((before - minimum))
    sleep 3
done
"""

CELL_COUNT = 500
CELL_MS = 2
CELL_OVERHEAD_SCRIPT = f"""
cut -d ' ' -f 1 /proc/uptime
macctl run 'hmac(sha256)' --size $(seq -s , {CELL_COUNT}) --duration {CELL_MS}ms --iterations 1 \
    --json result.json >/dev/null 2>&1 || [ $? = 1 ]
cut -d ' ' -f 1 /proc/uptime
"""


def _divide_by_sessions(totals: list[float]) -> tuple[float, float]:
    return totals[0] / LOW_SESSION_COUNT, totals[1] / HIGH_SESSION_COUNT


def measure_startup() -> Iterator[Score]:
    low_count_ns, high_count_ns = _divide_by_sessions(
        run_script(UML, STARTUP_SCRIPT, str(LOW_SESSION_COUNT), str(HIGH_SESSION_COUNT))
    )
    yield Score(
        f"start-up and clean-up for each of {LOW_SESSION_COUNT:,} sessions",
        f"{low_count_ns / 1e3:.0f} us",
    )
    yield Score(
        f"... for each of {HIGH_SESSION_COUNT:,}",
        f"{high_count_ns / 1e3:.0f} us",
        "",
        "linear",
        high_count_ns <= MAX_GROWTH * low_count_ns,
    )


def measure_memory() -> Iterator[Score]:
    totals = run_script(
        ("--memory", "2048"), MEMORY_SCRIPT, str(LOW_SESSION_COUNT), str(HIGH_SESSION_COUNT)
    )
    for sessions, kib in zip(
        (LOW_SESSION_COUNT, HIGH_SESSION_COUNT), _divide_by_sessions(totals), strict=True
    ):
        yield Score(
            f"memory for each of {sessions:,} sessions",
            f"{kib - BUFFER_KIB:.0f} KiB",
            "",
            f"{MAX_SESSION_KIB} KiB",
            kib - BUFFER_KIB <= MAX_SESSION_KIB,
        )


def measure_cell_overhead() -> Iterator[Score]:
    start, end = run_script(UML, CELL_OVERHEAD_SCRIPT)
    ms = (end - start) * 1e3 / CELL_COUNT - CELL_MS
    yield Score("macctl's own time for a cell", f"{ms:.1f} ms", "", "under 5 ms", ms < 5)


PARTS = {"start-up": measure_startup, "memory": measure_memory, "cells": measure_cell_overhead}
