# SPDX-License-Identifier: GPL-2.0-or-later
"""One result file, and the machine that it describes."""

from dataclasses import dataclass
from functools import cached_property

from .node import Node

# The same sentences as macctl prints.
_EMULATION_CAVEATS = {
    "emulated": "Emulated CPU: these timings say nothing about hardware.",
    "icount": "Emulated CPU, 1 ns = 1 instruction: "
    "these figures say nothing about time on hardware.",
}
_PORTABLE_UML_CAVEAT = (
    "Real timings, but of portable code alone: this UML kernel has no SIMD drivers."
)


@dataclass(frozen=True, eq=False)
class Result:
    """`name` identifies the file in figures and tables."""

    name: str
    document: Node

    @property
    def environment(self) -> Node:
        return self.document["environment"]

    @property
    def platform(self) -> str:
        return self.environment.get_text("platform") or "unknown"

    @property
    def is_emulated(self) -> bool:
        return self.platform in _EMULATION_CAVEATS

    @property
    def is_portable_uml(self) -> bool:
        """`uml_simd` comes from the module, like `hz`. Only an unpatched UML names no host CPU."""
        environment = self.environment
        is_known = "hz" in environment or environment.get_text("cpu") == "UML"
        return self.platform == "uml" and is_known and not environment.get_flag("uml_simd")

    @cached_property
    def failed_drivers(self) -> set[str]:
        """The drivers that gave a wrong output, an error or a hang in any cell."""
        return {
            row.get_text("driver") or row.get_text("algorithm")
            for row in self.document.get_nodes("results")
            if row.get_text("status") in ("wrong-output", "error", "hung")
        }

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.platform})"

    @property
    def machine_description(self) -> str:
        kernel = self.environment.get_text("kernel")
        cpu_count = self.environment.get_number("cpus_online")
        parts = (
            f"platform {self.platform}",
            kernel and f"Linux {kernel}",
            self.environment.get_text("architecture"),
            self.environment.get_text("cpu"),
            f"{cpu_count:.0f} CPU{'s' * (cpu_count > 1)}" if cpu_count > 0 else "",
            self.document.get_text("tls.library"),
        )
        return ", ".join(filter(None, parts))

    @property
    def caveats(self) -> list[str]:
        """The sentences that must accompany every figure of this result."""
        debug_options = ", ".join(self.environment.get_texts("debug_options"))
        sentences = (
            _EMULATION_CAVEATS.get(self.platform),
            self.is_portable_uml and _PORTABLE_UML_CAVEAT,
            debug_options and f"These kernel options distort timings: {debug_options}.",
            self.document.get_text("tls.caveat"),
            not self.is_emulated and self.document.get_text("advice.caveat"),
        )
        return [sentence for sentence in sentences if sentence]
