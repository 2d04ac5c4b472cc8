# SPDX-License-Identifier: GPL-2.0-or-later
"""macvm passes the command's results on untouched, and fails when the kernel does."""

import json
import os
import random
import signal
import subprocess
from pathlib import Path

import pytest

from macbench.guest import health, kernel_build, kernels
from macbench.guest.host import GuestError
from macbench.guest.targets import MINIMAL_TARGET, TARGETS

TIMEOUT, GUEST_FAILED = 124, 125
UML = ("--target", "uml")


def parametrize_targets():
    quick = ("x86", "uml")
    return [pytest.param(t, marks=[] if t in quick else [pytest.mark.slow]) for t in TARGETS]


# One boot covers many checks, as a boot under emulation takes seconds.
SMOKE_TEST = """
set -e
cat 'a file.bin'
printf '%s|' "$@" >/dev/stderr
su nobody -c 'id -u' >nobody
unshare -Ur id -u >namespace
echo '{"a": 2}' | jq .a >jq
nproc >cpus
macctl --version >version
cp "${MACBENCH_VECTORS:-/dev/null}" vectors
ip link add one type veth peer name two
grep -c '^veth ' /proc/modules >autoloaded
modprobe virtio_crypto
modinfo tcrypt >/dev/null
mkdir deep; echo made >deep/file
sleep 1000 &
exit 7
"""


@pytest.mark.parametrize("target", parametrize_targets())
def test_guest_environment_and_output_files(macvm, tmp_path, target):
    data = random.Random(1).randbytes(1 << 20) + b"\r\n\0no newline"
    (tmp_path / "a file.bin").write_bytes(data)
    (tmp_path / "vectors").write_text("some vectors")
    out = tmp_path / "out"

    process = macvm(
        "--target", target, "--copy", tmp_path / "a file.bin", "--output", out, "--timeout", 300,
        "--", "sh", "-c", SMOKE_TEST, "sh", "it's", "$HOME *", "", "--cpus", "é\n",
        text=False, env=os.environ | {"MACBENCH_VECTORS": str(tmp_path / "vectors")},
    )  # fmt: skip

    assert process.returncode == 7, process.stderr.decode()
    assert process.stdout == data
    assert process.stderr.endswith("it's|$HOME *||--cpus|é\n|".encode())
    files = {str(f.relative_to(out)): f.read_text().strip() for f in out.rglob("*") if f.is_file()}
    assert files.pop("version").startswith("macctl ")
    assert files == {
        "nobody": "65534", "namespace": "0", "jq": "2", "cpus": "2", "autoloaded": "1",
        "vectors": "some vectors", "deep/file": "made",
    }  # fmt: skip


@pytest.mark.parametrize(
    ("command", "status"),
    [(["true"], 0), (["no-such-command"], 127), (["sh", "-c", "kill -TERM $$"], 143)],
)
def test_exit_status(macvm, command, status):
    process = macvm(*UML, "--", *command)
    assert (process.returncode, process.stdout) == (status, "")


def test_a_copied_program_of_the_host_runs(macvm, tmp_path):
    source = '#include <stdio.h>\nint main(void) { puts("hello"); }'
    subprocess.run(["gcc", "-xc", "-", "-o", tmp_path / "hi"], input=source, text=True, check=True)
    assert macvm(*UML, "--copy", tmp_path / "hi", "--", "./hi").stdout == "hello\n"


def test_a_timeout_keeps_the_output_so_far(macvm):
    process = macvm(*UML, "--timeout", 4, "--", "sh", "-c", "echo begun; sleep 1000")
    assert process.returncode == TIMEOUT
    assert process.stdout == "begun\n"
    assert "timed out after 4 s" in process.stderr


