# SPDX-License-Identifier: GPL-2.0-or-later
"""Git repositories for the tests of macab."""

import os

from macbench.guest.host import run_command

_GIT_ENVIRONMENT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}


def run_git(tree, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    return run_command("git", "-C", tree, *identity, *arguments, env=_GIT_ENVIRONMENT)


def commit_all(tree, subject):
    """Return the new commit's ID."""
    run_git(tree, "add", "--all")
    run_git(tree, "commit", "--allow-empty", "--message", subject)
    return run_git(tree, "rev-parse", "HEAD").strip()
