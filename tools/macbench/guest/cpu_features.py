# SPDX-License-Identifier: GPL-2.0-or-later
"""The x86 features that select crypto implementations, and that macvm can hide from a guest."""

from collections.abc import Iterable

# Each feature, by its name in /proc/cpuinfo, with the features that no real CPU has without it.
DEPENDENT_FEATURES: dict[str, tuple[str, ...]] = {
    "ssse3": ("sse4_1",),
    "sse4_1": ("sse4_2", "aes", "pclmulqdq", "sha_ni", "gfni"),
    "sse4_2": ("avx",),
    "avx": ("avx2", "fma", "f16c"),
    "avx2": ("avx512f", "vaes", "vpclmulqdq"),
    "avx512f": ("avx512vl", "avx512bw", "avx512dq", "avx512cd", "avx512ifma", "avx512vbmi"),
    "aes": ("vaes",),
    "pclmulqdq": ("vpclmulqdq",),
    "bmi2": ("adx",),
}
FEATURES = sorted({*DEPENDENT_FEATURES}.union(*DEPENDENT_FEATURES.values()))


def _add_dependents(features: Iterable[str]) -> set[str]:
    return {*features}.union(*(_add_dependents(DEPENDENT_FEATURES.get(f, ())) for f in features))


def parse_mask(text: str) -> tuple[str, ...]:
    """Return the features of a comma-separated list, and all that depend on them."""
    names = text.lower().replace("-", "_").replace(",", " ").split()
    if unknown := [name for name in names if name not in FEATURES]:
        raise ValueError(f"unknown feature {unknown[0]}; expected one of {', '.join(FEATURES)}")
    return tuple(sorted(_add_dependents(names)))
