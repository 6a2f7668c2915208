"""The conditional random field: the perceptron's update, with an expectation over all paths.

A CRF gives a path the probability p(y | x) = exp score(y) / Z, where Z sums exp score over all
paths. Training raises the probability of the gold path y:

    loss = -log p(y | x) = log Z - score(y)                                     (log-loss)
    w   += rate · (observed feature counts - expected feature counts)           (update)

That difference is minus the gradient of the loss. Where the perceptron counts the edges of one
path, here each path counts in proportion to its probability. So an edge's expected count is the
probability that a path uses it, which forward-backward finds without listing the paths.

With all weights 0 the four paths are equally likely, so "hunt" is expected half as N, half as V:

>>> from tagtrellis import LinearModel
>>> model = LinearModel(["N", "V"], {}, features=lambda words, i: {words[i]: 1.0})
>>> sentence, optimizer = model.features_of(["owls", "hunt"]), SGD(model.labels, rate=1.0)
>>> round(crf_update(sentence, ["N", "V"], optimizer).value, 3)  # -log(1/4)
1.386
>>> optimizer.weights["hunt"]  # [0 - 0.5, 1 - 0.5]
[-0.5, 0.5]
"""

from tagtrellis.inference.forward_backward import forward_backward
from tagtrellis.learning.optimizers import SGD
from tagtrellis.learning.perceptron import (
    Loss,
    Path,
    count_edges,
    feature_counts,
    subtract_edge_counts,
)
from tagtrellis.models.linear import SentenceFeatures, build_linear_trellis
from tagtrellis.trellis import Trellis, path_score

# Most labels are very unlikely for most words, and their expected counts would change many weights
# negligibly. So an update leaves out any label that is over 1,000 times less likely than
# the word's likeliest, and scales the other counts to sum to 1. The loss is always exact.
TOLERANCE = 1e-3


def crf_update(
    sentence: SentenceFeatures, gold: Path, optimizer: SGD, tolerance: float = TOLERANCE
) -> Loss:
    """Apply the CRF update for `sentence` and `gold` to `optimizer`, and return the loss."""
    trellis = build_linear_trellis(optimizer.weights, optimizer.labels, sentence)
    loss = log_loss(trellis, gold, tolerance)
    optimizer.step(feature_counts(sentence, loss.edge_difference))  # (update)
    return loss


def log_loss(trellis: Trellis, gold: Path, tolerance: float = 0.0) -> Loss:
    """Return -log p(`gold`) in `trellis`, and observed - expected for edges within `tolerance`."""
    posterior = forward_backward(trellis)  # (log-loss)
    observed_counts = count_edges(gold)
    expected_counts = [posterior.edge_marginals(i, tolerance) for i in range(len(trellis))]
    value = posterior.log_partition - path_score(trellis, gold)  # (log-loss)
    return Loss(value, subtract_edge_counts(observed_counts, expected_counts))
