# SPDX-License-Identifier: GPL-2.0-or-later
"""The verdicts and exit statuses of macab, with mock builds and boots and the real compare."""

import itertools
import sys
from types import SimpleNamespace

import pytest
from macab_support import commit_all, run_git
from synthetic_results import make_probed_row, save_result

from macbench.ab import build, cli, experiment
from macbench.guest import boot
from macbench.guest.host import GuestError

COMMAND = ("--", "run", "sha256")
STOP_BISECTION = 255


class MockGuests:
    """A kernel's file `behavior` is a word, or the cycles of its successive boots."""

    def __init__(self):
        self.boots = []

    def build_kernel(self, source, platform):
        entry = {"behavior": source.index["behavior"]}
        content = source.overlay.get("behavior") or next(source.read_base(entry))
        words = content.decode().split()
        if words == ["build-error"]:
            raise GuestError("does not build")
        return SimpleNamespace(name=words[0], costs=itertools.cycle(words), system_archive=None)

    def run_job(self, kernel, machine, job):
        if kernel.name == "hang":
            raise boot.GuestTimeoutError("timed out")
        if "macctl check" in job.command[2]:
            is_wrong = kernel.name == "wrong-output"
            log = "FAILED line 1: sha256: wrong\n0 passed, 1 failed" if is_wrong else "1 passed"
            (job.output / "macab.log").write_text(log)
            return int(is_wrong)
        self.boots.append(kernel.name)
        behavior = next(kernel.costs)
        exceptions = {"interrupt": KeyboardInterrupt, "bug": KeyError}
        if behavior in exceptions:
            raise exceptions[behavior]
        if "--no-such-option" in job.command or behavior == "unknown-algorithm":
            (job.output / "macab.log").write_text("macctl: bad usage")
            return 2
        cycles = 3000 if machine.icount and behavior.isdigit() else None
        cycles = cycles or (int(behavior) + len(self.boots) % 3 if behavior.isdigit() else 3000)
        row = make_probed_row(cycles, status="ok" if behavior.isdigit() else behavior)
        platform = "icount" if machine.icount else "uml"
        save_result(job.output / "macab.json", [row], platform=platform)
        (job.output / "macab.jsonl").write_text('{"msg": "0011"}')
        return int(not behavior.isdigit())


@pytest.fixture
def run_macab(tmp_path, monkeypatch, capsys, macctl_path):
    """Commits OLD's and NEW's behavior, and returns the status, the output and the boots."""
    guests = MockGuests()
    monkeypatch.setattr(build, "build_kernel", guests.build_kernel)
    monkeypatch.setattr(boot, "run_job", guests.run_job)
    monkeypatch.setattr(cli.product, "build_native_macctl", lambda: macctl_path)
    monkeypatch.setattr(cli, "require_packages", lambda *groups: None)
    monkeypatch.setattr(cli, "exit_on_termination_signals", lambda: None)
    monkeypatch.chdir(tmp_path)
    run_git(tmp_path, "init")
    (tmp_path / "Kconfig").touch()

    def run(*arguments, old="3000", new="3001"):
        for behavior in (old, new):
            (tmp_path / "behavior").write_text(behavior)
            commit_all(tmp_path, behavior)
        guests.boots.clear()
        monkeypatch.setattr(sys, "argv", ["macab", *arguments])
        status = cli.main()
        stdout, stderr = capsys.readouterr()
        return SimpleNamespace(status=status, stdout=stdout, stderr=stderr, boots=guests.boots)

    return run


@pytest.mark.parametrize(
    ("old", "new", "status", "bisect_status", "message"),
    [
        ("3000", "3001", 0, 0, "1 with no significant change"),
        ("3000", "2000", 0, 0, "1 faster"),
        ("3000", "3300", 1, 1, "1 slower"),
        ("3000", "wrong-output", 1, 1, "a message of 2 bytes"),
        ("3000", "hung", 1, 1, "failed (hung)"),
        ("3000", "too-short 3001", 0, 0, "No regression"),
        ("3000", "too-short", 125, 125, "too-short in 3 boots"),
        ("3000", "build-error", 125, 125, "does not build"),
        ("3000", "hang", 125, 125, "timed out"),
        ("3000", "unknown-algorithm", 125, 125, "exited with 2 on NEW"),
        ("build-error", "3000", 125, STOP_BISECTION, "OLD: does not build"),
        ("error", "3000", 125, STOP_BISECTION, "OLD: macctl exited with 1"),
        ("unknown-algorithm", "3000", 2, STOP_BISECTION, "macctl: bad usage"),
        ("3000", "bug", 125, STOP_BISECTION, "KeyError"),
    ],
)
def test_exit_status(run_macab, old, new, status, bisect_status, message):
    for operands, expected in (("HEAD~ HEAD", status), ("--bisect HEAD~", bisect_status)):
        run = run_macab("--tree", ".", *operands.split(), *COMMAND, old=old, new=new)
        assert run.status == expected, run.stderr
        assert message in run.stdout + run.stderr


