# SPDX-License-Identifier: GPL-2.0-or-later
"""macctl tls. Costs are compared only by callgrind's counts, which do not depend on load."""

import json
import os
import signal
import subprocess
from itertools import product

import pytest

from macbench.guest import cache
from macbench.guest.debian import LATEST, Archive, get_host_architecture
from macbench.guest.host import run_make

EXCHANGES = [
    "PSK",
    "RSA",
    "RSA-PSK",
    "ECDH-RSA",
    "ECDH-ECDSA",
    "ECDHE-PSK",
    "ECDHE-RSA",
    "ECDHE-ECDSA",
    "DHE-PSK",
    "DHE-RSA",
]
# With the bits of the key that the client verifies.
OPENSSL_EXCHANGES = {"ECDHE-RSA": 2048, "ECDHE-ECDSA": 256, "resumed": None}
ROLES = ("client", "server")
PARTS = ("overhead", "authentication", "forward_secrecy", "additional")
# AES key, hash, RSA or DH modulus, curve
LEVELS = {
    "low": (128, 256, 1024, 224),
    "normal": (128, 256, 2048, 256),
    "high": (256, 384, 4096, 384),
    "very-high": (256, 384, 8192, 521),
}
MINIMAL_RUN = ("--key-exchange", "PSK", "--iterations", "1")


def run_tls(program, *arguments):
    process = subprocess.run(
        [program, "tls", "--json", "-", *arguments], capture_output=True, text=True, check=False
    )
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


def index_rows(result):
    return {(row["key_exchange"], row["level"], row["role"]): row for row in result["results"]}


def check_negotiated(row):
    cipher_bits, hash_bits, modulus, curve = LEVELS[row["level"]]
    name, negotiated, version = row["key_exchange"], row["negotiated"], row["conditions"]["tls"]
    assert negotiated["version"] == f"TLSv{version}"
    if version == "1.2":
        assert negotiated["suite"].startswith(f"TLS-{name}-WITH-AES-{cipher_bits}-")
        assert negotiated["suite"].endswith(f"SHA{hash_bits}")
    group = curve if "ECDH" in name else modulus if "DHE" in name else None
    key = curve if "ECDH-" in name or "ECDSA" in name else modulus if "RSA" in name else None
    assert (negotiated.get("group_bits"), negotiated.get("key_bits")) == (group, key)


def check_parts_add_up(result):
    for row in result["results"]:
        whole = row["metrics"]["estimated_cycles"]["median"]
        parts = row["parts"]["estimated_cycles"]
        assert sum(parts[name] for name in PARTS) == pytest.approx(whole, rel=0.05), row
        assert parts["unexplained_share"] == pytest.approx(1 - parts["sum"] / whole, abs=1e-6)


def test_default_run(macctl_path):
    result = run_tls(macctl_path)
    assert list(index_rows(result)) == [
        (name, "normal", role) for name in EXCHANGES for role in ("client", "server")
    ]
    for row in result["results"]:
        check_negotiated(row)
        assert row["conditions"] == {"tls": "1.2", "meter": "time"}
        cost, samples = row["metrics"]["cpu_ns"], sorted(row["samples"]["cpu_ns"])
        assert len(samples) == 10
        assert 0 < cost["low"] <= samples[4] <= cost["median"] <= samples[5] <= cost["high"]


def test_each_level_negotiates_its_sizes(macctl_path):
    result = run_tls(
        macctl_path, "--key-exchange", "ecdhe_rsa, ECDH-ECDSA", "--level", "Very High,low",
        "--level=high", "--iterations=1",
    )  # fmt: skip
    assert len(result["results"]) == 2 * 3 * 2
    for row in result["results"]:
        check_negotiated(row)


