# SPDX-License-Identifier: GPL-2.0-or-later
"""The cache outside the checkout, which several checkouts may use at once."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .host import CHECKOUT, print_message

# tools/setup finds the cache by the same rule.
ROOT = Path(
    os.environ.get("MACBENCH_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "macbench"
).resolve()
VENV = ROOT / "venv"


def compute_digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:10]


def compute_fingerprint(files: Iterable[Path]) -> str:
    """A value that changes when one of the files is edited, added or removed."""
    return compute_digest([(str(f), f.stat().st_mtime_ns, f.stat().st_size) for f in sorted(files)])


@contextmanager
def hold_lock(path: Path, activity: str = "") -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name(path.name + ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if activity:
                print_message(f"waiting for another process that is {activity}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def create_empty_directory(directory: Path) -> Path:
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    return directory


def has_entry(name: str, recipe: object) -> bool:
    return (ROOT / f"{name}-{compute_digest(recipe)}" / ".complete").exists()


def get_or_create_entry(
    name: str, recipe: object, activity: str, populate: Callable[[Path], None], resume: bool = False
) -> Path:
    """A directory that `populate` fills once for each recipe, and that never changes afterwards.

    With `resume`, `populate` finds the files that an interrupted call left.
    """
    directory = ROOT / f"{name}-{compute_digest(recipe)}"
    complete = directory / ".complete"
    if not complete.exists():
        with hold_lock(directory, activity):
            if not complete.exists():
                print_message(activity)
                if not (resume and directory.exists()):
                    create_empty_directory(directory)
                populate(directory)
                complete.touch()
    return directory


def get_build_directory(name: str) -> Path:
    """A directory for this checkout's own build output."""
    # A package upgrade may install sources that are older than the objects, so it gets a new one.
    installation = compute_fingerprint([CHECKOUT / "VERSION"])
    directory = ROOT / "build" / f"{CHECKOUT.name}-{installation}" / name
    directory.mkdir(parents=True, exist_ok=True)
    return directory


def update_if_stale(directory: Path, state: str, update: Callable[[], None]) -> None:
    """Call `update` unless it last succeeded in the same state. The caller holds the lock."""
    stamp = directory / ".state"
    if not stamp.exists() or stamp.read_text() != state:
        stamp.unlink(missing_ok=True)
        update()
        stamp.write_text(state)
