# SPDX-License-Identifier: GPL-2.0-or-later
"""The results of --trace: the cost of switches and migrations, and the scheduler probes."""

from collections.abc import Iterator, Sequence
from functools import partial

from macbench.results import Estimate

from .. import plots, units
from ..cells import Cell, describe_common_factors, group_by_result
from ..metrics import CPU, Metric, define_metric
from ..model import Axis, Finding, MatrixPanel, Panel, Section, TableRow
from ..plots import View
from .latency import plot_distributions

_OVERHEAD_TITLE = "The cost of switches and migrations"
_MAX_OVERHEAD_CATEGORIES = 8
_MAX_NAMED_TASKS = 3
_MIN_REPORTED_WAIT_SHARE = 0.01


def _compute_wall_share(part: str, cell: Cell) -> Estimate:
    sched = cell.row["sched"]
    return sched.get_estimate(f"breakdown.{part}").divide_by(sched.get_estimate("wall_ns"))


def _define_wall_share(title: str, part: str) -> Metric:
    label = "share of the sessions' wall time"
    return Metric(title, partial(_compute_wall_share, part), units.format_share, label)


def _define_cpu_share(title: str, name: str) -> Metric:
    return define_metric(title, name, units.format_share, "share of the sessions' CPU time")


def _define_event_cost(title: str, name: str) -> Metric:
    return define_metric(title, name, units.format_ns, "CPU time per event")


def _define_cost_per_operation(share: Metric) -> Metric:
    return Metric(
        f"{share.title} per operation",
        lambda cell: Estimate(share.get_median(cell) * CPU.get_median(cell)),
        units.format_ns,
    )


_BACKGROUND_WAIT = _define_wall_share("waiting for other tasks", "background_ns")
_WALL_SHARES = (
    _define_wall_share("crypto", "crypto_ns"),
    _define_wall_share("switching", "switching_ns"),
    _define_wall_share("migration", "migration_ns"),
    _define_wall_share("waiting for other sessions", "other_sessions_ns"),
    _BACKGROUND_WAIT,
    _define_wall_share("interrupts", "interrupts_ns"),
    _define_wall_share("asleep", "asleep_ns"),
    _define_wall_share("between calls", "loop_ns"),
    _define_wall_share("unaccounted", "unaccounted_ns"),
)
_CPU_SHARES = (
    _define_cpu_share("Switches", "switch_share"),
    _define_cpu_share("Migrations", "migration_share"),
    _define_cpu_share("Cold cache", "cold_cache_share"),
)
_EVENT_COSTS = (
    _define_event_cost("A switch", "switch_ns"),
    _define_event_cost("Cold cache after a switch", "switch_cold_ns"),
    _define_event_cost("A migration", "migration_ns"),
    _define_event_cost("Cold cache after a migration", "migration_cold_ns"),
)
_OVERHEAD_COLUMNS = (*_CPU_SHARES, *map(_define_cost_per_operation, _CPU_SHARES), *_EVENT_COSTS)
_WAIT_COLUMNS = (
    Metric("Switches", "sched.switches", units.format_integer),
    Metric("Involuntary switches", "sched.involuntary", units.format_integer),
    Metric("Migrations", "sched.migrations", units.format_integer),
    Metric("Cold cache after a switch", "sched.switch_cost_ns", units.format_ns),
    Metric("Cold cache after a migration", "sched.migration_cost_ns", units.format_ns),
    Metric("Median wait", "sched.wait.p50_ns", units.format_ns),
    Metric("p99 wait", "sched.wait.p99_ns", units.format_ns),
    Metric("Events dropped", "sched.dropped", units.format_integer),
)


def _build_share_panels(view: View) -> list[Panel]:
    return [view.plot_metrics("", _CPU_SHARES)]


def _build_overhead_panels(view: View) -> list[Panel]:
    return [
        view.plot_metrics("In total", _CPU_SHARES),
        view.plot_metrics("Each", _EVENT_COSTS),
    ]


def _build_breakdown_panels(view: View) -> list[Panel]:
    panel = view.plot_metrics("", _WALL_SHARES)
    panel.is_stacked = True
    return [panel]


def _build_wait_panels(view: View) -> list[Panel]:
    return [plot_distributions(view, "sched.wait.histogram", "wait in the run queue", "waits")]