def test_groups_are_measured_full_and_resumed(macctl_path):
    result = run_tls(macctl_path, "--group=x25519,secp256r1", "--iterations=1", "--cipher=all")
    assert result["tls"]["library"].startswith("OpenSSL 3.")
    assert len(result["tls"]["records"]) == 4 * 2
    rows = {(r["key_exchange"], r["negotiated"]["group"], r["role"]): r for r in result["results"]}
    assert list(rows) == list(product(OPENSSL_EXCHANGES, ("X25519", "secp256r1"), ROLES))
    for (name, group, _), row in rows.items():
        assert row["conditions"] == {"tls": "1.3", "group": group, "meter": "time"}
        assert row["negotiated"]["suite"] == "TLS_AES_128_GCM_SHA256"
        assert row["negotiated"].get("key_bits") == OPENSSL_EXCHANGES[name]
        assert (row["parts"]["cpu_ns"]["authentication"] == 0) == (name == "resumed")
    for name, role in product(OPENSSL_EXCHANGES, ROLES):
        # A secp256r1 key share has 65 bytes, and X25519's 32. An ECDSA signature's length varies.
        extra_bytes = (
            rows[name, "secp256r1", role]["sent_bytes"] - rows[name, "X25519", role]["sent_bytes"]
        )
        assert extra_bytes == pytest.approx(33, abs=10)
    assert {entry["group"] for entry in result["tls"]["cheapest"]} <= {"X25519", "secp256r1"}


@pytest.mark.parametrize(
    ("arguments", "library", "exchanges"),
    [
        ("--tls=1.3", "OpenSSL", {*OPENSSL_EXCHANGES, "DHE-RSA"}),
        (
            "--library=OpenSSL --need=certificate",
            "OpenSSL",
            {"ECDHE-RSA", "ECDHE-ECDSA", "DHE-RSA"},
        ),
        ("--key-exchange=PSK,resumed", "mbed TLS", {"PSK"}),
    ],
)
def test_options_select_the_library(macctl_path, arguments, library, exchanges):
    result = run_tls(macctl_path, *arguments.split(), "--iterations=1", "--records=none")
    assert result["tls"]["library"].startswith(library)
    assert {row["key_exchange"] for row in result["results"]} == exchanges


def test_missing_group_is_named(macctl):
    process = macctl("tls", "--group=X25519MLKEM768", "--iterations=1", "--records=none")
    if process.returncode == 0:
        pytest.skip("the host's OpenSSL has ML-KEM")
    assert (process.returncode, process.stdout) == (4, "")
    assert "has no group X25519MLKEM768: ML-KEM needs OpenSSL 3.5" in process.stderr


@pytest.mark.slow
def test_openssl_parts_explain_the_difference_between_handshakes(macctl_path):
    result = run_tls(
        macctl_path, "--meter=callgrind", "--group=X25519,secp256r1", "--records=none",
        "--key-exchange=ECDHE-RSA,ECDHE-ECDSA",
    )  # fmt: skip
    for role in ROLES:
        parts = [r["parts"]["estimated_cycles"] for r in result["results"] if r["role"] == role]
        overheads = [part["overhead"] for part in parts]
        assert 0 < max(overheads) - min(overheads) < 0.1 * max(part["sum"] for part in parts)
    for entry in result["tls"]["operations"]:
        assert 0 < entry["bare_cost"] < 1.02 * entry["cost"]


def test_callgrind_parts_add_up_and_weights_apply(macctl_path):
    result = run_tls(
        macctl_path, "--meter=callgrind", "--weights=2,5,20,300", "--level=low",
        "--key-exchange=RSA,ECDH-RSA", "--records=none",
    )  # fmt: skip
    check_parts_add_up(result)
    assert "not measured cycles or time" in result["tls"]["caveat"]
    for row in result["results"]:
        assert row["conditions"]["weights"] == "2,5,20,300"
        assert row["metrics"].pop("cpu_ns") is None
        n = {name: metric["median"] for name, metric in row["metrics"].items()}
        assert "cycles" not in n
        misses = 5 * n["branch_misses"] + 20 * n["l1_misses"] + 300 * n["l2_misses"]
        assert n["estimated_cycles"] == 2 * n["instructions"] + misses

    parts = {key[::2]: row["parts"]["estimated_cycles"] for key, row in index_rows(result).items()}
    assert parts["RSA", "server"]["authentication"] > 3 * parts["RSA", "client"]["authentication"]
    assert parts["RSA", "server"]["forward_secrecy"] == 0
    assert parts["ECDH-RSA", "server"]["authentication"] == 0
    operations = {entry["operation"]: entry["cost"] for entry in result["tls"]["operations"]}
    assert parts["ECDH-RSA", "server"]["forward_secrecy"] == operations["derive"]
    assert parts["ECDH-RSA", "client"]["forward_secrecy"] == operations["total"]


