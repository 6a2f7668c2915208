"""The options of a corpus reader."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from tagtrellis.corpus.tokenizer import tokenize
from tagtrellis.tokens import parse_column_names

type Column = str | int | None  # a name, or a number from 1; None for automatic selection
type LabelMode = Literal["required", "optional", "ignored"]
type Splitter = Callable[[str], list[str]]


@dataclass(frozen=True)
class ReadOptions:
    """Reader options. The fields from `split` to `report` are the keywords of `read_corpus`."""

    label_mode: LabelMode = "ignored"
    split: Splitter = tokenize  # the tokenizer for raw text
    format: str | None = None  # a key of `detection.FORMATS`
    column: Column = None  # the label column
    word_column: Column = None
    feature_columns: Sequence[str | int] = ()  # with these, each token is a tuple: see tokens.py
    comment: str | None = None  # the prefix of lines to skip
    offsets: str | None = None  # the unit of span offsets: one of `offsets.UNITS`
    encoding: str = "utf-8"
    label_names: Sequence[str] | None = None  # the names of the labels 0, 1, 2, ...
    report: Callable[[str], object] | None = None  # receives a one-line summary of the file
    known_labels: Collection[str] = ()  # the labels of the model, if there is one
    common_values: Sequence[Sequence[str]] = ()  # of each of its feature columns, in training
    is_known_word: Callable[[str], bool] = lambda word: False  # tests the model's vocabulary
    writes_labels: bool = False  # the file will be written back with that model's labels
    has_text_labels: bool = False  # a label belongs to a whole text, as for a classifier
    has_custom_features: bool = False  # a function reads the tokens, and may expect columns
    is_single_sequence: bool = False  # the caller concatenates all sentences

    def __post_init__(self) -> None:
        object.__setattr__(self, "feature_columns", parse_column_names(self.feature_columns))

    @property
    def column_names(self) -> list[str]:
        """The names or numbers in `column` and `word_column` that are set."""
        return [str(name) for name in (self.column, self.word_column) if name is not None]
