# SPDX-License-Identifier: GPL-2.0-or-later
"""Check macctl net's directions against their total, and against SAs that iproute2 sets up."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from macbench.guest.host import CHECKOUT, GuestError, run_command

from .macvm import ICOUNT, UML, run_script
from .scoreboard import Score

PROPOSALS = "aes128gcm16-esn aes256-sha256 chacha20poly1305"
EXAMPLE = f"macctl net esp {PROPOSALS} --ip-version 4,6 --size imix --line-rate 10Gbit"
MAX_EXAMPLE_S = 15
MAX_SUM_ERROR = 0.05
MAX_RATE_ERROR = 0.15

SHORT_RUN = "--duration 8ms --iterations 1"
# Prints one array, with the suite, the conditions and the medians of each row.
PRINT_ROWS = """--json - | jq -c '[.results[] | {suite: .net.suite, size: .size_bytes}
    + .conditions + (.metrics | map_values(.median))]'
"""

# The arguments of `ip xfrm state add` for each proposal.
KEY = "0x" + "5a" * 32
XFRM_ALGORITHMS = {
    "aes128gcm16": f"aead 'rfc4106(gcm(aes))' {KEY[:42]} 128",
    "aes256-sha256": f"enc 'cbc(aes)' {KEY} auth-trunc 'hmac(sha256)' {KEY} 128",
    "chacha20poly1305": f"aead 'rfc7539esp(chacha20,poly1305)' {KEY}5a5a5a5a 128",
}
FLOOD_SIZES = (64, 1400)
FLOOD_SCRIPT = """
ip() { peer/ld-linux* --library-path peer peer/ip "$@"; }
mkdir -p /run /var/run
for side in tx rx; do ip netns add $side; done
ip -n tx link add name tx type veth peer name rx address 02:00:00:00:00:02 netns rx
ip -n tx address add 198.18.0.1/30 dev tx
ip -n rx address add 198.18.0.2/30 dev rx
for side in tx rx; do ip -n $side link set dev $side up mtu 9000; done
tunnel='src 198.18.0.1 dst 198.18.0.2 proto esp spi 0x1000 mode tunnel'
ip -n tx xfrm policy add dst 198.18.0.2 proto 17 dir out tmpl $tunnel
ip -n rx xfrm policy add dst 198.18.0.2 proto 17 dir in tmpl $tunnel
sleep 1
ip -n tx neighbor add 198.18.0.2 lladdr 02:00:00:00:00:02 dev tx
# flood MTU ARGUMENT...: veth discards a frame above the receiver's MTU before its stack sees it.
flood() {
    ip -n rx link set dev rx mtu $1
    shift
    ip netns exec tx peer/udp_flood 198.18.0.2 "$@"
}
# measure BYTES ALGORITHM...: prints the rate of the sender alone, and then of both endpoints.
measure() {
    bytes=$1
    shift
    for side in tx rx; do
        ip -n $side xfrm state flush
        ip -n $side xfrm state add $tunnel replay-window 128 "$@"
    done
    flood 68 $bytes 500
    flood 9000 $bytes 500 /var/run/netns/rx
}
"""


def _compare(description: str, value: float, reference: float, max_error: float) -> Score:
    error = value / reference - 1
    target = f"{error:+.1%}, within {max_error:.0%}"
    return Score(description, f"{value:,.0f}", f"{reference:,.0f}", target, abs(error) <= max_error)


def measure_example() -> Iterator[Score]:
    script = f"time -f %e -o seconds {EXAMPLE} >table; cat seconds; jq -Rs . table"
    seconds, table = run_script(UML, script)
    answers = re.findall(r"^Cheapest.* cores to send and .* to receive", table, re.MULTILINE)
    yield Score(
        "the example: seconds",
        f"{seconds:.1f}",
        "",
        f"under {MAX_EXAMPLE_S}",
        seconds < MAX_EXAMPLE_S,
    )
    yield Score(
        "the example: answers", str(len(answers)), "", "one per IP version", len(answers) == 2
    )


def measure_sums() -> Iterator[Score]:
    commands = (
        f"esp {PROPOSALS} --ip-version 4,6 --size imix",
        "ah sha256 --size 64,1400",
        "ktls 'gcm(aes)' --size 1400,16K",
    )
    script = "".join(f"macctl net {command} {SHORT_RUN} {PRINT_ROWS}" for command in commands)
    for rows in run_script(ICOUNT, script):
        for row in rows:
            name = "{protocol} {suite} {size}".format_map(row)
            version = row.get("tls_version") or f"IPv{row.get('ip_version', 4)}"
            total = row["tx_cpu_ns"] + row["rx_cpu_ns"]
            yield _compare(
                f"tx + rx, cpu_ns: {name} {version}", total, row["cpu_ns"], MAX_SUM_ERROR
            )


def _install_peer(directory: Path) -> None:
    """Fill `directory` with udp_flood, and with the host's ip, its libraries and its loader."""
    ip = shutil.which("ip", path="/usr/sbin:/sbin:/usr/bin")
    if not ip:
        raise GuestError("this benchmark needs ip, from the package iproute2")
    directory.mkdir()
    for path in (ip, *re.findall(r"\s(/\S+)", run_command("ldd", ip))):
        shutil.copy(path, directory)
    source = CHECKOUT / "tools/macbench/peer/udp_flood.c"
    run_command("cc", "-std=gnu23", "-D_GNU_SOURCE", "-O2", "-o", directory / "udp_flood", source)


def measure_saturated_rates() -> Iterator[Score]:
    """A user process saturates the only CPU of the guest, where an instruction takes 1 ns."""
    sizes = ",".join(map(str, FLOOD_SIZES))
    script = f"macctl net esp {' '.join(XFRM_ALGORITHMS)} --size {sizes} {SHORT_RUN} {PRINT_ROWS}"
    script += FLOOD_SCRIPT + "".join(
        f"measure {size} {arguments}\n"
        for arguments in XFRM_ALGORITHMS.values()
        for size in FLOOD_SIZES
    )
    with TemporaryDirectory() as directory:
        _install_peer(Path(directory, "peer"))
        rows, *rates = run_script((*ICOUNT, "--copy", Path(directory, "peer")), script)
    for row, tx_rate, total_rate in zip(rows, rates[::2], rates[1::2], strict=True):
        name = "{suite} {size} B".format_map(row)
        predicted_rate = 1e9 / (row["tx_cpu_ns"] + row["rx_cpu_ns"])
        yield _compare(
            f"packets/s, sending: {name}", 1e9 / row["tx_cpu_ns"], tx_rate, MAX_RATE_ERROR
        )
        yield _compare(f"packets/s, both: {name}", predicted_rate, total_rate, MAX_RATE_ERROR)


def measure_real_time_rates() -> Iterator[Score]:
    """Both rates come from the same iterations, since a busy SMT sibling changes them by half."""
    (rows,) = run_script(UML, f"macctl net esp {PROPOSALS} --size imix {PRINT_ROWS}")
    for row in rows:
        predicted_rate = 1e9 / (row["tx_cpu_ns"] + row["rx_cpu_ns"])
        description = f"packets/s on uml, both: {row['suite']}"
        yield _compare(description, predicted_rate, row["ops_per_s"], MAX_RATE_ERROR)


PARTS = {
    "example": measure_example,
    "sums": measure_sums,
    "saturation": measure_saturated_rates,
    "real-time": measure_real_time_rates,
}
