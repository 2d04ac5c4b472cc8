# SPDX-License-Identifier: GPL-2.0-or-later
"""The progress lines and the final summary of a test run."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from .results import Outcome, Result


def format_totals(results: Sequence[Result]) -> str:
    counts = Counter(result.outcome for result in results)
    return ", ".join(f"{counts[outcome]} {outcome.value}" for outcome in Outcome)


def has_failure(results: Sequence[Result]) -> bool:
    return any(result.outcome is Outcome.FAILED for result in results)


def print_progress(
    name: str, results: Sequence[Result], seconds: float | None, output: str
) -> None:
    """A line for a finished program, with all that it printed if it failed."""
    duration = "" if seconds is None else f"{seconds:.1f} s"
    failed = has_failure(results)
    line = f"{'FAIL' if failed else 'ok':4} {duration:>7}  {name}: {format_totals(results)}\n"
    print(line + (textwrap.indent(output, "    ") if failed else ""), end="", flush=True)


def print_summary(results: Sequence[Result]) -> None:
    print()
    for outcome in (Outcome.SKIPPED, Outcome.FAILED):
        for result in results:
            if result.outcome is outcome:
                reason = f" ({result.reason})" if result.reason else ""
                print(f"{outcome.value}: {result.name}{reason}")
    print(format_totals(results))
