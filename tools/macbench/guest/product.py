# SPDX-License-Identifier: GPL-2.0-or-later
"""Building this checkout's modules and programs for a guest, outside the checkout."""

import re
import shutil
from pathlib import Path

from . import cache, toolchain
from .host import CHECKOUT, get_environment, print_message, require_packages, run_make
from .kernels import Kernel
from .targets import Architecture

SELFTESTS = CHECKOUT / "tests/selftests"

# What an in-place build leaves among the sources, and editors' hidden files.
_NOT_SOURCE = re.compile(r"^\.|\.(o|ko|mod|mod\.c|order|symvers|pyc)$")


def _list_sources(*directories: str) -> list[Path]:
    files = (f for d in directories for f in (CHECKOUT / d).rglob("*"))
    return [f for f in files if not _NOT_SOURCE.search(f.name) and f.is_file()]


def list_module_sources() -> list[Path]:
    return [CHECKOUT / "Kbuild", *_list_sources("kmod", "tests/modules")]


def list_program_sources() -> list[Path]:
    return [
        CHECKOUT / "VERSION",
        *_list_sources("userspace", "bpf", "kmod/uapi", "tests/selftests"),
    ]


def mirror_module_sources(directory: Path) -> None:
    """Link the sources into a directory, as kbuild before 6.13 writes beside its sources."""
    links = {directory / f.relative_to(CHECKOUT): f for f in list_module_sources()}
    for stale in directory.rglob("*"):
        if stale.is_symlink() and stale.readlink().is_relative_to(CHECKOUT) and stale not in links:
            stale.unlink()
    for link, file in links.items():
        if not link.is_symlink():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(file)


def build_modules(kernel: Kernel) -> list[Path]:
    directory = cache.get_build_directory(
        f"modules-{kernel.name}-{cache.compute_digest(kernel.build)}"
    )

    def update() -> None:
        print_message(f"building the modules for {kernel.release}")
        mirror_module_sources(directory)
        run_make(
            kernel.build, f"M={directory}", *kernel.make_variables, "modules", show_warnings=True
        )

    with cache.hold_lock(directory):
        cache.update_if_stale(
            directory, cache.compute_fingerprint([kernel.image, *list_module_sources()]), update
        )
        order = (directory / "modules.order").read_text().split()
    return [(directory / name).with_suffix(".ko") for name in order]


def _write_pkg_config_wrapper(directory: Path, architecture: Architecture) -> Path:
    root = toolchain.get_sysroot(architecture)
    script = directory / "pkg-config"
    script.write_text(
        "#!/bin/sh\n"
        f"export PKG_CONFIG_SYSROOT_DIR='{root}'\n"
        f"export PKG_CONFIG_LIBDIR='{root}/usr/lib/{architecture.triplet}/pkgconfig'\n"
        'exec pkg-config "$@"\n'
    )
    script.chmod(0o755)
    return script


def build_programs(architecture: Architecture) -> dict[str, Path]:
    """macctl and the selftests with their helper programs, by their paths in the guest."""
    root = toolchain.get_sysroot(architecture)
    # macctl's optional parts depend on these tools, and make would not notice their arrival.
    tools = [shutil.which(tool, path=get_environment()["PATH"]) for tool in ("clang-22", "bpftool")]
    directory = cache.get_build_directory(
        f"programs-{root.name}-{cache.compute_digest(list(map(bool, tools)))}"
    )
    helpers = {c: directory / "selftests" / c.stem for c in SELFTESTS.glob("*.c")}

    def update() -> None:
        print_message(f"building the programs for {architecture.debian}")
        cc = toolchain.get_program_compiler(architecture)
        variables = [f"CC={cc}", f"PKG_CONFIG={_write_pkg_config_wrapper(directory, architecture)}"]
        run_make(CHECKOUT / "userspace", f"O={directory}", *variables, show_warnings=True)
        if helpers:
            output = f"OUTPUT={directory}/selftests"
            run_make(SELFTESTS, output, *variables, "helpers", show_warnings=True)

    with cache.hold_lock(directory):
        cache.update_if_stale(directory, cache.compute_fingerprint(list_program_sources()), update)
    files = {f"selftests/{f.relative_to(SELFTESTS)}": f for f in _list_sources("tests/selftests")}
    files |= {f"selftests/{helper.name}": helper for helper in helpers.values()}
    return files | {"usr/bin/macctl": directory / "macctl"}


def build_native_macctl() -> Path:
    """macctl for the host itself, as the unit tests, the host's tests and the linters use it."""
    require_packages("native", "bpf")
    directory = cache.get_build_directory("native")
    with cache.hold_lock(directory):
        run_make(CHECKOUT / "userspace", f"O={directory}", show_warnings=True)
    return directory / "macctl"
