# SPDX-License-Identifier: GPL-2.0-or-later
"""macctl advise, on results whose costs are known."""

import json

import pytest
from synthetic_results import make_estimate, make_probed_row, make_row, save_result

SIZES = (16, 64, 256, 1024, 4096, 16384)


def make_driver_rows(name, fixed, per_byte, algorithm="hmac(sha256)", **members):
    """A driver's rows. It is the default unless `default_driver` says otherwise."""
    members = {"driver": name, "default_driver": name} | members
    return [
        make_row(fixed + per_byte * size, algorithm=algorithm, size_bytes=size, **members)
        for size in SIZES
    ]


SOFTWARE = make_driver_rows("software", 500, 4)
ENGINE = make_driver_rows("engine", 9500, 1, default_driver="software", priority=1)


@pytest.fixture
def run_advise(macctl, tmp_path):
    def run(rows, *options, **environment):
        return macctl(
            "advise", "--from", save_result(tmp_path / "r.json", rows, **environment), *options
        )

    return run


@pytest.fixture
def get_advice(run_advise):
    def run(rows, *options, **environment):
        process = run_advise(rows, "--json", "-", *options, **environment)
        assert (process.returncode, process.stderr) == (0, "")
        return json.loads(process.stdout)["advice"]

    return run


def get_recommended(advice, scenario=0):
    return [ranking["recommended"] for ranking in advice["scenarios"][scenario]["rankings"]]


def test_crossover_and_fit_match_the_known_costs(get_advice):
    actual = get_advice(SOFTWARE + ENGINE)
    (scenario,) = actual["scenarios"]
    (crossover,) = scenario["crossovers"]
    size = crossover["size_bytes"]
    assert size["median"] == pytest.approx(3000)
    assert 2500 < size["low"] < 3000 < size["high"] < 3500
    assert (crossover["below"], crossover["above"]) == ("software", "engine")
    fits = {c["name"]: (c["fit"]["fixed_ns"], c["fit"]["ns_per_byte"]) for c in scenario["choices"]}
    assert fits == {"software": pytest.approx((500, 4)), "engine": pytest.approx((9500, 1))}
    assert get_recommended(actual) == ["software"] * 4 + ["engine"] * 2


def test_the_absence_of_a_crossover_is_reported(run_advise):
    text = run_advise(SOFTWARE + make_driver_rows("flat", 1e6, 0, default_driver="software")).stdout
    assert "flat overtaking software: never in this range (16 B to 16 KiB)" in text
    assert "from 16 B to 16 KiB, use hmac(sha256) with its default driver, software." in text


def test_an_accelerator_is_compared_with_other_algorithms(get_advice):
    engine = make_driver_rows("engine", 20000, 5, default_driver="software", offload=True)
    actual = get_advice(SOFTWARE + engine + make_driver_rows("cmac", 1000, 15, "cmac(aes)"))
    texts = [crossover["text"] for crossover in actual["scenarios"][0]["crossovers"]]
    assert any(text.startswith("engine overtakes cmac at 1900 B") for text in texts)


def test_a_priority_changes_only_for_a_driver_that_is_cheaper_at_every_required_size(get_advice):
    mixed = get_advice(SOFTWARE + ENGINE)
    assert mixed["priorities"] == []
    assert "Keep the priorities" in mixed["findings"][-1]
    (change,) = get_advice(SOFTWARE + ENGINE, "--size", "16K")["priorities"]
    assert (change["driver"], change["priority"], change["new_priority"]) == ("engine", 1, 301)


def test_a_tie_keeps_the_default(get_advice):
    actual = get_advice(SOFTWARE + make_driver_rows("twin", 495, 3.96, default_driver="software"))
    assert set(get_recommended(actual)) == {"software"}
    assert actual["priorities"] == []


def test_each_depth_is_a_separate_scenario(get_advice):
    queued = make_driver_rows("software", 500, 4, depth=16)
    queued += make_driver_rows("engine", 100, 0.1, default_driver="software", depth=16)
    actual = get_advice(SOFTWARE + ENGINE + queued, "--size", "16")
    assert [scenario["name"] for scenario in actual["scenarios"]] == ["tag", "tag depth=16"]
    assert (get_recommended(actual)[0], get_recommended(actual, 1)[0]) == ("software", "engine")
    assert actual["priorities"] == []


def test_the_cpu_cost_of_offload_is_system_ns(get_advice):
    engine = make_driver_rows("engine", 100, 1, default_driver="software", offload=True)
    for row in engine:
        row["metrics"]["system_ns"] = make_estimate([1e6, 1.01e6])
    assert set(get_recommended(get_advice(SOFTWARE + engine))) == {"engine"}
    assert set(get_recommended(get_advice(SOFTWARE + engine, "--by", "cpu"))) == {"software"}


def test_latency_is_a_goal_or_a_limit(get_advice):
    rows = SOFTWARE + make_driver_rows(
        "batch", 100, 1, default_driver="software", latency={"p99_ns": 1e6}
    )
    assert set(get_recommended(get_advice(rows, "--by", "latency"))) == {"software"}
    assert get_recommended(get_advice(rows, "--latency-budget", "20us")) == ["software"] * 5 + [
        None
    ]


