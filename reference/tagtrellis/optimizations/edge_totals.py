"""Edge marginals summed over the positions of one sentence, which share one transition table.

Equation (edge-marginal) is a product of three factors, one for each end of the edge and one that is
the same at every position, so the sum is a dot product over positions:

    Σ_i p(y_i-1 = p, y_i = y) = exp(transition[p][y]) · Σ_i source_i[p] · target_i[y]

To do without it, delete the call of `add_by_dot_products` in baum_welch.py.

>>> from collections import Counter
>>> from tagtrellis import forward_backward, trellis_from_scores
>>> posterior, totals = forward_backward(trellis_from_scores("NV", [[0, 0]] * 3)), Counter()
>>> add_by_dot_products(totals, posterior, [0, 1, 2])
[0]
>>> round(totals["N", "V"], 2)  # a quarter at each of two gaps
0.5
"""

from collections.abc import Sequence
from math import exp, sumprod

from tagtrellis.inference.forward_backward import Posterior
from tagtrellis.transitions import State

MAX_LOG_FACTOR = 300.0  # a smaller factor cannot overflow, or magnify what underflow has lost


def add_by_dot_products(
    totals: dict[tuple[State, State], float], posterior: Posterior, positions: Sequence[int]
) -> list[int]:
    """Add the edge marginals at `positions` to `totals`, and return the skipped positions.

    `posterior` must come from the trellis of an HMM.
    """
    source_factors, target_factors, remaining_positions = [], [], []
    for i in positions:
        if factors := _compute_factors(posterior, i):
            source_factors.append(factors[0])
            target_factors.append(factors[1])
        else:
            remaining_positions.append(i)
    if source_factors:
        labels, transition = posterior.trellis.labels, posterior.trellis.into(1)
        target_columns = list(zip(*target_factors, strict=True))
        for p, source_column in zip(labels, zip(*source_factors, strict=True), strict=True):
            for y, target_column in zip(labels, target_columns, strict=True):
                totals[p, y] += exp(transition[p][y]) * sumprod(source_column, target_column)
    return remaining_positions


def _compute_factors(posterior: Posterior, i: int) -> tuple[list[float], list[float]] | None:
    """Return source_i and target_i, or None if `i` is 0, a label is missing or exp may overflow."""
    alpha, beta, emission = posterior.alpha[i - 1], posterior.beta[i], posterior.trellis.emission[i]
    if i == 0 or not len(alpha) == len(emission) == len(posterior.trellis.labels):
        return None
    shift = max(alpha.values())
    target_factors = [
        score + beta[y] + shift - posterior.log_partition for y, score in emission.items()
    ]
    if max(target_factors) > MAX_LOG_FACTOR:
        return None
    return [exp(score - shift) for score in alpha.values()], list(map(exp, target_factors))
