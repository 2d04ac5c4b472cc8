# SPDX-License-Identifier: GPL-2.0-or-later
"""Rendering a figure with matplotlib."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import matplotlib
import matplotlib.axis
import matplotlib.figure
import matplotlib.style
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from macbench.results import Estimate

from . import units
from .model import Axis, BarPanel, Figure, LinePanel, MatrixPanel, Panel

WIDTH_INCHES = 10.5
NARROW_WIDTH_INCHES = 4.4

_CHARACTERS_PER_INCH = 13.5  # at the default font size
_NARROW_LABEL_COLUMNS = 64
_TEXT_COLOUR, _SECONDARY_COLOUR, _WARNING_COLOUR = "#1a1a1a", "#555555", "#a33b00"
_WHISKER_STYLE: dict[str, Any] = {"elinewidth": 0.9, "capsize": 2, "ecolor": _TEXT_COLOUR}
_RC_PARAMETERS: dict[str, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#888888",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 9,
    "grid.color": "#e4e4e4",
    "hatch.linewidth": 0.7,
    "legend.frameon": False,
    "savefig.dpi": 130,
    "svg.fonttype": "none",
    "svg.hashsalt": "macreport",
    "text.color": _TEXT_COLOUR,
    "text.parse_math": False,  # names come from the user
}


class _SeriesStyle(NamedTuple):
    colour: str
    marker: str
    dashes: Any
    hatch: str


class _TextLine(NamedTuple):
    text: str
    size: int
    colour: str
    weight: str

    @property
    def height_inches(self) -> float:
        return self.size / 48


type _Styles = dict[str, _SeriesStyle]

# Okabe and Ito's colour-blind palette without its pale yellow, then three of Paul Tol's colours.
# Two series always differ in more than colour.
_SERIES_STYLES = (
    _SeriesStyle("#0072b2", "o", "-", ""),
    _SeriesStyle("#e69f00", "s", "--", "////"),
    _SeriesStyle("#009e73", "^", "-.", "...."),
    _SeriesStyle("#d55e00", "D", ":", "\\\\\\\\"),
    _SeriesStyle("#56b4e9", "v", "-", "xxx"),
    _SeriesStyle("#cc79a7", "P", "--", "|||"),
    _SeriesStyle("#333333", "X", "-.", "---"),
    _SeriesStyle("#999933", "*", ":", "oo"),
    _SeriesStyle("#882255", "<", "-", "++"),
    _SeriesStyle("#999999", ">", "--", "**"),
)


def _merge_names(groups: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(name for group in groups for name in group))


def _shorten_text(text: str, width: int) -> str:
    """Names usually differ at their ends, so this elides the middle. The tables have all of it."""
    return text if len(text) <= width else f"{text[: width // 2]}…{text[1 - width // 2 :]}"


def _wrap_text(text: str, width: int, max_lines: int = 2) -> str:
    lines = (_shorten_text(line, max_lines * (width - 4)) for line in text.splitlines())
    return "\n".join(textwrap.fill(line, width, break_on_hyphens=False) for line in lines)


def _count_columns(width_inches: float) -> int:
    return int(width_inches * _CHARACTERS_PER_INCH)


def _get_whisker_lengths(estimates: Sequence[Estimate]) -> list[list[float]]:
    """NaN draws no whisker."""
    return [
        [max(e.median - e.low, 0) if e.has_interval else math.nan for e in estimates],
        [max(e.high - e.median, 0) if e.has_interval else math.nan for e in estimates],
    ]


def _configure_axis(target: matplotlib.axis.Axis, axis: Axis, tick_count: int = 5) -> None:
    target.set_label_text(axis.label, color=_SECONDARY_COLOUR)
    target.set_major_formatter(lambda value, _: axis.formatter(float(value)))
    target.set_minor_locator(ticker.NullLocator())
    if not axis.is_log:
        target.set_major_locator(ticker.MaxNLocator(tick_count, steps=[1, 2, 5, 10]))


def _set_log_ticks(target: matplotlib.axis.Axis) -> None:
    low, high = sorted(target.get_view_interval())
    decades = math.log10(high / low)
    if decades < 0.9:
        target.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
    else:
        max_decades = 3.2 if isinstance(target, matplotlib.axis.YAxis) else 2.4
        multiples = (1, 2, 5) if decades < max_decades else (1,)
        target.set_major_locator(ticker.LogLocator(subs=multiples, numticks=10))


def _drop_overlapping_ticks(ticks: dict[float, str], is_log: bool) -> dict[float, str]:
    scale = math.log if is_log else float
    positions = sorted(ticks)
    min_gap = (scale(positions[-1]) - scale(positions[0])) / 7.5
    kept = positions[:1]
    for position in positions[1:]:
        if scale(position) - scale(kept[-1]) >= min_gap:
            kept.append(position)
    return {position: ticks[position] for position in kept}


def _draw_lines(axes: Axes, panel: LinePanel, styles: _Styles) -> None:
    points = [point for series in panel.series.values() for point in series.items()]
    # A logarithmic axis would hide zero.
    x = panel.x._replace(is_log=panel.x.is_log and all(position > 0 for position, _ in points))
    y = panel.y._replace(is_log=panel.y.is_log and not any(e.median <= 0 for _, e in points))
    axes.set(xscale="log" if x.is_log else "linear", yscale="log" if y.is_log else "linear")
    for name, series in panel.series.items():
        style = styles[name]
        positions = sorted(series)
        values = [series[position] for position in positions]
        _, caps, whiskers = axes.errorbar(
            positions, [value.median for value in values],
            None if panel.is_stepped else _get_whisker_lengths(values),
            color=style.colour, marker=style.marker, linestyle=style.dashes, markersize=4.5,
            linewidth=1.4, elinewidth=0.9, capsize=2, markevery=0.25 if panel.is_stepped else None,
            drawstyle="steps-pre" if panel.is_stepped else "default",
        )  # fmt: skip
        for artist in (*caps, *whiskers):
            artist.set_alpha(0.6)
    for name, mark in panel.marks.items():
        axes.axvline(mark.median, color=_SECONDARY_COLOUR, linewidth=0.8)
        if mark.high > mark.low:
            axes.axvspan(mark.low, mark.high, color=_SECONDARY_COLOUR, alpha=0.12, linewidth=0)
        axes.annotate(
            _shorten_text(name, 40), (mark.median, 1), (3, -3), ("data", "axes fraction"),
            "offset points", rotation=90, va="top", size=8, color=_SECONDARY_COLOUR,
        )  # fmt: skip
    _configure_axis(axes.xaxis, x)
    _configure_axis(axes.yaxis, y)
    if not y.is_log:
        axes.update_datalim([(points[0][0], 0)], updatex=False)
        axes.autoscale_view()
    if panel.ticks:
        ticks = _drop_overlapping_ticks(panel.ticks, x.is_log)
        axes.set_xticks(list(ticks), [_wrap_text(text, 14) for text in ticks.values()])
    elif x.is_log:
        _set_log_ticks(axes.xaxis)
    axes.grid()


def _annotate_bar(axes: Axes, text: str, x: float, y: float) -> None:
    axes.annotate(
        text, (x, y), (4, 0), textcoords="offset points", va="center", size=8, in_layout=False,
        bbox={"color": "white", "pad": 0.3},
    )  # fmt: skip


def _draw_totals(axes: Axes, panel: BarPanel, ends: dict[str, float]) -> None:
    """The whisker of a stack is that of its total. `ends` has every category, in order."""
    for y, (category, end) in enumerate(ends.items()):
        if (total := panel.totals.get(category)) and total.is_known:
            lengths = _get_whisker_lengths([total])
            axes.errorbar(total.median, y, xerr=lengths, fmt="none", **_WHISKER_STYLE)
            _annotate_bar(axes, panel.x.formatter(total.median), max(end, *total), y)


def _wrap_narrow_label(category: str) -> str:
    return _wrap_text(category.replace("\n", ", "), _NARROW_LABEL_COLUMNS)


def _get_category_heights(
    categories: Sequence[str], bar_count: int, width_inches: float
) -> tuple[float, float]:
    """The inches of a category, and of the part of it that a narrow figure has for its label."""
    if width_inches >= WIDTH_INCHES:
        return max(0.16 * bar_count + 0.08, 0.36), 0
    line_counts = (len(_wrap_narrow_label(name).splitlines()) for name in categories)
    label_inches = 0.14 * max(line_counts, default=1)
    return label_inches + 0.15 * bar_count + 0.06, label_inches


def _draw_category_labels(axes: Axes, categories: Sequence[str], label_share: float) -> None:
    """With a `label_share`, each label is above its bars, where it has the figure's full width."""
    if not label_share:
        axes.set_yticks(range(len(categories)), [_wrap_text(name, 46) for name in categories])
        return
    axes.set_yticks([])
    for index, name in enumerate(categories):
        axes.annotate(
            _wrap_narrow_label(name), (0, index - 0.4 * (1 - label_share)), (3, 1.5),
            ("axes fraction", "data"), "offset points", va="bottom", size=8, in_layout=False,
            bbox={"color": "white", "pad": 0},
        )  # fmt: skip


