# SPDX-License-Identifier: GPL-2.0-or-later
"""The contents of a report: values in figures and tables, findings, and the summary."""

import itertools
import json
import random

import pytest
import result_files as files
from report_support import ReportModel, get_svg_text
from result_files import make_document, make_row

from macbench.guest.host import CHECKOUT
from macbench.report import draw, units
from macbench.report.model import BarPanel

OLD_RESULTS = CHECKOUT / "tests/fixtures/schema-1"


def get_medians(series):
    return {key: value.median for key, value in series.items()}


@pytest.mark.parametrize(
    ("formatter", "value", "text"),
    [
        (units.format_ns, 999.4, "999 ns"),
        (units.format_ns, 999.6, "1 µs"),
        (units.format_ns, -1500, "−1.5 µs"),
        (units.format_ns, 0.0123, "0.0123 ns"),
        (units.format_ns, 4e12, "4,000 s"),
        (units.format_seconds, 0.25, "250 ms"),
        (units.format_byte_rate, 1.234e9, "1.23 GB/s"),
        (units.format_size, 16384, "16 KiB"),
        (units.format_size, 1420, "1420 B"),
        (units.format_share, 0.5, "50%"),
        (units.format_change, 5.25, "+5.25%"),
        (units.format_change, -1e-17, "0%"),
        (units.format_change, float("nan"), ""),
        (units.format_khz, 2.4e6, "2.4 GHz"),
    ],
)
def test_number_formats(formatter, value, text):
    assert formatter(value) == text


def test_curves_show_the_stored_values():
    document = files.make_size_sweep(sessions=4)
    document["results"][0]["metrics"]["cycles_per_byte"] = {"median": 7, "low": 5, "high": 11}
    cost, throughput = ReportModel(document).get_panels("Cost against message size")
    assert cost.series["a-generic"][64] == (7, 5, 11)
    assert cost.y.label == "TSC cycles per byte"
    assert throughput.series["a-simd"][1024].median == 1024e9 / 1012
    absolute, apparent = ReportModel(document).get_panels("Absolute beside apparent")
    assert absolute.series["a-simd"][1024].median == 2024 * 2.7
    assert apparent.series["a-simd"][1024].median == 1012 * 2.85


def test_without_cycles_time_is_drawn():
    cost, _ = ReportModel(files.make_size_sweep(cycle_source=None)).get_panels(
        "Cost against message size"
    )
    assert cost.y.label == "CPU time per byte"
    assert cost.series["a-simd"][1024].median == 2024 / 1024


def test_instructions_are_not_called_time_or_cycles():
    model = ReportModel(files.make_size_sweep("icount", cycle_source="instructions"))
    assert model.get_panels("Cost against message size")[0].y.label == "instructions per byte"
    assert model.get_table("Costs")[0]["CPU"].value == "356 instr"


def test_cost_metric_is_the_one_that_each_row_names():
    document = files.make_ranked_sweep()
    for row in document["results"][3:]:
        row["ranking"]["cpu_metric"] = "system_ns"
    cost, _ = ReportModel(document).get_panels("Cost against message size")
    assert cost.series["a-generic"][64].median == 356
    assert cost.series["a-simd"][64].median == 1064 * 1.5


def test_a_new_cost_metric_needs_no_change_in_the_report():
    document = files.make_ranked_sweep(metrics={"core_cycles": 77})
    for row in document["results"]:
        row["ranking"]["cpu_metric"] = "core_cycles"
    cost, _ = ReportModel(document).get_panels("Cost against message size")
    assert (cost.y.label, cost.series["a-simd"][64].median) == ("core cycles per operation", 77)


def test_offload_without_a_stored_cost_metric_also_shows_system_time():
    cpu, system, _ = ReportModel(files.make_size_sweep(offload=True)).get_panels("Cost against")
    assert cpu.series["a-simd"][64].median == 1064
    assert system.series["a-simd"][64].median == 1064 * 1.5


