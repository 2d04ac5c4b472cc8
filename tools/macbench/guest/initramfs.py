# SPDX-License-Identifier: GPL-2.0-or-later
"""The guest's root file system: a part that changes with the build, and a part for each run."""

import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from . import cache, drivers, product, toolchain
from .host import CHECKOUT, PACKAGE, run_command
from .kernels import Kernel

_PRODUCT_MODULES = ("macbench_algs", "macbench")


def _copy_files(root: Path, files: Mapping[str, Path]) -> None:
    for name, source in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, root / name, dirs_exist_ok=True)
        else:
            shutil.copy(source, root / name)


def _create_archive(root: Path, archive: Path) -> None:
    # Whatever the host's umask is, `nobody` can read the guest's files.
    run_command("chmod", "-R", "u+w,a+rX", root)
    names = "".join(f"{p.relative_to(root)}\0" for p in sorted(root.rglob("*")))
    run_command("cpio", "--create", "--null", "--format=newc", "--owner=0:0", "--force-local",
        "--file", archive, cwd=root, stdin=names)  # fmt: skip


def _format_shell_variables(**values: str) -> str:
    return "".join(f"{name}={shlex.quote(value)}\n" for name, value in values.items())


def _get_vectors_path() -> Path:
    return Path(os.environ.get("MACBENCH_VECTORS", CHECKOUT.parent / "shared/vectors/public.jsonl"))


def write_system_archive(kernel: Kernel, destination: Path) -> None:
    """Write the part that all runs share: the modules, the programs and their libraries."""
    if kernel.system_archive:
        shutil.copyfile(kernel.system_archive, destination)
        return
    directory = cache.get_build_directory(f"root-{kernel.name}")
    userland = toolchain.get_sysroot(kernel.architecture)
    modules = f"lib/modules/{kernel.release}"

    with cache.hold_lock(directory):
        built_modules = [] if kernel.grafted else product.build_modules(kernel)
        programs = product.build_programs(kernel.architecture)
        programs |= {"bin/busybox": userland / "bin/busybox", "usr/bin/jq": userland / "usr/bin/jq"}
        files = {"": PACKAGE / "rootfs", modules: drivers.collect_modules(kernel), **programs}
        files |= {f"{modules}/extra/{module.name}": module for module in built_modules}

        def update() -> None:
            root = cache.create_empty_directory(directory / "root")
            _copy_files(
                root, files | toolchain.find_libraries(programs.values(), kernel.architecture)
            )
            run_command("depmod", "--basedir", root, kernel.release)
            names = {
                key: " ".join(value) for key, value in drivers.get_boot_modules(kernel).items()
            }
            built = [m for m in _PRODUCT_MODULES if m in {ko.stem for ko in root.rglob("*.ko")}]
            (root / "etc/modules.sh").write_text(
                _format_shell_variables(**names, product=" ".join(built))
            )
            _create_archive(root, directory / "root.cpio")
            shutil.rmtree(root)

        recipe = [*PACKAGE.glob("*.py"), *(PACKAGE / "rootfs").rglob("*")]
        cache.update_if_stale(
            directory, cache.compute_fingerprint([*files.values(), *recipe]), update
        )
        shutil.copyfile(directory / "root.cpio", destination)


def build_initramfs(
    kernel: Kernel,
    directory: Path,
    command: Sequence[str],
    copies: Sequence[Path],
    flags: Mapping[str, bool],
) -> Path:
    """Build what is stale, and write one run's initramfs into its directory."""
    initramfs, root = directory / "initramfs", directory / "root"
    write_system_archive(kernel, initramfs)

    _copy_files(root, {f"work/{file.name}": file for file in copies})
    programs = [f for f in root.rglob("*") if f.is_file() and os.access(f, os.X_OK)]
    _copy_files(root, toolchain.find_libraries(programs, kernel.architecture))
    if _get_vectors_path().is_file():
        _copy_files(root, {"usr/share/vectors.jsonl": _get_vectors_path()})
    (root / "etc").mkdir(parents=True)
    settings = _format_shell_variables(**{name: "yes" if on else "" for name, on in flags.items()})
    script = f"{settings}set -- {shlex.join(command)}\n"
    (root / "etc/job.sh").write_bytes(os.fsencode(script))
    _create_archive(root, directory / "job.cpio")
    # The kernel unpacks one archive after another.
    with initramfs.open("ab") as combined, (directory / "job.cpio").open("rb") as job:
        shutil.copyfileobj(job, combined)
    return initramfs
