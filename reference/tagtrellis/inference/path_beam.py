"""Beam search without recombination: the beam holds whole paths, even two that end in one state.

    B_i = the k best of { path + [y] : path in B_i-1, y a state at i }              (path-beam)

`survivors.beam` merges the paths that meet in a cell first, so its k cells are all different.

>>> from tagtrellis import trellis_from_scores
>>> trellis = trellis_from_scores(["N", "V"], [[2, 1], [0, 1]], transition=[[0, 0], [4, 0]])
>>> search_path_beam(trellis, 1), search_path_beam(trellis, 2)
((['N', 'V'], 3.0), (['V', 'N'], 5.0))
"""

from heapq import nlargest
from math import inf
from operator import attrgetter
from typing import NamedTuple

from tagtrellis.errors import InputError
from tagtrellis.inference.no_path_error import build_no_path_error
from tagtrellis.transitions import State
from tagtrellis.trellis import START, Trellis


class Hypothesis(NamedTuple):
    """A partial path, stored as its last state and a link to the path before it."""

    score: float
    state: State
    previous: Hypothesis | None


def search_path_beam(trellis: Trellis, width: int) -> tuple[list[State], float]:
    """Return the best path of `trellis` that a beam of `width` paths finds, and its score."""
    if width < 1:
        raise InputError(f"width must be >= 1, got {width}")
    candidates = [Hypothesis(0.0, START, None)]
    for i, emission in enumerate(trellis.emission):
        transition = trellis.into(i)
        beam = nlargest(width, candidates, key=attrgetter("score"))  # (path-beam)
        candidates = [
            Hypothesis(path.score + transition[path.state][state] + emission_score, state, path)
            for state, emission_score in emission.items()
            for path in beam
            if transition[path.state][state] > -inf
        ]
    complete_paths = [
        path._replace(score=path.score + trellis.get_stop_score(path.state)) for path in candidates
    ]
    best_path = max(complete_paths, key=attrgetter("score"), default=None)
    if best_path is None or best_path.score == -inf:
        raise build_no_path_error(trellis)
    states, hypothesis = [], best_path
    while hypothesis.previous is not None:
        states.append(hypothesis.state)
        hypothesis = hypothesis.previous
    return states[::-1], best_path.score
