# SPDX-License-Identifier: GPL-2.0-or-later
"""macab's copy of a source equals git's checkout, and no other tree is written."""

import os
import random
import shutil
import subprocess
from dataclasses import replace

import pytest
from macab_support import commit_all, run_git

from macbench.ab import source as sources
from macbench.guest.host import GuestError

# "a" and "b" are each a file in some commits and a directory in others.
PATHS = ("a", "a/b", "a/b/c", "b", "b/a", "name with spaces", "é.c", "Kconfig")


def read_tree(root):
    """For each path, its contents and whether it is executable, or its link's target."""
    return {
        str(path.relative_to(root)): str(path.readlink())
        if path.is_symlink()
        else (path.read_bytes(), bool(path.stat().st_mode & 0o100))
        for path in root.rglob("*")
        if (path.is_symlink() or path.is_file()) and ".git" not in path.parts
    }


def read_timestamps(root):
    return {path: path.lstat().st_mtime_ns for path in root.rglob("*")}


def write_random_tree(root, generator):
    for path in root.iterdir():
        if path.name != ".git":
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    written = []
    for name in generator.sample(PATHS, 5):
        if any(f"{a}/".startswith(f"{b}/") for w in written for a, b in ((name, w), (w, name))):
            continue
        written.append(name)
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if generator.random() < 0.2:
            (root / name).symlink_to(generator.choice(["b", "nowhere"]))
        else:
            (root / name).write_bytes(generator.choice([b"", b"one\n", b"two\0\r\n"]))
            (root / name).chmod(generator.choice([0o644, 0o755]))


@pytest.fixture
def tree(tmp_path):
    root = tmp_path / "tree"
    root.mkdir()
    run_git(root, "init")
    for name in ("kept.c", "edited.c", "deleted.c", "renamed.c"):
        (root / name).write_text(f"{name}\n" * 5)
    (root / ".gitignore").write_text("*.o\n")
    commit_all(root, "first")
    return root


def test_any_sequence_of_commits_gives_gits_checkout(tree, tmp_path):
    generator, copy = random.Random(17), tmp_path / "copy"
    for step in range(40):
        write_random_tree(tree, generator)
        commit_all(tree, f"step {step}")
        sources.synchronize_directory(sources.load_commit(tree, "HEAD"), copy)
        assert read_tree(copy) == read_tree(tree), step


def test_the_work_tree_has_uncommitted_changes_and_is_only_read(tree, tmp_path):
    (tree / "edited.c").write_text("edited\n")
    (tree / "deleted.c").unlink()
    run_git(tree, "mv", "renamed.c", "staged.c")
    (tree / "untracked.c").write_text("new\n")
    (tree / "ignored.o").write_text("object\n")
    os.utime(tree / "kept.c", (1, 1))
    timestamps = read_timestamps(tree)

    source = sources.load_work_tree(tree)
    sources.synchronize_directory(source, tmp_path / "copy")

    assert read_timestamps(tree) == timestamps
    expected = read_tree(tree)
    del expected["ignored.o"]
    assert read_tree(tmp_path / "copy") == expected
    assert source.index == sources.load_commit(tree, commit_all(tree, "second")).index


def test_a_patch_series_changes_only_its_files_and_no_hard_link(tree, tmp_path):
    base, copy, links = sources.load_commit(tree, "HEAD"), tmp_path / "copy", tmp_path / "links"
    sources.synchronize_directory(base, copy)
    subprocess.run(["cp", "--archive", "--link", copy, links], check=True)
    original = read_tree(links)
    for number in (1, 2):
        (tree / "edited.c").write_text(f"version {number}\n")
        (tree / f"directory{number}").mkdir()
        (tree / f"directory{number}/added.c").write_text("added\n")
        commit_all(tree, f"edit {number}")
    run_git(tree, "mv", "renamed.c", "moved.c")
    run_git(tree, "rm", "deleted.c")
    commit_all(tree, "rename and delete")
    patch = tmp_path / "series.patch"
    patch.write_text(run_git(tree, "format-patch", "--stdout", "-3"))

    patched = sources.apply_patch(base, patch)
    sources.synchronize_directory(patched, copy)

    assert read_tree(copy) == read_tree(tree)
    assert read_tree(links) == original
    assert (copy / "kept.c").samefile(links / "kept.c")
    with pytest.raises(GuestError, match=r"series\.patch does not apply to HEAD"):
        sources.apply_patch(patched, patch)


def test_an_interrupted_update_is_repaired(tree, tmp_path):
    old, copy, expected = sources.load_commit(tree, "HEAD"), tmp_path / "copy", read_tree(tree)
    sources.synchronize_directory(old, copy)
    for name in ("added.c", "edited.c", "kept.c"):
        (tree / name).write_text("new\n")
    new = sources.load_commit(tree, commit_all(tree, "second"))

    def read_two_files(index):
        yield from list(new.read_base(index))[:2]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sources.synchronize_directory(replace(new, read_base=read_two_files), copy)
    assert (copy / "edited.c").read_text() == "new\n"
    sources.synchronize_directory(old, copy)
    assert read_tree(copy) == expected