def test_keying_is_amortized_over_the_messages(get_advice):
    rows = SOFTWARE + make_driver_rows("cmac", 100, 1, "cmac(aes)")
    for name, algorithm, cost in (("software", "hmac(sha256)", 1000), ("cmac", "cmac(aes)", 9000)):
        rows.append(make_row(cost, algorithm=algorithm, driver=name, operation="key", size_bytes=0))
    (scenario,) = get_advice(rows, "--rekey-every", "10")["scenarios"]
    costs = {e["choice"]: e["cost"]["median"] for e in scenario["rankings"][0]["entries"]}
    assert costs == pytest.approx({"software": 564 + 100, "cmac": 116 + 900})
    assert set(get_recommended(get_advice(SOFTWARE, "--rekey-every", "10"))) == {None}


@pytest.mark.parametrize(
    ("algorithm", "members", "reason"),
    [
        ("hmac(md5)", {}, "md5 is broken"),
        ("hmac(sha1)", {}, "being retired"),
        ("cmac(des)", {}, "56-bit"),
        ("cmac(des3_ede)", {}, "64-bit blocks"),
        ("eax(idea)", {}, "64-bit blocks"),
        ("cbcmac(aes)", {}, "forged"),
        ("poly1305", {}, "new key"),
        ("hmac(homemade)", {}, "unknown"),
        ("vmac64(aes)", {"tag_bytes": 8}, "only 64 bits"),
        ("sha256", {"key_bytes": 0}, "no key"),
        ("ctr(aes)", {"tag_bytes": 0}, "does not authenticate"),
    ],
)
def test_weak_algorithms_are_recommended_only_on_request(get_advice, algorithm, members, reason):
    weak = make_driver_rows("weak", 1, 0.1, algorithm, **members)
    assert set(get_recommended(get_advice(weak))) == {None}
    assert set(get_recommended(get_advice(weak + SOFTWARE, algorithm, "hmac(sha256)"))) == {
        "software"
    }
    for argument in (algorithm.upper(), "--allow-weak"):
        actual = get_advice(weak + SOFTWARE, argument)
        assert set(get_recommended(actual)) == {"weak"}
        assert reason in actual["findings"][0]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "twofish"),
        (["--protocol", "AH"], "aes"),
        (["--protocol", "ah", "--tag-bits", "128"], "software"),
        (["--protocol", "ah", "--tag-bits", "192"], None),
        (["--tag-bits", "192"], "software"),
        (["--security-bits", "256"], "software"),
        (["--protocol", "ktls", "--allow-weak"], None),
    ],
)
def test_requirements_exclude_candidates(get_advice, options, expected):
    rows = list(SOFTWARE)
    for cost, cipher in enumerate(("twofish", "aes"), 1):
        rows += make_driver_rows(
            cipher, 100 * cost, cost, f"cmac({cipher})", key_bytes=16, tag_bytes=16
        )
    assert set(get_recommended(get_advice(rows, *options))) == {expected}


@pytest.mark.parametrize(
    ("algorithm", "usable"),
    [
        ("authenc(hmac(sha256),cbc(aes))", True),
        ("authencesn(hmac(sha512),rfc3686(ctr(aes)))", True),
        ("rfc4106(gcm(aes))", True),
        ("gcm(aes)", False),
        ("authenc(hmac(sha3-256),cbc(aes))", False),
        ("authenc(", False),
    ],
)
def test_esp_accepts_only_xfrm_aeads(get_advice, algorithm, usable):
    assert (
        all(
            get_recommended(get_advice(make_driver_rows("d", 1, 1, algorithm), "--protocol", "esp"))
        )
        == usable
    )


def test_a_driver_that_failed_once_is_never_recommended(get_advice):
    faulty = make_driver_rows("faulty", 1, 0.1, priority=400)
    faulty[-1]["status"] = "wrong-output"
    actual = get_advice(faulty + make_driver_rows("correct", 500, 4, default_driver="faulty"))
    assert set(get_recommended(actual)) == {"correct"}
    assert [(p["driver"], p["new_priority"]) for p in actual["priorities"]] == [("correct", 401)]


@pytest.mark.parametrize("platform", ["emulated", "icount"])
def test_emulated_timings_give_no_advice(get_advice, run_advise, platform):
    actual = get_advice(SOFTWARE + ENGINE, "--size", "16K", platform=platform)
    assert set(get_recommended(actual)) == {None}
    assert (actual["hardware_advice"], actual["priorities"]) == (False, [])
    text = run_advise(SOFTWARE + ENGINE, "--size", "16K", platform=platform).stdout
    assert "engine overtakes software at 3000 B" in text
    assert "No hardware advice" in text
    assert " use " not in text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--by", "speed"], "throughput"),
        (["--protocol", "ssh"], "esp"),
        (["--tag-bits", "0"], "tag-bits"),
        (["--latency-budget", "5"], "latency-budget"),
        (["--size", "1420"], "no row has the size 1420"),
        (["--size", "big"], "size"),
        (["cmac(aes)"], "no row for cmac(aes)"),
        (["--sessions", "4"], "measures nothing"),
    ],
)
def test_invalid_requirements_are_rejected(run_advise, options, cause):
    process = run_advise(SOFTWARE, *options)
    assert (process.returncode, process.stdout) == (2, "")
    assert cause in process.stderr