@pytest.mark.parametrize(
    ("needs", "candidates"),
    [
        ("certificate,forward-secrecy", {"ECDHE-RSA", "ECDHE-ECDSA", "DHE-RSA"}),
        ("psk,forward-secrecy", {"ECDHE-PSK", "DHE-PSK"}),
        ("psk,certificate", {"RSA-PSK"}),
    ],
)
def test_cheapest_suite_provides_the_needed_services(macctl_path, needs, candidates):
    result = run_tls(macctl_path, "--need", needs, "--level=low", "--iterations=1")
    assert {row["key_exchange"] for row in result["results"]} == candidates
    assert [cheapest["role"] for cheapest in result["tls"]["cheapest"]] == ["client", "server"]
    for cheapest in result["tls"]["cheapest"]:
        costs = {
            name: index_rows(result)[name, "low", cheapest["role"]]["metrics"]["cpu_ns"]["median"]
            for name in candidates
        }
        assert costs[cheapest["key_exchange"]] == cheapest["cost"] == min(costs.values())


def create_record_rows(algorithm, key_bytes, fixed, per_byte, **other):
    return [
        {
            "algorithm": algorithm, "driver": "usual", "default_driver": "usual", "status": "ok",
            "operation": operation, "size_bytes": size, "key_bytes": key_bytes, "sessions": 1,
            "metrics": {"cpu_ns": {"median": factor * (fixed + per_byte * size)}},
        } | other
        for operation, factor in (("encrypt", 1), ("decrypt", 2))
        for size in (64, 1420, 16384)
    ]  # fmt: skip


@pytest.fixture
def write_run_result(macctl_path, tmp_path):
    """Writes rows as a result of "macctl run" on this machine."""

    def write(rows, **environment):
        local_environment = run_tls(macctl_path, *MINIMAL_RUN, "--records=none")["environment"]
        path = tmp_path / "run.json"
        path.write_text(
            json.dumps(
                {"schema": 1, "environment": local_environment | environment, "results": rows}
            )
        )
        return path

    return write


