"""Exact pruning: a trellis without cells that lie on no best path.

Let q be the state with a column's best emission. Putting q in place of y on any path changes one
emission, the transition in and the transition out. So y lies on no best path if

    emission[y] + best[y] < emission[q] + worst[q]                                  (pruning)

where best[y] is y's best transition in plus its best transition out, and worst[q] likewise. The
start and the stop count as transitions. A cell must lose by more than rounding could explain, so
that ties are broken as before.

In an MEMM the word's scores take the place of the emissions, and the bound is for each pair. If d
is y's linear row minus q's, then after the softmax y's transition out gains at most max d - min d.

To do without it, delete each call of `prune_trellis`.

>>> from tagtrellis import trellis_from_scores
>>> trellis = trellis_from_scores("ABCDE", [[5, 4, 0, 0, 0]] * 2, transition=[[0, 1, 1, 1, 1]] * 5)
>>> prune_trellis(trellis).emission[0]  # 0 + 2 < 5 + 0
{'A': 5.0, 'B': 4.0}
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, lru_cache
from math import inf, isfinite
from operator import sub

from tagtrellis.transitions import LogTable, Scores, SoftmaxTransitions, State, Transitions
from tagtrellis.trellis import Trellis

MIN_CELL_COUNT = 5  # in the average column; with fewer, the test costs more than it saves
ROUNDING_TOLERANCE = 1e-9


# Given q, it returns best[y] for each y, and worst[q].
type BoundFunction = Callable[[State], tuple[Scores, float]]


def prune_trellis(trellis: Trellis) -> Trellis:
    """Return `trellis` without the cells that (pruning) excludes; unchanged if no bound applies."""
    if len(trellis) < 2 or sum(map(len, trellis.emission)) < MIN_CELL_COUNT * len(trellis):
        return trellis
    if isinstance(table := trellis.into(1), SoftmaxTransitions):
        return _prune_memm_trellis(trellis)
    if not _is_shared_table(table, map(trellis.transition, range(2, len(trellis)))):
        return trellis
    stop = None if trellis.stop is None else LogTable(trellis.stop)
    if (get_bounds := _build_bound(table, LogTable(trellis.start), stop)) is None:
        return trellis
    emission = [_prune_column(column, column, get_bounds) for column in trellis.emission]
    return replace(trellis, emission=emission)


def _prune_memm_trellis(trellis: Trellis) -> Trellis:
    tables = map(trellis.transition, range(1, len(trellis)))
    softmax_tables = [table for table in tables if isinstance(table, SoftmaxTransitions)]
    linear_table = softmax_tables[0].linear_table
    is_plain_memm = len(softmax_tables) == len(trellis) - 1 and trellis.stop is None
    if not (
        is_plain_memm
        and _is_shared_table(linear_table, (table.linear_table for table in softmax_tables))
    ):
        return trellis
    get_bounds = _build_memm_bound(linear_table)
    word_scores = [LogTable(trellis.start), *(table.word_scores for table in softmax_tables)]
    emission = [
        _prune_column(cells, {y: score + scores[y] for y, score in cells.items()}, get_bounds)
        for cells, scores in zip(trellis.emission, word_scores, strict=True)
    ]
    return replace(trellis, emission=emission)


def _prune_column(cells: Scores, scores: Scores, get_bounds: BoundFunction) -> Scores:
    """Return the `cells` that equation (pruning) does not exclude, given their `scores`."""
    if not cells:
        return cells
    q = max(scores, key=scores.__getitem__)
    best_scores, worst_score = get_bounds(q)
    min_score = (
        scores[q] + worst_score - ROUNDING_TOLERANCE * (1 + abs(scores[q]) + abs(worst_score))
    )
    return {y: cells[y] for y, score in scores.items() if not score + best_scores[y] < min_score}


def _is_shared_table(first_table: Transitions, other_tables: Iterable[Transitions]) -> bool:
    """Whether `first_table` is a frozendict and each of `other_tables` is the same object."""
    return isinstance(first_table, frozendict) and all(
        table is first_table for table in other_tables
    )


@lru_cache(maxsize=4)
def _build_bound(table: Transitions, start: Scores, stop: Scores | None) -> BoundFunction | None:
    """Return the bounds of (pruning) for `table`, or None if worst[q] is -inf for every q."""
    best_scores, worst_scores = {}, {}
    rows = [[row[y] for y in table] for row in table.values()]
    for y, row, column in zip(table, rows, zip(*rows, strict=True), strict=True):
        incoming_scores = [*column, start[y]]
        outgoing_scores = [*row, 0.0 if stop is None else stop[y]]
        best_scores[y] = max(incoming_scores) + max(outgoing_scores)
        worst_scores[y] = min(incoming_scores) + min(outgoing_scores)
    return (lambda q: (best_scores, worst_scores[q])) if max(worst_scores.values()) > -inf else None


@lru_cache(maxsize=4)
def _build_memm_bound(linear_table: Transitions) -> BoundFunction:
    rows = {p: [linear_table[p][y] for y in linear_table] for p in linear_table}
    # The leading 0 of each column is the start transition.
    columns = {y: [0.0, *(linear_table[p][y] for p in linear_table)] for y in linear_table}

    @cache  # all the pairs at once would cost L³
    def compute_gains(q: State) -> tuple[Scores, float]:
        gains = dict.fromkeys(linear_table, inf)
        for y in linear_table if all(map(isfinite, rows[q] + columns[q])) else ():
            d = list(map(sub, rows[y], rows[q], strict=True))
            gains[y] = max(map(sub, columns[y], columns[q], strict=True)) + max(d) - min(d)
        return gains, 0.0

    return compute_gains
