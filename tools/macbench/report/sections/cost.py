# SPDX-License-Identifier: GPL-2.0-or-later
"""The cost of an operation: against size, by driver, by option, and in the papers' four metrics."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from .. import metrics, plots, units
from ..cells import (
    DRIVER,
    Cell,
    find_varying_factors,
    get_option_name,
    select_comparable,
    select_curve_points,
    select_swept,
    split_into_facets,
)
from ..metrics import RATE, SYSTEM, THROUGHPUT, define_metric, get_paper_metric
from ..model import Figure, LazyFigure, Panel, Section
from ..plots import View
from . import rankings
from .resources import RESOURCE_FACTORS
from .simd import NO_SIMD

_CLOCKS = ("absolute", "apparent")
_PLACEMENT_FACTORS = ("cpus", "unbound")
_FACTORS_OF_OTHER_SECTIONS = {
    DRIVER, "operation", "size", "sessions", "depth", "rate", "volume", "scale",
    *RESOURCE_FACTORS, *_PLACEMENT_FACTORS,
}  # fmt: skip
_CPU_SOURCES = (
    define_metric("sessions", "cpu_ns", units.format_ns, SYSTEM.label),
    define_metric("hardirq", "hardirq_ns", units.format_ns),
    define_metric("softirq", "softirq_ns", units.format_ns),
    define_metric("helper threads", "helper_ns", units.format_ns),
)
_MAX_MODE_CATEGORIES = 14


def _select_unpaced(cells: Sequence[Cell]) -> list[Cell]:
    """Under paced load, the rate is that of the arrivals and not of the driver."""
    return [cell for cell in RATE.select_known(cells) if "rate" not in cell.factors]


def _select_contended(cells: Sequence[Cell]) -> list[Cell]:
    """A single session never waits for a CPU, so its four metrics are nearly equal."""
    return [cell for cell in cells if cell["sessions"].number > 1 or "background" in cell.factors]


def _build_size_panels(view: View) -> list[Panel]:
    shown = (*metrics.get_message_cost_metrics(view.all_cells), THROUGHPUT)
    return [view.plot_curves("size", "message size", metric) for metric in shown]


def _build_clock_panels(view: View) -> list[Panel]:
    shown = (get_paper_metric(view.all_cells, clock, "task") for clock in _CLOCKS)
    return [view.plot_curves("size", "message size", metric) for metric in shown]


def build_size_section(cells: Sequence[Cell]) -> Section:
    unpaced = _select_unpaced(cells)
    points = select_curve_points(unpaced, "size")
    return Section(
        "size",
        "Cost against size",
        "Lower cost and higher throughput are better. The left end of a curve shows the fixed cost "
        "of a call, and the right end the cost per byte. Speed says nothing about security: "
        "macctl advise considers both.",
        [
            *plots.plan_curve_figures(
                "Cost against message size", points, "size", _build_size_panels
            ),
            *plots.plan_curve_figures(
                "Absolute beside apparent cost",
                _select_contended(points),
                "size",
                _build_clock_panels,
            ),
        ],
        findings=[
            *rankings.describe_winners(select_comparable(points, unpaced)),
            *rankings.describe_slow_defaults(points),
        ],
    )


def _build_driver_panels(view: View) -> list[Panel]:
    speed = THROUGHPUT if all(cell.has_payload for cell in view.all_cells) else RATE
    return [view.plot_bars(metric) for metric in (*metrics.get_cost_metrics(view.all_cells), speed)]


def build_driver_section(cells: Sequence[Cell]) -> Section:
    # Streams and reduced resource states have their own sections.
    candidates = [
        cell
        for cell in _select_unpaced(cells)
        if "volume" not in cell.factors and "degradation" not in cell.row
    ]
    curve_points = set(select_curve_points(candidates, "size"))
    single_size = [cell for cell in candidates if cell not in curve_points]
    cells = select_comparable(single_size, candidates)
    groups = [rankings.sort_by_rank(group) for group in split_into_facets(cells, [DRIVER])]
    if all(len(group) == 1 for group in groups):
        groups = [cells] if cells else []
    return Section(
        "drivers",
        "Drivers side by side",
        "The cells that were measured at one size, or that set keys. Speed says nothing about "
        "security: macctl advise considers both.",
        plots.plan_figures("Cost by driver", groups, _build_driver_panels, (), plots.MAX_BARS),
        findings=[*rankings.describe_winners(cells), *rankings.describe_slow_defaults(single_size)],
        max_figures_per_kind=4,
    )


def _build_option_panels(factor: str, view: View) -> list[Panel]:
    shown = (*metrics.get_cost_metrics(view.all_cells), RATE)
    return [view.plot_bars(metric, [factor]) for metric in shown]


def build_option_section(cells: Sequence[Cell]) -> Section:
    figures = []
    for factor in find_varying_factors(cells):
        if factor not in _FACTORS_OF_OTHER_SECTIONS:
            # The SIMD section has the cells with a payload.
            shown = [cell for cell in cells if factor != NO_SIMD or not cell.has_payload]
            figures += plots.plan_contrast_figures(
                f"The effect of --{get_option_name(factor)}",
                select_swept(shown, factor),
                [factor],
                partial(_build_option_panels, factor),
            )
    return Section("options", "Options", "Each figure varies one option.", figures)


def _build_mode_panels(view: View) -> list[Panel]:
    panels: list[Panel] = []
    for clock in _CLOCKS:
        modes = [
            get_paper_metric(view.all_cells, clock, mode)._replace(title=f"{mode} mode")
            for mode in ("task", "effective")
        ]
        panels.append(view.plot_metrics(clock.capitalize(), modes))
    return panels


def _build_source_panels(view: View) -> list[Panel]:
    return [view.plot_metrics("", _CPU_SOURCES, SYSTEM)]


def _retitle_figure(figure: LazyFigure, title: str) -> Figure:
    return replace(figure.build(), title=title)


def _plan_placement_figures(cells: Sequence[Cell]) -> list[LazyFigure]:
    """Each title names the placements that its rows have."""
    figures = []
    for group in split_into_facets(cells, [*_PLACEMENT_FACTORS, "background"]):
        factors = [name for name in find_varying_factors(group) if name in _PLACEMENT_FACTORS]
        placements = dict.fromkeys(plots.describe_levels(cell, factors) for cell in group)
        title = f"Placement: {' beside '.join(placements)}"
        figures += [
            LazyFigure(figure.kind, partial(_retitle_figure, figure, title))
            for figure in plots.plan_figures(
                "Placement", [group], _build_mode_panels, max_series=_MAX_MODE_CATEGORIES
            )
        ]
    return figures


def build_mode_section(cells: Sequence[Cell]) -> Section:
    contended = [c for c in _select_contended(_select_unpaced(cells)) if "volume" not in c.factors]
    placement_sweep = dict.fromkeys(select_swept(contended, *_PLACEMENT_FACTORS))
    others = select_comparable(
        (c for c in contended if c not in placement_sweep and "degradation" not in c.row), contended
    )
    fits_one_figure = 0 < len(others) <= plots.MAX_LINES
    groups = [others] if fits_one_figure else split_into_facets(others, [DRIVER])
    offload_groups = [
        group
        for group in split_into_facets(cells, [DRIVER])
        if any(cell.is_offloaded for cell in group)
    ]
    return Section(
        "modes",
        "Absolute and apparent cost",
        "Absolute cost is CPU time. Apparent cost is wall time, divided by the number of sessions. "
        "Task mode times single calls, and effective mode the whole window, so their difference "
        "is the time between calls. An accelerator also uses CPU time outside the sessions.",
        [
            *plots.plan_figures(
                "Task beside effective mode", groups, _build_mode_panels, (), _MAX_MODE_CATEGORIES
            ),
            *_plan_placement_figures(list(placement_sweep)),
            *plots.plan_figures(
                "System CPU by source", offload_groups, _build_source_panels, (), plots.MAX_BARS
            ),
        ],
        max_figures_per_kind=3,
    )
