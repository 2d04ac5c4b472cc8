# SPDX-License-Identifier: GPL-2.0-or-later
"""Measure how soon macab decides, and how often it is wrong. "rerun" needs an idle machine."""

import difflib
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from macbench.guest import kernels
from macbench.guest.host import CHECKOUT

from .scoreboard import Score

RUN_COUNT = int(os.environ.get("MACBENCH_RUN_COUNT", "20"))
CMAC_PATCH = CHECKOUT / "docs/examples/faster-cmac.patch"
CMAC_COMMAND = ("--", "run", "cmac(aes)", "--size", "64,1420")
UNRELATED_COMMAND = ("--", "run", "cmac(aes)", "hmac(sha256)", "--size", "64,1420")

# SHA-256 compresses 50 blocks for this size, so one more is 2%.
PLANTED_COMMAND = ("--threshold", "1", "--", "run", "sha256", "--size", str(49 * 64))
_PLANTED_END = "\t\tput_unaligned_be32(ctx->state.h[i / 4], out + i);\n"

# Code and data in a file that is linked before the crypto code, and so moves all of it.
_UNRELATED_FILE = "kernel/range.c"
_UNRELATED_CODE = """
static __used u8 unrelated_data[{0}] = {{ 1 }};
static __used const u8 unrelated_constants[{1}] = {{ 1 }};
static __used void unrelated_function(void) {{ asm(".skip {2}, 0x90"); }}
"""


class _Run(NamedTuple):
    status: int
    seconds: float
    changes_percent: list[float]
    verdicts: list[str]


def _run_macab(patch_text: str, arguments: Sequence[str]) -> _Run:
    with tempfile.TemporaryDirectory() as directory:
        patch, output = Path(directory, "benchmark.patch"), Path(directory, "output")
        patch.write_text(patch_text)
        start = time.monotonic()
        process = subprocess.run(
            [CHECKOUT / "tools/macab", "--patch", patch, "--output", output, *arguments],
            capture_output=True, text=True, check=False,
        )  # fmt: skip
        seconds = time.monotonic() - start
        if "Medians of" not in process.stdout:
            sys.exit(process.stdout + process.stderr)
        comparison = json.loads((output / "comparison.json").read_text())
    cells = comparison["changes"]
    changes = [cell["change_percent"]["median"] for cell in cells]
    descriptions = (f"{c['metric']} {c['change_percent']['median']:+.2f}%" for c in cells)
    boot_count = 2 * comparison["comparison"]["new"]["boot_count"]
    summary = f"status {process.returncode}, {boot_count} boots, {seconds:.0f} s"
    print(f"{summary}: {', '.join(descriptions)}", file=sys.stderr)
    return _Run(process.returncode, seconds, changes, [cell["verdict"] for cell in cells])


def _create_patch(path: str, anchor: str, addition: str) -> str:
    """A patch that adds `addition` after the first `anchor` in the uml target's file `path`."""
    old = (kernels.get_simd_source() / path).read_text()
    if anchor not in old:
        sys.exit(f"{path} no longer contains {anchor!r}")
    new = old.replace(anchor, anchor + addition, 1)
    lines = (text.splitlines(keepends=True) for text in (old, new))
    return "".join(difflib.unified_diff(next(lines), next(lines), f"a/{path}", f"b/{path}"))


def _run_unrelated_patch(seed: int) -> _Run:
    sizes = random.Random(seed).sample(range(1, 10_000), 3)
    code = _UNRELATED_CODE.format(*sizes)
    return _run_macab(
        _create_patch(_UNRELATED_FILE, "#include <linux/range.h>\n", code), UNRELATED_COMMAND
    )


def _run_planted_patch() -> _Run:
    extra_block = "\tsha256_blocks(&ctx->state, ctx->buf, 1);\n"
    patch = _create_patch("lib/crypto/sha256.c", _PLANTED_END, extra_block)
    return _run_macab(patch, PLANTED_COMMAND)


def measure_rerun() -> Iterator[Score]:
    """The edit differs each time, so that its kernel is never in the cache."""
    text = CMAC_PATCH.read_text()
    edits = (f"nencrypted_{time.time_ns()}" for _ in range(2))
    _, rerun = (_run_macab(text.replace("nencrypted", edit), CMAC_COMMAND) for edit in edits)
    yield Score(
        "macab: the verdict after a one-file edit",
        f"{rerun.seconds:.0f} s",
        target="within 60 s",
        passed=rerun.seconds <= 60 and rerun.status == 0,
    )


def measure_error_rates() -> Iterator[Score]:
    """The unrelated patches' builds and guests are the load beside which the planted runs go."""
    with ThreadPoolExecutor(1) as pool:
        _run_planted_patch()
        futures = [pool.submit(_run_unrelated_patch, seed) for seed in range(RUN_COUNT)]
        try:
            planted = [_run_planted_patch() for _ in range(RUN_COUNT)]
            unrelated = [future.result() for future in futures]
        finally:
            pool.shutdown(cancel_futures=True)

    allowed_count = RUN_COUNT // 20
    alarm_count = sum(bool({"slower", "faster"} & set(run.verdicts)) for run in unrelated)
    yield Score(
        "macab: unrelated patches that are called slower or faster",
        f"{alarm_count} of {RUN_COUNT}",
        target=f"at most {allowed_count}",
        passed=alarm_count <= allowed_count,
    )
    undecided_count = sum("inconclusive" in run.verdicts for run in unrelated)
    yield Score("  without a decision", f"{undecided_count} of {RUN_COUNT}")
    changes = [abs(change) for run in unrelated for change in run.changes_percent]
    yield Score("  median change of a cell", f"{statistics.median(changes):.2f}%")
    yield Score("  largest change of a cell", f"{max(changes):.2f}%")
    found_count = sum(run.verdicts == ["slower"] for run in planted)
    yield Score(
        "macab: a planted 2% is found with --threshold 1, beside a load",
        f"{found_count} of {RUN_COUNT}",
        target=f"at least {RUN_COUNT - allowed_count}",
        passed=found_count >= RUN_COUNT - allowed_count,
    )
    planted_percent = statistics.median(run.changes_percent[0] for run in planted)
    yield Score("  its median size as measured", f"{planted_percent:.2f}%")


PARTS = {"rerun": measure_rerun, "errors": measure_error_rates}
