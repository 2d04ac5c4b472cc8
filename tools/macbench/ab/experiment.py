# SPDX-License-Identifier: GPL-2.0-or-later
"""Running one macctl command on two kernels in alternating boots, until compare has a verdict."""

import json
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from macbench.guest import boot
from macbench.guest.host import GuestError, print_message
from macbench.guest.kernels import Kernel
from macbench.guest.machine import Machine

# Each look at the data is a chance of a false alarm, so a verdict counts only after this many
# boots of each kernel, and only if the round before gave it too.
MIN_ROUNDS = 5

_MACCTL_FAILED, _MACCTL_USAGE = 1, 2
# A stall or a shortage on the host causes these, so the boot is repeated.
_TRANSIENT_STATUSES = {"too-short", "no-resources", "interrupted"}
_MAX_ATTEMPTS = 3
_TRIAL_TIMEOUT_S = 3600
_MIN_TIMEOUT_S = 120
_TIMEOUT_FACTOR = 10

_MEASURE_SCRIPT = 'macctl "$@" --json macab.json >/dev/null'
_TRIAL_SCRIPT = f"{_MEASURE_SCRIPT} && macctl vectors macab.json >macab.jsonl"
_CHECK_SCRIPT = "macctl check macab.jsonl"


class UsageError(Exception):
    """An error in macab's arguments, or in those of the command."""


class Outcome(Enum):
    NO_REGRESSION = auto()
    UNDECIDED = auto()
    SLOWER = auto()
    FAILED = auto()


@dataclass(frozen=True)
class _BootOutput:
    status: int
    log: str
    result: str
    vectors: str


@dataclass(frozen=True)
class _Comparison:
    table: str
    verdicts: list[str]
    is_decided: bool  # more boots cannot decide any other cell

    @property
    def outcome(self) -> Outcome:
        if {"failed", "missing"} & set(self.verdicts):
            return Outcome.FAILED
        if "slower" in self.verdicts:
            return Outcome.SLOWER
        return Outcome.UNDECIDED if "inconclusive" in self.verdicts else Outcome.NO_REGRESSION


