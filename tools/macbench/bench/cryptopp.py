# SPDX-License-Identifier: GPL-2.0-or-later
"""Measure macbench_algs, in the uml guest, beside Crypto++'s portable code on the same CPU."""

from collections.abc import Iterator

from macbench.peer import Inputs, Peer, generate_bytes
from macbench.peer.vectors import CIPHERS, MACBENCH_CIPHERS

from .macvm import Workload, measure_min_ns
from .scoreboard import Score

SIZES = (64, 1420, 65536)
ALGORITHMS = (
    *(f"{mode}({cipher})" for mode in ("ctr", "cmac", "eax") for cipher in MACBENCH_CIPHERS),
    "vmac64(aes)",
    "vmac128(aes)",
)
KEY_BYTES = 16
WORKLOADS = [Workload(algorithm, size, KEY_BYTES) for algorithm in ALGORITHMS for size in SIZES]
# macctl's default for an AEAD that has no protocol of its own: the size of a TLS header.
AAD_BYTES = 13
MIN_EAX_BULK_SPEEDUP = 1.5


def _time_peer(peer: Peer, workload: Workload) -> float:
    mode, cipher = workload.algorithm.rstrip(")").split("(")
    nonce = bytes(0 if mode == "cmac" else CIPHERS[cipher][0])
    key, message = generate_bytes("key", KEY_BYTES), generate_bytes("", workload.size_bytes)
    return peer.measure_min_ns(workload.algorithm, Inputs(key, nonce, bytes(AAD_BYTES), message))


def measure_speedups() -> Iterator[Score]:
    """Time one operation, without keying. Crypto++ runs both before and after the guest."""
    with Peer(optimize=True) as peer:
        before_ns = {workload: _time_peer(peer, workload) for workload in WORKLOADS}
        timings = measure_min_ns(before_ns, 2 * Peer.BATCH_COUNT)
        after_ns = {workload: _time_peer(peer, workload) for workload in WORKLOADS}

    for workload, (driver, guest_ns) in timings.items():
        peer_ns = min(before_ns[workload], after_ns[workload])
        is_bulk_eax = workload.algorithm.startswith("eax") and workload.size_bytes == max(SIZES)
        min_speedup = MIN_EAX_BULK_SPEEDUP if is_bulk_eax else 1
        speedup = peer_ns / guest_ns
        yield Score(
            f"{driver}, {workload.size_bytes} bytes: {speedup:.2f}x Crypto++",
            f"{guest_ns:,.0f} ns", f"{peer_ns:,.0f} ns",
            f"{min_speedup}x or more", speedup >= min_speedup,
        )  # fmt: skip


PARTS = {"cryptopp": measure_speedups}
