# SPDX-License-Identifier: GPL-2.0-or-later
"""The macreport command: its input files, its output files, and the safety of its page."""

import copy
import json
import random
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import result_files as files
from report_support import ParsedPage, ReportModel, get_svg_text
from result_files import make_document, make_row

from macbench import __version__
from macbench.report import cli, draw, layout, page
from macbench.results import load_results


@pytest.fixture
def run_macreport(tmp_path, monkeypatch, capsys):
    """Saves a document or bytes as r.json, and returns macreport's exit status and output."""
    monkeypatch.chdir(tmp_path)

    def run_main(contents, *options):
        data = contents if isinstance(contents, bytes) else json.dumps(contents).encode()
        (tmp_path / "r.json").write_bytes(data)
        status = cli.main(["r.json", *options])
        return status, "".join(capsys.readouterr())

    return run_main


@pytest.fixture
def stub_renderer(monkeypatch):
    """Replaces matplotlib, which is slow, in tests of the page alone."""
    monkeypatch.setattr(
        draw, "render_figure", lambda figure, formats, width: dict.fromkeys(formats, b"<svg/>")
    )


def test_version_is_the_projects(checkout):
    assert __version__ == (checkout / "VERSION").read_text().strip()


def test_a_failed_cell_precedes_the_summary_and_is_in_no_figure(
    run_macreport, stub_renderer, tmp_path
):
    document = files.make_ranked_sweep()
    document["results"] += [make_row("b-generic", size) for size in (64, 1024, 4096)]
    document["results"][-1] |= {"status": "wrong-output", "error": "tag 7 was wrong"}
    curves = ReportModel(document).get_panels("Cost against")[0].series
    assert set(curves["b-generic"]) == {64, 1024}
    assert run_macreport(document)[0] == 0
    text = ParsedPage((tmp_path / "r.html").read_text()).text
    assert text.index("tag 7 was wrong") < text.index("is the fastest")


MARKUP = [
    "<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "=1+1", r"$\bad{x}$ & _y",
    "]]><!--", "漢字",
]  # fmt: skip


def test_markup_and_formulas_stay_text(run_macreport, tmp_path):
    rows = [
        make_row(text, size, algorithm=text, label=MARKUP[0], conditions={text: text}, latency=None)
        for text in MARKUP
        for size in (64, 128)
    ]
    rows.append(make_row("nul\0\ud800", status=MARKUP[1], error=MARKUP[0]))
    document = make_document(rows)
    document["environment"] |= {"cpu": MARKUP[1], "command": "</style>" + MARKUP[0]}
    assert run_macreport(document, "--title", MARKUP[0])[0] == 0
    parsed = ParsedPage((tmp_path / "r.html").read_text())
    assert not parsed.tags & {"script", "link", "iframe", "object"}
    for name, value in parsed.attributes:
        assert not name.startswith("on")
        assert name not in ("src", "srcset", "href") or value.startswith(
            ("data:image/svg+xml;", "#")
        )
    _, figure = parsed.get_images()
    assert not ElementTree.fromstring(figure).findall(".//{*}script")
    for text in MARKUP:
        assert text in parsed.texts
        assert text in get_svg_text(figure)


VALID_JSON = json.dumps(files.make_size_sweep(label="é"), ensure_ascii=False).encode()


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "is empty"), (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"driver,size\na,64\n", "is not JSON: line 1"), (b"\x89PNG\r\n\x1a\n\xff", "is not JSON"),
        (VALID_JSON + b"\nmacctl: done", "is not JSON: line 2"),
        (b"[1, 2]", "not a macbench result"), (b'{"fio version": "3"}', "not a macbench result"),
        (b"[" * 100000, "not a macbench result"),
        (b'{"schema": 2}', "schema 2, newer than this macreport's 1"),
        (make_document([]), "contains no results"),
        (make_document([make_row(), 7]), 'result 2 has no "status"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_an_invalid_file_is_rejected_with_its_cause(run_macreport, tmp_path, contents, cause):
    (tmp_path / "r.html").write_text("earlier")
    status, message = run_macreport(contents)
    assert status == 2
    assert message.startswith("macreport: r.json")
    assert cause in message
    assert (tmp_path / "r.html").read_text() == "earlier"


def test_every_prefix_of_a_file_is_reported_as_truncated(run_macreport):
    for length in [*range(1, 1500, 7), VALID_JSON.index("é".encode()) + 1, len(VALID_JSON) - 1]:
        assert "r.json is truncated" in run_macreport(VALID_JSON[:length])[1], length


def test_crlf_bom_and_utf16_give_the_same_page(run_macreport, stub_renderer, tmp_path):
    text = json.dumps(files.make_size_sweep(label="é"), indent=2, ensure_ascii=False).replace(
        "\n", "\r\n"
    )
    pages = set()
    for contents in (VALID_JSON, text.encode("utf-8-sig"), text.encode("utf-16")):
        assert run_macreport(contents)[0] == 0
        pages.add((tmp_path / "r.html").read_bytes())
    assert len(pages) == 1


@pytest.fixture
def run_with_memory_limit(checkout, tmp_path):
    def run_limited(limit_kib, *arguments, **options):
        command = (sys.executable, "-m", "macbench.report", *arguments, "-o", tmp_path / "r.html")
        return subprocess.run(
            ["sh", "-c", f'ulimit -v {limit_kib} && exec "$@"', "sh", *command],
            cwd=checkout / "tools", capture_output=True, check=False, **options,
        )  # fmt: skip

    return run_limited


def test_a_small_file_needs_less_than_1_gb_of_address_space(run_with_memory_limit, tmp_path):
    process = run_with_memory_limit(1_000_000, "/dev/stdin", input=VALID_JSON)
    assert (process.returncode, process.stderr) == (0, b"")
    assert "Cost against message size" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("size_bytes", "cause"), [(3 << 30, b"larger than the limit of 1 GiB"), (1 << 29, b"memory")]
)
def test_a_file_beyond_a_limit_gets_one_line(run_with_memory_limit, tmp_path, size_bytes, cause):
    with (tmp_path / "sparse.json").open("wb") as file:
        file.truncate(size_bytes)
    process = run_with_memory_limit(100_000, tmp_path / "sparse.json")
    (message,) = process.stderr.splitlines()
    assert process.returncode == 2
    assert cause in message


