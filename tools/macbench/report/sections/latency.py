# SPDX-License-Identifier: GPL-2.0-or-later
"""Latency distributions."""

from collections.abc import Sequence
from itertools import accumulate

from macbench.results import Estimate, Node

from .. import plots, units
from ..cells import DRIVER, Cell, split_into_facets
from ..metrics import JITTER, P50, P99, Metric, get_formatter
from ..model import Axis, LinePanel, Panel, Section
from ..plots import View

_COLUMNS = (
    P50,
    P99,
    Metric("p99.9", "latency.p999_ns", units.format_ns),
    Metric("Maximum", "latency.max_ns", units.format_ns),
    JITTER,
    Metric("Calls timed", "latency.timed_calls", units.format_integer),
)


def _compute_survival_function(histogram: Node) -> dict[float, Estimate]:
    """For each bucket, the fraction of samples in it or in a later one."""
    pairs = zip(histogram.get_numbers("ns"), histogram.get_numbers("count"), strict=False)
    buckets = sorted(((ns, count) for ns, count in pairs if ns >= 0 and count > 0), reverse=True)
    sums = list(accumulate(count for _, count in buckets))
    return {ns: Estimate(total / sums[-1]) for (ns, _), total in zip(buckets, sums, strict=True)}


def _format_small_share(fraction: float) -> str:
    return f"{100 * fraction:.10f}".rstrip("0").rstrip(".") + "%"


def plot_distributions(view: View, histogram_path: str, x_label: str, events: str) -> LinePanel:
    return LinePanel(
        "",
        Axis(x_label, get_formatter(view.cells[0].result, units.format_ns), is_log=True),
        Axis(f"share of {events} that took this long or longer", _format_small_share, is_log=True),
        {view.get_label(c): _compute_survival_function(c.row[histogram_path]) for c in view.cells},
        is_stepped=True,
    )


def _build_panels(view: View) -> list[Panel]:
    return [plot_distributions(view, "latency.histogram", "latency", "calls")]


def build_section(cells: Sequence[Cell]) -> Section:
    cells = [cell for cell in cells if cell.row.get_number("latency.timed_calls") > 0]
    fits_one_figure = 0 < len(split_into_facets(cells, [])) <= plots.MAX_LINES
    groups = [cells] if fits_one_figure else split_into_facets(cells, [DRIVER])
    return Section(
        "latency",
        "Latency",
        "The time from the start of a call, or its scheduled arrival, to its end. A curve crosses "
        "50% at the median and 1% at p99. A flat tail consists of calls that waited for a CPU.",
        plots.plan_figures("Latency distribution", groups, _build_panels),
        plots.build_cell_tables("Latency", cells, lambda c: plots.format_metrics(c, _COLUMNS)),
        max_figures_per_kind=3,
    )
