"""Training examples: one for each sentence, or for each piece of a very long sequence.

The weights change once for each example. A file that is one long sequence, such as DNA or a table
with no blank lines, would get only one update in each epoch, so it is split into pieces.

A piece is a contiguous subsequence. Its features are extracted from the whole sequence, and its
first transition is from the preceding gold label. Only the first piece of a sequence has the start
features, and only the last has the stop features.

>>> [piece.span for piece in split_into_pieces([[("a", "X")] * 9], piece_length=2)]
[range(0, 2), range(2, 4), range(4, 6), range(6, 8), range(8, 9)]
"""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from tagtrellis.errors import InputError
from tagtrellis.features.functions import After, Feature, FeatureVector
from tagtrellis.learning.sentences import Sentence, get_labels, get_words
from tagtrellis.models.linear import SentenceFeatures
from tagtrellis.transitions import State
from tagtrellis.trellis import START

PIECE_LENGTH = 50
MAX_UNSPLIT_PIECE_COUNT = 4  # a sequence is split if it is longer than this many pieces


class Piece(NamedTuple):
    words: Sequence[str]  # of the whole sequence
    gold: Sequence[str]  # of the whole sequence
    span: range  # the positions that are in this piece


class Example(NamedTuple):
    """The input of one update. Its features are extracted once, for all the epochs."""

    sentence: SentenceFeatures
    gold: Sequence[str]


def split_into_pieces(sentences: Iterable[Sentence], piece_length: int) -> list[Piece]:
    if piece_length < 1:
        raise InputError(f"piece_length must be >= 1, got {piece_length}")
    pieces = []
    for sentence in sentences:
        words, gold, positions = get_words(sentence), get_labels(sentence), range(len(sentence))
        is_long = len(positions) > MAX_UNSPLIT_PIECE_COUNT * piece_length
        step = piece_length if is_long else len(positions)
        pieces += [
            Piece(words, gold, positions[start : start + step]) for start in positions[::step]
        ]
    return pieces


def build_example(
    piece: Piece,
    sequence_features: SentenceFeatures,
    has_start_stop: bool,
    interned_names: dict[str, str],
) -> Example:
    """Return the example for `piece`, with its part of `sequence_features`.

    If `has_start_stop` is false, it has no start or stop features. All examples stay in memory, so
    they share their feature names through `interned_names`.
    """
    start, end = piece.span.start, piece.span.stop
    if not has_start_stop:
        sequence_features = sequence_features._replace(start_features={}, stop_features={})
    previous_label = piece.gold[start - 1] if start else START

    def get_edge_features(i: int, previous: State) -> FeatureVector:
        assert sequence_features.edge_features
        return sequence_features.edge_features(
            start + i, previous_label if previous is START else previous
        )

    vectors = [
        intern_names(sequence_features.emission_features(i), interned_names) for i in piece.span
    ]
    sentence = SentenceFeatures(
        words=piece.words[start:end],
        emission_features=vectors.__getitem__,
        edge_features=get_edge_features if sequence_features.edge_features else None,
        start_features={After(previous_label): 1.0} if start else sequence_features.start_features,
        stop_features=sequence_features.stop_features if end == len(piece.words) else {},
    )
    return Example(sentence, piece.gold[start:end])


def intern_names(features: FeatureVector, interned_names: dict[str, str]) -> FeatureVector:
    """Return `features` with each name replaced by its one shared copy in `interned_names`."""
    return {interned_names.setdefault(name, name): value for name, value in features.items()}


def remove_rare_features(
    examples: Sequence[Example], min_count: int, retained_names: Container[Feature]
) -> int:
    """Delete from `examples` each feature that occurs fewer than `min_count` times and is not in
    `retained_names`. Return the number of features that remain.
    """
    vectors: list[Any] = [
        sentence.emission_features(i) for sentence, gold in examples for i in range(len(gold))
    ]
    counts = Counter(chain.from_iterable(vectors))
    rare_names = {
        name for name, count in counts.items() if count < min_count and name not in retained_names
    }
    for vector in vectors:
        for name in rare_names.intersection(vector):
            del vector[name]
    return len(counts) - len(rare_names)
