"""Evaluation metrics. `gold` and `predicted` are lists of sentences, each a list of labels.

    accuracy     = tokens labelled correctly / tokens
    precision P  = correct spans / spans predicted
    recall R     = correct spans / gold spans
    F1           = 2PR / (P + R)

A span is correct if its type, start and end all match. The micro average pools the counts of all
types; the macro average is the unweighted mean over the types. A ratio with denominator 0 is 0.

>>> gold = [["B-PER", "I-PER", "O", "B-LOC"]]
>>> predicted = [["B-PER", "O", "O", "B-LOC"]]
>>> compute_accuracy(gold, predicted)
0.75
>>> score_spans(gold, predicted).micro
Score(precision=0.5, recall=0.5, f1=0.5, gold=2, predicted=2)
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain
from math import exp, inf
from typing import NamedTuple

from tagtrellis.errors import InputError
from tagtrellis.spans import find_spans, split_label

type Sentences = Sequence[Sequence[str]]
type Counts = Counter[str]


class TokenCounts(NamedTuple):
    correct_count: int
    token_count: int

    @property
    def accuracy(self) -> float:
        return _divide_or_zero(self.correct_count, self.token_count)


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float
    gold: int
    predicted: int


class SpanScores(NamedTuple):
    by_type: dict[str, Score]
    micro: Score
    macro: Score


def compute_accuracy(gold: Sentences, predicted: Sentences) -> float:
    return _count_correct_tokens(_zip_label_sequences(gold, predicted)).accuracy


def count_known_and_unknown(
    words: Sentences, gold: Sentences, predicted: Sentences, is_known: Callable[[str], bool]
) -> tuple[TokenCounts, TokenCounts]:
    """Return the token counts for the words where `is_known` is true, and for the others."""
    known_flags = [is_known(word) for sentence in words for word in sentence]
    tokens = list(zip(_zip_label_sequences(gold, predicted), known_flags, strict=True))
    return (
        _count_correct_tokens([pair for pair, is_known_word in tokens if is_known_word]),
        _count_correct_tokens([pair for pair, is_known_word in tokens if not is_known_word]),
    )


def count_confusions(gold: Sentences, predicted: Sentences) -> Counter[tuple[str, str]]:
    """Count each pair of differing labels at the same position of `gold` and `predicted`."""
    return Counter(
        (gold_label, predicted_label)
        for gold_label, predicted_label in _zip_label_sequences(gold, predicted)
        if gold_label != predicted_label
    )


def compute_many_to_one(gold: Sentences, predicted: Sentences) -> float:
    """Return the accuracy after mapping each `predicted` label to its most frequent `gold` label.

    >>> compute_many_to_one([["N", "V", "N", "N"]], [["1", "2", "2", "2"]])
    0.75
    """
    pairs = _zip_label_sequences(gold, predicted)
    correct_counts: dict[str, int] = {}
    for (_, induced_label), count in Counter(pairs).items():
        correct_counts[induced_label] = max(correct_counts.get(induced_label, 0), count)
    return _divide_or_zero(sum(correct_counts.values()), len(pairs))


def compute_perplexity(log_likelihood: float, word_count: int) -> float:
    """Return exp(−`log_likelihood` / `word_count`)."""
    try:
        return exp(-log_likelihood / word_count)
    except OverflowError:
        return inf


def score_spans(gold: Sentences, predicted: Sentences, strict: str | None = None) -> SpanScores:
    """Return span precision, recall and F1 of `predicted` against `gold`. `strict` is a scheme
    name, as in `find_spans`.
    """
    validate_alignment(gold, predicted)
    if (labels := set(chain(*gold)) - {"O"}) and not any(map(split_label, map(str, labels))):
        raise InputError(f"gold must have span labels such as B-PER, got {min(labels)!r}")
    correct_counts, gold_counts, predicted_counts = Counter[str](), Counter[str](), Counter[str]()
    for gold_labels, predicted_labels in zip(gold, predicted, strict=True):
        gold_spans, predicted_spans = (
            find_spans(gold_labels, strict),
            find_spans(predicted_labels, strict),
        )
        gold_counts.update(span.type for span in gold_spans)
        predicted_counts.update(span.type for span in predicted_spans)
        correct_counts.update(span.type for span in set(gold_spans) & set(predicted_spans))
    return _score_types(correct_counts, gold_counts, predicted_counts)


def score_labels(gold: Sentences, predicted: Sentences) -> SpanScores:
    """Return token-level precision, recall and F1 of `predicted` against `gold`, by label."""
    pairs = _zip_label_sequences(gold, predicted)
    correct_counts = Counter(
        gold_label for gold_label, predicted_label in pairs if gold_label == predicted_label
    )
    return _score_types(correct_counts, Counter(chain(*gold)), Counter(chain(*predicted)))


def _score_types(
    correct_counts: Counts, gold_counts: Counts, predicted_counts: Counts
) -> SpanScores:
    types = sorted(gold_counts | predicted_counts)
    scores_by_type = {
        name: _compute_score(correct_counts[name], gold_counts[name], predicted_counts[name])
        for name in types
    }
    micro_score = _compute_score(
        correct_counts.total(), gold_counts.total(), predicted_counts.total()
    )
    macro_score = micro_score._replace(
        precision=_divide_or_zero(
            sum(score.precision for score in scores_by_type.values()), len(types)
        ),
        recall=_divide_or_zero(sum(score.recall for score in scores_by_type.values()), len(types)),
        f1=_divide_or_zero(sum(score.f1 for score in scores_by_type.values()), len(types)),
    )
    return SpanScores(scores_by_type, micro_score, macro_score)


def _compute_score(correct_count: int, gold_count: int, predicted_count: int) -> Score:
    f1 = _divide_or_zero(2 * correct_count, gold_count + predicted_count)  # equals 2PR / (P + R)
    precision, recall = (
        _divide_or_zero(correct_count, predicted_count),
        _divide_or_zero(correct_count, gold_count),
    )
    return Score(precision, recall, f1, gold_count, predicted_count)


def _divide_or_zero(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else 0.0


def _count_correct_tokens(pairs: Sequence[tuple[str, str]]) -> TokenCounts:
    return TokenCounts(sum(expected == actual for expected, actual in pairs), len(pairs))


def _zip_label_sequences(gold: Sentences, predicted: Sentences) -> list[tuple[str, str]]:
    validate_alignment(gold, predicted)
    sentences = zip(gold, predicted, strict=True)
    return [pair for expected, actual in sentences for pair in zip(expected, actual, strict=True)]


def validate_alignment(gold: Sentences, predicted: Sentences) -> None:
    for sentence_number, (expected, actual) in enumerate(zip(gold, predicted, strict=False), 1):
        if isinstance(expected, str) or isinstance(actual, str):
            raise TypeError(
                f"gold and predicted must each be a list of sentences, got {expected!r:.40} and "
                f"{actual!r:.40} as sentence {sentence_number}; for one sentence, pass [labels]"
            )
        if len(expected) != len(actual):
            counts = f"{len(expected)} gold labels and {len(actual)} predicted"
            raise InputError(f"sentence {sentence_number} has {counts}; the counts must be equal")
    if len(gold) != len(predicted):
        raise InputError(
            f"sentence counts must be equal, got {len(gold)} gold sentences "
            f"and {len(predicted)} predicted"
        )
