# SPDX-License-Identifier: GPL-2.0-or-later
"""macctl compare, on results whose differences are known."""

import json
import math
import random

import pytest
from synthetic_results import SPREAD, make_estimate, make_probed_row, make_row, save_result


@pytest.fixture
def run_compare(macctl, tmp_path):
    def run(old, new, *options, old_environment=None, new_environment=None):
        return macctl(
            "compare",
            save_result(tmp_path / "old.json", old, **(old_environment or {})),
            save_result(tmp_path / "new.json", new, **(new_environment or {})),
            *options,
        )

    return run


@pytest.fixture
def get_changes(run_compare):
    def run(old, new, *options, **environments):
        process = run_compare(old, new, "--json", "-", *options, **environments)
        actual = json.loads(process.stdout)["changes"]
        assert process.returncode == any(change["regression"] for change in actual)
        return actual

    return run


def get_verdicts(entries):
    return [change["verdict"] for change in entries]


def add_metric(row, name, median, spread=SPREAD):
    row["metrics"][name] = make_estimate([median * factor for factor in spread])
    return row


@pytest.mark.parametrize(
    ("cost", "options", "status", "expected"),
    [
        (1000, [], 0, "no significant change"),
        (1025, [], 0, "no significant change"),
        (1050, [], 1, "+5.0%  +3.3 to +6.7%  slower"),
        (950, [], 0, "faster"),
        (1050, ["--threshold", "10 %"], 0, "no significant change"),
        (1020, ["--threshold", "1"], 1, "slower"),
    ],
)
def test_a_change_counts_beyond_the_threshold(run_compare, cost, options, status, expected):
    process = run_compare([make_row()], [make_row(cost)], *options)
    assert (process.returncode, process.stderr) == (status, "")
    assert expected in process.stdout


def test_one_regression_is_detected_in_a_large_sweep_of_six_iterations(get_changes):
    rng = random.Random(1)

    def make_sweep(slow_size):
        return [
            make_row(
                (1050 if size == slow_size else 1000) * rng.uniform(0.99, 1.01),
                [rng.gauss(1, 0.003) for _ in range(6)],
                size_bytes=size,
            )
            for size in range(2000)
        ]

    actual = get_changes(make_sweep(None), make_sweep(1234))
    assert [c["cell"]["size_bytes"] for c in actual if c["verdict"] != "unchanged"] == [1234]


def test_multiple_testing_correction_makes_a_marginal_change_inconclusive(get_changes):
    spread = (0.95, 0.97, 0.99, 1.01, 1.03, 1.05)
    old, new = [make_row(1000, spread)], [make_row(1090, spread)]
    others = [make_row(size_bytes=size) for size in range(100)]
    assert get_verdicts(get_changes(old, new)) == ["slower"]
    assert get_changes(old + others, new + others)[0]["text"] == "too noisy to tell"


@pytest.mark.parametrize(("spread", "cost"), [([1], 1000), ([1], 2000), ([0.95, 1.05], 1000)])
def test_too_few_samples_are_inconclusive(run_compare, spread, cost):
    process = run_compare([make_row(1000, spread)], [make_row(cost, spread)])
    assert process.returncode == 0
    assert "too few samples to tell" in process.stdout
    assert "no significant change" not in process.stdout
    assert "No regression" not in process.stdout


def test_instruction_counts_need_no_repeats(get_changes):
    icount = {"platform": "icount"}
    (actual,) = get_changes(
        [make_row(1000, [1])], [make_row(1050, [1])], old_environment=icount, new_environment=icount
    )
    assert (actual["verdict"], actual["method"]) == ("slower", "counts")


@pytest.mark.parametrize("samples", [make_row()["samples"], {}, {"cpu_ns": [None, -1]}])
def test_stored_intervals_replace_stale_or_absent_samples(get_changes, samples):
    (actual,) = get_changes([make_row()], [make_row(1050, samples=samples)])
    assert (actual["verdict"], actual["method"]) == ("slower", "intervals")
    assert get_verdicts(get_changes([make_row()], [make_row(1001, samples=samples)])) == [
        "unchanged"
    ]


@pytest.mark.parametrize("metric", ["cpu_ns", "wall_ns"])
def test_an_edited_median_overrides_its_samples(get_changes, metric):
    new = make_row()
    new["metrics"][metric]["median"] *= 1.05
    (actual,) = get_changes([make_row()], [new])
    assert (actual["verdict"], actual["metric"]) == ("slower", metric)
    assert 3 < actual["change_percent"]["low"] < 5 < actual["change_percent"]["high"] < 7


