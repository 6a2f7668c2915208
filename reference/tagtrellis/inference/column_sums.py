"""Log-sum-exp over the edges between two columns: the inner step of forward and backward.

    incoming[y] = log Σ over p of exp(column[p] + transition[p][y])                 (incoming-sum)
    outgoing[y] = log Σ over n of exp(transition[y][n] + column[n])                 (outgoing-sum)

The first is Viterbi's step, with a sum in place of the maximum.

>>> from math import inf, log
>>> from tagtrellis.transitions import build_transitions
>>> table, column = build_transitions({"N": {"N": 0.0}, "V": {"N": 0.0}}), {"N": 0.0, "V": 0.0}
>>> sum_incoming_edges(column, table, {"N": column, "V": column}) == {"N": log(2), "V": -inf}
True
"""

from tagtrellis.inference.log_space import log_sum_exp
from tagtrellis.optimizations.dot_products import compute_incoming_sums, compute_outgoing_sums
from tagtrellis.transitions import Scores, State, Transitions
from tagtrellis.trellis import Neighbours


def sum_incoming_edges(
    column: Scores, transition: Transitions, predecessors: Neighbours
) -> dict[State, float]:
    """Return (incoming-sum) of `column` and `transition` for each key of `predecessors`."""
    if sums := compute_incoming_sums(column, transition, predecessors):  # the same sums, faster
        return sums
    return {
        y: log_sum_exp([column[p] + transition[p][y] for p in previous_states])
        for y, previous_states in predecessors.items()
    }


def sum_outgoing_edges(
    column: Scores, transition: Transitions, successors: Neighbours
) -> dict[State, float]:
    """Return (outgoing-sum) of `column` and `transition` for each key of `successors`."""
    if sums := compute_outgoing_sums(column, transition, successors):  # the same sums, faster
        return sums
    return {
        y: log_sum_exp([transition[y][n] + column[n] for n in next_states])
        for y, next_states in successors.items()
    }
