# SPDX-License-Identifier: GPL-2.0-or-later
"""macreport as an installed package, and on real output of macctl."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import result_files
from report_support import ReportModel

from macbench.guest import product
from macbench.report import draw, layout, sections
from macbench.results import load_results

pytestmark = pytest.mark.slow

SHORT_TIMING = "--duration 15ms --iterations 2"
MACS = "'hmac(sha256)' 'cmac(aes)'"
# The arguments of macctl, and the figures that its result must give.
COMMANDS = {
    "sizes": (
        f"run {MACS} --size 64,1K --sessions 1,2 {SHORT_TIMING}",
        ["Cost against message size", "Absolute beside apparent cost", "Scaling with sessions",
         "Task beside effective mode", "Latency distribution"],
    ),
    "engine": (
        f"run hmac-sha256-testdev --depth 1,4 --size 64 {SHORT_TIMING}",
        ["Scaling with depth", "System CPU by source"],
    ),
    "paced": (f"run 'cmac(aes)' --rate 2000,4000 {SHORT_TIMING}", ["Latency under paced load"]),
    "frequency": (
        f"run 'cmac(aes)' --freq min,max {SHORT_TIMING}",
        ["Cost against frequency", "The cost of fewer resources"],
    ),
    "streams": (
        "run 'eax(aes)' --size 16K --volume 100kB,200kB --iterations 2",
        ["Throughput against data set", "Streaming by driver"],
    ),
    "traced": (
        f"run 'cmac(aes)' --sessions 2 --trace {SHORT_TIMING}",
        ["Breakdown of wall time", "The cost of switches and migrations",
         "Waits for a CPU"],
    ),
    "udp": (
        f"net udp 'hmac(sha1)' --size 64,256 --tag-size 20,64 {SHORT_TIMING}",
        ["Latency on the wire", "Throughput on the wire", "Long tags from short MACs"],
    ),
    "ah": (
        f"net ah 'hmac(sha1)' --size 64 {SHORT_TIMING}",
        ["Cost on the wire", "Each direction"],
    ),
    "capacity": (
        f"run 'cmac(aes)' --rate 10000 --p99-budget 100us {SHORT_TIMING}",
        ["The search for capacity"],
    ),
    "change": ("compare sizes.json sizes.json", ["Before and after"]),
    "advice": ("advise --from sizes.json", ["The choices, lower is better"]),
    "tls": (
        "tls --key-exchange ECDHE-RSA --level low,normal --iterations 1 --records none",
        ["Handshake cost against security level", "The parts of a handshake",
         "RSA", "ECDH"],
    ),
}  # fmt: skip


def run_checked(*command, **options):
    process = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def test_each_command_gives_its_figures(macvm, tmp_path):
    """Fails if macctl renames what macreport reads, which synthetic files cannot show."""
    script = ["modprobe macbench_testdev latency_us=20", "modprobe macbench_testfreq"]
    script += [f"macctl {line} --json {name}.json" for name, (line, _) in COMMANDS.items()]
    process = macvm("--icount", "--output", tmp_path, "--", "sh", "-ec", "\n".join(script))
    assert process.returncode == 0, process.stderr
    for name, (_, titles) in COMMANDS.items():
        built = sections.build_sections(load_results([tmp_path / f"{name}.json"]))
        figures = [figure.build() for section in built for figure in section.figures]
        assert layout.select_summary(built), name
        for title in titles:
            figure = next((figure for figure in figures if figure.title == title), None)
            assert figure, f"{name} has no figure {title!r}"
            assert b"not measured" not in draw.render_figure(figure, ["svg"])["svg"], (name, title)


def test_the_survey_shows_simd_gains_and_stored_rankings(macvm, tmp_path):
    command = "macctl run --preset survey --volume 256K --iterations 3 --json survey.json"
    process = macvm("--target", "uml", "--output", tmp_path, "--", *command.split())
    assert process.returncode == 0, process.stderr
    model = ReportModel(json.loads((tmp_path / "survey.json").read_text()))
    rows = model.get_table("Gbit/s per core")
    assert len(rows) == 8
    assert all(row["Implementation"] and row["1420 B, SIMD gain"].value for row in rows)
    assert model.summary.startswith("At 1420 B, one core processes")
    # A finding needs intervals that separate, which a loaded host may not give.
    results = json.loads((tmp_path / "survey.json").read_text())["results"]
    assert all(row["ranking"]["metric"] for row in results)
    assert model.results[0].caveats == []


@pytest.fixture
def repository(checkout, tmp_path):
    """A git repository of the checkout as it is now, committed or not."""
    root = tmp_path / "repository"
    ignore = shutil.ignore_patterns(".git", "build", ".*_cache", "__pycache__")
    shutil.copytree(checkout, root, ignore=ignore)
    run_checked("git", "init", "-q", root)
    run_checked("git", "add", ".", cwd=root)
    run_checked("git", "-c", "user.name=test", "-c", "user.email=test@example.org",
         "-c", "commit.gpgsign=false", "commit", "-qm", "test", cwd=root)  # fmt: skip
    return root


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_package_installs(source, repository, checkout, tmp_path):
    """matplotlib is the tests' own, which avoids a download."""
    pip = (sys.executable, "-m", "pip", "--quiet")
    requirement = f"git+{repository.as_uri()}#subdirectory=tools"
    if source == "wheel":
        run_checked(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, repository / "tools")
        (requirement,) = tmp_path.glob("macbench-*-py3-none-any.whl")
        packages = {
            name.split("/")[0].split("-")[0] for name in zipfile.ZipFile(requirement).namelist()
        }
        assert packages == {"macbench"}
    site = tmp_path / "site"
    run_checked(*pip, "install", "--no-deps", "--target", site, requirement)
    shutil.rmtree(repository)
    assert "Requires-Dist: matplotlib" in next(site.glob("*.dist-info/METADATA")).read_text()

    (tmp_path / "r.json").write_text(json.dumps(result_files.make_size_sweep(latency=None)))
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    version = (checkout / "VERSION").read_text()
    assert run_checked(site / "bin/macreport", "--version", **options) == f"macreport {version}"
    run_checked(site / "bin/macreport", "r.json", **options)
    assert "Cost against message size" in (tmp_path / "r.html").read_text()
    for name in ("macvm", "macab"):
        assert run_checked(site / "bin" / name, "--help", **options).startswith(f"usage: {name}")
    script = "from macbench.guest import host; host.require_packages('guest'); print(host.CHECKOUT)"
    sources = Path(run_checked(sys.executable, "-c", script, **options).strip())
    assert sources.is_relative_to(site)
    for path in (*product.list_module_sources(), *product.list_program_sources()):
        assert (sources / path.relative_to(checkout)).read_bytes() == path.read_bytes()
