# SPDX-License-Identifier: GPL-2.0-or-later
"""Parsing and validating the arguments of macab."""

import argparse
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NoReturn

from macbench.guest import cpu_features
from macbench.guest.machine import MAX_CPUS
from macbench.guest.targets import AMD64, ARM64, ARMHF

from .experiment import UsageError

ARCHITECTURES = {architecture.kernel: architecture for architecture in (AMD64, ARM64, ARMHF)}
_MACCTL_COMMANDS = ("run", "net", "tls", "advise")

_USAGE = """\
macab --tree DIR OLD [NEW] [OPTION]... -- COMMAND [ARG]...
       macab [--tree DIR [OLD]] --patch FILE [OPTION]... -- COMMAND [ARG]...
       macab --tree DIR --bisect OLD [OPTION]... -- COMMAND [ARG]...
       macab OLD_BUILD NEW_BUILD [OPTION]... -- COMMAND [ARG]..."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see 'macab --help'")


def _create_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="macab",
        usage=_USAGE,
        description="Build two kernels, run 'macctl COMMAND' in alternating boots, and compare"
        " them. OLD and NEW are git revisions; NEW defaults to the work tree.",
        epilog="Exit status: 0 no regression, 1 regression or wrong output, 2 bad usage, 125 no"
        " decision, or a kernel does not build or boot. See docs/macab.md.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add_files = partial(add, type=Path, action="append", default=[], metavar="FILE")
    add("operands", nargs="*", help=argparse.SUPPRESS)
    add("--tree", type=Path, metavar="DIR", help="a kernel's git tree, which is only read")
    add_files("--patch", help="NEW is OLD with this patch; may be repeated")
    add("--bisect", metavar="OLD", help="for 'git bisect run': compare with this good revision")
    add_files("--config", help="add this fragment to both configurations; may be repeated")
    add("--icount", action="store_true", help="also count instructions, under emulation")
    add("--arch", choices=ARCHITECTURES, help="default: the host's; another needs --icount")
    add("--threshold", metavar="PERCENT", help="the smallest change that is reported (default: 3)")
    add("--metric", metavar="LIST", help="judge these metrics instead of the defaults")
    add(
        "--time-limit",
        type=float,
        default=300,
        metavar="S",
        help="start no further pair of boots after S seconds (default: %(default)s)",
    )
    add("--cpus", type=int, default=2, metavar="N", help="the guest's CPUs (default: %(default)s)")
    add("--mask-features", default="", metavar="LIST", help="hide x86 CPU features: sha_ni,avx2")
    add_files("--copy", help="give COMMAND this file, such as a job; may be repeated")
    add("--output", type=Path, metavar="DIR", help="keep each boot's result in this new directory")
    return parser


def split_arguments(arguments: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """Return macab's own arguments, and the command."""
    index = arguments.index("--") if "--" in arguments else len(arguments)
    return arguments[:index], arguments[index + 1 :]


def _validate_options(options: argparse.Namespace) -> str | None:
    """Return the first error in the options, before anything is fetched or built."""
    operand_count = len(options.operands)
    files = [*options.patch, *options.config]
    missing = [file for file in files if not file.is_file()]
    missing += [file for file in options.copy if not file.exists()]
    has_builds = not (options.tree or options.patch)
    errors = {
        f"expected one of macctl's commands after '--': {', '.join(_MACCTL_COMMANDS)}":
            not options.command or options.command[0] not in _MACCTL_COMMANDS,
        "the command may not have --json or --format; use macab's --output":
            any(word.partition("=")[0] in ("--json", "--format") for word in options.command),
        "--bisect needs --tree, and allows neither --patch nor other revisions":
            options.bisect is not None and (not options.tree or options.patch or operand_count),
        "--patch takes at most one revision, which needs --tree":
            options.patch and operand_count > bool(options.tree),
        f"--tree needs OLD and optionally NEW, but got {operand_count} revisions":
            options.tree and not (options.patch or options.bisect or 1 <= operand_count <= 2),
        "give --tree, --patch, or two directories with built kernels":
            has_builds and operand_count != 2,
        "--config and --arch do not apply to kernels that are already built":
            has_builds and (options.config or options.arch),
        f"no such file: {', '.join(map(str, missing))}": missing,
        f"--cpus must be from 1 to {MAX_CPUS}, not {options.cpus}":
            not 1 <= options.cpus <= MAX_CPUS,
        f"--time-limit must be a number of seconds, not {options.time_limit}":
            not options.time_limit >= 0,
        f"--output: {options.output} exists already": options.output and options.output.exists(),
        "--output would be overwritten by each step of --bisect": options.output and options.bisect,
    }  # fmt: skip
    return next((message for message, applies in errors.items() if applies), None)


def parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _create_parser()
    own_arguments, command = split_arguments(arguments)
    options = parser.parse_intermixed_args(own_arguments)
    options.command = command[1:] if command and command[0] == "macctl" else command
    if message := _validate_options(options):
        parser.error(message)
    options.config = tuple(file.resolve() for file in options.config)
    options.copy = [Path(os.path.abspath(file)) for file in options.copy]
    try:
        options.mask_features = cpu_features.parse_mask(options.mask_features)
    except ValueError as error:
        parser.error(f"--mask-features: {error}")
    return options
