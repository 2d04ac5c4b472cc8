# SPDX-License-Identifier: GPL-2.0-or-later
"""Deciding whether the guest's kernel stayed healthy, and how the command ended."""

import re

from .host import GuestError

_FAULT = re.compile(
    r"WARNING:|BUG:|kernel BUG at|Oops|Internal error:|Kernel panic|general protection fault"
    r"|UBSAN:|INFO: task .* blocked|INFO: \w+ (self-)?detected (expedited )?stall"
    r"|INFO: trying to register non-static key|unreferenced object|invoked oom-killer"
    r"|BUG \S+ \((Not t|T)ainted"
)
# The taint flags persist even if a command disables console output.
_TAINT_WARN = 9
_TAINTS = {5: "a bad page", 7: "an oops", _TAINT_WARN: "a warning", 14: "a soft lockup"}
_EXCERPT_LINES = 80


def _find_expected_warnings(console: str) -> list[str]:
    """The warnings that QEMU causes: its virtio-crypto offers RSA, which fails the self-test."""
    failed = re.findall(r"alg: self-tests for .* failed", console)
    if failed and all(re.search(r"virtio\S*-rsa", line) for line in failed):
        return re.findall(r"WARNING:.*crypto/testmgr\.c.* alg_test.*", console)
    return []


def _find_first_fault(console: str) -> int | None:
    expected = _find_expected_warnings(console)
    for index, line in enumerate(console.splitlines()):
        if _FAULT.search(line) and not line.endswith(tuple(expected)):
            return index
    return None


def create_error(reason: str, console: str) -> GuestError:
    """An error that quotes the console from the first fault on, or else its end."""
    lines = console.splitlines()
    first = _find_first_fault(console)
    start = max(0, len(lines) - _EXCERPT_LINES // 2 if first is None else first - 3)
    return GuestError("\n".join([reason, *lines[start : start + _EXCERPT_LINES]]))


def get_exit_status(status: str, console: str) -> int:
    """The command's exit status, from what init reported. Raises if the guest itself failed."""
    # The guest is killed after its report, so its last console line may be incomplete.
    if _find_first_fault(console.rpartition("\n")[0] if status else console) is not None:
        raise create_error("the guest's kernel reported a fault:", console)
    if status.startswith("error "):
        raise create_error(status.removeprefix("error ").strip(), console)
    report = re.fullmatch(r"exit (\d+) (\d+)\n", status)
    if not report:
        raise create_error("the guest stopped without reporting how the command ended", console)
    tainted = int(report[2]) & ~(1 << _TAINT_WARN if _find_expected_warnings(console) else 0)
    for bit, meaning in _TAINTS.items():
        if tainted >> bit & 1:
            raise create_error(f"the guest's kernel is tainted by {meaning}", console)
    return int(report[1])
