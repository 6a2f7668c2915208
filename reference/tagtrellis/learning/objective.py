"""The training objective and its gradient, at given weights.

    objective = Σ over sentences of the loss + l2·‖w‖²                              (objective)
    gradient  = Σ over sentences of (expected - observed feature counts) + 2·l2·w   (gradient)

Convention: there is no factor 1/2 in the penalty and no division by the number of sentences, as in
CRFsuite. The losses and the counts are those that the updates use.

>>> from tagtrellis import perceptron_loss
>>> model = LinearModel(["N", "V"], {"bias": [1.0, 0.0]}, lambda words, i: {"bias": 2.0})
>>> loss_and_gradient(model, [[("hunt", "V")]], perceptron_loss)
(2.0, {After(START): [1.0, -1.0], 'bias': [2.0, -2.0], STOP: [1.0, -1.0]})
"""

from collections.abc import Callable, Iterable, Sequence

from tagtrellis.errors import InputError
from tagtrellis.features.functions import Feature
from tagtrellis.learning.optimizers import FeatureCounts
from tagtrellis.learning.perceptron import Loss, Path, feature_counts
from tagtrellis.learning.sentences import (
    Sentence,
    collect_labels,
    filter_empty_sentences,
    get_labels,
    get_words,
)
from tagtrellis.models.linear import LinearModel, build_linear_trellis
from tagtrellis.transitions import State
from tagtrellis.trellis import Trellis

type LossFunction = Callable[[Trellis, Path], Loss]
type Gradient = dict[Feature, list[float]]


def loss_and_gradient(
    model: LinearModel, corpus: Iterable[Sentence], loss: LossFunction, l2: float = 0.0
) -> tuple[float, Gradient]:
    """Return (objective) and (gradient) of `model` on `corpus`, for the given `loss` and `l2`."""
    total_loss = 0.0
    gradient: Gradient = {}
    for words, gold in split_labelled_sentences(corpus, model):
        sentence = model.features_of(words)
        sentence_loss = loss(build_linear_trellis(model.weights, model.labels, sentence), gold)
        total_loss += sentence_loss.value
        subtract_counts(
            gradient, feature_counts(sentence, sentence_loss.edge_difference), model.labels
        )
    for feature, row in model.weights.items() if l2 else ():
        for y, weight in enumerate(row):
            total_loss += l2 * weight**2
            gradient.setdefault(feature, [0.0] * len(row))[y] += 2 * l2 * weight
    return total_loss, gradient


def split_labelled_sentences(
    corpus: Iterable[Sentence], model: LinearModel
) -> list[tuple[list[str], Path]]:
    sentences = filter_empty_sentences(corpus)
    if unknown_labels := collect_labels(sentences, model.labels)[len(model.labels) :]:
        raise InputError(f"{unknown_labels[0]!r} is not one of the model's labels")
    return [(get_words(sentence), get_labels(sentence)) for sentence in sentences]


def subtract_counts(gradient: Gradient, counts: FeatureCounts, labels: Sequence[State]) -> None:
    for feature, label_counts in counts.items():
        row = gradient.setdefault(feature, [0.0] * len(labels))
        for label, count in label_counts.items():
            row[labels.index(label)] -= count
