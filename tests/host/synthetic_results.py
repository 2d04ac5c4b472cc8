# SPDX-License-Identifier: GPL-2.0-or-later
"""Result files with known contents, for the commands that read them."""

import json
import statistics

SPREAD = (0.995, 1.004, 0.998, 1.005, 0.999, 1.001)


def make_estimate(samples):
    low, high = (min(samples), max(samples)) if len(samples) > 1 else (None, None)
    return {"median": statistics.median(samples), "low": low, "high": high}


def make_row(cost=1000, spread=SPREAD, algorithm="hmac(sha256)", **members):
    """A row of macctl run in which an operation takes about `cost` ns."""
    samples = [cost * factor for factor in spread]
    return {
        "algorithm": algorithm,
        "requested": algorithm,
        "driver": f"{algorithm}-fast",
        "default_driver": f"{algorithm}-fast",
        "priority": 300,
        "operation": "tag",
        "size_bytes": 2048,
        "sessions": 1,
        "depth": 1,
        "conditions": {},
        "key_bytes": 32,
        "tag_bytes": 32,
        "status": "ok",
        "cycle_source": "tsc",
        "metrics": {"cpu_ns": make_estimate(samples), "wall_ns": make_estimate(samples)},
        "samples": {"cpu_ns": samples, "wall_ns": list(samples)},
        "latency": {"p99_ns": cost * 1.1},
    } | members


def make_probed_row(cycles=3000, cost=1000, mean_cycles=None, probes=None, **members):
    """A row with core_cycles, which are null for `cycles=None`."""
    defaults = {"runs": 6, "frequency_khz": 3e6, "contended_share": 0, "floor": 0.85}
    row = make_row(cost, probes=defaults | (probes or {}), **members)
    for name, value in (("core_cycles", cycles), ("mean_core_cycles", mean_cycles or cycles)):
        row["metrics"][name] = value and make_estimate([value * factor for factor in SPREAD])
    return row


def save_result(path, rows, **environment):
    defaults = {"platform": "native", "kernel": "6.12", "cpu": "Some CPU", "cpus_online": 2}
    path.write_text(
        json.dumps({"schema": 1, "environment": defaults | environment, "results": rows})
    )
    return path
