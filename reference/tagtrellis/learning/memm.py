"""Training an MEMM: the CRF's update, one position at a time.

Each position is a logistic regression conditioned on the previous gold label, so no search and no
forward-backward is needed:

    loss = -Σ_i log p(y_i | y_i-1, x, i)                                        (local-log-loss)

>>> from tagtrellis import trellis_from_scores
>>> loss = local_log_loss(trellis_from_scores(["N", "V"], [[0, 0], [0, 0]]), ["N", "V"])
>>> round(loss.value, 3), loss.edge_difference[1]  # -log(1/2) twice
(1.386, {('N', 'V'): 0.5, ('N', 'N'): -0.5})
"""

from itertools import pairwise

from tagtrellis.inference.log_space import filter_by_tolerance, softmax
from tagtrellis.learning.crf import TOLERANCE
from tagtrellis.learning.optimizers import SGD
from tagtrellis.learning.perceptron import (
    Loss,
    Path,
    count_edges,
    feature_counts,
    subtract_edge_counts,
)
from tagtrellis.models.linear import SentenceFeatures, build_linear_trellis
from tagtrellis.models.memm import compute_log_probabilities
from tagtrellis.trellis import START, Trellis


def memm_update(
    sentence: SentenceFeatures, gold: Path, optimizer: SGD, tolerance: float = TOLERANCE
) -> Loss:
    """Apply the MEMM update for `sentence` and `gold` to `optimizer`, and return the loss."""
    trellis = build_linear_trellis(optimizer.weights, optimizer.labels, sentence)
    loss = local_log_loss(trellis, gold, tolerance)
    optimizer.step(feature_counts(sentence, loss.edge_difference))  # (update)
    return loss


def local_log_loss(trellis: Trellis, gold: Path, tolerance: float = 0.0) -> Loss:
    """Return equation (local-log-loss) for `gold`, from a `trellis` of unnormalized scores."""
    value, expected_counts = 0.0, []
    for i, (previous, label) in enumerate(pairwise([START, *gold])):
        log_p = compute_log_probabilities(trellis, i, previous)
        value -= log_p[label]  # (local-log-loss)
        expected_counts.append(
            {(previous, y): p for y, p in softmax(filter_by_tolerance(log_p, tolerance)).items()}
        )
    return Loss(value, subtract_edge_counts(count_edges(gold), expected_counts))
