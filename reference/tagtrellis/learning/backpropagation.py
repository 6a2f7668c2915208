"""Backpropagation: the linear model's update, and one more step of the chain rule.

Any loss gives d_i[y], the observed minus the expected count of label y at position i. That is minus
the derivative of the loss by emission_i[y]. Since the derivative of tanh is 1 - tanh²,

    U[j][y] += rate · Σ_i d_i[y] · z_i[j]                                           (update)
    δ_i[j]   = (1 - z_i[j]²) · Σ over labels y of U[j][y] · d_i[y]                 (backpropagation)
    W[f][j] += rate · Σ_i δ_i[j] · x_i[f],  and b_j likewise with x = 1             (hidden-update)

So δ is to a hidden unit what d is to a label. With one unit at z = 0, and U = [1, 3] for [N, V]:

>>> from tagtrellis import LinearModel, hinge_loss
>>> sentence = LinearModel(["N", "V"], {}, lambda words, i: {words[i]: 2.0}).features_of(["owls"])
>>> hidden, output = {BIAS: [0.0]}, {0: [1.0, 3.0]}
>>> _, _, counts = backpropagate(hidden, output, ["N", "V"], sentence, ["N"], hinge_loss)
>>> counts  # V is predicted, so δ = (1 - 0) · (1·1 + 3·-1)
{BIAS: {0: -2.0}, 'owls': {0: -4.0}}
"""

from collections import defaultdict
from collections.abc import Sequence

from tagtrellis.features.functions import BIAS, Weights
from tagtrellis.learning.objective import LossFunction
from tagtrellis.learning.optimizers import FeatureCounts, LayerOptimizers
from tagtrellis.learning.perceptron import Loss, Path, add_counts, feature_counts
from tagtrellis.models.linear import SentenceFeatures, build_linear_trellis
from tagtrellis.models.neural import compute_hidden_layer


def neural_update(
    sentence: SentenceFeatures, gold: Path, optimizer: LayerOptimizers, loss_function: LossFunction
) -> Loss:
    """Update both layers of `optimizer` from `sentence` and `gold`, and return the loss."""
    hidden_optimizer, output_optimizer = optimizer.hidden, optimizer.output
    loss, output_counts, hidden_counts = backpropagate(
        hidden_optimizer.weights,
        output_optimizer.weights,
        output_optimizer.labels,
        sentence,
        gold,
        loss_function,
    )
    output_optimizer.step(output_counts)  # (update)
    hidden_optimizer.step(hidden_counts)  # (hidden-update)
    return loss


def backpropagate(
    hidden_weights: Weights,
    output_weights: Weights,
    labels: Sequence[str],
    sentence: SentenceFeatures,
    gold: Path,
    loss_function: LossFunction,
) -> tuple[Loss, FeatureCounts, FeatureCounts]:
    """Return the loss of `gold`, and its negative gradients for the output and hidden weights."""
    x = [sentence.emission_features(i) for i in range(len(gold))]
    z = [compute_hidden_layer(hidden_weights, features) for features in x]
    units_as_features = sentence._replace(emission_features=lambda i: z[i])
    loss = loss_function(build_linear_trellis(output_weights, labels, units_as_features), gold)

    output_counts = feature_counts(units_as_features, loss.edge_difference)  # as in a linear model
    hidden_counts: FeatureCounts = {}
    for i, edges in enumerate(loss.edge_difference):
        d: dict[int, float] = defaultdict(float)  # by the label's index in a row of U
        for (_, label), count in edges.items():
            d[labels.index(label)] += count
        if d:
            delta = {
                j: (1 - z_j**2) * sum(output_weights[j][y] * d[y] for y in d)  # (backpropagation)
                for j, z_j in z[i].items()
            }
            add_counts(hidden_counts, {BIAS: 1.0, **x[i]}, delta)
    return loss, output_counts, hidden_counts
