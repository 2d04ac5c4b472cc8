# SPDX-License-Identifier: GPL-2.0-or-later
"""The cost of a TLS connection, in the figures and tables of Gerasymchuk's paper."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from macbench.results import Estimate, Node, Result

from .. import plots, units
from ..cells import Cell, group_by, group_by_result, select_swept, split_evenly, split_into_facets
from ..metrics import Metric, get_formatter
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
from ..plots import View
from . import rankings

_LEVELS = ("low", "normal", "high", "very-high")
_PART_TITLES = {
    "overhead": "TLS overhead",
    "authentication": "authentication",
    "forward_secrecy": "forward secrecy",
    "additional": "additional",
}
_MAX_SUMMARY_HANDSHAKES = 6
_METER_FACTORS = ("meter", "weights")
_BREAK_EVEN = Metric("Break-even", "connection.send.break_even_bytes", units.format_volume)


def _get_cost_name(result: Result) -> str:
    return result.document.get_text("tls.cost_metric") or "cpu_ns"


def _create_cost_axis(result: Result) -> Axis:
    if _get_cost_name(result) == "cpu_ns":
        # With this meter, a caveat means that the clock was not a CPU clock.
        label = "time" if result.document.get_text("tls.caveat") else "CPU time"
        return Axis(label, get_formatter(result, units.format_ns), is_log=True)
    return Axis("estimated cycles (simulated)", units.format_count, is_log=True)


def _define_cost(result: Result, part: str = "") -> Metric:
    """The cost of one `part`, or of the whole handshake."""
    label, formatter, _ = _create_cost_axis(result)
    name = _get_cost_name(result)
    path = f"parts.{name}.{part}" if part else f"metrics.{name}"
    return Metric(_PART_TITLES.get(part, "handshake"), path, formatter, label)


def _get_level_index(level: str) -> float:
    return _LEVELS.index(level) if level in _LEVELS else len(_LEVELS)


def _plot_against_level(
    title: str, result: Result, series: dict[str, dict[str, Estimate]]
) -> LinePanel:
    points = {
        name: {_get_level_index(level): cost for level, cost in costs.items()}
        for name, costs in series.items()
    }
    ticks = {_get_level_index(level): level for costs in series.values() for level in costs}
    return LinePanel(title, Axis("security level", str), _create_cost_axis(result), points, ticks)


def _split_by_role(view: View) -> dict[str, View]:
    return {
        role.capitalize(): replace(view, cells=[c for c in view.cells if c["role"].text == role])
        for role in ("client", "server")
    }


def _build_level_panels(view: View) -> list[Panel]:
    result = view.cells[0].result
    cost = _define_cost(result)
    panels: list[Panel] = []
    for role, role_view in _split_by_role(view).items():
        series = {
            label: {cell["level"].text: cost.get_estimate(cell) for cell in cells}
            for label, cells in group_by(role_view.cells, view.get_label).items()
        }
        panels.append(_plot_against_level(role, result, series))
    return panels


def _build_part_panels(view: View) -> list[Panel]:
    result = view.cells[0].result
    parts = [_define_cost(result, part) for part in _PART_TITLES]
    return [
        role_view.plot_metrics(role, parts, _define_cost(result))
        if role_view.cells
        else BarPanel(role, _create_cost_axis(result), {})
        for role, role_view in _split_by_role(view).items()
    ]


def _select_operations(result: Result, algorithms: Sequence[str], version: str) -> list[Node]:
    return [
        entry
        for entry in result.document.get_nodes("tls.operations")
        if entry.get_text("algorithm") in algorithms
        and entry.get_text("tls") == version
        and not entry.get_text("group")  # a group from --group does not vary with the level
    ]


def _build_operation_figure(version: str, operations: dict[Result, list[Node]]) -> Figure:
    panels: dict[Result, list[Panel]] = {}
    for result, entries in operations.items():
        groups = group_by(entries, lambda e: f"{e.get_text('algorithm')} {e.get_text('operation')}")
        series = {
            label: {entry.get_text("level"): entry.get_estimate("cost") for entry in group}
            for label, group in groups.items()
        }
        panels[result] = [_plot_against_level("", result, series)]
    algorithms = {e.get_text("algorithm") for entries in operations.values() for e in entries}
    title = " beside ".join(sorted(algorithms, key=lambda name: name.startswith("EC")))
    return Figure(title, f"tls {version}", panels)


def _plan_operation_figures(results: Sequence[Result]) -> Iterator[LazyFigure]:
    versions = {e.get_text("tls") for r in results for e in r.document.get_nodes("tls.operations")}
    for algorithms in (("RSA", "ECDSA"), ("DH", "ECDH")):
        for version in sorted(versions):
            files = [(r, e) for r in results if (e := _select_operations(r, algorithms, version))]
            for batch in split_evenly(files, plots.MAX_FILES):
                build = partial(_build_operation_figure, version, dict(batch))
                yield LazyFigure(algorithms[0], build)


def _describe_record_sources(result: Result) -> str:
    names = {"kernel": "the kernel's records", "library": "the library's records"}
    sources = (
        names.get(fit.get_text("source"))
        or f"the records of {fit.get_text('origin') or 'a saved result'}"
        for fit in result.document.get_nodes("tls.records")
    )
    return " or ".join(dict.fromkeys(sources)) or "records"


def _build_cost_tables(result: Result, cells: Sequence[Cell]) -> Iterator[Table]:
    label = _create_cost_axis(result).label
    ciphers = {
        cell["level"]: cell.row.get_text("connection.send.cipher")
        for cell in _BREAK_EVEN.select_known(cells)
    }

    def get_column_heading(metric: Metric, cell: Cell) -> str:
        cipher = ciphers.get(cell["level"]) if metric is _BREAK_EVEN else None
        return ", ".join(filter(None, (cell["level"].text, cipher)))

    records = _describe_record_sources(result)
    tables = {
        f"Handshake, {label}": _define_cost(result),
        f"Authentication, {label}": _define_cost(result, "authentication"),
        f"Forward secrecy, {label}": _define_cost(result, "forward_secrecy"),
        f"Bytes sent at which {records} cost as much as the handshake": _BREAK_EVEN,
    }
    for index, (title, metric) in enumerate(tables.items()):
        for role_cells in group_by(cells, lambda cell: cell["role"]).values():
            if metric.select_known(role_cells):
                yield plots.build_pivot_table(
                    f"{title}: {result.heading}", role_cells, ["level"],
                    partial(get_column_heading, metric), metric, is_collapsed=index > 0,
                )  # fmt: skip


def _describe_handshake(cheapest: Node) -> str:
    variant = cheapest.get_text("group") or f"TLS {cheapest.get_text('tls')}"
    return f"{cheapest.get_text('key_exchange')} ({variant})"


def _describe_requirements(cheapest: Node) -> str:
    return " and ".join(cheapest.get_texts("needs")).replace("-", " ") or "any services"


def _format_members(entry: Node, *members: str) -> TableRow:
    return {name.capitalize(): entry.get_text(name) for name in members}


def _build_summary_tables(result: Result) -> Iterator[Table]:
    formatter = _create_cost_axis(result).formatter
    cheapest: list[TableRow] = [
        {
            "Requirements": _describe_requirements(entry),
            **_format_members(entry, "level", "role"),
            "Cheapest": _describe_handshake(entry),
            "Cost": Quantity(formatter(entry.get_number("cost"))),
            "Candidates": Quantity(units.format_integer(entry.get_number("candidates"))),
            "Tied with": ", ".join(entry.get_texts("tied")),
        }
        for entry in result.document.get_nodes("tls.cheapest")
    ]
    operations: list[TableRow] = [
        {
            **_format_members(entry, "algorithm", "group", "level", "operation"),
            "TLS": entry.get_text("tls"),
            "Bits": Quantity(units.format_integer(entry.get_number("bits"))),
            "Cost": Quantity(formatter(entry.get_number("cost"))),
            "Without setup": Quantity(formatter(entry.get_number("bare_cost"))),
        }
        for entry in result.document.get_nodes("tls.operations")
    ]
    records: list[TableRow] = [
        {
            **_format_members(fit, "cipher", "operation", "source", "origin", "driver", "sizes"),
            "Per record": Quantity(formatter(fit.get_number("fixed_cost"))),
            "Per byte": Quantity(formatter(fit.get_number("cost_per_byte"))),
            "Largest fit error": Quantity(units.format_share(fit.get_number("worst_error"))),
            "Notes": "; ".join(fit.get_texts("notes")),
        }
        for fit in result.document.get_nodes("tls.records")
    ]
    for title, rows in (
        ("The cheapest handshake for each requirement", cheapest),
        ("Public-key operations", operations),
        ("Record ciphers", records),
    ):
        yield Table(f"{title}: {result.heading}", rows, is_collapsed=True)


def _plan_summary_figure(
    result: Result, cells: Sequence[Cell], entries: Sequence[Node]
) -> LazyFigure | None:
    """The key exchanges that `entries` of tls.cheapest name, and then the cheapest others."""
    cost = _define_cost(result)._replace(title="")
    level_cells = [cell for cell in cells if cell["level"].text == entries[0].get_text("level")]
    named = {entry.get_text("key_exchange") for entry in entries}
    named |= {text.partition(" (")[0] for entry in entries for text in entry.get_texts("tied")}
    handshakes = split_into_facets(
        sorted(cost.select_known(level_cells), key=cost.get_median), ["role"]
    )
    handshakes.sort(key=lambda roles: roles[0]["key_exchange"].text not in named)
    title = "Handshake cost"
    if len(handshakes) > _MAX_SUMMARY_HANDSHAKES:
        title += f": {_MAX_SUMMARY_HANDSHAKES} of {len(handshakes)}"
    shown = [cell for roles in handshakes[:_MAX_SUMMARY_HANDSHAKES] for cell in roles]
    figures = plots.plan_figures(
        title, [shown], lambda view: [view.plot_bars(cost, ["role"])], ["role"]
    )
    return figures[0] if figures else None


def _describe_cheapest(result: Result, cells: Sequence[Cell]) -> Iterator[Finding]:
    """macctl's choice for the strictest requirements, at level normal if that was measured."""
    cases = group_by(
        (e for e in result.document.get_nodes("tls.cheapest") if e.get_number("candidates") > 1),
        lambda entry: (_describe_requirements(entry), entry.get_text("level")),
    )
    if not cases:
        if known := _define_cost(result).select_known(cells):
            yield rankings.describe_range(
                known, _define_cost(result)._replace(title="Handshake cost")
            )
        return
    requirements, level = max(
        cases, key=lambda key: (len(cases[key][0].get_texts("needs")), key[1] == "normal")
    )
    entries = cases[requirements, level]
    formatter = _create_cost_axis(result).formatter
    clauses = [
        f"for the {entry.get_text('role')}, "
        f"{' or '.join([_describe_handshake(entry), *entry.get_texts('tied')])} "
        f"at {formatter(entry.get_number('cost'))}"
        for entry in entries
    ]
    count = units.format_integer(entries[0].get_number("candidates"))
    yield Finding(
        result,
        f"The cheapest of {count} measured TLS handshakes with {requirements} at level {level}:",
        "; ".join(clauses) + ".",
        figure=_plan_summary_figure(result, cells, entries),
    )


