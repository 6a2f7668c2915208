"""One raw text per line: plain text for a tagger, or a table of texts for a classifier."""

from collections.abc import Iterable, Iterator

from tagtrellis.corpus.cells import Dialect, Rows, count_filled_columns, get_column
from tagtrellis.corpus.evidence import Evidence, exceeds_fraction
from tagtrellis.corpus.formats.base import Format, SentenceRecord, TaggingResult
from tagtrellis.corpus.formats.columns import Csv, has_quoted_cells
from tagtrellis.corpus.formats.inline import format_slashes
from tagtrellis.corpus.header import TEXT_NAME_PATTERN, find_header, find_matching_columns
from tagtrellis.corpus.layout import Layout, choose_label_column, describe_choices, resolve_column
from tagtrellis.corpus.lines import strip_line
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.corpus.sample import FileSample
from tagtrellis.errors import InputError


class PlainText(Format):
    display_name = "plain text, a sentence on each line"
    is_line_based = True

    @classmethod
    def score_evidence(cls, sample: FileSample, options: ReadOptions) -> Evidence:
        return Evidence.FALLBACK

    def read_sentences(self, lines: Iterable[str]) -> Iterator[SentenceRecord]:
        for line_number, text in enumerate(map(strip_line, lines), 1):
            is_comment = self.sample.has_comment_prefix(text)
            words, comment_text = ([], text) if is_comment else (self.options.split(text), "")
            yield SentenceRecord(
                words, [None] * len(words), [line_number] * len(words), comment_text, text
            )

    def format_sentence(self, sentence: SentenceRecord, result: TaggingResult) -> str:
        return f"{sentence.source}{format_slashes(sentence.words, result['labels'])}\n"


class TextTable(Format):
    """A table with one text per row, by default after a label and a tab. A record has one label."""

    def __init__(self, sample: FileSample, options: ReadOptions, is_csv: bool) -> None:
        super().__init__(sample, options)
        tab_dialect = Dialect("\t", has_quoted_cells(sample))
        self.dialect = Csv.detect_dialect(sample, options) if is_csv else tab_dialect
        self.display_name = f"texts{' in CSV' if is_csv else ''}, one in each row"
        rows = self.dialect.parse_sample(sample.rows)
        self.header = find_header(rows, options) or []
        if is_csv and rows and TEXT_NAME_PATTERN.fullmatch("".join(rows[0])):
            self.header = rows[0]  # of a table with one column
        self.is_line_based = not (is_csv or self.header)
        self.needs_labels = options.label_mode == "required"
        is_table = bool(rows and (self.header or options.column_names or is_csv))
        self.has_columns = is_table or self.needs_labels
        width = count_filled_columns(rows[0]) if is_table else 2
        rows = [row for row in rows if row != self.header]
        text_column = self._find_text_column(rows, width) if self.has_columns else 1
        other_columns = [i for i in range(width) if i != text_column]
        self.layout = Layout(width, text_column, None, self.header, other_columns=other_columns)
        self.label_candidates = self.layout.collect_candidates(rows)
        if self.needs_labels:
            if not other_columns:
                raise InputError(
                    "a classifier requires a text column and a label column, got 1 column"
                )
            name = options.column or choose_label_column(self.label_candidates, has_names=True)
            if (label_column := resolve_column(name, self.header, width)) == text_column:
                raise InputError(f"column {name} cannot contain both the texts and the labels")
            self.layout = self.layout._replace(label_column=label_column)
            self.label_column_name = self.layout.get_column_name(label_column)

    def read_sentences(self, lines: Iterable[str]) -> Iterator[SentenceRecord]:
        for line_number, text, cells in self.dialect.iter_rows(lines):
            row = strip_line(text)
            is_preamble = line_number == 1 and self.header and self.sample.is_comment(row)
            if is_preamble or cells == self.header or self.sample.has_comment_prefix(row):
                continue
            if not any(cells):
                yield SentenceRecord([], [], [])
                continue
            label, text = self._parse_row(cells, line_number)
            yield SentenceRecord(self.options.split(text), [label], [line_number])

    def describe_columns(self, is_written: bool) -> list[str]:
        return self.layout.describe_columns(False, self.needs_labels) if self.has_columns else []

    def _find_text_column(self, rows: Rows, width: int) -> int:
        """Return the text column of `rows`: `word_column`, else one found by name or content."""
        if self.options.word_column is not None:
            return resolve_column(self.options.word_column, self.header, width)
        columns = {i: get_column(rows, i) for i in range(width)}
        if self.options.column is not None and width > 1:
            del columns[resolve_column(self.options.column, self.header, width)]
        running_text_columns = [
            i for i in columns if exceeds_fraction(" " in cell for cell in columns[i])
        ]
        named_columns = [
            i for i in find_matching_columns(TEXT_NAME_PATTERN, self.header) if i in columns
        ]
        matches = (
            [i for i in named_columns if self.header[i].lower() == "text"]
            or named_columns
            or running_text_columns
        )
        if not self.header and len(columns) == 2 and matches != [0]:
            return 1  # by convention, a label and then a text
        if len(matches := matches or list(columns)) > 1:
            layout = Layout(names=self.header, other_columns=matches)
            choices = describe_choices(layout.collect_candidates(rows), "word_column")
            raise InputError(f"more than one column could contain the texts; choose {choices}")
        return matches[0]

    def _parse_row(self, cells: list[str], line_number: int) -> tuple[str | None, str]:
        if not self.has_columns:  # the first cell is part of the text, unless it is a known label
            has_label = len(cells) > 1 and cells[0] in self.options.known_labels
            return (cells[0], " ".join(cells[1:])) if has_label else (None, " ".join(cells))
        text_column, label_column = self.layout.word_column, self.layout.label_column
        has_valid_width = max(text_column, label_column or 0) < len(cells)
        has_valid_width = has_valid_width and count_filled_columns(cells) <= self.layout.width
        if not (
            has_valid_width
            and (label_column is None or (cells[label_column] and cells[text_column]))
        ):
            separator = "a tab" if self.dialect.separator == "\t" else repr(self.dialect.separator)
            raise InputError(
                f"line {line_number}: expected a label, {separator} and a text, got {cells!r:.60}"
            )
        return None if label_column is None else cells[label_column], cells[text_column]
