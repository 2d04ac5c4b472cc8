# SPDX-License-Identifier: GPL-2.0-or-later
"""Typed access to JSON whose members may be missing or have the wrong type."""

import math
import re
from typing import NamedTuple

# No measurement approaches this magnitude or its inverse, and an axis beyond them would overflow.
_MAX_MAGNITUDE = 1e30
# Characters that are invalid in XML or UTF-8, terminal controls, and bidirectional overrides.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def sanitize_text(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def _convert_number(value: object) -> float:
    if isinstance(value, float | int) and abs(value) < _MAX_MAGNITUDE:
        return float(value) if abs(value) * _MAX_MAGNITUDE > 1 else 0.0
    return math.nan


class Estimate(NamedTuple):
    """A value and its 95% interval. Unknown fields are NaN."""

    median: float
    low: float = math.nan
    high: float = math.nan

    @property
    def is_known(self) -> bool:
        return not math.isnan(self.median)

    @property
    def has_interval(self) -> bool:
        return self.low <= self.high

    def is_below(self, other: Estimate) -> bool:
        """Whether both have intervals, and this one ends before that of `other` starts."""
        return self.high < other.low

    def divide_by(self, divisor: Estimate) -> Estimate:
        """For positive values. The bounds are the extreme quotients of the two intervals."""
        pairs = zip(self, (divisor.median, divisor.high, divisor.low), strict=True)
        return Estimate(*(a / b if b > 0 else math.nan for a, b in pairs))

    def scale_by(self, factor: float, offset: float = 0) -> Estimate:
        """For a positive `factor`."""
        return Estimate(*(value * factor + offset for value in self))


class Node:
    """A JSON value. A member that is absent, null or of another type reads as empty, or as NaN.

    A path names nested members: "metrics.cpu_ns".
    """

    __slots__ = ("_value",)

    def __init__(self, value: object) -> None:
        self._value = value

    def _get_value(self, path: str) -> object:
        value = self._value
        for name in path.split(".") if path else ():
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def _get_list(self, path: str) -> list[object]:
        value = self._get_value(path)
        return value if isinstance(value, list) else []

    def __getitem__(self, path: str) -> Node:
        return Node(self._get_value(path))

    def __contains__(self, path: str) -> bool:
        return self._get_value(path) is not None

    def get_text(self, path: str = "") -> str:
        value = self._get_value(path)
        return sanitize_text(value) if isinstance(value, str) else ""

    def get_number(self, path: str = "") -> float:
        return _convert_number(self._get_value(path))

    def get_flag(self, path: str) -> bool:
        return self._get_value(path) is True

    def get_estimate(self, path: str) -> Estimate:
        """A metric object, or a plain number as an estimate without an interval."""
        value = self._get_value(path)
        if isinstance(value, dict):
            return Estimate(*(_convert_number(value.get(name)) for name in Estimate._fields))
        return Estimate(_convert_number(value))

    def get_nodes(self, path: str) -> list[Node]:
        return [Node(item) for item in self._get_list(path)]

    def get_texts(self, path: str) -> list[str]:
        return [item.get_text() for item in self.get_nodes(path)]

    def get_numbers(self, path: str) -> list[float]:
        return [_convert_number(item) for item in self._get_list(path)]

    def get_members(self, path: str) -> dict[str, Node]:
        value = self._get_value(path)
        pairs = value.items() if isinstance(value, dict) else ()
        return {sanitize_text(name): Node(member) for name, member in pairs}
