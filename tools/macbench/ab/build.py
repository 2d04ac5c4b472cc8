# SPDX-License-Identifier: GPL-2.0-or-later
"""Building a source incrementally in the cache, and keeping each finished kernel.

A platform has one source directory and one build directory, which all trees and revisions share.
"""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from macbench.guest import cache, initramfs, kernel_build, kernels, product, toolchain
from macbench.guest.host import PACKAGE, print_message, require_packages, run_command
from macbench.guest.kernels import Kernel
from macbench.guest.targets import TARGETS, Architecture

from . import source as sources
from .source import Source

_QEMU_FRAGMENT = Path(__file__).with_name("qemu.config")
_ALIGNMENT_PATCH = Path(__file__).with_name("uml-alignment.patch")
_SIMD_KCONFIG = "arch/x86/um/Kconfig.simd"
# With these, equal code gives equal files.
_REPRODUCIBLE_BUILD = ("KBUILD_BUILD_VERSION=1", "KBUILD_BUILD_TIMESTAMP=2000-01-01")
_MAX_KEPT_KERNELS = 32


@dataclass(frozen=True)
class Platform:
    architecture: Architecture
    uml: bool
    user_fragments: tuple[Path, ...] = ()

    @property
    def name(self) -> str:
        return "uml" if self.uml else self.architecture.kernel

    @property
    def configs(self) -> Sequence[str]:
        return TARGETS["uml"].configs if self.uml else ("base", "full")

    @property
    def extra_fragments(self) -> Sequence[Path]:
        return self.user_fragments if self.uml else (_QEMU_FRAGMENT, *self.user_fragments)


def _adapt_source(source: Source, platform: Platform) -> Source:
    if not platform.uml:
        return source
    if _SIMD_KCONFIG not in source.index:
        source = sources.apply_patch(source, kernel_build.SIMD_PATCH)
    return sources.apply_patch(source, _ALIGNMENT_PATCH)


def _copy_uml_build(tree: Path, build: Path) -> None:
    """Copy the kernel that macvm has built, with the new paths in kbuild's saved commands."""
    seed_tree, seed_build = kernels.get_simd_source(), kernels.get_kernel("uml").build

    def copy_file(source: str, destination: str) -> None:
        if source.endswith((".cmd", "/Makefile")):
            content = Path(source).read_bytes().replace(bytes(seed_tree), bytes(tree))
            Path(destination).write_bytes(content.replace(bytes(seed_build), bytes(build)))
            shutil.copystat(source, destination)
        else:
            shutil.copy2(source, destination)

    ignore = shutil.ignore_patterns("source")
    shutil.copytree(seed_build, build, symlinks=True, ignore=ignore, copy_function=copy_file)


def _get_workspace(platform: Platform) -> Path:
    def populate(workspace: Path) -> None:
        tree = workspace / "linux"
        if kernels.is_built("uml"):
            run_command("cp", "--archive", "--link", kernels.get_simd_source(), tree)
            sources.save_index(sources.load_uml_source().index, tree)
            if platform.uml:
                _copy_uml_build(tree, workspace / "build")

    activity = f"preparing the {platform.name} build directory"
    return cache.get_or_create_entry(f"ab-{platform.name}", (), activity, populate)


def _describe_kernel(platform: Platform) -> Kernel:
    """The kernel in the platform's build directory, whatever its source was."""
    architecture, build = platform.architecture, _get_workspace(platform) / "build"
    image = build / ("linux" if platform.uml else architecture.image)
    variables = kernels.get_make_variables(architecture, platform.uml)
    name = f"ab-{platform.name}"
    return Kernel(name, architecture, image, build, build, variables, platform.uml, trusted=False)


def _get_settings(platform: Platform) -> object:
    extra_settings = [fragment.read_bytes() for fragment in platform.extra_fragments]
    compiler = toolchain.get_cross_prefix(platform.architecture) + "gcc"
    versions = run_command(compiler, "--version")
    return kernel_build.read_settings(platform.configs), extra_settings, versions


def _report_ignored_settings(source: Source, platform: Platform, build: Path) -> None:
    actual = (build / ".config").read_text().splitlines()
    for fragment in platform.user_fragments:
        for line in fragment.read_text(errors="replace").splitlines():
            if line.startswith("CONFIG_") and not line.endswith("=n") and line not in actual:
                print_message(f"{fragment}: Kconfig did not accept {line} for {source.name}")


def _compile_source(source: Source, platform: Platform, kernel: Kernel) -> None:
    tree, variables = kernel.build.with_name("linux"), kernel.make_variables

    # Starts from tinyconfig, so that the options do not depend on the previous revision's.
    def configure() -> None:
        kernel_build.configure_kernel(
            tree, kernel.build, platform.configs, variables, platform.extra_fragments
        )

    sources.synchronize_directory(source, tree)
    kconfig = sorted(item for item in source.index.items() if "config" in item[0].lower())
    kernel.build.mkdir(exist_ok=True)
    cache.update_if_stale(
        kernel.build, cache.compute_digest(kconfig, _get_settings(platform)), configure
    )
    _report_ignored_settings(source, platform, kernel.build)
    kernel_build.compile_kernel(
        kernel.build, *variables, *_REPRODUCIBLE_BUILD, kernel.image.name, "modules"
    )
    # The image's timestamp invalidates macbench's modules, which a header alone can change.
    kernel.image.touch()


def _compute_code_digest(kernel: Kernel) -> str:
    digest = hashlib.sha256(kernel.image.read_bytes())
    for name in (kernel.build / "modules.order").read_text().split():
        digest.update((kernel.build / name).with_suffix(".ko").read_bytes())
    return digest.hexdigest()


def _remove_oldest_kernels() -> None:
    entries = [path for path in cache.ROOT.glob("ab-kernel-*") if path.is_dir()]
    for entry in sorted(entries, key=lambda path: path.stat().st_mtime)[:-_MAX_KEPT_KERNELS]:
        (entry / ".complete").unlink(missing_ok=True)
        shutil.rmtree(entry, ignore_errors=True)


def build_kernel(source: Source, platform: Platform) -> Kernel:
    """Return a kernel that later builds do not affect."""
    require_packages("kernel")
    source, kernel = _adapt_source(source, platform), _describe_kernel(platform)

    def populate(entry: Path) -> None:
        with cache.hold_lock(kernel.build, f"building a {platform.name} kernel"):
            _remove_oldest_kernels()
            _compile_source(source, platform, kernel)
            initramfs.write_system_archive(kernel, entry / "root.cpio")
            shutil.copy(kernel.image, entry / "image")
            (entry / "digest").write_text(_compute_code_digest(kernel))

    macbench_files = [
        *product.list_module_sources(),
        *product.list_program_sources(),
        *PACKAGE.glob("*.py"),
        PACKAGE / "rootfs/init",
    ]
    recipe = (
        platform.name,
        sorted(source.index.items()),
        _get_settings(platform),
        cache.compute_fingerprint(macbench_files),
    )
    activity = f"building {source.name} for {platform.name}"
    entry = cache.get_or_create_entry("ab-kernel", recipe, activity, populate)
    entry.touch()
    return replace(kernel, image=entry / "image", system_archive=entry / "root.cpio")


def have_equal_code(old: Kernel, new: Kernel) -> bool:
    """Whether two results of build_kernel() have the same image and modules."""
    return len({kernel.image.with_name("digest").read_text() for kernel in (old, new)}) == 1
