#!/usr/bin/env python3.15
# SPDX-License-Identifier: GPL-2.0-or-later
"""How often "macctl compare" is wrong on real timings, and its speed. Needs a quiet machine."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from scoreboard import Line, show

from macbench.guest import product
from macbench.guest.host import CHECKOUT

PAIRS = 20
CELLS = 10_000

# HMAC-SHA256 of 2,048 bytes takes 35 compressions and little else, so 128 bytes more are about
# 5% more work: a real slowdown, once the row is given the smaller size.
SIZE, LONGER = 2048, 2176
GUEST_SCRIPT = f"""
set -e
for i; do
    for run in old:{SIZE} same:{SIZE} longer:{LONGER}; do
        macctl run 'hmac(sha256)' --size "${{run#*:}}" --json "${{run%:*}}$i.json" >/dev/null
    done
done
"""


def collect(directory: Path, pairs: range) -> None:
    """One boot of uml, in which each pair of runs is made back to back with the default timing."""
    guest = ["sh", "-c", GUEST_SCRIPT, "sh", *map(str, pairs)]
    macvm = [str(CHECKOUT / "tools/macvm"), "--target", "uml", "--output", str(directory)]
    subprocess.run([*macvm, "--", *guest], check=True)


def relabelled(source: Path) -> Path:
    document = json.loads(source.read_text())
    document["results"][0]["size_bytes"] = SIZE
    target = source.with_suffix(".relabelled")
    target.write_text(json.dumps(document))
    return target


def scaled(source: Path, *, keep_samples: bool) -> Path:
    """A copy whose times are 5% longer."""
    document = json.loads(source.read_text())
    row = document["results"][0]
    for name, samples in row["samples"].items():
        row["metrics"][name] = {key: 1.05 * value for key, value in row["metrics"][name].items()}
        row["samples"][name] = [1.05 * value for value in samples] if keep_samples else []
    target = source.with_suffix(".scaled" if keep_samples else ".stated")
    target.write_text(json.dumps(document))
    return target


def alarms(macctl: Path, olds: list[Path], news: list[Path]) -> int:
    count = 0
    for old, new in zip(olds, news, strict=True):
        done = subprocess.run([macctl, "compare", old, new], capture_output=True, check=False)
        if done.stderr:
            sys.exit(done.stderr.decode())
        count += done.returncode == 1
    return count


def speed(macctl: Path, sources: list[Path]) -> Line:
    """The median of five, on files made of whole rows as macctl writes them."""
    paths = [source.with_suffix(".large") for source in sources]
    for source, path in zip(sources, paths, strict=True):
        document = json.loads(source.read_text())
        row = document["results"][0]
        document["results"] = [row | {"size_bytes": size} for size in range(CELLS)]
        path.write_text(json.dumps(document))
    seconds = []
    for _ in range(5):
        start = time.monotonic()
        done = subprocess.run([macctl, "compare", *paths], capture_output=True, check=False)
        seconds.append(time.monotonic() - start)
        if f"Of {CELLS} cells".encode() not in done.stdout:
            sys.exit(done.stderr.decode())
    median = statistics.median(seconds)
    what = f"compare: {CELLS:,} cells, {paths[0].stat().st_size / 1e6:.0f} MB a file"
    return Line(what, f"{median:.2f} s", target="under 2 s", met=median < 2)


def analyse(directory: Path) -> Iterator[Line]:
    macctl = product.native()
    old, same, longer = (
        [directory / f"{run}{i}.json" for i in range(PAIRS)] for run in ("old", "same", "longer")
    )
    count = alarms(macctl, old, same)
    yield Line("compare: false alarms", f"{count} of {PAIRS}", target="at most 1", met=count <= 1)
    planted = {
        "a message 128 bytes longer": [relabelled(path) for path in longer],
        "a second run scaled by 5%": [scaled(path, keep_samples=True) for path in same],
        "that, without samples": [scaled(path, keep_samples=False) for path in same],
    }
    for what, new in planted.items():
        count = alarms(macctl, old, new)
        yield Line(f"compare finds {what}", f"{count} of {PAIRS}", "", "at least 18", count >= 18)
    yield speed(macctl, [old[0], same[0]])


def rows() -> list[Line]:
    """Runs the experiment, which takes under a minute."""
    with tempfile.TemporaryDirectory() as directory:
        collect(Path(directory), range(PAIRS))
        return list(analyse(Path(directory)))


if __name__ == "__main__":
    sys.exit(show({"compare": rows}))
