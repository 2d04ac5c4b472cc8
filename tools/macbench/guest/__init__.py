# SPDX-License-Identifier: GPL-2.0-or-later
"""Build macbench for a guest kernel, boot that kernel, and run a command in it."""
