# SPDX-License-Identifier: GPL-2.0-or-later
"""Synthetic result files in macctl's format, one for each kind of figure."""

import itertools


def make_estimate(value, spread=0.01):
    return {"median": value, "low": value * (1 - spread), "high": value * (1 + spread)}


def make_row(driver="a-generic", size=2048, ns=1000.0, *, sessions=1, spread=0.01, **members):
    """Every metric has a distinct value, so that a test detects a figure of the wrong one."""
    wall = ns / min(sessions, 2)
    metrics = {
        "cpu_ns": ns, "wall_ns": wall, "system_ns": ns * 1.5, "hardirq_ns": ns * 0.3,
        "softirq_ns": ns * 0.15, "helper_ns": ns * 0.05, "ops_per_s": 1e9 / wall,
        "bytes_per_s": size * 1e9 / wall, "absolute_task_ns": ns * 0.9,
        "apparent_task_ns": wall * 0.95, "absolute_task_cycles": ns * 2.7,
        "absolute_effective_cycles": ns * 3, "apparent_task_cycles": wall * 2.85,
        "apparent_effective_cycles": wall * 3,
    }  # fmt: skip
    if size:
        metrics |= {"cycles_per_byte": ns * 3 / size, "cpu_ns_per_byte": ns / size}
    metrics |= members.pop("metrics", {})
    algorithm = driver.split("-")[0]
    return {
        "algorithm": algorithm, "driver": driver, "default_driver": f"{algorithm}-generic",
        "operation": "tag" if size else "key", "size_bytes": size, "sessions": sessions, "depth": 1,
        "conditions": {}, "status": "ok", "offload": False, "cycle_source": "tsc",
        "metrics": {name: make_estimate(value, spread) for name, value in metrics.items()},
        "latency": {
            "p50_ns": ns, "p99_ns": 2 * ns, "timed_calls": 1000,
            "histogram": {"ns": [ns, 2 * ns, 8 * ns], "count": [900, 99, 1]},
        },
    } | members  # fmt: skip


def make_document(rows, platform="native", **members):
    environment = {"platform": platform, "kernel": "6.12", "cpu": "Test CPU", "cpus_online": 2}
    environment["hz"] = 250
    return {"schema": 1, "environment": environment, "results": list(rows)} | members


def store_ranking(rows, group=0, tied=False, metric="wall_ns"):
    """Give the rows of one group the member `ranking`, in the order given."""

    def get_standing(row, ranked, prefix):
        relative = row["metrics"][metric]["median"] / ranked[0]["metrics"][metric]["median"]
        return {
            f"{prefix}rank": ranked.index(row) + 1,
            f"{prefix}relative": relative,
            f"{prefix}tied": tied or row is ranked[0],
        }

    for row in rows:
        drivers = [other for other in rows if other["algorithm"] == row["algorithm"]]
        row["ranking"] = {
            "group": group, "metric": metric, "algorithm_best": drivers[0]["driver"],
            "cpu_metric": "system_ns" if row["offload"] else "cpu_ns",
            **get_standing(row, rows, ""), **get_standing(row, drivers, "algorithm_"),
        }  # fmt: skip
    return rows


def make_ranked_sweep(platform="native", tied=False, **members):
    document = make_size_sweep(platform, **members)
    generic, simd = document["results"][:3], document["results"][3:]
    for group, rows in enumerate(zip(generic, simd, strict=True)):
        store_ranking(rows[::-1] if group else rows, group, tied)
    return document


def make_survey(spread=0.01):
    """SIMD makes a 4 times as fast, and b 10 times; without it b has another driver."""
    rows = [
        make_row(
            driver, size, ns_per_byte * size, spread=spread, requested=driver[0],
            implementation=implementation,
            conditions={"no_simd": "yes"} if implementation == "portable" else {},
        )
        for driver, implementation, ns_per_byte in (
            ("a-lib", "sha_ni", 0.5), ("a-lib", "portable", 2),
            ("b-vaes", "vaes_avx512", 0.1), ("b-generic", "portable", 1),
        )
        for size in (64, 1420, 16384)
    ]  # fmt: skip
    document = make_document(rows, "uml")
    document["environment"]["uml_simd"] = True
    return document


