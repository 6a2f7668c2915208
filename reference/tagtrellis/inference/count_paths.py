"""The number of possible paths: the forward algorithm, with each possible factor equal to 1.

>>> from tagtrellis import trellis_from_scores
>>> count_paths(trellis_from_scores(["N", "V"], [[0, 0]] * 2, transition=[[0, 0], [0, -inf]]))
3
"""

from math import inf

from tagtrellis.transitions import State
from tagtrellis.trellis import START, Trellis, validate_trellis


def count_paths(trellis: Trellis) -> int:
    """Return the number of paths through `trellis` whose score is above -inf."""
    validate_trellis(trellis)
    path_counts: dict[State, int] = {START: 1}
    for i, emission in enumerate(trellis.emission):
        transition = trellis.into(i)
        path_counts = {
            state: sum(n for p, n in path_counts.items() if transition[p][state] > -inf)
            for state in emission
            if emission[state] > -inf
        }
    return sum(n for state, n in path_counts.items() if trellis.get_stop_score(state) > -inf)
