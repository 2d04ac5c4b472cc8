# SPDX-License-Identifier: GPL-2.0-or-later
"""Measure the speed of "macctl compare". Needs an idle machine."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from macbench.guest import product

from .macvm import UML, run_script
from .scoreboard import Score

CELL_COUNT = 10_000
GUEST_SCRIPT = "for name in old new; do macctl run sha256 --json $name.json >/dev/null; done"


def score_speed(macctl: Path, sources: list[Path]) -> Score:
    """The median of five, on files made of whole rows as macctl writes them."""
    paths = [source.with_suffix(".large") for source in sources]
    for source, path in zip(sources, paths, strict=True):
        document = json.loads(source.read_text())
        row = document["results"][0]
        document["results"] = [row | {"size_bytes": size} for size in range(CELL_COUNT)]
        path.write_text(json.dumps(document))
    seconds = []
    for _ in range(5):
        start = time.monotonic()
        process = subprocess.run([macctl, "compare", *paths], capture_output=True, check=False)
        seconds.append(time.monotonic() - start)
        if f"Of {CELL_COUNT} cells".encode() not in process.stdout:
            sys.exit(process.stderr.decode())
    median = statistics.median(seconds)
    description = f"compare: {CELL_COUNT:,} cells, {paths[0].stat().st_size / 1e6:.0f} MB a file"
    return Score(description, f"{median:.2f} s", target="under 2 s", passed=median < 2)


def measure_speed() -> Iterator[Score]:
    with tempfile.TemporaryDirectory() as directory:
        run_script((*UML, "--output", directory), GUEST_SCRIPT)
        yield score_speed(
            product.build_native_macctl(), [Path(directory, f"{n}.json") for n in ("old", "new")]
        )


PARTS = {"compare": measure_speed}
