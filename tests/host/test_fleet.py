# SPDX-License-Identifier: GPL-2.0-or-later
"""The Ansible playbook, on guests alone."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import debian_system
import pytest

from macbench.guest import cache, kernels, product
from macbench.guest.host import CHECKOUT, require_packages, run_command, run_make

PLAYBOOK = "tools/fleet/playbook.yml"
JOB = "algorithm = hmac(sha256), vmac64(aes)\nsize = 64\nvolume = 64K\niterations = 2\n"
EXIT_UNREACHABLE = 4  # of ansible-playbook

pytestmark = pytest.mark.slow


@contextlib.contextmanager
def reserve_port():
    """A reserved loopback port, on which nothing listens."""
    with socket.socket() as reservation:
        reservation.bind(("127.0.0.1", 0))
        yield reservation.getsockname()[1]


def start_host(stack, name, key):
    """A guest with sshd and without macbench. Returns its port once it is listening."""
    with reserve_port() as port:
        pass
    script = f"""hostname {name}; install -D -m 600 {key.name}.pub /root/.ssh/authorized_keys
        chmod 600 /etc/ssh/ssh_host_*; /usr/sbin/sshd -o UsePAM=no; echo ready; sleep 3600"""
    command = [
        CHECKOUT / "tools/macvm", "--cpus=1", f"--ssh-port={port}", f"--copy={key}.pub",
        *debian_system.get_macvm_arguments("sh", "-ec", script, writable=["usr/local"]),
    ]  # fmt: skip
    guest = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    stack.callback(guest.terminate)
    assert guest.stdout.readline() == "ready\n"
    return port


def read_host_names(directory):
    results = {file.stem: json.loads(file.read_text()) for file in directory.iterdir()}
    for result in results.values():
        rows = [(row["algorithm"], row["status"]) for row in result["results"]]
        assert rows == [("hmac(sha256)", "ok"), ("vmac64(aes)", "ok")]
    return {name: result["environment"]["machine"] for name, result in results.items()}


@pytest.mark.on_demand("runs Ansible's modules in two emulated guests")
def test_two_guests_are_measured_for_one_report_although_a_host_is_down(tmp_path):
    require_packages("fleet", "native", "static")
    objects = product.build_native_macctl().parent
    with cache.hold_lock(objects):
        run_make(CHECKOUT / "userspace", f"O={objects}", "STATIC=1")
    (tmp_path / "board").mkdir()
    for file in (objects / "macctl-static", *product.build_modules(kernels.get_kernel("x86"))):
        shutil.copy(file, tmp_path / "board")
    (tmp_path / "my job.ini").write_text(JOB)
    key = tmp_path / "key"
    run_command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)

    with contextlib.ExitStack() as stack, ThreadPoolExecutor() as pool:
        names = ("left", "right")
        ports = {"down": stack.enter_context(reserve_port())}
        ports |= zip(names, pool.map(lambda name: start_host(stack, name, key), names), strict=True)
        (tmp_path / "hosts").write_text(
            "".join(f"{name} ansible_port={port}\n" for name, port in ports.items())
            + "[all:vars]\nansible_host=127.0.0.1\nansible_user=root\nmacbench_prebuilt=board\n"
            + "ansible_python_interpreter=/usr/bin/python3\nmacbench_job=my job.ini\n"
        )
        ssh = (
            "-F none -o IdentitiesOnly=yes -o IdentityAgent=none -o ControlMaster=auto"
            f" -o ControlPersist=60 -o UserKnownHostsFile={tmp_path}/known"
            " -o StrictHostKeyChecking=accept-new"
        )
        process = subprocess.run(
            ["ansible-playbook", "-i", "hosts", "--private-key", key, "--timeout=120",
             CHECKOUT / PLAYBOOK],
            cwd=tmp_path,
            env=os.environ | {"ANSIBLE_SSH_ARGS": ssh, "LC_ALL": "C.UTF-8", "PWD": str(tmp_path)},
            stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False,
        )  # fmt: skip

    print(process.stdout, process.stderr)
    assert process.returncode == EXIT_UNREACHABLE
    assert '"Failed: down"' in process.stdout
    (results,) = (tmp_path / "results").iterdir()
    assert read_host_names(results) == {"left": "left", "right": "right"}
    page = tmp_path / "fleet.html"
    run_command(
        sys.executable,
        "-m",
        "macbench.report",
        *results.iterdir(),
        "-o",
        page,
        cwd=CHECKOUT / "tools",
    )
    assert all(f"{name} (" in page.read_text() for name in names)


@pytest.mark.on_demand("compiles macbench inside a guest")
def test_a_host_builds_from_source_and_a_failed_job_fails_it(macvm, tmp_path):
    run_command("git", "clone", "--depth=1", CHECKOUT.as_uri(), tmp_path / "macbench")
    (tmp_path / "job.ini").write_text(JOB)
    # The guest is its own controller. It has no network, so it sets up a group that it has.
    script = f"""ln -s {kernels.get_kernel("uml").build} /lib/modules/$(uname -r)/build
        run_playbook() {{
            ansible-playbook -i guest, -c local macbench/{PLAYBOOK} "$@" 2>&1 | cat
        }}
        ARCH=um CFLAGS=-O0 run_playbook -e macbench_job=job.ini -e macbench_setup=fleet
        run_playbook --skip-tags install -e macbench_options=nonesuch -e macbench_results=failed
        run_playbook --skip-tags install -e macbench_timeout=15 -e macbench_results=timed-out \\
            -e 'macbench_options="hmac(md5) --volume 4K,100G --iterations 1"' """
    chroot_arguments = debian_system.get_macvm_arguments(
        "sh", "-ec", script, writable=["usr/local"]
    )
    process = macvm("--target=uml", f"--output={tmp_path}", f"--copy={tmp_path}/macbench",
                 f"--copy={tmp_path}/job.ini", *chroot_arguments)  # fmt: skip
    print(process.stdout, process.stderr)
    assert process.returncode == 0
    _, first, second, third = process.stdout.split("PLAY [")
    assert '"Failed: none"' in first
    (results,) = (tmp_path / "results").iterdir()
    assert list(read_host_names(results)) == ["guest"]
    assert "failed=1" in second
    assert "nonesuch" in second
    assert "exit status 124" in third
    (partial,) = tmp_path.glob("timed-out/*/guest.json")
    rows = json.loads(partial.read_text())["results"]
    assert [row["status"] for row in rows] == ["ok", "interrupted"]
