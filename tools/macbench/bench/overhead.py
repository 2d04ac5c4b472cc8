# SPDX-License-Identifier: GPL-2.0-or-later
"""Count the instructions that core_cycles and tcrypt add to a bare loop of each operation."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from . import tcrypt_log
from .macvm import ICOUNT, run_script
from .scoreboard import Score

IMIX_SIZES = (64,) * 7 + (576,) * 4 + (1500,)


class Algorithm(NamedTuple):
    name: str
    api: str
    key_bytes: int
    assoc_bytes: int = 0
    is_library: bool = False  # then `api` is the one whose target applies

    @property
    def is_hash(self) -> bool:
        return self.api.endswith("hash")


SHASH = Algorithm("cmac(aes)", "shash", 16)
AHASH = Algorithm("cmac(aes)", "ahash", 16)
SKCIPHER = Algorithm("cbc(aes)", "skcipher", 16)
AEAD = Algorithm("rfc4106(gcm(aes))", "aead", 20, 16)
SIPHASH = Algorithm("siphash", "shash", 16, is_library=True)
SHA256 = Algorithm("sha256", "shash", 0, is_library=True)
CHACHA20POLY1305 = Algorithm("chacha20poly1305", "aead", 32, 13, is_library=True)


class Cell(NamedTuple):
    algorithm: Algorithm
    sizes: tuple[int, ...] = (16,)
    decrypt: bool = False
    in_place: bool = False
    segments: int = 1
    update_bytes: int = 0

    def get_options(self) -> list[str]:
        options = ["--size", "imix" if self.sizes == IMIX_SIZES else str(self.sizes[0])]
        if self.decrypt:
            options += ["--op", "decrypt"]
        if self.in_place:
            options.append("--in-place")
        if self.segments > 1:
            options += ["--segments", str(self.segments)]
        if self.update_bytes:
            options += ["--update-size", str(self.update_bytes)]
        return options


# The cells that tcrypt measures too.
TCRYPT_CELLS = (
    Cell(SHASH),
    Cell(AHASH),
    Cell(AHASH, (64,), update_bytes=16),
    Cell(SKCIPHER, in_place=True),
    Cell(SKCIPHER, decrypt=True, in_place=True),
    Cell(AEAD),
    Cell(AEAD, decrypt=True),
)
OTHER_CELLS = (
    Cell(SHASH, IMIX_SIZES),
    Cell(AHASH, (64,), segments=3),
    Cell(SKCIPHER),
    Cell(SKCIPHER, (64,), segments=3),
    Cell(AEAD, in_place=True),
    Cell(AEAD, (64,), segments=3),
    Cell(AEAD, IMIX_SIZES),
    Cell(AEAD, decrypt=True, in_place=True),
    Cell(SIPHASH),
    Cell(SHA256),
    Cell(CHACHA20POLY1305),
)

LOOP_SCRIPT = """
modprobe macbench_testloop
loop=/sys/module/macbench_testloop/parameters/measure
"""
TCRYPT_PARAMETERS = ("mode=300 alg=cmac(aes) klen=16", "mode=500", "mode=211")


def _get_loop_command(cell: Cell, api: str, size_bytes: int) -> str:
    """A command that prints the bare loop's picoseconds."""
    name, _, key_bytes, assoc_bytes, _ = cell.algorithm
    layout = f"{key_bytes} {assoc_bytes} {cell.decrypt:d} {cell.in_place:d} {cell.segments}"
    return f"echo '{name} {size_bytes} 0 {api} {layout} {cell.update_bytes}' >$loop; cat $loop"


def _get_cell_script(cell: Cell) -> str:
    """Commands that print the bare loop for each size, core_cycles, and tcrypt's own bare loop."""
    name = cell.algorithm.name
    api = "lib" if cell.algorithm.is_library else cell.algorithm.api
    lines = [_get_loop_command(cell, api, size) for size in cell.sizes]
    command = ["macctl", "run", name, "--api", api, *cell.get_options(), "--json", "-"]
    lines.append(f"{shlex.join(command)} | jq '.results[0].metrics.core_cycles.median'")
    if cell.update_bytes:
        lines.append(_get_loop_command(cell, "ahash-repeat", cell.sizes[0]))
    return "\n".join(lines) + "\n"


def _find_tcrypt_instructions(cycles: dict[tcrypt_log.Row, int], cell: Cell) -> int:
    """That of the shortest key, which comes first."""
    operation = "tag" if cell.algorithm.is_hash else "decrypt" if cell.decrypt else "encrypt"
    expected = (cell.algorithm.name, operation, cell.sizes[0], cell.update_bytes)
    return next(
        value
        for row, value in cycles.items()
        if (row.algorithm, row.operation, row.size_bytes, row.update_bytes) == expected
    )


def measure_added_instructions() -> Iterator[Score]:
    cells = TCRYPT_CELLS + OTHER_CELLS
    script = tcrypt_log.get_script(TCRYPT_PARAMETERS) + LOOP_SCRIPT
    values = iter(run_script(ICOUNT, script + "".join(map(_get_cell_script, cells))))
    tcrypt_cycles = tcrypt_log.parse_cycles(next(values))
    tcrypt_added_by_api: dict[str, float] = {}
    for cell in cells:
        api = cell.algorithm.api
        bare = sum(next(values) for _ in cell.sizes) / len(cell.sizes) / 1000
        added = next(values) - bare
        if cell in TCRYPT_CELLS:
            tcrypt_bare = next(values) / 1000 if cell.update_bytes else bare
            tcrypt_added = _find_tcrypt_instructions(tcrypt_cycles, cell) - tcrypt_bare
            tcrypt_added_by_api.setdefault(api, tcrypt_added)
            peer_value = f"{tcrypt_added:.0f}"
        else:
            tcrypt_added, peer_value = tcrypt_added_by_api[api], "no such mode"
        subject = f"lib:{cell.algorithm.name}" if cell.algorithm.is_library else api
        description = f"added to {bare:,.0f}: {subject} {' '.join(cell.get_options())}"
        target = tcrypt_added / 2
        yield Score(
            description, f"{added:.1f}", peer_value, f"within {target:.0f}", abs(added) <= target
        )


PARTS = {"instructions": measure_added_instructions}