@dataclass
class Experiment:
    """Call run_trial(), check_outputs() and compare_kernels(), in that order."""

    macctl: Path  # built for the host
    command: Sequence[str]
    copies: Sequence[Path]
    machine: Machine
    compare_options: Sequence[str]
    time_limit_s: float
    directory: Path  # receives trial.json, vectors.jsonl, old/, new/ and comparison.json
    timeout_s: float = _TRIAL_TIMEOUT_S

    def _run_script(self, kernel: Kernel, script: str, vectors: str = "") -> _BootOutput:
        with tempfile.TemporaryDirectory() as name:
            files = [Path(name, f"macab.{suffix}") for suffix in ("log", "json", "jsonl")]
            files[-1].write_text(vectors)
            command = ["sh", "-c", f"exec >macab.log 2>&1; {script}", "sh", *self.command]
            copies = [*self.copies, files[-1]]
            job = boot.Job(command, copies, self.timeout_s, Path(name), None, False)
            try:
                status = boot.run_job(kernel, self.machine, job)
            except boot.GuestTimeoutError as error:
                raise GuestError(str(error).replace(" (see --timeout)", "")) from None
            texts = [file.read_text(errors="replace") if file.exists() else "" for file in files]
            return _BootOutput(status, *(text.strip() for text in texts))

    def _measure_kernel(self, kernel: Kernel, script: str) -> _BootOutput:
        for _ in range(_MAX_ATTEMPTS):
            output = self._run_script(kernel, script)
            rows = json.loads(output.result)["results"] if output.result else []
            statuses = _TRANSIENT_STATUSES & {row["status"] for row in rows}
            if not statuses:
                return output
        raise GuestError(f"a cell had the status {min(statuses)} in {_MAX_ATTEMPTS} boots in a row")

    def _run_compare(self, old: str, new: str) -> _Comparison:
        path = self.directory / "comparison.json"
        process = subprocess.run(
            [self.macctl, "compare", old, new, "--format", "commit",
             "--json", path.name, *self.compare_options],
            cwd=self.directory, capture_output=True, errors="replace", check=False,
        )  # fmt: skip
        if process.returncode == _MACCTL_USAGE:
            raise UsageError(process.stderr.strip())
        if process.stderr or not process.stdout:
            raise GuestError(f"macctl compare failed: {process.stderr.strip()}")
        cells = json.loads(path.read_text())["changes"]
        is_decided = all(c["verdict"] != "inconclusive" or "metric" not in c for c in cells)
        return _Comparison(process.stdout, [cell["verdict"] for cell in cells], is_decided)

    def run_trial(self, old: Kernel) -> None:
        """Validate the command on `old`, and record its outputs and its duration."""
        start = time.monotonic()
        output = self._measure_kernel(old, _TRIAL_SCRIPT)
        self.timeout_s = _MIN_TIMEOUT_S + _TIMEOUT_FACTOR * (time.monotonic() - start)
        if output.status == _MACCTL_USAGE:
            raise UsageError(output.log)
        if output.status or not output.result:
            raise GuestError(f"macctl exited with {output.status}:\n{output.log}")
        self.directory.mkdir(parents=True, exist_ok=True)
        (self.directory / "trial.json").write_text(output.result)
        (self.directory / "vectors.jsonl").write_text(output.vectors)
        self._run_compare("trial.json", "trial.json")

    def check_outputs(self, new: Kernel) -> bool:
        """Return whether `new` computes the same tags and ciphertexts as in the trial."""
        vectors = (self.directory / "vectors.jsonl").read_text()
        if not vectors:
            print_message("the command has no algorithm whose outputs can be compared")
            return True
        output = self._run_script(new, _CHECK_SCRIPT, vectors)
        if output.status not in (0, _MACCTL_FAILED):
            raise GuestError(f"macctl check exited with {output.status}:\n{output.log}")
        summary = output.log.splitlines()[-1]
        if not output.status:
            print_message(f"NEW's outputs against OLD's: {summary}")
        elif failure := re.search(r"^FAILED line (\d+): (.*)", output.log, re.MULTILINE):
            length = len(json.loads(vectors.splitlines()[int(failure[1]) - 1])["msg"]) // 2
            print(f"Wrong output. NEW against OLD: {summary}.")
            print(f"The first is a message of {length} bytes: {failure[2]}")
        else:
            print(f"Wrong output. NEW against OLD:\n{output.log}")
        return not output.status

    def _run_round(self, kernels: dict[str, Kernel], round_number: int) -> _Comparison:
        # The order old, new, new, old cancels a linear drift of the host.
        sides = ("old", "new") if round_number % 2 else ("new", "old")
        outputs = {side: self._measure_kernel(kernels[side], _MEASURE_SCRIPT) for side in sides}
        for side, output in outputs.items():
            if not output.result or (side == "old" and output.status):
                raise GuestError(
                    f"macctl exited with {output.status} on {side.upper()}:\n{output.log}"
                )
        for side, output in outputs.items():
            (self.directory / side).mkdir(exist_ok=True)
            (self.directory / side / f"{round_number:03}.json").write_text(output.result)
        return self._run_compare("old", "new")

    def compare_kernels(self, old: Kernel, new: Kernel) -> Outcome:
        """Print the table of the last complete round, also after Ctrl-C."""
        start = time.monotonic()
        # With one boot a side, compare would take the iterations of that boot as its samples.
        first_valid_round = 1 if self.machine.icount else 2
        previous_verdicts: list[str] = []
        round_number, table = 0, ""
        try:
            while True:
                round_number += 1
                comparison = self._run_round({"old": old, "new": new}, round_number)
                has_failed = comparison.outcome == Outcome.FAILED
                if round_number < first_valid_round and not has_failed:
                    continue
                table, elapsed_s = comparison.table, time.monotonic() - start
                counts = ", ".join(f"{n} {v}" for v, n in Counter(comparison.verdicts).items())
                print_message(
                    f"{2 * round_number} boots in {elapsed_s:.0f} s: {counts}",
                    transient=sys.stderr.isatty(),
                )
                is_confirmed = self.machine.icount or (
                    round_number >= MIN_ROUNDS and comparison.verdicts == previous_verdicts
                )
                if has_failed or (comparison.is_decided and is_confirmed):
                    return comparison.outcome
                if elapsed_s >= self.time_limit_s:
                    print_message(f"stopped at --time-limit {self.time_limit_s:g}")
                    return comparison.outcome
                previous_verdicts = comparison.verdicts
        finally:
            print("\033[K" if sys.stderr.isatty() else "", end="", file=sys.stderr, flush=True)
            print(table, end="", flush=True)
