# SPDX-License-Identifier: GPL-2.0-or-later
"""Distributing cells over figures, panels, series and tables, within limits of legibility."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

from .cells import (
    DRIVER,
    Cell,
    describe_common_factors,
    find_varying_factors,
    get_option_name,
    group_by,
    group_by_result,
    split_evenly,
    split_into_facets,
)
from .metrics import Metric
from .model import Axis, BarPanel, Figure, LazyFigure, LinePanel, Panel, Table, TableRow

MAX_LINES = 10
MAX_BARS = 36
MAX_FILES = 3
MAX_SUMMARY_BARS = 8
# Up to this many series share one figure, even if their conditions differ.
_MAX_MIXED_SERIES = 6


@dataclass
class View:
    """One file's `cells` in a figure. `all_cells` has those of all its files."""

    cells: Sequence[Cell]
    all_cells: Sequence[Cell]
    label_factors: Sequence[str]

    def get_label(self, cell: Cell) -> str:
        return cell.describe_factors(self.label_factors) or "default"

    def plot_curves(
        self, factor: str, x_label: str, metric: Metric, is_log: bool = True
    ) -> LinePanel:
        series = {
            label: {cell[factor].number: metric.get_estimate(cell) for cell in cells}
            for label, cells in group_by(self.cells, self.get_label).items()
        }
        ticks = dict(cell[factor] for cell in self.cells)
        x, y = Axis(x_label, str, is_log=True), metric.create_axis(self.cells, is_log)
        return LinePanel(metric.title, x, y, series, ticks)

    def plot_bars(self, metric: Metric, series_factors: Sequence[str] = ()) -> BarPanel:
        """A category for each label, with a bar for each level of `series_factors`."""
        levels = group_by(self.cells, lambda cell: describe_levels(cell, series_factors))
        series = {
            level: {self.get_label(cell): metric.get_estimate(cell) for cell in cells}
            for level, cells in levels.items()
        }
        return BarPanel(metric.title, metric.create_axis(self.cells), series)

    def plot_metrics(
        self, title: str, metrics: Sequence[Metric], total: Metric | None = None
    ) -> BarPanel:
        """A bar for each of `metrics`, which have one unit. With a `total` they are stacked."""
        series = {
            metric.title: {self.get_label(cell): metric.get_estimate(cell) for cell in self.cells}
            for metric in metrics
        }
        totals = {self.get_label(c): total.get_estimate(c) for c in self.cells} if total else {}
        return BarPanel(title, metrics[0].create_axis(self.cells), series, bool(total), totals)


type PanelBuilder = Callable[[View], Sequence[Panel]]


def describe_levels(cell: Cell, factors: Sequence[str]) -> str:
    absent = (f"without --{get_option_name(name)}" for name in factors)
    return cell.describe_factors(factors) or ", ".join(absent)


def _build_figure(
    title: str, cells: Sequence[Cell], axis_factors: Collection[str], build_panels: PanelBuilder
) -> Figure:
    label_factors = [name for name in find_varying_factors(cells) if name not in axis_factors]
    if DRIVER in cells[0].factors and not label_factors:
        label_factors = [DRIVER]
    conditions = describe_common_factors(cells, omit=label_factors)
    if len(job_labels := {cell.row.get_text("label") for cell in cells}) == 1:
        conditions = ": ".join(filter(None, (*job_labels, conditions)))
    panels = {
        result: list(build_panels(View(file_cells, cells, label_factors)))
        for result, file_cells in group_by_result(cells).items()
    }
    return Figure(title, conditions, panels)


def _split_series(
    series: Sequence[Sequence[Cell]], max_series: int
) -> list[Sequence[Sequence[Cell]]]:
    """If they exceed one figure, the series that occur in the same files stay together."""
    if len(series) <= max_series:
        return [series] if series else []
    groups = group_by(series, lambda cells: frozenset(cell.result for cell in cells))
    return [batch for group in groups.values() for batch in split_evenly(group, max_series)]


def plan_figures(
    title: str,
    groups: Sequence[Sequence[Cell]],
    build_panels: PanelBuilder,
    axis_factors: Collection[str] = (),
    max_series: int = MAX_LINES,
) -> list[LazyFigure]:
    """The figures of each group, the largest group first.

    The panels lay out `axis_factors`. The other factors that vary label the lines or bars.
    """
    figures = []
    for group in sorted(groups, key=len, reverse=True):
        for series in _split_series(split_into_facets(group, axis_factors), max_series):
            files = group_by_result(cell for cells in series for cell in cells)
            for batch in split_evenly(list(files.values()), MAX_FILES):
                cells = [cell for file_cells in batch for cell in file_cells]
                build = partial(_build_figure, title, cells, axis_factors, build_panels)
                figures.append(LazyFigure(title, build))
    return figures


