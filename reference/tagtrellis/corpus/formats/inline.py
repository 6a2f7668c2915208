"""Labels that are joined to their words: `3/4/CD cup/NN`, `cup_NN` or `Oslo|NNP|B-LOC`.

Every token of a file has the same number of label fields. They are split off from the right, so a
word may contain the separator. The word is column 1, and its fields are the columns from 2.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from sys import intern

from tagtrellis.corpus import evidence
from tagtrellis.corpus.evidence import (
    Evidence,
    exceeds_fraction,
    has_label_spelling,
    is_punctuation,
)
from tagtrellis.corpus.feature_columns import (
    find_feature_columns,
    read_feature_columns,
    validate_label_column,
)
from tagtrellis.corpus.formats.base import Format, SentenceRecord, TaggingResult
from tagtrellis.corpus.layout import choose_label_column, resolve_column
from tagtrellis.corpus.lines import WHITESPACE, strip_line
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.corpus.sample import FileSample, is_boundary
from tagtrellis.corpus.tokenizer import split_at_spaces
from tagtrellis.errors import InputError, format_parameter

_DATE_OR_URL_PATTERN = re.compile(r"\d+/\d+/\d+\W*$|\S*://\S*[^A-Z]$")


class SlashFormat(Format):
    """A sentence on each line, as in the Brown corpus. A sentence's `source` is its raw tokens."""

    display_name = "word/TAG, a sentence on each line"
    is_line_based = True
    separator = "/"

    def __init__(self, sample: FileSample, options: ReadOptions) -> None:
        super().__init__(sample, options)
        tokens = [token for row in sample.rows for token in split_at_spaces(row)]
        self.field_count = 1
        while self._has_label_field(tokens, self.field_count + 1):
            self.field_count += 1
        rows = [row for row in map(self.split_token, tokens) if len(row) > 1]
        names = [str(i + 1) for i in range(self.field_count + 1)]
        self.feature_columns = find_feature_columns(names, 0, rows, options)
        feature_indices = [column.column for column in self.feature_columns]
        indices = [i for i in range(1, self.field_count + 1) if i not in feature_indices]
        self.label_candidates = {f"{i + 1}": [row[i] for row in rows] for i in indices}
        self.label_column_name = name = self._choose_field()
        column_count = self.field_count + 1
        if options.writes_labels or not self.label_candidates:
            column_count += 1  # `tag` may add a field
        self.label_index = resolve_column(name, (), column_count)
        validate_label_column(self.feature_columns, self.label_index)
        if self.label_index == 0:
            raise InputError("column 1 cannot contain both the words and the labels")

    @classmethod
    def score_evidence(cls, sample: FileSample, options: ReadOptions) -> Evidence:
        if _are_labelled_tokens(list(map(split_at_spaces, sample.rows)), cls.separator, options):
            return Evidence.CONTENT
        if options.label_mode != "optional" or cls.separator != "/":
            return Evidence.NONE
        return Evidence.PARTIAL if "/" in "".join(sample.rows) else Evidence.FALLBACK

    def read_sentences(self, lines: Iterable[str]) -> Iterator[SentenceRecord]:
        for line_number, text in enumerate(map(strip_line, lines), 1):
            tokens = [] if self.sample.is_comment(text) else split_at_spaces(text)
            yield self.build_sentence(tokens, [line_number] * len(tokens), tokens or text)

    def format_sentence(self, sentence: SentenceRecord, result: TaggingResult) -> str:
        if not sentence.words:
            return f"{sentence.source}\n"
        tokens = map(self.format_token, sentence.source, result["labels"], strict=True)
        return " ".join(tokens) + "\n"

    def describe_columns(self, is_written: bool) -> list[str]:
        if self.feature_columns:
            return [f"features in {' and '.join(column.name for column in self.feature_columns)}"]
        if is_written and self.label_index > self.field_count:
            argument = format_parameter("column", self.field_count + 1)
            return [f"labels from another tag set are preserved ({argument} replaces them)"]
        if self.field_count == 1 or not (is_written or self.options.label_mode != "ignored"):
            return []
        unused_names = ", ".join(
            name for name in self.label_candidates if name != self.label_column_name
        )
        return [f"labels in column {self.label_column_name}", f"unused columns: {unused_names}"]

    def split_token(self, token: str) -> list[str]:
        """Return the word and the label fields of `token`, or [token] if a field is missing."""
        fields = token.rsplit(self.separator, self.field_count)
        return fields if len(fields) > self.field_count and all(fields) else [token]

    def format_token(self, token: str, label: str) -> str:
        fields = self.split_token(token)
        fields[self.label_index : self.label_index + 1] = [label]
        return self.separator.join(fields)

    def build_sentence(
        self, tokens: list[str], line_numbers: list[int], source: object
    ) -> SentenceRecord:
        rows, i = list(map(self.split_token, tokens)), self.label_index
        labels = [intern(row[i]) if i < len(row) and row[i] != "_" else None for row in rows]
        words, columns = (
            [intern(row[0]) for row in rows],
            read_feature_columns(self.feature_columns, rows),
        )
        return SentenceRecord(words, labels, line_numbers, source, feature_columns=columns)

    def _has_label_field(self, tokens: Sequence[str], field_number: int) -> bool:
        """Whether over RULE_FRACTION of `tokens` have a label in `field_number`, from the right."""
        rows = [token.rsplit(self.separator, field_number) for token in tokens]
        pairs = [(row[0], row[1]) for row in rows if len(row) > field_number and all(row)]
        if len(pairs) <= evidence.RULE_FRACTION * len(rows):
            return False
        known_labels = self.options.known_labels
        return self.separator == "|" or evidence.are_labelled_words(pairs, known_labels)

    def _choose_field(self) -> str:
        options, candidates = self.options, self.label_candidates
        if options.column is not None:
            return str(options.column)
        if not candidates and options.label_mode == "required":
            raise InputError("the feature columns leave no column for the labels")
        if options.label_mode != "ignored" and candidates:
            return choose_label_column(candidates, has_names=False)
        for name, labels in reversed(list(candidates.items())):
            is_empty = all(label == "_" for label in labels)
            is_reusable = is_empty or evidence.are_known_labels(labels, options.known_labels)
            if is_reusable or not options.writes_labels:
                return name
        return str(self.field_count + 2)


