# SPDX-License-Identifier: GPL-2.0-or-later
"""What a user installs: the man page, the completion, a build from a git URL, the packages."""

import json
import re
import shlex
import shutil

import debian_system
import pytest

from macbench.guest import kernels
from macbench.guest.host import CHECKOUT, GuestError, require_packages, run_command, run_make

PACKAGING = CHECKOUT / "tools/packaging"
VERSION = (CHECKOUT / "VERSION").read_text().strip()
OLD_RESULT = CHECKOUT / "tests/fixtures/schema-1/run.json"
# A volume, unlike a short duration, gives a result however busy the host is.
SURVEY = "run --preset survey --volume 256K --iterations 1 --json -"


def assert_survey_measured(process):
    assert process.returncode == 0, process.stderr
    rows = json.loads(process.stdout)["results"]
    measured = {row["algorithm"] for row in rows if row["metrics"]["cpu_ns"]["median"] > 0}
    assert {"hmac(sha256)", "cmac(aes)"} <= measured


@pytest.fixture(scope="module")
def help_texts(macctl):
    commands = re.findall(r"^  ([a-z]+) ", macctl("--help").stdout, re.MULTILINE)
    assert {"list", "run", "state"} <= set(commands)
    return {command: macctl(command, "--help").stdout for command in commands}


def test_the_man_page_has_all_of_the_help(macctl_path, help_texts):
    require_packages("test")
    source = run_command(PACKAGING / "gen-man", macctl_path)
    rendered = run_command(
        "sh", "-c", "groff -man -Tascii -P-cbou -ww -rLL=300n 2>&1", stdin=source
    )
    assert "warning" not in rendered
    page = " ".join(rendered.split())
    for line in "\n".join(help_texts.values()).splitlines():
        assert " ".join(line.removeprefix("Usage: ").split()) in page
    assert "4 cannot run here" in page
    assert f"macctl {VERSION}" in page


