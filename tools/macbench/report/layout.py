# SPDX-License-Identifier: GPL-2.0-or-later
"""Selecting the summary and the figures that fit in a report, and rendering them."""

import math
from collections.abc import Collection, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from . import draw
from .cells import group_by
from .model import Figure, Finding, Section

# Rendering time is proportional to the number of panels, so the sections share this budget.
# A section always gets one figure of each kind.
MAX_PANELS = 72
# The summary answers the most specific question that the files have cells for.
_SUMMARY_PRIORITY = (
    "changes", "advice", "net", "tls", "simd", "streams", "resources", "scheduling", "load",
    "size", "drivers", "numbers",
)  # fmt: skip


class Image(NamedTuple):
    name: str
    description: str
    contents: dict[str, bytes]  # by format


class Summary(NamedTuple):
    """The first screen. `narrow_svg` is the image at the width of a phone."""

    finding: Finding
    image: Image
    narrow_svg: bytes


class RenderedSection(NamedTuple):
    section: Section
    images: list[Image]
    omitted_count: int


class Report(NamedTuple):
    summary: Summary | None
    sections: list[RenderedSection]

    @property
    def images(self) -> list[Image]:
        images = [image for section in self.sections for image in section.images]
        return [self.summary.image, *images] if self.summary else images


def select_summary(sections: Sequence[Section]) -> Finding | None:
    findings = {section.name: section.findings for section in sections}
    candidates = (finding for name in _SUMMARY_PRIORITY for finding in findings.get(name, ()))
    return next((finding for finding in candidates if finding.figure), None)


def _select_figures(section: Section, panel_budget: float, max_count: int | None) -> list[Figure]:
    """Takes the kinds round-robin, so that one kind cannot use the whole `panel_budget`."""
    kinds = group_by(section.figures, lambda figure: figure.kind)
    figures: dict[str, list[Figure]] = {kind: [] for kind in kinds}
    rounds = islice(zip_longest(*kinds.values()), max_count)
    for lazy_figure in filter(None, chain.from_iterable(rounds)):
        if panel_budget <= 0 and figures[lazy_figure.kind]:
            break
        figure = lazy_figure.build()
        figures[lazy_figure.kind].append(figure)
        panel_budget -= sum(map(len, figure.panels.values()))
    return list(chain.from_iterable(figures.values()))


def _render_image(name: str, figure: Figure, formats: Collection[str], width: float) -> Image:
    description = ": ".join(filter(None, (figure.title, figure.conditions)))
    return Image(name, description, draw.render_figure(figure, formats, width))


def _render_summary(finding: Finding | None, formats: Collection[str]) -> Summary | None:
    if not finding or not finding.figure:
        return None
    figure = finding.figure.build()
    image = _render_image("summary-1", figure, formats, draw.WIDTH_INCHES)
    narrow_svg = draw.render_figure(figure, ["svg"], draw.NARROW_WIDTH_INCHES)["svg"]
    return Summary(finding, image, narrow_svg)


def render_report(sections: Sequence[Section], formats: Collection[str], draw_all: bool) -> Report:
    section_count = sum(bool(section.figures) for section in sections)
    panel_budget = math.inf if draw_all else MAX_PANELS / (section_count or 1)
    rendered = []
    for section in sections:
        max_count = None if draw_all else section.max_figures_per_kind
        images = [
            _render_image(f"{section.name}-{number}", figure, formats, draw.WIDTH_INCHES)
            for number, figure in enumerate(_select_figures(section, panel_budget, max_count), 1)
        ]
        rendered.append(RenderedSection(section, images, len(section.figures) - len(images)))
    return Report(_render_summary(select_summary(sections), formats), rendered)