def _draw_bars(
    axes: Axes, panel: BarPanel, styles: _Styles, categories: list[str], width_inches: float
) -> None:
    names = [name for name in styles if panel.is_stacked or name in panel.series]
    bar_count = 1 if panel.is_stacked else len(names)
    category_inches, label_inches = _get_category_heights(categories, bar_count, width_inches)
    label_share = label_inches / category_inches
    thickness = (0.7 if panel.is_stacked else 0.8) * (1 - label_share) / bar_count
    stack_ends = dict.fromkeys(categories, 0.0)
    for index, name in enumerate(names):
        series = {key: value for key, value in panel.series.get(name, {}).items() if value.is_known}
        if not series:
            continue
        offset = 0 if panel.is_stacked else (index + 0.5 - bar_count / 2) * thickness
        positions = [categories.index(key) + offset for key in series]
        values = list(series.values())
        # A negative segment would cover its neighbour, so it is drawn left of the axis.
        starts = [stack_ends[key] if value.median > 0 else 0 for key, value in series.items()]
        axes.barh(
            positions, [value.median for value in values], thickness, starts,
            color=styles[name].colour, hatch=styles[name].hatch, edgecolor="white", linewidth=0.5,
            xerr=None if panel.is_stacked else _get_whisker_lengths(values),
            error_kw=dict(_WHISKER_STYLE),
        )  # fmt: skip
        for position, (key, value) in zip(positions, series.items(), strict=True):
            if panel.is_stacked:
                stack_ends[key] += max(value.median, 0)
            else:
                _annotate_bar(axes, panel.x.formatter(value.median), max(0, *value), position)
    _draw_totals(axes, panel, stack_ends)
    _draw_category_labels(axes, categories, label_share)
    top = -0.5 - label_share / 2
    axes.set_ylim(top + len(categories), top)
    axes.tick_params(axis="y", length=0)
    axes.axvline(0, color="#888888", linewidth=0.8)
    axes.spines["left"].set_visible(False)
    axes.use_sticky_edges = False
    x = panel.x._replace(label=_wrap_text(panel.x.label, 56))
    _configure_axis(axes.xaxis, x, tick_count=4)
    axes.grid(axis="x")


