#!/usr/bin/env python3.15
# SPDX-License-Identifier: GPL-2.0-or-later
"""Time every command, on a small and a large input, at native speed."""

import sys
import time
from collections.abc import Iterator

from scoreboard import Line, in_guest, show

from macbench.guest.host import CHECKOUT, run

BOOT_SECONDS = 6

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
    read -r begin _ </proc/uptime
    status=0
    eval "macctl $command" >/dev/null 2>&1 || status=$?
    read -r end _ </proc/uptime
    echo "[$begin, $end, $status]"
done
"""


def macctl() -> Iterator[Line]:
    timings = in_guest("--target uml", SCRIPT, *COMMANDS)
    for command, (begin, end, status) in zip(COMMANDS, timings, strict=True):
        what = f"macctl {command.split(' --json')[0]}"
        yield Line(what, f"{end - begin:.2f} s", "", "exit 0" if status else "", not status)


def macvm() -> Iterator[Line]:
    for target in ("x86", "uml"):
        command = (CHECKOUT / "tools/macvm", "--target", target, "--", "true")
        run(*command)
        begin = time.monotonic()
        run(*command)
        seconds = time.monotonic() - begin
        yield Line(
            f"a warm macvm --target {target} -- true", f"{seconds:.1f} s", "",
            f"under {BOOT_SECONDS} s", seconds < BOOT_SECONDS,
        )  # fmt: skip


if __name__ == "__main__":
    sys.exit(show({"macctl": macctl, "macvm": macvm}))
