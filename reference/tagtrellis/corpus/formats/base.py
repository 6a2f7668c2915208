"""The interface of a file format: detection, reading and writing."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from tagtrellis.corpus.evidence import Evidence
from tagtrellis.corpus.layout import Candidates
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.corpus.sample import FileSample
from tagtrellis.tokens import Token

type TaggingResult = Mapping[str, Any]  # "labels" and the other values that `tag` reports


class SentenceRecord(NamedTuple):
    """A sentence of a file. A record without words stores only comments and blank lines."""

    words: list[str]
    labels: list[str | None]
    line_numbers: list[int]  # one for each word
    source: Any = None  # what the format needs to write the sentence back
    text: str | None = None  # the raw text, if the reader tokenized it
    title: str | None = None
    unsplit_words: list[str] | None = None  # before splitting at gold span boundaries
    feature_columns: Mapping[str, list[str]] = frozendict()  # each column's values, by its name

    @property
    def tokens(self) -> list[Token]:
        """The words or, with feature columns, a tuple of each word and its values."""
        columns = self.feature_columns.values()
        return list(zip(self.words, *columns, strict=True)) if columns else self.words


class Format(ABC):
    """Base class of a file's reader and writer. The constructor configures it from `sample`."""

    display_name: str
    suffixes: tuple[str, ...] = ()  # file extensions that always select this format
    is_line_based = False  # each line is a sentence, so a stream can be processed line by line
    label_candidates: Candidates = frozendict()  # every column that could contain labels
    label_column_name: str | None = None  # the key of the candidate that is read

    def __init__(self, sample: FileSample, options: ReadOptions) -> None:
        self.sample, self.options = sample, options

    @classmethod
    def score_evidence(cls, sample: FileSample, options: ReadOptions) -> Evidence:
        """Return the strength of the evidence that `sample` is in this format."""
        return Evidence.NONE

    @abstractmethod
    def read_sentences(self, lines: Iterable[str]) -> Iterator[SentenceRecord]:
        """Yield each sentence of `lines` as soon as its last line is read."""

    def format_sentence(self, sentence: SentenceRecord, result: TaggingResult) -> str:
        """Return the source text of `sentence` with the labels of `result` added."""
        raise NotImplementedError(f"format_sentence is not implemented for {self.display_name}")

    def describe_columns(self, is_written: bool) -> list[str]:
        """Describe the selected columns for the summary; `is_written` means labels are written."""
        return []