def build_section(cells: Sequence[Cell]) -> Section:
    cells = sorted(cells, key=lambda cell: _get_level_index(cell["level"].text))
    files = group_by_result(cells)
    ok_cells = [cell for cell in cells if cell.is_ok]
    level_factors, part_factors = ("level", "role", *_METER_FACTORS), ("role", *_METER_FACTORS)
    return Section(
        "tls",
        "TLS",
        "Real handshakes in user space, with separate costs for the client and the server. The "
        "parts of a handshake are measured separately, so their sum only approximates the total "
        "after each bar.",
        [
            *plots.plan_figures(
                "Handshake cost against security level",
                split_into_facets(
                    select_swept(ok_cells, "level"), ["key_exchange", *level_factors]
                ),
                _build_level_panels,
                level_factors,
            ),
            *plots.plan_figures(
                "The parts of a handshake",
                split_into_facets(ok_cells, ["key_exchange", "group", *part_factors]),
                _build_part_panels,
                part_factors,
                plots.MAX_BARS,
            ),
            *_plan_operation_figures(list(files)),
        ],
        [
            table
            for result, file_cells in files.items()
            for table in (*_build_cost_tables(result, file_cells), *_build_summary_tables(result))
        ],
        [finding for item in files.items() for finding in _describe_cheapest(*item)],
    )
