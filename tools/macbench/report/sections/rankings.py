# SPDX-License-Identifier: GPL-2.0-or-later
"""Findings from the `ranking` that macctl stores in each row. Nothing here ranks or finds ties."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from .. import plots, units
from ..cells import (
    DRIVER,
    Cell,
    describe_common_factors,
    find_varying_factors,
    group_by,
    group_by_result,
    split_into_facets,
)
from ..metrics import ADDED_CPU, RATE, THROUGHPUT, WALL, Metric, find_metric
from ..model import Finding

_MAX_FINDINGS_PER_FILE = 2
_MAX_SIZE_RANGES = 6

# The cells of one `ranking.group`, by rank.
type Ranking = list[Cell]


def _get_rank(cell: Cell) -> float:
    return cell.row.get_number("ranking.rank")


def _select_ranked(cells: Sequence[Cell]) -> list[Cell]:
    """The findings of macctl advise, which also weighs security, replace those made here."""
    return [cell for cell in cells if _get_rank(cell) > 0 and "advice" not in cell.result.document]


def get_rankings(cells: Sequence[Cell]) -> list[Ranking]:
    """The groups that have at least two of `cells`, including the best of the group."""
    groups = group_by(
        sorted(_select_ranked(cells), key=_get_rank),
        lambda cell: (cell.result, cell.row.get_number("ranking.group")),
    )
    return [group for group in groups.values() if len(group) > 1 and _get_rank(group[0]) == 1]


def sort_by_rank(cells: Sequence[Cell]) -> list[Cell]:
    """Cells without a rank keep their order, at the end."""
    return sorted(cells, key=lambda cell: _get_rank(cell) if _get_rank(cell) > 0 else len(cells))


def _get_ranked_metric(cell: Cell) -> Metric:
    return find_metric(cell.row.get_text("ranking.metric"))


def _get_shown_metric(cell: Cell) -> Metric:
    """Wall time is shown as its reciprocal, the speed."""
    if (metric := _get_ranked_metric(cell)) != WALL:
        return metric
    return THROUGHPUT if cell.has_payload else RATE


def _format_value(cell: Cell) -> str:
    return _get_shown_metric(cell).describe_median(cell)


def _get_superlative(cell: Cell) -> str:
    return "fastest" if _get_ranked_metric(cell) == WALL else "cheapest"


def _have_intervals(cells: Sequence[Cell]) -> bool:
    return all(_get_ranked_metric(cell).get_estimate(cell).has_interval for cell in cells)


def _describe_winner(ranking: Ranking) -> str:
    """The best driver and those tied with it. Empty without intervals."""
    best, *others = ranking
    tied = [cell[DRIVER].text for cell in others if cell.row.get_flag("ranking.tied")]
    if not _have_intervals(ranking[:2]):
        return ""
    return " and ".join([best[DRIVER].text, *(tied if len(tied) < 2 else [f"{len(tied)} others"])])


def describe_best_rank(ranking: Ranking) -> str:
    """A clause that names the best of `ranking`. Empty without intervals."""
    best = ranking[0]
    if not (winner := _describe_winner(ranking)):
        return ""
    if all(cell.row.get_flag("ranking.tied") for cell in ranking[1:]):
        return f"{winner} are tied"
    verb = "is" if winner == best[DRIVER].text else "are tied as"
    return f"{winner} {verb} the {_get_superlative(best)} of {len(ranking)}"


def describe_ranking(ranking: Ranking) -> Finding:
    best, last = ranking[0], ranking[-1]
    conditions = describe_common_factors(ranking)
    title = f"{_get_shown_metric(best).title} by driver"
    figure = plots.plan_summary_figure(title, ranking, _get_shown_metric(best))
    if not (rank_clause := describe_best_rank(ranking)):
        claim = f"The {len(ranking)} drivers cannot be ranked for {conditions}:"
        return Finding(best.result, claim, "one of the best two has no interval.", figure=figure)
    evidence = _format_value(best) + " of added CPU time" * (_get_ranked_metric(best) == ADDED_CPU)
    if not last.row.get_flag("ranking.tied") and _have_intervals([last]):
        runner_up = next(cell for cell in ranking if not cell.row.get_flag("ranking.tied"))
        ratio = units.format_ratio(runner_up.row.get_number("ranking.relative"))
        evidence += f"; {runner_up[DRIVER].text} costs {ratio} as much"
    claim = f"{rank_clause} for {conditions}:"
    return Finding(best.result, claim, f"{evidence}.", figure=figure)


def _describe_winners_by_size(rankings: Sequence[Ranking]) -> Finding:
    """Adjacent sizes with the same winner form one range."""
    clauses = []
    for winner, size_range in groupby(rankings, _describe_winner):
        first, *rest = (f"{best['size'].text} ({_format_value(best)})" for best, *_ in size_range)
        clauses.append(f"{winner} from {first} to {rest[-1]}" if rest else f"{winner} at {first}")
    if len(clauses) > _MAX_SIZE_RANGES:
        clauses[_MAX_SIZE_RANGES:] = ["and others at larger sizes"]
    cells = [cell for ranking in rankings for cell in ranking]
    claim = f"{_get_superlative(cells[0]).capitalize()} for {describe_common_factors(cells)}:"
    return Finding(cells[0].result, claim, "; ".join(clauses) + ".")


def describe_winners(cells: Sequence[Cell]) -> Iterator[Finding]:
    """For the largest sweeps of each file: the ranking at the middle size, and each size's best."""
    for file_cells in group_by_result(cells).values():
        sweeps = (get_rankings(facet) for facet in split_into_facets(file_cells, [DRIVER, "size"]))
        by_cell_count = sorted(filter(None, sweeps), key=lambda sweep: -sum(map(len, sweep)))
        for sweep in by_cell_count[:_MAX_FINDINGS_PER_FILE]:
            sweep.sort(key=lambda ranking: ranking[0]["size"])
            # A size where another size's winner has no figures would name the wrong driver.
            winners = {ranking[0][DRIVER] for ranking in sweep}
            conclusive = [
                ranking
                for ranking in sweep
                if _describe_winner(ranking) and winners <= {cell[DRIVER] for cell in ranking}
            ]
            candidates = conclusive or sweep
            yield describe_ranking(candidates[len(candidates) // 2])
            if len(conclusive) == len(sweep) > 1:
                yield _describe_winners_by_size(sweep)


def describe_slow_defaults(cells: Sequence[Cell]) -> Iterator[Finding]:
    """This reads as advice, so emulated timings give none."""
    defaults = (
        cell
        for cell in _select_ranked(cells)
        if cell.driver == cell.row.get_text("default_driver") and not cell.result.is_emulated
    )
    groups = group_by(defaults, lambda cell: (cell.result, cell.row.get_text("algorithm")))
    for (result, algorithm), group in groups.items():
        slower = [
            cell
            for cell in group
            if cell.row.get_number("ranking.algorithm_relative") > 1
            and not cell.row.get_flag("ranking.algorithm_tied")
            and _have_intervals([cell])
        ]
        if slower:
            worst = max(slower, key=lambda cell: cell.row.get_number("ranking.algorithm_relative"))
            ratio = units.format_ratio(worst.row.get_number("ranking.algorithm_relative"))
            yield Finding(
                result,
                f"The kernel's default for {algorithm} is not its {_get_superlative(worst)} driver",
                f"in {len(slower)} of {units.format_plural(len(group), 'case')}. The gap is widest "
                f"for {describe_common_factors([worst], omit=[DRIVER])}: {worst.driver} costs "
                f"{ratio} as much as {worst.row.get_text('ranking.algorithm_best')}.",
            )


def describe_range(cells: Sequence[Cell], metric: Metric) -> Finding:
    """For `cells` of one file without a stored ranking. Names them only if intervals separate."""
    cells = sorted(cells, key=metric.get_median)
    low, high = cells[0], cells[-1]
    factors = find_varying_factors(cells)
    low_text, high_text = metric.describe_median(low), metric.describe_median(high)
    if len(cells) == 1:
        interval = metric.format_quantity(low).interval
        evidence = f"{low_text} (95% interval {interval})" if interval else low_text
    elif metric.is_below(low, high):
        evidence = (
            f"from {low_text} with {low.describe_factors(factors)} "
            f"to {high_text} with {high.describe_factors(factors)}"
        )
    else:
        evidence = f"{low_text} to {high_text}, a difference that the intervals do not confirm"
    claim = f"{metric.title} for {describe_common_factors(cells) or 'these cells'}:"
    figure = plots.plan_summary_figure(metric.title, cells, metric, show_both_ends=True)
    return Finding(low.result, claim, f"{evidence}.", figure=figure)
