# SPDX-License-Identifier: GPL-2.0-or-later
"""The linters of every language in the checkout, and the check of its layers."""
