"""The labelled sentences that every trainer takes: each a sequence of (word, label) pairs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import itemgetter, length_hint
from os import PathLike

from tagtrellis import validation
from tagtrellis.errors import InputError, InputTypeError, format_parameter
from tagtrellis.validation import check_strings

type Sentence = Sequence[tuple[str, str]]
CORPUS_DESCRIPTION = 'a corpus is a list of sentences such as [("Owls", "N"), ("hunt", "V")]'


def validate_corpus(corpus: Iterable[Sentence]) -> list[Sentence]:
    """Return the non-empty sentences of `corpus`. Raise InputError if there are none."""
    sentences = filter_empty_sentences(corpus)
    if not sentences:
        raise InputError("there are no sentences to learn from")
    return sentences


def filter_empty_sentences(corpus: Iterable[Sentence]) -> list[Sentence]:
    if isinstance(corpus, str | PathLike):
        raise InputTypeError(
            f"{CORPUS_DESCRIPTION}, got {corpus!r:.60}; read a file with read_corpus"
        )
    sentences = [sentence for sentence in corpus if len(sentence)]
    for pair in chain.from_iterable(sentences):
        if isinstance(pair, (str, dict, frozendict)) or length_hint(pair) != 2:
            raise InputTypeError(
                f"{CORPUS_DESCRIPTION}, and {pair!r:.60} is not a (word, label) pair"
            )
    if sentences and all(map(_is_two_lists, sentences)):  # of two words, or it is refused above
        raise InputTypeError(
            f"{CORPUS_DESCRIPTION}; for (words, labels), pass list(zip(words, labels))"
        )
    return sentences


def _is_two_lists(sentence: Sentence) -> bool:
    return isinstance(sentence, tuple) and list(map(type, sentence)) == [list, list]


def count_pairs(sentences: Sequence[Sentence]) -> Counter[tuple[str, str]]:
    """Return the count of each (word, label) pair in `sentences`."""
    check_strings(map(itemgetter(0), chain.from_iterable(sentences)))
    return Counter(map(itemgetter(0, 1), chain.from_iterable(sentences)))


def get_words(sentence: Sentence) -> list[str]:
    return list(map(itemgetter(0), sentence))


def get_labels(sentence: Sentence) -> list[str]:
    return list(map(itemgetter(1), sentence))


def collect_labels(sentences: Iterable[Sentence], initial_labels: Sequence[str] = ()) -> list[str]:
    """Return `initial_labels`, then those of `sentences`. Convention: first-occurrence order."""
    all_labels = [*initial_labels, *map(itemgetter(1), chain.from_iterable(sentences))]
    for label in all_labels:
        if not isinstance(label, str):
            raise InputTypeError(f"the label {label!r:.60} is not a string: pass str(label)")
    labels = list(dict.fromkeys(all_labels))
    validation.check_label_count(len(labels))
    return labels


def select_labels(sentences: Iterable[Sentence], labels: Sequence[str] | None) -> list[str]:
    """Return `labels`, which must include those of `sentences`; if it is None, return those."""
    if labels is None:
        return collect_labels(sentences)
    if isinstance(labels, str):
        raise InputTypeError(f"labels must be a list, got {labels!r:.60}")
    all_labels = collect_labels(sentences, labels)
    if missing_labels := [label for label in all_labels if label not in labels]:
        raise InputError(
            f"{format_parameter('labels')} lacks the corpus's tag {missing_labels[0]!r}"
        )
    return all_labels
