# SPDX-License-Identifier: GPL-2.0-or-later
"""Result rows as cells: the factors that identify them, and grouping and selection by factor."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import NamedTuple

from macbench.results import Node, Result

from . import units

DRIVER = "driver"

_MAX_DRIVER_NAME_LENGTH = 32
_QUANTITY = re.compile(r"(\d{1,18}(?:\.\d+)?) ?(|[KMG]|[KMG]iB|[kMG]B|B)")
_MULTIPLIERS = {"": 1, "B": 1, "kB": 10**3, "MB": 10**6, "GB": 10**9} | {
    prefix + suffix: 1024**power for power, prefix in enumerate("KMG", 1) for suffix in ("", "iB")
}
_CONDITION_FORMATTERS: dict[str, units.Formatter] = {
    **dict.fromkeys(("working_set", "key_size", "tag_size", "assoc_size"), units.format_size),
    "volume": units.format_volume,
    "p99_budget": units.format_ns,
}
# The values of these factors are unambiguous without the factor's name.
_SELF_DESCRIBING = (DRIVER, "operation", "size", "key_exchange", "group", "role", "widen")


class Level(NamedTuple):
    """The value of a factor. `number` is infinite for text, which thus sorts after numbers."""

    number: float
    text: str

    @property
    def is_numeric(self) -> bool:
        return math.isfinite(self.number)


UNSET = Level(-math.inf, "")


@dataclass(frozen=True, eq=False)
class Cell:
    """A row. Its factors are the parameters that identify the measurement."""

    result: Result
    row: Node
    factors: dict[str, Level]

    def __getitem__(self, factor: str) -> Level:
        return self.factors.get(factor, UNSET)

    @property
    def is_ok(self) -> bool:
        return self.row.get_text("status") == "ok"

    @property
    def is_offloaded(self) -> bool:
        return self.row.get_flag("offload")

    @property
    def has_payload(self) -> bool:
        return self.row.get_number("size_bytes") > 0

    @property
    def driver(self) -> str:
        return self.row.get_text("driver") or self.row.get_text("algorithm")

    @property
    def implementation(self) -> str:
        is_portable = self.result.is_portable_uml and "driver" in self.row and not self.is_offloaded
        return self.row.get_text("implementation") or ("portable" if is_portable else "")

    def get_key(self, ignored_factors: Collection[str]) -> frozenset[tuple[str, Level]]:
        """Equal for cells that differ only in `ignored_factors`."""
        return frozenset(item for item in self.factors.items() if item[0] not in ignored_factors)

    def describe_factors(self, factors: Iterable[str]) -> str:
        return ", ".join(filter(None, (_describe_level(name, self[name].text) for name in factors)))


def _describe_level(factor: str, text: str) -> str:
    if not text:
        return "bound" if factor == "unbound" else ""
    if factor in _SELF_DESCRIBING:
        return text
    if factor == "sessions":
        return f"{text} session{'s' * (text != '1')}"
    return get_option_name(factor) if text == "yes" else f"{get_option_name(factor)} {text}"


def get_option_name(factor: str) -> str:
    return factor.replace("_", "-")


def _make_text_level(text: str) -> Level:
    return Level(math.inf, text)


def _make_numeric_level(number: float, formatter: units.Formatter) -> Level:
    return UNSET if math.isnan(number) else Level(number, formatter(number))


def _parse_condition(name: str, text: str) -> Level:
    match = _QUANTITY.fullmatch(text)
    if not match:
        return _make_text_level(text)
    number = float(match[1]) * _MULTIPLIERS[match[2]]
    formatter = _CONDITION_FORMATTERS.get(name)
    return Level(number, formatter(number) if formatter else text)


def _get_factors(row: Node, driver_label: str) -> dict[str, Level]:
    factors = {DRIVER: _make_text_level(driver_label)}
    for name in ("key_exchange", "level", "role", "operation"):
        factors[name] = _make_text_level(row.get_text(name))
    size = _make_numeric_level(row.get_number("size_bytes"), units.format_size)
    factors["size"] = UNSET if row.get_text("operation") == "key" else size
    for name in ("sessions", "depth"):
        factors[name] = _make_numeric_level(row.get_number(name), units.format_integer)
    for name, value in sorted(row.get_members("conditions").items()):
        if value.get_text() != row.get_text("operation"):  # a net row names its protocol twice
            factors[name] = _parse_condition(name, value.get_text())
    return {name: level for name, level in factors.items() if level.text}


def create_cells(result: Result, label_by_algorithm: bool) -> list[Cell]:
    """With `label_by_algorithm`, the only driver of an algorithm is labelled with the algorithm.

    This matches the cells of machines that have different drivers. It always applies to a long
    driver name. Tables give the driver's name in either case.
    """
    rows = result.document.get_nodes("results")

    def get_driver_group(row: Node) -> Hashable:
        # --no-simd may select another driver of the same algorithm.
        return row.get_text("algorithm"), row.get_text("conditions.no_simd")

    drivers = defaultdict(set)
    for row in rows:
        drivers[get_driver_group(row)].add(row.get_text("driver"))
    repeat_counts: Counter[Hashable] = Counter()
    cells = []
    for row in rows:
        label = row.get_text("driver")
        is_only_driver = len(drivers[get_driver_group(row)] - {""}) == 1
        is_long = len(label) > _MAX_DRIVER_NAME_LENGTH
        if not label or (is_only_driver and (label_by_algorithm or is_long)):
            label = row.get_text("algorithm")
        cell = Cell(result, row, _get_factors(row, label))
        identity = (cell.get_key(()), cell.is_ok)
        repeat_counts[identity] += 1
        if (count := repeat_counts[identity]) > 1:
            cell.factors["repeat"] = _make_numeric_level(count, units.format_integer)
        cells.append(cell)
    return cells


def group_by[T, K: Hashable](items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def group_by_result(cells: Iterable[Cell]) -> dict[Result, list[Cell]]:
    return group_by(cells, lambda cell: cell.result)


def split_into_facets(cells: Iterable[Cell], free_factors: Collection[str]) -> list[list[Cell]]:
    """Groups whose cells differ only in `free_factors` and in their file."""
    return list(group_by(cells, lambda cell: cell.get_key(free_factors)).values())


def split_evenly[T](items: Sequence[T], max_length: int) -> list[Sequence[T]]:
    """The fewest batches of at most `max_length` items, of about equal length."""
    length = math.ceil(len(items) / math.ceil(len(items) / max_length)) if items else 1
    return list(batched(items, length, strict=False))


def find_varying_factors(cells: Sequence[Cell]) -> list[str]:
    names = dict.fromkeys(name for cell in cells for name in cell.factors)
    return [name for name in names if len({cell[name] for cell in cells}) > 1]


def describe_common_factors(cells: Sequence[Cell], omit: Collection[str] = ()) -> str:
    omitted = {*find_varying_factors(cells), *omit}
    if cells[0]["depth"].number == 1 and not any(cell.is_offloaded for cell in cells):
        omitted.add("depth")
    return cells[0].describe_factors(name for name in cells[0].factors if name not in omitted)


def select_swept(cells: Iterable[Cell], *factors: str) -> list[Cell]:
    """The cells whose file also has them at another level of `factors`."""
    groups = group_by(cells, lambda cell: (cell.result, cell.get_key(factors)))
    return [cell for group in groups.values() if len(group) > 1 for cell in group]


def select_curve_points(cells: Iterable[Cell], factor: str) -> list[Cell]:
    """The cells that are swept over numeric levels of `factor`."""
    return select_swept((cell for cell in cells if cell[factor].is_numeric), factor)


def select_comparable(selected: Iterable[Cell], cells: Iterable[Cell], *factors: str) -> list[Cell]:
    """The `cells` that differ from one of `selected` only in the driver and in `factors`."""
    free_factors = (DRIVER, *factors)
    keys = {cell.get_key(free_factors) for cell in selected}
    return [cell for cell in cells if cell.get_key(free_factors) in keys]


def exclude_failed_drivers(cells: Iterable[Cell]) -> list[Cell]:
    """No finding quotes the figures of a driver that failed in any cell of its file."""
    return [cell for cell in cells if cell.driver not in cell.result.failed_drivers]