def test_wide_intervals_do_not_tie_costs_that_differ_by_orders_of_magnitude(run_advise, get_advice):
    slow = make_driver_rows("slow", 7.7e6, 0, spread=[0.9, 1.1])
    for row in slow:
        # Student's interval of two iterations, clipped at 0.
        row["metrics"]["wall_ns"] |= {"low": 0, "high": 1.75e7}
    rows = slow + make_driver_rows("fast", 3300, 0, default_driver="slow")
    assert set(get_recommended(get_advice(rows))) == {"fast"}
    assert "slow overtaking fast: never in this range" in run_advise(rows).stdout


def test_imprecise_costs_are_not_reported_as_equal(run_advise):
    noisy = make_driver_rows("noisy", 1000, 8, default_driver="software", spread=[0.3, 1, 3] * 2)
    text = run_advise(SOFTWARE + noisy).stdout
    assert "2.00x? noisy" in text
    assert "increase --iterations" in text
    assert "cannot be told apart" not in text


def test_a_device_is_shown_beside_the_best_software_at_every_size(run_advise, get_advice):
    simd = make_driver_rows("simd", 1500, 2, default_driver="software", priority=200)
    device = make_driver_rows("dev", 9500, 1, default_driver="software", priority=1, offload=True)
    rows = SOFTWARE + simd + device
    text = run_advise(rows).stdout
    table = text.split("dev beside the best software:\n")[1].split("\n\n")[0].splitlines()
    assert len(table) == 1 + len(SIZES)
    assert table[1].split() == ["16", "B", "9516", "564", "16.9", "software", "software"]
    assert table[-1].split() == ["16", "KiB", "25884", "34268", "0.755", "device", "simd"]
    assert "dev overtakes the best software at 8000 B" in text
    entry = get_advice(rows)["scenarios"][0]["rankings"][-1]["entries"][0]
    assert (entry["choice"], entry["best_software"]) == ("dev", "simd")


@pytest.mark.parametrize(
    ("fixed", "priority", "expected"),
    [
        (1, 1, "in 6 and costlier in 0. Change its priority from 1 to 301"),
        (1, 400, "in 6 and costlier in 0. Keep its priority at 400"),
        (9500, 1, "in 2 and costlier in 4. Keep its priority at 1"),
        (1e6, 400, "in 0 and costlier in 6. Change its priority from 400 to 299"),
    ],
)
def test_a_device_gets_a_priority(get_advice, fixed, priority, expected):
    default = {"default_driver": "dev" if priority > 300 else "software"}
    rows = make_driver_rows("software", 500, 4, **default)
    rows += make_driver_rows("dev", fixed, 1, priority=priority, offload=True, **default)
    assert expected in get_advice(rows)["findings"][-1]


def test_two_priority_changes_are_presented_as_alternatives(get_advice):
    rows = make_driver_rows("software", 500, 4, default_driver="dev")
    rows += make_driver_rows("dev", 1e6, 1, default_driver="dev", priority=400, offload=True)
    *_, replacement, device = get_advice(rows)["findings"]
    assert "raise the priority of software from 300 to 401" in replacement
    assert "from 400 to 299, as an alternative to the change for software;" in device


def test_a_device_goes_below_the_software_that_is_always_registered(get_advice):
    rows = make_driver_rows("software", 500, 4, default_driver="dev")
    rows += make_driver_rows("hmac(instance)", 600, 4, default_driver="dev", priority=400)
    rows += make_driver_rows("dev", 1e6, 1, default_driver="dev", priority=5000, offload=True)
    assert "Change its priority from 5000 to 299" in get_advice(rows)["findings"][-1]


def test_costs_are_core_cycles_at_one_clock(get_advice):
    rows = [
        make_probed_row(3000, 9000, probes={"frequency_khz": 2e6}, driver="contended"),
        make_probed_row(4500, 1125, probes={"frequency_khz": 4e6}, driver="boosted"),
        make_row(1200, driver="device", offload=True),
    ]
    (scenario,) = get_advice(rows)["scenarios"]
    costs = {e["choice"]: e["cost"]["median"] for e in scenario["rankings"][0]["entries"]}
    assert costs == pytest.approx({"contended": 1000, "device": 1200, "boosted": 1500})


def test_a_contended_time_is_not_ranked_against_core_cycles(get_advice):
    rows = [make_probed_row(3 * size, 3 * size, driver="a", size_bytes=size) for size in SIZES]
    rows += [make_probed_row(None, 2 * 16384, driver="b", size_bytes=16384)]
    (scenario,) = get_advice(rows)["scenarios"]
    assert [r["contended"] for r in scenario["rankings"]] == [False] * 5 + [True]
    assert scenario["rankings"][-1]["recommended"] == "b"
    assert scenario["choices"][0]["fit"]["ns_per_byte"] == pytest.approx(1)