def make_size_sweep(platform="native", **members):
    """The default driver wins at 64 B, and the other from 1 KiB."""
    costs = {"a-generic": (100, 4), "a-simd": (1000, 1)}
    rows = (
        make_row(driver, size, fixed + per_byte * size, **members)
        for driver, (fixed, per_byte) in costs.items()
        for size in (64, 1024, 16384)
    )
    return make_document(rows, platform)


def make_load_sweep():
    engine = [make_row("a-engine", ns=9000 / n, depth=n, offload=True) for n in (1, 4, 16)]
    scaling = [make_row(sessions=n) for n in (1, 2, 8)]
    paced = [make_row("b-generic", conditions={"rate": rate}) for rate in ("1000", "50000")]
    trials = [{"sessions": n, "p99_ns": 1000 * n, "passed": n < 8} for n in (1, 2, 4, 8)]
    capacity = {"sessions": 4, "limited_by": "latency", "trials": trials}
    budget = make_row(
        "c-generic", conditions={"rate": "100", "p99_budget": "5000"}, capacity=capacity
    )
    budget["metrics"]["capacity_sessions"] = make_estimate(4, spread=0)
    return make_document([*engine, *scaling, *paced, budget])


def make_resource_sweep(spread=0.01):
    rows = []
    for freq, khz, percent in (("max", 2400000, 0), ("min", 800000, 200)):
        state = {"conditions": {"freq": freq}, "observed": {"frequency_khz": khz}}
        rows.append(make_row(ns=1000 + 10 * percent, sessions=4, spread=spread, **state))
        if percent:
            rows[-1]["degradation"] = {"apparent_percent": percent, "absolute_percent": 190}
            rows[-1]["metrics"]["cpu_ns"] = make_estimate(2900, spread)
    placements = ({"cpus": "0"}, {"unbound": "yes"})
    rows += [make_row("b-generic", sessions=4, conditions=placement) for placement in placements]
    rows += [make_row("c-generic", conditions={"segments": count}) for count in ("1", "8")]
    return make_document(rows)


def make_traced_result():
    sched = {
        "wall_ns": 1000, "run_ns": 600, "switches": 9, "migrations": 7,
        "switch_cost_ns": 3.3, "migration_cost_ns": 1.7,
        "breakdown": {
            "crypto_ns": 558, "switching_ns": 30, "migration_ns": 12, "background_ns": 410,
            "unaccounted_ns": -10,
        },
        "migration_matrix": [{"from": 0, "to": 1, "count": 5}, {"from": 1, "to": 0, "count": 2}],
        "wait": {"histogram": {"ns": [100, 900], "count": [8, 1]}},
        "other_tasks": [{"name": "burner", "cpu_ns": 410}],
    }  # fmt: skip
    metrics = {
        "switch_share": 0.05, "migration_share": 0.02, "cold_cache_share": 0.03, "switch_ns": 900,
        "switch_cold_ns": 300, "migration_ns": 1500, "migration_cold_ns": 700,
    }  # fmt: skip
    return make_document([make_row(sessions=3, sched=sched, metrics=metrics)])


def make_stream_result():
    return make_document(
        make_row(driver, 16384, ns, operation="encrypt", conditions={"volume": str(volume)},
            metrics={"time_s": volume / 16384 * ns / 1e9})
        for driver, ns in (("eax-a", 16384.0), ("eaxb-b", 65536.0))
        for volume in (5799936, 52126418)
    )  # fmt: skip


def make_net_row(protocol, size, added, driver="a-generic", **conditions):
    metrics = {
        "added_cpu_ns": added, "plain_cpu_ns": 2000, "latency_ns": 2500 + added, "jitter_ns": 90,
        "plain_latency_ns": 2500, "plain_jitter_ns": 80, "plain_bytes_per_s": size * 5e5,
    }  # fmt: skip
    if protocol != "udp":
        metrics |= {"crypto_ns": 0.75 * added, "protocol_ns": 0.25 * added}
    conditions["protocol"] = protocol
    return make_row(
        driver, size, 2000 + added, operation=protocol, conditions=conditions, metrics=metrics
    )


def make_net_result():
    return make_document([
        make_net_row("udp", 64, 500), make_net_row("udp", 1024, 3000),
        make_net_row("udp", 64, 900, rekey_every="1"), make_net_row("esp", 1400, 5000),
        make_net_row("udp", 1024, 4000, tag_size="64", widen="packetization"),
        make_net_row("udp", 1024, 6000, tag_size="64", widen="salting"),
    ])  # fmt: skip


