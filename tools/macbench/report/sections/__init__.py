# SPDX-License-Identifier: GPL-2.0-or-later
"""The sections of a report. Each selects the cells that it can show, and may find none."""

from collections.abc import Sequence

from macbench.results import Result

from ..cells import create_cells
from ..model import Section
from . import (
    advice,
    changes,
    cost,
    latency,
    load,
    net,
    resources,
    scheduling,
    simd,
    streams,
    tables,
    tls,
)


def build_sections(results: Sequence[Result]) -> list[Section]:
    cells = [cell for result in results for cell in create_cells(result, len(results) > 1)]
    handshake_cells = [cell for cell in cells if "key_exchange" in cell.factors]
    ok_cells = [cell for cell in cells if cell.is_ok and "key_exchange" not in cell.factors]
    unique_cells = [cell for cell in ok_cells if "repeat" not in cell.factors]
    net_cells = [cell for cell in unique_cells if cell["operation"].text in net.PROTOCOLS]
    call_cells = [cell for cell in unique_cells if cell["operation"].text not in net.PROTOCOLS]
    numbers = tables.build_numbers_section(ok_cells)
    sections = (
        changes.build_section(results),
        advice.build_section(results),
        simd.build_section(call_cells),
        cost.build_size_section(call_cells),
        cost.build_driver_section(call_cells),
        streams.build_section(call_cells),
        net.build_section(net_cells),
        load.build_section(unique_cells),
        resources.build_section(unique_cells),
        cost.build_option_section(call_cells),
        cost.build_mode_section(call_cells),
        scheduling.build_section(unique_cells),
        latency.build_section(unique_cells),
        tls.build_section(handshake_cells),
        tables.build_problem_section(results, cells),
        numbers,
        tables.build_machine_section(results),
    )
    if not any(finding.figure for section in sections for finding in section.findings):
        numbers.findings = list(tables.describe_cost_range(unique_cells))
    return [s for s in sections if s.figures or s.findings or any(t.rows for t in s.tables)]
