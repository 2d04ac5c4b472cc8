# SPDX-License-Identifier: GPL-2.0-or-later
"""Inspecting macreport's model, pages and figures in tests."""

import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

from macbench.report import layout, sections
from macbench.results import Node, Result


class ParsedPage(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), [], []
        self.feed(html)
        self.text = "\n".join(self.texts)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.texts.append(data)

    def get_images(self):
        sources = (value for name, value in self.attributes if name == "src")
        return [base64.b64decode(source.partition("base64,")[2]) for source in sources]


def get_svg_text(svg):
    return "\n".join(node.text or "" for node in ElementTree.fromstring(svg).iterfind(".//{*}text"))


class ReportModel:
    """The sections of some documents, without rendering."""

    def __init__(self, *documents):
        self.results = [Result(f"file{i}", Node(document)) for i, document in enumerate(documents)]
        self.sections = sections.build_sections(self.results)
        self.figures = [figure.build() for section in self.sections for figure in section.figures]
        self.findings = "\n".join(
            f"{finding.claim} {finding.evidence}" for s in self.sections for finding in s.findings
        )
        summary = layout.select_summary(self.sections)
        self.summary = summary and f"{summary.claim} {summary.evidence}"
        self.summary_figure = summary and summary.figure.build()

    def get_figure(self, title):
        return next(figure for figure in self.figures if figure.title.startswith(title))

    def get_panels(self, title):
        return self.get_figure(title).panels[self.results[0]]

    def get_table(self, title):
        return next(t for s in self.sections for t in s.tables if t.title.startswith(title)).rows