@pytest.fixture
def get_completions(macctl_path):
    def run_completion(*words):
        script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _macctl "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}" """
        return set(
            run_command(
                "bash", "-c", script, PACKAGING / "macctl.bash", macctl_path, *words
            ).split()
        )

    return run_completion


def test_completion_lists_every_command_and_option(get_completions, help_texts):
    assert get_completions("") == {*help_texts, "--help", "--version"}
    for command, text in help_texts.items():
        assert get_completions(command, "--") == {
            "--help",
            *re.findall(r"^  (--\S+)", text, re.MULTILINE),
        }


def test_completion_of_values(get_completions):
    presets = {file.stem for file in CHECKOUT.glob("userspace/presets/*.ini")}
    assert get_completions("run", "--preset", "") == presets
    assert get_completions("run", "--preset", "=", "surv") == {"survey"}
    assert get_completions("run", "--drivers", "") == {"default", "all"}
    assert get_completions("run", "--size", "") == set()
    assert get_completions("run", "--unbound", "--shar") == {"--shared"}
    assert get_completions("state", "") == {"show", "restore"}
    assert get_completions("nonsense", "") == set()


def list_files(directory):
    return {str(path.relative_to(directory)) for path in directory.rglob("*") if path.is_file()}


def assert_tools_run(bin_directory, output_directory):
    run_command(bin_directory / "macreport", OLD_RESULT, "-o", output_directory / "page.html")
    assert "data:image/svg+xml" in (output_directory / "page.html").read_text()
    for name in ("macvm", "macab"):
        assert run_command(bin_directory / name, "--help").startswith(f"usage: {name}")


@pytest.mark.slow
def test_a_build_from_a_git_url_installs_measures_and_uninstalls(macvm, tmp_path):
    require_packages("native", "static")
    kernel, clone, stage = kernels.get_kernel("uml"), tmp_path / "clone", tmp_path / "a stage"
    run_command("git", "clone", "--depth=1", CHECKOUT.as_uri(), clone)
    install_variables = ("PREFIX=/opt/mac", f"DESTDIR={stage}")
    with pytest.raises(GuestError, match="no kernel headers in /nowhere"):
        run_make(clone, "install-modules", "KDIR=/nowhere", *install_variables)
    variables = (f"KDIR={kernel.build}", "ARCH=um", *install_variables)
    run_make(clone, "install", "static", *variables)
    assert run_command("git", "status", "--porcelain", cwd=clone) == ""
    assert {name for name in list_files(stage) if "share/macbench/" not in name} == {
        "opt/mac/bin/macab",
        "opt/mac/bin/macreport",
        "opt/mac/bin/macvm",
        "opt/mac/bin/macctl",
        "opt/mac/share/man/man1/macctl.1",
        "opt/mac/share/bash-completion/completions/macctl",
        f"lib/modules/{kernel.release}/updates/macbench.ko",
        f"lib/modules/{kernel.release}/updates/macbench_algs.ko",
        f"lib/modules/{kernel.release}/updates/macbench_lib.ko",
    }
    static = shutil.move(clone / "build/macctl-static", tmp_path)
    moved_clone = clone.rename(tmp_path / "moved_clone")

    assert run_command(stage / "opt/mac/bin/macctl", "--version") == f"macctl {VERSION}\n"
    assert_tools_run(stage / "opt/mac/bin", tmp_path)
    assert "INTERP" not in run_command("readelf", "--program-headers", static)
    script = f"""rmmod macbench macbench_algs; rm -r /usr/bin/macctl /lib/modules/*/extra
        cp -R {shlex.quote(stage.name)}/lib /; depmod; modprobe -a macbench macbench_algs
        ./macctl-static {SURVEY}"""
    assert_survey_measured(
        macvm("--target", "uml", "--copy", stage, "--copy", static, "--", "sh", "-ec", script)
    )

    run_make(moved_clone, "uninstall", *variables)
    assert list_files(stage) == set()


@pytest.mark.slow
@pytest.mark.on_demand("installs a Debian system, in which a guest runs DKMS")
def test_the_debian_packages_install_measure_and_purge_in_a_guest(macvm, tmp_path):
    run_make(CHECKOUT, "deb", f"BUILD={tmp_path}")
    unpacked = tmp_path / "unpacked"
    run_command(
        "dpkg-deb", "--extract", *tmp_path.glob(f"macbench-tools_{VERSION}_*.deb"), unpacked
    )
    assert_tools_run(unpacked / "usr/bin", tmp_path)
    listing = run_command(
        unpacked / "usr/bin/macvm", "--target", "uml", "--", "macctl", "list", "md5"
    )
    assert "md5" in listing

    packages = [*tmp_path.glob("macctl_*.deb"), *tmp_path.glob("macbench-dkms_*.deb")]
    script = f"""exec 3>&1 >&2
        ln -s {kernels.get_kernel("uml").build} /lib/modules/$(uname -r)/build
        MAKEFLAGS=ARCH=um dpkg --install *.deb ||
            {{ cat /var/lib/dkms/macbench/*/build/make.log; exit 1; }}
        modprobe -a macbench macbench_algs
        modinfo -n macbench | grep /updates/
        modinfo -n macbench_lib | grep /updates/
        test -s /usr/share/man/man1/macctl.1.gz
        macctl {SURVEY} >&3
        rmmod macbench macbench_algs
        dpkg --purge macctl macbench-dkms
        ! find /usr/bin /usr/src /lib/modules/ /var/lib/dkms -name 'mac[bc]*' | grep ."""
    writable = ("usr/bin", "usr/src", "usr/share/doc", "usr/share/man/man1",
                "usr/share/bash-completion", "var")  # fmt: skip
    copies = [f"--copy={package}" for package in packages]
    chroot_arguments = debian_system.get_macvm_arguments("sh", "-ec", script, writable=writable)
    assert_survey_measured(macvm("--target", "uml", *copies, *chroot_arguments))
