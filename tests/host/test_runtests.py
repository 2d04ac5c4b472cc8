# SPDX-License-Identifier: GPL-2.0-or-later
"""The test runner counts every way in which a test program can go wrong as a failure."""

import subprocess

import pytest

from macbench.testrun import selftests
from macbench.testrun.results import Outcome, Result, parse_junit, parse_ktap

P, F, S = Outcome.PASSED, Outcome.FAILED, Outcome.SKIPPED


@pytest.mark.parametrize(
    ("output", "status", "outcomes"),
    [
        ("KTAP version 1\n1..2\nok 1 a\n# note\nok 2 b\n", 0, [P, P]),
        ("ok 1 - a\r\n1..1\r\n", 0, [P]),
        ("1..1\nok 1 a\n1..1\nok 1 b\n", 0, [P, P]),
        ("1..2\nok 1 a\nnot ok 2 b\n", 1, [P, F]),
        ("1..1\nnot ok 1 a\n", 0, [F]),
        ("1..1\nok 1 a # SKIP no PMU\n", 4, [S]),
        ("1..0 # SKIP no PMU\n", 4, [S]),
        ("1..1\nok 1 a # SKIP\n", 0, [F]),
        ("", 4, [F]),
        ("", 0, [F]),
        ("1..2\nok 1 a\n", 0, [P, F]),
        ("ok 1 a\n", 0, [P, F]),
        ("1..1\nok 1 a\n", 139, [P, F]),
    ],
)
def test_ktap(output, status, outcomes):
    assert [result.outcome for result in parse_ktap("t", output, status)] == outcomes


def test_a_skip_keeps_its_reason():
    assert parse_ktap("t", "1..1\nok 1 a # SKIP no PMU\n", 0) == [Result("t: a", S, "no PMU")]


def test_a_failure_keeps_its_own_diagnostics():
    output = "1..2\n# earlier\nok 1 a\n# not true:\n# 1 > 2\nnot ok 2 b\n"
    assert parse_ktap("t", output, 1)[1] == Result("t: b", F, "not true: 1 > 2")


def test_junit(tmp_path):
    bodies = ["", '<failure message="the&#10; cause"/>', "<error/>", '<skipped message="why"/>']
    cases = "".join(f'<testcase classname="a.b" name="c">{body}</testcase>' for body in bodies)
    (tmp_path / "junit.xml").write_text(f"<testsuites>{cases}</testsuites>")
    found = [(result.outcome, result.reason) for result in parse_junit(tmp_path / "junit.xml")]
    assert found == [(P, ""), (F, "the cause"), (F, ""), (S, "why")]


def test_headers_decide_the_boots(tmp_path):
    headers = {"a": "", "b": "# macvm: --icount", "c": "# targets: uml, arm64"}
    for name, header in headers.items():
        (tmp_path / f"{name}.sh").write_text(f"#!/bin/sh\n{header}\n")
    (tmp_path / "sourced.sh").write_text("helper() { :; }\n")

    boots = selftests.plan_boots(selftests.discover_tests(tmp_path), ["x86", "uml"])

    assert [(b.target, b.options, [t.stem for t in b.tests]) for b in boots] == [
        ("x86", (), ["a"]),
        ("x86", ("--icount",), ["b"]),
        ("uml", (), ["a", "c"]),
    ]


@pytest.mark.parametrize(
    "header",
    ["# targets: x68", "# targets: uml\n# macvm: --icount", "# targets: uml\n# on-demand: uml"],
)
def test_a_header_that_would_never_run_is_an_error(tmp_path, header):
    (tmp_path / "a.sh").write_text(f"#!/bin/sh\n{header}\n")
    with pytest.raises(ValueError, match=r"a\.sh"):
        selftests.discover_tests(tmp_path)


def test_a_case_that_called_the_silent_macctl_must_fail():
    output = "1..4\nnot ok 1 strict\nok 2 vacuous\nok 3 skipping # SKIP why\nok 4 unrelated\n"
    calls = "".join(f"@@ called a.sh {case}\n" for case in ("strict", "vacuous", "skipping"))
    results = selftests.require_failures("a.sh", "a", parse_ktap("a", output, 1), calls)
    assert [(result.name, result.outcome) for result in results] == [
        ("a: strict", P),
        ("a: vacuous", F),
        ("a: skipping", F),
    ]


@pytest.mark.parametrize(
    ("document", "condition", "expected_status"),
    [
        ('{"results": [{"a": 1}]}', "all(.a == 1)", 0),
        ('{"results": [{"a": 1}]}', "none(.[]; .a == 2)", 0),
        ('{"results": [{"a": 1}]}', "all(.a == 2)", 1),
        ('{"results": [{"a": 1}]}', "map(select(.b)) | all(.a == 2)", 1),
        ('{"results": [{"a": 1}]}', ".[] | select(.b) | .a == 2", 1),
        ('{"results": [{"a": 2}, {"a": 1}]}', ".[] | .a == 1", 1),
        ('{"results": []}', "true", 1),
        ("", "true", 1),
    ],
)
def test_assert_json_accepts_no_vacuous_truth(
    checkout, tmp_path, document, condition, expected_status
):
    (tmp_path / "out").write_text(document)
    command = ["sh", "-c", '. "$0"; assert_json "$1"', checkout / "tests/selftests/lib.sh"]
    process = subprocess.run([*command, condition], cwd=tmp_path, check=False)
    assert process.returncode == expected_status


def test_on_demand_target_is_a_counted_skip(tmp_path):
    (tmp_path / "a.sh").write_text("#!/bin/sh\n# targets: uml debug\n# on-demand: debug\n")
    tests = selftests.discover_tests(tmp_path)
    assert selftests.skip_on_demand_targets(tests, "uml") == (tests, [])
    remaining, [result] = selftests.skip_on_demand_targets(tests, "debug")
    assert (remaining, result.name, result.outcome) == ([], "a.sh [debug]", S)