def test_missing_and_failed_cells_are_regressions(get_changes):
    def make_rows(*statuses):
        return [make_row(size_bytes=i, status=s) for i, s in enumerate(statuses) if s]

    actual = get_changes(
        make_rows("ok", "ok", "error", None, "hung", "unavailable"),
        make_rows(None, "wrong-output", "ok", "ok", "hung", "unavailable"),
    )
    assert get_verdicts(actual) == ["missing", "failed", "fixed", "failed", "inconclusive", "added"]
    assert [c["regression"] for c in actual] == [True, True, False, True, False, False]


@pytest.mark.parametrize(
    ("old_status", "new_status", "expected"),
    [
        ("ok", "too-short", "inconclusive"),
        ("too-short", "ok", "inconclusive"),
        ("too-short", "wrong-output", "failed"),
    ],
)
def test_an_empty_window_is_inconclusive(get_changes, old_status, new_status, expected):
    (actual,) = get_changes([make_row(status=old_status)], [make_row(status=new_status)])
    assert (actual["verdict"], actual["regression"]) == (expected, expected == "failed")


def test_an_empty_window_does_not_mask_a_failure(macctl, save_boots, get_changes):
    old = save_boots("old", [[make_row()]] * 3)
    new = save_boots("new", [[make_row(status=s)] for s in ("too-short", "wrong-output", "ok")])
    process = macctl("compare", old, new, "--json", "-")
    assert get_verdicts(json.loads(process.stdout)["changes"]) == ["failed"]
    problem = {"code": "rejected", "text": "the receiver rejected packets"}
    rejected = make_row(status="too-short", workflow={"problems": [problem]})
    assert get_verdicts(get_changes([make_row()], [rejected])) == ["failed"]


@pytest.mark.parametrize(
    ("key_bytes", "expected"), [(16, ["unchanged"]), (32, ["missing", "added"])]
)
def test_an_explicit_key_size_matches_an_equal_default(get_changes, key_bytes, expected):
    old = make_row(key_bytes=16, conditions={"key_size": "16"})
    assert get_verdicts(get_changes([old], [make_row(key_bytes=key_bytes)])) == expected


def test_a_generic_name_follows_the_default_driver(run_compare):
    process = run_compare([make_row(driver="aesni")], [make_row(4000, driver="generic")])
    assert process.returncode == 1
    assert "slower; driver changed" in process.stdout
    assert "hmac(sha256): driver changed: aesni -> generic" in process.stdout


def test_named_drivers_match_only_themselves(get_changes):
    def make_driver_row(driver, cost):
        return make_row(cost, driver=driver, requested=driver)

    actual = get_changes(
        [
            make_driver_row("aesni", 100),
            make_driver_row("generic", 400),
            make_driver_row("ti", 900),
        ],
        [make_driver_row("ti", 900), make_driver_row("vaes", 50), make_driver_row("generic", 400)],
    )
    assert get_verdicts(actual) == ["missing", "unchanged", "unchanged", "added"]
    assert get_verdicts(
        get_changes([make_row(driver="ti")], [make_driver_row("x", 5), make_driver_row("ti", 1000)])
    ) == [
        "unchanged",
        "added",
    ]


def test_conditions_identify_a_cell_and_labels_do_not(get_changes):
    old = make_row(conditions={"cpus": "0", "freq": "min"}, label="a")
    same = make_row(conditions={"freq": "min", "cpus": "0"}, label="b", size_bytes=2048.0)
    assert get_verdicts(get_changes([old], [same])) == ["unchanged"]
    for other in ({"conditions": {"cpus": "0"}}, {"sessions": 2}, {"depth": 2}):
        assert get_verdicts(get_changes([old], [old | other])) == ["missing", "added"]


@pytest.mark.parametrize("metric", ["wall_ns", "cpu_ns", "system_ns"])
def test_an_accelerator_is_judged_by_wall_and_cpu_time(get_changes, metric):
    old = add_metric(make_row(offload=True), "system_ns", 3000)
    new = add_metric(add_metric(make_row(offload=True), "system_ns", 3000), metric, 146_000)
    (actual,) = get_changes([old], [new])
    assert (actual["verdict"], actual["metric"]) == ("slower", metric)


def test_a_falling_rate_is_slower(get_changes):
    old, new = (make_row(metrics={"ops_per_s": make_estimate([n, n + 1])}) for n in (1000, 900))
    assert get_verdicts(get_changes([old], [new], "--metric", "ops_per_s")) == ["slower"]


