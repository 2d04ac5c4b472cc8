# SPDX-License-Identifier: GPL-2.0-or-later
"""Time macreport on 10,000 cells: a real sweep, repeated under synthetic conditions."""

import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from macbench.guest.host import CHECKOUT, require_packages, run_command

from .macvm import UML, run_script
from .scoreboard import Score

# On a loaded host a cell may fail, which does not matter here: the pipeline's status is jq's.
SWEEP_SCRIPT = """
macctl run --preset generic --op tag --size 16,64,256,1K,4K --sessions 1,2 --api shash,ahash \
    --duration 10ms --iterations 3 --json - | jq -c .
"""
CELL_COUNT = 10_000


def replicate_rows(rows: list[Any]) -> Iterator[Any]:
    for cell_index in range(CELL_COUNT):
        copy_index, row_index = divmod(cell_index, len(rows))
        conditions = rows[row_index]["conditions"] | {"misalign": str(copy_index // 5)}
        yield rows[row_index] | {"depth": 1 << copy_index % 5, "conditions": conditions}


def time_report() -> Iterator[Score]:
    require_packages("report")
    (document,) = run_script(UML, SWEEP_SCRIPT)
    document["results"] = list(replicate_rows(document["results"]))
    with tempfile.TemporaryDirectory() as directory:
        result, page = Path(directory, "large.json"), Path(directory, "large.html")
        result.write_text(json.dumps(document))
        start = time.monotonic()
        run_command(CHECKOUT / "tools/report", result)
        yield Score(
            f"macreport: {CELL_COUNT:,} cells, {result.stat().st_size / 1e6:.0f} MB",
            f"{time.monotonic() - start:.1f} s",
        )
        figure_count = page.read_text().count("<img")
        yield Score(f"its page, with {figure_count} figures", f"{page.stat().st_size / 1e6:.0f} MB")


PARTS = {"report": time_report}
