# SPDX-License-Identifier: GPL-2.0-or-later
"""Running programs on the host, and reporting their failures."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel has the sources inside the package; see tools/pyproject.toml.
_WHEEL_SOURCES = PACKAGE.parent / "checkout"
CHECKOUT = _WHEEL_SOURCES if _WHEEL_SOURCES.is_dir() else PACKAGE.parents[2]
JOBS = len(os.sched_getaffinity(0))

# An enclosing make, or a shell that is set up for another kernel, must not affect these builds.
_EXCLUDED_VARIABLES = (
    "MAKEFLAGS", "MFLAGS", "MAKELEVEL", "ARCH", "CROSS_COMPILE", "KBUILD_OUTPUT", "KDIR", "LLVM",
    "O", "CC", "KCONFIG_CONFIG", "PKG_CONFIG_PATH",
)  # fmt: skip


class GuestError(Exception):
    """A failure of the guest or of its set-up, as opposed to one of the user's command."""


def print_message(message: str, transient: bool = False) -> None:
    """Print to stderr. On a terminal, the next message overwrites a transient one."""
    erase_line = "\033[K" if sys.stderr.isatty() else ""
    line = f"{erase_line}{Path(sys.argv[0]).name}: {message}"
    print(line, end="\r" if transient else "\n", file=sys.stderr)
    sys.stderr.flush()


def exit_on_termination_signals() -> None:
    """Turn SIGTERM and SIGHUP into SystemExit, so that guests and temporary files are removed."""
    for signal_number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(signal_number, lambda number, _: sys.exit(128 + number))


def get_environment() -> dict[str, str]:
    inherited = {k: v for k, v in os.environ.items() if k not in _EXCLUDED_VARIABLES}
    return inherited | {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin", "LC_ALL": "C"}


def run_command(
    *command: str | Path,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
    show_warnings: bool = False,
) -> str:
    """Return a program's output. Nothing reaches our stdout, which is the guest command's."""
    process = subprocess.run(
        command, cwd=cwd, env=get_environment() | dict(env or {}), input=stdin, capture_output=True,
        errors="replace", check=False,
    )  # fmt: skip
    if process.returncode:
        output = (process.stdout.splitlines()[-10:] + process.stderr.splitlines())[-100:]
        raise GuestError("\n".join([f"failed: {' '.join(map(str, command))[:400]}", *output]))
    if show_warnings:
        sys.stderr.write(process.stderr)
    return process.stdout


def run_make(directory: Path, *arguments: str, show_warnings: bool = False) -> str:
    return run_command(
        "make", "-s", f"-j{JOBS}", "-C", directory, *arguments, show_warnings=show_warnings
    )


def require_packages(*groups: str) -> None:
    """Install the groups of tools/packages.txt that are missing."""
    if subprocess.run(
        [CHECKOUT / "tools/setup", *groups], stdout=sys.stderr, check=False
    ).returncode:
        raise GuestError(f"could not set up: {' '.join(groups)}")
