"""Streaming the sentences of a corpus file, and summarizing what was read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, islice

from tagtrellis.corpus.detection import create_format
from tagtrellis.corpus.formats.base import Format, SentenceRecord
from tagtrellis.corpus.lines import WHITESPACE, InputFile, get_file_name, open_lines
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.corpus.sample import SAMPLE_LINE_COUNT, FileSample
from tagtrellis.errors import InputError, format_parameter

IGNORE_INDEX = "-100"  # PyTorch's label for a token that has none
EAGER_CHECK_LINE_COUNT = 20  # a stream's format is detected again after each of these first lines
CHECK_INTERVAL_LINE_COUNT = 100  # and at this interval afterwards


class CorpusReader:
    """A single-use iterable of sentences that counts its sentences, tokens and labels."""

    def __init__(self, format: Format, lines: Iterator[str]) -> None:
        self.format, self.lines, self.options = format, lines, format.options
        self.sentence_count = self.token_count = 0
        self.labels: set[str | None] = set()
        self.is_written = False  # `tag` is writing the file back with its labels

    def __iter__(self) -> Iterator[SentenceRecord]:
        for sentence in self.format.read_sentences(self.lines):
            labels = set(sentence.labels)
            if self.options.label_names or IGNORE_INDEX in labels:
                sentence = sentence._replace(labels=self._translate_labels(sentence))
                labels = set(sentence.labels)
            if sentence.words:
                if self.options.feature_columns and not sentence.feature_columns:
                    raise InputError(
                        f"the feature columns {', '.join(map(str, self.options.feature_columns))} "
                        f"are missing, because the format is {self.format.display_name}; give "
                        f"columns or word/VALUE tokens, or choose {format_parameter('format')}"
                    )
                self.sentence_count += 1
            self.token_count += len(sentence.words)
            self.labels |= labels
            yield sentence

    def format_summary(self) -> str:
        labels = [label for label in self.labels if label is not None]
        unit = "text" if self.options.has_text_labels else "sentence"
        counts = {unit: self.sentence_count, "token": self.token_count}
        if labels:
            counts["label"] = len(labels)
        count_summary = ", ".join(
            f"{count:,} {noun}{'' if count == 1 else 's'}" for noun, count in counts.items()
        )
        parts = [
            f"{self.format.display_name}: {count_summary}",
            *self.format.describe_columns(self.is_written),
        ]
        if labels and all(map(str.isdecimal, labels)) and self.options.label_mode == "required":
            parts.append(f"{format_parameter('label_names')} can name the numeric labels")
        has_unused_columns = (
            len(self.format.label_candidates) > 1 and not self.options.feature_columns
        )
        if has_unused_columns and self.options.has_custom_features:
            parts.append(
                f"each token is a string, unless {format_parameter('feature_columns')} adds columns"
            )
        return "; ".join(parts)

    def _translate_labels(self, sentence: SentenceRecord) -> list[str | None]:
        if IGNORE_INDEX in sentence.labels and self.options.label_mode == "required":
            raise InputError(
                f"line {sentence.line_numbers[sentence.labels.index(IGNORE_INDEX)]} has the label "
                f"{IGNORE_INDEX}, which marks a token that has no label; remove such tokens"
            )
        names = self.options.label_names if self.options.label_mode != "ignored" else None
        labels = [None if label == IGNORE_INDEX else label for label in sentence.labels]
        return [get_label_name(label, names) if label and names else label for label in labels]


@contextmanager
def open_corpus(
    file: InputFile, options: ReadOptions, *, is_streaming: bool = False
) -> Iterator[CorpusReader]:
    """Yield a reader for `file`. An InputError in the block is prefixed with the file name.

    With `is_streaming`, a pipe in a line-based format is read without blocking for a full sample.
    """
    sample = FileSample(name := get_file_name(file), [], options.comment)
    try:
        with open_lines(file, options.encoding) as (lines, available_count):
            format = None
            if is_streaming and available_count is not None:
                line_count = min(max(available_count, 1), SAMPLE_LINE_COUNT)
                sample = replace(sample, lines=list(islice(lines, line_count)))
                format = _create_streaming_format(sample, options)
            if format is None:
                remaining_lines = islice(lines, SAMPLE_LINE_COUNT - len(sample.lines))
                sample = replace(sample, lines=[*sample.lines, *remaining_lines])
                format = create_format(sample, options)
            else:
                lines = _enforce_format(format, lines)
            reader = CorpusReader(format, chain(sample.lines, lines))
            yield reader
    except InputError as error:
        error.args = (f"{name}: {error}",)
        raise
    if options.report:
        options.report(f"read {name} as {reader.format_summary()}")


def get_label_name(label: str, names: Sequence[str]) -> str:
    """Return `names[label]` if `label` is an integer, and otherwise `label`."""
    if not (number := label.removesuffix(".0")).removeprefix("-").isdecimal():
        return label
    if len(label) > 9 or not 0 <= int(number) < len(names):
        argument = format_parameter("label_names")
        raise InputError(
            f"with {argument}, a label must be in [0, {len(names) - 1}], got {label:.20}"
        )
    return names[int(number)]


def _create_streaming_format(sample: FileSample, options: ReadOptions) -> Format | None:
    """Return the format of `sample` if it is line-based, or None if more lines are needed."""
    if options.format or sample.rows or not "".join(sample.lines).strip(WHITESPACE):
        with suppress(InputError):
            format = create_format(sample, options)
            return format if format.is_line_based else None
    return None


def _enforce_format(format: Format, lines: Iterator[str]) -> Iterator[str]:
    """Yield `lines`, and raise InputError if they change the detected format."""
    received_lines = list(format.sample.lines)

    def check_format() -> None:
        display_name = create_format(
            replace(format.sample, lines=received_lines), format.options
        ).display_name
        if display_name != format.display_name:
            raise InputError(
                f"the first lines were processed as {format.display_name}, but at line "
                f"{len(received_lines)} the format is {display_name}; "
                f"specify {format_parameter('format')}, or pass a file name"
            )

    for line in islice(lines, SAMPLE_LINE_COUNT - len(received_lines)):
        received_lines.append(line)
        if (
            len(received_lines) <= EAGER_CHECK_LINE_COUNT
            or len(received_lines) % CHECK_INTERVAL_LINE_COUNT == 0
        ):
            check_format()
        yield line
    check_format()
    yield from lines
