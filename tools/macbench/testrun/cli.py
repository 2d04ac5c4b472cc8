# SPDX-License-Identifier: GPL-2.0-or-later
"""The command line of runtests."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from macbench.guest.host import JOBS, GuestError
from macbench.guest.product import SELFTESTS
from macbench.guest.targets import TARGETS

from . import host_tests, selftests, summary
from .results import Result

_QUICK_TARGETS = ("x86", "uml")


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="runtests", description="Run macbench's tests. See docs/testing.md."
    )
    scope = parser.add_mutually_exclusive_group().add_argument
    scope("--all", action="store_true", help="add slow tests, other targets and --silent-macctl")
    scope("--rest", action="store_true", help="run only what --all adds")
    scope(
        "--silent-macctl", action="store_true",
        help="check that every selftest case fails with a macctl that does nothing",
    )  # fmt: skip
    parser.add_argument(
        "--target", action="append", choices=TARGETS, metavar="T",
        help="run only the selftests, on this target; may be repeated",
    )  # fmt: skip
    parser.add_argument("selftest", nargs="*", help="run only these selftests")
    return parser.parse_args()


def _plan_boots(options: argparse.Namespace) -> tuple[list[selftests.Boot], list[Result]]:
    """Return the boots, and the results of the tests that are skipped without one."""
    if options.selftest:
        names = (Path(name).with_suffix(".sh").name for name in options.selftest)
        tests = [selftests.parse_header(SELFTESTS / name) for name in names]
    else:
        tests = selftests.discover_tests(SELFTESTS)
    if options.silent_macctl:
        return selftests.plan_silent_boots(tests), []
    all_targets = options.all or options.rest
    selected = tests if all_targets or options.selftest else [t for t in tests if not t.slow]
    boots, skips = [], []
    for target in options.target or (TARGETS if all_targets else _QUICK_TARGETS):
        covered_by_quick_run = options.rest and target in _QUICK_TARGETS
        remaining = [test for test in selected if test.slow or not covered_by_quick_run]
        if not options.target and not os.environ.get("MACBENCH_ON_DEMAND"):
            remaining, skipped = selftests.skip_on_demand_targets(remaining, target)
            skips += skipped
        boots += selftests.plan_boots(remaining, [target])
    if all_targets and not options.target:
        boots += selftests.plan_silent_boots(tests)
    return boots, skips


def _run_boots(boots: list[selftests.Boot]) -> list[Result]:
    with ThreadPoolExecutor(JOBS) as pool:
        batches = list(pool.map(selftests.run_boot, [b for b in boots if b.target != "uml"]))
    # UML's timings are real ones, so no other guest runs beside it.
    batches += map(selftests.run_boot, [b for b in boots if b.target == "uml"])
    return [result for batch in batches for result in batch]


def main() -> int:
    options = _parse_arguments()
    try:
        boots, results = _plan_boots(options)
        if not (options.target or options.selftest or options.silent_macctl):
            results += [] if options.rest else host_tests.run_unit_tests()
            results += host_tests.run_pytest(slow=None if options.all else options.rest)
        results += _run_boots(boots)
    except (GuestError, OSError, ValueError) as error:
        print(f"runtests: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    summary.print_summary(results)
    return int(summary.has_failure(results) or not results)
