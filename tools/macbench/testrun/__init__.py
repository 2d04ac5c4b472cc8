# SPDX-License-Identifier: GPL-2.0-or-later
"""Run the unit tests, the host's pytest suite and the kselftests, and add up their results."""
