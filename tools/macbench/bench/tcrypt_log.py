# SPDX-License-Identifier: GPL-2.0-or-later
"""Running tcrypt in a guest, and reading the rows of its log."""

import re
import shlex
from collections.abc import Iterable
from typing import NamedTuple

_HEADING = re.compile(r"testing speed of (?:\w+ )?(\S+) \(\S+\) ?(\w+crypt)?")
_ROW = re.compile(
    r"\((?:(?P<key_bits>\d+) bit key,)? *(?P<size>\d+) byte blocks"
    r"(?:, *(?P<update>\d+) bytes per update)?.*?(?P<cycles>\d+) cycles"
)

# tcrypt always fails to load, by design. A timer tick can fall among its eight calls, so it runs
# three times and the minimum counts.
_SCRIPT = """
for _ in 1 2 3; do
    for parameters in {}; do
        dmesg -c >/dev/null
        modprobe tcrypt sec=0 $parameters 2>/dev/null || true
        echo "$parameters"
        dmesg
    done
done | jq -Rs .
"""


class Row(NamedTuple):
    mode: int
    algorithm: str
    operation: str
    key_bytes: int  # with the salt; 0 for a hash
    size_bytes: int
    update_bytes: int = 0  # 0 for one call


def get_script(parameter_sets: Iterable[str]) -> str:
    """Commands that print tcrypt's log as a JSON string. Each set starts with mode=."""
    return _SCRIPT.format(shlex.join(parameter_sets))


def parse_cycles(log: str) -> dict[Row, int]:
    """The minimum of each row."""
    cycles: dict[Row, int] = {}
    mode, algorithm, operation = 0, "", ""
    for line in log.splitlines():
        if match := re.match(r"mode=(\d+)", line):
            mode = int(match[1])
        elif match := _HEADING.search(line):
            algorithm, operation = match[1], match[2] or "tag"
        elif match := _ROW.search(line):
            key_bits, size, update, value = (int(group or 0) for group in match.groups())
            update = 0 if update == size else update
            row = Row(mode, algorithm, operation, key_bits // 8, size, update)
            cycles[row] = min(value, cycles.get(row, value))
    return cycles