def make_tls_result():
    levels = {"normal": 4e6, "low": 1e6}
    rows = [
        {
            "key_exchange": exchange, "level": level, "role": role, "conditions": {"tls": "1.2"},
            "status": "ok", "metrics": {"cpu_ns": make_estimate(ns * weight)},
            "parts": {"cpu_ns": {"overhead": 1e5, "authentication": ns * weight - 1e5}},
        }
        for exchange in ("RSA", "ECDHE-RSA")
        for level, ns in levels.items()
        for role, weight in (("client", 1), ("server", 3))
    ]  # fmt: skip
    operations = [
        {"tls": "1.2", "level": level, "algorithm": name, "operation": "total", "cost": ns}
        for level, ns in levels.items()
        for name in ("RSA", "ECDSA", "DH", "ECDH")
    ]
    cheapest = {"needs": [], "level": "low", "role": "client", "key_exchange": "RSA", "tls": "1.2"}
    fit = {"cipher": "AES-128-GCM", "source": "kernel", "notes": ["the rate never settled"]}
    for cell in rows:
        cell["connection"] = {"send": {"cipher": fit["cipher"], "break_even_bytes": 5000}}
    summary = {
        "library": "Some TLS 1.0", "cost_metric": "cpu_ns", "operations": operations,
        "records": [fit], "cheapest": [cheapest | {"cost": 1e6, "candidates": 2}],
    }  # fmt: skip
    return make_document(rows, tls=summary)


def make_comparison():
    changes = [
        {
            "name": name, "verdict": verdict, "text": verdict, "regression": verdict == "slower",
            "metric": "cpu_ns", "old": make_estimate(1000),
            "new": make_estimate(1000 + 10 * percent),
            "change_percent": {"median": percent, "low": percent - 1, "high": percent + 1},
        }
        for name, verdict, percent in (("a tag", "faster", -30), ("b tag", "slower", 6))
    ]  # fmt: skip
    changes.append({"name": "c tag", "verdict": "missing", "text": "missing", "regression": True})
    outcome = {
        "old": {"file": "old.json"}, "new": {"file": "new.json"}, "threshold_percent": 2,
        "regression": True, "summary": "2 regressions.", "differences": [{"text": "The kernel"}],
    }  # fmt: skip
    return make_document([], comparison=outcome, changes=changes)


def make_advice():
    result = make_size_sweep()
    rankings = [
        {
            "size": str(size), "size_bytes": size,
            "entries": [
                {"choice": cell["driver"], "cost": cell["metrics"]["wall_ns"]}
                for cell in result["results"] if cell["size_bytes"] == size
            ],
        }
        for size in (64, 1024, 16384)
    ]  # fmt: skip
    names = ["a-generic", "a-simd"]
    scenario = {
        "name": "tag", "rankings": rankings,
        "choices": [{"name": name, "default": name == names[0]} for name in names],
        "crossovers": [{"choices": names, "size_bytes": make_estimate(300), "text": "at 300 B"}],
    }  # fmt: skip
    findings = ["a-simd wins above 300 B."]
    return result | {
        "advice": {"cost": "wall ns/op", "findings": findings, "scenarios": [scenario]}
    }


def make_large_sweep(driver_count=25):
    """400 cells for each driver, along every axis that has figures of its own."""
    rows = []
    for number, size, sessions, depth, freq in itertools.product(
        range(driver_count), (16 << step for step in range(10)), (1, 2, 4, 8, 16), (1, 2, 4, 8),
        ("min", "max"),
    ):  # fmt: skip
        ns = 100 + (number + 1) * size
        cell = make_row(f"a{number // 5}-{number}", size, ns, sessions=sessions, depth=depth)
        cell["conditions"] = {"freq": freq}
        cell["latency"]["histogram"] = {
            "ns": [ns + step * ns // 32 for step in range(100)],
            "count": [10000 // (step + 1) ** 2 for step in range(100)],
        }
        if freq == "min":
            cell["degradation"] = {"apparent_percent": 100 + number, "absolute_percent": 99}
        rows.append(cell)
    return make_document(rows)


FACTORIES = (
    make_ranked_sweep, make_survey, make_load_sweep, make_resource_sweep, make_traced_result,
    make_stream_result, make_net_result, make_tls_result, make_comparison, make_advice,
)  # fmt: skip