def test_boots_alternate_until_the_verdict_is_confirmed(run_macab, tmp_path):
    run = run_macab("--tree", ".", "HEAD~", "--output", "results", *COMMAND, new="2000")
    old, new = "3000", "2000"
    assert run.boots == [old, old, new, new, old, old, new, new, old, old, new]
    assert "Medians of 5 old and 5 new boots." in run.stdout
    assert len(list(tmp_path.glob("results/new/*.json"))) == experiment.MIN_ROUNDS


def test_noise_takes_more_boots(run_macab):
    run = run_macab("--tree", ".", "HEAD~", *COMMAND, new="2000 4000" + " 3001" * 50)
    assert run.status == 0
    assert len(run.boots) > 1 + 2 * experiment.MIN_ROUNDS


def test_no_decision_within_the_time_limit_is_not_a_pass(run_macab):
    run = run_macab("--tree", ".", "HEAD~", "--time-limit", "0", *COMMAND, new="2000 4000")
    assert run.status == 125
    assert "Medians of 2 old and 2 new boots.\nInconclusive." in run.stdout


def test_ctrl_c_prints_the_complete_rounds(run_macab):
    run = run_macab("--tree", ".", "HEAD~", *COMMAND, new="2000 2001 2002 interrupt")
    assert run.status == 130
    assert "Medians of 3 old and 3 new boots." in run.stdout


def test_instruction_counts_follow_the_timings_and_do_not_decide(run_macab):
    run = run_macab("--tree", ".", "HEAD~", "--icount", *COMMAND, new="3300")
    assert run.status == 1
    timings, counts = run.stdout.split("platform icount")
    assert "1 slower" in timings and "1 with no significant change" in counts


def test_a_bisection_without_checkout_measures_its_own_commit(run_macab, tmp_path):
    (tmp_path / "behavior").write_text("3300")
    run_git(tmp_path, "update-ref", "BISECT_HEAD", commit_all(tmp_path, "slow"))
    assert run_macab("--tree", ".", "--bisect", "HEAD~", *COMMAND).status == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--tree . HEAD~", "expected one of macctl's commands"),
        ("--tree . HEAD~ -- run sha256 --json=x", "may not have --json"),
        ("--tree . HEAD~ -- run --no-such-option", "macctl: bad usage"),
        ("--tree . -- run sha256", "got 0 revisions"),
        ("--tree . nothing -- run sha256", "'nothing' is not a commit"),
        ("--tree / HEAD -- run sha256", "not a git work tree"),
        ("--tree . HEAD~ --metric speed -- run sha256", "speed"),
        ("--tree . HEAD~ --output . -- run sha256", "exists already"),
        ("--tree . HEAD~ --arch arm -- run sha256", "add --icount"),
        ("--tree . --patch Kconfig HEAD~ HEAD -- run sha256", "at most one revision"),
        ("--tree . --patch behavior -- run sha256", "behavior does not apply"),
        ("--tree . --patch Kconfig -- run sha256", "changes no file"),
        ("--patch absent.patch -- run sha256", "no such file: absent.patch"),
        ("HEAD~ HEAD -- run sha256", "for revisions, give --tree"),
        ("--tree . --bisect HEAD~ --typo -- run sha256", "unrecognized arguments"),
        ("--tree . --bisect=nothing -- run sha256", "'nothing' is not a commit"),
    ],
)
def test_bad_usage(run_macab, arguments, message):
    run = run_macab(*arguments.split())
    assert run.status == (STOP_BISECTION if "--bisect" in arguments else 2)
    assert message in run.stderr
    assert run.stdout == ""
