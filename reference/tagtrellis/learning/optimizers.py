"""Optimizers, which update the weights from the feature counts of one sentence.

Each weight belongs to one feature and one label. Let d be that pair's observed count minus its
expected count, which is minus the gradient of the loss. Stochastic gradient descent does

    w += rate · d                                                                   (sgd)

AdaGrad gives each weight its own rate, which decreases as that weight is changed. So a rare feature
learns quickly, and a frequent one converges. The 0.1 keeps a tiny first d from making a full step:

    w += rate / √(0.1 + the sum of this weight's d² so far) · d                     (adagrad)

The final model is the average of the weights after each sentence, updated or not. Summing
them at every sentence would be slow. A change made after t of n sentences is missing from t of
those n terms, so it is enough to sum each change times its t:

    average = w - Σ (t · change) / n                                                (averaging)

The early weights are inaccurate, so training with AdaGrad restarts the average after a quarter of
the epochs. The perceptron's average is of all the steps, as Collins's is.

>>> optimizer = SGD(["N", "V"], rate=1.0)
>>> optimizer.step({})  # the first sentence was right
>>> optimizer.step({"hunt": {"N": -1.0, "V": 1.0}})
>>> optimizer.weights["hunt"], optimizer.average()["hunt"]
([-1.0, 1.0], (-0.5, 0.5))
"""

from array import array
from collections import defaultdict
from collections.abc import MutableSequence, Sequence
from math import expm1, sqrt
from typing import NamedTuple

from tagtrellis.features.functions import Feature, Weights
from tagtrellis.transitions import State

type FeatureCounts = dict[Feature, dict[State, float]]  # [feature][label]


class SGD:
    """Stochastic gradient descent. Its `weights` begin as a copy of `start`, or else at 0."""

    def __init__(self, labels: Sequence[State], rate: float, start: Weights | None = None) -> None:
        self.labels, self.rate = labels, rate
        self.label_indices = {label: k for k, label in enumerate(labels)}  # within a row
        self.weights: dict[Feature, list[float]] = defaultdict(lambda: [0.0] * len(labels))
        for feature, row in (start or {}).items():
            self.weights[feature][: len(row)] = row  # labels that are new keep their 0
        self.weighted_changes = build_zero_table(len(labels))  # Σ (t · change)
        self.step_count = 0  # the sentences so far

    def step(self, counts: FeatureCounts) -> None:
        """Update the weights by `counts`: d = observed - expected, for each feature and label."""
        for feature, label_counts in counts.items():
            weights, weighted_changes = self.weights[feature], self.weighted_changes[feature]
            for label, d in label_counts.items():
                k = self.label_indices[label]
                change = self.update_rate(feature, k, d) * d
                weights[k] += change  # (sgd)
                weighted_changes[k] += self.step_count * change  # (averaging)
        self.step_count += 1

    def update_rate(self, feature: Feature, k: int, d: float) -> float:
        """Return the learning rate for weight `k` of `feature`. In SGD it is constant."""
        return self.rate

    def average(self) -> Weights:
        """Return equation (averaging) for every weight."""
        averaged_weights = {}
        for feature, weights in self.weights.items():
            pairs = zip(weights, self.weighted_changes[feature], strict=True)
            averaged_weights[feature] = tuple(
                [
                    w - weighted_change / self.step_count if weighted_change else w
                    for w, weighted_change in pairs
                ]
            )
        return averaged_weights

    def restart_average(self) -> None:
        """Reset the running average, so that it excludes all previous steps."""
        self.weighted_changes.clear()
        self.step_count = 0

    def apply_l2_penalty(self, l2: float) -> float:
        """Apply the gradient step of the penalty `l2`·‖w‖², and return that penalty.

        Each weight shrinks by the factor exp(-2·l2·rate), so it cannot overshoot 0. expm1(x) is
        exp(x) - 1.
        """
        penalty = 0.0
        for feature, weights in self.weights.items():
            for k, weight in enumerate(weights):
                if weight:
                    penalty += l2 * weight**2
                    change = weight * expm1(-2 * l2 * self.update_rate(feature, k, 0.0))
                    weights[k] += change
                    self.weighted_changes[feature][k] += self.step_count * change
        return penalty


class AdaGrad(SGD):
    """SGD with a learning rate for each weight."""

    def __init__(self, labels: Sequence[State], rate: float, start: Weights | None = None) -> None:
        super().__init__(labels, rate, start)
        self.squared_gradients = build_zero_table(len(labels))  # Σ d²

    def update_rate(self, feature: Feature, k: int, d: float) -> float:
        """Add `d`² to the sum for weight `k` of `feature`, and return its new learning rate."""
        squared_gradients = self.squared_gradients[feature]
        squared_gradients[k] += d * d
        return self.rate / sqrt(0.1 + squared_gradients[k])  # (adagrad)


class LayerOptimizers(NamedTuple):
    """The optimizers of a neural tagger's two layers, with the interface of a single optimizer."""

    hidden: SGD
    output: SGD

    def average(self) -> tuple[Weights, Weights]:
        return self.hidden.average(), self.output.average()

    def restart_average(self) -> None:
        self.hidden.restart_average()
        self.output.restart_average()

    def apply_l2_penalty(self, l2: float) -> float:
        return self.hidden.apply_l2_penalty(l2) + self.output.apply_l2_penalty(l2)


def build_zero_table(width: int) -> dict[Feature, MutableSequence[float]]:
    """Return a table that creates a compact array of `width` zeros for each missing feature."""
    zero_row = array("d", [0.0] * width)
    return defaultdict(lambda: zero_row[:])
