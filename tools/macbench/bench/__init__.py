# SPDX-License-Identifier: GPL-2.0-or-later
"""Benchmarks of macbench itself, beside its peers. See docs/performance.md."""
