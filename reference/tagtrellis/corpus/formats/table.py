"""The base class of CoNLL-U, columns and CSV: one token per row, with sentence boundaries."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import itemgetter
from sys import intern

from tagtrellis.corpus.cells import Dialect, count_filled_columns
from tagtrellis.corpus.evidence import MISSING_LABEL_MARKERS
from tagtrellis.corpus.feature_columns import read_feature_columns
from tagtrellis.corpus.formats.base import Format, SentenceRecord, TaggingResult
from tagtrellis.corpus.layout import Layout
from tagtrellis.corpus.lines import strip_line
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.corpus.sample import FileSample, is_boundary
from tagtrellis.errors import InputError, format_parameter
from tagtrellis.validation import MAX_LABEL_COUNT

type TokenRows = dict[int, list[str]]  # the cells of a sentence's tokens, by line number


class Table(Format):
    """A table of tokens. A record's `source` maps line numbers to the raw text of its rows."""

    dialect: Dialect
    layout: Layout
    header: list[str] | None = None
    has_hash_comments = False  # every line that starts with # is a comment

    def __init__(self, sample: FileSample, options: ReadOptions) -> None:
        super().__init__(sample, options)
        # The cache makes equal labels share one string object.
        self._parse_label = lru_cache(MAX_LABEL_COUNT)(self.parse_label)

    def read_sentences(self, lines: Iterable[str]) -> Iterator[SentenceRecord]:
        width, header, checks_all_rows = self.layout.width, self.header, bool(self.options.comment)
        non_token_cells = {"", "sep=", header[0] if header else ""}  # first cells of non-token rows
        counter_column, first_index = self.layout.counter or (None, "")
        id_columns = self.layout.sentence_columns
        sentence_id = [""] * len(id_columns)
        rows: TokenRows = {}
        source: dict[int, str] = {}
        for line_number, text, cells in self.dialect.iter_rows(lines):
            # Only these rows can be something other than a token.
            if (
                len(cells) != width
                or cells[0] in non_token_cells
                or cells[0][0] in "#-"
                or checks_all_rows
            ):
                if self.has_hash_comments and text[0] == "#" and cells != header:
                    source[line_number] = text
                    continue
                if (ends_sentence := self._classify_row(text, cells)) is not None:
                    source[line_number] = self._extend_header(text) if cells == header else text
                    if ends_sentence:
                        yield self.build_sentence(rows, source)
                        rows, source = {}, {}
                    continue
                cells = self._normalize_row_width(cells, line_number)
            starts_sentence = counter_column is not None and cells[counter_column] == first_index
            if id_columns:  # an empty cell repeats the one above it
                previous_id = sentence_id
                sentence_id = [
                    cells[i] or value for i, value in zip(id_columns, previous_id, strict=True)
                ]
                starts_sentence = starts_sentence or sentence_id != previous_id
            if starts_sentence and rows:
                yield self.build_sentence(rows, source)
                rows, source = {}, {}
            rows[line_number], source[line_number] = cells, text
        yield self.build_sentence(rows, source)

    def format_sentence(self, sentence: SentenceRecord, result: TaggingResult) -> str:
        rows, column = dict(sentence.source), self.layout.label_column
        assert column is not None
        tokens = zip(sentence.line_numbers, sentence.labels, result["labels"], strict=True)
        for line_number, old_label, label in tokens:
            if self.layout.was_empty and old_label and old_label not in self.options.known_labels:
                raise InputError(
                    f"line {line_number} has {old_label!r} in "
                    f"{self.layout.describe_label_column()}, which was empty on earlier lines; "
                    f"specify {format_parameter('column')}"
                )
            cell = self.format_label(rows[line_number], label)
            rows[line_number] = self.dialect.replace_cell(rows[line_number], column, cell)
        return "".join(rows.values())

    def describe_columns(self, is_written: bool) -> list[str]:
        return self.layout.describe_columns(is_written, self.options.label_mode != "ignored")

    def build_sentence(self, rows: TokenRows, source: dict[int, str]) -> SentenceRecord:
        column = self.layout.label_column
        words = list(map(intern, map(itemgetter(self.layout.word_column), rows.values())))
        if not all(words) or "\n" in "".join(words):
            words = [
                self._restore_word(word, source[line_number], line_number)
                for word, line_number in zip(words, rows, strict=True)
            ]
        labels: list[str | None] = [None] * len(words)
        if column is not None and column < self.layout.width:
            labels = [*map(self._parse_label, map(itemgetter(column), rows.values()))]
        columns = read_feature_columns(self.layout.feature_columns, list(rows.values()))
        return SentenceRecord(words, labels, list(rows), source, feature_columns=columns)

    def parse_label(self, cell: str) -> str | None:
        return None if cell in MISSING_LABEL_MARKERS else cell

    def format_label(self, text: str, label: str) -> str:
        """Return `label` formatted for the label cell of the row whose raw text is `text`."""
        return label

    def _extend_header(self, text: str) -> str:
        name = self.layout.new_name
        return text if name is None else self.dialect.replace_cell(text, self.layout.width, name)

    def _classify_row(self, text: str, cells: list[str]) -> bool | None:
        """Return True if the row `cells` is a boundary, False if a comment, and None if a token."""
        if not any(cells):
            return not self.layout.sentence_columns
        if cells == self.header:
            return True
        if self.has_hash_comments and cells[0][:1] == "#":
            return False
        row = strip_line(text)
        return is_boundary(row) or (False if self.sample.is_comment(row) else None)

    def _normalize_row_width(self, cells: list[str], line_number: int) -> list[str]:
        """Pad or trim `cells` to the table width. Raise InputError for an invalid column count."""
        expected_count, separator = self.layout.width, self.dialect.separator
        if len(cells) == expected_count:
            return cells
        actual_count, needs_label = (
            count_filled_columns(cells),
            self.options.label_mode == "required",
        )
        lacks_only_label = (
            not needs_label and self.layout.word_column < actual_count == expected_count - 1
        )
        is_aligned = len(cells) > expected_count or (self.header and separator != " ")
        if (
            actual_count == expected_count
            or lacks_only_label
            or (actual_count < expected_count and is_aligned)
        ):
            return (cells + [""] * expected_count)[:expected_count]
        separator = {"\t": "tabs", " ": "spaces"}.get(separator, repr(separator))
        raise InputError(
            f"line {line_number} has {actual_count} column{'' if actual_count == 1 else 's'} "
            f"where {expected_count} {'is' if expected_count == 1 else 'are'} expected "
            f"(separated by {separator})" + format_comment_hint("".join(cells))
        )

    def _restore_word(self, word: str, text: str, line_number: int) -> str:
        """Return `word` or, if it is empty, the raw cell of `text`, since spaces can be a token."""
        if not word:
            word = self.dialect.get_raw_cell(text, self.layout.word_column)
            word = word.strip(" ")[1:-1] if '"' in word else word
        if not word:
            raise InputError(
                f"line {line_number} has no word in column {self.layout.word_column + 1}"
            )
        if "\n" in word and word.strip():
            raise InputError(
                f"line {line_number}: a word must not contain a line break, got {word!r:.40}; "
                'escape a quote as """"'
            )
        return word


def format_comment_hint(text: str) -> str:
    """Return an error message suffix that suggests skipping the line `text` as a comment."""
    prefix = None if text[:1].isalnum() or text[:1] == '"' else text[:1]
    return f"; if that line is a comment, skip it with {format_parameter('comment', prefix)}"
