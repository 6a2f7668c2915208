"""One token per line, in columns separated by tabs, spaces or (in CSV) commas."""

import re
from collections import Counter

from tagtrellis.corpus import evidence, unsupported_formats
from tagtrellis.corpus.cells import Dialect, Rows
from tagtrellis.corpus.evidence import NUMBER_PATTERN, Evidence, exceeds_fraction, is_punctuation
from tagtrellis.corpus.formats.table import Table
from tagtrellis.corpus.header import (
    LABEL_NAME_PATTERN,
    WORD_NAME_PATTERN,
    find_header,
    find_matching_columns,
    has_column_names,
)
from tagtrellis.corpus.layout import find_layout
from tagtrellis.corpus.lines import WHITESPACE
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.corpus.sample import FileSample
from tagtrellis.corpus.tokenizer import characters, split_at_spaces, tokenize

# These extensions count as Evidence.CONTENT, so a format listed earlier can take precedence.
COLUMN_SUFFIXES = (".conll", ".tsv", ".iob", ".iob2", ".bio", ".bmes")
MAX_WORD_LENGTH = 200  # characters of a line that are tokenized to see whether it is one word


class Columns(Table):
    display_name = "columns"

    def __init__(self, sample: FileSample, options: ReadOptions) -> None:
        super().__init__(sample, options)
        self.dialect = self.detect_dialect(sample, options)
        rows = self.dialect.parse_sample(sample.rows)
        token_rows = [row for row in rows if not row[0].startswith("#")]
        is_numbered = evidence.are_numbers(row[0] if len(row) > 2 else "" for row in token_rows)
        self.has_hash_comments = is_numbered and str(options.word_column) != "1"
        if self.has_hash_comments:
            has_hash_header = rows[0][0] == "#" and has_column_names(rows[0], options)
            rows = [rows[0], *token_rows] if has_hash_header else token_rows
        self.header = find_header(rows, options)
        if sample.suffix == ".csv" and rows and WORD_NAME_PATTERN.fullmatch("".join(rows[0])):
            self.header = rows[0]  # of a table with one column
        block_count = sum(map(bool, sample.blocks))
        rows = [row for row in rows if row != self.header]
        self.layout = layout = find_layout(self.header or [], rows, options, block_count)
        unsupported_formats.reject_non_word_cells(rows, layout.word_column, options)
        if not self.header and options.word_column is None:
            unsupported_formats.reject_labels_before_words(rows, layout.word_column)
        self.label_candidates = layout.collect_candidates(rows)
        if layout.label_column is not None:
            self.label_column_name = layout.get_column_name(layout.label_column)

    @classmethod
    def score_evidence(cls, sample: FileSample, options: ReadOptions) -> Evidence:
        if sample.suffix in COLUMN_SUFFIXES or options.column_names:
            return Evidence.CONTENT
        if exceeds_fraction(map(_has_tab_separated_cells, sample.rows)):
            return Evidence.CONTENT
        if _has_one_word_per_line(sample):
            if options.split is characters and not any(
                re.search("[ \t]", row) for row in sample.rows
            ):
                return Evidence.NONE
            if sample.has_multiline_sentences:
                return Evidence.CONTENT
            is_ambiguous = len(sample.rows) > 2 and not options.is_single_sequence
            return Evidence.AMBIGUOUS if is_ambiguous else Evidence.NONE
        return _score_space_separated_rows(sample, options)

    @classmethod
    def detect_dialect(cls, sample: FileSample, options: ReadOptions) -> Dialect:
        """Return a tab dialect, unless spaces separate more rows of `sample` than tabs do."""
        rows = [row.strip(WHITESPACE) for row in sample.rows]
        tab_count = sum("\t" in row for row in rows)
        space_count = sum(" " in row and "\t" not in row for row in rows)
        has_only_words = options.label_mode != "optional" and space_count < len(rows) / 2
        uses_tabs = has_only_words or (tab_count >= space_count and "\t" in "".join(sample.rows))
        return Dialect("\t", has_quoted_cells(sample)) if uses_tabs else Dialect(" ")


class Csv(Columns):
    display_name = "CSV"
    suffixes = (".csv",)

    @classmethod
    def score_evidence(cls, sample: FileSample, options: ReadOptions) -> Evidence:
        dialect = cls.detect_dialect(sample, options)
        rows = [] if dialect.separator == "\t" else dialect.parse_sample(sample.rows)
        if not rows or len(rows[0]) < 2 or exceeds_fraction("\t" in row for row in sample.rows):
            return Evidence.NONE
        has_word_name = (
            find_matching_columns(WORD_NAME_PATTERN, rows[0]) and " " not in sample.rows[0]
        )
        if has_word_name or has_column_names(rows[0], options):
            return Evidence.CONTENT
        if len(rows) < 2 or not _has_uniform_width(rows):
            return Evidence.NONE
        if options.has_text_labels:  # texts contain commas, so only a header is evidence
            return Evidence.CONTENT if find_header(rows, options) else Evidence.NONE
        pairs = [(row[0], row[-1]) for row in rows]
        has_no_spaces = (re.fullmatch(r'(?:"[^"]*+"|[^\s"])++', row) for row in sample.rows)
        has_words = (any(map(str.isalpha, "".join(row))) for row in rows)
        ends_in_text = exceeds_fraction(not is_punctuation(label) for _, label in pairs)
        has_labels = ends_in_text or evidence.are_labelled_words(pairs)
        is_match = has_labels and exceeds_fraction(has_no_spaces) and exceeds_fraction(has_words)
        return Evidence.CONTENT if is_match else Evidence.NONE

    @classmethod
    def detect_dialect(cls, sample: FileSample, options: ReadOptions) -> Dialect:
        """Return the dialect whose separator occurs in the most rows of `sample`."""
        separator = max("\t,;|", key=lambda candidate: sum(candidate in row for row in sample.rows))
        first_row = "".join(sample.rows[:1])
        if separator == "\t" and "\t" in first_row:
            return Dialect("\t", has_quoted_cells(sample))
        separator = separator.replace("\t", ",")
        if first_row.count(separator) < first_row.count(";"):
            separator = ";"  # decimal commas in every row tie with the separator
        return Dialect(separator, is_quoted=True)