def test_a_size_mix_is_not_on_a_curve():
    document = files.make_size_sweep()
    document["results"].append(make_row(size=354.3, conditions={"size": "imix"}))
    assert set(ReportModel(document).get_panels("Cost against")[0].series["a-generic"]) == {
        64,
        1024,
        16384,
    }
    assert "imix" in ReportModel(document).get_figure("Cost by driver").conditions


def test_every_cell_is_in_a_cost_figure():
    """Whatever the options, the points in the figures of cost are the file's cells."""
    options = [{}, {"api": "ahash"}, {"key_size": "32"}]
    combinations = list(itertools.product(["a-x", "a-y", "b-x", "c-x"], [0, 64, 1420], options))
    rows = [
        make_row(driver, size, 1000.0 + number, conditions=conditions)
        for number, (driver, size, conditions) in enumerate(
            random.Random(1).sample(combinations, 25)
        )
    ]
    drawn = [
        value.median
        for figure in ReportModel(make_document(rows)).figures
        if figure.title in ("Cost against message size", "Cost by driver")
        for panels in figure.panels.values()
        for series in panels[1].series.values()
        for value in series.values()
    ]
    speeds = [r["metrics"]["bytes_per_s" if r["size_bytes"] else "ops_per_s"] for r in rows]
    assert set(drawn) == {speed["median"] for speed in speeds}


def test_a_repeated_cell_is_in_the_table():
    document = files.make_size_sweep()
    document["results"].append(make_row(size=64, ns=640.0))
    model = ReportModel(document)
    assert model.get_panels("Cost against")[0].series["a-generic"][64].median == 356 * 3 / 64
    assert (model.get_table("Costs")[-1]["Repeat"], model.get_table("Costs")[-1]["CPU"].value) == (
        "2",
        "640 ns",
    )


def test_machines_are_side_by_side_though_their_drivers_differ():
    x86, arm = (
        make_document([make_row(driver, size, ns) for size in (64, 1024)])
        for driver, ns in (("a-avx2", 500.0), ("a-neon", 800.0))
    )
    columns = ReportModel(x86, arm).get_figure("Cost against message size").panels.values()
    assert [panels[1].series["a"][64].median for panels in columns] == [128e6, 80e6]


def test_findings_name_the_winners_and_a_slow_default():
    model = ReportModel(files.make_ranked_sweep())
    assert model.summary == (
        "a-simd is the fastest of 2 for tag, 1 KiB, 1 session: "
        "506 MB/s; a-generic costs 2.07× as much."
    )
    assert "a-generic at 64 B (180 MB/s); a-simd from 1 KiB (506 MB/s) to 16 KiB" in model.findings
    assert "default for a is not its fastest driver in 2 of 3 cases" in model.findings
    assert "default" not in ReportModel(files.make_ranked_sweep("emulated")).findings


def test_order_and_ties_come_from_the_file_and_not_from_the_medians():
    rows = [make_row("a-generic", ns=9000.0), make_row("a-simd", ns=1000.0)]
    model = ReportModel(make_document(files.store_ranking(rows)))
    assert model.summary.startswith("a-generic is the fastest")
    assert list(model.get_panels("Cost by driver")[0].series[""]) == ["a-generic", "a-simd"]
    tied = ReportModel(files.make_ranked_sweep(tied=True))
    assert tied.summary.startswith("a-simd and a-generic are tied for tag")
    assert "default" not in tied.findings
    assert "as much" not in tied.findings


def test_no_winner_is_named_at_a_size_where_a_driver_has_no_figures():
    rows = []
    for size in (64, 1024, 16384):
        group = [make_row(f"a-{ns}", size, ns) for ns in (100, 200, 300)]
        if size == 1024:
            rows.append(group.pop(0) | {"status": "too-short"})
        rows += files.store_ranking(group, size)
    model = ReportModel(make_document(rows))
    assert model.summary.startswith("a-100 is the fastest of 3")
    assert "a-200 at 1 KiB" not in model.findings


def test_the_figure_of_a_range_has_both_of_its_ends():
    model = ReportModel(make_document(make_row(f"a-{n}", ns=100.0 * n) for n in range(1, 13)))
    (panel,) = model.summary_figure.panels[model.results[0]]
    assert list(panel.series[""]) == [f"a-{n}" for n in (1, 2, 3, 4, 9, 10, 11, 12)]


