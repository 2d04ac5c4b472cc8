# SPDX-License-Identifier: GPL-2.0-or-later
"""Rankings and crossovers, from macctl advise."""

from collections.abc import Iterator, Sequence
from functools import partial

from macbench.results import Estimate, Node, Result

from .. import plots, units
from ..cells import split_evenly
from ..metrics import format_estimate, get_formatter
from ..model import (
    Axis,
    BarPanel,
    Figure,
    Finding,
    LazyFigure,
    LinePanel,
    Panel,
    Quantity,
    Section,
    Table,
    TableRow,
)

_MAX_CROSSOVER_MARKS = 3
_MAX_SUMMARY_SENTENCES = 3


def _get_label(choice: Node) -> str:
    notes = {"kernel's default": choice.get_flag("default"), "excluded": "excluded" in choice}
    return ", ".join([choice.get_text("name"), *(note for note in notes if notes[note])])


def _get_costs(ranking: Node, labels: dict[str, str]) -> dict[str, Estimate]:
    """By label, for the choices in `labels`."""
    entries = {entry.get_text("choice"): entry for entry in ranking.get_nodes("entries")}
    return {labels[k]: entry.get_estimate("cost") for k, entry in entries.items() if k in labels}


def _build_figure(result: Result, scenario: Node, choices: Sequence[Node]) -> Figure:
    labels = {choice.get_text("name"): _get_label(choice) for choice in choices}
    cost_axis = Axis(
        result.document.get_text("advice.cost"), get_formatter(result, units.format_ns)
    )
    rankings = scenario.get_nodes("rankings")
    costs_by_size = {
        ranking.get_number("size_bytes"): _get_costs(ranking, labels)
        for ranking in rankings
        if ranking.get_text("size").isdecimal()
    }
    panel: Panel
    if len(costs_by_size) > 1:
        series = {
            label: {size: costs[label] for size, costs in costs_by_size.items() if label in costs}
            for label in labels.values()
        }
        crossovers = [
            crossover.get_estimate("size_bytes")
            for crossover in scenario.get_nodes("crossovers")
            if set(crossover.get_texts("choices")) <= set(labels)
        ]
        marks = {f"crossover, {units.format_size(c.median)}": c for c in crossovers if c.median > 0}
        ticks = {size: units.format_size(size) for size in costs_by_size}
        size_axis = Axis("message size", str, is_log=True)
        panel = LinePanel("", size_axis, cost_axis._replace(is_log=True), series, ticks)
        panel.marks = marks if len(marks) <= _MAX_CROSSOVER_MARKS else {}
    else:
        bars = {
            f"size {ranking.get_text('size')}": _get_costs(ranking, labels)
            for ranking in rankings[: plots.MAX_LINES]
        }
        panel = BarPanel("", cost_axis, bars)
    return Figure("The choices, lower is better", scenario.get_text("name"), {result: [panel]})


def _plan_figures(result: Result) -> Iterator[LazyFigure]:
    for scenario in result.document.get_nodes("advice.scenarios"):
        choices = sorted(scenario.get_nodes("choices"), key=_get_label)
        for batch in split_evenly(choices, plots.MAX_LINES):
            yield LazyFigure(result.name, partial(_build_figure, result, scenario, batch))


def _describe_entry(ranking: Node, entry: Node) -> str:
    if entry.get_text("choice") == ranking.get_text("recommended"):
        return "recommended"
    if "excluded" in entry:
        return "excluded"
    return "tied with the best" if entry.get_flag("tied") else ""


def _build_tables(result: Result) -> Iterator[Table]:
    formatter = get_formatter(result, units.format_ns)
    cost_name = result.document.get_text("advice.cost")
    choices: list[TableRow] = []
    entries: list[TableRow] = []
    crossovers: list[TableRow] = []
    for scenario in result.document.get_nodes("advice.scenarios"):
        name = scenario.get_text("name")
        choices += [
            {
                "Scenario": name,
                "Choice": _get_label(choice),
                "Priority": Quantity(units.format_integer(choice.get_number("priority"))),
                "Tag bits": Quantity(units.format_integer(choice.get_number("tag_bits"))),
                "Security bits": Quantity(units.format_integer(choice.get_number("security_bits"))),
                "Fixed cost": Quantity(formatter(choice.get_number("fit.fixed_ns"))),
                "Per byte": Quantity(formatter(choice.get_number("fit.ns_per_byte"))),
                "Note": choice.get_text("excluded") or choice.get_text("warning"),
            }
            for choice in scenario.get_nodes("choices")
        ]
        entries += [
            {
                "Scenario": name,
                "Size": ranking.get_text("size"),
                "Choice": entry.get_text("choice"),
                cost_name: format_estimate(entry.get_estimate("cost"), formatter),
                "Relative cost": Quantity(units.format_ratio(entry.get_number("relative"))),
                "Note": _describe_entry(ranking, entry),
            }
            for ranking in scenario.get_nodes("rankings")
            for entry in ranking.get_nodes("entries")
        ]
        crossovers += [
            {"Scenario": name, "Crossover": crossover.get_text("text")}
            for crossover in scenario.get_nodes("crossovers")
        ]
    yield Table(f"Choices: {result.heading}", choices)
    yield Table(f"Crossovers: {result.heading}", crossovers)
    yield Table(f"Rankings: {result.heading}", entries, is_collapsed=True)


def _get_findings(result: Result) -> Iterator[Finding]:
    advice = result.document["advice"]
    priority_changes = (change.get_text("text") for change in advice.get_nodes("priorities"))
    figure = next(_plan_figures(result), None)
    sentences = list(dict.fromkeys([*advice.get_texts("findings"), *priority_changes]))
    # Each range of sizes has its own sentence, so the first alone is only part of the answer.
    sentences[:_MAX_SUMMARY_SENTENCES] = [" ".join(sentences[:_MAX_SUMMARY_SENTENCES])]
    for sentence in filter(None, sentences):
        yield Finding(result, "macctl advise:", sentence, figure=figure)


def build_section(results: Sequence[Result]) -> Section:
    results = [result for result in results if "advice" in result.document]
    return Section(
        "advice",
        "Advice",
        "The rankings of macctl advise. Excluded choices are drawn, but never recommended.",
        [figure for result in results for figure in _plan_figures(result)],
        [table for result in results for table in _build_tables(result)],
        [finding for result in results for finding in _get_findings(result)],
    )
