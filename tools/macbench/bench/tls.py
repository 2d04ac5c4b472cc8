# SPDX-License-Identifier: GPL-2.0-or-later
"""Check `macctl tls` against `openssl speed`, with the same OpenSSL in one guest.

`openssl speed` averages over a second, and so includes the host's load. Both programs therefore
run under --icount, where a nanosecond is an instruction.
"""

from collections.abc import Iterator
from pathlib import Path

from macbench.guest import cache
from macbench.guest.debian import USERLAND_SUITES, Archive
from macbench.guest.targets import AMD64
from macbench.results import Node

from .macvm import ICOUNT, run_script
from .scoreboard import Score

MAX_OPERATION_ERROR = 0.1
# TLS 1.3 pads with PSS, whose eight hashes `openssl speed` does not compute.
MAX_PSS_ERROR = 0.2
MAX_DIFFERENCE_ERROR = 0.15
KEM = "X25519MLKEM768"
GROUPS = ("X25519", KEM, "secp256r1")

# An argument of `openssl speed -mr` and the tag of its output line, with what macctl calls the
# algorithm, and the operation of each field that is a rate, by the field's index.
SPEED_FIELDS = {
    ("rsa2048", "+F2"): ("RSA", {3: "sign", 4: "verify"}),
    ("ecdsap256", "+F4"): ("ECDSA", {3: "sign", 4: "verify"}),
    ("X25519", "+F9"): ("X25519", {2: "generate"}),
    ("ecdhx25519", "+F5"): ("X25519", {3: "derive"}),
    ("ECP-256", "+F9"): ("secp256r1", {2: "generate"}),
    ("ecdhp256", "+F5"): ("secp256r1", {3: "derive"}),
    (KEM, "+F9"): (KEM, {2: "generate", 3: "encapsulate", 4: "decapsulate"}),
}

# Nanoseconds, by algorithm and operation, or by key exchange, group and role.
type Costs = dict[tuple[str, ...], float]


def _fetch_openssl() -> Path:
    def populate(root: Path) -> None:
        Archive(USERLAND_SUITES, AMD64.debian).unpack_packages(["openssl"], root)

    root = cache.get_or_create_entry("openssl", USERLAND_SUITES, "fetching openssl", populate)
    return root / "usr/bin/openssl"


def _parse_speed(lines: list[str]) -> Costs:
    costs: Costs = {}
    for line, (algorithm, operations) in zip(lines, SPEED_FIELDS.values(), strict=True):
        fields = line.split(":")
        costs |= {(algorithm, name): 1e9 / float(fields[i]) for i, name in operations.items()}
    return costs


def _parse_result(result: Node) -> Costs:
    costs: Costs = {}
    for entry in result.get_nodes("tls.operations"):
        algorithm = entry.get_text("group") or entry.get_text("algorithm")
        costs[algorithm, entry.get_text("operation")] = entry.get_number("bare_cost")
    for row in result.get_nodes("results"):
        cell = tuple(map(row.get_text, ("key_exchange", "conditions.group", "role")))
        costs[cell] = row.get_number("metrics.cpu_ns.median")
    return costs


def _compare_costs(description: str, ns: float, speed_ns: float, max_error: float) -> Score:
    error = ns / speed_ns - 1
    return Score(
        f"{description}: {error:+.1%}", f"{ns:,.0f}", f"{speed_ns:,.0f}",
        f"within {max_error:.0%}", abs(error) <= max_error,
    )  # fmt: skip


def _compare_server_handshakes(costs: Costs, speed: Costs) -> Iterator[Score]:
    """A handshake also hashes and parses. That work cancels between two kinds of certificate."""
    for group in GROUPS:
        rsa_ns, ecdsa_ns = (costs[name, group, "server"] for name in ("ECDHE-RSA", "ECDHE-ECDSA"))
        yield _compare_costs(
            f"server's handshake, RSA less ECDSA, {group}", rsa_ns - ecdsa_ns,
            speed["RSA", "sign"] - speed["ECDSA", "sign"], MAX_DIFFERENCE_ERROR,
        )  # fmt: skip
        names = ["encapsulate"] if group == KEM else ["generate", "derive"]
        speed_ns = speed["RSA", "sign"] + sum(speed[group, name] for name in names)
        yield Score(
            f"server's handshake beside its operations, RSA, {group}",
            f"{rsa_ns:,.0f}", f"{speed_ns:,.0f}", "no less", rsa_ns >= speed_ns,
        )  # fmt: skip


def measure_agreement() -> Iterator[Score]:
    script = f"macctl tls --group {','.join(GROUPS)} --records=none --json=- | jq -c .\n"
    for argument, tag in SPEED_FIELDS:
        script += f"./openssl speed -mr -seconds 1 {argument} | grep -m 1 '^{tag}' | jq -R .\n"
    result, *lines = run_script((*ICOUNT, "--copy", _fetch_openssl()), script)
    costs, speed = _parse_result(Node(result)), _parse_speed(lines)
    for operation, speed_ns in speed.items():
        max_error = MAX_PSS_ERROR if operation == ("RSA", "verify") else MAX_OPERATION_ERROR
        yield _compare_costs(" ".join(operation), costs[operation], speed_ns, max_error)
    yield from _compare_server_handshakes(costs, speed)


PARTS = {"speed": measure_agreement}
