# SPDX-License-Identifier: GPL-2.0-or-later
"""Patching, configuring and compiling a kernel from source."""

import re
import subprocess
import sys
import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from .host import JOBS, PACKAGE, GuestError, get_environment, print_message, run_command, run_make

SIMD_PATCH = PACKAGE / "uml-simd.patch"
SIMD_OPTION = "UML_X86_SIMD"

_PROGRESS_INTERVAL_S = 15
_TERMINAL_PROGRESS_INTERVAL_S = 0.5
_ERROR_LINE_COUNT = 60


def get_fragments(configs: Sequence[str]) -> list[Path]:
    return [PACKAGE / "configs" / f"{name}.config" for name in configs]


def read_settings(configs: Sequence[str]) -> list[str]:
    """The options that the fragments of a configuration set, without their comments."""
    text = "".join(fragment.read_text() for fragment in get_fragments(configs))
    return sorted(re.findall(r"^(?:CONFIG_\w+=.*|# CONFIG_\w+ is not set)$", text, re.MULTILINE))


def read_enabled_options(build: Path) -> dict[str, str]:
    """The options of a build that are "y" or "m", by their names without CONFIG_."""
    return dict(re.findall(r"^CONFIG_(\w+)=([ym])$", (build / ".config").read_text(), re.MULTILINE))


def apply_patch(patch: Path, tree: Path) -> None:
    """Apply all of the patch or none. Files are replaced, so their hard links stay unchanged."""
    command = ("patch", "-p1", "--batch", "--forward", "--no-backup-if-mismatch", "--input", patch)
    try:
        run_command(*command, "--dry-run", cwd=tree)
    except GuestError as error:
        details = str(error).partition("\n")[2]
        raise GuestError(f"{patch} does not apply to the kernel in {tree}:\n{details}") from None
    run_command(*command, cwd=tree)


def configure_kernel(
    tree: Path,
    build: Path,
    configs: Sequence[str],
    variables: Sequence[str],
    extra_fragments: Sequence[Path] = (),
) -> None:
    run_make(tree, f"O={build}", *variables, "tinyconfig")
    merge_config = tree / "scripts/kconfig/merge_config.sh"
    run_command(merge_config, "-m", ".config", *get_fragments(configs), *extra_fragments, cwd=build)
    run_make(build, *variables, "olddefconfig")
    # Kconfig drops an option silently when its dependencies have changed.
    if "uml" in configs:
        required = {SIMD_OPTION, "CRYPTO_AES_NI_INTEL", "CRYPTO_LIB_SHA256_ARCH"}
        if missing := sorted(required - read_enabled_options(build).keys()):
            raise GuestError(f"{SIMD_PATCH} did not enable CONFIG_{missing[0]} in {tree}")


def compile_kernel(build: Path, *arguments: str) -> None:
    """Run make, and report its progress on stderr."""
    on_terminal = sys.stderr.isatty()
    interval_s = _TERMINAL_PROGRESS_INTERVAL_S if on_terminal else _PROGRESS_INTERVAL_S
    start = last_report = time.monotonic()
    file_count = 0
    messages = deque[str](maxlen=_ERROR_LINE_COUNT)
    with subprocess.Popen(
        ["make", f"-j{JOBS}", "-C", build, *arguments], env=get_environment(),
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:  # fmt: skip
        for line in process.stdout or ():
            step = re.fullmatch(r"  ([A-Z]+) +(?:\[M\] +)?(\S+)\n", line)
            if not step:
                messages.append(line)
            elif step[1] in ("CC", "AS"):
                file_count += 1
                if (now := time.monotonic()) - last_report >= interval_s:
                    last_report = now
                    status = f"{now - start:.0f} s: {file_count} files, now in {step[2][:40]}"
                    print_message(status, transient=on_terminal)
    if process.returncode:
        raise GuestError(f"the kernel in {build} does not build:\n{''.join(messages)}")
    print_message(f"compiled {file_count} files in {time.monotonic() - start:.0f} s")