def test_net_rows_are_judged_by_added_cpu_ns(get_changes):
    def make_esp_row(added):
        row = make_row(50000, operation="esp", conditions={"protocol": "esp"})
        row["metrics"]["added_cpu_ns"] = make_estimate([added, added + 10])
        return row

    (actual,) = get_changes([make_esp_row(1000)], [make_esp_row(1200)])
    assert (actual["verdict"], actual["metric"]) == ("slower", "added_cpu_ns")
    assert get_verdicts(get_changes([make_esp_row(-20)], [make_esp_row(20)])) == ["unchanged"]
    assert get_verdicts(get_changes([make_esp_row(-20)], [make_esp_row(1400)])) == ["slower"]


@pytest.mark.parametrize(
    ("old_window", "new_window", "verdicts"),
    [
        (None, 128, ["inconclusive"]),
        (None, 0, ["slower"]),
        (0, 128, ["added", "missing"]),
    ],
)
def test_sas_of_earlier_releases_have_no_replay_window(
    get_changes, old_window, new_window, verdicts
):
    def make_esp_row(ns, window):
        """`window` is None for a release that did not record its SAs."""
        conditions = {"protocol": "esp"} | ({"replay_window": str(window)} if window else {})
        net = {} if window is None else {"sa": {"count": 1, "replay_window": window}}
        return make_row(ns, operation="esp", conditions=conditions, net=net)

    changes = get_changes([make_esp_row(1000, old_window)], [make_esp_row(2000, new_window)])
    assert sorted(get_verdicts(changes)) == verdicts
    assert ("--replay-window 0" in changes[0]["text"]) == (verdicts == ["inconclusive"])


def test_tls_rows_match_by_key_exchange_level_and_role(get_changes):
    def make_tls_row(role, cycles):
        return {
            "key_exchange": "ECDHE-RSA",
            "level": "normal",
            "role": role,
            "conditions": {"tls": "1.2", "meter": "callgrind"},
            "status": "ok",
            "metrics": {"cpu_ns": None, "estimated_cycles": make_estimate([cycles])},
        }

    actual = get_changes(
        [make_tls_row("client", 100), make_tls_row("server", 500)],
        [make_tls_row("server", 600), make_tls_row("client", 100)],
    )
    assert get_verdicts(actual) == ["unchanged", "slower"]
    assert actual[1]["name"] == "ECDHE-RSA normal server meter=callgrind tls=1.2"


def test_environment_differences_are_listed(run_compare):
    text = run_compare(
        [make_row(observed={"frequency_khz": 3e6})],
        [make_row(observed={"frequency_khz": 8e5})],
        old_environment={"debug_options": [], "preemption": "none"},
        new_environment={"debug_options": ["KASAN"], "preemption": "full", "cpu": "Another"},
    ).stdout
    for expected in ("3000 MHz -> 800 MHz", "-> KASAN", "none -> full", "Some CPU -> Another"):
        assert expected in text


@pytest.mark.parametrize(
    ("new", "new_environment", "options", "cause"),
    [
        (make_row(), {"platform": "uml"}, [], "unlike platforms: native against uml"),
        (make_row(cycle_source="instructions"), {}, [], "unlike units"),
        (make_row(), {}, ["--metric", "cpu_nss"], "did you mean"),
        (make_row(), {}, ["--metric", ","], "the list is empty"),
        (make_row(), {}, ["--threshold", "-1"], "threshold"),
        (make_row(), {}, ["--ktap", "--json", "-"], "need stdout"),
        (make_row(), {}, ["third.json"], "two result files"),
    ],
)
def test_incomparable_results_and_invalid_options_are_rejected(
    run_compare, new, new_environment, options, cause
):
    process = run_compare([make_row()], [new], *options, new_environment=new_environment)
    assert (process.returncode, process.stdout) == (2, "")
    assert cause in process.stderr


