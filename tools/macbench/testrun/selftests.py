# SPDX-License-Identifier: GPL-2.0-or-later
"""Assigning the kselftests to boots, as their header comments specify, and running a boot."""

import re
import shlex
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

from macbench.guest.host import CHECKOUT
from macbench.guest.targets import TARGETS

from . import summary
from .results import Outcome, Result, parse_ktap, shorten_output

# Small enough to keep every core busy to the end, and large enough to amortize a boot.
_TESTS_PER_BOOT = 4
_TIMEOUT_S = 450
_QEMU_ONLY_OPTIONS = {"--icount", "--smt"}


@dataclass(frozen=True)
class Selftest:
    path: Path
    targets: frozenset[str]
    options: tuple[str, ...]
    slow: bool
    on_demand_targets: frozenset[str]  # those of `targets` that CI has no time for


@dataclass(frozen=True)
class Boot:
    target: str
    options: tuple[str, ...]
    tests: tuple[Path, ...]
    silent_macctl: bool = False  # macctl is replaced by a script that does nothing


def parse_header(path: Path) -> Selftest:
    pattern = r"^# (targets|macvm|slow|on-demand):(.*)$"
    header = dict(re.findall(pattern, path.read_text(), re.MULTILINE))
    targets = set(header.get("targets", "").replace(",", " ").split()) or set(TARGETS)
    if unknown := targets - set(TARGETS):
        raise ValueError(f"{path}: no such target: {' '.join(sorted(unknown))}")
    options = tuple(shlex.split(header.get("macvm", "")))
    if _QEMU_ONLY_OPTIONS.intersection(options):
        targets.discard("uml")
    if not targets:
        raise ValueError(f"{path}: its macvm options exclude its only target, uml")
    on_demand_targets = frozenset(header.get("on-demand", "").split())
    if not on_demand_targets < targets:
        raise ValueError(f"{path}: on-demand must name some of its targets, and not all")
    return Selftest(path, frozenset(targets), options, "slow" in header, on_demand_targets)


def discover_tests(directory: Path) -> list[Selftest]:
    """Scripts that start with #! are tests. The others are libraries."""
    scripts = sorted(directory.glob("*.sh"))
    return [parse_header(script) for script in scripts if script.read_text().startswith("#!")]


def skip_on_demand_targets(
    tests: Sequence[Selftest], target: str
) -> tuple[list[Selftest], list[Result]]:
    """Return the tests that run on `target` by default, and a skip for each of the others."""
    reason = f"too slow for CI: set MACBENCH_ON_DEMAND=1, or give --target {target}"
    skipped = [test for test in tests if target in test.on_demand_targets]
    results = [Result(f"{test.path.name} [{target}]", Outcome.SKIPPED, reason) for test in skipped]
    return [test for test in tests if test not in skipped], results


def _group_tests(
    assignments: Iterable[tuple[str, Selftest]],
) -> dict[tuple[str, tuple[str, ...]], list[Path]]:
    groups = defaultdict(list)
    for target, test in assignments:
        groups[target, test.options].append(test.path)
    return groups


def plan_boots(tests: Sequence[Selftest], targets: Iterable[str]) -> list[Boot]:
    groups = _group_tests(
        (target, test) for target in targets for test in tests if target in test.targets
    )
    return [
        Boot(target, options, batch)
        for (target, options), paths in groups.items()
        for batch in batched(paths, _TESTS_PER_BOOT, strict=False)
    ]


def plan_silent_boots(tests: Sequence[Selftest]) -> list[Boot]:
    """Each test on its first target, with a macctl that does nothing."""
    groups = _group_tests((next(t for t in TARGETS if t in test.targets), test) for test in tests)
    return [
        Boot(target, options, tuple(paths), silent_macctl=True)
        for (target, options), paths in groups.items()
    ]


def require_failures(test: str, program: str, results: list[Result], stdout: str) -> list[Result]:
    """One result for each case of `test` that called the silent macctl: it had to fail."""
    cases = re.findall(rf"^@@ called {re.escape(test)} (\S+)$", stdout, re.MULTILINE)
    failed = {result.name for result in results if result.outcome is Outcome.FAILED}
    verdicts = [
        Result(name, Outcome.PASSED)
        if name in failed
        else Result(name, Outcome.FAILED, "did not fail with a macctl that does nothing")
        for name in (f"{program}: {case}" for case in cases)
    ]
    return verdicts + [result for result in results if result.name == program]


def run_boot(boot: Boot) -> list[Result]:
    script = Path(__file__).with_name("run-selftests.sh")
    flags = ["--silent-macctl"] if boot.silent_macctl else []
    machine = " ".join([boot.target, *boot.options, *flags])
    with tempfile.NamedTemporaryFile("w+", errors="replace") as console:
        process = subprocess.run(
            [CHECKOUT / "tools/macvm", "--target", boot.target, "--copy", script,
             "--timeout", str(_TIMEOUT_S * len(boot.tests)), "--console", console.name,
             *boot.options, "--", "sh", script.name, *flags, *(test.name for test in boot.tests)],
            capture_output=True, errors="replace", check=False,
        )  # fmt: skip
        console_log = console.read()

    results = []
    for test in boot.tests:
        program, marker = f"{test.name} [{machine}]", re.escape(test.name)
        pattern = rf"^@@ begin {marker}\n(.*?)(?:^@@ end {marker} (\d+) (\S+) (\S+)$|\Z)"
        match = re.search(pattern, process.stdout, re.MULTILINE | re.DOTALL)
        if match and match[2]:
            cases = parse_ktap(program, match[1], int(match[2]))
            # A clock that counts instructions does not measure the test's duration.
            seconds = None if "--icount" in boot.options else float(match[4]) - float(match[3])
        else:
            cases, seconds = [Result(program, Outcome.FAILED, "the guest exited early")], None
        if boot.silent_macctl:
            cases = require_failures(test.name, program, cases, process.stdout)
        summary.print_progress(program, cases, seconds, match[1] if match else "")
        results += cases

    # A kernel fault or a timeout is a failure of its own.
    if process.returncode:
        started = re.findall(r"selftest: (\S+)", console_log) or ["none"]
        name = f"the {machine} guest that ran {' '.join(started)}"
        reason = shorten_output(f"exit status {process.returncode}: {process.stderr}")
        results.append(Result(name, Outcome.FAILED, reason))
        summary.print_progress(name, results[-1:], 0, process.stderr)
    return results
