"""The separate terms of a cell's or a path's score, for display.

The dynamic programs keep only each cell's maximum or sum. These functions list its terms.

>>> from tagtrellis import trellis_from_scores, viterbi
>>> trellis = trellis_from_scores("NV", [[2, 1], [0, 1]], transition=[[0, 0], [4, 0]])
>>> terms = list_incoming_terms(trellis, viterbi(trellis).table, 1, "N")
>>> [(term.state, term.total) for term in terms]
[('V', 5.0), ('N', 2.0)]
>>> [factor.score for factor in list_path_factors(trellis, "VN")][:4]
[0.0, 1.0, 4.0, 0.0]
"""

from collections.abc import Iterable, Sequence
from math import inf, isclose
from typing import NamedTuple

from tagtrellis.transitions import Scores, State
from tagtrellis.trellis import START, STOP, Trellis


class RecurrenceTerm(NamedTuple):
    """One term of (viterbi-step), (forward) or (backward): an adjacent cell and its edge."""

    state: State
    cell: float
    transition: float
    emission: float

    @property
    def total(self) -> float:
        return self.cell + self.transition + self.emission


class Factor(NamedTuple):
    """One term of (path-score). An emission has no `previous`, and the stop's state is STOP."""

    position: int
    previous: State | None
    state: State
    score: float


def list_incoming_terms(
    trellis: Trellis, table: Sequence[Scores], i: int, state: State
) -> list[RecurrenceTerm]:
    """Return the terms of `table[i][state]`, in V or α, by descending total."""
    transition, emission = trellis.into(i), trellis.emission[i].get(state, -inf)
    previous_column = table[i - 1] if i else {START: 0.0}
    return _rank_terms(
        RecurrenceTerm(p, s, transition[p].get(state, -inf), emission)
        for p, s in previous_column.items()
    )


def list_outgoing_terms(
    trellis: Trellis, beta: Sequence[Scores], i: int, state: State
) -> list[RecurrenceTerm]:
    """Return the terms of `beta[i][state]`, one for each next state, by descending total."""
    if i + 1 == len(trellis):
        return [RecurrenceTerm(STOP, 0.0, trellis.get_stop_score(state), 0.0)]
    transition, emission = trellis.into(i + 1)[state], trellis.emission[i + 1]
    return _rank_terms(
        RecurrenceTerm(n, s, transition.get(n, -inf), emission[n]) for n, s in beta[i + 1].items()
    )


def list_final_terms(trellis: Trellis, table: Sequence[Scores]) -> list[RecurrenceTerm]:
    """Return the terms of (viterbi-stop) or (log-partition) for `table`, by descending total."""
    return _rank_terms(
        RecurrenceTerm(y, score, trellis.get_stop_score(y), 0.0) for y, score in table[-1].items()
    )


def list_path_factors(trellis: Trellis, path: Sequence[State]) -> list[Factor]:
    """Return the terms of the score of `path` in `trellis`, in order of position."""
    factors, previous = [], START
    for i, state in enumerate(path):
        factors.append(Factor(i, previous, state, trellis.into(i)[previous].get(state, -inf)))
        factors.append(Factor(i, None, state, trellis.emission[i].get(state, -inf)))
        previous = state
    return [*factors, Factor(len(path) - 1, previous, STOP, trellis.get_stop_score(previous))]


def is_tie(first_score: float, second_score: float) -> bool:
    """Whether `first_score` and `second_score` are finite and equal up to rounding error."""
    return first_score > -inf and isclose(first_score, second_score, rel_tol=1e-13, abs_tol=1e-13)


def _rank_terms(terms: Iterable[RecurrenceTerm]) -> list[RecurrenceTerm]:
    return sorted((term for term in terms if term.cell > -inf), key=lambda term: -term.total)
