# SPDX-License-Identifier: GPL-2.0-or-later
"""Count the instructions of the preset kunit beside the kernel's own KUnit benchmarks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from macbench.guest import cache, kernels
from macbench.guest.host import run_make

from .macvm import ICOUNT, run_script
from .scoreboard import Score

TARGET = "x86-latest"
SHIM = Path(__file__).with_name("kunit_shim.h")
MAX_DEVIATION = 0.03
# The benchmarks process 10 MB for each length. Instruction counts need much less.
KERNEL_VOLUME, VOLUME = "10000000", "100000"


class Suite(NamedTuple):
    algorithm: str  # that its benchmark calls
    symbol: str  # that a kernel with the algorithm exports


HASH_SUITES = ("md5", "sha1", "sha224", "sha256", "sha384", "sha512", "sm3")
MAC_SUITES = ("poly1305", "ghash", "polyval")
SUITES = {name: Suite(name, f"{name}_final") for name in HASH_SUITES + MAC_SUITES} | {
    "sha3": Suite("sha3-256", "sha3_final"),
    "blake2s": Suite("blake2s-256", "blake2s_final"),
    "blake2b": Suite("blake2b-512", "blake2b_final"),
    "aes_cbc_macs": Suite("cmac(aes)", "aes_cmac_final"),
    "aes_gcm": Suite("gcm(aes)", "aes_gcm_encrypt"),
    "aes_ccm": Suite("ccm(aes)", "aes_ccm_encrypt"),
}

# macbench_lib depends on the same library modules as the suites, so it loads them. A timer tick can
# fall into a benchmark's loop, so each runs four times and the minimum counts.
SCRIPT = """
modprobe macbench_lib
for module in "$1"/*.ko; do
    for _ in 1 2 3 4; do
        insmod "$module"
        rmmod "$module"
        dmesg -c >>log
    done
done
grep ' kunit ' log | jq -Rs .
macctl run --preset kunit --duration 2ms --iterations 1 --json - | jq -c '[.results[] |
    [.algorithm, .operation, .size_bytes, .metrics.core_cycles.median]]'
"""

type Cell = tuple[str, str, int]  # the algorithm, the operation and the size


def _build_suites() -> Path:
    """A directory with a module for each suite whose functions the target's kernel has."""
    kernel = kernels.get_kernel(TARGET)
    source = kernels.get_source_tree("uml") / "lib/crypto/tests"
    exports = set((kernel.build / "Module.symvers").read_text().split())
    suites = [name for name, suite in SUITES.items() if suite.symbol in exports]

    def populate(directory: Path) -> None:
        for file in source.glob("*.[ch]"):
            (directory / file.name).write_text(file.read_text().replace(KERNEL_VOLUME, VOLUME))
        rules = (
            f"obj-m += {suite}_kunit.o\nCFLAGS_{suite}_kunit.o := -w -include {SHIM}\n"
            for suite in suites
        )
        (directory / "Kbuild").write_text("".join(rules))
        run_make(kernel.build, f"M={directory}", *kernel.make_variables, "modules")
        (directory / "modules").mkdir()
        for module in directory.glob("*.ko"):
            module.move_into(directory / "modules")

    recipe = (kernel.release, SHIM.read_text(), suites, VOLUME)
    entry = cache.get_or_create_entry("kunit", recipe, "building the KUnit benchmarks", populate)
    return entry / "modules"


def _parse_min_instructions(log: str) -> dict[Cell, float]:
    counts = defaultdict(list)
    for suite, size, text in re.findall(r"kunit (\w+)_kunit \w*len=(\d+): (.*)", log):
        rates = re.findall(r"(\d+) MB/s", text)
        operations = ("tag",) if len(rates) == 1 else ("encrypt", "decrypt")
        for operation, rate in zip(operations, rates, strict=True):
            counts[SUITES[suite].algorithm, operation, int(size)].append(
                int(size) * 1e9 / int(rate)
            )
    return {cell: min(values) for cell, values in counts.items()}


def measure_agreement() -> Iterator[Score]:
    """Scores the length at which each function deviates most."""
    modules = _build_suites()
    log, rows = run_script((*ICOUNT, "--target", TARGET, "--copy", modules), SCRIPT, modules.name)
    actual = {tuple(row[:3]): row[3] for row in rows}
    pairs = defaultdict(list)
    for cell, expected in _parse_min_instructions(log).items():
        pairs[cell[:2]].append((actual[cell] / expected - 1, cell[2], actual[cell], expected))
    for (algorithm, operation), cells in pairs.items():
        deviation, size_bytes, instructions, expected = max(cells, key=lambda c: abs(c[0]))
        description = f"{algorithm} {operation}, worst of {len(cells)} lengths"
        yield Score(
            f"{description}: {size_bytes} B, {deviation:+.1%}",
            f"{instructions:,.0f}",
            f"{expected:,.0f}",
            f"within {MAX_DEVIATION:.0%}",
            abs(deviation) <= MAX_DEVIATION,
        )
    absent = {suite.algorithm for suite in SUITES.values()} - {algorithm for algorithm, _ in pairs}
    yield Score(
        f"not in this kernel: {', '.join(sorted(absent)) or 'none'}", "", passed=bool(pairs)
    )


PARTS = {"agreement": measure_agreement}
