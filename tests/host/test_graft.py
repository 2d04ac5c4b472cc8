# SPDX-License-Identifier: GPL-2.0-or-later
"""tools/graft: what it does to a kernel tree, and that the tree then builds and passes."""

import os
import re
import shutil
import subprocess

import pytest

from macbench.guest import kernels
from macbench.guest.host import CHECKOUT, require_packages, run_command, run_make

HOOKED_FILES = ("crypto/Kconfig", "crypto/Makefile", "tools/testing/selftests/Makefile")


def run_graft(*arguments):
    command = [CHECKOUT / "tools/graft", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def take_snapshot(tree):
    return {path: path.is_file() and path.read_bytes() for path in tree.rglob("*")}


@pytest.fixture
def tree(tmp_path):
    """The files of a real kernel that graft edits, and no others."""
    root = tmp_path / "my linux"
    for name in HOOKED_FILES:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(kernels.get_source_tree("uml") / name, root / name)
    return root


def test_grafting_again_changes_nothing_and_removal_restores_the_tree(tree):
    before = take_snapshot(tree)
    assert run_graft(tree).returncode == 0
    grafted = take_snapshot(tree)
    assert all(grafted[tree / name].count(b"macbench") == 1 for name in HOOKED_FILES)
    assert run_graft(tree).returncode == 0
    assert take_snapshot(tree) == grafted
    assert run_graft("--remove", tree).returncode == 0
    assert take_snapshot(tree) == before


def test_edits_in_the_tree_are_never_overwritten(tree):
    edited = tree / "crypto/macbench/kmod/main.c"
    edited.parent.mkdir(parents=True)
    edited.write_text("local edit")
    assert "kmod/main.c already exists" in run_graft(tree).stderr
    edited.unlink()
    assert run_graft(tree).returncode == 0
    edited.write_text("local edit")
    before = take_snapshot(tree)
    for process in (run_graft(tree), run_graft("--remove", tree)):
        assert process.returncode == 1
        assert "kmod/main.c" in process.stderr
    assert take_snapshot(tree) == before


def test_a_directory_that_is_not_a_kernel_tree_is_not_modified(tree):
    (tree / HOOKED_FILES[-1]).unlink()
    before = take_snapshot(tree)
    process = run_graft(tree)
    assert process.returncode == 1
    assert "not a complete kernel source tree" in process.stderr
    assert take_snapshot(tree) == before


def copy_uml_build(directory):
    """Copy the source tree and its finished build, so that only the graft is compiled."""
    source, built = kernels.get_simd_source(), kernels.get_kernel("uml").build
    tree, build = directory / "linux", directory / "build"
    # graft replaces the files that it edits, so hard links keep the cache's tree safe.
    linkable = source.stat().st_dev == directory.stat().st_dev
    run_command("cp", "-al" if linkable else "-a", source, tree)
    run_command("cp", "-a", built, build)
    for record in build.rglob(".*.cmd"):
        text = record.read_text()
        record.write_text(text.replace(str(source), str(tree)).replace(str(built), str(build)))
    return tree, build


def run_kselftest(macvm, build, installed, *selection):
    """The verdict of each test."""
    # The runner would give GNU's options to a /usr/bin/timeout, and the guest's is busybox's.
    script = f"""rm -r /usr/bin/macctl /selftests; mv /usr/bin/timeout /bin
        cat /proc/sys/kernel/tainted; {installed.name}/run_kselftest.sh "$@" """
    process = macvm(
        "--kernel", build, "--copy", installed, "--", "sh", "-c", script, "sh", *selection
    )
    print(process.stdout, process.stderr)
    assert process.returncode in (0, 1)
    assert process.stdout.startswith("0\n"), "an out-of-tree module tainted the kernel"
    lines = re.findall(
        r"^(ok|not ok) \d+ selftests: macbench: (\S+)( # SKIP)?", process.stdout, re.M
    )
    return {name: "skip" if skipped else verdict for verdict, name, skipped in lines}


@pytest.mark.slow
@pytest.mark.on_demand("links two kernels")
@pytest.mark.parametrize("test_name", ["algs.sh", ""], ids=["one", "all"])
def test_the_grafted_tree_builds_as_m_and_as_y_and_passes_selftests(macvm, tmp_path, test_name):
    require_packages("graft", "native")
    tree, build = copy_uml_build(tmp_path)
    assert run_graft(tree).returncode == 0
    selftests, installed = tree / "tools/testing/selftests", tmp_path / "installed"
    run_make(selftests, "TARGETS=macbench", "install", f"KSFT_INSTALL_PATH={installed}")
    assert {"config", "settings", "macctl"} <= set(os.listdir(installed / "macbench"))

    fragment = (installed / "macbench/config").read_text()
    variables = (f"O={build}", *kernels.get_kernel("uml").make_variables)
    listed = (installed / "kselftest-list.txt").read_text().split()
    selection = ["-t", f"macbench:{test_name}"] if test_name else []
    failures = []
    for choice in "my":
        settings = re.sub(r"(MACBENCH(_ALGS)?)=m", rf"\1={choice}", fragment)
        (build / "fragment_file").write_text(settings)
        run_command(
            tree / "scripts/kconfig/merge_config.sh", "-m", ".config", "fragment_file", cwd=build
        )
        run_make(tree, *variables, "olddefconfig")
        config = (build / ".config").read_text()
        assert all(f"\n{name}=" in config for name in re.findall(r"CONFIG_\w+", fragment))
        run_make(tree, *variables)
        listing = (build / ("modules.order" if choice == "m" else "modules.builtin")).read_text()
        assert "kmod/macbench." in listing
        assert "kmod/macbench_lib." in listing
        assert "algs/macbench_algs." in listing
        verdicts = run_kselftest(macvm, build, installed, *selection)
        assert len(verdicts) == (1 if test_name else len(listed))
        assert verdicts["algs.sh"] != "skip"
        failures += [(choice, name) for name, verdict in verdicts.items() if verdict == "not ok"]
    assert not failures
