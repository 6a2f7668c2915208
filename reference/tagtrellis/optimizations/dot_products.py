"""Equations (incoming-sum) and (outgoing-sum) by dot products, which saves an `exp` for each edge.

    Σ over p of exp(column[p] + transition[p][y]) = Σ over p of exp column[p] · exp transition[p][y]

So the table is exponentiated once, and each column once. Such products can underflow, so a sum that
is too small to be accurate is computed again in logs.

An MEMM has another table at each position, but each is made from the same linear table:

    transition[p][y] = linear_table[p][y] + word_scores[y] - log Z[p]

So log Z, and then the sums, are dot products with `linear_table`, and no row of the table is built.

To do without it, delete the two `if` statements of column_sums.py.

>>> from tagtrellis.transitions import build_transitions
>>> table = build_transitions({p: {0: 0.0, 1: -1000.0} for p in range(6)})
>>> sums = compute_incoming_sums(dict.fromkeys(range(6), 0.0), table, range(6))
>>> sums[0] == log(6), sums[1] == log(6) - 1000, sums[2]
(True, True, -inf)
"""

from collections.abc import Collection, Sequence
from functools import lru_cache
from math import exp, inf, log, sumprod
from typing import NamedTuple

from tagtrellis.inference.log_space import log_sum_exp
from tagtrellis.transitions import Scores, SoftmaxTransitions, State, Transitions

MIN_EDGE_COUNT = 36  # with fewer, the setup costs more than the dot products save
MIN_ACCURATE_SUM = 1e-280  # terms lost to underflow (each under 1e-307) cannot change a larger sum


class Matrix(NamedTuple):
    """Transition scores, with a row for each sum, and exp(score - shift) for each."""

    scores: Sequence[Sequence[float]]
    weights: Sequence[Sequence[float]]
    shift: float


def compute_incoming_sums(
    column: Scores, transition: Transitions, states: Collection[State]
) -> dict[State, float] | None:
    """Return (incoming-sum) for each of `states`, or None if dot products give no speedup."""
    if isinstance(transition, SoftmaxTransitions):
        if (log_z := _compute_normalizers(transition, column)) is None:
            return None
        normalized_column = {p: score - log_z[p] for p, score in column.items()}
        sums = compute_incoming_sums(normalized_column, transition.linear_table, states)
        return sums and {y: total + transition.word_scores[y] for y, total in sums.items()}
    if not isinstance(transition, frozendict) or len(column) * len(states) < MIN_EDGE_COUNT:
        return None
    _, target_matrix = _build_matrices(transition, tuple(column), tuple(states))
    return _multiply_matrix(target_matrix, column, states)


def compute_outgoing_sums(
    column: Scores, transition: Transitions, states: Collection[State]
) -> dict[State, float] | None:
    """Return (outgoing-sum) for each of `states`, or None if dot products give no speedup."""
    if isinstance(transition, SoftmaxTransitions):
        if (log_z := _compute_normalizers(transition, states)) is None:
            return None
        scores = {n: score + transition.word_scores[n] for n, score in column.items()}
        sums = compute_outgoing_sums(scores, transition.linear_table, states)
        return sums and {y: total - log_z[y] for y, total in sums.items()}
    if not isinstance(transition, frozendict) or len(column) * len(states) < MIN_EDGE_COUNT:
        return None
    source_matrix, _ = _build_matrices(transition, tuple(states), tuple(column))
    return _multiply_matrix(source_matrix, column, states)


def _compute_normalizers(table: SoftmaxTransitions, states: Collection[State]) -> Scores | None:
    """Return log Z[p] of `table` for each p in `states`, or None if unavailable or -inf."""
    log_z = compute_outgoing_sums(table.word_scores, table.linear_table, states)
    return log_z if log_z and -inf not in log_z.values() else None


def _multiply_matrix(
    matrix: Matrix, column: Scores, states: Collection[State]
) -> dict[State, float]:
    if (max_score := max(column.values())) == -inf:
        return dict.fromkeys(states, -inf)
    weights, shift = [exp(score - max_score) for score in column.values()], max_score + matrix.shift
    return {
        y: shift + log(total)
        if (total := sumprod(weights, row)) > MIN_ACCURATE_SUM
        else log_sum_exp([a + b for a, b in zip(column.values(), scores, strict=True)])
        for y, row, scores in zip(states, matrix.weights, matrix.scores, strict=True)
    }


@lru_cache(maxsize=4)
def _build_matrices(
    transition: Transitions, sources: Sequence[State], targets: Sequence[State]
) -> tuple[Matrix, Matrix]:
    """Return `transition` as a `sources` × `targets` matrix, and its transpose."""
    scores = [[row[y] for y in targets] for row in [transition[p] for p in sources]]
    shift = max(map(max, scores))
    weights = [[exp(score - shift) if score > -inf else 0.0 for score in row] for row in scores]
    transposed_tables = list(zip(*scores, strict=True)), list(zip(*weights, strict=True))
    return Matrix(scores, weights, shift), Matrix(*transposed_tables, shift)
