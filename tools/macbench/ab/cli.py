# SPDX-License-Identifier: GPL-2.0-or-later
"""The main program of macab: choosing the kernels and the platforms, and the exit status."""

import argparse
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from macbench.guest import kernels, product
from macbench.guest.debian import get_host_architecture
from macbench.guest.host import (
    GuestError,
    exit_on_termination_signals,
    print_message,
    require_packages,
)
from macbench.guest.kernels import Kernel
from macbench.guest.machine import Machine, is_kvm_usable
from macbench.guest.targets import AMD64

from . import build
from . import source as sources
from .experiment import Experiment, Outcome, UsageError
from .options import ARCHITECTURES, parse_arguments, split_arguments
from .source import Source

# "git bisect run" reads 0 as good, 125 as skip, 128 and above as stop, and the others as bad.
EXIT_REGRESSION = 1
EXIT_USAGE = 2
EXIT_UNDECIDED = 125
EXIT_STOP_BISECTION = 255
_EXIT_STATUSES = {
    Outcome.NO_REGRESSION: 0,
    Outcome.UNDECIDED: EXIT_UNDECIDED,
    Outcome.SLOWER: EXIT_REGRESSION,
    Outcome.FAILED: EXIT_REGRESSION,
}


class _CandidateError(Exception):
    """A failure that depends on NEW, so that another commit of a bisection may work."""


@dataclass(frozen=True)
class _KernelPair:
    platform: build.Platform
    icount: bool
    get_old: Callable[[], Kernel]
    get_new: Callable[[], Kernel]


def _load_revision(tree: Path, revision: str) -> Source:
    commit = sources.find_commit(tree, revision)
    if not commit:
        raise UsageError(f"'{revision}' is not a commit in {tree}")
    source = sources.load_commit(tree, commit)
    if "Kconfig" not in source.index:
        raise UsageError(f"'{revision}' in {tree} is not a kernel: it has no Kconfig")
    return source


def _apply_patches(source: Source, patches: list[Path]) -> Source:
    patched, name = source, " + ".join(patch.name for patch in patches)
    try:
        for patch in patches:
            patched = sources.apply_patch(patched, patch)
    except GuestError as error:
        raise UsageError(str(error)) from None
    if patched.index == source.index:
        raise UsageError(f"--patch: {name} changes no file")
    return replace(patched, name=name)


def _load_sources(options: argparse.Namespace) -> tuple[Source, Source]:
    require_packages("guest", "kernel")
    if not options.tree:
        old = sources.load_uml_source()
        return old, _apply_patches(old, options.patch)
    tree = sources.find_top_directory(options.tree)
    if not tree:
        raise UsageError(f"--tree: {options.tree} is not a git work tree")
    revisions = [options.bisect] if options.bisect else options.operands or ["HEAD"]
    # "git bisect start --no-checkout" leaves the work tree alone.
    if options.bisect and sources.find_commit(tree, "BISECT_HEAD"):
        revisions.append("BISECT_HEAD")
    old = _load_revision(tree, revisions[0])
    if options.patch:
        return old, _apply_patches(old, options.patch)
    if len(revisions) == 1:
        return old, sources.load_work_tree(tree)
    return old, _load_revision(tree, revisions[1])


def _select_source_pairs(options: argparse.Namespace) -> list[_KernelPair]:
    native = next((a for a in ARCHITECTURES.values() if a.debian == get_host_architecture()), AMD64)
    architecture = ARCHITECTURES[options.arch] if options.arch else native
    has_kvm = is_kvm_usable(architecture)
    platform = build.Platform(architecture, False, options.config)
    platforms = [(platform, True)] if options.icount else []
    if has_kvm or architecture.debian == get_host_architecture() == AMD64.debian:
        platforms.insert(0, (replace(platform, uml=not has_kvm), False))
    if not platforms:
        raise UsageError(f"this host cannot time {architecture.kernel} code: add --icount")
    old, new = _load_sources(options)
    return [
        _KernelPair(p, icount, *(partial(build.build_kernel, s, p) for s in (old, new)))
        for p, icount in platforms
    ]


