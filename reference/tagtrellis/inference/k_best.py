"""The k best paths, as detours from the best one.

Read from its end, a path follows Viterbi's backpointers except at a few edges, its *detours*.
Entering
y_i+1 from p, where the pointer says q, costs

    (V_i[q] + transition_i+1[q][y_i+1]) - (V_i[p] + transition_i+1[p][y_i+1])       (k-best)

So the next best path is always one more detour, further left, on a path that is already ranked.
A priority queue, the agenda, holds those candidates. After Viterbi, it takes O(k·T·L) operations.

>>> from math import log
>>> from tagtrellis import trellis_from_scores
>>> trellis = trellis_from_scores("NV", [[log(3), log(1)], [log(1), log(4)]])
>>> [("".join(ranked.labels), round(ranked.probability, 2)) for ranked in k_best(trellis, 3)]
[('NV', 0.6), ('VV', 0.2), ('NN', 0.15)]
"""

from collections.abc import Iterator
from heapq import heappop, heappush, nsmallest
from itertools import count
from math import exp, inf
from typing import NamedTuple

from tagtrellis import validation
from tagtrellis.errors import InputError
from tagtrellis.inference.forward_backward import Table, log_partition
from tagtrellis.inference.sampling import add_next_transition
from tagtrellis.inference.viterbi import backtrace, viterbi
from tagtrellis.transitions import State
from tagtrellis.trellis import STOP, Trellis, path_score, validate_trellis


class RankedPath(NamedTuple):
    path: list[State]
    labels: list[State]
    score: float
    probability: float  # among all paths, not among the k


def k_best(trellis: Trellis, k: int) -> list[RankedPath]:
    """Return the `k` best paths of `trellis` by descending score, or all if there are fewer."""
    validate_trellis(trellis)
    if k < 1:
        raise InputError(f"k must be >= 1, got {k}")
    validation.check_ranking(k, list(map(len, trellis.emission)))
    scored_paths = [(path, path_score(trellis, path)) for path in iter_paths_by_score(trellis, k)]
    scored_paths.sort(key=lambda entry: -entry[1])  # rounding may have swapped near ties
    log_z = log_partition(trellis)
    return [
        RankedPath(y, trellis.labels_of(y), score, exp(score - log_z)) for y, score in scored_paths
    ]


def iter_paths_by_score(trellis: Trellis, k: int) -> Iterator[list[State]]:
    decoding = viterbi(trellis)
    agenda: list[tuple[float, int, int, State, list[State]]] = []
    insertion_order = count()  # breaks ties, so that states need no order
    path, cost, last_detour = decoding.path, 0.0, len(trellis)
    for remaining_count in reversed(range(k)):  # excluding this path
        yield path
        if not remaining_count:
            return
        for i in range(last_detour):
            detour_costs = compute_detour_costs(trellis, decoding.table, path, i)
            for state, detour_cost in detour_costs.items():
                heappush(agenda, (cost + detour_cost, next(insertion_order), i, state, path))
            if len(agenda) > 2 * remaining_count + 100:  # the others can never be reached
                agenda = nsmallest(remaining_count, agenda)
        if not agenda:
            return
        cost, _, last_detour, state, parent_path = heappop(agenda)  # (k-best)
        prefix = backtrace(decoding.backpointers[: last_detour + 1], state)  # (k-best)
        path = prefix + parent_path[last_detour + 1 :]  # (k-best)


def compute_detour_costs(
    trellis: Trellis, table: Table, path: list[State], i: int
) -> dict[State, float]:
    """Return equation (k-best) for each state of `table[i]` other than `path[i]`."""
    scores = add_next_transition(trellis, path[i + 1] if i + 1 < len(path) else STOP, i, table[i])
    best_score = scores.pop(path[i])
    return {state: best_score - score for state, score in scores.items() if score > -inf}
