# SPDX-License-Identifier: GPL-2.0-or-later
"""One boot: start a guest, relay the command's output, stop the guest and check its health."""

import contextlib
import math
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import cache, health, initramfs
from .kernels import Kernel
from .machine import CHANNELS, Machine, build_command_line, choose_memory_directory

_POLL_S = 0.05
_INTERRUPT_GRACE_S = 10


class GuestTimeoutError(Exception):
    """The guest exceeded its timeout. The argument is the error to show."""


@dataclass(frozen=True)
class Job:
    command: Sequence[str]
    copies: Sequence[Path]
    timeout_s: float
    output: Path | None
    console: Path | None
    forwards_interrupt: bool = True  # if false, Ctrl-C ends the guest at once


@contextlib.contextmanager
def _start_guest(
    command: list[str], directory: Path, memory: Path
) -> Iterator[subprocess.Popen[bytes]]:
    # setpriv ends the guest if we are killed. UML signals its whole process group when it halts.
    # A whole new session would also escape the caller's nice level, where there are autogroups.
    with (directory / "console").open("ab") as console:
        guest = subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL", *command], cwd=directory, stdin=subprocess.PIPE,
            stdout=console, stderr=console, env=os.environ | {"TMPDIR": str(memory)},
            preexec_fn=os.setpgrp,  # noqa: PLW1509
        )  # fmt: skip
    try:
        yield guest
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(guest.pid, signal.SIGKILL)
        guest.wait()


class _InterruptForwarder:
    """The first Ctrl-C is passed on to the command; the second ends the guest."""

    def __init__(self, guest: subprocess.Popen[bytes]) -> None:
        self._console_input = guest.stdin
        self._deadline = math.inf
        signal.signal(signal.SIGINT, self._handle_sigint)

    def _handle_sigint(self, *_: object) -> None:
        self._deadline = time.monotonic() + _INTERRUPT_GRACE_S
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def poll(self) -> None:
        if time.monotonic() > self._deadline:
            raise KeyboardInterrupt
        # init acts on the first line that it reads. While the guest boots, lines get lost.
        if self._console_input and self._deadline < math.inf:
            with contextlib.suppress(BrokenPipeError):
                os.write(self._console_input.fileno(), b"\n")


def _relay_output(guest: subprocess.Popen[bytes], directory: Path, job: Job) -> bool:
    """Pass the command's output on until the guest has exited. False after a timeout."""
    deadline = time.monotonic() + job.timeout_s
    forwarder = _InterruptForwarder(guest) if job.forwards_interrupt else None
    with (directory / "stdout").open("rb") as stdout, (directory / "stderr").open("rb") as stderr:
        while True:
            exited = guest.poll() is not None or (directory / "status").read_text().endswith("\n")
            timed_out = time.monotonic() > deadline
            for channel, destination in ((stdout, sys.stdout.buffer), (stderr, sys.stderr.buffer)):
                shutil.copyfileobj(channel, destination)
                destination.flush()
            if exited or timed_out:
                return exited
            if forwarder:
                forwarder.poll()
            time.sleep(_POLL_S)


def _extract_output_files(files: Path, job: Job, output: Path) -> None:
    """Write out the regular files that the command made or changed in its directory."""
    copied = {Path(file.name): file for file in job.copies}
    with tarfile.open(files) as archive:
        for member in archive:
            name = Path(member.name)
            stream = archive.extractfile(member) if member.isfile() or member.islnk() else None
            if not stream or name.is_absolute() or ".." in name.parts:
                continue
            content = stream.read()
            copy_source = copied.get(Path(name.parts[0]))
            original = copy_source.joinpath(*name.parts[1:]) if copy_source else None
            if original and original.is_file() and original.read_bytes() == content:
                continue
            (output / name).parent.mkdir(parents=True, exist_ok=True)
            partial = output / name.with_name(f".{name.name}.partial")
            partial.write_bytes(content)
            partial.replace(output / name)


def _get_init_flags(job: Job) -> dict[str, bool]:
    """The flags that init gets with the command."""
    return {
        "collect": job.output is not None,
        # Two channels would lose the order of lines that are written to the same file.
        "merge": os.path.sameopenfile(sys.stdout.fileno(), sys.stderr.fileno()),
        "progress": job.command[0] == "macctl" and sys.stderr.isatty(),
    }


def run_job(kernel: Kernel, machine: Machine, job: Job) -> int:
    """Return the command's exit status."""
    (cache.ROOT / "runs").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache.ROOT / "runs") as name:
        directory = Path(name)
        image = initramfs.build_initramfs(
            kernel, directory, job.command, job.copies, _get_init_flags(job)
        )
        for channel in CHANNELS:
            (directory / channel).touch()
        if machine.share:
            (directory / "share").symlink_to(machine.share.resolve())
        command = build_command_line(kernel, machine, directory, image)
        with _start_guest(command, directory, choose_memory_directory(machine, directory)) as guest:
            exited = _relay_output(guest, directory, job)

        console = (directory / "console").read_text(errors="replace")
        if job.console:
            job.console.write_text(console)
        if not exited:
            reason = f"timed out after {job.timeout_s:g} s (see --timeout)"
            raise GuestTimeoutError(health.create_error(reason, console))
        status = health.get_exit_status((directory / "status").read_text(), console)
        if job.output:
            _extract_output_files(directory / "files", job, job.output)
        return status
