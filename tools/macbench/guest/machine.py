# SPDX-License-Identifier: GPL-2.0-or-later
"""The command line that starts a guest, under QEMU or as User-Mode Linux."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from .debian import get_host_architecture
from .kernels import Kernel
from .targets import AMD64, Architecture

CHANNELS = ("stdout", "stderr", "files", "status")
MAX_CPUS = 64


@dataclass(frozen=True)
class Machine:
    cpus: int = 2
    memory_mib: int = 2048
    smt: bool = False
    icount: bool = False
    append: str = ""
    share: Path | None = None
    ssh_port: int | None = None
    masked_features: tuple[str, ...] = ()


def is_kvm_usable(architecture: Architecture) -> bool:
    """Some sandboxes have a /dev/kvm that opens, on a CPU that cannot run a guest."""
    if (
        not os.access("/dev/kvm", os.R_OK | os.W_OK)
        or architecture.debian != get_host_architecture()
    ):
        return False
    return architecture != AMD64 or bool(
        re.search(r"\b(vmx|svm)\b", Path("/proc/cpuinfo").read_text())
    )


def _get_kernel_arguments(kernel: Kernel, machine: Machine) -> list[str]:
    # The console gets warnings and worse. Printing more would disturb the measurements.
    arguments = ["loglevel=5", "panic=-1", "oops=panic", "printk.devkmsg=on"]
    if kernel.trusted:
        arguments.append("cryptomgr.notests=1")
    # The kernel passes unknown parameters to init, as its environment.
    if machine.share:
        arguments.append("macvm_share=yes")
    if machine.ssh_port:
        arguments.append("macvm_network=yes")
    return arguments + machine.append.split()


def _build_uml_command(
    kernel: Kernel, machine: Machine, directory: Path, initramfs: Path
) -> list[str]:
    mask = [f"clearcpuid={','.join(machine.masked_features)}"] if machine.masked_features else []
    return [
        str(kernel.image), f"mem={machine.memory_mib}M", f"ncpus={machine.cpus}", "seccomp=on",
        f"initrd={initramfs}", f"uml_dir={directory}", f"hostfs={directory}",
        "con=null", "con0=fd:0,fd:1", *mask,
        *_get_kernel_arguments(kernel, machine),
    ]  # fmt: skip


def _get_cpu_model(architecture: Architecture, platform: str, smt: bool) -> str:
    if platform == "kvm":
        return "host,topoext=on" if smt and architecture == AMD64 else "host"
    if smt and architecture == AMD64:
        # An emulated AMD has no siblings, and some drivers reject an Intel of the default family.
        return f"{architecture.emulated_cpu},vendor=GenuineIntel,family=6,model=60"
    return architecture.emulated_cpu


def _build_qemu_command(kernel: Kernel, machine: Machine, initramfs: Path) -> list[str]:
    architecture = kernel.architecture
    if machine.icount:
        platform, accelerator = "icount", ["-accel", "tcg", "-icount", "shift=0,sleep=off"]
    elif is_kvm_usable(architecture):
        platform, accelerator = "kvm", ["-accel", "kvm"]
    else:
        platform, accelerator = "emulated", ["-accel", "tcg"]
    threads = 2 if machine.smt else 1
    arguments = [f"console={architecture.console}", f"macbench_platform={platform}"]
    deferred_smp = []
    if architecture == AMD64:
        # On a busy host, an emulated timer fails the kernel's checks of it.
        arguments += ["no_timer_check", "tsc=reliable"]
        # The guest's own calibration is sometimes a fifth off.
        arguments += ["tsc_early_khz=1000000"] if machine.icount else []
        # Code patching is unsafe on several emulated CPUs until init has loaded macvm_int3.
        if platform == "emulated" and machine.cpus > 1:
            limits = re.findall(r"\bmaxcpus=(\d+)", machine.append) or [machine.cpus]
            deferred_smp += ["maxcpus=1", "noreplace-smp", f"macvm_cpus={limits[-1]}"]
    mask = "".join(f",{name.replace('_', '-')}=off" for name in machine.masked_features)
    command = [
        architecture.qemu, "-nodefaults", "-no-user-config", "-no-reboot", "-display", "none",
        "-machine", architecture.machine, *accelerator,
        "-cpu", _get_cpu_model(architecture, platform, machine.smt) + mask,
        "-smp", f"{machine.cpus},sockets=1,cores={machine.cpus // threads},threads={threads}",
        "-m", str(machine.memory_mib), "-kernel", str(kernel.image), "-initrd", str(initramfs),
        "-append", " ".join(arguments + _get_kernel_arguments(kernel, machine) + deferred_smp),
        "-chardev", "stdio,id=console,signal=off", "-serial", "chardev:console",
        "-object", "cryptodev-backend-builtin,id=crypto",
        "-device", "virtio-crypto-pci,cryptodev=crypto",
        # Without ioeventfd a write has reached the host's file by the time it returns.
        "-device", "virtio-serial-pci,ioeventfd=off,max_ports=8",
    ]  # fmt: skip
    for name in CHANNELS:
        command += ["-chardev", f"file,id={name},path={name},append=on"]
        command += ["-device", f"virtserialport,chardev={name},name={name}"]
    if machine.share:
        command += ["-virtfs", "local,path=share,mount_tag=share,security_model=none,readonly=on,"
                    "multidevs=remap"]  # fmt: skip
    if machine.ssh_port:
        # With restrict=on the guest can reach nothing, not even the host.
        command += [
            "-netdev",
            f"user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:{machine.ssh_port}-:22",
        ]
        command += ["-device", "virtio-net-pci,netdev=net,romfile="]
    return command


def build_command_line(
    kernel: Kernel, machine: Machine, directory: Path, initramfs: Path
) -> list[str]:
    """To be run in the directory, where the channels' files are."""
    if kernel.uml:
        return _build_uml_command(kernel, machine, directory, initramfs)
    return _build_qemu_command(kernel, machine, initramfs)


def choose_memory_directory(machine: Machine, fallback: Path) -> Path:
    """Where UML keeps its memory: in RAM, unless a container has a small or noexec /dev/shm."""
    shm = Path("/dev/shm")
    if not os.access(shm, os.W_OK) or os.statvfs(shm).f_flag & os.ST_NOEXEC:
        return fallback
    return shm if shutil.disk_usage(shm).free >= machine.memory_mib << 20 else fallback
