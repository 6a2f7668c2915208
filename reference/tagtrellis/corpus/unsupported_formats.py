"""Rejecting common unsupported formats, with a message that explains how to convert each."""

import re
from collections.abc import Sequence

from tagtrellis.corpus import evidence
from tagtrellis.corpus.cells import Rows, get_column
from tagtrellis.corpus.evidence import exceeds_fraction, has_label_spelling
from tagtrellis.corpus.header import has_column_names
from tagtrellis.corpus.layout import describe_choices
from tagtrellis.corpus.lines import WHITESPACE, strip_line
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.corpus.sample import FileSample
from tagtrellis.corpus.tokenizer import split_at_spaces
from tagtrellis.errors import InputError, format_parameter
from tagtrellis.spans import are_span_labels

SIGNATURE_LINE_COUNT = 20
MAX_NUL_FRACTION = 1 / 3  # UTF-16 text in a Latin script is about half NUL bytes
STACKED_FRACTION = 0.7  # of the groups of lines that must be words above labels

# A pattern for the start of each unsupported format, with its error message.
_MESSAGES_BY_PATTERN = {
    r"\(\s*([A-Z][\w-]*)?\s*\([A-Z][\w$-]*\s": "parse trees in brackets, as in the Penn Treebank, "
    "are not supported; save their leaves as word/TAG (NLTK's Tree.pos() lists them)",
    r"\[+\(u?['\"]": "Python's printed tuples are not supported; save them with json.dump",
    r"<\?xml": "XML is not supported; convert it to columns",
    r"#FORMAT=WebAnno|# webanno\.": "WebAnno TSV is not supported; export it as CoNLL 2002 or "
    "CoNLL-U",
    r"([ERAMN#*]\d*\t.*\n)*T\d+\t\S+ \d+ \d+[\t;]": "a brat standoff file does not contain the "
    "text; convert it and its .txt file to columns, as brat's anntoconll.py does",
}
_LIST_PATTERN = re.compile(r"\[\s*u?['\"].*['\"]\s*\]", re.DOTALL)


def reject_non_text(sample: FileSample) -> None:
    """Raise InputError if `sample` has many NUL bytes, as UTF-16 does, or CR line endings."""
    first_line = "".join(sample.lines[:1])
    if first_line.count("\0") > len(first_line) * MAX_NUL_FRACTION:
        argument = format_parameter("encoding", "utf-16-le")
        raise InputError(
            f"line 1 contains NUL bytes, expected text; if it is UTF-16, add {argument}"
        )
    if "\r" in first_line.strip(WHITESPACE) and not first_line.endswith("\n"):
        raise InputError("line endings must be LF or CRLF, got CR alone")


def reject_unsupported_format(sample: FileSample, options: ReadOptions, format_name: str) -> None:
    """Raise InputError if `sample`, detected as `format_name`, is in an unsupported format."""
    lines = map(strip_line, sample.lines[:SIGNATURE_LINE_COUNT])
    leading_texts = (
        "\n".join(lines).lstrip(WHITESPACE),
        "\n".join(sample.rows[:4]).lstrip(WHITESPACE),
    )
    plain_text_hint = f"or if it is plain text, specify {format_parameter('format', 'text')}"
    for pattern, description in _MESSAGES_BY_PATTERN.items():
        if any(re.match(pattern, leading_text) for leading_text in leading_texts):
            raise InputError(f"{description}, {plain_text_hint}")
    rows = [row.strip().split("\t") if "\t" in row else split_at_spaces(row) for row in sample.rows]
    if format_name not in ("columns", "text") or not rows or has_column_names(rows[0], options):
        return
    for line_count in (2, 3, 4) if any(len(row) > 2 for row in rows) else (3, 4):
        if _are_stacked_sentences(rows, line_count):
            raise InputError(
                f"each sentence takes {line_count} lines (words above labels), which is not "
                f"supported; save it with one token per line, {plain_text_hint}"
            )


def reject_non_word_cells(rows: Rows, word_column: int, options: ReadOptions) -> None:
    """Raise InputError if most cells of `word_column` contain a list or a sentence."""
    rows = [row for row in rows if word_column < len(row)]
    if exceeds_fraction(_LIST_PATTERN.fullmatch(row[word_column]) for row in rows):
        raise InputError(
            f"column {word_column + 1} must contain one word per cell, got lists; save it as JSON "
            "Lines (to_json(orient='records', lines=True) in pandas), or with one token per row"
        )
    space_counts = [[cell.count(" ") for cell in row] for row in rows]
    are_parallel = exceeds_fraction(
        counts[word_column] > 0 and counts.count(counts[word_column]) > 1 for counts in space_counts
    )
    are_sentences = exceeds_fraction(counts[word_column] > 1 for counts in space_counts)
    if options.format is None and are_parallel and options.label_mode == "required":
        raise InputError(
            f"column {word_column + 1} contains whole sentences, with their labels in another "
            "column; save one token per row"
        )
    if options.format is None and (are_parallel or are_sentences):
        raise InputError(
            f"column {word_column + 1} contains whole sentences, as for a classifier; to tag it, "
            f"specify {format_parameter('format', 'text')} to read each line as a "
            f"sentence, or {format_parameter('format', 'columns')} or csv to read a cell as a word"
        )


def reject_labels_before_words(rows: Rows, word_column: int) -> None:
    """Raise InputError if `word_column` contains labels and the next column contains words."""
    rows = [row for row in rows if len(row) == word_column + 2]
    pairs = [(row[-2], row[-1]) for row in rows]
    swapped_pairs = [(second_cell, first_cell) for first_cell, second_cell in pairs]
    if not evidence.are_labelled_words(swapped_pairs) or evidence.are_labelled_words(pairs):
        return
    first_cells = {first_cell for first_cell, _ in pairs}
    are_spans = are_span_labels(first_cells) and any(map(evidence.is_typed_span_label, first_cells))
    has_recurring_first_cells = evidence.has_recurring_labels(
        swapped_pairs
    ) and not evidence.has_recurring_labels(pairs)
    if are_spans or has_recurring_first_cells:
        columns = {f"{i + 1}": get_column(rows, i) for i in (word_column + 1, word_column)}
        choices = describe_choices(columns, "word_column")
        raise InputError(
            f"column {word_column + 1} appears to contain labels, not words; choose {choices}"
        )


def _are_stacked_sentences(rows: Rows, line_count: int) -> bool:
    """Whether most groups of `line_count` `rows` are a row of words followed by rows of labels."""
    groups = zip(*(rows[i::line_count] for i in range(line_count)), strict=False)
    are_stacked = (
        len({len(row) for row in (words, *label_rows)}) == 1 < len(words)
        and (words[-1] == "I" or not has_label_spelling(words[-1]))
        and not _is_label_row(words)
        and all(map(_is_label_row, label_rows))
        and any(map(has_label_spelling, label_rows[-1]))
        for words, *label_rows in groups
    )
    return exceeds_fraction(are_stacked, STACKED_FRACTION)


def _is_label_row(row: Sequence[str]) -> bool:
    return all(
        has_label_spelling(cell) or evidence.is_punctuation(cell) or cell.isdecimal()
        for cell in row
    )
