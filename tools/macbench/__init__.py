# SPDX-License-Identifier: GPL-2.0-or-later
"""The Python tools of macbench: reports, guests, the test runner and benchmarks."""

__version__ = "0.2.1"
