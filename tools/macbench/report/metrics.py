# SPDX-License-Identifier: GPL-2.0-or-later
"""The values that macctl computed: where each is in a row, its title and its unit."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from macbench.results import Estimate, Result

from . import units
from .cells import Cell
from .model import Axis, Quantity

_CYCLE_NAMES = {
    "pmu": "PMU cycles",
    "tsc": "TSC cycles",
    "nominal": "nominal cycles",
    "instructions": "instructions",
}


def get_formatter(result: Result, formatter: units.Formatter) -> units.Formatter:
    """Under icount the clock counts instructions, which must not be shown as time."""
    is_instructions = formatter is units.format_ns and result.platform == "icount"
    return units.format_instructions if is_instructions else formatter


def format_estimate(estimate: Estimate, formatter: units.Formatter) -> Quantity:
    low, high = formatter(estimate.low), formatter(estimate.high)
    return Quantity(formatter(estimate.median), low and high and f"{low} to {high}")


def get_cycle_name(cell: Cell) -> str:
    return _CYCLE_NAMES.get(cell.row.get_text("cycle_source"), "")


class Metric(NamedTuple):
    """`source` is a path in the row, or a function. {cycles} in `label` is the cycle source."""

    title: str
    source: str | Callable[[Cell], Estimate]
    formatter: units.Formatter
    label: str = ""

    def get_estimate(self, cell: Cell) -> Estimate:
        return self.source(cell) if callable(self.source) else cell.row.get_estimate(self.source)

    def get_median(self, cell: Cell) -> float:
        return self.get_estimate(cell).median

    def select_known(self, cells: Sequence[Cell]) -> list[Cell]:
        return [cell for cell in cells if self.get_estimate(cell).is_known]

    def is_below(self, cell: Cell, other: Cell) -> bool:
        return self.get_estimate(cell).is_below(self.get_estimate(other))

    def format_quantity(self, cell: Cell) -> Quantity:
        return format_estimate(self.get_estimate(cell), get_formatter(cell.result, self.formatter))

    def format_median(self, cell: Cell) -> str:
        return self.format_quantity(cell).value

    def describe_median(self, cell: Cell) -> str:
        """For a sentence, where no axis or heading names the unit of a count."""
        is_count = self.formatter is units.format_count
        unit = self.label.removesuffix(" per operation") if is_count else ""
        return f"{self.format_median(cell)} {unit}".rstrip()

    def create_axis(self, cells: Sequence[Cell], is_log: bool = False) -> Axis:
        """For the `cells` of one file."""
        cycle_names = " or ".join(dict.fromkeys(map(get_cycle_name, cells)))
        formatter = get_formatter(cells[0].result, self.formatter)
        return Axis(self.label.replace("{cycles}", cycle_names), formatter, is_log)


def define_metric(title: str, name: str, formatter: units.Formatter, label: str = "") -> Metric:
    """A member of the row's `metrics`."""
    return Metric(title, f"metrics.{name}", formatter, label)


CPU = define_metric("CPU", "cpu_ns", units.format_ns, "CPU time per operation")
WALL = define_metric("Wall", "wall_ns", units.format_ns, "wall time per operation")
SYSTEM = define_metric(
    "System CPU", "system_ns", units.format_ns, "CPU time per operation, all sources"
)
ADDED_CPU = define_metric(
    "Added CPU", "added_cpu_ns", units.format_ns, "CPU time per message, both ends"
)
CORE_CYCLES = define_metric(
    "Core cycles", "core_cycles", units.format_count, "core cycles per operation"
)
CYCLES_PER_BYTE = define_metric(
    "CPU cost", "cycles_per_byte", units.format_number, "{cycles} per byte"
)
CPU_PER_BYTE = define_metric("CPU cost", "cpu_ns_per_byte", units.format_ns, "CPU time per byte")
THROUGHPUT = define_metric(
    "Throughput", "bytes_per_s", units.format_byte_rate, "bytes per wall second"
)
RATE = define_metric("Rate", "ops_per_s", units.format_rate, "operations per wall second")
P50 = Metric("Median latency", "latency.p50_ns", units.format_ns, "latency")
P99 = Metric("p99 latency", "latency.p99_ns", units.format_ns, "latency")
JITTER = Metric("Jitter", "latency.jitter_ns", units.format_ns, "standard deviation of latency")


