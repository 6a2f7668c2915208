"""Definitions by exhaustive enumeration of paths. The dynamic programs must agree with them.

    best path  = argmax over y of score(y)                                          (best-path)
    Z          = Σ over y of exp score(y)                                           (partition)
    p(y)       = exp score(y) / Z                                                   (probability)
    p(y_i = s) = Σ of p(y) over the paths that pass through s at position i         (marginal)

>>> from tagtrellis import trellis_from_scores
>>> trellis = trellis_from_scores("NV", [[2, 1], [0, 1]], transition=[[0, 0], [4, 0]])
>>> enumerate_paths(trellis)
{('N', 'N'): 2.0, ('V', 'N'): 5.0, ('N', 'V'): 3.0, ('V', 'V'): 2.0}
>>> find_best_path(trellis)
(['V', 'N'], 5.0)
"""

from itertools import product
from math import exp, inf

from tagtrellis import validation
from tagtrellis.inference.log_space import log_sum_exp
from tagtrellis.inference.no_path_error import build_no_path_error
from tagtrellis.transitions import State
from tagtrellis.trellis import Trellis, path_score


def enumerate_paths(trellis: Trellis) -> dict[tuple[State, ...], float]:
    """Map each possible path of `trellis` to its score, in Viterbi's tie-breaking order.

    Viterbi chooses the last label first, so that order compares paths from their ends.
    """
    validation.check_path_count(map(len, trellis.emission))
    paths = (reversed_path[::-1] for reversed_path in product(*reversed(trellis.emission)))
    return {path: score for path in paths if (score := path_score(trellis, path)) > -inf}


def find_best_path(trellis: Trellis) -> tuple[list[State], float]:
    scores = enumerate_paths(trellis)
    if not scores:
        raise build_no_path_error(trellis)
    best_path = max(scores, key=scores.__getitem__)
    return list(best_path), scores[best_path]


def log_partition(trellis: Trellis) -> float:
    return log_sum_exp(enumerate_paths(trellis).values())


def compute_path_probabilities(trellis: Trellis) -> dict[tuple[State, ...], float]:
    scores = enumerate_paths(trellis)
    log_z = log_sum_exp(scores.values())
    return {path: exp(score - log_z) for path, score in scores.items()}


def compute_marginals(trellis: Trellis) -> list[dict[State, float]]:
    columns = [dict.fromkeys(trellis.labels, 0.0) for _ in trellis.emission]
    for path, probability in compute_path_probabilities(trellis).items():
        for column, label in zip(columns, trellis.labels_of(path), strict=True):
            column[label] += probability
    return columns
