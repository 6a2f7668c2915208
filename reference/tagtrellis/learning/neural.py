"""Training a neural tagger, with the training loop and the losses of the linear models.

It learns "a or b, but not both", which no linear model can. The margin of "yes" would have to be
positive for a and for b, and negative for neither and for both. In a linear model those two pairs
of margins have the same sum.

>>> xor = {"": "no", "a": "yes", "b": "yes", "ab": "no"}
>>> corpus = [[(word, label)] for word, label in xor.items()] * 25
>>> def extract_letters(words, i):
...     return dict.fromkeys(words[i], 1.0)
>>> model = train_neural(corpus, features=extract_letters, rate=0.5)
>>> [model.tag([word]) for word in xor]
[['no'], ['yes'], ['yes'], ['no']]
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from random import Random

from tagtrellis.errors import InputError
from tagtrellis.features.functions import BIAS, EdgeFeatures, Features, Weights
from tagtrellis.learning.backpropagation import backpropagate, neural_update
from tagtrellis.learning.config import TrainingConfig
from tagtrellis.learning.crf import TOLERANCE, log_loss
from tagtrellis.learning.epochs import fit_model
from tagtrellis.learning.evaluation import build_scorer
from tagtrellis.learning.max_margin import hinge_loss
from tagtrellis.learning.objective import (
    Gradient,
    LossFunction,
    split_labelled_sentences,
    subtract_counts,
)
from tagtrellis.learning.optimizers import AdaGrad, LayerOptimizers
from tagtrellis.learning.pieces import PIECE_LENGTH
from tagtrellis.learning.progress import ProgressCallback, ignore_progress
from tagtrellis.learning.sentences import Sentence, validate_corpus
from tagtrellis.learning.training import check_training_memory, prepare_examples
from tagtrellis.models.neural import NeuralTagger

LOSSES: dict[str, LossFunction] = {
    "hinge": hinge_loss,
    "log": partial(log_loss, tolerance=TOLERANCE),
}
NEURAL_CONFIG = TrainingConfig("neural", neural_update, AdaGrad, epochs=2, rate=0.1)
DEFAULT_UNIT_COUNT, MAX_UNIT_COUNT = 16, 1_000
INITIAL_WEIGHT_RANGE = 1.0  # the initial weights lie within this of 0


def train_neural(
    corpus: Iterable[Sentence],
    loss: str = "hinge",
    *,
    units: int | None = None,
    features: Features | None = None,
    edge_features: EdgeFeatures | None = None,
    feature_columns: Sequence[str | int] | None = None,
    clusters: Mapping[str, str] | None = None,
    epochs: int | None = None,
    rate: float | None = None,
    l2: float | None = None,
    min_count: int | None = None,
    piece_length: int = PIECE_LENGTH,
    seed: int | None = 0,
    dev: Iterable[Sentence] | None = None,
    init: NeuralTagger | None = None,
    start_stop: bool = True,
    constrain: bool = True,
    report: ProgressCallback = ignore_progress,
) -> NeuralTagger:
    """Train on `corpus` with `loss` ("hinge" or "log") and `units` hidden units. The other
    parameters are those of `train_linear`.
    """
    if loss not in list(LOSSES):
        raise InputError(f"loss must be one of {', '.join(LOSSES)}, got {loss!r:.60}")
    sentences = validate_corpus(corpus)
    update_weights = partial(neural_update, loss_function=LOSSES[loss])
    config = NEURAL_CONFIG._replace(
        update_weights=update_weights, seed=seed, start_stop=start_stop, constrain=constrain
    )
    config = config.apply_settings(
        sum(map(len, sentences)), features=features, edge_features=edge_features, clusters=clusters,
        epochs=epochs, rate=rate, l2=l2, piece_length=piece_length, init=init,
        min_count=min_count, report_progress=report, feature_columns=feature_columns,
    )  # fmt: skip
    model_fields, examples, feature_count = prepare_examples(sentences, config)
    hidden_weights, output_weights = initialize_weights(
        len(model_fields["labels"]), units, init, Random(seed or 0)
    )
    check_training_memory(sentences, feature_count, len(hidden_weights[BIAS]), config)

    def build_model(layers: tuple[Weights, Weights]) -> NeuralTagger:
        return NeuralTagger(hidden=layers[0], weights=layers[1], loss=loss, **model_fields)

    optimizer = LayerOptimizers(
        AdaGrad(range(len(hidden_weights[BIAS])), config.rate, hidden_weights),
        AdaGrad(model_fields["labels"], config.rate, output_weights),
    )
    score_on_dev = None if dev is None else build_scorer(validate_corpus(dev))
    return fit_model(examples, config, optimizer, build_model, score_on_dev)


def initialize_weights(
    label_count: int, unit_count: int | None, initial_model: NeuralTagger | None, random: Random
) -> tuple[Weights, Weights]:
    """Return the hidden and output weights of `initial_model` or, if it is None, new weights for
    `unit_count` units. W is 0; b and U are random, which breaks the symmetry.
    """
    if initial_model is not None:
        if unit_count is not None:
            raise InputError(f"units must be None if init is given, got {unit_count!r}")
        return initial_model.hidden, initial_model.weights
    unit_count = DEFAULT_UNIT_COUNT if unit_count is None else unit_count
    if not (isinstance(unit_count, int) and 1 <= unit_count <= MAX_UNIT_COUNT):
        raise InputError(
            f"units must be an integer from 1 to {MAX_UNIT_COUNT:,}, got {unit_count!r}"
        )

    def sample_row(row_width: int) -> list[float]:
        return [
            random.uniform(-INITIAL_WEIGHT_RANGE, INITIAL_WEIGHT_RANGE) for _ in range(row_width)
        ]

    return {BIAS: sample_row(unit_count)}, {j: sample_row(label_count) for j in range(unit_count)}


def neural_loss_and_gradient(
    model: NeuralTagger, corpus: Iterable[Sentence], loss: LossFunction
) -> tuple[float, Gradient, Gradient]:
    """Return the total `loss` on `corpus`, and its gradients for `model.weights` and `.hidden`."""
    total_loss = 0.0
    output_gradient: Gradient = {}
    hidden_gradient: Gradient = {}
    for words, gold in split_labelled_sentences(corpus, model):
        sentence_loss, output_counts, hidden_counts = backpropagate(
            model.hidden, model.weights, model.labels, model.inputs_of(words), gold, loss
        )
        total_loss += sentence_loss.value
        subtract_counts(output_gradient, output_counts, model.labels)
        subtract_counts(hidden_gradient, hidden_counts, range(len(model.hidden[BIAS])))
    return total_loss, output_gradient, hidden_gradient
