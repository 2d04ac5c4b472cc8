# SPDX-License-Identifier: GPL-2.0-or-later
"""The command line of tools/bench/NAME.py."""

import argparse
import sys
from pathlib import Path

from macbench.guest.host import GuestError
from macbench.results import ResultError

from . import (
    commands,
    compare,
    cryptopp,
    kunit,
    macab,
    net,
    openssl,
    overhead,
    report,
    reproducibility,
    scale,
    tcrypt,
    tls,
    tls_paper,
    trace,
)
from .scoreboard import print_scores

# Each has PARTS, which maps the name of a part to the function that measures its scores.
_BENCHMARKS = {
    module.__name__.rpartition(".")[2]: module
    for module in (
        commands,
        compare,
        cryptopp,
        kunit,
        macab,
        net,
        openssl,
        overhead,
        report,
        reproducibility,
        scale,
        tcrypt,
        tls,
        trace,
    )
}


def _run_benchmark(name: str) -> int:
    module = _BENCHMARKS[name]
    parser = argparse.ArgumentParser(
        description=module.__doc__, epilog="The exit status is 1 if a target is missed."
    )
    parser.add_argument("part", nargs="*", choices=module.PARTS, help="default: all")
    parts = parser.parse_args().part or module.PARTS
    return int(not print_scores(score for part in parts for score in module.PARTS[part]()))


def main() -> int:
    name = Path(sys.argv[0]).stem
    try:
        if name == "tls_paper":
            return tls_paper.main()
        if name in _BENCHMARKS:
            return _run_benchmark(name)
    except (GuestError, ResultError) as error:
        sys.exit(f"{name}: {error}")
    sys.exit(f"{name}: run tools/bench/NAME.py, where NAME is one of {', '.join(_BENCHMARKS)}")
