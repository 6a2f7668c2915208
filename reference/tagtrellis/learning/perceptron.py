"""The structured perceptron (Collins 2002): tag a sentence, and learn from the mistakes.

The gold path y is the correct labelling, and the predicted path y' is the one that Viterbi finds.
Features are *observed* on the gold path, and the model *expects* those of the predicted path:

    loss = score(y') - score(y)                                                 (perceptron-loss)
    w   += rate · (observed feature counts - expected feature counts)           (update)

That difference is minus the gradient of the loss. Where the two paths agree it cancels. So the code
first subtracts counts of edges, the (previous label, label) at each position, and then looks up the
features of the edges that are left.

With all weights 0 every path ties, so Viterbi picks N N, and the update is about "hunt":

>>> from tagtrellis import LinearModel
>>> from tagtrellis.learning.optimizers import SGD
>>> model = LinearModel(["N", "V"], {}, features=lambda words, i: {words[i]: 1.0})
>>> sentence, optimizer = model.features_of(["owls", "hunt"]), SGD(model.labels, rate=1.0)
>>> perceptron_update(sentence, ["N", "V"], optimizer).rival
['N', 'N']
>>> dict(optimizer.weights)  # each row is [N, V]
{After('N'): [-1.0, 1.0], 'hunt': [-1.0, 1.0], STOP: [-1.0, 1.0]}
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from tagtrellis.features.functions import FeatureVector
from tagtrellis.inference.viterbi import viterbi
from tagtrellis.learning.optimizers import SGD, FeatureCounts
from tagtrellis.models.linear import SentenceFeatures, build_linear_trellis
from tagtrellis.optimizations.pruning import prune_trellis
from tagtrellis.transitions import State
from tagtrellis.trellis import START, Trellis, path_score

type Path = Sequence[State]
type EdgeCounts = list[dict[tuple[State, State], float]]  # [i][previous, label]


class Loss(NamedTuple):
    value: float
    edge_difference: EdgeCounts  # observed - expected
    rival: Path | None = None  # the predicted path, if the loss compares `gold` with one path


def perceptron_update(sentence: SentenceFeatures, gold: Path, optimizer: SGD) -> Loss:
    """Apply the perceptron update for `sentence` and `gold` to `optimizer`, and return the loss."""
    trellis = build_linear_trellis(optimizer.weights, optimizer.labels, sentence)
    loss = perceptron_loss(trellis, gold)
    optimizer.step(feature_counts(sentence, loss.edge_difference))  # (update)
    return loss


def perceptron_loss(trellis: Trellis, gold: Path) -> Loss:
    """Return (perceptron-loss) on `trellis`, and the edges of `gold` minus those predicted."""
    prediction = viterbi(prune_trellis(trellis))  # (perceptron-loss)
    observed_counts = count_edges(gold)
    expected_counts = count_edges(prediction.path)
    value = prediction.score - path_score(trellis, gold)  # (perceptron-loss)
    return Loss(value, subtract_edge_counts(observed_counts, expected_counts), prediction.path)


def count_edges(path: Path) -> EdgeCounts:
    """Return the edge counts of `path`: one edge at each position, with count 1."""
    return [{edge: 1.0} for edge in pairwise([START, *path])]


def subtract_edge_counts(observed_counts: EdgeCounts, expected_counts: EdgeCounts) -> EdgeCounts:
    """Return `observed_counts` - `expected_counts` at each position, without zero entries."""
    differences = []
    for observed_edges, expected_edges in zip(observed_counts, expected_counts, strict=True):
        counts = dict(observed_edges)
        for edge, count in expected_edges.items():
            counts[edge] = counts.get(edge, 0.0) - count
        differences.append({edge: count for edge, count in counts.items() if count})
    return differences


def feature_counts(sentence: SentenceFeatures, edges: EdgeCounts) -> FeatureCounts:
    """Convert the counts in `edges` to feature counts of `sentence`, keyed by [feature][label].

    The edge (N, V) at "hunt" is scored by the weights for V of After(N) and of the features of
    "hunt". So each of those gets the edge's count, times the feature's value.
    """
    counts: FeatureCounts = {}
    for i, position_edges in enumerate(edges):
        if not position_edges:
            continue
        rows: dict[State, dict[State, float]] = defaultdict(dict)  # [previous][label]
        label_counts: dict[State, float] = {}  # summed over the previous labels
        for (previous, label), count in position_edges.items():
            rows[previous][label] = count
            label_counts[label] = label_counts.get(label, 0.0) + count
        for previous, row in rows.items():
            add_counts(counts, sentence.get_transition_features(i, previous), row)
        add_counts(counts, sentence.emission_features(i), label_counts)
        if i == len(edges) - 1:
            add_counts(counts, sentence.stop_features, label_counts)
    return counts


def add_counts(
    counts: FeatureCounts, features: FeatureVector, label_counts: dict[State, float]
) -> None:
    for feature, value in features.items():
        if value == 1.0 and feature not in counts:  # the common case: copy the counts
            counts[feature] = label_counts.copy()
            continue
        row = counts.setdefault(feature, {})
        for label, count in label_counts.items():
            row[label] = row.get(label, 0.0) + value * count
