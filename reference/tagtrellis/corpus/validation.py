"""Validating the labels read from any format, to detect a wrongly selected column."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from tagtrellis.corpus.evidence import exceeds_fraction, has_label_spelling, is_punctuation
from tagtrellis.corpus.formats.base import Format, SentenceRecord
from tagtrellis.corpus.formats.table import Table, format_comment_hint
from tagtrellis.corpus.layout import describe_choices
from tagtrellis.errors import InputError, format_parameter

MIN_CONCLUSIVE_COUNT = 100  # examples; a smaller file can have an anomaly by chance
MAX_LABELS_PER_EXAMPLE = 0.8
MAX_DECIMAL_LABEL_COUNT = 20  # more distinct decimals than this are scores, not classes

_DECIMAL_PATTERN = re.compile(r"-?[0-9]*\.[0-9]+(e-?[0-9]+)?")


def validate_labels(records: Iterable[SentenceRecord], format: Format) -> Iterator[SentenceRecord]:
    """Yield `records`. Raise InputError if a label is missing or the column is implausible."""
    distinct_labels, example_count, pairs = set[Any](), 0, list[tuple[str, Any]]()
    for record in records:
        distinct_labels.update(record.labels)
        if None in distinct_labels:
            raise InputError(_describe_missing_label(record, format))
        if example_count < MIN_CONCLUSIVE_COUNT:
            pairs += zip(record.words, record.labels, strict=False)
        example_count += len(record.labels)
        yield record
    if format.options.column is not None or not example_count:
        return
    anomaly = _find_anomaly(distinct_labels, example_count)
    if exceeds_fraction(word.lower() == label.lower() for word, label in pairs if word.isalpha()):
        anomaly = anomaly or "most labels equal their words"
    if anomaly is None:
        return
    has_alternative = any(
        cells and _find_anomaly(set(cells), len(cells)) is None
        for name, cells in format.label_candidates.items()
        if name != format.label_column_name
    )
    if has_alternative or example_count >= MIN_CONCLUSIVE_COUNT or distinct_labels == {"-"}:
        raise InputError(
            f"{anomaly} in column {format.label_column_name}, so it may not be the label column; "
            f"choose {describe_choices(format.label_candidates)}"
        )


def _find_anomaly(labels: Collection[str], example_count: int) -> str | None:
    """Describe why the distinct `labels` are implausible as a tag set, or return None."""
    if len(labels) == 1:
        return f"every label is {next(iter(labels))!r}"
    are_tags = all(has_label_spelling(label) or is_punctuation(label) for label in labels)
    if are_tags and example_count < MIN_CONCLUSIVE_COUNT:
        return None
    are_scores = len(labels) > MAX_DECIMAL_LABEL_COUNT and all(
        map(_DECIMAL_PATTERN.fullmatch, labels)
    )
    if are_scores or len(labels) > MAX_LABELS_PER_EXAMPLE * example_count:
        return f"{example_count:,} examples have {len(labels):,} different labels"
    return None


def _describe_missing_label(record: SentenceRecord, format: Format) -> str:
    i = record.labels.index(None)
    if isinstance(format, Table) and format.layout.label_column != format.layout.width:
        return (
            f"the label column is empty on line {record.line_numbers[i]} "
            f"({format.layout.describe_label_column()}); '_' means no label, and "
            f"{format_parameter('column')} selects another column"
            + format_comment_hint(record.words[i])
        )
    message = f"{record.words[i]!r} on line {record.line_numbers[i]} has no label"
    if format.label_candidates:
        return message
    return (
        f"{message}: the detected format is {format.display_name}; if the file has labels, specify "
        f"{format_parameter('format')}"
    )
