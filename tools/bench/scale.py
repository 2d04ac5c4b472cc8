#!/usr/bin/env python3.15
# SPDX-License-Identifier: GPL-2.0-or-later
"""Measure what sessions and cells cost the instrument itself."""

import sys
from collections.abc import Iterator

from scoreboard import Line, in_guest, show

FEW, MANY = 1000, 10000
BUFFER_KIB = 2
MOST_SESSION_KIB = 64
# Linear, with room for caches that the smaller run fits in.
MOST_GROWTH = 1.5

# One operation for each session, so that an iteration is all start-up and clean-up.
START_UP = """
for sessions; do
    macctl run 'hmac(sha256)' --sessions $sessions --volume $((2 * sessions))K \
        --iterations 3 --json - | jq '.results[0].timing | .spent_ns / .iterations'
done
"""

# Free memory is lowest while all the sessions exist.
MEMORY = """
free() { awk '$1 == "MemAvailable:" { print $2 }' /proc/meminfo; }
for sessions; do
    before=$(free) least=$before
    macctl run 'hmac(sha256)' --sessions $sessions --rate 0.5 --duration 3s \
        --iterations 1 >/dev/null &
    while kill -0 $! 2>/dev/null; do
        now=$(free)
        [ $now -ge $least ] || least=$now
        sleep 0.5
    done
    wait $!
    echo $((before - least))
    sleep 3
done
"""

CELLS = 500
CELL_MS = 2
BETWEEN = f"""
cut -d ' ' -f 1 /proc/uptime
macctl run 'hmac(sha256)' --size $(seq -s , {CELLS}) --duration {CELL_MS}ms --iterations 1 \
    --json result.json >/dev/null 2>&1 || [ $? = 1 ]
cut -d ' ' -f 1 /proc/uptime
"""


def _for_each_session(totals: list[float]) -> tuple[float, float]:
    return totals[0] / FEW, totals[1] / MANY


def start_up() -> Iterator[Line]:
    few, many = _for_each_session(in_guest("--target uml", START_UP, str(FEW), str(MANY)))
    yield Line(f"start-up and clean-up for each of {FEW:,} sessions", f"{few / 1e3:.0f} us")
    yield Line(
        f"... for each of {MANY:,}", f"{many / 1e3:.0f} us", "", "linear", many <= MOST_GROWTH * few
    )


def memory() -> Iterator[Line]:
    totals = in_guest("--memory 2048", MEMORY, str(FEW), str(MANY))
    for sessions, kib in zip((FEW, MANY), _for_each_session(totals), strict=True):
        yield Line(
            f"memory for each of {sessions:,} sessions", f"{kib - BUFFER_KIB:.0f} KiB",
            "", f"{MOST_SESSION_KIB} KiB", kib - BUFFER_KIB <= MOST_SESSION_KIB,
        )  # fmt: skip


def between_cells() -> Iterator[Line]:
    begin, end = in_guest("--target uml", BETWEEN)
    ms = (end - begin) * 1e3 / CELLS - CELL_MS
    yield Line("macctl's own time for a cell", f"{ms:.1f} ms", "", "under 5 ms", ms < 5)


if __name__ == "__main__":
    sys.exit(show({"start-up": start_up, "memory": memory, "cells": between_cells}))
