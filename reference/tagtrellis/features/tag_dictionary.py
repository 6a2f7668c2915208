"""The tag dictionary of the default features, and its jackknife.

A word's entry lists its tags in the training corpus. A model that was trained with entries counted
on its own sentences would overfit them, since no word would ever be unknown or have a new tag. So
the corpus is split into consecutive folds, and each fold is described by a dictionary that is
counted on the others. Unknown words are then about as frequent in training as in tagging.

>>> from tagtrellis.learning.pieces import split_into_pieces
>>> pieces = split_into_pieces([[("back", "ADV")]] * 6 + [[("owl", "NOUN")]], 50)
>>> build_tag_dictionary(count_tags(pieces))
{'back': 'ADV', 'owl': 'NOUN (rare)'}
>>> *_, (last_fold, dictionary) = iter_jackknife_folds(pieces)
>>> last_fold[0].words, dictionary  # no other fold has "owl"
(['owl'], {'back': 'ADV'})
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from tagtrellis.features.window import RARE_SUFFIX

type Piece = tuple[Sequence[str], Sequence[str], range]  # words, gold labels, positions to count

FOLD_COUNT = 10
RARE_COUNT_THRESHOLD = 5  # a word is rare until its commonest tag has been seen this often
MIN_TAG_FRACTION = 0.1  # of the count of the word's commonest tag; a rarer tag is not listed
# A word with this count in the other folds keeps its full entry. A recount could only swap tags
# with nearly equal counts, which would leak the fold's own labels.
STABLE_ENTRY_COUNT = 20


def count_tags(pieces: Iterable[Piece]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for tokens, gold, span in pieces:
        for i in span:
            word = tokens[i] if isinstance(tokens[i], str) else tokens[i][0]  # see tokens.py
            counts[word][gold[i]] += 1
    return counts


def build_tag_dictionary(counts: Mapping[str, Counter[str]]) -> dict[str, str]:
    return {word: format_entry(tags) for word, tags in counts.items()}


def format_entry(tag_counts: Counter[str]) -> str:
    """Join at most three tags of `tag_counts`, by descending count, as in "NOUN|VERB"."""
    ranked_tags = sorted(sorted(tag_counts), key=tag_counts.__getitem__, reverse=True)
    max_count = tag_counts[ranked_tags[0]]
    frequent_tags = [
        tag for tag in ranked_tags[:3] if tag_counts[tag] >= MIN_TAG_FRACTION * max_count
    ]
    return "|".join(frequent_tags) + (RARE_SUFFIX if max_count < RARE_COUNT_THRESHOLD else "")


def iter_jackknife_folds[Item: Piece](
    pieces: Sequence[Item],
) -> Iterator[tuple[Sequence[Item], dict[str, str]]]:
    """Yield each fold of `pieces`, with the tag dictionary counted on the other folds."""
    counts = count_tags(pieces)
    full_dictionary = build_tag_dictionary(counts)
    for start, end in pairwise(len(pieces) * n // FOLD_COUNT for n in range(FOLD_COUNT + 1)):
        fold, dictionary = pieces[start:end], full_dictionary.copy()
        for word, fold_counts in count_tags(fold).items():
            other_counts = counts[word] - fold_counts
            if not other_counts:
                del dictionary[word]
            elif other_counts.total() < STABLE_ENTRY_COUNT:
                dictionary[word] = format_entry(other_counts)
        yield fold, dictionary