def test_a_file_without_rankings_has_no_winner():
    model = ReportModel(files.make_size_sweep())
    assert "fastest" not in model.findings.lower()
    assert model.summary.endswith("from 2.02 µs with a-simd to 4.2 µs with a-generic.")
    overlapping = ReportModel(files.make_size_sweep(spread=0.9))
    assert "a-simd" not in overlapping.findings
    assert "intervals do not confirm" in overlapping.summary


def test_rows_without_intervals_have_no_winner():
    document = files.make_ranked_sweep()
    for row in document["results"]:
        row["metrics"]["wall_ns"] |= {"low": None, "high": None}
    model = ReportModel(document)
    assert "cannot be ranked" in model.summary
    assert "fastest" not in model.findings.lower()


@pytest.mark.parametrize(
    ("status", "is_named"),
    [("wrong-output", False), ("error", False), ("hung", False), ("interrupted", True)],
)
def test_no_finding_quotes_a_driver_that_failed(status, is_named):
    document = files.make_size_sweep()
    document["results"] += [files.make_net_row("esp", 64, 500, "a-simd")]
    document["results"] += [files.make_net_row("esp", 64, 900)]
    document["results"][3]["status"] = status
    lines = ReportModel(document).findings.splitlines()
    assert any("a-simd" in line for line in lines if "no figures" not in line) == is_named


@pytest.mark.parametrize("platform", ["uml", "emulated", "icount"])
def test_caveats_are_the_same_as_macctls(macctl, tmp_path, platform):
    document = files.make_size_sweep(platform)
    (tmp_path / "r.json").write_text(json.dumps(document))
    (result,) = ReportModel(document).results
    (caveat,) = result.caveats
    assert caveat in macctl("advise", "--from", tmp_path / "r.json").stdout.splitlines()
    assert result.is_emulated == (platform != "uml")


def test_only_uml_without_simd_is_labelled_portable():
    old, new = ReportModel(files.make_size_sweep("uml")), ReportModel(files.make_survey())
    assert "portable" in old.results[0].caveats[0]
    assert old.get_table("Costs")[0]["Implementation"] == "portable"
    assert new.results[0].caveats == []
    assert new.get_table("Costs")[0]["Implementation"] == "sha_ni"


def test_survey_shows_gbit_per_core_and_simd_gain():
    model = ReportModel(files.make_survey())
    a, b = model.get_table("Gbit/s per core")
    assert (a["Algorithm"], a["Implementation"], b["Implementation"]) == (
        "a", "sha_ni", "vaes_avx512",
    )  # fmt: skip
    assert a["1420 B, Gbit/s"] == ("16", "15.8 to 16.2")
    assert a["64 B, SIMD gain"] == ("4×", "3.92× to 4.08×")
    assert b["16 KiB, SIMD gain"].value == "10×"
    panels = model.get_panels("Throughput per core")
    assert [panel.title for panel in panels] == ["64 B", "1420 B", "16 KiB"]
    assert get_medians(panels[1].series["--no-simd"]) == {"a\nsha_ni": 4, "b\nvaes_avx512": 8}
    assert model.summary == (
        "At 1420 B, one core processes from 16 Gbit/s of a to 80 Gbit/s of b; "
        "SIMD gains up to 10× for b."
    )


def test_gbit_per_core_is_of_an_uncontended_core_as_in_the_table_of_macctl():
    document = files.make_survey()
    document["results"][0]["metrics"]["core_cycles"] = files.make_estimate(48)
    document["results"][0]["probes"] = {"frequency_khz": 3e6}
    a, _ = ReportModel(document).get_table("Gbit/s per core")
    assert a["64 B, Gbit/s"] == ("32", "31.7 to 32.3")


def test_core_cycles_have_their_unit_in_sentences_and_a_column():
    rows = [make_row(f"a-{count}", metrics={"core_cycles": count}) for count in (500, 900)]
    assert "from 500 core cycles with a-500" in ReportModel(make_document(rows)).summary
    model = ReportModel(make_document(files.store_ranking(rows, metric="core_cycles")))
    assert ": 500 core cycles; a-900 costs 1.8×" in model.summary
    assert model.summary_figure.title == "Core cycles by driver"
    assert model.get_table("Costs")[1]["Core cycles"].value == "900"


