"""Addition and normalization of probabilities in log space.

exp(1000) overflows and exp(-1000) is 0, so the largest term m is factored out first:

    log Σ exp(s)  = m + log Σ exp(s - m)                                            (log-sum-exp)
    softmax(s)[y] = exp(s[y]) / Σ over y' of exp(s[y'])                             (softmax)

>>> log_sum_exp([1000.0, 1000.0]) == 1000 + log(2)
True
>>> softmax({"N": 1000.0, "V": 1000.0, "A": -inf})
{'N': 0.5, 'V': 0.5, 'A': 0.0}
"""

from collections.abc import Collection
from math import exp, inf, log

from tagtrellis.transitions import Scores, State


def compute_log(probability: float) -> float:
    return log(probability) if probability > 0 else -inf


def log_sum_exp(scores: Collection[float]) -> float:
    max_score = max(scores) if scores else -inf
    if max_score == -inf:
        return -inf
    total = 0.0
    for score in scores:
        total += exp(score - max_score)
    return max_score + log(total)


def softmax(scores: Scores) -> dict[State, float]:
    max_score = max(scores.values())
    weights = {state: exp(score - max_score) for state, score in scores.items()}
    total = sum(weights.values())
    return {state: weight / total for state, weight in weights.items()}


def log_softmax(scores: Scores) -> dict[State, float]:
    """Return the log of (softmax). If all `scores` are -inf, they are returned unchanged."""
    log_total = log_sum_exp(scores.values())
    if log_total == -inf:
        return dict(scores)
    return {state: score - log_total for state, score in scores.items()}


def filter_by_tolerance(scores: Scores, tolerance: float) -> dict[State, float]:
    """Return the `scores` whose probability is at least `tolerance` times the maximum.

    >>> filter_by_tolerance({"N": log(0.9), "V": log(0.0999), "A": log(0.0001)}, 0.001).keys()
    dict_keys(['N', 'V'])
    """
    min_score = max(scores.values()) + compute_log(tolerance)
    return {state: score for state, score in scores.items() if score >= min_score and score > -inf}