def plan_curve_figures(
    title: str,
    cells: Sequence[Cell],
    factor: str,
    build_panels: PanelBuilder,
    max_series: int = MAX_LINES,
) -> list[LazyFigure]:
    """Figures against `factor`: a line for each driver, and a figure for each other condition."""
    fits_one_figure = len(split_into_facets(cells, [factor])) <= _MAX_MIXED_SERIES
    groups = [cells] if fits_one_figure else split_into_facets(cells, [DRIVER, factor])
    return plan_figures(title, groups, build_panels, [factor], max_series)


def plan_contrast_figures(
    title: str, cells: Sequence[Cell], factors: Sequence[str], build_panels: PanelBuilder
) -> list[LazyFigure]:
    """Figures with a bar for each level of `factors`, and a group of bars for each driver."""
    level_count = len({describe_levels(cell, factors) for cell in cells})
    if not 0 < level_count <= MAX_LINES:
        return []
    fits_one_figure = len(split_into_facets(cells, factors)) <= _MAX_MIXED_SERIES
    groups = [cells] if fits_one_figure else split_into_facets(cells, [DRIVER, *factors])
    max_series = max(MAX_BARS // level_count, MAX_LINES)
    return plan_figures(title, groups, build_panels, factors, max_series)


def plan_summary_figure(
    title: str, cells: Sequence[Cell], metric: Metric, show_both_ends: bool = False
) -> LazyFigure:
    """One panel for `cells` of one file: the first ones, or the first and the last ones."""

    def build_panels(view: View) -> list[Panel]:
        return [view.plot_bars(metric._replace(title=""))]

    if len(cells) > MAX_SUMMARY_BARS:
        title = f"{title}: {MAX_SUMMARY_BARS} of {len(cells):,}"
        head_count = MAX_SUMMARY_BARS // 2 if show_both_ends else MAX_SUMMARY_BARS
        cells = [*cells[:head_count], *cells[len(cells) - (MAX_SUMMARY_BARS - head_count) :]]
    build = partial(_build_figure, title, cells, (), build_panels)
    return LazyFigure(title, build)


def _format_factors(cell: Cell, factors: Sequence[str]) -> TableRow:
    return {get_option_name(name).capitalize(): cell[name].text for name in factors}


def format_metrics(cell: Cell, metrics: Sequence[Metric]) -> TableRow:
    return {metric.title: metric.format_quantity(cell) for metric in metrics}


def build_cell_tables(
    title: str,
    cells: Sequence[Cell],
    get_columns: Callable[[Cell], TableRow],
    is_collapsed: bool = True,
) -> list[Table]:
    """A table for each file, with a row for each cell."""
    tables = []
    for result, file_cells in group_by_result(cells).items():
        factors = [name for name in find_varying_factors(file_cells) if name != DRIVER]
        rows: list[TableRow] = [
            {
                "Label": cell.row.get_text("label"),
                "Driver": cell.driver,
                "Implementation": cell.implementation,
                **_format_factors(cell, factors),
                **get_columns(cell),
            }
            for cell in file_cells
        ]
        parts = (f"{title}: {result.heading}", describe_common_factors(file_cells, omit=[DRIVER]))
        tables.append(Table(", ".join(filter(None, parts)), rows, is_collapsed))
    return tables


def build_pivot_table(
    title: str,
    cells: Sequence[Cell],
    column_factors: Sequence[str],
    get_column_heading: Callable[[Cell], str],
    metric: Metric,
    is_collapsed: bool = False,
) -> Table:
    """A table of one metric, with a column for each level of `column_factors`."""
    row_factors = [name for name in find_varying_factors(cells) if name not in column_factors]
    row_factors = row_factors or list(cells[0].factors)[:1]

    def format_cell(cell: Cell) -> TableRow:
        contents = metric.format_quantity(cell) if cell.is_ok else cell.row.get_text("status")
        return {get_column_heading(cell): contents}

    rows = [
        _format_factors(group[0], row_factors)
        | {heading: value for cell in group for heading, value in format_cell(cell).items()}
        for group in split_into_facets(cells, column_factors)
    ]
    conditions = describe_common_factors(cells, omit=[*row_factors, *column_factors])
    return Table(", ".join(filter(None, (title, conditions))), rows, is_collapsed)
