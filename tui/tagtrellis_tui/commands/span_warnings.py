"""Messages about the labels that disable span scores or span constraints."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import cast

from tagtrellis.corpus.evidence import exceeds_fraction
from tagtrellis.corpus.formats.base import SentenceRecord
from tagtrellis.spans import are_span_labels, find_invalid_span, infer_scheme, split_label

type NamedFiles = Sequence[tuple[str, Sequence[SentenceRecord]]]


def describe_non_span_label(files: NamedFiles) -> str | None:
    """Describe the first label in `files` that has no span prefix. Return None if there is none, or
    if `files` do not use span labels.
    """
    labels = [
        label for _, _, sentence_labels in _iter_sentences(files) for label in sentence_labels
    ]
    invalid_labels = {label for label in set(labels) if split_label(label) is None}
    valid_labels = set(labels) - invalid_labels
    is_majority_valid = (
        len(invalid_labels) <= len(valid_labels)
        and valid_labels != {"O"}
        and are_span_labels(valid_labels)
    )
    if not invalid_labels or not (
        is_majority_valid or exceeds_fraction(label == "O" for label in labels)
    ):
        return None
    return next(
        f"{file_name}: the label {label!r} on line {line_number} is not O, "
        "and has no prefix such as B- or I-"
        for file_name, record, sentence_labels in _iter_sentences(files)
        for label, line_number in zip(sentence_labels, record.line_numbers, strict=True)
        if label in invalid_labels
    )


def describe_invalid_span(files: NamedFiles) -> str | None:
    """Describe the first span in `files` that is invalid in the inferred scheme, or return None."""
    sentences = [labels for _, _, labels in _iter_sentences(files)]
    if not are_span_labels(chain.from_iterable(sentences)):
        return None
    scheme = infer_scheme(sentences)
    for file_name, record, labels in _iter_sentences(files):
        if span := find_invalid_span(labels, scheme):
            return (
                f"{file_name}: the span {' '.join(labels[span.start : span.end]):.60} on line "
                f"{record.line_numbers[span.start]} is invalid in {scheme.upper()}, "
                "the inferred scheme"
            )
    return None


def _iter_sentences(files: NamedFiles) -> Iterator[tuple[str, SentenceRecord, list[str]]]:
    for file_name, records in files:
        for record in records:
            yield file_name, record, cast(list[str], record.labels)
