# SPDX-License-Identifier: GPL-2.0-or-later
"""macab: building two kernels, and comparing them over alternating boots."""