def _draw_matrix(axes: Axes, panel: MatrixPanel) -> None:
    cpus = sorted({cpu for pair in panel.counts for cpu in pair})
    grid = [[panel.counts.get((x, y), 0) for x in cpus] for y in cpus]
    image = axes.imshow(grid, cmap="cividis", vmin=0, interpolation="nearest")
    tick_indexes = range(0, len(cpus), math.ceil(len(cpus) / 12))
    for target, axis in ((axes.xaxis, panel.x), (axes.yaxis, panel.y)):
        target.set_ticks(tick_indexes, [str(cpus[index]) for index in tick_indexes])
        target.set_label_text(axis.label, color=_SECONDARY_COLOUR)
    if len(cpus) > 8:
        axes.figure.colorbar(image, cax=axes.inset_axes((1.04, 0, 0.04, 1)), label="migrations")
        return
    for y, row in enumerate(grid):
        for x, count in enumerate(row):
            colour = "black" if count > max(panel.counts.values()) / 2 else "white"
            axes.text(x, y, units.format_count(count), ha="center", va="center", color=colour)


def _is_empty(panel: Panel) -> bool:
    if isinstance(panel, MatrixPanel):
        return not panel.counts
    return not any(value.is_known for series in panel.series.values() for value in series.values())


def _set_y_limits(axes: Axes, group: Sequence[Axes]) -> None:
    high = max(other.dataLim.y1 for other in group)
    if axes.get_yscale() == "log":
        axes.set_ylim(min(other.dataLim.minposy for other in group) / 1.2, high * 1.2)
        _set_log_ticks(axes.yaxis)
    else:
        axes.set_ylim(1.06 * min(other.dataLim.y0 for other in group), 1.06 * high or 1)


