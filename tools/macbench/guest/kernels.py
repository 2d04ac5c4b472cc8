# SPDX-License-Identifier: GPL-2.0-or-later
"""Getting a target's kernel: unpacked from Debian, built from source, or the developer's own."""

import re
import struct
from dataclasses import dataclass
from pathlib import Path

from . import cache, kernel_build, toolchain
from .debian import LATEST, Archive, get_host_architecture
from .host import GuestError, print_message, require_packages, run_command
from .targets import ALL_TARGETS, AMD64, ARM64, ARMHF, TARGETS, Architecture, Target

# The options that the guest's init requires.
_BUILT_IN = ("BLK_DEV_INITRD", "DEVTMPFS", "BINFMT_SCRIPT", "MODULES", "PROC_FS", "SYSFS", "TMPFS")
_FOR_QEMU = ("VIRTIO_PCI", "VIRTIO_CONSOLE")
_FOR_UML = ("HOSTFS",)


@dataclass(frozen=True)
class Kernel:
    name: str
    architecture: Architecture
    image: Path
    build: Path  # what `make -C` takes for an external module
    modules: Path  # holds modules.order and the files that it lists
    make_variables: tuple[str, ...]
    uml: bool = False
    trusted: bool = True  # its drivers are known to pass their self-tests
    grafted: bool = False  # it has macbench's modules already, from tools/graft
    system_archive: Path | None = None  # its finished root file system, which replaces `build`

    @property
    def release(self) -> str:
        return (self.build / "include/generated/utsrelease.h").read_text().split('"')[1]


def get_kernel(name: str) -> Kernel:
    target = ALL_TARGETS[name]
    return _unpack_kernel(name, target) if target.flavour else _build_kernel(name, target)


def get_make_variables(architecture: Architecture, uml: bool) -> tuple[str, ...]:
    prefix = toolchain.get_cross_prefix(architecture)
    return (
        f"ARCH={'um' if uml else architecture.kernel}",
        f"CROSS_COMPILE={prefix}",
        f"HOSTCC={toolchain.get_host_prefix()}gcc",
    )


def _unpack_kernel(name: str, target: Target) -> Kernel:
    def populate(root: Path) -> None:
        archive = Archive(target.suites, target.architecture.debian)
        packages = archive.find_matching_dependencies(
            f"linux-headers-{target.flavour}", r"linux-(headers|kbuild)"
        )
        packages |= archive.find_matching_dependencies(
            f"linux-image-{target.flavour}", r"linux-(image|binary|modules|base-)"
        )
        host_tools = {p for p in packages if p.startswith("linux-kbuild")}
        archive.unpack_packages(packages - host_tools, root)
        Archive(target.suites, get_host_architecture()).unpack_packages(host_tools, root)
        for makefile in root.glob("usr/src/linux-headers-*/Makefile"):
            makefile.write_text(
                re.sub(r"(?<=[ =])/usr/src/", f"{root}/usr/src/", makefile.read_text())
            )
        if target.suites == LATEST:
            toolchain.use_latest_libraries(root / "usr/lib", "linux-kbuild-*/**/*")

    root = cache.get_or_create_entry(
        f"kernel-{name}", target.flavour, f"fetching the {name} kernel", populate
    )
    build = next(root.glob("usr/src/linux-headers-*/Module.symvers")).parent
    prefix = (
        toolchain.get_latest_prefix()
        if target.suites == LATEST
        else toolchain.get_cross_prefix(target.architecture)
    )
    variables = (
        f"ARCH={target.architecture.kernel}",
        f"CROSS_COMPILE={prefix}",
        f"CC={prefix}gcc",
        f"LD={prefix}ld",
        "CONFIG_DEBUG_INFO_BTF_MODULES=",
        "CONFIG_PAHOLE_VERSION=0",
    )
    image = next(
        p for pattern in ("boot/vmlinuz-*", "usr/lib/modules/*/vmlinuz") for p in root.glob(pattern)
    )
    modules = next(
        p for lib in ("lib", "usr/lib") for p in root.glob(f"{lib}/modules/*/modules.order")
    )
    if target.architecture == AMD64:
        image = _decompress_image(name, image)
    return Kernel(name, target.architecture, image, build, modules.parent, variables)


def _decompress_image(name: str, bzimage: Path) -> Path:
    """The kernel inside a bzImage. QEMU boots it through PVH, a second sooner under emulation."""

    def populate(directory: Path) -> None:
        # The boot protocol's setup_sects, payload_offset and payload_length.
        image = bzimage.read_bytes()
        offset, length = struct.unpack_from("<II", image, 0x248)
        start = (image[0x1F1] + 1) * 512 + offset
        # The payload ends with its uncompressed size. zstd also reads the xz of older kernels.
        (directory / "payload").write_bytes(image[start : start + length - 4])
        run_command("zstd", "--decompress", "--rm", "payload", "-o", "vmlinux", cwd=directory)

    recipe = cache.compute_fingerprint([bzimage])
    return (
        cache.get_or_create_entry(f"image-{name}", recipe, f"unpacking the {name} kernel", populate)
        / "vmlinux"
    )