def test_connection_from_saved_records(macctl_path, write_run_result):
    path = write_run_result(
        create_record_rows("gcm(aes)", 16, 200, 0.5)
        + create_record_rows("gcm(aes)", 16, 900, 9, driver="another")
        + create_record_rows("gcm(aes)", 16, 900, 9, sessions=100)
        + create_record_rows("gcm(aes)", 32, 100, 0.25)
    )
    result = run_tls(
        macctl_path, *MINIMAL_RUN, "--level=normal,high", "--records", path, "--bytes=2500",
        "--record-size=1000",
    )  # fmt: skip
    fit = result["tls"]["records"][0]
    assert (fit["fixed_cost"], fit["cost_per_byte"]) == pytest.approx((200, 0.5))
    assert (
        index_rows(result)["PSK", "high", "client"]["connection"]["send"]["cipher"] == "AES-256-GCM"
    )

    row = index_rows(result)["PSK", "normal", "client"]
    handshake, send = row["metrics"]["cpu_ns"]["median"], row["connection"]["send"]
    assert send["total_cost"] == pytest.approx(handshake + 3 * 200 + 1250)
    assert row["connection"]["receive"]["records_cost"] == pytest.approx(2 * (3 * 200 + 1250))
    size = send["break_even_bytes"]
    assert -0.01 <= -(-size // 1000) * 200 + size * 0.5 - handshake <= 200.51


def test_cheapest_cipher_that_is_strong_enough(macctl_path, write_run_result):
    path = write_run_result(
        create_record_rows("ccm(aes)", 16, 100, 1)
        + create_record_rows("rfc7539(chacha20,poly1305)", 32, 100, 2)
        + create_record_rows("gcm(aes)", 32, 100, 3)
    )
    result = run_tls(
        macctl_path, *MINIMAL_RUN, "--level=normal,high", "--records", path,
        "--cipher=aes-128-ccm,aes-256-gcm,chacha20-poly1305",
    )  # fmt: skip
    chosen = {row["level"]: row["connection"]["send"]["cipher"] for row in result["results"]}
    assert chosen == {"normal": "AES-128-CCM", "high": "CHACHA20-POLY1305"}


GCM = create_record_rows("gcm(aes)", 16, 200, 0.5)


@pytest.mark.parametrize(
    ("rows", "environment", "expected_error"),
    [
        (GCM, {"platform": "icount"}, "from platform icount"),
        (GCM[:1], {}, "at least two sizes"),
        (
            create_record_rows("gcm(aes)", 32, 200, 0.5),
            {},
            "no rows of gcm(aes) with a 16-byte key",
        ),
        ([*GCM, GCM[0] | {"conditions": {"freq": "min"}}], {}, "differ in more than their size"),
        ([*GCM, GCM[0] | {"status": "wrong-output"}], {}, "usual failed (wrong-output)"),
        ([row | {"offload": True} for row in GCM], {}, "no system_ns at 64 B"),
        (GCM[:2], {}, "64 B to 1420 B cannot be extrapolated to records of 16 KiB"),
    ],
)
def test_invalid_record_files_are_rejected(
    macctl, write_run_result, rows, environment, expected_error
):
    process = macctl("tls", *MINIMAL_RUN, "--records", write_run_result(rows, **environment))
    assert (process.returncode, process.stdout) == (2, "")
    assert expected_error in process.stderr


def test_output_does_not_overwrite_the_record_file(macctl, write_run_result):
    path = write_run_result(GCM)
    original = path.read_text()
    process = macctl("tls", *MINIMAL_RUN, "--records", path, "--json", path)
    assert process.returncode == 2
    assert path.read_text() == original


def test_records_are_not_extrapolated_downwards(macctl, write_run_result):
    process = macctl(
        "tls", *MINIMAL_RUN, "--records", write_run_result(GCM[1:3]), "--record-size=100"
    )
    assert process.returncode == 2
    assert "1420 B to 16 KiB cannot be extrapolated to records of 100 B" in process.stderr


@pytest.mark.parametrize("per_byte", [0.3, 0])
def test_offload_is_charged_the_systems_cpu(macctl_path, write_run_result, per_byte):
    rows = create_record_rows("gcm(aes)", 16, 12000, per_byte, offload=True)
    for row in rows:
        row["metrics"] = {"system_ns": row["metrics"]["cpu_ns"], "cpu_ns": {"median": 2000}}
    result = run_tls(macctl_path, *MINIMAL_RUN, "--records", write_run_result(rows), "--bytes=32K")
    send = result["results"][0]["connection"]["send"]
    assert send["records_cost"] == pytest.approx(2 * 12000 + 32768 * per_byte)
    assert "whole system's" in result["tls"]["records"][0]["notes"][0]


def test_saved_records_report_their_origin(macctl, macctl_path, write_run_result):
    workflow = {"problems": [{"code": "not-steady", "text": "no steady state"}]}
    rows = [row | {"conditions": {"freq": "min"}, "workflow": workflow} for row in GCM[:2]]
    path = write_run_result(rows, platform="uml", cpu="Other CPU", debug_options=["KASAN"])
    arguments = (*MINIMAL_RUN, "--records", path, "--record-size=1400")
    table = macctl("tls", *arguments).stdout.partition("Record ciphers")[2]
    for text in (str(path), "platform uml", "Other CPU", "KASAN", "freq=min", "no steady state"):
        assert text in table
    assert "64 B to 1420 B" in table
    assert "max error" not in table
    assert run_tls(macctl_path, *arguments)["tls"]["records"][0]["worst_error"] is None


@pytest.mark.parametrize(
    ("arguments", "expected_error"),
    [
        ("--key-exchange ECDHE-RAS", "did you mean"),
        ("--level ,", "--level is empty"),
        ("--tls 1.1", "not one of 1.2, 1.3"),
        ("--tls 1.3 --key-exchange RSA", "TLS 1.3 has no RSA"),
        ("--group X25591", "did you mean 'X25519'"),
        ("--group X25519 --tls 1.2", "for --tls 1.3 only"),
        ("--group X25519 --library mbedtls", "--group needs --library openssl"),
        ("--group X25519 --key-exchange DHE-RSA", "applies only to ECDHE"),
        ("--library openssl --key-exchange PSK", "needs --library mbedtls"),
        ("--key-exchange resumed", "resumption needs --tls 1.3"),
        ("--need psk,certificate,forward-secrecy", "provides all services in --need"),
        ("--weights 1,1,1,1", "needs --meter callgrind"),
        ("--meter callgrind --weights 1,2,3", "not four numbers"),
        ("--meter callgrind --records kernel", "not comparable with"),
        ("--iterations 0", "outside the limits"),
        ("--record-size 17K", "1 B to 16 KiB"),
        ("--level high --cipher AES-128-GCM", "needs a 256-bit key"),
        ("--records kernal", "not kernel, library, none or a result"),
    ],
)
def test_bad_usage(macctl, arguments, expected_error):
    process = macctl("tls", *arguments.split())
    assert (process.returncode, process.stdout) == (2, "")
    assert expected_error in process.stderr


def test_kernel_records_need_the_module(macctl):
    if os.path.exists("/sys/module/macbench"):
        pytest.skip("the module is loaded on this host")
    assert macctl("tls", *MINIMAL_RUN, "--records=kernel").returncode == 4
    process = macctl("tls", *MINIMAL_RUN, "--json=-")
    assert "instead of the kernel's" in process.stderr
    assert {fit["source"] for fit in json.loads(process.stdout)["tls"]["records"]} == {"library"}


def test_table_names_every_section_and_the_source_of_records(macctl):
    process = macctl("tls", "--key-exchange=ECDHE-RSA", "--level=low", "--records=library")
    assert process.returncode == 0
    for text in ("client's", "server's", "Signatures", "Key agreements", "not the kernel's"):
        assert text in process.stdout
    assert "nan" not in process.stdout


@pytest.mark.parametrize(
    ("script", "expected_error"),
    [
        (None, "needs valgrind"),
        ("echo simulated failure >&2; exit 3", "simulated failure"),
        (":", "ended before"),
    ],
)
def test_valgrind_missing_or_failing(macctl, tmp_path, script, expected_error):
    if script:
        (tmp_path / "valgrind").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "valgrind").chmod(0o755)
    process = macctl("tls", "--meter=callgrind", env={"PATH": tmp_path, "TMPDIR": tmp_path})
    assert (process.returncode, process.stdout) == (4, "")
    assert expected_error in process.stderr
    assert not list(tmp_path.glob("macctl-*"))


