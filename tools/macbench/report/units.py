# SPDX-License-Identifier: GPL-2.0-or-later
"""Formatting numbers with three significant digits and a unit. NaN gives the empty string."""

import math
from collections.abc import Callable, Sequence

type Formatter = Callable[[float], str]

_PREFIXES = ("", "k", "M", "G", "T")


def format_number(value: float) -> str:
    if math.isnan(value):
        return ""
    text = f"{value:,.0f}" if abs(value) >= 999.5 else f"{value + 0:.3g}"
    return text.replace("-", "−")


def _format_scaled(value: float, unit_names: Sequence[str]) -> str:
    """Each of `unit_names` is 1,000 times the previous one."""
    if math.isnan(value) or value == 0:
        return format_number(value)
    index = 0
    while abs(value) >= 999.5 and index < len(unit_names) - 1:
        value /= 1000
        index += 1
    return f"{format_number(value)} {unit_names[index]}".rstrip()


def _make_si_formatter(unit: str) -> Formatter:
    unit_names = [prefix + unit for prefix in _PREFIXES]
    return lambda value: _format_scaled(value, unit_names)


format_count = _make_si_formatter("")
format_rate = _make_si_formatter("/s")
format_volume = _make_si_formatter("B")
format_byte_rate = _make_si_formatter("B/s")


def format_gbit_rate(value: float) -> str:
    return format_number(value) and f"{format_number(value)} Gbit/s"


def format_ns(value: float) -> str:
    return _format_scaled(value, ("ns", "µs", "ms", "s"))


def format_seconds(value: float) -> str:
    return format_ns(value * 1e9)


def format_instructions(value: float) -> str:
    return format_count(value) and f"{format_count(value)} instr"


def format_khz(value: float) -> str:
    return _format_scaled(value, ("kHz", "MHz", "GHz"))


def format_percent(value: float) -> str:
    return format_number(value) and f"{format_number(round(value, 2))}%"


def format_change(percent: float) -> str:
    return "+" * (percent > 0) + format_percent(percent)


def format_share(fraction: float) -> str:
    return format_number(fraction) and f"{format_number(round(100 * fraction, 4))}%"


def format_ratio(value: float) -> str:
    return format_number(value) and f"{format_number(value)}×"


def format_integer(value: float) -> str:
    return "" if math.isnan(value) else f"{value:,.0f}"


def format_size(value: float) -> str:
    """An exact number of bytes, in the largest unit that divides it."""
    for name, unit in (("GB", 10**9), ("GiB", 2**30), ("MB", 10**6), ("MiB", 2**20), ("KiB", 1024)):
        if value > 0 and value % unit == 0:
            return f"{value / unit:.0f} {name}"
    return "" if math.isnan(value) else f"{value:.0f} B"


def format_plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
