# SPDX-License-Identifier: GPL-2.0-or-later
"""Frequency, SMT, parking and background load."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from macbench.results import Estimate

from .. import plots, units
from ..cells import (
    Cell,
    describe_common_factors,
    exclude_failed_drivers,
    find_varying_factors,
    group_by,
    group_by_result,
    select_swept,
)
from ..metrics import CPU, WALL, Metric, get_paper_metric, have_cycles
from ..model import Axis, Finding, LinePanel, Panel, Section, TableRow
from ..plots import View

RESOURCE_FACTORS = ("freq", "boost", "smt", "park", "background")

_FREQUENCY = Metric("Frequency", "observed.frequency_khz", units.format_khz)
_OBSERVED = (
    _FREQUENCY,
    Metric("Temperature (°C)", "observed.temperature_c", units.format_number),
    Metric("Power (W)", "observed.power_w", units.format_number),
    Metric("Energy (nJ/B)", "observed.energy_nj_per_byte", units.format_number),
)


def _define_degradation(clock: str, cost: Metric, cells: Sequence[Cell]) -> Metric:
    """macctl stores the change without an interval, so this takes one from the two rows."""
    baselines = group_by(
        (cell for cell in cells if "degradation" not in cell.row),
        lambda cell: (cell.result, cell.get_key(RESOURCE_FACTORS)),
    )

    def get_change(cell: Cell) -> Estimate:
        percent = cell.row.get_number(f"degradation.{clock}_percent")
        for baseline in baselines.get((cell.result, cell.get_key(RESOURCE_FACTORS)), ()):
            ratio = cost.get_estimate(cell).divide_by(cost.get_estimate(baseline))
            change = ratio.scale_by(100, offset=-100)
            # Several rows may have all resources. macctl's baseline gives the stored change.
            if math.isclose(change.median, percent, rel_tol=1e-3, abs_tol=0.01):
                return change._replace(median=percent)
        return Estimate(percent)

    label = "change from the full machine"
    return Metric(f"{clock.capitalize()} cost", get_change, units.format_change, label)


def _plot_against_frequency(view: View, metric: Metric) -> LinePanel:
    """A tick for each setting, labelled with the frequency that one of its cells observed."""
    observed_khz = {
        c["freq"]: _FREQUENCY.get_median(c) for c in _FREQUENCY.select_known(view.cells)
    }
    settings = list(dict.fromkeys(cell["freq"] for cell in view.cells))
    if len(observed_khz) == len(settings):
        settings.sort(key=lambda setting: observed_khz[setting])
    series = {
        label: {float(settings.index(cell["freq"])): metric.get_estimate(cell) for cell in cells}
        for label, cells in group_by(view.cells, view.get_label).items()
    }
    ticks = {
        float(index): f"{setting.text}\n{units.format_khz(observed_khz.get(setting, math.nan))}"
        for index, setting in enumerate(settings)
    }
    x = Axis("frequency, as set and as observed", str)
    return LinePanel(metric.title, x, metric.create_axis(view.cells, is_log=True), series, ticks)


def _build_frequency_panels(view: View) -> list[Panel]:
    shown = [get_paper_metric(view.all_cells, clock, "task") for clock in ("absolute", "apparent")]
    if have_cycles(view.all_cells):
        shown.append(WALL._replace(title="Wall time"))
    return [_plot_against_frequency(view, metric) for metric in shown]


def _build_degradation_panels(
    changes: Sequence[Metric], factors: Sequence[str], view: View
) -> list[Panel]:
    return [view.plot_bars(metric, factors) for metric in changes]


def _describe_degradation(cells: Sequence[Cell], change: Metric) -> Iterator[Finding]:
    """Names the cell whose interval is furthest above zero, if any is above it."""
    for result, group in group_by_result(
        change.select_known(exclude_failed_drivers(cells))
    ).items():
        group.sort(key=lambda cell: -change.get_median(cell))
        slower = [cell for cell in group if change.get_estimate(cell).low > 0]
        slower.sort(key=lambda cell: -change.get_estimate(cell).low)
        figure = plots.plan_summary_figure("Change in apparent cost", slower or group, change)
        if not slower:
            claim = "No resource state raises the apparent cost beyond the 95% intervals."
            yield Finding(result, claim, figure=figure)
            continue
        cell = slower[0]
        value, interval = change.format_quantity(cell)
        yield Finding(
            result,
            f"With {cell.describe_factors(RESOURCE_FACTORS)}, the apparent cost changes by {value}",
            f"from the full machine (95% interval {interval}; "
            f"{describe_common_factors([cell], omit=RESOURCE_FACTORS)}).",
            figure=figure,
        )


def build_section(cells: Sequence[Cell]) -> Section:
    changes = [
        _define_degradation(clock, cost, cells)
        for clock, cost in (("apparent", WALL), ("absolute", CPU))
    ]
    cells = [cell for cell in cells if any(name in cell.factors for name in RESOURCE_FACTORS)]
    frequency_sweep = select_swept((cell for cell in cells if "freq" in cell.factors), "freq")
    degraded = [cell for cell in cells if "degradation" in cell.row]
    factors = [name for name in find_varying_factors(cells) if name in RESOURCE_FACTORS]
    factors = factors or list(RESOURCE_FACTORS)
    # If the states exceed one figure, only the first factors distinguish its series.
    while (
        factors[1:] and len({plots.describe_levels(c, factors) for c in degraded}) > plots.MAX_LINES
    ):
        factors.pop()

    def format_cell(cell: Cell) -> TableRow:
        online = cell.row.get_text("observed.cpus_online")
        return plots.format_metrics(cell, [WALL, *changes, *_OBSERVED]) | {"CPUs online": online}

    return Section(
        "resources",
        "Frequency, SMT and parking",
        "Cycles per operation would be the same at every frequency if the CPU never waited for "
        "memory. Parking a core raises the apparent cost, and should not change the absolute cost. "
        "A change of +100% is twice the cost.",
        [
            *plots.plan_curve_figures(
                "Cost against frequency", frequency_sweep, "freq", _build_frequency_panels
            ),
            *plots.plan_contrast_figures(
                "The cost of fewer resources",
                degraded,
                factors,
                partial(_build_degradation_panels, changes, factors),
            ),
        ],
        plots.build_cell_tables("Resource states", cells, format_cell),
        list(_describe_degradation(degraded, changes[0])),
    )