@cache
def find_metric(name: str) -> Metric:
    """The metric that a result names, as in `ranking.metric`. Its suffix gives its unit."""
    formatter = units.format_ns if name.endswith("_ns") else units.format_count
    generic = define_metric(name, name, formatter, f"{name.replace('_', ' ')} per operation")
    known = (CPU, WALL, SYSTEM, ADDED_CPU, CORE_CYCLES)
    return next((metric for metric in known if metric.source == generic.source), generic)


def _get_cost_name(cell: Cell) -> str:
    """macctl chooses the metric that holds a row's CPU cost. Older files lack it."""
    return cell.row.get_text("ranking.cpu_metric")


def get_cost_metrics(cells: Sequence[Cell]) -> list[Metric]:
    """The CPU cost per operation that figures show: one metric, if all cells name one."""
    names = list(dict.fromkeys(map(_get_cost_name, cells)))
    metrics = [find_metric(name) for name in names]
    if not all(names):
        return [CPU, SYSTEM] if any(cell.is_offloaded for cell in cells) else [CPU]
    if len(metrics) == 1 or len({metric.formatter for metric in metrics}) > 1:
        return metrics

    def get_cost(cell: Cell) -> Estimate:
        return cell.row.get_estimate(f"metrics.{_get_cost_name(cell)}")

    label = "CPU cost per operation; of the whole system for offload"
    return [Metric("CPU cost", get_cost, metrics[0].formatter, label)]


def have_cycles(cells: Sequence[Cell]) -> bool:
    return all(map(get_cycle_name, cells))


def get_per_byte_metric(cells: Sequence[Cell]) -> Metric:
    return CYCLES_PER_BYTE if have_cycles(cells) else CPU_PER_BYTE


def get_message_cost_metrics(cells: Sequence[Cell]) -> list[Metric]:
    """As get_cost_metrics(), but per byte where macctl stores that cost per byte."""
    metrics = get_cost_metrics(cells)
    is_per_byte = metrics == [CPU] and all(cell.has_payload for cell in cells)
    return [get_per_byte_metric(cells)] if is_per_byte else metrics


def _compute_core_gbit_rate(cell: Cell) -> Estimate:
    """Bits per nanosecond of CPU time: of an uncontended core if known, as in macctl's table."""
    frequency_khz = cell.row.get_number("probes.frequency_khz")
    if frequency_khz > 0 and (cycles := CORE_CYCLES.get_estimate(cell)).is_known:
        cpu_ns = cycles.scale_by(1e6 / frequency_khz)
    else:
        # Of two cost metrics, the last has all sources.
        cost = get_cost_metrics([cell])[-1]
        cpu_ns = (cost if cost.formatter is units.format_ns else CPU).get_estimate(cell)
    bits = 8 * cell.row.get_number("size_bytes")
    return Estimate(bits, bits, bits).divide_by(cpu_ns)


CORE_THROUGHPUT = Metric(
    "Per core", _compute_core_gbit_rate, units.format_gbit_rate, "payload per second of CPU time"
)


def get_paper_metric(cells: Sequence[Cell], clock: str, mode: str) -> Metric:
    """Absolute or apparent, in task or effective mode: in cycles if all have them, else time."""
    title = f"{clock.capitalize()}, {mode} mode"
    if have_cycles(cells):
        name = f"{clock}_{mode}_cycles"
        return define_metric(title, name, units.format_count, "{cycles} per operation")
    effective_name = {"absolute": "cpu_ns", "apparent": "wall_ns"}[clock]
    name = effective_name if mode == "effective" else f"{clock}_task_ns"
    return define_metric(title, name, units.format_ns, "time per operation")
