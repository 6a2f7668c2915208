"""Reading a corpus in any format. `path` may be `-` for standard input, or an open file.

The keyword arguments of each reader are the fields of `ReadOptions`, such as `column="xpos"`.
"""

from collections.abc import Iterable, Iterator
from typing import Any, cast

from tagtrellis.corpus.formats.base import SentenceRecord
from tagtrellis.corpus.formats.texts import TextTable
from tagtrellis.corpus.lines import InputFile
from tagtrellis.corpus.options import ReadOptions, Splitter
from tagtrellis.corpus.reader import open_corpus
from tagtrellis.corpus.tokenizer import tokenize
from tagtrellis.corpus.validation import validate_labels
from tagtrellis.errors import InputError


def read_corpus(
    path: InputFile, split: Splitter = tokenize, **options: Any
) -> list[list[tuple[str, str]]]:
    """Read `path` as sentences of (word, label) pairs, the input of the supervised trainers."""
    return zip_labels(read_records(path, ReadOptions("required", split, **options)))


def read_partly_labelled(
    path: InputFile, split: Splitter = tokenize, **options: Any
) -> list[list[tuple[str, str | None]]]:
    """Read `path` as sentences of (word, label) pairs. A missing label or `_` is None."""
    records = read_records(path, ReadOptions("optional", split, **options))
    return [list(zip(record.tokens, record.labels, strict=True)) for record in records]


def read_unlabelled(path: InputFile, split: Splitter = tokenize, **options: Any) -> list[list[str]]:
    """Read the words of each sentence in `path`, a corpus file or plain text."""
    return [
        record.tokens for record in read_records(path, ReadOptions("ignored", split, **options))
    ]


def read_labelled_texts(
    path: InputFile, split: Splitter = tokenize, **options: Any
) -> list[tuple[list[str], str]]:
    """Read `path`, a table with one text per row, as (words, label) examples for a classifier."""
    records = read_records(path, ReadOptions("required", split, has_text_labels=True, **options))
    return [(record.words, str(record.labels[0])) for record in records]


def read_records(file: InputFile, options: ReadOptions) -> Iterator[SentenceRecord]:
    """Yield the non-empty sentences of `file`, and validate their labels if they are required."""
    with open_corpus(file, options) as reader:
        if options.has_text_labels and not isinstance(reader.format, TextTable):
            raise InputError(
                "a classifier requires lines of a label, a tab and a text, or CSV with the columns "
                f"label and text, got {reader.format.display_name}"
            )
        records = (record for record in reader if record.labels)
        is_required = options.label_mode == "required"
        yield from validate_labels(records, reader.format) if is_required else records
        if not reader.labels:
            raise InputError("the file must contain at least 1 sentence, got 0")


def zip_labels(records: Iterable[SentenceRecord]) -> list[list[tuple[str, str]]]:
    """Return the (word, label) pairs of `records`, in which every word must have a label."""
    return [
        list(zip(record.tokens, cast("list[str]", record.labels), strict=True))
        for record in records
    ]
