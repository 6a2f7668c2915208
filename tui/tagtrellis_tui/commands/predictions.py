"""Detection of the prediction column in a tagger's output, which may also contain gold columns."""

import io
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from tagtrellis.corpus.detection import detect_format
from tagtrellis.corpus.evidence import are_known_labels
from tagtrellis.corpus.formats.base import Format
from tagtrellis.corpus.formats.table import Table
from tagtrellis.corpus.layout import describe_choices
from tagtrellis.corpus.lines import InputFile, get_file_name, open_lines
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.corpus.reader import open_corpus
from tagtrellis.corpus.sample import SAMPLE_LINE_COUNT, FileSample
from tagtrellis.errors import InputError
from tagtrellis.learning.sentences import Sentence, get_words
from tagtrellis.spans import parse_label

type LabelColumns = dict[str, list[str]]  # column name -> token labels; "" for a missing label


class BufferedFile(NamedTuple):
    """A file's lines in memory, so that even a pipe can be read once for each column."""

    name: str
    lines: list[str]

    @classmethod
    def from_file(cls, file: InputFile, encoding: str) -> BufferedFile:
        try:
            with open_lines(file, encoding) as (lines, _):
                return cls(get_file_name(file), list(lines))
        except InputError as error:
            raise InputError(f"{get_file_name(file)}: {error}") from None

    def open_stream(self) -> io.StringIO:
        stream = io.StringIO("".join(self.lines), newline="\n")
        stream.name = self.name
        return stream


def locate_predictions(
    gold_file: BufferedFile, predicted_file: BufferedFile, options: ReadOptions
) -> ReadOptions:
    """Return a copy of `options` that reads the column of `predicted_file` that is new or different
    relative to `gold_file`.
    """
    base_options = replace(options, report=None, label_names=None)
    gold_format, gold_labels = _read_labels(gold_file, base_options)
    gold_options, gold_columns = _read_columns(
        gold_file, base_options, gold_format.label_column_name
    )
    candidate_options = [base_options, gold_options]  # an added column can change what is detected
    if isinstance(gold_format, Table):
        candidate_options.append(
            replace(gold_options, word_column=gold_format.layout.word_column + 1)
        )
    for read_options in candidate_options:
        columns: LabelColumns = {}
        with suppress(InputError):
            read_options, columns = _read_columns(
                predicted_file, read_options, gold_format.label_column_name
            )
        if read_options.format != "json":  # in JSON, span offsets can change the token count
            columns = {
                name: labels for name, labels in columns.items() if len(labels) == len(gold_labels)
            }
        if columns:
            name = _choose_column(columns, gold_columns, gold_format, gold_labels)
            return replace(
                options,
                format=read_options.format,
                word_column=read_options.word_column,
                column=name,
            )
    return options  # reading with the original options raises the relevant error


def _choose_column(
    columns: LabelColumns, gold_columns: LabelColumns, gold_format: Format, gold_labels: list[str]
) -> str:
    """Return the name of the column in `columns` that contains the predictions."""
    gold_name = gold_format.label_column_name
    changed_columns = {
        name: labels for name, labels in columns.items() if gold_columns.get(name) != labels
    }
    for name, labels in gold_columns.items():  # a column that has only moved is a copy too
        if columns.get(name) != labels:
            copy_names = (
                other_name
                for other_name, other_labels in changed_columns.items()
                if other_labels == labels
            )
            changed_columns.pop(next(copy_names, ""), None)
    if not changed_columns:
        copy_names = (name for name, labels in columns.items() if labels == gold_labels)
        return next(copy_names, list(columns)[-1])
    is_same_layout = columns.keys() == gold_columns.keys() or not str(gold_name).isdecimal()
    if gold_name in changed_columns and (is_same_layout or gold_format.options.column is not None):
        return gold_name
    tag_set = set(gold_labels)
    matching_columns = {
        name: labels
        for name, labels in changed_columns.items()
        if are_known_labels(labels, tag_set)
    }
    matching_columns = matching_columns or changed_columns
    if len({tuple(labels) for labels in matching_columns.values()}) > 1:
        choices = describe_choices(matching_columns, "predicted_column")
        raise InputError(f"more than one column could contain the predictions; choose {choices}")
    return list(matching_columns)[-1]


def _read_columns(
    file: BufferedFile, options: ReadOptions, extra_name: str | None
) -> tuple[ReadOptions, LabelColumns]:
    """Return `options` with the detected format of `file`, and its label columns by name.
    `extra_name` is an additional candidate column.
    """
    sample = FileSample(file.name, file.lines[:SAMPLE_LINE_COUNT], options.comment)
    options = replace(options, format=detect_format(sample, replace(options, column=None)))
    file_format, _ = _read_labels(file, replace(options, label_mode="ignored", column=None))
    columns = {}
    for name in dict.fromkeys(filter(None, [*file_format.label_candidates, extra_name])):
        with suppress(InputError):
            _, columns[name] = _read_labels(file, replace(options, column=name))
    return options, {name: labels for name, labels in columns.items() if any(labels)}


def _read_labels(file: BufferedFile, options: ReadOptions) -> tuple[Format, list[str]]:
    with open_corpus(file.open_stream(), options) as reader:
        return reader.format, [label or "" for record in reader for label in record.labels]


def read_label_only_file(
    predicted_file: BufferedFile, gold_sentences: Sequence[Sentence]
) -> list[Sentence] | None:
    """Pair the words of `gold_sentences` with the labels in `predicted_file`. Return None unless
    that file contains only one label per token, as CRFsuite writes.
    """
    labels = "".join(predicted_file.lines).removeprefix("\ufeff").split()
    tag_set = {label for sentence in gold_sentences for _, label in sentence}
    if len(labels) != sum(map(len, gold_sentences)) or not are_known_labels(labels, tag_set):
        return None
    label_iterator = iter(labels)
    return [[(word, next(label_iterator)) for word, _ in sentence] for sentence in gold_sentences]


def align_tokens(first_sentence: Sentence, second_sentence: Sentence) -> tuple[Sentence, Sentence]:
    """Split `first_sentence` and `second_sentence` at the union of their token boundaries. Return
    them unchanged if their texts differ.
    """
    words = get_words(first_sentence), get_words(second_sentence)
    if words[0] == words[1] or "".join(words[0]) != "".join(words[1]):
        return first_sentence, second_sentence
    boundaries = sorted({*accumulate(map(len, words[0])), *accumulate(map(len, words[1]))})
    return _split_tokens(first_sentence, boundaries), _split_tokens(second_sentence, boundaries)


def _split_tokens(sentence: Sentence, boundaries: list[int]) -> Sentence:
    """Split the words of `sentence` at the character offsets `boundaries`, preserving each span's
    extent.
    """
    subtokens: list[tuple[str, str]] = []
    word_offset = 0
    for word, label in sentence:
        inner_boundaries = boundaries[
            bisect_right(boundaries, word_offset) : bisect_left(boundaries, word_offset + len(word))
        ]
        offsets = [0, *(boundary - word_offset for boundary in inner_boundaries), len(word)]
        subtoken_texts = [
            word[start_offset:end_offset] for start_offset, end_offset in pairwise(offsets)
        ]
        prefix, span_type = parse_label(label)
        labels = [label if prefix == "O" or not inner_boundaries else f"I-{span_type}"] * len(
            subtoken_texts
        )
        if inner_boundaries and prefix in "BS":
            labels[0] = f"B-{span_type}"
        if inner_boundaries and prefix in "ES":
            labels[-1] = f"E-{span_type}"
        subtokens += zip(subtoken_texts, labels, strict=True)
        word_offset += len(word)
    return subtokens
