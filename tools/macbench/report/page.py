# SPDX-License-Identifier: GPL-2.0-or-later
"""The HTML page. It has no script and refers to no other file."""

import base64
from collections.abc import Sequence
from html import escape
from importlib import resources

from macbench import __version__
from macbench.results import Result

from . import units
from .layout import Image, RenderedSection, Report
from .model import Finding, Quantity, Table, TableRow

# A browser lays out only open <details> elements, so a long table is split among several.
_ROWS_PER_DETAILS = 500
_MAX_EXPANDED_ROWS = 40
_MAX_EXPANDED_FINDINGS = 12
_NARROW_SCREEN = "(max-width: 720px)"
_SECURITY_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


class _Html(str):
    """Markup. Any other string is text, which _render_tag() escapes."""

    __slots__ = ()


def _render_tag(name: str, *children: str, **attributes: str) -> _Html:
    pairs = "".join(f' {key.rstrip("_")}="{escape(text)}"' for key, text in attributes.items())
    inner = "".join(child if isinstance(child, _Html) else escape(child) for child in children)
    end_tag = "" if name in ("img", "meta", "source") else f"</{name}>"
    return _Html(f"<{name}{pairs}>{inner}{end_tag}" + "\n" * (name in ("tr", "p", "li", "figure")))


def _render_details(summary: str, *children: str) -> _Html:
    return _render_tag("details", _render_tag("summary", summary), *children)


def _render_table_cell(contents: str | Quantity) -> _Html:
    if not isinstance(contents, Quantity):
        return _render_tag("td", contents)
    interval = contents.interval and _render_tag("small", contents.interval)
    return _render_tag("td", contents.value, interval, class_="n")


def _render_rows(rows: Sequence[TableRow]) -> _Html:
    # None marks an empty column.
    is_numeric: dict[str, bool | None] = dict.fromkeys(name for row in rows for name in row)
    for row in rows:
        for name, contents in row.items():
            if contents.value if isinstance(contents, Quantity) else contents:
                is_numeric[name] = is_numeric[name] or isinstance(contents, Quantity)
    names = [name for name, value in is_numeric.items() if value is not None]
    headings = (_render_tag("th", name, class_="n" if is_numeric[name] else "") for name in names)
    body = (
        _render_tag("tr", *(_render_table_cell(row.get(name, "")) for name in names))
        for row in rows
    )
    head = _render_tag("thead", _render_tag("tr", *headings))
    table = _render_tag("table", head, _render_tag("tbody", *body))
    return _render_tag("div", table, class_="scroll")


def _render_table(table: Table) -> _Html:
    rows = table.rows
    if len(rows) <= _MAX_EXPANDED_ROWS and not table.is_collapsed:
        heading = table.title and _render_tag("h3", table.title)
        return _render_tag("div", heading, _render_rows(rows))
    summary = f"{table.title} ({units.format_plural(len(rows), 'row')})"
    if len(rows) <= _ROWS_PER_DETAILS:
        return _render_details(summary, _render_rows(rows))
    parts = []
    for start in range(0, len(rows), _ROWS_PER_DETAILS):
        batch = rows[start : start + _ROWS_PER_DETAILS]
        first = ", ".join(text for text in batch[0].values() if text and isinstance(text, str))
        row_range = f"{start + 1:,} to {start + len(batch):,}, from {first}"
        parts.append(_render_details(row_range, _render_rows(batch)))
    return _render_details(summary, *parts)


def _encode_svg(svg: bytes) -> str:
    """As an image, an SVG cannot run scripts, and its ids cannot collide with another's."""
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def _render_image(image: Image, narrow_svg: bytes = b"") -> _Html:
    element = _render_tag("img", src=_encode_svg(image.contents["svg"]), alt=image.description)
    if narrow_svg:
        source = _render_tag("source", media=_NARROW_SCREEN, srcset=_encode_svg(narrow_svg))
        element = _render_tag("picture", source, element)
    return _render_tag("figure", element, id=image.name, class_="scroll")


