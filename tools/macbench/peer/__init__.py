# SPDX-License-Identifier: GPL-2.0-or-later
"""Crypto++ and OpenSSL on the host: independent references for outputs and for timings."""

import hashlib
import subprocess
from pathlib import Path
from typing import Literal, NamedTuple, Self

from macbench.guest import cache
from macbench.guest.host import GuestError, require_packages, run_command

type Library = Literal["cryptopp", "openssl"]

_DIRECTORY = Path(__file__).parent
_LINKER_FLAGS = {"cryptopp": "-lcryptopp", "openssl": "-lcrypto"}


class Inputs(NamedTuple):
    key: bytes = b""
    nonce: bytes = b""
    aad: bytes = b""
    msg: bytes = b""


def generate_bytes(seed: str, count: int) -> bytes:
    return hashlib.shake_128(seed.encode()).digest(count)


def _build_program(library: Library, optimize: bool) -> Path:
    source = _DIRECTORY / f"{library}.cpp"
    # Optimisation takes most of the build time, and only timing needs it.
    flags = ("-std=c++23", "-O2" if optimize else "-O0", "-D_GLIBCXX_ASSERTIONS")

    def build(directory: Path) -> None:
        require_packages("test", "kernel")  # the group "kernel" has libssl-dev
        run_command("g++", *flags, "-o", directory / "peer", source, _LINKER_FLAGS[library])

    recipe = (source.read_text(), (_DIRECTORY / "protocol.h").read_text(), flags)
    return cache.get_or_create_entry("peer", recipe, f"building the {library} peer", build) / "peer"


class Peer:
    """A child process that serves the requests of protocol.h. Use it in a with statement."""

    BATCH_COUNT = 20  # as in protocol.h

    def __init__(self, library: Library = "cryptopp", optimize: bool = False) -> None:
        program, pipe = _build_program(library, optimize), subprocess.PIPE
        self._library = library
        self._process = subprocess.Popen([program], stdin=pipe, stdout=pipe, text=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.communicate()

    def _send_request(self, command: str, algorithm: str, inputs: Inputs) -> str:
        assert self._process.stdin and self._process.stdout
        fields = (field.hex() or "-" for field in inputs)
        print(command, algorithm, *fields, file=self._process.stdin, flush=True)
        reply: str = self._process.stdout.readline()
        if not reply:
            raise GuestError(f"the {self._library} peer failed on algorithm {algorithm}")
        return reply

    def compute_output(self, algorithm: str, inputs: Inputs) -> bytes:
        """The ciphertext, if any, followed by the tag, if any."""
        return bytes.fromhex(self._send_request("compute", algorithm, inputs))

    def measure_min_ns(self, algorithm: str, inputs: Inputs) -> float:
        """The CPU time of one operation, without keying, in the fastest of BATCH_COUNT batches."""
        return float(self._send_request("time", algorithm, inputs))
