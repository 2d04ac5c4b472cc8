# SPDX-License-Identifier: GPL-2.0-or-later
"""Curves against load: sessions, requests in flight, and the arrival rate."""

from collections.abc import Iterator, Sequence

from .. import metrics, plots, units
from ..cells import (
    DRIVER,
    Cell,
    describe_common_factors,
    exclude_failed_drivers,
    group_by_result,
    select_curve_points,
    split_into_facets,
)
from ..metrics import P50, P99, RATE, define_metric
from ..model import Axis, Finding, LazyFigure, LinePanel, Panel, Section, TableRow
from ..plots import View

_CAPACITY = define_metric("Most sessions", "capacity_sessions", units.format_number, "sessions")


def _build_session_panels(view: View) -> list[Panel]:
    shown = (RATE, *metrics.get_cost_metrics(view.all_cells))
    return [view.plot_curves("sessions", "sessions", metric) for metric in shown]


def _build_depth_panels(view: View) -> list[Panel]:
    return [view.plot_curves("depth", "requests in flight per session", m) for m in (RATE, P99)]


def _build_rate_panels(view: View) -> list[Panel]:
    return [view.plot_curves("rate", "arrivals per second per session", m) for m in (P50, P99)]


def _build_trial_panels(view: View) -> list[Panel]:
    series = {
        view.get_label(cell): {
            trial.get_number("sessions"): trial.get_estimate("p99_ns")
            for trial in cell.row.get_nodes("capacity.trials")
            if trial.get_number("sessions") > 0
        }
        for cell in view.cells
    }
    x = Axis("sessions", units.format_number, is_log=True)
    return [LinePanel(P99.title, x, P99.create_axis(view.cells, is_log=True), series)]


def _describe_largest_gain(cells: Sequence[Cell], factor: str, noun: str) -> Iterator[Finding]:
    """Of the curves whose peak rate is above the rate of their first point, by the intervals."""
    unpaced = (
        c for c in RATE.select_known(exclude_failed_drivers(cells)) if "rate" not in c.factors
    )
    for result, file_cells in group_by_result(unpaced).items():
        gains = []
        for curve in split_into_facets(file_cells, [factor]):
            curve.sort(key=lambda cell: cell[factor])
            peak = max(curve, key=RATE.get_median)
            if RATE.is_below(curve[0], peak):
                gains.append(
                    (RATE.get_median(peak) / (RATE.get_median(curve[0]) or 1), peak, curve)
                )
        if gains:
            _, peak, curve = max(gains, key=lambda gain: gain[0])
            start, end = (
                f"{RATE.format_median(cell)} at {cell.describe_factors([factor])}"
                for cell in (curve[0], peak)
            )
            yield Finding(
                result,
                f"{peak.driver} scales with {noun}:",
                f"from {start} to {end} ({describe_common_factors(curve, omit=[DRIVER])}).",
                figure=plots.plan_summary_figure(f"Scaling with {noun}", curve, RATE),
            )


def _format_capacity(cell: Cell) -> TableRow:
    limit = cell.row.get_text("capacity.limited_by")
    return plots.format_metrics(cell, [_CAPACITY]) | {"Limited by": limit}


def _plan_trial_figures(cells: Sequence[Cell]) -> list[LazyFigure]:
    """A trial with too few calls has no p99."""
    cells = [c for c in cells if any("p99_ns" in t for t in c.row.get_nodes("capacity.trials"))]
    groups = split_into_facets(cells, [DRIVER, "sessions"])
    return plots.plan_figures("The search for capacity", groups, _build_trial_panels, ["sessions"])


def _describe_capacity(cells: Sequence[Cell]) -> Iterator[Finding]:
    for result, file_cells in group_by_result(exclude_failed_drivers(cells)).items():
        file_cells.sort(key=_CAPACITY.get_median, reverse=True)
        cell = file_cells[0]
        yield Finding(
            result,
            f"The most sessions within the latency budget: {_CAPACITY.format_median(cell)}",
            f"({describe_common_factors([cell], omit=['sessions'])}).",
            figure=plots.plan_summary_figure("Capacity", file_cells, _CAPACITY),
        )


def build_section(cells: Sequence[Cell]) -> Section:
    cells = [cell for cell in cells if "volume" not in cell.factors]
    capacity_cells = _CAPACITY.select_known(cells)
    cells = [cell for cell in cells if "capacity" not in cell.row]
    sessions, depths, rates = (select_curve_points(cells, f) for f in ("sessions", "depth", "rate"))
    plan_curves = plots.plan_curve_figures
    return Section(
        "load",
        "Scaling and depth",
        "The rate stops rising when the CPUs or the accelerator are saturated. Beyond that point, "
        "more load only adds latency.",
        [
            *plan_curves("Scaling with sessions", sessions, "sessions", _build_session_panels),
            *plan_curves("Scaling with depth", depths, "depth", _build_depth_panels),
            *plan_curves("Latency under paced load", rates, "rate", _build_rate_panels),
            *_plan_trial_figures(capacity_cells),
        ],
        plots.build_cell_tables("Capacity", capacity_cells, _format_capacity, is_collapsed=False),
        [
            *_describe_capacity(capacity_cells),
            *_describe_largest_gain(sessions, "sessions", "sessions"),
            *_describe_largest_gain(depths, "depth", "requests in flight"),
        ],
    )