def test_interrupt_keeps_what_was_measured(macctl_path, tmp_path):
    command = [
        macctl_path, "tls", "--meter=callgrind", "--key-exchange=PSK,DHE-PSK", "--level=very-high",
        "--records=none", "--json=-",
    ]  # fmt: skip
    terminal, stderr = os.openpty()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=stderr, env=os.environ | {"TMPDIR": str(tmp_path)}
    ) as process:
        os.close(stderr)
        progress = b""
        while b"DH" not in progress:
            progress += os.read(terminal, 100)
        process.terminate()
        result = json.load(process.stdout)
    os.close(terminal)
    assert process.returncode == -signal.SIGTERM
    assert [row["status"] for row in result["results"]] == ["ok"] * 2 + ["interrupted"] * 2
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_guest_agrees_on_instructions_and_gives_the_kernels_records(macvm, macctl_path):
    """QEMU counts instructions independently of callgrind."""
    process = macvm("--icount", "--", "macctl", "tls", "--key-exchange=PSK,ECDHE-RSA", "--json=-")
    assert process.returncode == 0, process.stderr
    guest = json.loads(process.stdout)
    for fit in guest["tls"]["records"]:
        assert (fit["source"], fit["cipher"]) == ("kernel", "AES-128-GCM")
        assert "aesni" in fit["driver"]
        assert fit["worst_error"] < 0.2
    assert all(row["connection"].keys() == {"send", "receive"} for row in guest["results"])

    host = run_tls(macctl_path, "--meter=callgrind", "--key-exchange=ECDHE-RSA", "--records=none")
    if host["tls"]["library"] != guest["tls"]["library"] or get_host_architecture() != "amd64":
        pytest.skip("the host's mbedTLS is not the guest's, so their counts differ")
    for cell, row in index_rows(host).items():
        counted = index_rows(guest)[cell]["metrics"]["cycles"]["median"]
        assert row["metrics"]["instructions"]["median"] == pytest.approx(counted, rel=0.1)