def _share_scales(drawn: Sequence[tuple[Axes, Panel]], value_margin: float) -> None:
    """Give the panels of one quantity and unit the same scale. Bar values need `value_margin`."""
    groups: dict[object, list[Axes]] = {}
    for axes, panel in drawn:
        if isinstance(panel, LinePanel):
            groups.setdefault((LinePanel, panel.y, axes.get_yscale()), []).append(axes)
        elif isinstance(panel, BarPanel):
            groups.setdefault((BarPanel, panel.x, panel.is_stacked), []).append(axes)
    for axes, panel in drawn:
        group = next((group for group in groups.values() if axes in group), [])
        if isinstance(panel, LinePanel):
            _set_y_limits(axes, group)
        elif isinstance(panel, BarPanel):
            low = min(other.dataLim.x0 for other in group)
            high = max(other.dataLim.x1 for other in group)
            span = high - low or 1
            margin = 0.02 if panel.is_stacked and not panel.totals else value_margin
            axes.set_xlim(low - 0.03 * span * (low < 0), high + margin * span)


def _create_legend_handle(panel: Panel, style: _SeriesStyle) -> Artist:
    if isinstance(panel, LinePanel):
        return Line2D([], [], color=style.colour, marker=style.marker, linestyle=style.dashes)
    return Patch(facecolor=style.colour, hatch=style.hatch, edgecolor="white")


def _arrange_panels(figure: Figure) -> list[list[tuple[str, Panel]]]:
    """Rows of panels with their titles. One file gets a row; several get a column each."""
    if len(figure.panels) == 1:
        return [[(p.title, p) for panels in figure.panels.values() for p in panels]]
    columns = [
        [(f"{_shorten_text(result.heading, 32)}\n{p.title}".strip(), p) for p in panels]
        for result, panels in figure.panels.items()
    ]
    return [list(row) for row in zip(*columns, strict=True)]


def _describe_whiskers(panels: Sequence[Panel]) -> str:
    bars: list[Estimate] = []
    points: list[Estimate] = []
    for panel in panels:
        if isinstance(panel, BarPanel) and panel.totals:
            bars += panel.totals.values()
        elif not isinstance(panel, MatrixPanel):
            values = bars if isinstance(panel, BarPanel) else points
            values += (value for series in panel.series.values() for value in series.values())
    sentences = (
        any(v.has_interval for v in bars + points) and "Medians; whiskers are 95% intervals.",
        any(v.is_known and not v.has_interval for v in bars)
        and "A bar without whiskers has no interval, or an unbounded one.",
    )
    return " ".join(sentence for sentence in sentences if sentence)


def _layout_text(
    text: str, width_inches: float, size: int, colour: str, weight: str = "normal"
) -> list[_TextLine]:
    column_count = _count_columns(width_inches * 9 / size * (0.9 if weight == "bold" else 1))
    lines = _wrap_text(text, column_count, max_lines=3).splitlines()
    return [_TextLine(line, size, colour, weight) for line in lines]


def _layout_footer(figure: Figure, panels: Sequence[Panel], width_inches: float) -> list[_TextLine]:
    """A figure may be used without the page, so it names its machines and their caveats."""
    lines = _layout_text(_describe_whiskers(panels), width_inches, 8, _SECONDARY_COLOUR)
    for result in figure.panels:
        machine = f"{result.name}: {result.machine_description}"
        lines += _layout_text(machine, width_inches, 8, _SECONDARY_COLOUR)
        for caveat in result.caveats:
            lines += _layout_text(caveat, width_inches, 8, _WARNING_COLOUR)
    return lines


def _get_categories(panels: Sequence[Panel]) -> list[str]:
    return _merge_names(s for p in panels if isinstance(p, BarPanel) for s in p.series.values())


def _get_row_height_inches(panels: Sequence[Panel], width_inches: float) -> float:
    bar_counts = [1 if p.is_stacked else len(p.series) for p in panels if isinstance(p, BarPanel)]
    if not bar_counts:
        return 3.4
    categories = _get_categories(panels)
    category_inches, _ = _get_category_heights(categories, max(bar_counts), width_inches)
    return 0.9 + len(categories) * category_inches


