# SPDX-License-Identifier: GPL-2.0-or-later
"""Measure how well core_cycles, its intervals and compare's verdicts hold between boots of uml."""

import contextlib
import json
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median, quantiles
from typing import Any, NamedTuple

from macbench.guest import product
from macbench.guest.host import JOBS

from .macvm import UML, run_script
from .scoreboard import Score

BOOT_COUNT = int(os.environ.get("MACBENCH_BOOTS", "30"))
FALSE_ALARM_PAIR_COUNT = 40
PLANTED_PAIR_COUNT = 20
CELL_COUNT = 17

# SHA-256 of 6,208 bytes takes 98 compressions, and the call costs about two more. So each further
# block is a real slowdown of 1%, once the row is given the smaller size.
BASE_SIZE_BYTES = 6208
BLOCK_BYTES = 64
# Each planted slowdown in percent, with the options of compare that must find it.
PLANTED_PERCENTS = {5: (), 2: ("--threshold", "1")}
TCRYPT_CELL = ("hmac(sha256)", 16)
# The workload "cycles" is a chain of this many dependent additions.
KNOWN_CYCLE_COUNT = 4096

JOB = f"""
[hashes]
algorithm = hmac(sha256), sha256, hmac(sha384)
size = 16, {BASE_SIZE_BYTES}
[updates]
algorithm = sha512
size = 1024
update-size = 16
api = ahash
[ciphers]
algorithm = xcbc(aes), gcm(aes), rfc7539(chacha20,poly1305)
size = 576, 9000
[library]
algorithm = lib:hmac_sha1_usingrawkey, lib:poly1305
size = 64, 1496
"""

# tcrypt runs 22 rows of one second. The guest exits after the first, which is TCRYPT_CELL.
GUEST_SCRIPT = f"""
echo "$1" >job.ini
cut -d ' ' -f 1 /proc/uptime
macctl run --job job.ini --json cells.json >/dev/null
cut -d ' ' -f 1 /proc/uptime
macctl run sha256 --size "$2" --json planted.json >/dev/null
macctl run cycles --size {KNOWN_CYCLE_COUNT} --json - | jq '.results[0].metrics.core_cycles.median'
modprobe tcrypt mode=300 alg="$3" sec=1 klen=16 >/dev/null 2>&1 &
sleep 1
until dmesg | grep -q opers/sec; do sleep 0.1; done
dmesg | grep -o '[0-9]* opers/sec' | head -n 1 | cut -d ' ' -f 1
"""


class Boot(NamedTuple):
    directory: Path
    rows: list[dict[str, Any]]
    seconds: float  # of the command that measured the rows
    known_cycles: float | None
    tcrypt_ns: float


def _generate_intermittent_load(seed: int) -> None:
    generator = random.Random(seed)
    while True:
        busy_until = time.monotonic() + generator.uniform(0.2, 1.5)
        while time.monotonic() < busy_until:
            sum(range(1000))
        time.sleep(generator.uniform(0.2, 1.5))


@contextlib.contextmanager
def _run_intermittent_load() -> Iterator[None]:
    """One process for each of the host's CPUs, busy about half of the time."""
    context = multiprocessing.get_context("fork")
    processes = [
        context.Process(target=_generate_intermittent_load, args=(seed,), daemon=True)
        for seed in range(JOBS)
    ]
    for process in processes:
        process.start()
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.join()


def _run_boot(directory: Path) -> Boot:
    sizes = ",".join(str(BASE_SIZE_BYTES + percent * BLOCK_BYTES) for percent in PLANTED_PERCENTS)
    start_s, end_s, known_cycles, tcrypt_ops_per_s = run_script(
        (*UML, "--output", directory), GUEST_SCRIPT, JOB, sizes, TCRYPT_CELL[0]
    )
    rows = json.loads((directory / "cells.json").read_text())["results"]
    return Boot(directory, rows, end_s - start_s, known_cycles, 1e9 / tcrypt_ops_per_s)


def _get_deviations(values: Sequence[float]) -> list[float]:
    center = median(values)
    return [abs(value / center - 1) for value in values]


def _get_90th_percentile(values: Sequence[float]) -> float:
    return quantiles(values, n=10, method="inclusive")[-1]


def _score_estimates(boots: Sequence[Boot]) -> Iterator[Score]:
    estimates = defaultdict(list)
    for row in (row for boot in boots for row in boot.rows):
        if estimate := row["metrics"].get("core_cycles"):
            estimates[row["algorithm"], row["size_bytes"]].append(estimate)
    figure_count = sum(map(len, estimates.values()))
    yield Score("cells with core_cycles", f"{figure_count} of {len(boots) * CELL_COUNT}")

    deviations = {
        cell: _get_deviations([estimate["median"] for estimate in cell_estimates])
        for cell, cell_estimates in estimates.items()
    }
    for (algorithm, size_bytes), values in deviations.items():
        description = f"  90% of boots deviate by at most: {algorithm}, {size_bytes} B"
        yield Score(description, f"{_get_90th_percentile(values):.2%}")
    deviation = _get_90th_percentile([value for values in deviations.values() for value in values])
    yield Score("... all cells", f"{deviation:.2%}", "", "1%", deviation <= 0.01)
    deviation = _get_90th_percentile(deviations[TCRYPT_CELL])
    peer_deviation = _get_90th_percentile(_get_deviations([boot.tcrypt_ns for boot in boots]))
    yield Score(
        f"... {TCRYPT_CELL[0]}, {TCRYPT_CELL[1]} B, beside tcrypt in the same boots",
        f"{deviation:.2%}", f"{peer_deviation:.2%}", "10x less", 10 * deviation <= peer_deviation,
    )  # fmt: skip

    covered_count, half_widths = 0, []
    for cell_estimates in estimates.values():
        reference = median(estimate["median"] for estimate in cell_estimates)
        # A figure without an interval counts as not covering.
        for estimate in (e for e in cell_estimates if e.get("low") is not None):
            covered_count += estimate["low"] <= reference <= estimate["high"]
            half_widths.append((estimate["high"] - estimate["low"]) / 2 / estimate["median"])
    coverage, half_width = covered_count / figure_count, median(half_widths)
    description = "intervals that cover the median of all boots"
    yield Score(description, f"{coverage:.1%}", "no interval", "90%", coverage >= 0.9)
    yield Score("their median half-width", f"{half_width:.2%}", "", "1%", half_width <= 0.01)


