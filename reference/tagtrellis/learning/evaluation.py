"""The score of a tagger on a development set, by which the best epoch is chosen."""

from collections.abc import Callable, Sequence

from tagtrellis.corpus.metrics import compute_accuracy, score_spans
from tagtrellis.learning.sentences import Sentence, get_labels, get_words
from tagtrellis.models.tagger import Tagger
from tagtrellis.spans import are_span_labels


def score_tagger(corpus: Sequence[Sentence], model: Tagger) -> float:
    """Return the span F1 of `model` on `corpus` if that has span labels, and otherwise accuracy."""
    gold_labels = [get_labels(sentence) for sentence in corpus]
    predicted_labels = [model.tag(get_words(sentence)) for sentence in corpus]
    if are_span_labels(label for labels in gold_labels for label in labels):
        return score_spans(gold_labels, predicted_labels).micro.f1
    return compute_accuracy(gold_labels, predicted_labels)


def build_scorer(corpus: Sequence[Sentence]) -> Callable[[Tagger], float]:
    return lambda model: score_tagger(corpus, model)