@pytest.mark.parametrize(
    ("target", "signal_number", "status", "expected_output"),
    [
        ("uml", signal.SIGINT, 5, b"interrupted\n"),
        ("uml", signal.SIGTERM, 143, b""),
        pytest.param("x86", signal.SIGINT, 5, b"interrupted\n", marks=pytest.mark.slow),
    ],
)
def test_a_signal_reaches_the_command_or_ends_the_guest(
    checkout, target, signal_number, status, expected_output
):
    script = "trap 'echo interrupted; exit 5' INT; echo up; while :; do sleep 1; done"
    command = [checkout / "tools/macvm", "--target", target, "--", "sh", "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as runner:
        assert runner.stdout.readline() == b"up\n"
        guest = Path(f"/proc/{runner.pid}/task/{runner.pid}/children").read_text().split()
        runner.send_signal(signal_number)
        assert runner.stdout.read() == expected_output
        assert runner.wait() == status
    assert guest
    assert not any(Path("/proc", pid).exists() for pid in guest)


def test_merged_stdout_and_stderr_keep_their_order(macvm):
    script = "echo 1; echo 2 >&2; echo 3"
    merged = {"capture_output": False, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    assert macvm(*UML, "--", "sh", "-c", script, **merged).stdout.endswith("1\n2\n3\n")


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("modprobe macbench_testfault fault=warning", "WARNING:"),
        ("dmesg -n 1; modprobe macbench_testfault fault=warning", "tainted by a warning"),
        ("modprobe macbench_testfault fault=panic", "planted panic"),
        ("poweroff -f", "stopped without reporting"),
    ],
)
def test_kernel_fault_or_missing_report_fails_the_run(macvm, script, message):
    process = macvm(*UML, "--", "sh", "-c", f"{script}; true")
    assert (process.returncode, process.stdout) == (GUEST_FAILED, "")
    assert message in process.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "fault", "message"),
    [
        ("x86", "warning", "planted warning"),
        ("x86", "breakpoint", "Oops: int3"),
        ("debug", "use-after-free", "KASAN: slab-use-after-free"),
        ("debug", "lock-inversion", "possible circular locking dependency"),
        ("debug", "atomic-sleep", "sleeping function called from invalid context"),
        ("debug", "shift", "UBSAN: shift-out-of-bounds"),
        ("debug", "leak", "unreferenced object"),
    ],
)
def test_a_planted_fault_is_found(macvm, target, fault, message):
    process = macvm("--target", target, "--", "modprobe", "macbench_testfault", f"fault={fault}")
    assert process.returncode == GUEST_FAILED
    assert message in process.stderr


@pytest.mark.slow
def test_debug_can_fail_an_allocation(macvm):
    # The kernel tolerates some allocation failures, so fail each of the first few in turn.
    script = """
        echo N >/sys/kernel/debug/failslab/ignore-gfp-wait
        echo 0 >/sys/kernel/debug/failslab/verbose
        for n in $(seq 10); do (echo $n >/proc/self/fail-nth; : >file$n); done
        true
    """
    process = macvm("--target", "debug", "--", "sh", "-c", script)
    assert process.returncode == 0, process.stderr
    assert "Cannot allocate memory" in process.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "script", "expected"),
    [
        (["--icount"], "nproc; grep -o 'macbench_platform=[a-z]*' /proc/cmdline",
         "1 macbench_platform=icount"),
        (["--smt", "--cpus", 4], "cat /sys/devices/system/cpu/cpu*/topology/thread_siblings_list",
         "0-1 0-1 2-3 2-3"),
        (["--cpus", 4, "--append", "maxcpus=2"], "nproc", "2"),
    ],
)  # fmt: skip
def test_machine_options(macvm, options, script, expected):
    assert macvm(*options, "--", "sh", "-c", script).stdout.split() == expected.split()


@pytest.mark.slow
@pytest.mark.parametrize("target", ["x86", "x86-6.1"])
def test_a_kernel_can_patch_code_that_another_cpu_runs(macvm, target):
    # Without macvm_int3 a guest survives about fifty rounds on QEMU 7.2, and thousands on 11.1.
    script = """
        yes | cat >/dev/null &
        while :; do /bin/true; done &
        for on in $(seq 300 | sed 's/.*/1 0/'); do echo $on >/proc/sys/kernel/sched_schedstats; done
    """
    process = macvm("--target", target, "--timeout", 300, "--", "sh", "-ec", script)
    assert process.returncode == 0, process.stderr


@pytest.mark.slow
def test_a_developers_tree_boots(macvm):
    tree = kernels.get_kernel("uml")
    assert macvm("--kernel", tree.build, "--", "uname", "-r").stdout == f"{tree.release}\n"


