"""The predicates and thresholds that format detection uses.

>>> are_labelled_words([("Owls", "N"), ("hunt", "V")]), are_labelled_words([("TCP", "IP")])
(True, False)
>>> has_recurring_labels([("the", "det"), ("owl", "noun"), ("a", "det"), ("bat", "noun")])
True
"""

import re
from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum, auto

from tagtrellis.spans import split_label

type Pairs = Sequence[tuple[str, str]]  # (word, label), under one candidate interpretation

MISSING_LABEL_MARKERS = ("", "_")
NUMBER_PATTERN = re.compile(r"[0-9]{1,9}([-.][0-9]+)?")

MAJORITY_FRACTION = 0.5
SHAPE_FRACTION = 0.6  # of rows that must have one shape; the others fail later, when read
RULE_FRACTION = 0.9  # of rows that must follow a rule, such as being numbered
OVERWRITE_FRACTION = 0.95  # of cells that must be model labels to overwrite an unnamed column
MIN_OVERWRITE_LABEL_COUNT = 3  # distinct labels in such a column, if its name is not a label name
MIN_PAIR_COUNT = 4  # with fewer pairs, recurring labels are no evidence
MAX_LABELS_PER_DISTINCT_PAIR = 2 / 3
MAX_LABELS_PER_PAIR = 1 / 4
MIN_ROW_COUNT = 10  # with fewer rows and no blank line, rows of one shape may be prose by chance


class Evidence(IntEnum):
    """The strength of the evidence that a file has a format, from weakest to strongest."""

    NONE = auto()
    FALLBACK = auto()  # the format accepts any file
    AMBIGUOUS = auto()  # the content matches both this format and plain text
    PARTIAL = auto()  # some tokens match, and labels are optional
    CONTENT = auto()
    SUFFIX = auto()  # the file extension identifies the format


def exceeds_fraction(conditions: Iterable[object], fraction: float = MAJORITY_FRACTION) -> bool:
    """Whether more than `fraction` of `conditions` are true."""
    results = [bool(condition) for condition in conditions]
    return sum(results) > fraction * len(results)


def is_punctuation(text: str) -> bool:
    """Whether `text` has no letter or digit. Such a string can be a word or a label."""
    return not any(map(str.isalnum, text))


def has_label_spelling(text: str) -> bool:
    """Whether `text` is upper case, `_`, or a span label with a type."""
    return text.isupper() or text == "_" or is_typed_span_label(text)


def is_typed_span_label(text: str) -> bool:
    return len(text) > 1 and split_label(text) is not None


def are_numbers(cells: Iterable[str]) -> bool:
    return exceeds_fraction(map(NUMBER_PATTERN.fullmatch, cells), RULE_FRACTION)


def are_labelled_words(pairs: Pairs, known_labels: Collection[str] = ()) -> bool:
    """Whether most labels of `pairs` are in `known_labels`, or satisfy `has_label_spelling` while
    some pair has a typed span label or a word that is not upper case.
    """
    pairs = [(word, label) for word, label in pairs if label == "_" or not is_punctuation(label)]
    if len(pairs) > 1 and exceeds_fraction(label in known_labels for _, label in pairs):
        return True
    return exceeds_fraction(has_label_spelling(label) for _, label in pairs) and any(
        is_typed_span_label(label) or (has_label_spelling(label) and not word.isupper())
        for word, label in pairs
    )


def has_recurring_labels(pairs: Pairs) -> bool:
    """Whether `pairs` has few distinct labels relative to its size."""
    max_label_count = max(
        len(set(pairs)) * MAX_LABELS_PER_DISTINCT_PAIR, len(pairs) * MAX_LABELS_PER_PAIR
    )
    return len(pairs) >= MIN_PAIR_COUNT and len({label for _, label in pairs}) <= max_label_count


def are_known_labels(
    cells: Iterable[str], known_labels: Collection[str], fraction: float = MAJORITY_FRACTION
) -> bool:
    """Whether most distinct `cells`, and over `fraction` of filled ones, are in `known_labels`."""
    labels = [cell for cell in cells if cell not in MISSING_LABEL_MARKERS]
    are_types_known = exceeds_fraction(label in known_labels for label in set(labels))
    return are_types_known and exceeds_fraction(
        (label in known_labels for label in labels), fraction
    )
