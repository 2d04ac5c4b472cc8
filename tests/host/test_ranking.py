# SPDX-License-Identifier: GPL-2.0-or-later
"""The rankings that macctl stores in rows. `advise --from` writes its input rows back."""

import json

import pytest
from synthetic_results import make_estimate, make_probed_row, make_row, save_result


@pytest.fixture
def get_rankings(macctl, tmp_path):
    def run(rows):
        path = save_result(tmp_path / "r.json", rows)
        process = macctl("advise", "--from", path, "--json", "-")
        return [row.get("ranking") for row in json.loads(process.stdout)["results"]]

    return run


def test_rows_are_ranked_in_their_group_and_algorithm(get_rankings):
    slow, fast, cmac, other_size = get_rankings(
        [
            make_row(4000, driver="slow"),
            make_row(1010, driver="fast"),
            make_row(1000, algorithm="cmac(aes)"),
            make_row(9000, driver="slow", size_bytes=64),
        ]
    )
    assert [(r["rank"], r["tied"]) for r in (cmac, fast, slow)] == [
        (1, True),
        (2, True),
        (3, False),
    ]
    assert (slow["metric"], slow["relative"]) == ("wall_ns", pytest.approx(4))
    assert (slow["algorithm_rank"], slow["algorithm_best"]) == (2, "fast")
    assert slow["group"] == cmac["group"] != other_size["group"]
    assert other_size["rank"] == 1


def test_calls_that_include_keying_are_ranked_separately(get_rankings):
    prekeyed, sha256, sha1 = get_rankings(
        [
            make_row(1000),
            make_row(3000, driver="lib:hmac_sha256_usingrawkey"),
            make_row(2000, algorithm="hmac(sha1)", driver="lib:hmac_sha1_usingrawkey"),
        ]
    )
    assert sha1["group"] == sha256["group"] != prekeyed["group"]
    assert (sha1["rank"], sha256["rank"], sha256["algorithm_rank"]) == (1, 2, 1)


def test_a_driver_that_failed_in_any_cell_has_no_rank(get_rankings):
    faulty, failed, correct = get_rankings(
        [
            make_row(10, driver="faulty"),
            make_row(driver="faulty", size_bytes=64, status="wrong-output"),
            make_row(),
        ]
    )
    assert "rank" not in faulty
    assert (failed, correct["rank"]) == (None, 1)


@pytest.mark.parametrize(
    ("members", "metric"),
    [
        ({"conditions": {"rate": "100"}, "offload": True}, "system_ns"),
        ({"conditions": {"protocol": "esp"}, "operation": "esp"}, "added_cpu_ns"),
    ],
)
def test_the_cost_metric_depends_on_the_workload(get_rankings, members, metric):
    rows = [make_row(cost, driver=str(cost), **members) for cost in (100, 200)]
    for row, cost in zip(rows, (9000, 3000), strict=True):
        row["metrics"][metric] = make_estimate([cost, cost + 1])
    assert [(r["metric"], r["rank"]) for r in get_rankings(rows)] == [(metric, 2), (metric, 1)]


def test_suites_of_a_protocol_are_ranked_together_by_both_directions(get_rankings):
    rows = [
        make_row(100, operation="esp", conditions={"protocol": "esp"} | conditions)
        for conditions in ({"key_size": "32"}, {"key_size": "16", "esn": "yes"})
    ]
    for row, cost in zip(rows, (9000, 3000), strict=True):
        row["metrics"]["tx_rx_cpu_ns"] = make_estimate([cost, cost + 1])
    actual = [(r["metric"], r["rank"], r["algorithm_rank"]) for r in get_rankings(rows)]
    assert actual == [("tx_rx_cpu_ns", 2, 1), ("tx_rx_cpu_ns", 1, 1)]


def test_core_cycles_rank_a_group_only_if_all_its_rows_have_them(get_rankings):
    rows = [make_probed_row(3000, 2000, driver="a"), make_probed_row(4500, 1500, driver="b")]
    actual = [(r["metric"], r["rank"]) for r in get_rankings(rows)]
    assert actual == [("core_cycles", 1), ("core_cycles", 2)]
    actual = [(r["metric"], r["rank"]) for r in get_rankings([*rows, make_row(offload=True)])]
    assert actual == [("wall_ns", 3), ("wall_ns", 2), ("wall_ns", 1)]
