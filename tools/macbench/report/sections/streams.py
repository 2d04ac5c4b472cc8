# SPDX-License-Identifier: GPL-2.0-or-later
"""Data sets streamed through a cipher, as in Uskov's study of EAX."""

from collections.abc import Iterator, Sequence

from .. import metrics, plots, units
from ..cells import (
    DRIVER,
    Cell,
    group_by,
    group_by_result,
    select_curve_points,
    split_into_facets,
)
from ..metrics import THROUGHPUT, Metric, define_metric
from ..model import Panel, Section, Table
from ..plots import View
from . import rankings

_TIME = define_metric("Time", "time_s", units.format_seconds)


def _build_curve_panels(view: View) -> list[Panel]:
    return [view.plot_curves("volume", "data set", THROUGHPUT, is_log=False)]


def _build_bar_panels(view: View) -> list[Panel]:
    shown = (THROUGHPUT, *metrics.get_message_cost_metrics(view.all_cells))
    return [view.plot_bars(metric) for metric in shown]


def _get_table_metrics(cells: Sequence[Cell]) -> list[Metric]:
    costs = metrics.get_message_cost_metrics(cells)
    return [
        THROUGHPUT,
        *(cost._replace(title=f"CPU cost in {cost.create_axis(cells).label}") for cost in costs),
    ]


def _build_tables(cells: Sequence[Cell]) -> Iterator[Table]:
    """`cells` are sorted by volume."""
    largest_volumes = [
        file_cells[-1]
        for facet in split_into_facets(cells, ["volume"])
        for file_cells in group_by_result(facet).values()
    ]
    for metric in _get_table_metrics(largest_volumes):
        yield plots.build_pivot_table(
            f"{metric.title}, each driver's largest data set", largest_volumes, ["sessions"],
            lambda cell: f"{cell.result.heading}, {cell.describe_factors(['sessions'])}", metric,
        )  # fmt: skip
    for result, file_cells in group_by_result(cells).items():
        for metric in (_TIME, *_get_table_metrics(file_cells)):
            yield plots.build_pivot_table(
                f"{metric.title} by data set: {result.heading}", file_cells, ["volume"],
                lambda cell: cell["volume"].text, metric, is_collapsed=True,
            )  # fmt: skip


def build_section(cells: Sequence[Cell]) -> Section:
    cells = sorted((c for c in cells if "volume" in c.factors), key=lambda cell: cell["volume"])
    facets = map(rankings.sort_by_rank, split_into_facets(cells, [DRIVER]))
    # The bars show the data set that has the most drivers.
    bar_groups = [
        max(volumes, key=lambda facet: (len(facet), facet[0]["volume"]))
        for volumes in group_by(facets, lambda f: f[0].get_key([DRIVER, "volume"])).values()
    ]
    points = select_curve_points(cells, "volume")
    return Section(
        "streams",
        "Streamed data sets",
        "A data set is split into messages of one size and streamed through the cipher. Throughput "
        "should not depend on the length of the stream.",
        [
            *plots.plan_curve_figures(
                "Throughput against data set", points, "volume", _build_curve_panels
            ),
            *plots.plan_figures(
                "Streaming by driver", bar_groups, _build_bar_panels, (), plots.MAX_BARS
            ),
        ],
        list(_build_tables(cells)) if cells else [],
        list(rankings.describe_winners([cell for group in bar_groups for cell in group])),
    )
