# SPDX-License-Identifier: GPL-2.0-or-later
"""The benchmarks' entry points, their peer programs, and the comparison with OpenSSL."""

import hashlib
import subprocess

import pytest

from macbench.bench import openssl, scoreboard
from macbench.bench.macvm import Timing
from macbench.guest.host import CHECKOUT
from macbench.peer import Inputs, Peer, generate_bytes


@pytest.mark.parametrize("path", sorted(CHECKOUT.glob("tools/bench/*.py")), ids=lambda p: p.stem)
def test_each_entry_point_prints_its_usage(path, tmp_path):
    output = subprocess.check_output([path, "--help"], cwd=tmp_path, text=True)
    assert output.startswith(f"usage: {path.name}")


@pytest.mark.parametrize("library", ["cryptopp", "openssl"])
def test_peers_compute_known_outputs(library):
    # NIST SP 800-38A, F.5.1
    key, counter = bytes.fromhex("2b7e151628aed2a6abf7158809cf4f3c"), bytes(range(0xF0, 0x100))
    plaintext = bytes.fromhex("6bc1bee22e409f96e93d7e117393172a")
    with Peer(library) as peer:
        ciphertext = peer.compute_output("ctr(aes)", Inputs(key, counter, msg=plaintext))
        assert ciphertext.hex() == "874d6191b620e3261bef6864990db6ce"
        for message in (b"", generate_bytes("message", 16384)):
            digest = peer.compute_output("sha256", Inputs(msg=message))
            assert digest == hashlib.sha256(message).digest()


def test_cryptopp_accepts_empty_inputs_and_a_short_nonce():
    with Peer() as peer:
        assert len(peer.compute_output("hmac(sha256)", Inputs())) == 32
        # draft-krovetz-vmac-01, appendix
        tag = peer.compute_output("vmac64(aes)", Inputs(b"abcdefghijklmnop", b"bcdefghi"))
        assert tag.hex() == "2576be1c56d8b81b"


@pytest.mark.parametrize(("guest_ns", "passed"), [(1050, True), (1200, False), (800, False)])
def test_openssl_benchmark_alternates_and_compares_minima(monkeypatch, guest_ns, passed):
    calls = []

    def time_host(peer, workload):
        calls.append("host")
        return 1000 if calls.count("guest") == 1 else 3000

    def time_guest(estimated_ns, batch_count):
        calls.append("guest")
        ns = guest_ns if calls.count("guest") == 3 else 5000
        return {workload: Timing(workload.algorithm, ns) for workload in estimated_ns}

    monkeypatch.setattr(openssl, "_time_peer", time_host)
    monkeypatch.setattr(openssl, "measure_min_ns", time_guest)
    scores = list(openssl.measure_differences())
    assert calls == (["host"] * len(scores) + ["guest"]) * openssl.ROUND_COUNT
    assert (scores[0].value, scores[0].peer_value) == (f"{guest_ns:,} ns", "1,000 ns")
    assert scoreboard.print_scores(scores) == passed