def get_source_tree(name: str) -> Path:
    """The source tree of a target that is built here."""
    target = TARGETS[name]

    def populate(root: Path) -> None:
        archive = Archive(target.suites, get_host_architecture())
        archive.unpack_packages(
            archive.find_matching_dependencies(target.source, "linux-source"), root / "package"
        )
        tarball = next(root.glob("package/usr/src/linux-source-*.tar.xz"))
        tree = cache.create_empty_directory(root / "linux")
        run_command("tar", "-x", "-I", "xz -T0", "-f", tarball, "-C", tree,
            "--strip-components=1", "--no-same-owner", "--exclude=drivers/gpu/drm/amd/include",
            "--exclude=arch/*/boot/dts")  # fmt: skip
        cache.create_empty_directory(root / "package")

    return (
        cache.get_or_create_entry(
            f"source-{name}", target.source, f"fetching the {name} kernel's source", populate
        )
        / "linux"
    )


def get_simd_source() -> Path:
    """The source of the uml target with the SIMD patch, as hard links to the unpatched tree."""
    unpatched = get_source_tree("uml")

    def populate(root: Path) -> None:
        run_command("cp", "--archive", "--link", unpatched, root / "linux")
        kernel_build.apply_patch(kernel_build.SIMD_PATCH, root / "linux")

    recipe = (
        kernel_build.SIMD_PATCH.read_text(),
        cache.compute_fingerprint([unpatched / "Makefile"]),
    )
    return (
        cache.get_or_create_entry("source-uml-simd", recipe, "adding SIMD to UML", populate)
        / "linux"
    )


def _get_recipe(target: Target) -> object:
    settings = kernel_build.read_settings(target.configs)
    return (settings, kernel_build.SIMD_PATCH.read_text()) if target.uml else settings


def is_built(name: str) -> bool:
    return cache.has_entry(f"kernel-{name}", _get_recipe(ALL_TARGETS[name]))


def _build_kernel(name: str, target: Target) -> Kernel:
    uml = target.uml
    variables = get_make_variables(target.architecture, uml)

    def populate(build: Path) -> None:
        require_packages("kernel")
        tree = get_simd_source() if uml else get_source_tree(name)
        kernel_build.configure_kernel(tree, build, target.configs, variables)
        kernel_build.compile_kernel(build, *variables)

    recipe = _get_recipe(target)
    build = cache.get_or_create_entry(
        f"kernel-{name}", recipe, f"building the {name} kernel, once", populate, resume=True
    )
    image = build / ("linux" if uml else target.architecture.image)
    return Kernel(name, target.architecture, image, build, build, variables, uml)


def load_from_tree(build: Path) -> Kernel:
    """A kernel that the developer has built. Their tree is only read."""
    build = build.resolve()
    if not (build / "Module.symvers").exists() or not (build / "modules.order").exists():
        raise GuestError(f"{build} contains no built kernel with modules: run make there first")
    enabled = kernel_build.read_enabled_options(build)
    uml = "UML" in enabled
    architectures = {"X86_64": AMD64, "ARM64": ARM64, "ARM": ARMHF}
    architecture = next((a for symbol, a in architectures.items() if symbol in enabled), None)
    if not architecture:
        raise GuestError(f"{build} is not built for x86-64, arm64, arm or 64-bit UML")
    missing = [s for s in _BUILT_IN if enabled.get(s) != "y"]
    missing += [s for s in (_FOR_UML if uml else _FOR_QEMU) if s not in enabled]
    if missing:
        raise GuestError(
            f"the kernel in {build} needs " + " ".join(f"CONFIG_{s}=y" for s in missing)
        )
    image = build / ("linux" if uml else architecture.image)
    if not image.exists():
        raise GuestError(f"{image} is missing: run make in {build} first")
    if uml and kernel_build.SIMD_OPTION not in enabled:
        print_message(
            f"{build} has portable crypto code only; {kernel_build.SIMD_PATCH} adds x86's SIMD"
        )
    variables = get_make_variables(architecture, uml) + (
        ("LLVM=1",) if "CC_IS_CLANG" in enabled else ()
    )
    return Kernel(
        f"tree-{cache.compute_digest(build)}",
        architecture,
        image,
        build,
        build,
        variables,
        uml,
        trusted=False,
        grafted="MACBENCH" in enabled,
    )
