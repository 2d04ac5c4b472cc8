# SPDX-License-Identifier: GPL-2.0-or-later
"""CPU time is correct when the kernel's clocks disagree."""

import json

import pytest


@pytest.mark.slow
def test_a_fast_scheduler_clock_does_not_inflate_cpu_time(macvm):
    # The TSC runs at 1 GHz. The wall clock is the HPET's, and the scheduler's is 25% fast.
    process = macvm(
        "--icount", "--append", "tsc_early_khz=800000 clocksource=hpet", "--",
        "macctl", "run", "hmac(sha256)", "--duration", "50ms", "--iterations", "1", "--json", "-",
    )  # fmt: skip
    assert process.returncode == 0, process.stderr
    parallelism = json.loads(process.stdout)["results"][0]["metrics"]["parallelism"]["median"]
    assert parallelism == pytest.approx(1, abs=0.02)
