# SPDX-License-Identifier: GPL-2.0-or-later
"""Choosing which of a kernel's own modules a guest gets, and which it loads at boot."""

import lzma
import re
import shutil
from pathlib import Path

from . import cache, toolchain
from .host import print_message, run_command
from .kernels import Kernel

# By path in the kernel tree. Whatever these depend on is included too.
_ACCELERATED = r"arch/\w+/crypto/"
_BOOT = r".*/(virtio_pci|virtio_console)$"
_AVAILABLE = (
    rf"{_ACCELERATED}|{_BOOT}|crypto/(?!async_tx)|lib/crypto/|drivers/crypto/virtio/|net/xfrm/"
    r"|lib/kunit/"
    r"|net/key/|net/tls/|net/ipv[46]/(ah|esp)[46]|net/sched/sch_netem|drivers/net/(veth|dummy)$"
    r"|drivers/cpufreq/cpufreq_|drivers/net/virtio_net$|fs/9p/|net/9p/9pnet_virtio"
)
# Accelerated, but of no use to a MAC or an AEAD, and each costs boot time.
_IRRELEVANT = r".*/(curve25519|nhpoly1305|crct10dif)"


def _get_module_name(path: str) -> str:
    return Path(path).name.replace("-", "_")


def _list_modules(kernel: Kernel) -> list[str]:
    order = (kernel.modules / "modules.order").read_text().split()
    return [re.sub(r"^kernel/|\.k?o$", "", line) for line in order]


def _find_module_file(kernel: Kernel, path: str) -> Path:
    packaged = kernel.modules / "kernel" / path
    candidates = (Path(f"{packaged}.ko.xz"), Path(f"{packaged}.ko"))
    return next((c for c in candidates if c.exists()), kernel.modules / f"{path}.ko")


def _select_modules(kernel: Kernel) -> list[str]:
    # Debian lists modules that it does not ship.
    return [
        p
        for p in _list_modules(kernel)
        if re.match(_AVAILABLE, p) and _find_module_file(kernel, p).exists()
    ]


def get_boot_modules(kernel: Kernel) -> dict[str, list[str]]:
    """The names of the modules that init loads, by what it loads them for."""
    paths = [p for p in _select_modules(kernel) if not re.match(_IRRELEVANT, p)]
    return {
        "boot": [_get_module_name(p) for p in paths if re.match(_BOOT, p)],
        "accelerated": [_get_module_name(p) for p in paths if re.match(_ACCELERATED, p)],
    }


def _install_module(kernel: Kernel, path: str, directory: Path) -> Path:
    source, copy = _find_module_file(kernel, path), directory / "kernel" / f"{path}.ko"
    copy.parent.mkdir(parents=True, exist_ok=True)
    content = source.read_bytes()
    copy.write_bytes(lzma.decompress(content) if source.suffix == ".xz" else content)
    # Checking a module's signature and BTF takes most of its loading time under emulation.
    objcopy = toolchain.get_cross_prefix(kernel.architecture) + "objcopy"
    run_command(
        objcopy, "--strip-debug", "--remove-section=.BTF", "--remove-section=.BTF.base", copy
    )
    return copy


def collect_modules(kernel: Kernel) -> Path:
    """A directory in the form of /lib/modules/RELEASE, not yet indexed. The caller locks."""
    selected = _select_modules(kernel)
    directory = cache.get_build_directory(f"drivers-{kernel.name}")

    def update() -> None:
        print_message(f"collecting the modules of {kernel.release}")
        cache.create_empty_directory(directory)
        by_name = {_get_module_name(p): p for p in _list_modules(kernel)}
        pending, installed = set(selected), set[str]()
        while pending:
            copies = [_install_module(kernel, path, directory) for path in pending]
            installed |= pending
            depends = run_command("modinfo", "--field=depends", *copies).replace(",", " ").split()
            pending = {by_name[_get_module_name(name)] for name in depends} - installed
        for index in kernel.modules.glob("modules.builtin*"):
            shutil.copy(index, directory)
        (directory / "modules.order").write_text(
            "".join(f"kernel/{p}.ko\n" for p in sorted(installed))
        )

    state = cache.compute_fingerprint(
        [Path(__file__), kernel.image, *(_find_module_file(kernel, p) for p in selected)]
    )
    cache.update_if_stale(directory, state, update)
    return directory
