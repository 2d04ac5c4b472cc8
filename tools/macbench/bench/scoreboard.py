# SPDX-License-Identifier: GPL-2.0-or-later
"""The table of measured values and targets that every benchmark prints."""

from collections.abc import Iterable
from typing import NamedTuple


class Score(NamedTuple):
    description: str
    value: str
    peer_value: str = ""
    target: str = ""
    passed: bool = True


def print_scores(scores: Iterable[Score]) -> bool:
    """Print each score as soon as it is measured. Return whether all passed."""
    all_passed = True
    print(f"{'':66}{'macbench':>14}{'peer':>14}  target")
    for score in scores:
        target = score.target if score.passed else f"{score.target}: missed"
        line = f"{score.description:66}{score.value:>14}{score.peer_value:>14}  {target}"
        print(line.rstrip(), flush=True)
        all_passed &= score.passed
    return all_passed
