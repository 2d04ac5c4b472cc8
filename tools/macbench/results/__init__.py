# SPDX-License-Identifier: GPL-2.0-or-later
"""Reading the result files that macctl writes. See docs/results.md."""

from .files import ResultError, load_document, load_results
from .node import Estimate, Node, sanitize_text
from .result import Result

__all__ = [
    "Estimate", "Node", "Result", "ResultError", "load_document", "load_results", "sanitize_text",
]  # fmt: skip