def test_missing_kernel_options_are_named(macvm, tmp_path):
    assert "no built kernel" in macvm("--kernel", tmp_path, "--", "true").stderr
    for name in ("Module.symvers", "modules.order"):
        (tmp_path / name).touch()
    (tmp_path / ".config").write_text("CONFIG_X86_64=y\nCONFIG_MODULES=y\n")
    process = macvm("--kernel", tmp_path, "--", "true")
    assert process.returncode == GUEST_FAILED
    assert "CONFIG_VIRTIO_CONSOLE=y" in process.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--", "no command"),
        ("--target z80 -- true", "z80"),
        ("--cpus 0 -- true", "--cpus must be"),
        ("--icount --cpus 2 -- true", "one CPU"),
        ("--smt --cpus 3 -- true", "even number"),
        ("--memory 2 -- true", "MiB"),
        ("--timeout nan -- true", "--timeout"),
        ("--copy /no/such/file -- true", "/no/such/file"),
        ("--mask-features sha_ni,avx3 -- true", "unknown feature avx3"),
        ("--target arm64 --mask-features aes -- true", "needs an x86 guest"),
        ("--target uml --icount -- true", "User-Mode Linux"),
    ],
)
def test_bad_usage_names_the_cause(macvm, arguments, message):
    process = macvm(*arguments.split())
    assert process.returncode != 0
    assert message in process.stderr
    assert not process.stdout


@pytest.mark.parametrize("target", ["uml", pytest.param("x86", marks=pytest.mark.slow)])
def test_masked_features_and_their_dependents_are_hidden(macvm, target):
    process = macvm(
        "--target", target, "--mask-features", "SHA-NI, avx", "--",
        "grep", "-m1", "^flags", "/proc/cpuinfo",
    )  # fmt: skip
    flags = set(process.stdout.split())
    assert "ssse3" in flags
    assert not flags & {"sha_ni", "avx", "avx2", "avx512f", "vaes"}


def test_uml_boots_and_passes_its_checks_without_simd_features(macvm):
    script = "macctl run 'gcm(aes)' --duration 20ms --json - | jq -r .results[].driver"
    process = macvm(*UML, "--mask-features", "ssse3,bmi2", "--", "sh", "-c", script)
    assert process.returncode == 0, process.stderr
    assert "gcm" in process.stdout
    assert "aesni" not in process.stdout
    assert "vaes" not in process.stdout


def test_simd_patch_that_does_not_apply_is_an_error_and_changes_nothing(tmp_path):
    (tmp_path / "crypto").mkdir()
    (tmp_path / "crypto/Kconfig").write_text("unrelated\n")
    with pytest.raises(GuestError, match=r"uml-simd\.patch does not apply"):
        kernel_build.apply_patch(kernel_build.SIMD_PATCH, tmp_path)
    assert [path.name for path in tmp_path.rglob("*")] == ["crypto", "Kconfig"]


@pytest.mark.slow
@pytest.mark.on_demand("builds a third kernel")
def test_minimal_kernel_runs_the_whole_survey(macvm):
    def list_cells(target):
        process = macvm(
            "--target", target, "--",
            "macctl", "run", "--preset", "survey", "--duration", "10ms", "--iterations", 1,
            "--json", "-",
        )  # fmt: skip
        assert process.returncode == 0, process.stderr
        rows = json.loads(process.stdout)["results"]
        return [(row["driver"], row["size_bytes"], row["conditions"]) for row in rows]

    cells = list_cells(MINIMAL_TARGET)
    assert len(cells) >= 24
    assert cells == list_cells("uml")


def format_failed_self_test(driver):
    return (
        f"[ 5.5] alg: self-tests for rsa using {driver} failed (rc=-22)\n"
        "[ 5.6] WARNING: CPU: 1 PID: 248 at crypto/testmgr.c:5930 alg_test+0x568/0x6f0\n"
    )


def test_only_the_virtio_rsa_self_test_failure_is_ignored():
    expected_warning = format_failed_self_test("virtio-crypto-rsa")
    assert health.get_exit_status("exit 3 512\n", expected_warning) == 3
    for other in (
        format_failed_self_test("rsa-generic"),
        "[ 6.0] WARNING: CPU: 0 at kmod/run.c:1\n",
    ):
        with pytest.raises(GuestError):
            health.get_exit_status("exit 0 512\n", expected_warning + other)


def test_truncated_last_console_line_is_no_fault():
    console = format_failed_self_test("virtio-crypto-rsa")
    for length in range(len(console)):
        assert health.get_exit_status("exit 0 0\n", console[:length]) == 0
