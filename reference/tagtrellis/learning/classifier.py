"""Training a text classifier: the MEMM's update, on sentences that have one position.

>>> train_classifier([(["fine", "film"], "good"), (["dull", "film"], "bad")]).classify(["Dull"])
'bad'
"""

from collections.abc import Iterable, Sequence
from functools import partial

from tagtrellis.errors import InputError
from tagtrellis.learning.config import CLASSIFIER_CONFIG
from tagtrellis.learning.epochs import fit_model
from tagtrellis.learning.pieces import Example
from tagtrellis.learning.progress import ProgressCallback, ignore_progress
from tagtrellis.learning.sentences import collect_labels, validate_corpus
from tagtrellis.models.classifier import Classifier, extract_bag_of_words
from tagtrellis.models.linear import SentenceFeatures

type LabelledText = tuple[Sequence[str], str]


def train_classifier(
    texts: Iterable[LabelledText],
    *,
    epochs: int | None = None,
    rate: float | None = None,
    l2: float | None = None,
    tolerance: float | None = None,
    seed: int | None = 0,
    dev: Iterable[LabelledText] | None = None,
    init: Classifier | None = None,
    report: ProgressCallback = ignore_progress,
) -> Classifier:
    """Train a classifier on `texts`, which are (words, label) pairs. See `train_linear`."""
    if init is not None and not isinstance(init, Classifier):
        raise InputError(f"a classifier cannot continue from a model of kind {init.kind}")
    examples = [_build_example(words, label) for words, label in texts]
    labels = collect_labels(
        validate_corpus([("", gold[0])] for _, gold in examples), init.labels if init else ()
    )
    feature_count = sum(len(sentence.emission_features(0)) for sentence, _ in examples)
    config = CLASSIFIER_CONFIG._replace(seed=seed, report_progress=report)
    config = config.apply_settings(
        feature_count, epochs=epochs, rate=rate, l2=l2, tolerance=tolerance
    )
    optimizer = config.optimizer_class(labels, config.rate, init.weights if init else None)
    dev_texts = list(dev or ())

    def compute_accuracy(classifier: Classifier) -> float:
        return sum(classifier.classify(words) == label for words, label in dev_texts) / len(
            dev_texts
        )

    build_model = partial(Classifier, labels)
    return fit_model(
        examples, config, optimizer, build_model, compute_accuracy if dev_texts else None
    )


def _build_example(words: Sequence[str], label: str) -> Example:
    features = extract_bag_of_words(words)
    return Example(SentenceFeatures([""], lambda i: features, None, {}, {}), [label])