def test_cycles_from_two_sources_are_rejected(run_compare):
    metrics = {"cycles_per_byte": make_estimate([1, 2])}
    old, new = (make_row(metrics=metrics, cycle_source=source) for source in ("pmu", "tsc"))
    process = run_compare([old], [new], "--metric", "cycles_per_byte")
    assert process.returncode == 2
    assert "pmu against tsc" in process.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ('{"schema": 1, "results": [{"alg', "truncated"),
        ("testing speed of hmac(md5)", "not JSON"),
        ('{"fio version": "3.33"}', "not a macbench result"),
        ('{"schema": 2, "environment": {}, "results": []}', "newer than this macctl"),
    ],
)
def test_the_error_names_an_invalid_file_and_the_cause(macctl, tmp_path, text, cause):
    valid, invalid = save_result(tmp_path / "good.json", [make_row()]), tmp_path / "bad.json"
    invalid.write_text(text)
    for arguments in (
        ("compare", valid, invalid),
        ("compare", invalid, valid),
        ("advise", "--from", invalid),
    ):
        process = macctl(*arguments)
        assert (process.returncode, process.stdout) == (2, "")
        assert cause in process.stderr
        assert "bad.json" in process.stderr


def test_an_empty_baseline_is_rejected(run_compare):
    process = run_compare([], [make_row()])
    assert process.returncode == 2
    assert "holds no results" in process.stderr


def test_an_input_is_not_overwritten(macctl, tmp_path):
    path = save_result(tmp_path / "result.json", [make_row()])
    original = path.read_text()
    assert macctl("compare", path, path, "--json", path).returncode == 2
    assert macctl("advise", "--from", path, "--csv", path).returncode == 2
    assert path.read_text() == original


def test_ktap_has_a_case_for_each_cell_and_escapes_labels(run_compare):
    label = "x # SKIP\nok 9 \x1b[2J%s"
    old = [
        make_row(size_bytes=1, label=label),
        make_row(size_bytes=2),
        make_row(1000, [1], size_bytes=3),
    ]
    process = run_compare(old, [make_row(2000, size_bytes=1), *old[1:]], "--ktap")
    assert process.returncode == 1
    assert [line for line in process.stdout.splitlines() if not line.startswith("#")] == [
        "KTAP version 1",
        "1..3",
        "not ok 1 hmac(sha256) tag size=1 [x _ SKIP ok 9  [2J%s]",
        "ok 2 hmac(sha256) tag size=2",
        "ok 3 hmac(sha256) tag size=3 # SKIP too few samples to tell",
    ]


def test_benchstat_gets_a_line_for_each_iteration(macctl, tmp_path):
    rows = [make_row(100, [1, 2], conditions={"cpus": "0-3"}), make_row(status="hung")]
    name = "BenchmarkMac/hmac(sha256)/tag/size=2048/cpus=0_3"
    assert macctl("compare", "--benchstat", save_result(tmp_path / "r.json", rows)).stdout == (
        f"platform: native\n{name} 1 100 ns/op\n{name} 1 200 ns/op\n"
        f"{name} 1 100 cpu-ns/op\n{name} 1 200 cpu-ns/op\n"
    )


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (400, 300, "slower"),
        (400, 500, "faster"),
        (10, 0, "slower"),
        (0, 10, "faster"),
        (0, 0, "unchanged"),
    ],
)
def test_a_capacity_is_judged_by_capacity_sessions(get_changes, old, new, expected):
    def make_capacity_row(count):
        row = make_row(sessions=max(count, 1), conditions={"rate": "100", "p99_budget": "1000000"})
        return add_metric(row, "capacity_sessions", count, [1, 1])

    assert get_verdicts(get_changes([make_capacity_row(old)], [make_capacity_row(new)])) == [
        expected
    ]


def test_a_paced_cell_is_judged_by_p99_ns(get_changes):
    def make_paced_row(p99):
        row = make_row() | {"conditions": {"rate": "100"}}
        row["metrics"]["p99_ns"] = {"median": p99, "low": 0.98 * p99, "high": 1.02 * p99}
        return row

    assert get_verdicts(get_changes([make_paced_row(1e4)], [make_paced_row(1e6)])) == ["slower"]


@pytest.mark.parametrize("options", [[], ["--metric", "dropped_share"]])
@pytest.mark.parametrize(
    ("old", "new", "expected"), [(0, 0.37, "slower"), (0.37, 0, "faster"), (0, 0, "unchanged")]
)
def test_a_change_from_or_to_zero_is_judged(get_changes, options, old, new, expected):
    rows = [[add_metric(make_row(), "dropped_share", share)] for share in (old, new)]
    assert get_verdicts(get_changes(*rows, *options)) == [expected]


def test_a_change_from_zero_is_printed_as_a_difference(run_compare, get_changes):
    rows = [[add_metric(make_row(), "dropped_share", share)] for share in (0, 0.37)]
    assert "+0.370  +0.368 to +0.372  slower" in run_compare(*rows).stdout
    (actual,) = get_changes(*rows)
    assert actual["change_percent"] is None
    assert actual["difference"]["median"] == pytest.approx(0.37)


