# SPDX-License-Identifier: GPL-2.0-or-later
"""A Debian installation without macbench, which a guest uses as a chroot."""

from pathlib import Path

from macbench.guest import cache, debian
from macbench.guest.host import require_packages, run_command

PACKAGES = (
    "dkms", "gcc", "clang-22", "make", "libc6-dev", "libelf1", "pkgconf", "kmod", "openssh-server",
    "ansible-core", "libjansson-dev", "libinih-dev", "libnl-genl-3-dev", "libnl-route-3-dev",
    "libnl-xfrm-3-dev", "libbpf-dev", "libmbedtls-dev",
)  # fmt: skip
CHROOT_SCRIPT = Path(__file__).with_name("enter-debian.sh")


def install_system():
    def populate(directory):
        require_packages("system")
        suite = debian.STABLE[0]
        (directory / "apt.conf").write_text(debian.read_host_apt_settings())
        # Unpacking an archive makes the files belong to this user, even without privilege.
        run_command("mmdebstrap", "--variant=apt", f"--include={','.join(PACKAGES)}",
            "--dpkgopt=path-exclude=/usr/share/locale/*", "--dpkgopt=force-unsafe-io",
            f"--aptopt={directory}/apt.conf",
            suite, directory / "root.tar", debian.find_mirror(suite))  # fmt: skip
        run_command(
            "tar", "-x", "--no-same-owner", "--exclude=./dev/*", "-f", "root.tar", cwd=directory
        )
        (directory / "root.tar").unlink()
        (directory / "usr/lib/modules").mkdir(exist_ok=True)

    return cache.get_or_create_entry(
        "system", PACKAGES, "installing a Debian system for guests", populate
    )


def get_macvm_arguments(*command, writable=()):
    """The last of macvm's arguments, to run a command in that system."""
    return [
        "--share", cache.ROOT, "--copy", CHROOT_SCRIPT, "--",
        "sh", CHROOT_SCRIPT.name, install_system().name, cache.ROOT, " ".join(writable), *command,
    ]  # fmt: skip
