# SPDX-License-Identifier: GPL-2.0-or-later
"""Lint the given files and directories, or the whole checkout. With --fix, format them first."""

import argparse
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from macbench.guest import cache, kernels, product
from macbench.guest.host import (
    CHECKOUT,
    JOBS,
    GuestError,
    get_environment,
    require_packages,
    run_command,
    run_make,
)

from . import layers

# A check returns its diagnostics, which are empty if it passed.
Check = Callable[[], str]

KERNEL_CODE = ("kmod/", "tests/modules/")
CHECKPATCH_IGNORES = (
    "LINUX_VERSION_CODE",  # the modules build on several kernels
    "CONSTANT_COMPARISON",  # LINUX_VERSION_CODE < KERNEL_VERSION()
    "ALLOC_WITH_SIZEOF",  # kzalloc_obj() is newer than the oldest supported kernel
    "COMPLEX_MACRO",  # the head of a loop cannot be put in parentheses
    "SPDX_LICENSE_TAG",  # needs a kernel tree; check_licence() covers it
)
LICENSED = ("kernel", "c", "bpf", "python", "shell")


def detect_language(name: str) -> str:
    with (CHECKOUT / name).open(errors="replace") as file:
        first = file.readline(100)
    if name.endswith((".c", ".h")):
        return "kernel" if name.startswith(KERNEL_CODE) else "bpf" if name[:4] == "bpf/" else "c"
    if name.endswith(".py") or re.match(r"#!.*python", first):
        return "python"
    if name.endswith((".sh", ".bash")) or re.match(r"#!.*\b(ba)?sh\b", first):
        return "shell"
    return "c++" if name.endswith((".cc", ".cpp")) else "other"


