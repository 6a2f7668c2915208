"""Header detection, and the patterns that recognize column names."""

import re
from collections.abc import Iterable, Sequence

from tagtrellis.corpus.cells import Rows, count_filled_columns, get_column
from tagtrellis.corpus.evidence import (
    exceeds_fraction,
    has_label_spelling,
    has_recurring_labels,
    is_typed_span_label,
)
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.errors import InputError

MAX_TITLE_ROW_COUNT = 8  # rows that are searched for a header below a title

WORD_NAME_PATTERN = re.compile(r"(?:predicted_)*(word|token|form|text|observation)s?", re.I)
TEXT_NAME_PATTERN = re.compile(
    r"(text|sentence|document|review|message|tweet|content|comment|body)s?", re.I
)
GOLD_NAME_PATTERN = re.compile(r"(gold|true|truth|reference)([ _-]?(tag|label)s?)?|y_true", re.I)
PREDICTED_NAME_PATTERN = re.compile(r"(y_)?pred(s|icted|ictions?)?([ _-]\w+)?|guess", re.I)
GENERIC_LABEL_NAME_PATTERN = re.compile(
    r"(tag|label|state)s?|class|category|sentiment|target", re.I
)
LABEL_NAME_PATTERN = re.compile(
    r"(\w+[ _-])?(tag|label|state|[ux]?pos|ner|chunk|entity|bio|iob)s?|(ne|tags?)([ _-].+)?|"
    rf"spans|entities|ents|annotations|{GENERIC_LABEL_NAME_PATTERN.pattern}|{GOLD_NAME_PATTERN.pattern}|"
    + PREDICTED_NAME_PATTERN.pattern,
    re.I,
)
SENTENCE_NAME_PATTERN = re.compile(
    r"(sent(ence)?|seq(uence)?|utt(erance)?)[ _-]?(#|id|idx|no|num(ber)?)?", re.I
)
ID_NAME_PATTERN = re.compile(
    r"doc(ument)?|file(name)?|(.*[ _-])?(id|idx|index|no|num(ber)?)|.*#", re.I
)
_NUMBERED_NAME_PATTERN = re.compile(r"(v|x|col(umn)?|field)[ _]?[0-9]", re.I)


def find_header(rows: Rows, options: ReadOptions) -> list[str] | None:
    """Return the first of `rows` if it is a header, in a table of tokens or of texts."""
    if not rows:
        return None
    if has_column_names(rows[0], options) or _is_first_row_distinct(rows, options):
        return rows[0]
    later_rows = rows[1 : MAX_TITLE_ROW_COUNT + 1]
    if count_filled_columns(rows[0]) == 1 and any(
        has_column_names(row, options) for row in later_rows
    ):
        raise InputError(f"the header must be the first row, got {max(rows[0])!r} above the header")
    return None


def has_column_names(row: Sequence[str], options: ReadOptions) -> bool:
    """Whether `row` has a column name from `options`, or names a word column and a label or
    sentence column.
    """
    names = [*options.column_names, *map(str, options.feature_columns)]
    selected_names = {name.lower() for name in names if not name.isdecimal()}
    if any(cell.lower() in selected_names for cell in row):
        return True
    word_columns = find_matching_columns(_get_word_pattern(options), row)
    other_columns = find_matching_columns(LABEL_NAME_PATTERN, row) + find_matching_columns(
        SENTENCE_NAME_PATTERN, row
    )
    return bool(word_columns and set(other_columns) - set(word_columns))


def find_matching_columns(pattern: re.Pattern[str], names: Iterable[str]) -> list[int]:
    """Return the indices of the `names` that match `pattern`."""
    return [i for i, name in enumerate(names) if pattern.fullmatch(name)]


def make_unique_name(name: str, existing_names: Iterable[str], namespace: str = "") -> str:
    """Prefix `name` with predicted_ until it differs from `existing_names`."""
    lowercase_names = {existing_name.lower() for existing_name in existing_names}
    while (namespace + name).lower() in lowercase_names:
        name = f"predicted_{name}"
    return namespace + name


def _is_first_row_distinct(rows: Rows, options: ReadOptions) -> bool:
    """Whether the first of `rows` differs enough from the others to be a header."""
    data_rows = [row for row in rows[1:] if row != rows[0]]
    columns = {name: get_column(data_rows, i) for i, name in enumerate(rows[0]) if name}
    word_names = [name for name in columns if _get_word_pattern(options).fullmatch(name)]
    text_names = [
        name for name, cells in columns.items() if exceeds_fraction(" " in cell for cell in cells)
    ]
    if len(columns) < 2 or (options.has_text_labels and any(" " in name for name in text_names)):
        return False
    is_numbered = list(columns) == [f"{i}" for i in range(len(columns))]  # pandas' default names
    has_words = any(not is_data_value(cell) for cells in columns.values() for cell in cells)
    is_numbered = (is_numbered and has_words) or all(map(_NUMBERED_NAME_PATTERN.fullmatch, columns))
    if is_numbered or set(text_names) & set(word_names):
        return True
    other_names = [name for name in columns if name not in word_names]
    if any(name in columns[name] or name in options.known_labels for name in other_names):
        return False
    if word_names and all(name.isupper() and not is_typed_span_label(name) for name in columns):
        return True
    if any(map(is_data_value, columns)):
        return False
    if word_names or (
        options.has_text_labels and find_matching_columns(LABEL_NAME_PATTERN, columns)
    ):
        return not (options.has_text_labels and word_names and text_names)
    if options.has_text_labels and text_names:
        # The first row has a single word in the text column, and a label that no other row has.
        pairs = (
            list(zip(columns[text_names[0]], cells, strict=False)) for cells in columns.values()
        )
        if all(" " in text for text in columns[text_names[0]]) and any(
            map(has_recurring_labels, pairs)
        ):
            return True
    value_columns = list(columns.values())[0 if options.has_text_labels else 1 :]
    return any(len(cells) > 1 and all(map(is_data_value, cells)) for cells in value_columns)


def _get_word_pattern(options: ReadOptions) -> re.Pattern[str]:
    return TEXT_NAME_PATTERN if options.has_text_labels else WORD_NAME_PATTERN


def is_data_value(cell: str) -> bool:
    """Whether `cell` is a label, a number or punctuation, and therefore not a column name."""
    return has_label_spelling(cell) or not any(map(str.isalpha, cell))