def _score_known_cycles(boots: Sequence[Boot]) -> Score:
    errors = [boot.known_cycles / KNOWN_CYCLE_COUNT - 1 for boot in boots if boot.known_cycles]
    error = max(errors, key=abs)
    description = f"worst error for {KNOWN_CYCLE_COUNT:,} known cycles, in {len(errors)} boots"
    return Score(description, f"{error:+.2%}", "", "1%", abs(error) <= 0.01)


def _get_cell_seconds(boot: Boot) -> list[float]:
    """The time of each cell's runs, plus an equal share of the command's remaining time."""
    run_seconds = [row["timing"]["spent_ns"] / 1e9 for row in boot.rows]
    shared_seconds = (boot.seconds - sum(run_seconds)) / len(run_seconds)
    return [seconds + shared_seconds for seconds in run_seconds]


def _score_times(boots: Sequence[Boot]) -> Iterator[Score]:
    seconds = median(value for boot in boots for value in _get_cell_seconds(boot))
    yield Score("median seconds for a cell", f"{seconds:.3f}", "1", "0.1", seconds <= 0.1)
    for description, selected in (("idle", boots[::2]), ("beside the load", boots[1::2])):
        values = [value for boot in selected for value in _get_cell_seconds(boot)]
        shares = [row["probes"]["contended_share"] for boot in selected for row in boot.rows]
        yield Score(
            f"... {description}, with {median(shares):.0%} of the batches contended",
            f"{median(values):.3f}",
        )


def _write_planted_result(boot: Boot, percent: int) -> Path:
    """The boot's result, with the longer message in place of the base size."""
    longer = next(
        row
        for row in json.loads((boot.directory / "planted.json").read_text())["results"]
        if row["size_bytes"] == BASE_SIZE_BYTES + percent * BLOCK_BYTES
    )
    document = json.loads((boot.directory / "cells.json").read_text())
    document["results"] = [
        longer | {"size_bytes": BASE_SIZE_BYTES, "label": row["label"]}
        if (row["algorithm"], row["size_bytes"]) == ("sha256", BASE_SIZE_BYTES)
        else row
        for row in boot.rows
    ]
    path = boot.directory / f"planted-{percent}.json"
    path.write_text(json.dumps(document))
    return path


def _score_verdicts(boots: Sequence[Boot]) -> Iterator[Score]:
    macctl = product.build_native_macctl()

    def find_slower_cells(old: Boot, new: Path, *options: str) -> list[tuple[str, int]]:
        files = [str(old.directory / "cells.json"), str(new)]
        command = [str(macctl), "compare", *files, *options, "--json", "-"]
        process = subprocess.run(command, capture_output=True, text=True, check=False)
        if process.returncode > 1:
            sys.exit(process.stderr)
        changes = json.loads(process.stdout)["changes"]
        cells = [change["cell"] for change in changes if change["regression"]]
        return [(cell["algorithm"], cell["size_bytes"]) for cell in cells]

    all_pairs = [(old, new) for old in boots for new in boots if old is not new]
    pairs = random.Random(1).choices(all_pairs, k=FALSE_ALARM_PAIR_COUNT)
    count = sum(bool(find_slower_cells(old, new.directory / "cells.json")) for old, new in pairs)
    description = f"compare: false alarms between boots, {CELL_COUNT} cells each"
    yield Score(description, f"{count} of {len(pairs)}", "", "at most 1", count <= 1)
    for percent, options in PLANTED_PERCENTS.items():
        count = sum(
            ("sha256", BASE_SIZE_BYTES)
            in find_slower_cells(old, _write_planted_result(new, percent), *options)
            for old, new in pairs[:PLANTED_PAIR_COUNT]
        )
        description = " ".join(("compare", *options, f"finds a planted {percent}%"))
        yield Score(description, f"{count} of {PLANTED_PAIR_COUNT}", "", "19", count >= 19)


def measure_reproducibility() -> Iterator[Score]:
    """Every second boot runs beside the load. MACBENCH_BOOT_RESULTS keeps the result files."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(os.environ.get("MACBENCH_BOOT_RESULTS", temporary_directory))
        boots = []
        for index in range(BOOT_COUNT):
            with _run_intermittent_load() if index % 2 else contextlib.nullcontext():
                boots.append(_run_boot(directory / str(index)))
        yield from _score_estimates(boots)
        yield _score_known_cycles(boots)
        yield from _score_times(boots)
        yield from _score_verdicts(boots)


PARTS = {"boots": measure_reproducibility}
