"""Pruning rules, which select the cells of a column that a search extends.

Viterbi, beam search and greedy search are one recurrence. They differ only in this rule. It keeps
cells in the order of the column, so that ties are broken in the same way under every rule.

    a beam of k keeps the k cells with the largest V_i[y]                           (beam)

>>> from tagtrellis import trellis_from_scores, viterbi
>>> trellis = trellis_from_scores(["N", "V"], [[2, 1], [0, 1]], transition=[[0, 0], [4, 0]])
>>> viterbi(trellis, every_cell).path
['V', 'N']
>>> viterbi(trellis, greedy).path  # V has the lower score at the first word, and is dropped
['N', 'V']
"""

from collections.abc import Callable
from math import inf

from tagtrellis.errors import InputError
from tagtrellis.transitions import State

type Column = dict[State, float]
type Survivors = Callable[[Column], Column]


def every_cell(column: Column) -> Column:
    """Return `column` unpruned, which gives exact Viterbi search."""
    return column


def beam(width: int) -> Survivors:
    """Return a rule that keeps the `width` highest-scoring cells. It can prune the best path.

    Convention: paths that meet in a cell have been merged by then, and the last column is not
    pruned, so stop is added before the last choice.
    """
    if width < 1:
        raise InputError(f"width must be >= 1, got {width}")

    def select_best_cells(column: Column) -> Column:
        best_states = set(sorted(column, key=column.__getitem__, reverse=True)[:width])  # (beam)
        return {y: s for y, s in column.items() if y in best_states and s > -inf}  # (beam)

    return select_best_cells


def greedy(column: Column) -> Column:
    """Return only the highest-scoring cell of `column`: a beam of width 1."""
    return beam(1)(column)
