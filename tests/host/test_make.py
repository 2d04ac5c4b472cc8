# SPDX-License-Identifier: GPL-2.0-or-later
"""The top Makefile's own logic, with scripts in place of the tools that it calls."""

import os
import re
import shutil
import subprocess

import pytest


@pytest.fixture
def make(checkout, tmp_path):
    """Runs the Makefile in a directory whose tools/NAME are the given shell scripts."""
    shutil.copytree(checkout / "tools/packaging", tmp_path / "tools/packaging")
    for name in ("Makefile", "VERSION"):
        shutil.copy(checkout / name, tmp_path)
    (tmp_path / "results").mkdir()

    def run(*arguments, **scripts):
        for name, script in scripts.items():
            (tmp_path / "tools" / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / "tools" / name).chmod(0o755)
        return subprocess.run(
            ["make", *arguments], cwd=tmp_path, capture_output=True, text=True, check=False
        )

    return run


@pytest.mark.parametrize(
    ("macvm", "report", "reported", "error"),
    [
        ("touch results/s.json", 0, True, []),
        ("touch results/s.json", 2, True, ["2"]),
        ("touch results/s.json; exit 1", 0, True, ["1"]),
        ("touch results/s.json; exit 4", 2, True, ["4"]),
        ("exit 125", 0, False, ["125"]),
    ],
)
def test_run_reports_whatever_was_measured(make, macvm, report, reported, error):
    done = make("run", "SURVEY=s", setup="", macvm=macvm, report=f"echo drew $1; exit {report}")
    assert ("drew results/s.json" in done.stderr) == reported
    assert re.findall(r"Error (\d+)", done.stderr) == error


def test_run_takes_no_earlier_result_for_its_own(make, tmp_path):
    (tmp_path / "results/s.json").write_text("earlier")
    done = make("run", "SURVEY=s", setup="", macvm="exit 1", report="echo drew")
    assert "results/s.json exists" in done.stderr
    assert "drew" not in done.stderr
    assert (tmp_path / "results/s.json").read_text() == "earlier"


def test_every_library_that_macctl_needs_is_checked(make, checkout):
    texts = [(checkout / "userspace" / name).read_text() for name in ("Makefile", "net/build.mk")]
    needed = " ".join(re.findall(r"^PACKAGES [:+]= (.*)", "".join(texts), re.M)).split()
    checked = make("libraries", "PKG_CONFIG=echo").stdout.split()
    assert "libnl-xfrm-3.0" in needed
    assert set(needed) <= set(checked)


def test_make_without_kernel_headers_builds_macctl_alone(make, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}/tools:{os.environ['PATH']}")
    done = make("--assume-old=macctl", uname="echo no-such-release")
    assert done.returncode == 0
    assert "not the modules: there are no kernel headers in /lib/modules/no-such" in done.stderr
    assert make("--assume-old=macctl", "KDIR=/nowhere").returncode == 2
