# SPDX-License-Identifier: GPL-2.0-or-later
"""Draw macbench's result files as one self-contained HTML page, and as SVG or PNG figures."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from macbench import __version__
from macbench.results import ResultError, load_results, sanitize_text

from . import sections

# matplotlib takes a second to import, which --help and an invalid input should not wait for.
lazy from . import layout, page  # isort: skip

_EXAMPLES = """examples:
  macreport survey.json                       writes survey.html
  macreport x86.json arm.json -o both.html    two machines side by side
  macreport run.json --figures out --format png
"""


class OutputError(Exception):
    """An output file that must not or cannot be written. The message is for the user."""


def _create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="macreport", description=__doc__, epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )  # fmt: skip
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="what macctl wrote with --json")
    add("-o", "--output", type=Path, metavar="PAGE.html",
        help="the default is FILE's name with .html, or report.html for several")  # fmt: skip
    add("--figures", type=Path, metavar="DIR", help="also write each figure to a file in DIR")
    add("--format", type=str.lower, choices=("svg", "png"), help="of those files; default svg")
    add("--all", action="store_true", help="draw every figure, however many there are")
    add("--title", default="macbench report", help="the page's heading")
    add("--version", action="version", version=f"macreport {__version__}")
    return parser


def _check_not_input(output: Path, inputs: Sequence[Path]) -> None:
    try:
        # resolve() also handles "missing/../x", which exists once its directories are created.
        target = output.resolve()
        if target.exists() and any(map(target.samefile, inputs)):
            raise OutputError(f"cannot write {output}: it is one of the result files")
    except OSError as error:
        raise OutputError(f"cannot write {output}: {error.strerror}") from error


def _get_page_path(output: Path | None, inputs: Sequence[Path]) -> Path:
    if output is None:
        output = inputs[0].with_suffix(".html") if len(inputs) == 1 else Path("report.html")
    # Otherwise "-o a.json b.json" would overwrite a result.
    if output.suffix.lower() not in (".html", ".htm"):
        raise OutputError(f"--output {output}: the name must end in .html")
    _check_not_input(output, inputs)
    return output


def _write_atomically(path: Path, contents: bytes) -> None:
    temporary = path.with_name(f".macreport-{os.urandom(8).hex()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            temporary.write_bytes(contents)
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}") from error


def _write_report(options: argparse.Namespace) -> None:
    results = load_results(options.files)
    page_path = _get_page_path(options.output, options.files)
    gc.freeze()  # otherwise each collection traverses all of a large result again
    # Drawing needs no BLAS threads, each of which reserves much address space.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"

    image_format = options.format or "svg"
    report = layout.render_report(
        sections.build_sections(results), {"svg", image_format}, options.all
    )
    outputs = {page_path: page.render_page(sanitize_text(options.title), results, report).encode()}
    for image in report.images if options.figures else ():
        path = options.figures / f"{image.name}.{image_format}"
        _check_not_input(path, options.files)
        outputs[path] = image.contents[image_format]
    for path, contents in outputs.items():
        _write_atomically(path, contents)
    print(sanitize_text(f"The report is in {page_path}"))
    if omitted_count := sum(section.omitted_count for section in report.sections):
        print(f"Figures omitted: {omitted_count:,}; --all draws them")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _create_parser()
    options = parser.parse_intermixed_args(arguments)
    if options.format and not options.figures:
        parser.error("--format needs --figures DIR")
    try:
        _write_report(options)
    except (ResultError, OutputError) as error:
        print(sanitize_text(f"macreport: {error}"), file=sys.stderr)
        return 2
    except MemoryError:
        print("macreport: out of memory", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
