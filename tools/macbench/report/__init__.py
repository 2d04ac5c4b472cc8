# SPDX-License-Identifier: GPL-2.0-or-later
"""Figures and an HTML page from macbench's result files."""
