# SPDX-License-Identifier: GPL-2.0-or-later
"""Fixtures for the tests that run on the host."""

import os
import subprocess

import pytest

from macbench.guest import product
from macbench.guest.host import CHECKOUT


def pytest_runtest_setup(item):
    mark = item.get_closest_marker("on_demand")
    if mark and not os.environ.get("MACBENCH_ON_DEMAND"):
        pytest.skip(f"{mark.args[0]}: set MACBENCH_ON_DEMAND=1 to run it")


def _create_runner(program):
    def run(*arguments, **options):
        options = {"capture_output": True, "text": True} | options
        return subprocess.run([program, *map(str, arguments)], check=False, **options)

    return run


@pytest.fixture(scope="session")
def checkout():
    """The top of the source tree."""
    return CHECKOUT


@pytest.fixture(scope="session")
def macvm():
    """Runs tools/macvm with the given arguments. Keywords go to subprocess.run."""
    return _create_runner(CHECKOUT / "tools/macvm")


@pytest.fixture(scope="session")
def macctl_path():
    """macctl, built for the host."""
    return product.build_native_macctl()


@pytest.fixture(scope="session")
def macctl(macctl_path):
    """Runs macctl on the host, for the commands that need no module."""
    return _create_runner(macctl_path)