def has_quoted_cells(sample: FileSample) -> bool:
    """Whether a tab-separated `sample` quotes some cells, as spreadsheets do, or all, as R does."""
    are_quoted = (re.fullmatch(r'".*\t.*"', row) for row in sample.rows)
    cells = {cell for row in sample.rows if '"' in row for cell in row.split("\t")}
    return exceeds_fraction(are_quoted, evidence.RULE_FRACTION) or bool(cells & {'""""', '","'})


def _score_space_separated_rows(sample: FileSample, options: ReadOptions) -> Evidence:
    rows = [split_at_spaces(row) for row in sample.rows]
    if len(rows) < 2:
        return Evidence.NONE
    word_columns, label_columns = (
        find_matching_columns(WORD_NAME_PATTERN, rows[0]),
        find_matching_columns(LABEL_NAME_PATTERN, rows[0]),
    )
    if (
        word_columns
        and label_columns
        and len(word_columns + label_columns) > len(rows[0]) / 2
        and _has_uniform_width(rows)
    ):
        return Evidence.CONTENT  # a header, because most of its cells are column names
    candidate_pairs = _list_candidate_pairs([row for row in rows if not row[0].startswith("#")])
    is_large = sample.has_multiline_sentences or len(rows) >= evidence.MIN_ROW_COUNT
    if any(evidence.are_labelled_words(pairs, options.known_labels) for pairs in candidate_pairs):
        # A few lines such as "we use BERT" end in capitals by chance.
        are_phrases = (len(row) > 2 and row[1].islower() and row[0].isalpha() for row in rows)
        return Evidence.CONTENT if is_large or not exceeds_fraction(are_phrases) else Evidence.NONE
    # Repetitive plain text also has lines of equal length that end in a few recurring strings.
    distinct_pairs = list(set(candidate_pairs[0])) if candidate_pairs and is_large else []
    if len({label for _, label in distinct_pairs}) > 1 and evidence.has_recurring_labels(
        distinct_pairs
    ):
        has_two_columns = len(rows[0]) == 2
        if sample.has_multiline_sentences and has_two_columns:
            return Evidence.CONTENT
        if sample.has_multiline_sentences or has_two_columns:
            return Evidence.AMBIGUOUS
    return Evidence.NONE


def _list_candidate_pairs(rows: Rows) -> list[evidence.Pairs]:
    """Return the (word, label) pairs of `rows` for each candidate label column: the last column
    and, if the rows are numbered, the third.
    """
    if len(rows) < 2 or not _has_uniform_width(rows):
        return []
    rows = [row for row in rows if len(row) > 1]
    is_numbered = all(len(row) > 2 and NUMBER_PATTERN.fullmatch(row[0]) for row in rows)
    word_column, label_columns = (1, (-1, 2)) if is_numbered else (0, (-1,))
    words = {row[word_column] for row in rows}

    def is_possible_label(cell: str) -> bool:
        ends_sentence = is_punctuation(cell) or cell.endswith((".", "!", "?"))
        return cell == "_" or not (cell in words or ends_sentence)

    columns = [
        i for i in label_columns if exceeds_fraction(is_possible_label(row[i]) for row in rows)
    ]
    return [[(row[word_column], row[i]) for row in rows] for i in columns]


def _has_one_word_per_line(sample: FileSample) -> bool:
    rows = [row.strip(WHITESPACE) for row in sample.rows]
    have_no_spaces = exceeds_fraction((" " not in row for row in rows), evidence.SHAPE_FRACTION)
    are_tokens = (len(tokenize(row[:MAX_WORD_LENGTH])) == 1 for row in rows)
    return have_no_spaces and exceeds_fraction(are_tokens)


def _has_uniform_width(rows: Rows) -> bool:
    [(width, count)] = Counter(map(len, rows)).most_common(1)
    return width > 1 and count > evidence.SHAPE_FRACTION * len(rows)


def _has_tab_separated_cells(row: str) -> bool:
    """Whether the tabs in `row` separate cells, as opposed to parts of running text."""
    cells = [cell for cell in (cell.strip(" ") for cell in row.split("\t")) if cell]
    if len(cells) < 2:
        return "\t" in row and " " not in cells[0]
    ends_in_sentence = cells[-1].count(" ") > 1 or re.search(r"[a-z][.!?]$", cells[-1])
    return not ((len(cells) == 2 and ends_in_sentence) or (" " in cells[0] and " " in cells[-1]))