def run_linter(*command: str | Path, cwd: Path = CHECKOUT, strict: bool = False) -> str:
    """Return the output of a linter that failed. With `strict`, any output is a failure."""
    process = subprocess.run(
        command, cwd=cwd, env=get_environment(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        errors="replace", check=False,
    )  # fmt: skip
    if process.returncode:
        return process.stdout or f"{command[0]}: exit status {process.returncode}\n"
    return process.stdout if strict else ""


def check_licence(files: list[str]) -> str:
    heads = {name: (CHECKOUT / name).read_text(errors="replace")[:200] for name in files}
    return "".join(f"{n}: no SPDX line\n" for n, head in heads.items() if "SPDX-Lic" not in head)


def check_layers() -> str:
    return "".join(f"{message}\n" for message in layers.find_violations(CHECKOUT))


def get_kernel_checks(files: list[str]) -> Iterator[Check]:
    kernel = kernels.get_kernel("x86")
    checkpatch = kernels.get_source_tree("uml") / "scripts/checkpatch.pl"
    for name in files:
        yield partial(
            run_linter, "perl", checkpatch, "--no-tree", "--terse",
            "--show-types", "--no-summary", "--ignore", ",".join(CHECKPATCH_IGNORES), "-f", name,
        )  # fmt: skip

    def build_modules() -> str:
        directory = cache.get_build_directory("lint-modules")
        with cache.hold_lock(directory):
            product.mirror_module_sources(directory)
            command = ["make", "-s", "-k", "-C", str(kernel.build), f"M={directory}"]
            diagnostics = run_linter(
                *command, *kernel.make_variables, "W=1", "C=1", "KCFLAGS=-Werror",
                "CF=-Wsparse-error", "modules", strict=True,
            )  # fmt: skip
            if diagnostics:
                # An incremental build would not repeat the warnings of unchanged files.
                cache.create_empty_directory(directory)
        # A fault in a header is reported for every file that includes it.
        lines = dict.fromkeys(diagnostics.replace(f"{directory}/", "").splitlines(keepends=True))
        return "".join(line for line in lines if not line.startswith("make")) or diagnostics

    yield build_modules


def get_c_checks(files: list[str]) -> Iterator[Check]:
    yield partial(run_linter, "clang-format-22", "--dry-run", "--Werror", *files)
    userspace = CHECKOUT / "userspace"
    flags = run_make(
        userspace, f"O={product.build_native_macctl().parent}", "print-cppflags"
    ).splitlines()
    flags += ["-iquote../kmod", "-I../kmod/uapi", "-Wall"]
    for name in files:
        if name.endswith(".c"):
            yield partial(
                run_linter, "clang-tidy-22", "--quiet", CHECKOUT / name, "--", *flags, cwd=userspace
            )


def get_python_checks(files: list[str]) -> Iterator[Check]:
    ruff = cache.VENV / "bin/ruff"
    yield partial(run_linter, ruff, "check", "--quiet", "--output-format=concise", *files)
    yield partial(run_linter, ruff, "format", "--check", *files)
    if sources := [name for name in files if not name.startswith("tests/")]:
        # A script may share its name with a package, so the two are checked apart.
        for scripts in (False, True):
            if group := [name for name in sources if name.endswith(".py") != scripts]:
                state = cache.get_build_directory(f"mypy-{scripts}")
                yield partial(run_linter, cache.VENV / "bin/mypy", f"--cache-dir={state}", *group)


def get_checks(files: dict[str, list[str]]) -> Iterator[Check]:
    yield partial(check_licence, [name for language in LICENSED for name in files[language]])
    yield check_layers
    if files["python"]:
        yield from get_python_checks(files["python"])
    if files["kernel"]:
        yield from get_kernel_checks(files["kernel"])
    if files["c"]:
        yield from get_c_checks(files["c"])
    if others := files["bpf"] + files["c++"]:
        yield partial(run_linter, "clang-format-22", "--dry-run", "--Werror", *others)
    if files["shell"]:
        yield partial(
            run_linter, "shellcheck", "--external-sources", "--source-path=SCRIPTDIR",
            "--format=gcc", *files["shell"],
        )  # fmt: skip


def apply_fixes(files: dict[str, list[str]]) -> None:
    if formatted := files["c"] + files["bpf"] + files["c++"]:
        run_linter("clang-format-22", "-i", *formatted)
    if files["python"]:
        run_linter(cache.VENV / "bin/ruff", "check", "--fix", *files["python"])
        run_linter(cache.VENV / "bin/ruff", "format", *files["python"])


def prepare_checks(paths: list[Path], fix: bool) -> list[Check]:
    require_packages("guest", "lint", "test", "python")
    listing = run_command(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--",
        *(path.resolve() for path in paths), cwd=CHECKOUT,
    )  # fmt: skip
    files = defaultdict(list)
    for name in sorted(set(listing.split("\0"))):
        if (CHECKOUT / name).is_file():
            files[detect_language(name)].append(name)
    if fix:
        apply_fixes(files)
    return list(get_checks(files))


def run_checks(checks: list[Check]) -> int:
    """Print the diagnostics, and return the number of checks that failed."""
    failure_count = 0
    with ThreadPoolExecutor(JOBS) as pool:
        for diagnostics in pool.map(lambda check: check(), checks):
            print(diagnostics, end="", flush=True)
            failure_count += bool(diagnostics)
    return failure_count


def main() -> int:
    parser = argparse.ArgumentParser(prog="lint", description=__doc__)
    parser.add_argument("--fix", action="store_true", help="apply clang-format and ruff's fixes")
    parser.add_argument("--layers", action="store_true", help="check only includes and imports")
    parser.add_argument("path", nargs="*", type=Path)
    options = parser.parse_args()
    if missing := [str(path) for path in options.path if not path.exists()]:
        parser.error(f"no such file: {' '.join(missing)}")
    try:
        checks = [check_layers] if options.layers else prepare_checks(options.path, options.fix)
        failure_count = run_checks(checks)
    except GuestError as error:
        sys.exit(f"lint: {error}")
    print(f"lint: {failure_count} checks failed" if failure_count else "lint: clean")
    return int(failure_count > 0)