def test_a_stored_simd_gain_is_shown():
    document = files.make_survey()
    document["results"][0]["metrics"]["simd_gain"] = {"median": 7, "low": 6, "high": 8}
    a, _ = ReportModel(document).get_table("Gbit/s per core")
    assert a["64 B, SIMD gain"] == ("7×", "6× to 8×")


def test_uml_without_the_module_is_portable_only_if_it_names_no_host_cpu():
    document = files.make_tls_result()
    for cpu, is_portable in (("AMD EPYC", False), ("UML", True)):
        document["environment"] = {"platform": "uml", "cpu": cpu}
        assert ReportModel(document).results[0].is_portable_uml == is_portable


def test_simd_gain_within_the_intervals_is_no_finding():
    assert "no SIMD gain" in ReportModel(files.make_survey(spread=0.9)).summary


def test_an_algorithm_without_a_portable_row_has_no_gain():
    document = files.make_survey()
    del document["results"][-3:]
    _, b = ReportModel(document).get_table("Gbit/s per core")
    assert (b["64 B, Gbit/s"].value, b["64 B, SIMD gain"].value) == ("80", "")


def test_omitted_algorithms_are_listed():
    model = ReportModel(files.make_size_sweep() | {"left_out": {"vmac64(aes)": "not here"}})
    assert model.get_table("Left out") == [
        {"Algorithm or driver": "vmac64(aes)", "Reason": "not here"}
    ]
    assert "vmac64(aes)" in model.findings


def test_load_curves_and_capacity():
    model = ReportModel(files.make_load_sweep())
    assert get_medians(model.get_panels("Scaling with sessions")[0].series["a-generic"]) == {
        1: 1e6, 2: 2e6, 8: 2e6,
    }  # fmt: skip
    assert set(model.get_panels("Scaling with depth")[0].series["a-engine"]) == {1, 4, 16}
    assert set(model.get_panels("Latency under paced")[0].series["b-generic"]) == {1000, 50000}
    assert "within the latency budget: 4" in model.summary


def test_resource_states():
    model = ReportModel(files.make_resource_sweep())
    assert list(model.get_panels("Cost against frequency")[0].ticks.values()) == [
        "min\n800 MHz", "max\n2.4 GHz",
    ]  # fmt: skip
    apparent, absolute = model.get_panels("The cost of fewer resources")
    assert get_medians(apparent.series["freq min"]) == {"a-generic": 200}
    assert get_medians(absolute.series["freq min"]) == {"a-generic": 190}
    modes = model.get_panels("Placement: cpus 0, bound beside unbound")[0].series
    assert get_medians(modes["task mode"]) == {"cpus 0, bound": 2700, "unbound": 2700}
    assert get_medians(modes["effective mode"]) == {"cpus 0, bound": 3000, "unbound": 3000}
    assert set(model.get_panels("The effect of --segments")[0].series) == {
        "segments 1",
        "segments 8",
    }


def test_degradation_is_a_finding_only_if_the_intervals_separate():
    summary = ReportModel(files.make_resource_sweep()).summary
    assert summary.startswith("With freq min, the apparent cost changes by +200%")
    assert "+194% to +206%" in summary
    assert ReportModel(files.make_resource_sweep(spread=0.6)).summary.startswith("No resource")


def test_placement_is_labelled_by_what_differs():
    rows = [make_row(sessions=4, conditions=c) for c in ({}, {"unbound": "yes"})]
    model = ReportModel(make_document(rows))
    assert model.get_figure("Placement").title == "Placement: bound beside unbound"
    assert list(model.get_panels("Placement")[0].series["task mode"]) == ["bound", "unbound"]