def _select_built_pairs(options: argparse.Namespace) -> list[_KernelPair]:
    try:
        old, new = (kernels.load_from_tree(Path(operand)) for operand in options.operands)
    except GuestError as error:
        raise UsageError(f"{error}; for revisions, give --tree") from None
    platform, new_platform = (build.Platform(k.architecture, k.uml) for k in (old, new))
    if platform != new_platform:
        raise UsageError(f"OLD is built for {platform.name}, but NEW for {new_platform.name}")
    if platform.uml and options.icount:
        raise UsageError("--icount needs kernels for QEMU, but these are User-Mode Linux")
    icounts = [False] if platform.uml or is_kvm_usable(platform.architecture) else []
    icounts += [True] if options.icount else []
    if not icounts:
        raise UsageError(f"this host cannot time {platform.name} kernels without KVM: add --icount")
    return [_KernelPair(platform, icount, lambda: old, lambda: new) for icount in icounts]


def _compare_pair(pair: _KernelPair, options: argparse.Namespace, directory: Path) -> Outcome:
    architecture = pair.platform.architecture
    if options.mask_features and architecture != AMD64:
        raise UsageError(f"--mask-features needs x86, not {architecture.kernel}")
    require_packages("guest", *([] if pair.platform.uml else [architecture.debian]))
    machine = Machine(
        1 if pair.icount else options.cpus,
        icount=pair.icount,
        masked_features=options.mask_features,
    )
    criteria = {"threshold": options.threshold, "metric": options.metric}
    experiment = Experiment(
        product.build_native_macctl(),
        options.command,
        options.copy,
        machine,
        [f"--{name}={value}" for name, value in criteria.items() if value is not None],
        options.time_limit,
        directory / "icount" if pair.icount else directory,
    )
    try:
        old = pair.get_old()
        experiment.run_trial(old)
    except GuestError as error:
        raise GuestError(f"OLD: {error}") from None
    try:
        new = pair.get_new()
        if new.system_archive and build.have_equal_code(old, new):
            print_message(f"OLD and NEW compile to the same code for {pair.platform.name}")
        if not experiment.check_outputs(new):
            return Outcome.FAILED
        return experiment.compare_kernels(old, new)
    except GuestError as error:
        raise _CandidateError(str(error)) from None


def _run_comparisons(options: argparse.Namespace) -> Outcome:
    """Instruction counts that accompany timings change the outcome only by a failure."""
    has_sources = options.tree or options.patch
    first, *others = (_select_source_pairs if has_sources else _select_built_pairs)(options)
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = options.output or Path(temporary_directory)
        outcome = _compare_pair(first, options, directory)
        for pair in others if outcome != Outcome.FAILED else ():
            print(flush=True)
            if _compare_pair(pair, options, directory) == Outcome.FAILED:
                return Outcome.FAILED
    return outcome


def main() -> int:
    exit_on_termination_signals()
    own_arguments, _ = split_arguments(sys.argv[1:])
    is_bisecting = any(word.partition("=")[0] == "--bisect" for word in own_arguments)
    status = EXIT_UNDECIDED
    try:
        return _EXIT_STATUSES[_run_comparisons(parse_arguments(sys.argv[1:]))]
    except KeyboardInterrupt:
        print_message("interrupted; the next run reuses what was built")
        return 128 + signal.SIGINT
    except _CandidateError as error:
        print_message(str(error))
        return EXIT_UNDECIDED
    except UsageError as error:
        print_message(str(error))
        status = EXIT_USAGE
    except (GuestError, OSError) as error:
        print_message(str(error))
    except Exception:
        # Python's own exit status would be 1, which reports a regression.
        traceback.print_exc()
    return EXIT_STOP_BISECTION if is_bisecting else status
