# SPDX-License-Identifier: GPL-2.0-or-later
"""Set a result of "macctl tls --level all" beside Gerasymchuk's, as Markdown."""

import argparse
import statistics
import sys
from pathlib import Path

from macbench.results import load_document

LEVELS = ("low", "normal", "high", "very-high")

# Estimated cycles, from Tables 6 and 7 of "Transport Layer Security Protocol for Internet of
# Things" by Illya Gerasymchuk.
PAPER_CYCLES = {
    "client": {
        "PSK": (1354543, 1353865, 1355005, 1354829),
        "RSA-PSK": (3536763, 4543238, 7293473, 18578392),
        "RSA": (3556430, 4558935, 7309587, 18608492),
        "ECDH-RSA": (28433250, 57412269, 93325335, 111532116),
        "ECDH-ECDSA": (83731926, 112585306, 148415289, 166815336),
        "ECDHE-PSK": (26819362, 55805138, 91713096, 109203285),
        "ECDHE-RSA": (28862986, 58608367, 96730901, 124773055),
        "ECDHE-ECDSA": (110524836, 168954007, 242501399, 280626510),
        "DHE-PSK": (22189619, 135442518, 950212732, 7181764421),
        "DHE-RSA": (24250886, 138197524, 955840114, 7196088947),
    },
    "server": {
        "PSK": (1380956, 1382849, 1381497, 1382002),
        "RSA-PSK": (22515609, 77368868, 317389619, 1694178055),
        "RSA": (22456180, 77260738, 317196961, 1694747500),
        "ECDH-RSA": (14534087, 29154666, 46480720, 55636527),
        "ECDH-ECDSA": (14521154, 29094320, 46390603, 55927921),
        "ECDHE-PSK": (26869449, 56020895, 91773474, 109500050),
        "ECDHE-RSA": (48164890, 132433386, 409652623, 1810563620),
        "ECDHE-ECDSA": (41984222, 86096716, 141506181, 169996896),
        "DHE-PSK": (22308029, 135535409, 950691653, 7181243788),
        "DHE-RSA": (43602094, 212251542, 1268235354, 8883866054),
    },
}

Costs = dict[tuple[str, str, str], float]


def compute_rank_correlation(measured: Costs, published: Costs) -> float:
    costs = [measured[cell] for cell in published]
    return statistics.correlation(costs, list(published.values()), method="ranked")


def print_table(role: str, measured: Costs, published: Costs) -> None:
    print(f"| {role.title()} | {' | '.join(LEVELS)} |\n|---{'|--:' * len(LEVELS)}|")
    for name in PAPER_CYCLES[role]:
        cells = [(role, name, level) for level in LEVELS]
        pairs = (f"{measured[cell] / 1e6:,.2f} ({published[cell] / 1e6:,.2f})" for cell in cells)
        print(f"| {name} | {' | '.join(pairs)} |")
    print()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path)
    result = load_document(parser.parse_args().result)
    metric = result.get_text("tls.cost_metric")
    rows = {
        (row.get_text("role"), row.get_text("key_exchange"), row.get_text("level")): row
        for row in result.get_nodes("results")
        if row.get_text("status") == "ok" and row.get_text("conditions.tls") == "1.2"
    }
    measured = {cell: row.get_number(f"metrics.{metric}.median") for cell, row in rows.items()}
    published: Costs = {
        (role, name, level): cost
        for role, table in PAPER_CYCLES.items()
        for name, costs in table.items()
        for level, cost in zip(LEVELS, costs, strict=True)
    }
    if missing := published.keys() - measured.keys():
        sys.exit(f"{len(missing)} of the paper's cells are missing: measure with --level all")

    library = result.get_text("tls.library")
    print(f"{library}, millions of {metric} (the paper's estimate in brackets)\n")
    for role in PAPER_CYCLES:
        print_table(role, measured, published)
    print(f"Spearman's rank correlation: {compute_rank_correlation(measured, published):.3f}")
    max_share = max(
        abs(row.get_number(f"parts.{metric}.unexplained_share")) for row in rows.values()
    )
    print(f"Largest gap between a handshake and the sum of its parts: {max_share:.1%}")
    return 0