def test_cost_of_switches_and_migrations():
    model = ReportModel(files.make_traced_result())
    assert model.summary.startswith(
        "Switches cost 5% of the sessions' CPU time, migrations 2%, "
        "and the cold cache after them 3%"
    )
    shares, costs = model.get_panels("The cost of switches")
    assert get_medians(shares.series["Migrations"]) == {"a-generic": 0.02}
    assert get_medians(costs.series["Cold cache after a migration"]) == {"a-generic": 700}
    assert model.get_table("The cost of switches")[0]["Switches per operation"].value == "50 ns"


def test_switch_costs_of_several_cells_are_a_range_of_medians():
    document = files.make_traced_result()
    bound = document["results"][0]
    metrics = bound["metrics"] | {"switch_share": files.make_estimate(0.08)}
    document["results"].append(bound | {"conditions": {"unbound": "yes"}, "metrics": metrics})
    summary = ReportModel(document).summary
    assert summary.startswith("Switches cost 5% to 8% of the sessions' CPU time, migrations 2%,")
    assert "medians of 2 cells" in summary


def test_scheduling_and_latency():
    model = ReportModel(files.make_traced_result())
    shares = model.get_panels("Breakdown of wall time")[0].series
    assert get_medians(shares["waiting for other tasks"]) == {"a-generic": 0.41}
    (matrix,) = model.get_panels("Migrations")
    assert (matrix.x.label, matrix.counts[1, 0]) == ("to CPU", 5)
    tail = model.get_panels("Latency distribution")[0].series["a-generic"]
    assert get_medians(tail) == {1000: 1, 2000: 0.1, 8000: 0.001}


def test_stream_tables():
    model = ReportModel(files.make_stream_result())
    assert model.get_table("Time by data set")[0]["52.1 MB"].value == "52.1 ms"
    assert model.get_table("Throughput, each")[1]["file0 (native), 1 session"].value == "250 MB/s"


def test_an_offloaded_stream_shows_system_time():
    streams = files.make_stream_result()
    for cell in streams["results"][:2]:
        cell["offload"] = True
    for cell in streams["results"]:
        files.store_ranking([cell])
    model = ReportModel(streams)
    assert get_medians(model.get_panels("Streaming by driver")[1].series[""]) == {
        "eax-a": 16384 * 1.5, "eaxb-b": 65536,
    }  # fmt: skip
    assert model.get_table("CPU cost")[0]["file0 (native), 1 session"].value == "24.6 µs"


@pytest.mark.parametrize(
    "other",
    [
        {"sessions": 8}, {"depth": 4}, {"conditions": {"protocol": "esp", "rate": "100"}},
        {"operation": "ktls", "conditions": {"protocol": "ktls"}},
    ],
)  # fmt: skip
def test_each_net_curve_is_beside_its_own_unprotected_traffic(other):
    rows = [files.make_net_row("esp", size, 500) for size in (64, 1024)]
    rows += [files.make_net_row("esp", size, 500) | other for size in (64, 1024)]
    for cell in rows[2:]:
        for name in cell["metrics"]:
            cell["metrics"][name] = files.make_estimate(cell["metrics"][name]["median"] * 8)
    figures = ReportModel(make_document(rows)).figures
    for title, ratio in (("Latency on the wire", 1.2), ("Throughput on the wire", 0.8)):
        ratios = [
            line[64].median / panels[0].series["unprotected"][64].median
            for figure in figures
            if figure.title == title
            for panels in figure.panels.values()
            for name, line in panels[0].series.items()
            if name != "unprotected"
        ]
        assert ratios == pytest.approx([ratio] * 2)


def test_net_figures():
    model = ReportModel(files.make_net_result())
    latency = model.get_panels("Latency on the wire")[0].series
    assert get_medians(latency["unprotected"]) == {64: 2500, 1024: 2500}
    assert get_medians(latency["a-generic"]) == {64: 3000, 1024: 5500}
    assert get_medians(model.get_panels("Long tags")[0].series["salting"]) == {"a-generic": 8500}
    assert get_medians(model.get_panels("Crypto beside")[0].series["crypto"]) == {"a-generic": 3750}


