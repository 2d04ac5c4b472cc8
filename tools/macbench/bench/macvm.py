# SPDX-License-Identifier: GPL-2.0-or-later
"""Running a benchmark's commands in a guest."""

import json
import math
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from macbench.guest.host import CHECKOUT, run_command

UML = ("--target", "uml")
ICOUNT = ("--icount",)

# The same batches as peer/protocol.h, so that both sides take the minimum of like samples.
_BATCH_NS = 2e6


class Workload(NamedTuple):
    algorithm: str
    size_bytes: int
    key_bytes: int = 0  # 0 for an unkeyed hash


class Timing(NamedTuple):
    driver: str
    min_ns: float


def run_script(options: Sequence[str | Path], script: str, *arguments: str) -> list[Any]:
    """Run a shell script under macvm `options`. Return its output, one JSON value per line."""
    output = run_command(
        CHECKOUT / "tools/macvm", *options, "--", "sh", "-ec", script, "sh", *arguments
    )
    return [json.loads(line) for line in output.splitlines()]


def measure_min_ns(
    estimated_ns: Mapping[Workload, float], batch_count: int
) -> dict[Workload, Timing]:
    """The time per operation of each workload in its fastest batch, on uml.

    Load on the host only adds time, so the minimum is robust to it. A batch is a number of
    operations, from `estimated_ns`: a duration could end without any on a loaded host.
    """
    script = ""
    for (algorithm, size_bytes, key_bytes), ns in estimated_ns.items():
        key_option = f"--key-size {key_bytes}" if key_bytes else ""
        script += (
            f"macctl run {shlex.quote(algorithm)} --size {size_bytes} {key_option}"
            f" --volume {size_bytes * math.ceil(_BATCH_NS / ns)} --iterations {batch_count}"
            " --json - | jq -c '.results[0] | [.driver, (.samples.wall_ns | min)]'\n"
        )
    timings = run_script(UML, f"set -o pipefail\n{script}")
    return {w: Timing(*timing) for w, timing in zip(estimated_ns, timings, strict=True)}
