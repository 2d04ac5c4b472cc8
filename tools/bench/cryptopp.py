#!/usr/bin/env python3.15
# SPDX-License-Identifier: GPL-2.0-or-later
"""Race macbench_algs, in the uml guest, against Crypto++'s portable code on the same CPU.

The exit status is 1 if a target is missed.
"""

import json
import math
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scoreboard import Line, show

from macbench.guest.host import CHECKOUT, run
from macbench.peer import Inputs, Peer, seeded_bytes
from macbench.peer.vectors import CIPHERS, OUR_CIPHERS

SIZES = (64, 1420, 65536)
ALGORITHMS = (
    *(f"{mode}({cipher})" for mode in ("ctr", "cmac", "eax") for cipher in OUR_CIPHERS),
    "vmac64(aes)",
    "vmac128(aes)",
)
KEY_BYTES = 16
# What macctl gives an AEAD that has no protocol of its own: the size of a TLS header.
AAD_BYTES = 13
EAX_BULK_TARGET = 1.5
# As in peer.cpp, over its two turns.
BATCHES = 40
BATCH_NS = 3e6

Cell = tuple[str, int]


def _inputs(algorithm: str, size: int) -> Inputs:
    mode, cipher = algorithm.rstrip(")").split("(")
    nonce = bytes(0 if mode == "cmac" else CIPHERS[cipher][0])
    return Inputs(seeded_bytes("key", KEY_BYTES), nonce, bytes(AAD_BYTES), seeded_bytes("", size))


def _time_cryptopp(peer: Peer) -> dict[Cell, float]:
    cells = [(algorithm, size) for algorithm in ALGORITHMS for size in SIZES]
    return {cell: peer.time_ns(cell[0], _inputs(*cell)) for cell in cells}


def _job(algorithm: str, size: int, ns: float) -> str:
    """A count of operations, unlike a duration, cannot come up empty on a busy host."""
    volume = size * math.ceil(BATCH_NS / ns)
    return f"[cell]\nalgorithm = {algorithm}\nsize = {size}\nvolume = {volume}\n"


def _time_ours(estimates_ns: dict[Cell, float]) -> Any:
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as jobs:
        jobs.writelines(_job(*cell, ns) for cell, ns in estimates_ns.items())
        jobs.flush()
        document = run(
            CHECKOUT / "tools/macvm", "--target", "uml", "--copy", jobs.name, "--",
            "macctl", "run", "--job", Path(jobs.name).name, "--key-size", str(KEY_BYTES),
            "--iterations", str(BATCHES), "--json", "-",
        )  # fmt: skip
    return json.loads(document)["results"]


def lines() -> Iterator[Line]:
    """Times one operation, without keying, on both sides.

    Each keeps its best few milliseconds, since other work on the host only ever adds time.
    """
    with Peer(timed=True) as peer:
        before = _time_cryptopp(peer)
        results = _time_ours(before)
        after = _time_cryptopp(peer)

    for result in results:
        algorithm, size = cell = result["algorithm"], result["size_bytes"]
        theirs = min(before[cell], after[cell])
        ours = min(result["samples"]["wall_ns"])
        least = EAX_BULK_TARGET if algorithm.startswith("eax") and size == max(SIZES) else 1
        yield Line(
            f"{result['driver']}, {size} bytes: {theirs / ours:.2f}x Crypto++", f"{ours:,.0f} ns",
            f"{theirs:,.0f} ns", f"{least}x or more", theirs / ours >= least,
        )  # fmt: skip


if __name__ == "__main__":
    sys.exit(show({"cryptopp": lines}))