def test_net_summary_gives_the_cheapest_suite_and_its_cores():
    def make_suite_row(suite, rank, tx_cores, **conditions):
        row = files.make_net_row("esp", 1400, 500, line_rate="10Gbit", **conditions)
        metrics = {
            "tx_cores": tx_cores, "rx_cores": tx_cores + 0.5, "tx_rx_cpu_ns": 2000 * tx_cores,
            "tx_cpu_ns": 900, "rx_cpu_ns": 1100, "tx_crypto_ns": 200, "rx_crypto_ns": 300,
            "core_wire_bytes_per_s": 5e8,
        }  # fmt: skip
        row["metrics"] |= {name: files.make_estimate(value) for name, value in metrics.items()}
        group = int("ip_version" in conditions)
        ranking = {"group": group, "rank": rank, "metric": "tx_rx_cpu_ns", "relative": rank}
        return row | {"net": {"suite": suite}, "ranking": ranking | {"tied": rank == 1}}

    rows = [
        make_suite_row("aes256-sha256", 2, 4, key_size="32"),
        make_suite_row("aes256-sha256", 2, 5, key_size="32", ip_version="6"),
        make_suite_row("aes128gcm16-esn", 1, 2, key_size="16", esn="yes"),
        make_suite_row("aes128gcm16-esn", 1, 3, key_size="16", esn="yes", ip_version="6"),
    ]
    model = ReportModel(make_document(rows))
    assert model.summary.startswith("aes128gcm16-esn needs 2 cores to send and 2.5 to receive for")
    assert "; with ip-version 6, 3 cores" in model.summary
    assert "aes128gcm16-esn is the cheapest of 2" in model.summary
    assert "One SA on one core carries only 4 Gbit/s" in model.summary
    (panel,) = model.summary_figure.panels[model.results[0]]
    assert get_medians(panel.series["Cores to receive"])["aes256-sha256, ip-version 6"] == 5.5
    panels = model.get_panels("Each direction")
    assert [set(get_medians(p.series["crypto"]).values()) for p in panels] == [{200}, {300}]

    two_sizes = ReportModel(make_document([rows[0], rows[0] | {"size_bytes": 64}]))
    (panel,) = two_sizes.summary_figure.panels[two_sizes.results[0]]
    assert list(panel.series["Cores to send"]) == ["1400 B", "64 B"]


def test_tls_figures():
    model = ReportModel(files.make_tls_result())
    client, server = model.get_panels("Handshake cost")
    assert list(client.ticks.values()) == ["low", "normal"]
    assert get_medians(server.series["RSA"]) == {0: 3e6, 1: 12e6}
    assert set(model.get_panels("DH beside ECDH")[0].series) == {"DH total", "ECDH total"}
    assert model.get_table("Authentication")[0]["normal"].value == "3.9 ms"


def test_tls_names_its_library_and_its_records():
    document = files.make_tls_result()
    model = ReportModel(document)
    assert "Some TLS 1.0" in model.results[0].machine_description
    assert model.get_table("Record ciphers")[0]["Notes"] == "the rate never settled"
    assert (
        model.get_table("Bytes sent at which the kernel's")[0]["low, AES-128-GCM"].value == "5 kB"
    )
    document["tls"]["records"][0] |= {"source": "library"}
    assert ReportModel(document).get_table("Bytes sent at which the library's")
    document["tls"]["records"][0] |= {"source": "file", "origin": "old.json (platform uml)"}
    assert ReportModel(document).get_table(
        "Bytes sent at which the records of old.json (platform uml)"
    )


def test_tls_groups_share_a_figure(macctl):
    process = macctl("tls", "--group=X25519,secp256r1", "--iterations=1", "--json=-")
    model = ReportModel(json.loads(process.stdout))
    client, _ = model.get_panels("The parts of a handshake")
    assert "resumed, X25519" in client.series["forward secrecy"]
    assert len(client.series["forward secrecy"]) == 3 * 2
    assert "(X25519)" in model.findings or "(secp256r1)" in model.findings
    operations = model.get_table("Public-key operations")
    assert {row["Group"] for row in operations} == {"", "X25519", "secp256r1"}


def test_the_cheapest_handshake_is_of_those_measured():
    document = files.make_tls_result()
    assert "cheapest of 2 measured" in ReportModel(document).findings
    document["tls"]["cheapest"][0]["candidates"] = 1
    assert "cheapest" not in ReportModel(document).findings


