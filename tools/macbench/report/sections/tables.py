# SPDX-License-Identifier: GPL-2.0-or-later
"""The sections that have only tables: problems, the values of every cell, and the machines."""

from collections.abc import Iterator, Sequence

from macbench.results import Result

from .. import metrics, plots, units
from ..cells import (
    DRIVER,
    Cell,
    describe_common_factors,
    exclude_failed_drivers,
    group_by,
    group_by_result,
    split_into_facets,
)
from ..metrics import CORE_THROUGHPUT, CPU, RATE, SYSTEM, THROUGHPUT, WALL, define_metric
from ..model import Finding, Section, Table, TableRow
from . import rankings

_ENVIRONMENT_MEMBERS = {
    "Platform": "platform",
    "Host": "machine",
    "CPU": "cpu",
    "CPUs online": "cpus_online",
    "Architecture": "architecture",
    "Kernel": "kernel",
    "Preemption": "preemption",
    "Tick rate": "hz",
    "macctl": "macctl",
    "Date": "date",
    "Command": "command",
}
_DROPPED = define_metric("Dropped", "dropped_share", units.format_share)


def _get_warnings(cell: Cell) -> list[str]:
    warnings = [problem.get_text("text") for problem in cell.row.get_nodes("workflow.problems")]
    has_interrupts = cell.row.get_number("metrics.interrupts_per_op.median") > 0
    if cell.row.get_flag("may_fall_back") and not has_interrupts:
        warnings.append("it may have run on the CPU, as it has a software fallback")
    return warnings


def _describe_failures(cells: Sequence[Cell]) -> Iterator[Finding]:
    groups = group_by(cells, lambda cell: (cell.result, cell.row.get_text("status")))
    for (result, status), group in groups.items():
        cause = group[0].row.get_text("error").rstrip(".") or status
        yield Finding(
            result,
            f"{units.format_plural(len(group), 'cell')} gave no figures ({status}).",
            f"{'The first is ' * (len(group) > 1)}{describe_common_factors(group[:1])}: {cause}.",
            is_warning=True,
        )


def _describe_warnings(cells: Sequence[Cell]) -> Iterator[Finding]:
    for result, file_cells in group_by_result(cells).items():
        groups = group_by(file_cells, lambda cell: _get_warnings(cell)[0])
        text, group = max(groups.items(), key=lambda item: len(item[1]))
        yield Finding(
            result,
            f"macctl has warnings for {units.format_plural(len(file_cells), 'cell')}.",
            f"For {units.format_plural(len(group), 'cell')}: {text}.",
        )


def _describe_omissions(results: Sequence[Result]) -> Iterator[tuple[Table, Finding]]:
    for result in results:
        if reasons := result.document.get_members("left_out"):
            rows: list[TableRow] = [
                {"Algorithm or driver": name, "Reason": reason.get_text()}
                for name, reason in reasons.items()
            ]
            first, *rest = reasons
            names = f"{first} and {units.format_plural(len(rest), 'other')}" if rest else first
            table = Table(f"Left out: {result.heading}", rows)
            yield table, Finding(result, "Not measured:", f"{names}.")


def _format_failure(cell: Cell) -> TableRow:
    return {"Status": cell.row.get_text("status"), "Cause": cell.row.get_text("error")}


def _format_warnings(cell: Cell) -> TableRow:
    return {"Warning": "; ".join(_get_warnings(cell))}


def build_problem_section(results: Sequence[Result], cells: Sequence[Cell]) -> Section:
    omissions = list(_describe_omissions(results))
    failed_cells = [cell for cell in cells if not cell.is_ok]
    warned_cells = [cell for cell in cells if cell.is_ok and _get_warnings(cell)]
    return Section(
        "problems",
        "Problems",
        "A failed cell is in no figure, and if its driver caused the failure, no finding ranks "
        "that driver. A cell with a warning is drawn as it was measured.",
        tables=[
            *plots.build_cell_tables("Failed", failed_cells, _format_failure, is_collapsed=False),
            *plots.build_cell_tables("Warnings", warned_cells, _format_warnings),
            *(table for table, _ in omissions),
        ],
        findings=[
            *_describe_failures(failed_cells),
            *_describe_warnings(warned_cells),
            *(finding for _, finding in omissions),
        ],
    )


def _format_costs(cell: Cell) -> TableRow:
    per_byte_title = f"{metrics.get_cycle_name(cell) or 'CPU'} per byte"
    per_byte = metrics.get_per_byte_metric([cell])._replace(title=per_byte_title)
    shown = [metrics.CORE_CYCLES, CPU, per_byte, WALL]
    if cell.has_payload:
        # The table of the net section has the rate per core of a protocol.
        shown += [THROUGHPUT] if "net" in cell.row else [THROUGHPUT, CORE_THROUGHPUT]
    shown += [RATE, SYSTEM, _DROPPED] if cell.is_offloaded else [RATE, _DROPPED]
    return plots.format_metrics(cell, shown)


def _format_paper_metrics(cell: Cell) -> TableRow:
    shown = [
        metrics.get_paper_metric([cell], clock, mode)
        for clock in ("absolute", "apparent")
        for mode in ("task", "effective")
    ]
    for name in ("parallelism", "fairness"):
        shown.append(define_metric(name.capitalize(), name, units.format_number))
    return plots.format_metrics(cell, shown) | {"Unit": metrics.get_cycle_name(cell)}


def build_numbers_section(cells: Sequence[Cell]) -> Section:
    return Section(
        "numbers",
        "Every cell",
        "Medians per operation, each above its 95% interval. If a file repeats a cell, the "
        "figures show the first.",
        tables=plots.build_cell_tables("Costs", cells, _format_costs, is_collapsed=False)
        + plots.build_cell_tables("The four metrics", cells, _format_paper_metrics),
    )


def describe_cost_range(cells: Sequence[Cell]) -> Iterator[Finding]:
    """The summary of a file that has no other: its drivers at the middle size, or all its cells."""
    for file_cells in group_by_result(exclude_failed_drivers(cells)).values():
        has_core_cycles = metrics.CORE_CYCLES.select_known(file_cells) == file_cells
        metric = (
            metrics.CORE_CYCLES if has_core_cycles else metrics.get_cost_metrics(file_cells)[-1]
        )
        if known := metric.select_known(file_cells):
            facets = split_into_facets(known, [DRIVER])
            driver_count = max(map(len, facets))
            largest = [facet for facet in facets if len(facet) == driver_count]
            group = largest[len(largest) // 2] if driver_count > 1 else known
            yield rankings.describe_range(group, metric._replace(title="CPU cost per operation"))


def _format_environment(result: Result, member: str) -> str:
    environment = result.environment
    return environment.get_text(member) or units.format_integer(environment.get_number(member))


def build_machine_section(results: Sequence[Result]) -> Section:
    rows: list[TableRow] = [
        {"": title, **{result.name: _format_environment(result, member) for result in results}}
        for title, member in _ENVIRONMENT_MEMBERS.items()
        if any(_format_environment(result, member) for result in results)
    ]
    return Section(
        "machines", "Machines", "The environment of each file.", tables=[Table("", rows)]
    )