def test_the_page_never_overwrites_a_result(run_macreport, stub_renderer, tmp_path):
    (tmp_path / "link.html").symlink_to("r.json")
    assert "must end in .html" in run_macreport(VALID_JSON, "-o", "r.json")[1]
    assert "one of the result files" in run_macreport(VALID_JSON, "-o", "link.html")[1]
    assert "one of the result files" in run_macreport(VALID_JSON, "-o", "new/../link.html")[1]
    assert "cannot write r.json/x.html" in run_macreport(VALID_JSON, "-o", "r.json/x.html")[1]
    assert "File name too long" in run_macreport(VALID_JSON, "-o", "x" * 300 + ".html")[1]
    assert "cannot read none.json: No such file" in run_macreport(VALID_JSON, "none.json")[1]
    assert (tmp_path / "r.json").read_bytes() == VALID_JSON


@pytest.mark.parametrize("directory", [".", "new/.."])
def test_a_figure_never_overwrites_a_result(run_macreport, stub_renderer, tmp_path, directory):
    (tmp_path / "size-1.svg").write_bytes(VALID_JSON)
    status, message = run_macreport(VALID_JSON, "size-1.svg", "--figures", directory)
    assert status == 2
    assert "size-1.svg: it is one of the result files" in message
    assert (tmp_path / "size-1.svg").read_bytes() == VALID_JSON
    assert {path.name for path in tmp_path.iterdir()} == {"r.json", "size-1.svg"}


def test_files_with_the_same_stem_get_distinct_names(tmp_path):
    paths = [tmp_path / machine / "run.json" for machine in ("arm", "x86")]
    for path in paths:
        path.parent.mkdir()
        path.write_bytes(VALID_JSON)
    assert [result.name for result in load_results(paths + paths)] == ["arm/run", "x86/run"]


def test_figures_are_written_to_files(run_macreport, tmp_path):
    document = files.make_size_sweep(latency=None)
    assert run_macreport(document, "--figures", "out", "--format", "PNG")[0] == 0
    assert (tmp_path / "out/size-1.png").read_bytes().startswith(b"\x89PNG")
    in_page = ParsedPage((tmp_path / "r.html").read_text()).get_images()
    assert run_macreport(document, "--figures", "out")[0] == 0
    assert in_page == [
        (tmp_path / f"out/{name}-1.svg").read_bytes() for name in ("summary", "size")
    ]


def test_a_sweep_has_few_figures_and_all_its_cells(run_macreport, stub_renderer, tmp_path):
    status, message = run_macreport(files.make_large_sweep(driver_count=1))
    html = (tmp_path / "r.html").read_text()
    image_count = html.count("<img")
    assert (status, image_count <= layout.MAX_PANELS) == (0, True)
    omitted_count = sum(int(n) for n in re.findall(r"Not drawn: (\d+) more", html))
    assert f"Figures omitted: {omitted_count:,};" in message
    assert html[html.index('id="numbers"') :].count("<td>a0-0</td>") == 2 * 400
    run_macreport(files.make_large_sweep(driver_count=1), "--all")
    assert (tmp_path / "r.html").read_text().count("<img") == image_count + omitted_count


INVALID_VALUES = (None, 0, -1, 0.5, 1e300, 1e-300, float("nan"), True, "", "x", [], [None], {})


def list_members(value):
    """Each container in a document, with each of its keys."""
    keys = (
        range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    )
    for key in keys:
        yield value, key
        yield from list_members(value[key])


def build_corrupted_model(seed):
    rng = random.Random(seed)
    factory = files.FACTORIES[seed % len(files.FACTORIES)]
    document = factory()
    members = list(list_members(document))
    for container, key in rng.sample(members, len(members) // rng.choice([5, 20, 50])):
        container[key] = copy.deepcopy(rng.choice(INVALID_VALUES))
    return ReportModel(document) if seed % 3 else ReportModel(document, factory())


def test_invalid_members_are_omitted_from_the_page(stub_renderer):
    for seed in range(100):
        model = build_corrupted_model(seed)
        report = layout.render_report(model.sections, ["svg"], draw_all=True)
        text = ParsedPage(page.render_page("", model.results, report)).text
        assert "Drawn by macreport" in text
        assert not re.search(r"\bnan\b", text), seed


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2 * len(files.FACTORIES)))
@pytest.mark.filterwarnings("error")
def test_figures_with_invalid_members_are_drawn(seed):
    model = build_corrupted_model(seed)
    for figure in filter(None, (*model.figures, model.summary_figure)):
        assert figure.title[:30] in get_svg_text(draw.render_figure(figure, ["svg"])["svg"])


def test_results_of_the_first_release_give_one_page(checkout, stub_renderer, tmp_path):
    paths = sorted(checkout.glob("tests/fixtures/schema-1/*.json"))
    assert cli.main([*map(str, paths), "-o", str(tmp_path / "r.html")]) == 0
    ids = {v for k, v in ParsedPage((tmp_path / "r.html").read_text()).attributes if k == "id"}
    sections = {"summary", "changes", "advice", "drivers", "streams", "net", "latency", "tls"}
    assert {f"{name}-1" for name in sections} <= ids