def test_the_tls_summary_has_few_handshakes_and_includes_the_named_one():
    document = files.make_tls_result()
    cheap_row = document["results"][2] | {"metrics": {"cpu_ns": files.make_estimate(1e3)}}
    document["results"] += [cheap_row | {"key_exchange": f"PSK{index}"} for index in range(8)]
    model = ReportModel(document)
    assert model.summary_figure.title == "Handshake cost: 6 of 10"
    (panel,) = model.summary_figure.panels[model.results[0]]
    assert list(panel.series["client"])[:2] == ["RSA", "PSK0"]


def test_regressions_come_first():
    model = ReportModel(files.make_comparison())
    assert [line["Cell"] for line in model.get_table("Changes")] == ["c tag", "b tag", "a tag"]
    assert model.get_panels("Before and after")[1].series[""]["slower: b tag"] == (6, 5, 7)


def test_advice_figure_and_findings():
    model = ReportModel(files.make_advice())
    (panel,) = model.get_panels("The choices")
    assert get_medians(panel.marks) == {"crossover, 300 B": 300}
    assert panel.series["a-generic, kernel's default"][64].median == 356
    assert model.findings == "macctl advise: a-simd wins above 300 B."


def test_advice_summary_covers_every_size_range():
    document = files.make_advice()
    document["advice"]["findings"] = ["Up to 64 B, use a.", "From 1 KiB, use b."]
    assert ReportModel(document).summary == "macctl advise: Up to 64 B, use a. From 1 KiB, use b."


@pytest.mark.parametrize(
    ("factory", "title", "word"),
    [
        (files.make_advice, "The choices", "crossover"),
        (files.make_comparison, "Before and", "+6%"),
        (files.make_traced_result, "Breakdown", "unaccounted"),
        (files.make_traced_result, "Migrations", "to CPU"),
    ],
)
def test_each_figure_names_an_emulated_platform(factory, title, word):
    document = factory()
    document["environment"]["platform"] = "emulated"
    text = get_svg_text(draw.render_figure(ReportModel(document).get_figure(title), ["svg"])["svg"])
    assert word in text
    assert "platform emulated" in text
    assert "say nothing about hardware" in text


@pytest.mark.parametrize("factory", files.FACTORIES)
def test_every_bar_has_an_interval(factory):
    """Except the breakdown from the scheduler probes, whose totals have none."""
    model = ReportModel(factory())
    for figure in (*model.figures, model.summary_figure):
        for panel in figure.panels[model.results[0]]:
            if isinstance(panel, BarPanel) and figure.title != "Breakdown of wall time":
                series = [panel.totals] if panel.is_stacked else panel.series.values()
                bars = [value for values in series for value in values.values() if value.is_known]
                assert bars, figure.title
                assert all(bar.has_interval for bar in bars), figure.title


def test_whiskers_are_drawn_on_stacks_and_their_absence_is_stated():
    def render_svg(document, title):
        return draw.render_figure(ReportModel(document).get_figure(title), ["svg"])["svg"]

    stacks = render_svg(files.make_net_result(), "Crypto beside protocol")
    assert b'id="LineCollection_1"' in stacks
    assert b"no interval" not in stacks
    assert b"no interval" in render_svg(files.make_traced_result(), "Breakdown of wall time")


@pytest.mark.parametrize("path", sorted(OLD_RESULTS.glob("*.json")), ids=lambda path: path.stem)
def test_results_of_the_first_release_give_a_whole_report(path):
    document = json.loads(path.read_text())
    model = ReportModel(document)
    rows = document.get("results", [])
    ok_rows = [row for row in rows if row["status"] == "ok" and "driver" in row]
    if ok_rows:
        assert [r["Driver"] for r in model.get_table("Costs")] == [r["driver"] for r in ok_rows]
    if rows and all(row["status"] != "ok" for row in rows):
        assert "gave no figures" in model.findings
        return
    assert model.summary
    assert model.figures
    for figure in (*model.figures, model.summary_figure):
        assert not any(map(draw._is_empty, figure.panels[model.results[0]])), figure.title
