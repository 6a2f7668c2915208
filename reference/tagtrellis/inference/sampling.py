"""Exact sampling of paths, by forward filtering and backward sampling.

It is Viterbi's backtrace with a random choice in place of each pointer:

    p(y_last = y)           ∝ exp(α_last[y] + stop[y])
    p(y_i-1 = p | y_i = y)  ∝ exp(α_i-1[p] + transition_i[p][y])                    (sampling)

>>> from tagtrellis import trellis_from_scores
>>> paths = sample_paths(trellis_from_scores("NV", [[0, 0]] * 2, [[-inf, 0], [0, -inf]]), Random(0))
>>> sorted({"".join(next(paths)) for _ in range(20)})  # a label may not repeat
['NV', 'VN']
"""

from collections.abc import Iterator
from math import exp, inf
from random import Random

from tagtrellis.inference.forward_backward import forward, log_partition
from tagtrellis.inference.no_path_error import build_no_path_error
from tagtrellis.transitions import Scores, State
from tagtrellis.trellis import STOP, Trellis, validate_trellis


def sample_paths(trellis: Trellis, random: Random) -> Iterator[list[State]]:
    """Yield an infinite sequence of independent path samples from `trellis`, using `random`."""
    validate_trellis(trellis)
    alpha = forward(trellis)
    if log_partition(trellis, alpha) == -inf:
        raise build_no_path_error(trellis)
    while True:
        path: list[State] = []
        for i in reversed(range(len(trellis))):
            scores = add_next_transition(trellis, path[-1] if path else STOP, i, alpha[i])
            path.append(sample_state(scores, random))
        yield path[::-1]


def add_next_transition(
    trellis: Trellis, next_state: State, i: int, column: Scores
) -> dict[State, float]:
    """Return `column` of position `i` plus the transitions into `next_state`, which may be STOP."""
    if next_state is STOP:
        return {p: score + trellis.get_stop_score(p) for p, score in column.items()}
    transition = trellis.into(i + 1)
    return {p: score + transition[p][next_state] for p, score in column.items()}


def sample_state(scores: Scores, random: Random) -> State:
    """Sample a key of `scores` using `random`, with probability proportional to exp(score)."""
    max_score = max(scores.values())
    return random.choices(list(scores), [exp(score - max_score) for score in scores.values()])[0]