class UnderscoreFormat(SlashFormat):
    display_name = "word_TAG, a sentence on each line"
    separator = "_"


class PipeFormat(SlashFormat):
    display_name = "word|TAG, a sentence on each line"
    separator = "|"


class TokenPerLineFormat(SlashFormat):
    """A format with one word/TAG token per line. A blank line or `###/###` ends a sentence."""

    is_line_based = False

    def __init__(self, sample: FileSample, options: ReadOptions) -> None:
        self.separator = _detect_separator(sample)
        self.display_name = f"word{self.separator}TAG, a token on each line"
        super().__init__(sample, options)

    @classmethod
    def score_evidence(cls, sample: FileSample, options: ReadOptions) -> Evidence:
        rows, separator = [row.strip(WHITESPACE) for row in sample.rows], _detect_separator(sample)
        if len(rows) < 2 or any("\t" in row or _count_tokens(row, separator) > 1 for row in rows):
            return Evidence.NONE
        is_partial = options.label_mode == "optional" and any("/" in row[1:-1] for row in rows)
        is_match = is_partial or _are_labelled_tokens([[row] for row in rows], separator, options)
        have_no_spaces = exceeds_fraction(" " not in row for row in rows)
        return Evidence.CONTENT if is_match and have_no_spaces else Evidence.NONE

    def read_sentences(self, lines: Iterable[str]) -> Iterator[SentenceRecord]:
        tokens: dict[int, str] = {}
        source: dict[int, str] = {}
        for line_number, line in enumerate(lines, 1):
            source[line_number], token = line, strip_line(line).strip(WHITESPACE)
            if is_boundary(token):
                yield self.build_sentence(list(tokens.values()), list(tokens), source)
                tokens, source = {}, {}
            elif not self.sample.is_comment(token):
                if _count_tokens(token, self.separator) > 1:
                    name = "slashes" if self.separator == "/" else "underscores"
                    raise InputError(
                        f"line {line_number} has several tokens, expected 1 as on earlier lines; "
                        f"for one sentence per line, specify {format_parameter('format', name)}"
                    )
                tokens[line_number] = token
        yield self.build_sentence(list(tokens.values()), list(tokens), source)

    def format_sentence(self, sentence: SentenceRecord, result: TaggingResult) -> str:
        lines = dict(sentence.source)
        for line_number, label in zip(sentence.line_numbers, result["labels"], strict=True):
            token = strip_line(lines[line_number]).strip(WHITESPACE)
            lines[line_number] = lines[line_number].replace(
                token, self.format_token(token, label), 1
            )
        return "".join(lines.values())


def format_slashes(words: Sequence[str], labels: Sequence[str]) -> str:
    return " ".join(f"{word}/{label}" for word, label in zip(words, labels, strict=True))


def _are_labelled_tokens(rows: list[list[str]], separator: str, options: ReadOptions) -> bool:
    """Whether most tokens of `rows` are a word, `separator` and a label, unlike "and/or"."""

    def is_pair(token: str) -> bool:
        return separator in token[1:-1] and not _DATE_OR_URL_PATTERN.match(token)

    tokens = [token for row in rows for token in row]
    if not exceeds_fraction(is_pair(row[0]) for row in rows):
        return False
    pairs = [token.rpartition(separator)[::2] for token in filter(is_pair, tokens)]
    punctuation_labels = [label for word, label in pairs if word in ".,:;"]
    return len(pairs) > evidence.MAJORITY_FRACTION * len(tokens) and (
        evidence.are_labelled_words(pairs, options.known_labels)
        or evidence.has_recurring_labels(pairs)
        or any(is_punctuation(label) or has_label_spelling(label) for label in punctuation_labels)
    )


def _detect_separator(sample: FileSample) -> str:
    return max("/_", key=lambda separator: sum(separator in row[1:-1] for row in sample.rows))


def _count_tokens(row: str, separator: str) -> int:
    return sum(separator in token[1:-1] for token in split_at_spaces(row))
