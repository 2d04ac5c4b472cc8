# SPDX-License-Identifier: GPL-2.0-or-later
"""Checks that includes and imports go one way. docs/architecture.md describes the layers."""

import ast
import graphlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

_UAPI = "kmod/uapi"
_PACKAGE = "tools/macbench"

# Each layer, with the layers directly below it. It may use those, and whatever they may use.
LAYERS: dict[str, tuple[str, ...]] = {
    _UAPI: (),
    "kmod/algs": (),
    "kmod/core": (_UAPI,),
    "kmod/engine": ("kmod/core",),
    "kmod/workloads": ("kmod/core",),
    "kmod/netlink": ("kmod/engine", "kmod/workloads"),
    "kmod": ("kmod/netlink",),
    "bpf": (),
    "userspace/util": (_UAPI,),
    "userspace/stats": ("userspace/util",),
    "userspace/kernel": ("userspace/util",),
    "userspace/config": ("userspace/util",),
    "userspace/result": ("userspace/stats",),
    "userspace/measure": ("userspace/kernel", "userspace/config", "userspace/result"),
    "userspace/system": ("userspace/measure",),
    "userspace/trace": ("userspace/measure", "bpf"),
    "userspace/net": ("userspace/system",),
    "userspace/tls": ("userspace/measure",),
    "userspace/compare": ("userspace/measure",),
    "userspace/advise": ("userspace/measure",),
    "userspace/cmd": (
        "userspace/net", "userspace/trace", "userspace/tls", "userspace/compare",
        "userspace/advise",
    ),
    f"{_PACKAGE}/results": (),
    f"{_PACKAGE}/guest": (),
    f"{_PACKAGE}/report": (f"{_PACKAGE}/results",),
    f"{_PACKAGE}/ab": (f"{_PACKAGE}/guest",),
    f"{_PACKAGE}/peer": (f"{_PACKAGE}/guest",),
    f"{_PACKAGE}/lint": (f"{_PACKAGE}/guest",),
    f"{_PACKAGE}/testrun": (f"{_PACKAGE}/guest", f"{_PACKAGE}/results"),
    f"{_PACKAGE}/bench": (f"{_PACKAGE}/peer", f"{_PACKAGE}/results"),
}  # fmt: skip

# Where a quoted #include is looked up, after the directory of the file itself.
_INCLUDE_DIRECTORIES = {"kmod": ("kmod",), "userspace": ("userspace", "."), "bpf": ()}


def _get_layer(file: Path) -> str | None:
    """The innermost layer that contains the file. Only kmod/ itself has files beside layers."""
    for directory in map(str, file.parents):
        if directory in LAYERS and (directory != "kmod" or len(file.parts) == 2):
            return directory
    return None


def _get_usable_layers(layer: str) -> set[str]:
    return {layer}.union(*map(_get_usable_layers, LAYERS[layer]))


def _find_includes(root: Path, file: Path) -> Iterator[Path]:
    """Generated headers are not in the tree, and are left out."""
    directories = [str(file.parent), *_INCLUDE_DIRECTORIES[file.parts[0]]]
    for name in re.findall(r'^\s*#\s*include\s+"(.+?)"', (root / file).read_text(), re.MULTILINE):
        candidates = (Path(os.path.normpath(Path(directory, name))) for directory in directories)
        if header := next((path for path in candidates if (root / path).is_file()), None):
            yield header


def _find_imports(root: Path, file: Path) -> Iterator[Path]:
    def find_module(base: Path, *names: str) -> Path | None:
        path = base.joinpath(*".".join(names).split("."))
        candidates = (path / "__init__.py", path.with_suffix(".py"))
        return next((candidate for candidate in candidates if (root / candidate).is_file()), None)

    tools = Path(_PACKAGE).parent
    for node in ast.walk(ast.parse((root / file).read_text())):
        modules = []
        if isinstance(node, ast.Import):
            modules = [find_module(tools, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = file.parents[node.level - 1] if node.level else tools
            parent = node.module or ""
            modules = [
                find_module(base, parent, alias.name) or find_module(base, parent)
                for alias in node.names
            ]
        # The package's own __init__.py has only its version.
        yield from (module for module in modules if module and module.parent != Path(_PACKAGE))


def _find_dependencies(root: Path) -> dict[Path, list[Path]]:
    def list_files(directory: str, pattern: str) -> list[Path]:
        return sorted(path.relative_to(root) for path in (root / directory).rglob(pattern))

    c_files = [file for top in _INCLUDE_DIRECTORIES for file in list_files(top, "*.[ch]")]
    python_files = [file for file in list_files(_PACKAGE, "*.py") if file.parent != Path(_PACKAGE)]
    return {file: list(_find_includes(root, file)) for file in c_files} | {
        file: list(_find_imports(root, file)) for file in python_files
    }


def _find_cycles(graph: dict[Path, set[Path]]) -> Iterator[list[Path]]:
    """Removes one edge of each cycle from the graph, so that the search finds the next one."""
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            graph[cycle[0]].remove(cycle[1])
            yield cycle
        else:
            return


def find_violations(root: Path) -> Iterator[str]:
    """Messages for upward dependencies and cycles. NAME.c and NAME.h count as one module."""
    graph: dict[Path, set[Path]] = defaultdict(set)
    for file, dependencies in _find_dependencies(root).items():
        layer = _get_layer(file)
        if not layer:
            yield f"{file}: is in no layer; add its directory to LAYERS"
            continue
        for dependency in dependencies:
            if _get_layer(dependency) not in _get_usable_layers(layer):
                yield f"{file}: layer {layer} must not depend on {dependency}"
            elif file.with_suffix("") != dependency.with_suffix(""):
                graph[file.with_suffix("")].add(dependency.with_suffix(""))
    for cycle in _find_cycles(graph):
        yield "dependency cycle: " + " -> ".join(map(str, cycle))
