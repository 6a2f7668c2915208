"""Conversion of word counts to symbol counts, which estimates an HMM's unknown-word emissions.

Unknown words are distributed like rare ones. The textbook method replaces rare words by <UNK>. The
default keeps them, and also counts each under its classes of shape and suffix. A specific class has
few examples, so it is smoothed with its parent, and a rare word with its most specific class:

    p(y | class) = (count(y, class) + θ · p(y | parent)) / (count(class) + θ)       (word-classes)

These probabilities enter the table as fractional counts, so it is normalized like any other. A tag
that occurred with a word always stays possible for it. Other tags are left out where their
probability is negligible, which keeps the columns of the trellis short.

>>> pair_counts = {("the", "D"): 3, ("owl", "N"): 1, ("bat", "N"): 1}
>>> count_symbols(pair_counts, "unk", max_rare_count=1)[0]
{('D', 'the'): 3, ('N', <UNK>): 2}
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Mapping

from tagtrellis.errors import InputError, format_parameter
from tagtrellis.features.unknown_words import (
    UNK,
    Symbol,
    WordClass,
    get_capitalised_class,
    get_word_class,
)
from tagtrellis.inference.constraints import is_valid_transition
from tagtrellis.trellis import START, STOP

UNKNOWN_WORD_METHODS = ("classes", "unk", "none")
CLASS_THETA, WORD_THETA = 2.0, 0.3
MIN_CLASS_SIZE = 1.5  # words; a class with fewer is not kept
MIN_CAPITALISED_CLASS_SIZE = 12  # words; the same minimum, for a class of capitalised known words
MIN_RELATIVE_COUNT = 0.003  # of the count of a symbol's most frequent tag

type Row = dict[str, float]
type SymbolCounts = tuple[dict[tuple[str, Symbol], float], Collection[Symbol]]


def count_symbols(
    pair_counts: Mapping[tuple[str, str], int],
    method: str,
    max_rare_count: int | None = None,
    scheme: str | None = None,
    rare_fraction: float | None = None,
) -> SymbolCounts:
    """Return the counts by (tag, symbol), and all symbols, from `pair_counts` by (word, tag).

    A word is rare if its count is at most `max_rare_count`: by default 1 if `method` is "unk", and
    10 if it is "classes". With `rare_fraction`, see `select_rarest_words` instead.
    """
    if method not in UNKNOWN_WORD_METHODS:
        raise InputError(
            f"unknown must be one of {', '.join(UNKNOWN_WORD_METHODS)}, got {method!r}"
        )
    rows: dict[Symbol, Row] = defaultdict(dict)
    for (word, tag), count in pair_counts.items():
        rows[word][tag] = count
    if rare_fraction is not None:
        if method != "unk" or max_rare_count is not None:
            raise InputError(
                f"{format_parameter('unknown_fraction')} cannot be combined with "
                f"{format_parameter('rare')}, or with a method other than unk"
            )
        rows = replace_words(rows, select_rarest_words(rows, rare_fraction))
    elif method == "unk":
        max_count = 1 if max_rare_count is None else max_rare_count
        rows = replace_words(rows, {word for word in rows if sum(rows[word].values()) <= max_count})
    elif method == "classes":
        rows = add_word_classes(rows, 10 if max_rare_count is None else max_rare_count)
    if scheme and method == "classes":
        ensure_path_exists(rows, scheme)
    return {(tag, symbol): n for symbol, row in rows.items() for tag, n in row.items()}, rows.keys()


def select_rarest_words(rows: Mapping[Symbol, Row], fraction: float) -> set[Symbol]:
    """Return the int(`fraction` · V) rarest of the V words. Ties are in `sorted` order."""
    if not 0 <= fraction <= 1:
        raise InputError(f"unknown_fraction must be in [0, 1], got {fraction}")
    ranked_words = sorted(rows, key=lambda word: (sum(rows[word].values()), word))
    return set(ranked_words[: int(fraction * len(rows))])


def replace_words(rows: Mapping[Symbol, Row], rare_words: Container[Symbol]) -> dict[Symbol, Row]:
    """Return `rows` with the rows of `rare_words` merged into that of UNK."""
    frequent_rows = {word: row for word, row in rows.items() if word not in rare_words}
    unknown_counts: Counter[str] = Counter()
    for word, row in rows.items():
        if word not in frequent_rows:
            unknown_counts.update(row)
    return {**frequent_rows, UNK: dict(unknown_counts)}


def add_word_classes(rows: Mapping[Symbol, Row], max_rare_count: int) -> dict[Symbol, Row]:
    """Return `rows` plus the classes of the words with a count of at most `max_rare_count`. The
    count of a class is its number of singletons: the Good-Turing estimate.
    """
    word_counts = {word: sum(row.values()) for word, row in rows.items()}
    threshold = max(max_rare_count, min(word_counts.values()))
    classes = {
        word: get_word_class(str(word)) for word, total in word_counts.items() if total <= threshold
    }
    distributions = estimate_class_distributions(rows, classes)
    class_sizes, counts = dict.fromkeys(distributions, 0.1), {}
    for word, row in rows.items():
        if word in classes:
            word_class = classes[word].find_known_ancestor(distributions) or UNK
            class_sizes[word_class] += word_counts[word] == 1
            counts[word] = scale_row(
                smooth_row(row, distributions[word_class], WORD_THETA, required_tags=row),
                word_counts[word],
            )
        else:
            counts[word] = row
    counts |= {
        word_class: scale_row(distributions[word_class], size)
        for word_class, size in class_sizes.items()
    }
    return counts | count_capitalised_classes(
        rows, [str(word) for word in classes if word_counts[word] == 1]
    )


def count_capitalised_classes(
    rows: Mapping[Symbol, Row], singletons: list[str]
) -> dict[Symbol, Row]:
    """Return the tag counts by capitalised class, from the title-case `singletons` in `rows`."""
    tag_counts: Row = {}
    for row in rows.values():
        add_row(tag_counts, row)
    class_counts: dict[Symbol, Counter[str]] = defaultdict(Counter)
    for word in filter(str.istitle, singletons):
        emission = {
            tag: count / tag_counts[tag] for tag, count in rows.get(word.lower(), {}).items()
        }
        if word_class := get_capitalised_class(word, {word.lower(): emission}):
            class_counts[word_class].update(rows[word])
    return {
        word_class: dict(row)
        for word_class, row in class_counts.items()
        if row.total() >= MIN_CAPITALISED_CLASS_SIZE
    }


def estimate_class_distributions(
    rows: Mapping[Symbol, Row], classes: Mapping[Symbol, WordClass]
) -> dict[WordClass, Row]:
    """Return p(y | class) for the `classes` and their ancestors that have at least MIN_CLASS_SIZE
    words. Each word's row in `rows` is normalized to a count of 1.
    """
    class_counts: dict[WordClass, Row] = defaultdict(dict)
    for word, word_class in classes.items():
        add_row(class_counts[word_class], rows[word], 1 / sum(rows[word].values()))
    # Add each class to its parent, the longest suffixes first.
    for suffix_length in range(max(len(word_class.suffix) for word_class in class_counts), -1, -1):
        for word_class in [
            word_class for word_class in class_counts if len(word_class.suffix) == suffix_length
        ]:
            add_row(class_counts[word_class.get_parent()], class_counts[word_class])
    distributions = {UNK: smooth_row(class_counts.pop(UNK), {}, 0.0)}
    large_classes = [
        word_class
        for word_class, row in class_counts.items()
        if sum(row.values()) >= MIN_CLASS_SIZE
    ]
    for word_class in sorted(large_classes, key=lambda word_class: len(word_class.suffix)):
        distributions[word_class] = smooth_row(
            class_counts[word_class], distributions[word_class.get_parent()], CLASS_THETA
        )
    return distributions


def add_row(total_row: Row, row: Row, factor: float = 1.0) -> None:
    for tag, count in row.items():
        total_row[tag] = total_row.get(tag, 0.0) + count * factor


def smooth_row(
    counts: Row, parent_row: Row, theta: float, required_tags: Container[str] = ()
) -> Row:
    """Return (word-classes) for `counts`, `parent_row` and `theta`. Tags below MIN_RELATIVE_COUNT
    are omitted, unless they are in `required_tags`.
    """
    smoothed_row = scale_row(parent_row, theta)
    add_row(smoothed_row, counts)
    min_count = MIN_RELATIVE_COUNT * max(smoothed_row.values())
    filtered_row = {
        tag: count
        for tag, count in smoothed_row.items()
        if count >= min_count or tag in required_tags
    }
    return scale_row(filtered_row, 1 / sum(filtered_row.values()))


def scale_row(row: Row, factor: float) -> Row:
    return {tag: count * factor for tag, count in row.items()}


def ensure_path_exists(rows: Mapping[Symbol, Row], scheme: str) -> None:
    """Add to each of `rows` one tag, such as O, that is valid at any position under `scheme`."""
    symbol_counts = Counter(tag for row in rows.values() for tag in row)
    unconstrained_tags = [
        t
        for t in symbol_counts
        if is_valid_transition(START, t, scheme) and is_valid_transition(t, STOP, scheme)
    ]
    for tag in sorted(unconstrained_tags, key=symbol_counts.__getitem__)[-1:]:
        for row in rows.values():
            row.setdefault(tag, MIN_RELATIVE_COUNT)
