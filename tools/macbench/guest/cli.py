# SPDX-License-Identifier: GPL-2.0-or-later
"""The command line of macvm."""

import argparse
import math
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import boot, cpu_features, kernels, toolchain
from .host import GuestError, exit_on_termination_signals, print_message, require_packages
from .machine import MAX_CPUS, Machine, is_kvm_usable
from .targets import ALL_TARGETS, AMD64, MINIMAL_TARGET, TARGETS

# The statuses of timeout(1), which macctl and kselftests do not use.
EXIT_TIMEOUT = 124
EXIT_GUEST = 125

_MIN_MEMORY_MIB = 256


def _create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="macvm",
        usage="%(prog)s [OPTION]... -- COMMAND [ARG]...",
        description="Build macbench, boot a throwaway guest, and run COMMAND in it as root.",
        epilog=f"The exit status is the command's, {EXIT_TIMEOUT} after a timeout, or {EXIT_GUEST}"
        " if the build, the guest or its kernel failed. See docs/guests.md.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    kernel = parser.add_mutually_exclusive_group().add_argument
    kernel(
        "--target",
        choices=[*ALL_TARGETS, "fastest", "survey"],
        metavar="T",
        help=f"{', '.join(TARGETS)}; fastest: x86 under KVM, else uml; or survey: like "
        "fastest, but with a kernel that is quicker to build (default: x86)",
    )
    kernel("--kernel", type=Path, metavar="DIR", help="boot the kernel that was built in DIR")
    add("--cpus", type=int, metavar="N", help="number of CPUs (default: 2; 1 with --icount)")
    add("--smt", action="store_true", help="pair the CPUs as siblings")
    add("--icount", action="store_true", help="make a nanosecond equal one instruction")
    add(
        "--mask-features",
        default="",
        metavar="LIST",
        help="hide x86 CPU features, and those that depend on them: sha_ni,avx2",
    )
    add("--memory", type=int, default=2048, metavar="MIB", help="memory (default: %(default)s)")
    add("--append", default="", metavar="ARGS", help="add to the kernel's command line")
    add(
        "--copy",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="put a file or directory in the command's directory; may be repeated",
    )
    add(
        "--output",
        type=Path,
        metavar="DIR",
        help="copy to DIR the files that the command writes in its directory",
    )
    add("--share", type=Path, metavar="DIR", help="show DIR in the guest as /share, read-only")
    add(
        "--ssh-port", type=int, metavar="PORT", help="forward 127.0.0.1:PORT to the guest's port 22"
    )
    add("--console", type=Path, metavar="FILE", help="save the kernel's console")
    add(
        "--timeout",
        type=float,
        default=3600,
        metavar="S",
        help="stop the guest after S seconds; 0 for never (default: %(default)s)",
    )
    add(
        "--no-bpf",
        action="store_true",
        help="do not install the BPF compiler, without which --trace has no eBPF breakdown and "
        "--timeline fails",
    )
    add("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    return parser  # fmt: skip


def _validate_options(options: argparse.Namespace) -> str | None:
    """Return the first error in the options, before anything is fetched or built."""
    names = [file.name for file in options.copy]
    missing = [str(file) for file in options.copy if not file.exists()]
    errors = {
        "no command was given": not options.command,
        f"--cpus must be from 1 to {MAX_CPUS}, not {options.cpus}":
            not 1 <= options.cpus <= MAX_CPUS,
        "--icount counts the instructions of one CPU, so it allows neither more --cpus nor --smt":
            options.icount and (options.cpus > 1 or options.smt),
        f"--smt needs an even number of CPUs, not {options.cpus}": options.smt and options.cpus % 2,
        f"--memory is in MiB, and must be at least {_MIN_MEMORY_MIB}, not {options.memory}":
            options.memory < _MIN_MEMORY_MIB,
        f"--timeout must be a number of seconds or 0, not {options.timeout}":
            not options.timeout >= 0,
        f"--copy: no such file: {', '.join(missing)}": missing,
        "--copy: two files have the same name": len(set(names)) < len(names),
        f"--share: {options.share} is not a directory":
            options.share and not options.share.is_dir(),
        f"--ssh-port must be from 1 to 65535, not {options.ssh_port}":
            options.ssh_port is not None and not 0 < options.ssh_port < 1 << 16,
        f"--output: {options.output} is not a directory":
            options.output and options.output.exists() and not options.output.is_dir(),
    }  # fmt: skip
    return next((message for message, applies in errors.items() if applies), None)


def _parse_arguments() -> argparse.Namespace:
    parser = _create_parser()
    options = parser.parse_args()
    if options.command[:1] == ["--"]:
        del options.command[0]
    if options.cpus is None:
        options.cpus = 1 if options.icount else 2
    options.copy = list(dict.fromkeys(Path(os.path.abspath(file)) for file in options.copy))
    try:
        options.mask_features = cpu_features.parse_mask(options.mask_features)
    except ValueError as error:
        parser.error(f"--mask-features: {error}")
    if message := _validate_options(options):
        parser.error(message)
    return options


def _resolve_target(name: str) -> str:
    if name in ALL_TARGETS:
        return name
    if is_kvm_usable(AMD64):
        return "x86"
    return MINIMAL_TARGET if name == "survey" and not kernels.is_built("uml") else "uml"


def _get_kernel(options: argparse.Namespace) -> kernels.Kernel:
    name = _resolve_target(options.target or "x86")
    tree = kernels.load_from_tree(options.kernel) if options.kernel else None
    uml = tree.uml if tree else ALL_TARGETS[name].uml
    if uml and (options.icount or options.smt):
        raise GuestError("User-Mode Linux has neither --icount nor --smt: use --target x86")
    if uml and options.ssh_port:
        raise GuestError("User-Mode Linux has no network device for --ssh-port: use --target x86")
    architecture = tree.architecture if tree else ALL_TARGETS[name].architecture
    if options.mask_features and architecture != AMD64:
        raise GuestError(f"--mask-features needs an x86 guest, not {architecture.debian}")
    require_packages(
        "guest", *([] if options.no_bpf else ["bpf"]), *([] if uml else [architecture.debian])
    )
    # On a first run, the userland downloads while the kernel does.
    with ThreadPoolExecutor() as pool:
        userland = pool.submit(toolchain.get_sysroot, architecture)
        kernel = tree or kernels.get_kernel(name)
        userland.result()
    return kernel


def main() -> int:
    options = _parse_arguments()
    exit_on_termination_signals()
    machine = Machine(
        options.cpus,
        options.memory,
        options.smt,
        options.icount,
        options.append,
        options.share,
        options.ssh_port,
        options.mask_features,
    )
    job = boot.Job(
        options.command, options.copy, options.timeout or math.inf, options.output, options.console
    )
    try:
        if job.output:
            job.output.mkdir(parents=True, exist_ok=True)
        return boot.run_job(_get_kernel(options), machine, job)
    except boot.GuestTimeoutError as error:
        print_message(str(error))
        return EXIT_TIMEOUT
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # Python would try to flush stdout again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (GuestError, OSError) as error:
        print_message(str(error))
        return EXIT_GUEST