@pytest.mark.slow
def test_build_without_optional_libraries(checkout, tmp_path):
    for header in ("mbedtls/cipher.h", "openssl/ssl.h", "pcap/pcap.h"):
        (tmp_path / header).parent.mkdir()
        (tmp_path / header).write_text("#error not installed\n")
    run_make(checkout / "userspace", f"O={tmp_path}", f"CPPFLAGS=-I{tmp_path}", "CFLAGS=-O0")
    for arguments, status, package in (
        ("tls", 4, "libmbedtls-dev"),
        ("tls --tls=1.3", 4, "libssl-dev"),
        ("run null --size=lan.pcap", 2, "libpcap0.8-dev"),
    ):
        process = subprocess.run(
            [tmp_path / "macctl", *arguments.split()], capture_output=True, text=True, check=False
        )
        assert process.returncode == status
        assert package in process.stderr


@pytest.fixture(scope="session")
def macctl_3(checkout):
    """macctl with the mbedTLS of Debian's newest suite."""

    def fill(root):
        archive = Archive(LATEST, get_host_architecture())
        archive.unpack_packages(
            [p for p in archive.resolve_dependencies(["libmbedtls-dev"]) if "mbed" in p], root
        )

    root = cache.get_or_create_entry("mbedtls-latest", LATEST, "fetching mbedTLS 3", fill)
    libraries = next(root.glob("usr/lib/*/libmbedtls.so")).parent
    directory = cache.get_build_directory("native-mbedtls-3")
    with cache.hold_lock(directory):
        run_make(
            checkout / "userspace", f"O={directory}", f"CPPFLAGS=-isystem {root}/usr/include",
            f"LDFLAGS=-L{libraries} -Wl,--disable-new-dtags,-rpath,{libraries}",
        )  # fmt: skip
    return directory / "macctl"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "versions", "count"), [("macctl_path", "1.2", 80), ("macctl_3", "all", 80 + 38)]
)
def test_every_cell_completes(request, program, versions, count):
    program = request.getfixturevalue(program)
    result = run_tls(program, "--tls", versions, "--level=all", "--iterations=1", "--cipher=all")
    assert len(result["results"]) == count
    for row in result["results"]:
        check_negotiated(row)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "choice"),
    [
        ("macctl_path", "--level=low"),
        ("macctl_3", "--level=low"),
        ("macctl_3", "--tls=1.3 --key-exchange=ECDHE-PSK,ECDHE-RSA,ECDHE-ECDSA"),
    ],
)
def test_parts_add_up_for_every_key_exchange(request, program, choice):
    program = request.getfixturevalue(program)
    check_parts_add_up(run_tls(program, "--meter=callgrind", *choice.split()))