def _render_section(rendered: RenderedSection) -> _Html:
    section = rendered.section
    omission = (
        f"Not drawn: {units.format_plural(rendered.omitted_count, 'more figure')} of this kind. "
        "The tables have every cell, and macreport --all draws every figure."
    )
    return _render_tag(
        "section",
        _render_tag("h2", section.title),
        _render_tag("p", section.introduction),
        *map(_render_image, rendered.images),
        _render_tag("p", omission, class_="omission") if rendered.omitted_count else "",
        *(_render_table(table) for table in section.tables if table.rows),
        id=section.name,
    )


def _render_findings(report: Report, has_several_files: bool) -> list[_Html]:
    """The first screen, with the warnings and the summary, and then the other findings."""
    # Two sections may have the same finding.
    section_names = {f: s.section.name for s in report.sections for f in s.section.findings}
    summary = report.summary

    def render_finding(finding: Finding, tag: str = "li") -> _Html:
        names_file = has_several_files or finding.result.is_emulated
        return _render_tag(
            tag,
            _render_tag("span", finding.result.heading, class_="file") if names_file else "",
            _render_tag("a", finding.claim, href=f"#{section_names[finding]}"),
            f" {finding.evidence}",
            class_="finding warning" if finding.is_warning else "finding",
        )

    def render_list(findings: Sequence[Finding]) -> list[str]:
        items = [render_finding(finding) for finding in findings]
        collapsed = items[_MAX_EXPANDED_FINDINGS:]
        heading = units.format_plural(len(collapsed), "more finding")
        return [
            _render_tag("ul", *items[:_MAX_EXPANDED_FINDINGS]) if items else "",
            _render_details(heading, _render_tag("ul", *collapsed)) if collapsed else "",
        ]

    others = [finding for finding in section_names if not summary or finding != summary.finding]
    first_screen = render_list([finding for finding in others if finding.is_warning])
    if summary:
        first_screen.append(render_finding(summary.finding, "p"))
        first_screen.append(_render_image(summary.image, summary.narrow_svg))
    elements = [_render_tag("section", *first_screen, id="summary")]
    if remaining := [finding for finding in others if not finding.is_warning]:
        heading = _render_tag("h2", "Findings")
        elements.append(_render_tag("section", heading, *render_list(remaining), id="findings"))
    return elements


def _render_machines(results: Sequence[Result]) -> list[_Html]:
    """Each machine once, with the names of its files."""
    file_names: dict[tuple[str, str], list[str]] = {}
    for result in results:
        key = (result.machine_description, " ".join(result.caveats))
        file_names.setdefault(key, []).append(result.name)
    return [
        _render_tag(
            "p",
            _render_tag("b", ", ".join(names)),
            f": {machine}",
            caveat and _render_tag("mark", caveat),
        )
        for (machine, caveat), names in file_names.items()
    ]


def render_page(title: str, results: Sequence[Result], report: Report) -> str:
    style = resources.files().joinpath("style.css").read_text(encoding="utf-8")
    head = _render_tag(
        "head",
        _render_tag("meta", charset="utf-8"),
        _render_tag("meta", content=_SECURITY_POLICY, **{"http-equiv": "Content-Security-Policy"}),
        _Html('<meta name="viewport" content="width=device-width, initial-scale=1">'),
        _render_tag("title", title),
        _render_tag("style", _Html(style)),
    )
    links = (_render_tag("a", s.section.title, href=f"#{s.section.name}") for s in report.sections)
    main = _render_tag(
        "main",
        *_render_findings(report, len(results) > 1),
        _render_tag("nav", *links),
        *map(_render_section, report.sections),
    )
    body = _render_tag(
        "body",
        _render_tag("header", _render_tag("h1", title), *_render_machines(results)),
        main,
        _render_tag("footer", f"Drawn by macreport {__version__} from what macctl computed."),
    )
    return f"<!DOCTYPE html>\n{_render_tag('html', head, body, lang='en')}\n"
