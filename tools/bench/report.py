#!/usr/bin/env python3.15
# SPDX-License-Identifier: GPL-2.0-or-later
"""How long macreport takes over 10,000 cells: a real sweep of 200, under 50 made-up conditions."""

import argparse
import json
import resource
import subprocess
import tempfile
import time
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[1]
SWEEP = (
    "macctl run --preset generic --op tag --size 16,64,256,1K,4K --sessions 1,2 --api shash,ahash "
    "--duration 10ms --iterations 3 --json -"
)
CELLS = 10_000


def enlarged(sweep: bytes) -> str:
    document = json.loads(sweep)
    real = document["results"]
    document["results"] = []
    for place in range(CELLS):
        copy, index = divmod(place, len(real))
        conditions = real[index]["conditions"] | {"misalign": str(copy // 5)}
        document["results"].append(real[index] | {"depth": 1 << copy % 5, "conditions": conditions})
    return json.dumps(document)


def cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def rows() -> list[tuple[str, str]]:
    """Runs the experiment, and returns what was measured and the result."""
    subprocess.run([TOOLS / "setup", "report"], check=True)
    # A cell that a busy host spoils makes macctl fail, and serves here as well as any.
    guest = [str(TOOLS / "macvm"), "--target", "uml", "--", *SWEEP.split()]
    sweep = subprocess.run(guest, stdout=subprocess.PIPE, check=False).stdout
    with tempfile.TemporaryDirectory() as directory:
        result, page = Path(directory, "large.json"), Path(directory, "large.html")
        result.write_text(enlarged(sweep))
        start, used = time.monotonic(), cpu_seconds()
        subprocess.run([TOOLS / "report", result], stdout=subprocess.DEVNULL, check=True)
        seconds, used = time.monotonic() - start, cpu_seconds() - used
        figures = page.read_text().count("<img")
        return [
            (f"Time for {CELLS:,} cells", f"{seconds:.1f} s ({used:.1f} s of CPU)"),
            ("The result", f"{result.stat().st_size / 1e6:.0f} MB"),
            ("The page", f"{page.stat().st_size / 1e6:.0f} MB, {figures} figures"),
        ]


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("| Measure | Result |\n|---|---|")
    for name, result in rows():
        print(f"| {name} | {result} |")


if __name__ == "__main__":
    main()