def _draw_row(
    row: Sequence[tuple[str, Panel]], row_axes: Any, styles: _Styles, width_inches: float
) -> None:
    categories = _get_categories([panel for _, panel in row])
    has_category_labels = False
    for axes, (title, panel) in zip(row_axes, row, strict=True):
        axes.set_title(_wrap_text(title, int(9.5 * width_inches) // len(row)))
        if _is_empty(panel):
            axes.set_axis_off()
            axes.text(0.5, 0.5, "not measured", ha="center", color=_SECONDARY_COLOUR)
        elif isinstance(panel, LinePanel):
            _draw_lines(axes, panel, styles)
        elif isinstance(panel, BarPanel):
            _draw_bars(axes, panel, styles, categories, width_inches)
            axes.tick_params(labelleft=not has_category_labels)
            has_category_labels = True
        else:
            _draw_matrix(axes, panel)


def _draw_text(canvas: matplotlib.figure.Figure, lines: Sequence[_TextLine], top: float) -> None:
    """`top` is in inches from the top of the canvas."""
    for line in lines:
        top += line.height_inches
        y = 1 - top / canvas.get_figheight()
        canvas.text(0.008, y, line.text, size=line.size, color=line.colour, weight=line.weight)


def _compose_figure(figure: Figure, width_inches: float) -> matplotlib.figure.Figure:
    grid = _arrange_panels(figure)
    panels = [panel for row in grid for _, panel in row]
    names = _merge_names(p.series for p in panels if not isinstance(p, MatrixPanel))
    styles = {name: _SERIES_STYLES[i % len(_SERIES_STYLES)] for i, name in enumerate(names)}
    column_count = _count_columns(width_inches)
    legend = {name: _shorten_text(name, min(70, column_count - 9)) for name in names if name}
    entries_per_row = column_count // (9 + max(map(len, legend.values()), default=0))
    legend_row_count = math.ceil(len(legend) / entries_per_row)
    header = _layout_text(figure.title, width_inches, 12, _TEXT_COLOUR, "bold")
    header += _layout_text(figure.conditions, width_inches, 9, _SECONDARY_COLOUR)
    footer = _layout_footer(figure, panels, width_inches)

    # All of these are in inches.
    row_heights = [_get_row_height_inches([p for _, p in row], width_inches) for row in grid]
    legend_top = 0.08 + sum(line.height_inches for line in header)
    body_top = legend_top + 0.08 + 0.21 * legend_row_count + 0.08 * bool(legend)
    footer_height = 0.1 + sum(line.height_inches for line in footer)
    height = body_top + sum(row_heights) + footer_height

    canvas = matplotlib.figure.Figure((width_inches, height))
    _draw_text(canvas, header, 0)
    _draw_text(canvas, footer, height - footer_height)
    if legend:
        canvas.legend(
            [_create_legend_handle(panels[0], styles[name]) for name in legend], legend.values(),
            ncols=math.ceil(len(legend) / legend_row_count),
            loc="upper left", bbox_to_anchor=(0, 1 - legend_top / height), handlelength=2.8,
        )  # fmt: skip
    all_axes = canvas.subplots(len(grid), len(grid[0]), squeeze=False, height_ratios=row_heights)
    for row, row_axes in zip(grid, all_axes, strict=True):
        _draw_row(row, row_axes, styles, width_inches)
    drawn = [(a, p) for a, p in zip(all_axes.flat, panels, strict=True) if not _is_empty(p)]
    _share_scales(drawn, value_margin=min(1.7 * len(grid[0]) / width_inches, 0.5))
    # An engine that is attached to the canvas would draw each image twice, so run it once here.
    body = (0.004, footer_height / height, 0.988, sum(row_heights) / height)
    ConstrainedLayoutEngine(rect=body).execute(canvas)
    return canvas


def render_figure(
    figure: Figure, formats: Iterable[str], width_inches: float = WIDTH_INCHES
) -> dict[str, bytes]:
    """The figure in each of `formats`, "svg" or "png". The user's matplotlibrc is ignored."""
    images = {}
    with matplotlib.style.context(["default", _RC_PARAMETERS]), warnings.catch_warnings():
        # For SVG the browser finds a font that has these glyphs.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        canvas = _compose_figure(figure, width_inches)
        for name in formats:
            image = io.BytesIO()
            canvas.savefig(image, format=name, metadata={"Date": None} if name == "svg" else None)
            images[name] = image.getvalue()
    return images
