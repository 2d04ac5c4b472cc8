# SPDX-License-Identifier: GPL-2.0-or-later
"""macctl's own parsers, given mutated copies of valid input under ASan and UBSan."""

import json
import os
import subprocess

import pytest
import result_files

from macbench.guest import cache
from macbench.guest.host import CHECKOUT, require_packages, run_make

pytestmark = pytest.mark.slow

SANITIZE = "-O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
SEED = os.environ.get("MACBENCH_SEED", "1")
SCALE = 50 if os.environ.get("MACBENCH_LONG") else 1

OPTIONS = """algorithm=hmac(sha256),authenc(hmac(sha1),cbc(aes)) op=tag,key size=16,1.5K,2MiB
size=64-1500 size=64:7+576:4+1500:1 size=imix key-size=32 tag-size=12 assoc-size=8 segments=16
misalign=63 working-set=1G sessions=1,cpus,20000 depth=1024 cpus=0-3,8,1020-1023 unbound=no,yes
rate=0.5,1000 freq=min,1.8GHz smt=off park=1,2-3+6,half background=cpu:3 duration=1.5s
window=5ms:15s iterations=10 precision=0.5% budget=1min volume=5.8MB label=text"""

# One result with every kind of member, and one that was interrupted inside its cells.
GUEST = """set -e
modprobe macbench_testdev
cp /proc/interrupts interrupts
macctl run 'cmac(aes)' --drivers all --op tag,key --size 64,1K --background none,cpu --budget 1ms \
    --json drivers.json
macctl run hmac-sha256-testdev --depth 4 --sessions 2 --rate 100 --trace --duration 100ms \
    --json queued.json
macctl run 'hmac(md5)' --volume 8K,16K --json streams.json
timeout -s INT 1 macctl run md5 --sessions 1,2 --rate 1000 --json unfinished.json || true
"""


@pytest.fixture(scope="session")
def fuzz():
    require_packages("native", "test")
    directory = cache.get_build_directory("fuzz")
    with cache.hold_lock(directory):
        run_make(CHECKOUT / "userspace", f"O={directory}", f"CFLAGS={SANITIZE}", "TRACE=no",
             "MBEDTLS=no", "LIBSSL=no", f"{directory}/fuzz")  # fmt: skip
    return directory / "fuzz"


def assert_no_crash(fuzz, directory, reader, count, samples):
    count *= SCALE
    process = subprocess.run(
        [fuzz, reader, str(count), SEED, *samples], cwd=directory, check=False, timeout=count,
        stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, errors="replace",
    )  # fmt: skip
    assert process.returncode == 0, (
        f"{reader} failed on {directory}/input:\n{process.stderr[-6000:]}"
    )
    # If nearly all mutations were rejected at once, little code would be covered.
    assert int(process.stderr.split()[-1]) > count / 20


def write_samples(directory, texts):
    paths = [directory / f"sample{number}" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    return paths


def test_job_files(fuzz, tmp_path):
    assert_no_crash(fuzz, tmp_path, "job", 1000, sorted(CHECKOUT.glob("userspace/presets/*.ini")))


def test_option_values(fuzz, tmp_path):
    assert_no_crash(fuzz, tmp_path, "option", 4000, write_samples(tmp_path, OPTIONS.split()))


def test_vectors(fuzz, tmp_path):
    lines = (CHECKOUT / "userspace/known-answers.jsonl").read_text().splitlines(keepends=True)
    assert_no_crash(
        fuzz, tmp_path, "vectors", 4000, write_samples(tmp_path, [*lines[::10], "".join(lines[:3])])
    )


def test_files_from_guest(fuzz, macvm, tmp_path):
    process = macvm("--icount", "--output", tmp_path, "--", "sh", "-c", GUEST)
    assert process.returncode == 0, process.stderr
    synthetic_results = [
        json.dumps(result_files.make_ranked_sweep()),
        json.dumps(result_files.make_load_sweep()),
    ]
    results = sorted(tmp_path.glob("*.json")) + write_samples(tmp_path, synthetic_results)
    results += sorted(CHECKOUT.glob("tests/fixtures/schema-1/*.json"))
    assert_no_crash(fuzz, tmp_path, "interrupts", 2000, [tmp_path / "interrupts"])
    for reader in ("resume", "compare", "advise"):
        assert_no_crash(fuzz, tmp_path, reader, 300, results)
