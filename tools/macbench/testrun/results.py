# SPDX-License-Identifier: GPL-2.0-or-later
"""One form for test results, read from KTAP and from pytest's JUnit XML."""

import re
import textwrap
from dataclasses import dataclass
from enum import Enum
from itertools import takewhile
from pathlib import Path
from xml.etree import ElementTree

KSFT_SKIP = 4
_MAX_REASON_LENGTH = 800

_PLAN = re.compile(r"1\.\.(\d+)(?:\s*#\s*SKIP\s*(.*))?", re.IGNORECASE)
_CASE = re.compile(r"(ok|not ok) \d+\b\s*-?\s*(.*?)(?:\s*#\s*SKIP\b\s*(.*))?", re.IGNORECASE)


class Outcome(Enum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Result:
    name: str
    outcome: Outcome
    reason: str = ""


def shorten_output(output: str) -> str:
    """The start of a failure's output on one line, for the summary, which a CI log keeps."""
    return textwrap.shorten(output, _MAX_REASON_LENGTH)


def _create_skip_result(name: str, reason: str) -> Result:
    if not reason:
        return Result(name, Outcome.FAILED, "skipped without a reason")
    return Result(name, Outcome.SKIPPED, reason)


def _parse_case(program: str, match: re.Match[str], before: list[str]) -> Result:
    name = f"{program}: {match[2]}"
    if match[1] != "ok":
        diagnostics = list(takewhile(lambda line: line.startswith("#"), reversed(before)))
        return Result(
            name, Outcome.FAILED, shorten_output(" ".join(d[1:] for d in reversed(diagnostics)))
        )
    return Result(name, Outcome.PASSED) if match[3] is None else _create_skip_result(name, match[3])


def parse_ktap(program: str, output: str, status: int) -> list[Result]:
    """A program's cases, and one more failure if its plan or its exit status contradicts them."""
    lines = [line.rstrip() for line in output.splitlines()]
    plans = [match for line in lines if (match := _PLAN.fullmatch(line))]
    cases = ((number, _CASE.fullmatch(line)) for number, line in enumerate(lines))
    results = [_parse_case(program, match, lines[:number]) for number, match in cases if match]
    planned = sum(int(plan[1]) for plan in plans)
    outcomes = {result.outcome for result in results}

    if not results and (status == KSFT_SKIP or (status == 0 and plans and not planned)):
        return [_create_skip_result(program, next((plan[2] for plan in plans if plan[2]), ""))]
    if status not in (0, KSFT_SKIP) and Outcome.FAILED not in outcomes:
        problem = f"exit status {status}"
    elif not results:
        problem = "no results"
    elif planned != len(results):
        problem = f"{len(results)} results for a plan of {planned}"
    else:
        return results
    return [*results, Result(program, Outcome.FAILED, problem)]


def parse_junit(report: Path) -> list[Result]:
    results = []
    for case in ElementTree.parse(report).iter("testcase"):
        name = f"{case.get('classname', '').rpartition('.')[2]}: {case.get('name')}"
        skipped = case.find("skipped")
        if failures := case.findall("failure") + case.findall("error"):
            results.append(
                Result(name, Outcome.FAILED, shorten_output(failures[0].get("message", "")))
            )
        elif skipped is not None:
            results.append(_create_skip_result(name, skipped.get("message", "")))
        else:
            results.append(Result(name, Outcome.PASSED))
    return results
