# SPDX-License-Identifier: GPL-2.0-or-later
"""Time every command, on a small and a large input, at native speed."""

import time
from collections.abc import Iterator

from .macvm import UML, run_script
from .scoreboard import Score

MAX_BOOT_S = 6

COMMANDS = (
    "list 'cmac(aes)'",
    "list",
    "check",
    "check --drivers all",
    "run 'hmac(sha256)' --json small.json",
    "run --preset survey",
    "run --preset ipsec --duration 5ms --iterations 3 --json large.json",
    "net ah 'hmac(sha256)' --size 1400",
    "net ktls --duration 20ms --iterations 3",
    "tls --key-exchange ECDHE-RSA",
    "tls",
    "compare small.json small.json",
    "compare large.json large.json",
    "advise 'hmac(sha256)'",
    "advise --from large.json",
)

SCRIPT = """
for command; do
    read -r start _ </proc/uptime
    status=0
    eval "macctl $command" >/dev/null 2>&1 || status=$?
    read -r end _ </proc/uptime
    echo "[$start, $end, $status]"
done
"""


def time_macctl() -> Iterator[Score]:
    timings = run_script(UML, SCRIPT, *COMMANDS)
    for command, (start, end, status) in zip(COMMANDS, timings, strict=True):
        description = f"macctl {command.split(' --json')[0]}"
        yield Score(description, f"{end - start:.2f} s", "", "exit 0" if status else "", not status)


def time_macvm() -> Iterator[Score]:
    for target in ("x86", "uml"):
        run_script(("--target", target), "true")
        start = time.monotonic()
        run_script(("--target", target), "true")
        seconds = time.monotonic() - start
        yield Score(
            f"a warm macvm --target {target} -- true", f"{seconds:.1f} s", "",
            f"under {MAX_BOOT_S} s", seconds < MAX_BOOT_S,
        )  # fmt: skip


PARTS = {"macctl": time_macctl, "macvm": time_macvm}
