# SPDX-License-Identifier: GPL-2.0-or-later
"""The data model of a report. The sections create it; draw.py and page.py render it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from macbench.results import Estimate, Result

from .units import Formatter


class Axis(NamedTuple):
    label: str
    formatter: Formatter
    is_log: bool = False


@dataclass
class LinePanel:
    """Each series maps x to y. `ticks` replaces the automatic x ticks. `marks` are x positions."""

    title: str
    x: Axis
    y: Axis
    series: dict[str, dict[float, Estimate]]
    ticks: dict[float, str] = field(default_factory=dict)
    is_stepped: bool = False
    marks: dict[str, Estimate] = field(default_factory=dict)


@dataclass
class BarPanel:
    """Horizontal bars. Each series maps a category to a length. A stack may have a total."""

    title: str
    x: Axis
    series: dict[str, dict[str, Estimate]]
    is_stacked: bool = False
    totals: dict[str, Estimate] = field(default_factory=dict)


@dataclass
class MatrixPanel:
    """Migration counts at (x, y), both of which are CPU numbers."""

    title: str
    x: Axis
    y: Axis
    counts: dict[tuple[int, int], float]


type Panel = LinePanel | BarPanel | MatrixPanel


@dataclass
class Figure:
    """Every file has the same number of panels, and panels with the same index correspond."""

    title: str
    conditions: str
    panels: dict[Result, list[Panel]]


class LazyFigure(NamedTuple):
    """A figure that is built only if it is drawn. The limits on figures apply to each `kind`."""

    kind: str
    build: Callable[[], Figure]


class Quantity(NamedTuple):
    """A formatted number in a table."""

    value: str
    interval: str = ""


type TableRow = dict[str, str | Quantity]


@dataclass
class Table:
    """Each row maps column headings to contents. An empty column is omitted."""

    title: str
    rows: Sequence[TableRow]
    is_collapsed: bool = False


@dataclass(frozen=True)
class Finding:
    """A sentence at the top of the page: the `claim`, in bold, and then its `evidence`.

    A finding with a `figure` can be the summary on the first screen.
    """

    result: Result
    claim: str
    evidence: str = ""
    is_warning: bool = False
    figure: LazyFigure | None = field(default=None, compare=False)


@dataclass
class Section:
    name: str
    title: str
    introduction: str
    figures: Sequence[LazyFigure] = ()
    tables: Sequence[Table] = ()
    findings: Sequence[Finding] = ()
    max_figures_per_kind: int = 8
