# SPDX-License-Identifier: GPL-2.0-or-later
"""The cost that protection adds to a packet or record, from macctl net."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from .. import plots, units
from ..cells import (
    DRIVER,
    Cell,
    Level,
    describe_common_factors,
    exclude_failed_drivers,
    group_by,
    select_comparable,
    select_curve_points,
    select_swept,
    split_into_facets,
)
from ..metrics import ADDED_CPU, CPU, THROUGHPUT, Metric, define_metric
from ..model import Finding, LazyFigure, LinePanel, Panel, Section, TableRow
from ..plots import View
from . import rankings

PROTOCOLS = ("udp", "ah", "esp", "ktls")

_BAR_FACTORS = (DRIVER, "size", "tls_version", "ip_version", "no_pad", "sendfile")
# Cells that differ only in these factors have the same unprotected traffic.
_PROTECTION_FACTORS = (DRIVER, "key_size", "tag_size", "tls_version")
_LATENCY = define_metric("Latency", "latency_ns", units.format_ns, "mean, from send to receive")
_JITTER = define_metric("Jitter", "jitter_ns", units.format_ns, "standard deviation of latency")
_CRYPTO = define_metric("crypto", "crypto_ns", units.format_ns)
_CPU_PARTS = (
    define_metric("unprotected traffic", "plain_cpu_ns", units.format_ns, ADDED_CPU.label),
    _CRYPTO,
    define_metric("protocol", "protocol_ns", units.format_ns),
)
_SUITE_FACTORS = ("key_size", "tag_size", "esn")
_DIRECTIONS = {"tx": "Send", "rx": "Receive"}
_DIRECTION_PARTS = {"plain": "unprotected traffic", "crypto": "crypto", "protocol": "protocol"}
_TX_CPU, _RX_CPU = (
    define_metric(title, f"{prefix}_cpu_ns", units.format_ns)
    for prefix, title in _DIRECTIONS.items()
)
_TX_CORES, _RX_CORES = (
    define_metric(f"Cores to {title.lower()}", f"{prefix}_cores", units.format_number, "cores")
    for prefix, title in _DIRECTIONS.items()
)
_CORE_LINK_RATE = define_metric(
    "Link rate of one core",
    "core_wire_bytes_per_s",
    lambda bytes_per_s: units.format_gbit_rate(8e-9 * bytes_per_s),
)
_COLUMNS = (
    _TX_CORES,
    _RX_CORES,
    _TX_CPU,
    _RX_CPU,
    ADDED_CPU,
    define_metric("Of that, crypto", "crypto_share", units.format_share),
    _LATENCY,
    _JITTER,
    THROUGHPUT,
    define_metric("Per core", "core_bytes_per_s", units.format_byte_rate),
    define_metric("Lost", "lost_share", units.format_share),
    define_metric("Rejected", "rejected_share", units.format_share),
)


def _label_by_suite(cell: Cell, has_ipv6: bool) -> Cell:
    """A suite, such as an IKE proposal, stands for a driver with its key and tag sizes."""
    factors = dict(cell.factors)
    if has_ipv6:
        factors.setdefault("ip_version", Level(4, "4"))
    if cell["operation"].text != "udp" and (suite := cell.row.get_text("net.suite")):
        factors = {name: level for name, level in factors.items() if name not in _SUITE_FACTORS}
        factors[DRIVER] = Level(math.inf, suite)
    return Cell(cell.result, cell.row, factors)


def _plot_with_baseline(view: View, metric: Metric) -> LinePanel:
    """Each row has its own unprotected run. The panel shows those of the first series."""
    panel = view.plot_curves("size", "message size", metric)
    path = str(metric.source).replace("metrics.", "metrics.plain_")
    baseline = {cell["size"].number: cell.row.get_estimate(path) for cell in reversed(view.cells)}
    panel.series = {"unprotected": baseline} | panel.series
    return panel


def _plan_curve_figures(
    title: str, cells: Sequence[Cell], build_panels: plots.PanelBuilder
) -> Iterator[LazyFigure]:
    """A figure has one unprotected series, so different traffic gets another figure."""
    groups = split_into_facets(cells, [*_PROTECTION_FACTORS, "size"])
    for group in sorted(groups, key=len, reverse=True):
        yield from plots.plan_curve_figures(title, group, "size", build_panels, plots.MAX_LINES - 1)


def _build_latency_panels(view: View) -> list[Panel]:
    return [_plot_with_baseline(view, metric) for metric in (_LATENCY, _JITTER)]


def _build_throughput_panels(view: View) -> list[Panel]:
    added_cpu = view.plot_curves("size", "message size", ADDED_CPU)
    return [_plot_with_baseline(view, THROUGHPUT), added_cpu]


def _build_contrast_panels(factor: str, view: View) -> list[Panel]:
    return [view.plot_bars(metric, [factor]) for metric in (_LATENCY, THROUGHPUT)]


def _build_cost_panels(view: View) -> list[Panel]:
    return [view.plot_bars(metric) for metric in (ADDED_CPU, THROUGHPUT)]


def _build_breakdown_panels(view: View) -> list[Panel]:
    return [view.plot_metrics("", _CPU_PARTS, CPU)]


def _build_direction_panels(view: View) -> list[Panel]:
    panels: list[Panel] = []
    for prefix, total in zip(_DIRECTIONS, (_TX_CPU, _RX_CPU), strict=True):
        parts = [
            define_metric(title, f"{prefix}_{name}_ns", units.format_ns, "CPU time per message")
            for name, title in _DIRECTION_PARTS.items()
        ]
        panels.append(view.plot_metrics(total.title, parts, total))
    return panels


def _plan_core_figures(groups: Sequence[Sequence[Cell]]) -> list[LazyFigure]:
    def build_panels(view: View) -> list[Panel]:
        return [view.plot_metrics("", (_TX_CORES, _RX_CORES))]

    return plots.plan_figures("Cores at the line rate", groups, build_panels, (), plots.MAX_BARS)


def _describe_cores(cell: Cell) -> str:
    tx_cores, rx_cores = _TX_CORES.format_median(cell), _RX_CORES.format_median(cell)
    return f"{tx_cores} cores to send and {rx_cores} to receive"


def _describe_line_rate(cells: Sequence[Cell]) -> Finding:
    """For `cells` of one file and protocol, at the conditions that have the most suites."""
    facets = [
        rankings.sort_by_rank(sorted(facet, key=lambda cell: cell["ip_version"]))
        for facet in split_into_facets(cells, [DRIVER, "ip_version"])
    ]
    facets.sort(key=len, reverse=True)
    best, *others = facets[0]
    competitors = [cell for cell in facets[0] if cell["ip_version"] == best["ip_version"]]
    claim = f"{best[DRIVER].text} needs {_describe_cores(best)}"
    evidence = f"for {describe_common_factors(competitors, omit=[DRIVER])}"
    for cell in others:
        if cell[DRIVER] == best[DRIVER]:
            evidence += f"; with {cell.describe_factors(['ip_version'])}, {_describe_cores(cell)}"
    stored = rankings.get_rankings(competitors)
    if stored and (rank_clause := rankings.describe_best_rank(stored[0])):
        evidence += f"; {rank_clause}"
    if max(_TX_CORES.get_median(best), _RX_CORES.get_median(best)) > 1:
        flow = "connection" if best["operation"].text == "ktls" else "SA"
        evidence += f". One {flow} on one core carries only {_CORE_LINK_RATE.format_median(best)}"
    evidence += ". The NIC's driver, forwarding and a firewall are not included."
    shown = [cell for facet in facets for cell in facet][: plots.MAX_SUMMARY_BARS]
    (figure,) = _plan_core_figures([shown])
    return Finding(best.result, claim, evidence, figure=figure)


def _describe_line_rates(cells: Sequence[Cell]) -> Iterator[Finding]:
    cells = _TX_CORES.select_known(exclude_failed_drivers(cells))
    groups = group_by(cells, lambda cell: (cell.result, cell["operation"]))
    return map(_describe_line_rate, groups.values())


def _format_columns(cell: Cell) -> TableRow:
    return {"Suite": cell.row.get_text("net.suite"), **plots.format_metrics(cell, _COLUMNS)}


def _describe_added_cost(cells: Sequence[Cell]) -> Iterator[Finding]:
    """For each file and protocol, at the conditions that have the most drivers."""
    cells = ADDED_CPU.select_known(exclude_failed_drivers(cells))
    for protocol_cells in group_by(cells, lambda cell: (cell.result, cell["operation"])).values():
        facets = split_into_facets(protocol_cells, [DRIVER])
        group = max(facets, key=lambda facet: (len(facet), facet[0]["size"]))
        if stored := rankings.get_rankings(group):
            yield rankings.describe_ranking(stored[0])
        else:
            yield rankings.describe_range(group, ADDED_CPU)


def build_section(cells: Sequence[Cell]) -> Section:
    has_ipv6 = any("ip_version" in cell.factors for cell in cells)
    cells = [_label_by_suite(cell, has_ipv6) for cell in cells]
    without_cores = [cell for cell in cells if not _TX_CORES.get_estimate(cell).is_known]
    widened = select_comparable((cell for cell in cells if "widen" in cell.factors), cells, "widen")
    rekeyed = select_swept(cells, "rekey_every")
    contrasted = {*widened, *(cell for cell in rekeyed if "rekey_every" in cell.factors)}
    points = select_curve_points((cell for cell in cells if cell not in contrasted), "size")
    drawn = {*contrasted, *points}
    cost_groups = split_into_facets((cell for cell in cells if cell not in drawn), _BAR_FACTORS)
    directed = _TX_CPU.select_known(cells)
    undirected = [cell for cell in cells if not _TX_CPU.get_estimate(cell).is_known]
    breakdown_groups = split_into_facets(_CRYPTO.select_known(undirected), _BAR_FACTORS)
    figures = [
        *_plan_core_figures(split_into_facets(_TX_CORES.select_known(cells), _BAR_FACTORS)),
        *plots.plan_figures(
            "Each direction",
            split_into_facets(directed, _BAR_FACTORS),
            _build_direction_panels,
            (),
            plots.MAX_BARS,
        ),
        *_plan_curve_figures("Latency on the wire", points, _build_latency_panels),
        *_plan_curve_figures("Throughput on the wire", points, _build_throughput_panels),
        *plots.plan_figures(
            "Cost on the wire", cost_groups, _build_cost_panels, (), plots.MAX_BARS
        ),
    ]
    for title, group, factor in (
        ("The cost of changing keys", rekeyed, "rekey_every"),
        ("Long tags from short MACs", widened, "widen"),
    ):
        build_panels = partial(_build_contrast_panels, factor)
        figures += plots.plan_contrast_figures(title, group, [factor], build_panels)
    figures += plots.plan_figures(
        "Crypto beside protocol", breakdown_groups, _build_breakdown_panels, (), plots.MAX_BARS
    )
    return Section(
        "net",
        "On the wire",
        "Real packets and records between two endpoints in one kernel, beside the same traffic "
        "unprotected. A cost is the sum of both ends, unless it names a direction.",
        figures,
        plots.build_cell_tables("On the wire", cells, _format_columns, is_collapsed=False),
        [*_describe_line_rates(cells), *_describe_added_cost(without_cores)],
    )
