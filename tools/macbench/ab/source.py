# SPDX-License-Identifier: GPL-2.0-or-later
"""A kernel's source as an index of its files, from git, from the cache, or with patches applied.

Nothing here writes to the tree that it reads.
"""

import hashlib
import json
import os
import re
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from macbench.guest import cache, kernels
from macbench.guest.host import GuestError, get_environment, run_command

# The modes of a git tree.
_REGULAR, _EXECUTABLE, _SYMLINK, _SUBMODULE = "100644", "100755", "120000", "160000"
_PATCH_HEADER = re.compile(r"^(?:---|\+\+\+|diff --git) (.*)", re.MULTILINE)

# For each path, "MODE OBJECT_ID" as git computes them.
type Index = dict[str, str]
# Returns the contents of some files of an index, in order.
type Reader = Callable[[Index], Iterator[bytes]]


@dataclass(frozen=True)
class Source:
    name: str
    index: Index
    read_base: Reader
    overlay: dict[str, bytes] = field(default_factory=dict)  # the files that differ from the base


def _read_file(file: Path) -> bytes:
    return os.fsencode(file.readlink()) if file.is_symlink() else file.read_bytes()


def _compute_entry(file: Path, content: bytes) -> str:
    mode = _EXECUTABLE if file.lstat().st_mode & stat.S_IXUSR else _REGULAR
    object_id = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
    return f"{_SYMLINK if file.is_symlink() else mode} {object_id}"


def _list_files(root: Path) -> list[str]:
    return [
        str((directory / name).relative_to(root))
        for directory, _, names in root.walk()
        for name in names
    ]


def _overlay_files(source: Source, root: Path, paths: Iterable[str]) -> Source:
    """Replace `paths` with their versions in `root`, and delete those that it lacks."""
    index, overlay = dict(source.index), dict(source.overlay)
    for path in paths:
        if (root / path).is_symlink() or (root / path).is_file():
            overlay[path] = _read_file(root / path)
            index[path] = _compute_entry(root / path, overlay[path])
        else:
            index.pop(path, None)
    return replace(source, index=index, overlay=overlay)


def load_directory(root: Path) -> Source:
    """`root` must never change: its index is computed once."""

    def populate(directory: Path) -> None:
        index = {p: _compute_entry(root / p, _read_file(root / p)) for p in _list_files(root)}
        (directory / "index.json").write_text(json.dumps(index))

    def read_files(index: Index) -> Iterator[bytes]:
        return (_read_file(root / path) for path in index)

    recipe = cache.compute_fingerprint([root / "Makefile"])
    entry = cache.get_or_create_entry("ab-index", recipe, "indexing the kernel's source", populate)
    return Source(str(root), json.loads((entry / "index.json").read_text()), read_files)


def load_uml_source() -> Source:
    return replace(load_directory(kernels.get_simd_source()), name="the uml target's source")


def _run_git(tree: Path, *arguments: str) -> str:
    return run_command("git", "--no-optional-locks", "-C", tree, *arguments)


def _list_git_records(tree: Path, command: str, *arguments: str) -> list[str]:
    return _run_git(tree, command, "-z", *arguments).split("\0")[:-1]


def _read_git_objects(tree: Path, index: Index) -> Iterator[bytes]:
    with subprocess.Popen(
        ["git", "-C", tree, "cat-file", "--batch"], env=get_environment(),
        stdin=subprocess.PIPE, stdout=subprocess.PIPE,
    ) as git:  # fmt: skip
        assert git.stdin and git.stdout
        for path, entry in index.items():
            git.stdin.write(f"{entry.split()[1]}\n".encode())
            git.stdin.flush()
            header = git.stdout.readline().split()
            if header[1:2] != [b"blob"]:
                raise GuestError(f"the repository in {tree} lacks the contents of {path}")
            yield git.stdout.read(int(header[2]) + 1)[:-1]


def find_top_directory(tree: Path) -> Path | None:
    """The top of the git work tree that contains `tree`, if any."""
    try:
        return Path(_run_git(tree, "rev-parse", "--show-toplevel").rstrip("\n"))
    except GuestError:
        return None


def find_commit(tree: Path, revision: str) -> str | None:
    try:
        arguments = ("--verify", "--short=12", "--end-of-options", f"{revision}^{{commit}}")
        return _run_git(tree, "rev-parse", *arguments).strip()
    except GuestError:
        return None


def load_commit(tree: Path, commit: str) -> Source:
    index = {}
    for record in _list_git_records(tree, "ls-tree", "-r", commit):
        attributes, _, path = record.partition("\t")
        mode, _, object_id = attributes.split()
        if mode != _SUBMODULE:
            index[path] = f"{mode} {object_id}"
    return Source(commit, index, partial(_read_git_objects, tree))


def load_work_tree(tree: Path) -> Source:
    """HEAD with the uncommitted changes, including new files that git does not ignore."""
    changed = _list_git_records(tree, "diff-index", "--name-only", "HEAD")
    untracked = _list_git_records(tree, "ls-files", "--others", "--exclude-standard")
    source = _overlay_files(load_commit(tree, "HEAD"), tree, changed + untracked)
    return replace(source, name="the work tree")


def _write_files(source: Source, paths: Sequence[str], root: Path) -> None:
    """Unlink each file before writing it, so that its other hard links keep their contents."""
    base_index = {path: source.index[path] for path in paths if path not in source.overlay}
    base_contents = source.read_base(base_index)
    for path in paths:
        content = next(base_contents) if path in base_index else source.overlay[path]
        file, mode = root / path, source.index[path].split()[0]
        if file.is_dir() and not file.is_symlink():
            shutil.rmtree(file)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        if mode == _SYMLINK:
            file.symlink_to(os.fsdecode(content))
        else:
            file.write_bytes(content)
            file.chmod(int(mode, 8) & 0o777)


def apply_patch(source: Source, patch: Path) -> Source:
    """`patch` may be a series, as "git format-patch --stdout" prints it."""
    words = " ".join(_PATCH_HEADER.findall(patch.read_text(errors="replace"))).split()
    paths = sorted({word.partition("/")[2] for word in words} & source.index.keys())
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        _write_files(source, paths, root)
        try:
            run_command("patch", "-p1", "--batch", "--forward", "--no-backup-if-mismatch",
                "--reject-file=-", "--input", patch.resolve(), cwd=root)  # fmt: skip
        except GuestError as error:
            details = str(error).partition("\n")[2]
            raise GuestError(f"{patch} does not apply to {source.name}:\n{details}") from None
        return _overlay_files(source, root, paths + _list_files(root))


def _get_index_path(root: Path) -> Path:
    return root.with_name(f"{root.name}.json")


def save_index(index: Index, root: Path) -> None:
    """Record that `root` holds the files of `index`."""
    partial_path = _get_index_path(root).with_suffix(".partial")
    partial_path.write_text(json.dumps(index))
    partial_path.replace(_get_index_path(root))


def synchronize_directory(source: Source, root: Path) -> None:
    """Make `root` hold `source`. Equal files keep their timestamps, so make skips them."""
    index_path = _get_index_path(root)
    current: Index = json.loads(index_path.read_text()) if index_path.exists() else {}
    deleted = sorted(current.keys() - source.index.keys())
    changed = [path for path, entry in source.index.items() if current.get(path) != entry]
    # After an interruption, these files equal no version, so the next call replaces them.
    save_index(current | dict.fromkeys(deleted + changed, "unknown"), root)
    for path in deleted:
        if (root / path).is_symlink() or (root / path).is_file():
            (root / path).unlink()
    _write_files(source, changed, root)
    save_index(source.index, root)
