# SPDX-License-Identifier: GPL-2.0-or-later
"""The machines that macvm can boot."""

from dataclasses import dataclass, replace

from .debian import LATEST, STABLE


@dataclass(frozen=True)
class Architecture:
    debian: str
    kernel: str
    triplet: str
    image: str
    qemu: str
    machine: str
    emulated_cpu: str
    console: str


# The older "pc" machine computes its interrupt routing in an AML loop, which takes debug seconds.
# Only some QEMUs emulate SHA-NI, and the drivers should not depend on which one runs.
# With five-level paging, an interrupt early in the boot can make KASAN report a wild access.
AMD64 = Architecture(
    "amd64", "x86", "x86_64-linux-gnu", "arch/x86/boot/bzImage",
    "qemu-system-x86_64", "q35", "max,sha-ni=off,la57=off", "ttyS0",
)  # fmt: skip
ARM64 = Architecture(
    "arm64", "arm64", "aarch64-linux-gnu", "arch/arm64/boot/Image",
    "qemu-system-aarch64", "virt,gic-version=max", "max,pauth-impdef=on", "ttyAMA0",
)  # fmt: skip
ARMHF = Architecture(
    "armhf", "arm", "arm-linux-gnueabihf", "arch/arm/boot/zImage",
    "qemu-system-arm", "virt,highmem=off", "max", "ttyAMA0",
)  # fmt: skip


@dataclass(frozen=True)
class Target:
    """A kernel is Debian's own build of `flavour`, or is built from `source` with `configs`."""

    architecture: Architecture
    suites: tuple[str, ...]
    flavour: str = ""
    source: str = ""
    configs: tuple[str, ...] = ()

    @property
    def uml(self) -> bool:
        return "uml" in self.configs


TARGETS = {
    "x86": Target(AMD64, STABLE, flavour="6.12-amd64"),
    "x86-6.1": Target(AMD64, STABLE, flavour="amd64"),
    "x86-latest": Target(AMD64, LATEST, flavour="amd64"),
    "arm64": Target(ARM64, STABLE, flavour="6.12-arm64"),
    "armhf": Target(ARMHF, STABLE, flavour="6.12-armmp"),
    "uml": Target(
        AMD64, LATEST, source="linux-source", configs=("base", "full", "uml", "uml-full")
    ),
    "debug": Target(AMD64, STABLE, source="linux-source-6.12", configs=("base", "full", "debug")),
}
# Enough for the survey, and quicker to build than uml. Without an IP stack, it runs no selftests.
MINIMAL_TARGET = "uml-minimal"
ALL_TARGETS = TARGETS | {
    MINIMAL_TARGET: replace(TARGETS["uml"], configs=("base", "uml", MINIMAL_TARGET))
}
