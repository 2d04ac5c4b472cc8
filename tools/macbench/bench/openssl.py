# SPDX-License-Identifier: GPL-2.0-or-later
"""Check uml's timings against OpenSSL on the host: SHA-256 and AES-128-CTR at 16 KiB."""

import math
from collections.abc import Iterator

from macbench.peer import Inputs, Peer, generate_bytes

from .macvm import Timing, Workload, measure_min_ns
from .scoreboard import Score

SIZE_BYTES = 16384
ROUND_COUNT = 5
MAX_DIFFERENCE = 0.1

# OpenSSL's AES-CTR uses 128-bit AES-NI, where the kernel's default driver uses VAES if the CPU has
# it. So the target applies to the kernel's AES-NI driver, and the default is only reported.
_DEFAULT_CTR = Workload("ctr(aes)", SIZE_BYTES, key_bytes=16)
# Each workload of the guest, with OpenSSL's algorithm for it.
PEER_ALGORITHMS = {
    Workload("sha256", SIZE_BYTES): "sha256",
    _DEFAULT_CTR._replace(algorithm="ctr-aes-aesni-avx"): "ctr(aes)",
    _DEFAULT_CTR: "ctr(aes)",
}


def _time_peer(peer: Peer, workload: Workload) -> float:
    key, message = generate_bytes("key", workload.key_bytes), generate_bytes("", SIZE_BYTES)
    return peer.measure_min_ns(PEER_ALGORITHMS[workload], Inputs(key, bytes(16), msg=message))


def measure_differences() -> Iterator[Score]:
    """The host and the guest alternate, and each keeps its fastest batch of all rounds."""
    peer_ns = dict.fromkeys(PEER_ALGORITHMS, math.inf)
    rounds: list[dict[Workload, Timing]] = []
    with Peer("openssl", optimize=True) as peer:
        for _ in range(ROUND_COUNT):
            peer_ns = {w: min(ns, _time_peer(peer, w)) for w, ns in peer_ns.items()}
            rounds.append(measure_min_ns(peer_ns, Peer.BATCH_COUNT))

    for workload, host_ns in peer_ns.items():
        driver, guest_ns = min(timings[workload] for timings in rounds)
        difference = guest_ns / host_ns - 1
        score = Score(
            f"{driver}, 16 KiB: {difference:+.1%} against OpenSSL",
            f"{guest_ns:,.0f} ns", f"{host_ns:,.0f} ns",
        )  # fmt: skip
        if workload != _DEFAULT_CTR:
            passed = abs(difference) <= MAX_DIFFERENCE
            score = score._replace(target=f"within {MAX_DIFFERENCE:.0%}", passed=passed)
        yield score


PARTS = {"openssl": measure_differences}
