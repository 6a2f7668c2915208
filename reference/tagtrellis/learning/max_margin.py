"""Max-margin training: the perceptron's update, with a cost added to each wrong label.

The score of the gold path y must exceed that of each other path y' by the cost of y':

    loss = max over y' of (score(y') + cost(y', y)) - score(y)                  (hinge-loss)

Convention: the cost is the number of wrong labels. It is a sum over positions, so it can be added
to the emissions, and Viterbi finds that maximum.

>>> from tagtrellis import trellis_from_scores
>>> trellis = trellis_from_scores(["N", "V"], [[0.5, 0.0]])  # N scores more, but by less than 1
>>> perceptron_loss(trellis, ["N"]).value, hinge_loss(trellis, ["N"]).value
(0.0, 0.5)
>>> hinge_loss(trellis, ["N"]).edge_difference
[{(START, 'N'): 1.0, (START, 'V'): -1.0}]
"""

from collections.abc import Callable
from dataclasses import replace

from tagtrellis.learning.optimizers import SGD
from tagtrellis.learning.perceptron import Loss, Path, feature_counts, perceptron_loss
from tagtrellis.models.linear import SentenceFeatures, build_linear_trellis
from tagtrellis.transitions import State
from tagtrellis.trellis import Trellis

type CostFunction = Callable[[State, State], float]  # of a label, given the gold one; 0 if the same


def hinge_update(sentence: SentenceFeatures, gold: Path, optimizer: SGD) -> Loss:
    """Apply the hinge update for `sentence` and `gold` to `optimizer`, and return the loss."""
    trellis = build_linear_trellis(optimizer.weights, optimizer.labels, sentence)
    loss = hinge_loss(trellis, gold)
    optimizer.step(feature_counts(sentence, loss.edge_difference))  # (update)
    return loss


def compute_hamming_cost(label: State, gold_label: State) -> float:
    return 0.0 if label == gold_label else 1.0


def hinge_loss(trellis: Trellis, gold: Path, cost: CostFunction = compute_hamming_cost) -> Loss:
    """Return the perceptron loss of `gold` on `trellis`, with each label's `cost` added."""
    return perceptron_loss(add_costs(trellis, gold, cost), gold)  # (hinge-loss)


def add_costs(
    trellis: Trellis, gold: Path, compute_cost: CostFunction = compute_hamming_cost
) -> Trellis:
    """Return `trellis` with `compute_cost(label, gold[i])` added to each emission at position i."""
    emission = [
        {label: score + compute_cost(label, gold_label) for label, score in column.items()}
        for column, gold_label in zip(trellis.emission, gold, strict=True)
    ]
    return replace(trellis, emission=emission)
