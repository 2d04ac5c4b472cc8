# SPDX-License-Identifier: GPL-2.0-or-later
"""The tests that run on the host: macctl's cmocka programs, and pytest."""

import os
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from macbench.guest import cache, product
from macbench.guest.host import CHECKOUT, JOBS, require_packages

from . import summary
from .results import Outcome, Result, parse_junit, parse_ktap

_PYTEST_NOTHING_SELECTED = 5


def _run_timed(command: Sequence[str | Path], env: Mapping[str, str]) -> tuple[int, str, float]:
    start = time.monotonic()
    process = subprocess.run(
        command, cwd=CHECKOUT, env={**os.environ, **env}, stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT, errors="replace", check=False,
    )  # fmt: skip
    return process.returncode, process.stdout, time.monotonic() - start


def run_unit_tests() -> list[Result]:
    require_packages("test")
    directory = product.build_native_macctl().parent
    with cache.hold_lock(directory):
        status, output, seconds = _run_timed(
            ["make", "-s", f"-j{JOBS}", "-C", "userspace", f"O={directory}", "check"],
            {"CMOCKA_MESSAGE_OUTPUT": "TAP", "MAKEFLAGS": ""},
        )
    results = parse_ktap("unit", output, status)
    summary.print_progress("unit tests", results, seconds, output)
    return results


def run_pytest(slow: bool | None) -> list[Result]:
    """Run the slow tests, the others, or with None both."""
    require_packages("test", "python")
    marks = {True: "slow", False: "not slow", None: ""}[slow]
    with tempfile.TemporaryDirectory() as directory:
        junit = Path(directory) / "junit.xml"
        status, output, seconds = _run_timed(
            [cache.VENV / "bin/pytest", "-q", "-m", marks, f"--numprocesses={JOBS}",
             f"--junitxml={junit}"],
            {"PATH": f"{cache.VENV}/bin:{os.environ['PATH']}"},
        )  # fmt: skip
        results = parse_junit(junit) if junit.exists() else []
    if status not in (0, _PYTEST_NOTHING_SELECTED) and not summary.has_failure(results):
        results.append(Result("pytest", Outcome.FAILED, f"exit status {status}"))
    summary.print_progress("pytest", results, seconds, output)
    return results
