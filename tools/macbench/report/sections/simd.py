# SPDX-License-Identifier: GPL-2.0-or-later
"""Throughput per core with and without SIMD: the survey of "make run"."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from macbench.results import Estimate, Result

from .. import plots, units
from ..cells import (
    DRIVER,
    Cell,
    describe_common_factors,
    find_varying_factors,
    group_by,
    split_evenly,
)
from ..metrics import CORE_THROUGHPUT, format_estimate
from ..model import BarPanel, Figure, Finding, LazyFigure, Panel, Section, Table, TableRow

NO_SIMD = "no_simd"

_TITLE = "Throughput per core, with and without SIMD"
_MAX_SIZES_PER_FIGURE = 3


class _Pair(NamedTuple):
    """One workload. `portable` is None if --no-simd gave no figures for it."""

    default: Cell
    portable: Cell | None

    @property
    def gain(self) -> Estimate:
        """The stored gain. For an older file, the quotient of the two rates."""
        if "metrics.simd_gain" in self.default.row or not self.portable:
            return self.default.row.get_estimate("metrics.simd_gain")
        portable_rate = CORE_THROUGHPUT.get_estimate(self.portable)
        return CORE_THROUGHPUT.get_estimate(self.default).divide_by(portable_rate)


def _pair_cells(cells: Sequence[Cell]) -> Iterator[_Pair]:
    """--no-simd may select another driver, so the same requested name also makes a pair."""
    groups = group_by(cells, lambda c: (c.row.get_text("algorithm"), c.get_key([DRIVER, NO_SIMD])))
    for group in groups.values():
        portable = [cell for cell in group if NO_SIMD in cell.factors]
        by_driver = {cell.driver: cell for cell in portable}
        by_request = {cell.row.get_text("requested"): cell for cell in portable}
        for cell in group:
            if NO_SIMD not in cell.factors:
                match = by_driver.get(cell.driver) or by_request.get(cell.row.get_text("requested"))
                yield _Pair(cell, match)


def _label_pairs(pairs: Sequence[_Pair]) -> dict[str, list[_Pair]]:
    """Group the sizes of each workload under the shortest kind of label that is unique."""
    workloads = list(group_by(pairs, lambda pair: pair.default.get_key(["size"])).values())
    cells = [workload[0].default for workload in workloads]
    other_factors = [name for name in find_varying_factors(cells) if name not in (DRIVER, "size")]
    for labels in (
        [cell.row.get_text("label") for cell in cells],
        [cell.row.get_text("algorithm") for cell in cells],
        [cell.driver for cell in cells],
        [cell.describe_factors([DRIVER, *other_factors]) for cell in cells],
    ):
        if all(labels) and len(set(labels)) == len(labels):
            break
    return dict(zip(labels, workloads, strict=True))


def _build_figure(workloads: dict[str, list[_Pair]], sizes: Sequence[str]) -> Figure:
    pairs = [
        (f"{label}\n{_list_implementations(workload)}".strip(), pair)
        for label, workload in workloads.items()
        for pair in workload
        if _get_size(pair) in sizes
    ]
    cells = [pair.default for _, pair in pairs]
    panels: list[Panel] = []
    for size in sizes:
        series: dict[str, dict[str, Estimate]] = {"default": {}, "--no-simd": {}}
        for label, pair in pairs:
            for name, cell in zip(series, pair, strict=True):
                if cell and _get_size(pair) == size:
                    series[name][label] = CORE_THROUGHPUT.get_estimate(cell)
        axis = CORE_THROUGHPUT.create_axis(cells)
        # Different labels give each size its own scale.
        axis = axis._replace(label=f"Gbit/s per core at {size}", formatter=units.format_number)
        panels.append(BarPanel(size if len(sizes) > 1 else "", axis, series))
    conditions = describe_common_factors(cells, omit=[DRIVER])
    return Figure(_TITLE, conditions, {cells[0].result: panels})


def _list_implementations(pairs: Sequence[_Pair]) -> str:
    return ", ".join(dict.fromkeys(pair.default.implementation for pair in pairs))


def _get_size(pair: _Pair) -> str:
    return pair.default["size"].text


def _get_sizes(workloads: dict[str, list[_Pair]]) -> list[str]:
    levels = {pair.default["size"] for pairs in workloads.values() for pair in pairs}
    return [level.text for level in sorted(levels)]


def _plan_figures(workloads: dict[str, list[_Pair]]) -> Iterator[LazyFigure]:
    for batch in map(dict, split_evenly(list(workloads.items()), plots.MAX_BARS // 2)):
        for sizes in split_evenly(_get_sizes(batch), _MAX_SIZES_PER_FIGURE):
            yield LazyFigure(_TITLE, partial(_build_figure, batch, sizes))


def _build_table(result: Result, workloads: dict[str, list[_Pair]]) -> Table:
    rows = []
    for label, pairs in workloads.items():
        row: TableRow = {"Algorithm": label, "Implementation": _list_implementations(pairs)}
        for pair in pairs:
            rate = CORE_THROUGHPUT.get_estimate(pair.default)
            row[f"{_get_size(pair)}, Gbit/s"] = format_estimate(rate, units.format_number)
            row[f"{_get_size(pair)}, SIMD gain"] = format_estimate(pair.gain, units.format_ratio)
        rows.append(row)
    return Table(f"Gbit/s per core and SIMD gain: {result.heading}", rows)


def _summarize_middle_size(result: Result, workloads: dict[str, list[_Pair]]) -> Finding:
    sizes = _get_sizes(workloads)
    size = sizes[(len(sizes) - 1) // 2]
    pairs = {label: p for label, ps in workloads.items() for p in ps if _get_size(p) == size}
    labels = sorted(pairs, key=lambda label: -CORE_THROUGHPUT.get_median(pairs[label].default))
    shown = {label: workloads[label] for label in labels[: plots.MAX_SUMMARY_BARS]}
    figure = LazyFigure(_TITLE, partial(_build_figure, shown, [size]))

    def describe_rate(label: str) -> str:
        return f"{CORE_THROUGHPUT.format_median(pairs[label].default)} of {label}"

    def describe_gain(label: str) -> str:
        return f"{units.format_ratio(pairs[label].gain.median)} for {label}"

    rates = "up to " * (len(labels) > 1) + describe_rate(labels[0])
    if CORE_THROUGHPUT.is_below(pairs[labels[-1]].default, pairs[labels[0]].default):
        rates = f"from {describe_rate(labels[-1])} to {describe_rate(labels[0])}"
    gains = "no SIMD gain exceeds the 95% intervals"
    if faster := [label for label in labels if pairs[label].gain.low > 1]:
        gains = f"SIMD gains up to {describe_gain(max(faster, key=lambda k: pairs[k].gain.median))}"
    return Finding(result, f"At {size}, one core processes {rates};", f"{gains}.", figure=figure)


def build_section(cells: Sequence[Cell]) -> Section:
    cells = [
        cell
        for cell in CORE_THROUGHPUT.select_known(cells)
        if cell.has_payload and cell.driver not in cell.result.failed_drivers
    ]
    files = {}
    for result, file_cells in group_by(cells, lambda cell: cell.result).items():
        pairs = sorted(_pair_cells(file_cells), key=lambda pair: pair.default["size"])
        if any(pair.portable for pair in pairs):
            files[result] = _label_pairs(pairs)
    return Section(
        "simd",
        "SIMD",
        "Gbit/s per core is the payload divided by the CPU time. The SIMD gain is the cost with "
        "--no-simd divided by the default cost.",
        [figure for workloads in files.values() for figure in _plan_figures(workloads)],
        [_build_table(*item) for item in files.items()],
        [_summarize_middle_size(*item) for item in files.items()],
    )
