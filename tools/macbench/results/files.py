# SPDX-License-Identifier: GPL-2.0-or-later
"""Loading and validating result files."""

import json
from collections.abc import Sequence
from pathlib import Path

from .node import Node, sanitize_text
from .result import Result

SCHEMA = 1
MAX_FILE_BYTES = 1 << 30
_CHUNK_BYTES = 1 << 20


class ResultError(Exception):
    """An unreadable or invalid result file. The message is for the user."""


def _read_file(path: Path) -> bytearray:
    """read(n) allocates n bytes, and a pipe has no size, so the file is read in chunks."""
    contents = bytearray()
    size_bytes = path.stat().st_size
    with path.open("rb") as file:
        while size_bytes <= MAX_FILE_BYTES and (chunk := file.read(_CHUNK_BYTES)):
            contents += chunk
            size_bytes = max(size_bytes, len(contents))
    if size_bytes > MAX_FILE_BYTES:
        raise ResultError(f"{path} is larger than the limit of 1 GiB")
    return contents


def _describe_syntax_error(error: json.JSONDecodeError) -> str:
    text = error.doc.strip()
    if not text:
        return "is empty"
    is_incomplete = error.pos >= len(error.doc.rstrip()) or not text.endswith("}")
    if text.startswith("{") and is_incomplete and error.msg != "Extra data":
        return f"is truncated: it ends at line {len(text.splitlines())}"
    return f"is not JSON: line {error.lineno}: {error.msg}"


def _parse_file(path: Path) -> object:
    try:
        return json.loads(_read_file(path))
    except OSError as error:
        raise ResultError(f"cannot read {path}: {error.strerror}") from error
    except MemoryError as error:
        raise ResultError(f"cannot read {path}: out of memory") from error
    except json.JSONDecodeError as error:
        raise ResultError(f"{path} {_describe_syntax_error(error)}") from error
    except UnicodeDecodeError as error:
        is_truncated = error.reason == "unexpected end of data"
        cause = "is truncated" if is_truncated else f"is not JSON: byte {error.start} is not UTF-8"
        raise ResultError(f"{path} {cause}") from error
    except (ValueError, RecursionError) as error:
        raise ResultError(f"{path} is not a macbench result: {error}") from error


def load_document(path: Path) -> Node:
    document = Node(_parse_file(path))
    schema = document.get_number("schema")
    if schema > SCHEMA:
        raise ResultError(
            f"{path} has schema {schema:g}, newer than this macreport's {SCHEMA}: upgrade macreport"
        )
    has_contents = "results" in document or "comparison" in document
    if schema != SCHEMA or "environment" not in document or not has_contents:
        raise ResultError(
            f'{path} is not a macbench result: it needs "schema", "environment" and "results"'
        )
    rows = document.get_nodes("results")
    if not rows and not document.get_nodes("changes"):
        raise ResultError(f"{path} contains no results")
    for row_number, row in enumerate(rows, 1):
        if not row.get_text("status"):
            raise ResultError(f'{path}: result {row_number} has no "status"')
    return document


def load_results(paths: Sequence[Path]) -> list[Result]:
    """Load each path once. Its name is the stem, with the directory if stems are not unique."""
    paths = list(dict.fromkeys(paths))
    names = [path.stem for path in paths]
    if len(set(names)) < len(paths):
        names = [str(Path(path.parent.name, path.stem)) for path in paths]
    if len(set(names)) < len(paths):
        names = [str(path) for path in paths]
    return [
        Result(sanitize_text(name), load_document(path))
        for name, path in zip(names, paths, strict=True)
    ]
