# SPDX-License-Identifier: GPL-2.0-or-later
"""Measure macbench beside tcrypt: probe effect, accuracy, saturation and its speed modes."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from . import tcrypt_log
from .macvm import ICOUNT, run_script
from .overhead import LOOP_SCRIPT
from .scoreboard import Score
from .tcrypt_log import Row

DRIVERS = ("cmac(aes-aesni)", "hmac(sha256-generic)", "hmac(sha512-generic)")
SIZES = (16, 256, 2048, 65536)
MAX_ADDED_INSTRUCTIONS = 20
MAX_TASK_ERROR = 0.02

# tcrypt always fails to load, by design, and has no size above 8 KiB.
OVERHEAD_SCRIPT = """
modprobe macbench_testloop
loop=/sys/module/macbench_testloop/parameters/measure
sizes=$1; shift
for driver; do
    dmesg -c >/dev/null
    modprobe tcrypt mode=300 alg="$driver" sec=0 klen=16 2>/dev/null || true
    dmesg >log
    for size in $sizes; do
        ms=$((size == 16 ? 1000 : 100))
        echo "$driver $size $ms" >$loop
        peer=$(sed -n "s/.* $size byte blocks, *$size .*: *\\([0-9]*\\) cycles.*/\\1/p" log)
        peer=$(echo "${peer:-null}" | tail -n 1)
        macctl run "$driver" --size $size --duration ${ms}ms --iterations 1 --json - |
            jq -c --argjson bare "$(cat $loop)" --argjson tcrypt "$peer" '.results[0] |
                {driver, size: .size_bytes, bare: ($bare / 1000), $tcrypt,
                 effective: .metrics.cpu_ns.median, task: .metrics.absolute_task_ns.median}'
    done
done
"""

SATURATION_SCRIPT = """
modprobe macbench_testdev lanes=8 latency_us=2000
macctl run hmac-sha256-testdev --size 16 --depth 16 --json - |
    jq '.results[0].metrics.ops_per_s.median'
modprobe tcrypt mode=400 alg=hmac-sha256-testdev sec=1 klen=16 2>/dev/null || true
dmesg | grep -o '[0-9]* opers/sec' | head -n 1 | cut -d ' ' -f 1
"""
DEVICE_OPS_PER_S = 8 / 2000e-6

MAX_MODE_ERROR = 0.03
PAGE_BYTES = 4096


class Sample(NamedTuple):
    """Rows of a mode. tcrypt's overhead is the excess of its `first_row` over a bare loop."""

    first_row: Row
    loop_arguments: str
    options: str = ""


CBC_LOOP = "skcipher 32 0 0 1"
SHA256_SAMPLE = Sample(Row(304, "sha256", "tag", 0, 16), "ahash 0")
LATEST_SAMPLES = (
    SHA256_SAMPLE,
    Sample(Row(319, "crc32c", "tag", 0, 16), "ahash 0"),
    Sample(Row(211, "gcm(aes)", "encrypt", 16, 16), "aead 16 8", "--key-size 16"),
    Sample(Row(213, "rfc7539esp(chacha20,poly1305)", "encrypt", 36, 16), "aead 36 8"),
    Sample(Row(215, "gcm(aes)", "encrypt", 16, 16), "aead 16 8", "--key-size 16 --size 16,1420"),
    Sample(Row(214, "chacha20", "encrypt", 32, 16), CBC_LOOP),
    Sample(Row(500, "cbc(aes)", "encrypt", 32, 16), CBC_LOOP, "--key-size 32 --size 16,1420,4K"),
    Sample(Row(600, "cbc(aes)", "encrypt", 32, 16), CBC_LOOP, "--key-size 32 --size 256,4K"),
)


def measure_overhead() -> Iterator[Score]:
    cells = run_script(ICOUNT, OVERHEAD_SCRIPT, " ".join(map(str, SIZES)), *DRIVERS)
    # On longer operations the timer tick's share, which varies, is larger than what is measured.
    for cell in (cell for cell in cells if cell["size"] == min(SIZES)):
        added = cell["effective"] - cell["bare"]
        yield Score(
            f"instructions added to {cell['bare']:,.0f}: {cell['driver']}, {cell['size']} B",
            f"{added:.0f}",
            f"{cell['tcrypt'] - cell['bare']:.0f}",
            f"{MAX_ADDED_INSTRUCTIONS} or fewer",
            added <= MAX_ADDED_INSTRUCTIONS,
        )
    for size in SIZES:
        cells_of_size = [cell for cell in cells if cell["size"] == size]
        error = max((cell["task"] / cell["bare"] - 1 for cell in cells_of_size), key=abs)
        tcrypt_errors = [
            cell["tcrypt"] / cell["bare"] - 1 for cell in cells_of_size if cell["tcrypt"]
        ]
        yield Score(
            f"task mode's worst error against the bare loop, {size} B",
            f"{error:+.1%}",
            f"{max(tcrypt_errors, key=abs):+.1%}" if tcrypt_errors else "no such size",
            f"within {MAX_TASK_ERROR:.0%}",
            abs(error) <= MAX_TASK_ERROR,
        )


