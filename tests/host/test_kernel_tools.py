# SPDX-License-Identifier: GPL-2.0-or-later
"""macbench under the tools that kernel developers already use: YNL and virtme-ng."""

import hmac
import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from macbench.guest import cache, kernels, product, toolchain
from macbench.guest.host import CHECKOUT, get_environment, require_packages, run_command

SPEC = CHECKOUT / "kmod/uapi/macbench.yaml"


def test_the_generated_files_match_the_spec(tmp_path):
    env = {"PYTHON": sys.executable, "PYTHONDONTWRITEBYTECODE": "1"}
    run_command(CHECKOUT / "tools/gen-uapi", kernels.get_source_tree("uml"), tmp_path, env=env)
    for name in ("uapi/macbench.h", "netlink/policy.h"):
        assert (CHECKOUT / "kmod" / name).read_text() == (tmp_path / name).read_text()


@pytest.mark.slow
def test_the_kernels_ynl_client_drives_a_whole_run(macvm):
    # The guest has no Python, so it uses the host's.
    client = [
        sys.executable,
        Path(__file__).with_name("ynl_run.py"),
        kernels.get_source_tree("uml"),
        SPEC,
    ]
    process = macvm("--target", "uml", "--share", "/", "--", "chroot", "/share", *client)
    assert process.returncode == 0, process.stderr
    replies = json.loads(process.stdout)

    operations = yaml.safe_load(SPEC.read_text())["operations"]["list"]
    assert {operation["name"] for operation in operations} <= set(replies)
    assert replies["tag"] == hmac.digest(b"Jefe", b"what do ya want for nothing?", "sha256").hex()
    assert replies["stopped"]["status"] == "stopped"
    assert replies["stress"]["status"] == replies["result-get"]["status"] == "ok"
    assert replies["result-get"]["counters"]["run-ops"] == 1000
    assert [session["counters"]["run-ops"] for session in replies["session-get"]] == [500, 500]
    assert sum(bucket["count"] for bucket in replies["latency-get"]) > 0


def install_virtme_ng():
    def populate(venv):
        run_command("/usr/bin/python3", "-m", "venv", venv)
        run_command(venv / "bin/pip", "install", "virtme-ng")

    return cache.get_or_create_entry("virtme-ng", (), "installing virtme-ng", populate) / "bin"


@pytest.mark.slow
@pytest.mark.on_demand("installs virtme-ng, and boots the host's userland under emulation")
def test_macbench_runs_under_plain_virtme_ng(macctl_path, tmp_path):
    require_packages("amd64")
    kernel = kernels.get_kernel("x86")
    # virtme-ng expects an installed kernel's layout, with an index of the modules.
    for name in ("boot", "lib"):
        run_command("cp", "-a", kernel.modules.parents[2] / name, tmp_path)
    run_command("depmod", "--basedir", tmp_path, kernel.release)
    module = next(ko for ko in product.build_modules(kernel) if ko.name == "macbench.ko")
    command = f"{macctl_path} run 'hmac(sha256)' --duration 200ms --json /mnt/result.json"

    tools = install_virtme_ng()
    # On a host without udev, virtme-ng passes on neither the output nor the status: hence a file.
    subprocess.run(
        [tools / "vng", "--run", next(tmp_path.glob("boot/vmlinuz-*")), "--disable-kvm",
         "--busybox", toolchain.get_sysroot(kernel.architecture) / "bin/busybox", "--user", "root",
         "--verbose", f"--rwdir=/mnt={tmp_path}", "--exec", f"insmod {module} && {command}"],
        env=get_environment() | {"PATH": f"{tools}:{get_environment()['PATH']}"},
        stdin=subprocess.DEVNULL,
        timeout=600, check=False,
    )  # fmt: skip
    result = json.loads((tmp_path / "result.json").read_text())
    assert result["environment"]["kernel"] == kernel.release
    # Without macvm's kernel parameter, macctl must detect the platform.
    assert result["environment"]["platform"] == "emulated"
    assert [row["status"] for row in result["results"]] == ["ok"]