@pytest.mark.parametrize("cost", [1000, 4930])
def test_an_interrupted_cell_is_missing(get_changes, cost):
    workflow = {"finished": False, "problems": [{"code": "interrupted", "text": "interrupted"}]}
    (actual,) = get_changes([make_row()], [make_row(cost, [1], workflow=workflow)])
    assert (actual["verdict"], actual["regression"]) == ("missing", True)


def test_a_cell_with_rejected_packets_has_failed(get_changes):
    workflow = {"finished": True, "problems": [{"code": "rejected", "text": "3 packets"}]}
    assert get_verdicts(get_changes([make_row()], [make_row(workflow=workflow)])) == ["failed"]
    assert get_verdicts(get_changes([make_row(workflow=workflow)], [make_row()])) == ["fixed"]


@pytest.mark.parametrize(
    ("metric", "options"), [("p99_ns", []), ("system_ns", ["--metric", "cpu_ns,system_ns"])]
)
def test_a_metric_that_the_new_row_lacks_is_missing(get_changes, metric, options):
    (actual,) = get_changes([add_metric(make_row(), metric, 5000)], [make_row()], *options)
    assert actual["verdict"] == "missing"
    assert metric in actual["text"]


def test_an_improvement_does_not_hide_a_possible_regression(get_changes):
    new = add_metric(make_row(500), "cpu_ns", 3000, [0.2, 1, 2])
    assert get_verdicts(get_changes([make_row()], [new])) == ["inconclusive"]


@pytest.mark.parametrize("has_samples", [True, False])
def test_every_verdict_agrees_with_its_interval(get_changes, has_samples):
    rng = random.Random(2)

    def make_noisy_row(size, cost):
        deviation = rng.choice([0.002, 0.02, 0.2])
        spread = [rng.lognormvariate(0, deviation) for _ in range(rng.choice([2, 3, 6, 9, 30]))]
        return make_row(cost, spread, size_bytes=size, **({} if has_samples else {"samples": {}}))

    old = [make_noisy_row(size, 1000) for size in range(400)]
    new = [make_noisy_row(size, 1000 * rng.lognormvariate(0, 0.1)) for size in range(400)]
    actual = get_changes(old, new)
    assert set(get_verdicts(actual)) == {"slower", "faster", "unchanged", "inconclusive"}
    for change in actual:
        percent = change["change_percent"]
        low = -math.inf if percent["low"] is None else percent["low"]
        high = math.inf if percent["high"] is None else percent["high"]
        assert low <= percent["median"] <= high
        assert (change["verdict"] == "slower") == (percent["median"] > 3 and low > 0)
        assert (change["verdict"] == "faster") == (percent["median"] < -300 / 103 and high < 0)
        if change["verdict"] in ("slower", "faster"):
            assert change["p_adjusted"] <= 0.05
        if change["verdict"] == "unchanged":
            assert -10 < low < high < 10


@pytest.fixture
def save_boots(tmp_path):
    def save(side, boots, **environment):
        """Each boot is a list of rows. Returns the directory of their files."""
        directory = tmp_path / side
        directory.mkdir()
        for index, rows in enumerate(boots):
            save_result(directory / f"boot{index}.json", rows, **environment)
        return directory

    return save


@pytest.mark.parametrize(
    ("old_costs", "new_costs", "expected"),
    [
        ([1000, 1004, 997], [1100, 1096, 1103], "slower"),
        ([1000, 1004, 997, 1001], [1002, 998, 1003, 999], "unchanged"),
        ([1000, 1200, 900], [1100, 950, 1250], "inconclusive"),
        ([1000], [1100, 1096, 1103], "inconclusive"),
    ],
)
def test_a_boot_is_one_sample(macctl, save_boots, old_costs, new_costs, expected):
    old = save_boots("old", [[make_row(cost)] for cost in old_costs])
    new = save_boots("new", [[make_row(cost)] for cost in new_costs])
    process = macctl("compare", old, new / "boot*.json", "--json", "-")
    actual = json.loads(process.stdout)
    assert get_verdicts(actual["changes"]) == [expected]
    assert actual["comparison"]["new"]["boot_count"] == len(new_costs)
    assert process.returncode == (expected == "slower")


