# SPDX-License-Identifier: GPL-2.0-or-later
"""Compilers, and the Debian userland that guests run and that macctl is linked against."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from . import cache
from .debian import LATEST, USERLAND_SUITES, Archive, get_host_architecture
from .host import GuestError, require_packages, run_command
from .targets import AMD64, Architecture

_USERLAND = (
    "busybox-static", "jq", "libc6-dev", "libstdc++6", "libnl-genl-3-dev", "libnl-route-3-dev",
    "libnl-xfrm-3-dev", "libjansson-dev", "libinih-dev", "libbpf-dev", "libmbedtls-dev",
    "libzstd-dev", "libgcc-14-dev", "libssl-dev", "libpcap0.8-dev",
)  # fmt: skip


def get_cross_prefix(architecture: Architecture) -> str:
    """CROSS_COMPILE for the host's own compiler."""
    return f"{architecture.triplet}-"


def get_host_prefix() -> str:
    """The prefix of the distribution's compiler for the host, which builds a kernel's tools."""
    return f"{os.uname().machine}-linux-gnu-"


def get_program_compiler(architecture: Architecture) -> str:
    """CC for a guest's programs. Debian 12's cross compilers lack C23, so clang cross-compiles."""
    root = get_sysroot(architecture)
    if architecture.debian == get_host_architecture():
        # Without -B, the compiler would link the host's C library before the sysroot's.
        libraries = root / "usr/lib" / architecture.triplet
        return f"gcc --sysroot={root} -B{libraries} -Wl,-rpath-link,{libraries}"
    require_packages("cross")
    return (
        f"clang-22 --no-default-config --target={architecture.triplet} --sysroot={root}"
        " -fuse-ld=lld -Wno-unused-command-line-argument"
    )


def get_sysroot(architecture: Architecture) -> Path:
    def populate(root: Path) -> None:
        archive = Archive(USERLAND_SUITES, architecture.debian)
        archive.unpack_packages(archive.resolve_dependencies(_USERLAND), root)
        for name in ("bin", "lib", "lib64"):
            (root / name).symlink_to(f"usr/{name}")

    name = architecture.debian
    return cache.get_or_create_entry(
        f"userland-{name}", _USERLAND, f"fetching the {name} userland", populate
    )


def _get_library_directories(root: Path, architecture: Architecture) -> list[Path]:
    return [root / lib / architecture.triplet for lib in ("lib", "usr/lib")]


def is_elf(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"


def find_libraries(programs: Iterable[Path], architecture: Architecture) -> dict[str, Path]:
    """The loader and the shared libraries that programs need, by their paths in the guest."""
    root = get_sysroot(architecture)
    found: dict[str, Path] = {}
    pending = [p for p in programs if is_elf(p)]
    while pending:
        headers = run_command("readelf", "--wide", "--dynamic", "--program-headers", *pending)
        needed = {
            loader.lstrip("/"): root / loader.lstrip("/")
            for loader in re.findall(r"program interpreter: (\S+)\]", headers)
        }
        for name in re.findall(r"Shared library: \[(\S+)\]", headers):
            for directory in _get_library_directories(root, architecture):
                if (directory / name).exists():
                    needed[f"lib/{name}"] = directory / name
        new = {k: v for k, v in needed.items() if k not in found and v.exists()}
        found |= new
        pending = list(new.values())
    return found


def _fetch_latest_compiler() -> Path:
    """The newest kernel's own compiler, made to run on an older host without a chroot."""

    def populate(root: Path) -> None:
        archive = Archive(LATEST, AMD64.debian)
        archive.unpack_packages(archive.resolve_dependencies(packages), root)
        (root / "lib").symlink_to("usr/lib")
        _relocate_programs([*root.glob("usr/bin/*"), *root.glob("usr/libexec/gcc/**/*")], root)

    if get_host_architecture() != AMD64.debian:
        raise GuestError("the x86-latest target needs an x86-64 host")
    packages = ("gcc", "libelf1t64", "libssl3t64", "libdw1t64")
    return cache.get_or_create_entry(
        "compiler-latest", packages, "fetching the newest kernel's compiler", populate
    )


def get_latest_prefix() -> str:
    return str(_fetch_latest_compiler() / "usr/bin" / get_cross_prefix(AMD64))


def use_latest_libraries(directory: Path, pattern: str) -> None:
    """Make programs from the newest suite run with that suite's libraries."""
    _relocate_programs(directory.glob(pattern), _fetch_latest_compiler())


def _relocate_programs(files: Iterable[Path], root: Path) -> None:
    require_packages("relocate")
    lib = root / "usr/lib" / AMD64.triplet
    for file in files:
        if file.is_symlink() or not file.is_file() or not is_elf(file):
            continue
        if "program interpreter" in run_command("readelf", "--program-headers", file):
            # DT_RPATH, unlike DT_RUNPATH, also serves the libraries' own dependencies.
            run_command("patchelf", "--force-rpath", "--set-rpath", lib, file)
            run_command("patchelf", "--set-interpreter", lib / "ld-linux-x86-64.so.2", file)
