# SPDX-License-Identifier: GPL-2.0-or-later
"""Unpacking Debian packages of any suite and architecture, without installing them."""

import functools
import os
import re
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from . import cache
from .host import GuestError, require_packages, run_command

STABLE = ("bookworm", "bookworm-security")
LATEST = ("trixie", "trixie-backports")
USERLAND_SUITES = ("trixie",)

_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
_INDEX_LIFETIME_S = 3600


@functools.cache
def get_host_architecture() -> str:
    return run_command("dpkg", "--print-architecture").strip()


def _find_configured_mirror(label: str) -> str | None:
    uris = run_command(
        "apt-get", "indextargets", "--format", "$(REPO_URI)", f"Label: {label}"
    ).split()
    return uris[0] if uris else None


def _find_debootstrap_mirror() -> str:
    """Return the Debian mirror for a host whose apt sources are another distribution's."""
    require_packages("mirror")
    match = re.search(
        r'^DEF_MIRROR="(.+)"', Path("/usr/sbin/debootstrap").read_text(), re.MULTILINE
    )
    if not match:
        raise GuestError("no Debian mirror is known: set MACBENCH_MIRROR to the address of one")
    return match[1]


def find_mirror(suite: str) -> str:
    main = (
        os.environ.get("MACBENCH_MIRROR")
        or _find_configured_mirror("Debian")
        or _find_debootstrap_mirror()
    )
    if not suite.endswith("-security"):
        return main
    return (
        os.environ.get("MACBENCH_SECURITY_MIRROR")
        or _find_configured_mirror("Debian-Security")
        or main.rstrip("/") + "-security"
    )


def read_host_apt_settings() -> str:
    """The host's proxies and certificates, as an apt.conf. Its hooks are left out."""
    lines = run_command("apt-config", "dump", "--no-empty", "Acquire").splitlines(keepends=True)
    return "".join(line for line in lines if "IndexTargets" not in line)


@dataclass(frozen=True)
class Archive:
    """Some suites for one architecture, accessed through a separate apt state directory."""

    suites: tuple[str, ...]
    architecture: str

    def _run_apt(self, *command: str, cwd: Path | None = None) -> str:
        state = cache.ROOT / "apt" / "-".join([*self.suites, self.architecture])
        env = {"APT_CONFIG": str(state / "apt.conf")}
        updated = state / "updated"
        with cache.hold_lock(state):
            if not updated.exists() or time.time() - updated.stat().st_mtime > _INDEX_LIFETIME_S:
                self._write_configuration(state)
                run_command("apt-get", "update", "--error-on=any", env=env)
                updated.touch()
            return run_command(*command, cwd=cwd, env=env)

    def _write_configuration(self, state: Path) -> None:
        for name in ("lists/partial", "archives/partial", "empty"):
            (state / name).mkdir(parents=True, exist_ok=True)
        (state / "status").touch()
        (state / "sources.list").write_text(
            "".join(f"deb [signed-by={_KEYRING}] {find_mirror(s)} {s} main\n" for s in self.suites)
        )
        # Backports rank below their base suite unless they are told otherwise.
        (state / "preferences").write_text("Package: *\nPin: release n=*\nPin-Priority: 500\n")
        settings = {
            "Dir::State": state,
            "Dir::State::status": state / "status",
            "Dir::Cache": state,
            "Dir::Etc::SourceList": state / "sources.list",
            "Dir::Etc::SourceParts": state / "empty",
            "Dir::Etc::Preferences": state / "preferences",
            "Dir::Etc::PreferencesParts": state / "empty",
            "Dir::Etc::Parts": state / "empty",
            "APT::Architecture": self.architecture,
            "APT::Architectures": self.architecture,
            "APT::Install-Recommends": "false",
            "APT::Sandbox::User": "root",
            "Acquire::Languages": "none",
            "Acquire::Retries": "3",
        }
        overrides = "".join(f'{key} "{value}";\n' for key, value in settings.items())
        (state / "apt.conf").write_text(read_host_apt_settings() + overrides)

    def find_matching_dependencies(self, package: str, pattern: str) -> set[str]:
        """The package, and what it depends on through packages whose names match the pattern."""
        listing = self._run_apt("apt-cache", "depends", "--important", package)
        names = re.findall(r"Depends: (\S+)", listing)
        return {package}.union(
            *(self.find_matching_dependencies(n, pattern) for n in names if re.match(pattern, n))
        )

    def resolve_dependencies(self, packages: Iterable[str]) -> list[str]:
        """The packages and all that they depend on."""
        plan = self._run_apt("apt-get", "install", "--simulate", *packages)
        return re.findall(r"^Inst (\S+)", plan, re.MULTILINE)

    def unpack_packages(self, packages: Iterable[str], root: Path) -> None:
        with tempfile.TemporaryDirectory(dir=cache.ROOT) as downloads:
            self._run_apt("apt-get", "download", *packages, cwd=Path(downloads))
            for package in sorted(Path(downloads).glob("*.deb")):
                run_command("dpkg-deb", "--extract", package, root)
        _make_links_relative(root)


def _make_links_relative(root: Path) -> None:
    """Make absolute symbolic links point into the unpacked tree instead of at the host."""
    for link in root.rglob("*"):
        if link.is_symlink() and (target := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to(os.path.relpath(root / target.relative_to("/"), link.parent))
