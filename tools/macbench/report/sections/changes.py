# SPDX-License-Identifier: GPL-2.0-or-later
"""Before and after, from macctl compare."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from macbench.results import Node, Result

from .. import plots, units
from ..cells import group_by, split_evenly
from ..metrics import find_metric, format_estimate, get_formatter
from ..model import (
    Axis,
    BarPanel,
    Figure,
    Finding,
    LazyFigure,
    Quantity,
    Section,
    Table,
    TableRow,
)

_MAX_CHANGES_PER_FIGURE = 20
_MAX_NAMED_REGRESSIONS = 3
_MAX_NAMED_DIFFERENCES = 6


def _get_metric_formatter(result: Result, metric: str) -> units.Formatter:
    return get_formatter(result, find_metric(metric).formatter)


def _get_severity(change: Node) -> tuple[bool, bool, float]:
    percent = change.get_estimate("change_percent")
    magnitude = abs(percent.median) if percent.is_known else math.inf
    return change.get_flag("regression"), change.get_text("verdict") == "faster", magnitude


def _describe_files(result: Result) -> str:
    comparison = result.document["comparison"]
    return f"from {comparison.get_text('old.file')} to {comparison.get_text('new.file')}"


def _get_label(change: Node) -> str:
    return f"{change.get_text('verdict')}: {change.get_text('name')}"


def _select_with_percent(changes: Sequence[Node]) -> list[Node]:
    return [change for change in changes if change.get_estimate("change_percent").is_known]


def _build_figure(result: Result, changes: Sequence[Node], show_values: bool) -> Figure:
    """With `show_values`, all `changes` must have the same metric."""
    names = dict.fromkeys(change.get_text("metric") for change in changes)
    percents = {_get_label(change): change.get_estimate("change_percent") for change in changes}
    axis = Axis(f"change in {' or '.join(names)}", units.format_change)
    panels = [BarPanel("Change" if show_values else "", axis, {"": percents})]
    if show_values:
        (metric,) = names
        values = {
            title: {_get_label(change): change.get_estimate(member) for change in changes}
            for title, member in (("before", "old"), ("after", "new"))
        }
        axis = Axis(metric, _get_metric_formatter(result, metric))
        panels.insert(0, BarPanel("Measured", axis, values))
    threshold = units.format_percent(result.document.get_number("comparison.threshold_percent"))
    conditions = f"{_describe_files(result)}; the threshold is {threshold}"
    return Figure("Before and after", conditions, {result: list(panels)})


def _plan_figures(result: Result, changes: Sequence[Node]) -> Iterator[LazyFigure]:
    groups = group_by(_select_with_percent(changes), lambda change: change.get_text("metric"))
    for metric, group in groups.items():
        for batch in split_evenly(group, _MAX_CHANGES_PER_FIGURE):
            yield LazyFigure(f"{result.name} {metric}", partial(_build_figure, result, batch, True))


def _format_change(result: Result, change: Node) -> TableRow:
    formatter = _get_metric_formatter(result, change.get_text("metric"))
    p_value = change.get_number("p_adjusted")
    drivers = f"{change.get_text('old_driver')} to {change.get_text('new_driver')}"
    return {
        "Cell": change.get_text("name"),
        "Verdict": change.get_text("text"),
        "Metric": change.get_text("metric"),
        "Before": format_estimate(change.get_estimate("old"), formatter),
        "After": format_estimate(change.get_estimate("new"), formatter),
        "Change": format_estimate(change.get_estimate("change_percent"), units.format_change),
        "Difference": format_estimate(change.get_estimate("difference"), formatter),
        "Adjusted p": Quantity("< 0.001" if p_value < 0.001 else units.format_number(p_value)),
        "Driver changed": drivers if change.get_flag("driver_changed") else "",
    }


def _get_findings(result: Result, changes: Sequence[Node]) -> Iterator[Finding]:
    comparison = result.document["comparison"]
    regressions = [c for c in changes if c.get_flag("regression")][:_MAX_NAMED_REGRESSIONS]
    shown = _select_with_percent(changes)[: plots.MAX_SUMMARY_BARS]
    yield Finding(
        result,
        comparison.get_text("summary"),
        " ".join(f"{c.get_text('name')}: {c.get_text('text')}." for c in regressions),
        is_warning=comparison.get_flag("regression"),
        figure=LazyFigure("", partial(_build_figure, result, shown, False)) if shown else None,
    )
    differences = [d.get_text("text").rstrip(".") for d in comparison.get_nodes("differences")]
    if (omitted_count := len(differences) - _MAX_NAMED_DIFFERENCES) > 0:
        differences[_MAX_NAMED_DIFFERENCES:] = [f"and {omitted_count:,} more"]
    if differences:
        yield Finding(result, "The two set-ups differ:", "; ".join(differences) + ".")


def build_section(results: Sequence[Result]) -> Section:
    files = {
        result: sorted(result.document.get_nodes("changes"), key=_get_severity, reverse=True)
        for result in results
        if "comparison" in result.document
    }
    return Section(
        "changes",
        "Before and after",
        "The verdicts of macctl compare. Regressions come first, and then the largest changes.",
        [figure for item in files.items() for figure in _plan_figures(*item)],
        [
            Table(
                f"Changes {_describe_files(result)}", [_format_change(result, c) for c in changes]
            )
            for result, changes in files.items()
        ],
        [finding for item in files.items() for finding in _get_findings(*item)],
    )