def measure_saturation() -> Iterator[Score]:
    rate, tcrypt_rate = run_script(ICOUNT, SATURATION_SCRIPT)
    yield Score(
        f"operations/s from 8 lanes that can give {DEVICE_OPS_PER_S:,.0f}",
        f"{rate:,.0f}",
        f"{tcrypt_rate:,.0f}",
        "90%, and 4x",
        rate >= max(0.9 * DEVICE_OPS_PER_S, 4 * tcrypt_rate),
    )


def _get_sample_script(sample: Sample) -> str:
    """Commands that print the bare loop's picoseconds, then macctl's rows."""
    row = sample.first_row
    return (
        f"echo '{row.algorithm} {row.size_bytes} 0 {sample.loop_arguments}' >$loop; cat $loop\n"
        f"macctl run --tcrypt-mode {row.mode} {sample.options} --duration 3ms --iterations 1"
        " --json - | jq -c .results\n"
    )


def _find_tcrypt_row(mode: int, result: dict[str, Any], cycles: dict[Row, int]) -> Row:
    """tcrypt counts the salt in a key, and the padding in a size."""
    salt_bytes = 4 if result["algorithm"].startswith("rfc") else 0
    row = Row(
        mode,
        result["algorithm"],
        result["operation"],
        0 if result["operation"] == "tag" else result["key_bytes"] + salt_bytes,
        result["size_bytes"],
        int(result["conditions"].get("update_size", 0)),
    )
    return row if row in cycles else row._replace(size_bytes=-(-row.size_bytes // 16) * 16)


def _explain_incomparable(row: Row, is_latest: bool) -> str:
    """Why tcrypt does other work than its row says, or "" if it does not."""
    # crypto_ahash_final() resets the request's length, and tcrypt sets it only once.
    if row.update_bytes and is_latest:
        return "tcrypt's updates are empty"
    # The buffer of these ciphers follows the key in its page.
    is_cipher_split = row.mode in (214, 500) and row.size_bytes + row.key_bytes > PAGE_BYTES
    is_hash_split = row.operation == "tag" and (row.update_bytes or row.size_bytes) > PAGE_BYTES
    return "tcrypt splits the buffer" if is_cipher_split or is_hash_split else ""


def _compare_modes(target: str, samples: Sequence[Sample]) -> Iterator[Score]:
    script = tcrypt_log.get_script(f"mode={sample.first_row.mode}" for sample in samples)
    script += LOOP_SCRIPT + "".join(map(_get_sample_script, samples))
    values = iter(run_script((*ICOUNT, "--target", target), script))
    cycles = tcrypt_log.parse_cycles(next(values))
    for sample in samples:
        mode = sample.first_row.mode
        overhead = cycles[sample.first_row] - next(values) / 1000
        errors: dict[str, list[float]] = {}
        for result in next(values):
            row = _find_tcrypt_row(mode, result, cycles)
            error = result["metrics"]["core_cycles"]["median"] / (cycles[row] - overhead) - 1
            errors.setdefault(_explain_incomparable(row, target == "x86-latest"), []).append(error)
        for reason, group in errors.items():
            worst = max(group, key=abs)
            rows = f"{target} mode {mode}, worst of {len(group)}"
            if reason:
                yield Score(f"  {rows}: {reason}", f"{worst:+.1%}")
            else:
                yield Score(
                    f"{rows}, less tcrypt's overhead of {overhead:.0f}",
                    f"{worst:+.1%}",
                    target=f"within {MAX_MODE_ERROR:.0%}",
                    passed=abs(worst) <= MAX_MODE_ERROR,
                )


def measure_modes() -> Iterator[Score]:
    yield from _compare_modes("x86-latest", LATEST_SAMPLES)
    # On Linux 6.12 the rows with several updates can be compared too.
    yield from _compare_modes("x86", [SHA256_SAMPLE])


PARTS = {"probe": measure_overhead, "saturation": measure_saturation, "modes": measure_modes}
