# SPDX-License-Identifier: GPL-2.0-or-later
"""The linter rejects upward dependencies and cycles, in C and in Python."""

import pytest

from macbench.lint.layers import find_violations

VALID_TREE = {
    "kmod/core/clock.h": "",
    "kmod/engine/run.h": '#include "core/clock.h"',
    "kmod/engine/run.c": '#include "run.h"\n#include "engine/worker.h"',
    "kmod/engine/worker.h": "",
    "userspace/util/text.h": "",
    "userspace/cmd/run.h": '#include "util/text.h"\n#include "generated.inc"',
    "tools/macbench/guest/cache.py": "",
    "tools/macbench/guest/boot.py": "from . import cache",
    "tools/macbench/lint/cli.py": "from macbench.guest import cache",
}


@pytest.mark.parametrize(
    ("file", "content", "expected"),
    [
        ("kmod/core/clock.c", '#include "clock.h"', None),
        ("kmod/core/clock.c", '#include "engine/run.h"', "must not depend on kmod/engine/run.h"),
        ("kmod/workloads/net/udp.c", '#include "../../engine/run.h"', "must not depend"),
        ("kmod/engine/worker.c", '#include "engine/run.h"', "cycle: kmod/engine/"),
        ("kmod/new/file.c", "", "is in no layer"),
        ("userspace/util/text.c", '#include "cmd/run.h"', "must not depend on userspace/cmd"),
        ("tools/macbench/guest/cache.py", "from .boot import run", "cycle: tools/macbench/guest/"),
        ("tools/macbench/guest/host.py", "from ..lint import cli", "must not depend"),
        ("tools/macbench/report/page.py", "import macbench.guest.cache", "must not depend"),
    ],
)
def test_violation_is_reported(tmp_path, file, content, expected):
    for name, text in (VALID_TREE | {file: content}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    messages = list(find_violations(tmp_path))
    assert len(messages) == (1 if expected else 0), messages
    assert not expected or expected in messages[0]