@pytest.mark.parametrize("index", [0, 2])
@pytest.mark.parametrize(
    ("rows", "expected"), [([], "missing"), ([make_row(status="wrong-output")], "failed")]
)
def test_a_failure_in_one_boot_is_a_regression(macctl, save_boots, index, rows, expected):
    boots = [[make_row()]] * 3
    old = save_boots("old", boots)
    boots[index] = rows
    process = macctl("compare", old, save_boots("new", boots), "--json", "-")
    assert get_verdicts(json.loads(process.stdout)["changes"]) == [expected]


def test_invalid_sets_of_boots_are_rejected(macctl, save_boots):
    old, new = (save_boots(side, [[make_row()]] * 2) for side in ("old", "new"))
    save_result(new / "other.json", [make_row()], kernel="6.13")
    for arguments, cause in (
        ([new], "different kernels"),
        ([new / "x*.json"], "no result file matches"),
        ([old, "--json", old / "boot1.json"], "would overwrite"),
    ):
        process = macctl("compare", old, *arguments)
        assert (process.returncode, process.stdout) == (2, "")
        assert cause in process.stderr


def test_the_commit_format_fits_72_columns(run_compare):
    algorithm = "authencesn(hmac(sha512-generic),rfc3686(ctr(aes-generic)))"
    conditions = {"context": "softirq", "in_place": "yes"}
    old, new = (
        [make_row(cost, size_bytes=64), make_row(1e15, algorithm=algorithm, conditions=conditions)]
        for cost in (1000, 800)
    )
    process = run_compare(old, new, "--format", "commit")
    lines = process.stdout.splitlines()
    assert process.returncode == 0
    assert lines[:5] == [
        "Linux 6.12, Some CPU, 2 CPUs, platform native",
        "",
        "hmac(sha256) tag, cpu_ns:",
        "      size       old       new   change       95% interval",
        "      64 B      1000       800   -20.0%    -21.3 to -18.7% faster",
    ]
    assert max(map(len, lines)) <= 72


@pytest.mark.parametrize(
    ("new", "verdict", "metric"),
    [
        # Core cycles decide, whatever the machine does to the time.
        ({"cost": 1700, "probes": {"contended_share": 0.8}}, "unchanged", "core_cycles"),
        ({"cost": 1500, "probes": {"frequency_khz": 2e6}}, "unchanged", "core_cycles"),
        ({"cycles": 3150, "cost": 800}, "slower", "core_cycles"),
        ({"cycles": 2800, "cost": 1300, "probes": {"contended_share": 1}}, "faster", "core_cycles"),
        # One call in 1,000 is 100 times slower.
        ({"mean_cycles": 3297, "probes": {"contended_share": 0.8}}, "slower", "mean_core_cycles"),
        ({"cost": 1099}, "slower", "cpu_ns"),
        # Without comparable core cycles, only a change that contention cannot explain counts.
        (
            {"cycles": None, "cost": 1700, "probes": {"contended_share": 1}},
            "inconclusive",
            "cpu_ns",
        ),
        ({"cycles": None, "cost": 4000, "probes": {"contended_share": 1}}, "slower", "cpu_ns"),
        ({"cycles": 4500, "cost": 1500, "probes": {"floor": 1.01}}, "inconclusive", "cpu_ns"),
    ],
)
def test_probed_rows_are_judged_by_core_cycles(get_changes, new, verdict, metric):
    (actual,) = get_changes([make_probed_row()], [make_probed_row(**new)])
    assert (actual["verdict"], actual["metric"]) == (verdict, metric)


def test_two_percent_of_core_cycles_are_found_among_12_cells(get_changes):
    old = [make_probed_row(size_bytes=size) for size in range(12)]
    new = [make_probed_row(3060, size_bytes=0), *old[1:]]
    actual = get_changes(old, new, "--threshold", "1")
    assert get_verdicts(actual) == ["slower"] + ["unchanged"] * 11


@pytest.mark.parametrize("index", [0, 2])
@pytest.mark.parametrize("outlier", [{"cycles": 5000, "probes": {"floor": 1.01}}, {"cycles": None}])
def test_a_contended_boot_adds_no_core_cycles(macctl, save_boots, index, outlier):
    boots = [[make_probed_row(cycles)] for cycles in (3000, 3003, 2998, 3001)]
    old = save_boots("old", boots)
    boots.insert(index, [make_probed_row(**outlier)])
    process = macctl("compare", old, save_boots("new", boots), "--json", "-")
    (actual,) = json.loads(process.stdout)["changes"]
    assert (actual["verdict"], actual["metric"]) == ("unchanged", "core_cycles")
    assert actual["new"] == actual["old"]
