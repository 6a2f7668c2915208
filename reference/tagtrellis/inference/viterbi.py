"""The Viterbi algorithm: the best path through a trellis.

V_i[y] is the score of the best path that ends in state y at position i. Such a path is the best
path to some state p of the column before, and one step more:

    V_-1[START] = 0                                                              (viterbi-start)
    V_i[y]      = max over p of (V_i-1[p] + transition_i[p][y]) + emission_i[y]  (viterbi-step)
    back_i[y]   = the p that gives that maximum                                  (viterbi-pointer)
    best score  = max over y of (V_last[y] + stop[y])                            (viterbi-stop)
    y_i-1       = back_i[y_i], from the best last state                          (viterbi-backtrace)

T words and L states take O(T·L²) time and O(T·L) space.

>>> from tagtrellis import trellis_from_scores
>>> trellis = trellis_from_scores(["N", "V"], [[2, 1], [0, 1]], transition=[[0, 0], [4, 0]])
>>> best = viterbi(trellis)
>>> best.table  # N scores more at first, but the path V N scores 1 + 4 + 0
[{'N': 2.0, 'V': 1.0}, {'N': 5.0, 'V': 3.0}]
>>> best.path, best.score
(['V', 'N'], 5.0)
"""

from collections.abc import Mapping, Sequence
from math import inf
from typing import NamedTuple

from tagtrellis.inference.no_path_error import build_no_path_error
from tagtrellis.inference.survivors import Column, Survivors, every_cell
from tagtrellis.transitions import State
from tagtrellis.trellis import START, Trellis, validate_trellis


class Decoding(NamedTuple):
    path: list[State]
    score: float
    table: list[Column]  # table[i][y] is V_i[y]
    backpointers: list[dict[State, State]]  # backpointers[i][y] is back_i[y]


def viterbi(trellis: Trellis, survivors: Survivors = every_cell) -> Decoding:
    """Return the best path of `trellis`: fill the table, choose the last state, and backtrace.

    With `survivors=beam(k)` it is beam search, which extends only k cells of each column.
    """
    validate_trellis(trellis)
    table, backpointers = fill_table(trellis, survivors)
    last_column = table[-1] if table else {START: 0.0}
    final_scores = {y: score + trellis.get_stop_score(y) for y, score in last_column.items()}
    last_state = max(final_scores, key=lambda y: final_scores[y], default=None)  # (viterbi-stop)
    if not final_scores or final_scores[last_state] == -inf:
        raise build_no_path_error(trellis)
    path = backtrace(backpointers, last_state)  # (viterbi-backtrace)
    return Decoding(path, final_scores[last_state], table, backpointers)


def fill_table(
    trellis: Trellis, survivors: Survivors = every_cell
) -> tuple[list[Column], list[dict[State, State]]]:
    """Return V and the backpointers of `trellis`, extending the cells that `survivors` keeps."""
    table, backpointers = [], []
    column = {START: 0.0}  # (viterbi-start)
    for i, emission in enumerate(trellis.emission):
        transition = trellis.into(i)
        previous_column = survivors(column)  # the whole column, except in beam search
        predecessors = trellis.find_predecessors(emission, previous_column)  # all, except trigrams
        column, back = {}, {}
        for state, emission_score in emission.items():
            best_score = -inf
            for previous in predecessors[state]:
                score = previous_column[previous] + transition[previous][state]  # (viterbi-step)
                if score > best_score:  # strictly, so a tie stays with the label listed first
                    best_score = score  # (viterbi-step)
                    back[state] = previous  # (viterbi-pointer)
            column[state] = best_score + emission_score  # (viterbi-step)
        table.append(column)
        backpointers.append(back)
    return table, backpointers


def backtrace(backpointers: Sequence[Mapping[State, State]], state: State) -> list[State]:
    """Return the path that ends in `state`, by following `backpointers` to START."""
    path = []
    for back in reversed(backpointers):
        path.append(state)  # (viterbi-backtrace)
        state = back[state]  # (viterbi-backtrace)
    return path[::-1]