def _build_migration_panels(view: View) -> list[Panel]:
    cell = view.cells[0]
    counts = {
        (int(entry.get_number("to")), int(entry.get_number("from"))): entry.get_number("count")
        for entry in cell.row.get_nodes("sched.migration_matrix")
        if all(entry.get_number(name) >= 0 for name in ("from", "to", "count"))
    }
    x, y = Axis("to CPU", units.format_integer), Axis("from CPU", units.format_integer)
    return [MatrixPanel(view.get_label(cell), x, y, counts)]


def _list_other_tasks(cell: Cell) -> str:
    tasks = cell.row.get_nodes("sched.other_tasks")[:_MAX_NAMED_TASKS]
    return ", ".join(task.get_text("name") for task in tasks)


def _format_share_range(share: Metric, cells: Sequence[Cell]) -> str:
    medians = sorted(map(share.get_median, cells))
    return " to ".join(dict.fromkeys(map(units.format_share, (medians[0], medians[-1]))))


def _describe_overhead(cells: Sequence[Cell]) -> Iterator[Finding]:
    """States the range of each share's medians, and compares no cells."""
    for share in _CPU_SHARES:
        cells = share.select_known(cells)
    for result, group in group_by_result(cells).items():
        switching, migration, cold_cache = (_format_share_range(s, group) for s in _CPU_SHARES)
        shown = group[: plots.MAX_SUMMARY_BARS]
        notes = (
            f"medians of {len(group)} cells" * (len(group) > 1),
            describe_common_factors(group, omit=["trace"]),
        )
        conditions = "; ".join(filter(None, notes))
        yield Finding(
            result,
            f"Switches cost {switching} of the sessions' CPU time, migrations {migration}, "
            f"and the cold cache after them {cold_cache}",
            f"({conditions})." if conditions else "",
            figure=plots.plan_figures(_OVERHEAD_TITLE, [shown], _build_share_panels)[0],
        )


def _describe_background_wait(cells: Sequence[Cell]) -> Iterator[Finding]:
    delayed = (c for c in cells if _BACKGROUND_WAIT.get_median(c) > _MIN_REPORTED_WAIT_SHARE)
    for result, group in group_by_result(delayed).items():
        cell = max(group, key=_BACKGROUND_WAIT.get_median)
        share = _BACKGROUND_WAIT.format_median(cell)
        yield Finding(
            result,
            f"Sessions waited for other tasks for up to {share} of their time",
            f"({describe_common_factors([cell])}), mainly for {_list_other_tasks(cell)}.",
        )


def _format_wall_shares(cell: Cell) -> TableRow:
    return {share.title.capitalize(): share.format_quantity(cell) for share in _WALL_SHARES}


def _format_waits(cell: Cell) -> TableRow:
    return plots.format_metrics(cell, _WAIT_COLUMNS) | {"Other tasks": _list_other_tasks(cell)}


def build_section(cells: Sequence[Cell]) -> Section:
    timed = [cell for cell in cells if any(s.get_estimate(cell).is_known for s in _CPU_SHARES)]
    cells = [cell for cell in cells if cell.row.get_number("sched.wall_ns") > 0]
    migrated = [cell for cell in cells if cell.row.get_nodes("sched.migration_matrix")]
    migrated.sort(key=lambda cell: -cell.row.get_number("sched.migrations"))
    kinds = (
        (_OVERHEAD_TITLE, timed, _build_overhead_panels, _MAX_OVERHEAD_CATEGORIES),
        ("Breakdown of wall time", cells, _build_breakdown_panels, plots.MAX_BARS),
        ("Waits for a CPU", cells, _build_wait_panels, plots.MAX_LINES),
        ("Migrations between CPUs", migrated, _build_migration_panels, 1),
    )
    format_overhead = partial(plots.format_metrics, metrics=_OVERHEAD_COLUMNS)
    return Section(
        "scheduling",
        "Scheduling",
        "A switch or a migration costs the CPU time in the scheduler, and the time by which the "
        "next calls are slower than usual because the caches are cold. The eBPF probes divide each "
        "session's wall time into running, waiting for a CPU and sleeping, over all iterations.",
        [
            figure
            for title, group, build_panels, max_series in kinds
            for figure in plots.plan_figures(title, [group], build_panels, (), max_series)
        ],
        plots.build_cell_tables(_OVERHEAD_TITLE, timed, format_overhead, is_collapsed=False)
        + plots.build_cell_tables("Shares of wall time", cells, _format_wall_shares)
        + plots.build_cell_tables("Waits", cells, _format_waits),
        [*_describe_overhead(timed), *_describe_background_wait(cells)],
    )
