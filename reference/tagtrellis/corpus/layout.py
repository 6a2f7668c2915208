"""Selecting a table's word column, its label column, and the column that `tag` writes to."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from tagtrellis.corpus import evidence
from tagtrellis.corpus.cells import Rows, count_filled_columns, get_column
from tagtrellis.corpus.evidence import are_numbers, exceeds_fraction
from tagtrellis.corpus.feature_columns import (
    FeatureColumn,
    find_feature_columns,
    validate_label_column,
)
from tagtrellis.corpus.header import (
    GENERIC_LABEL_NAME_PATTERN,
    GOLD_NAME_PATTERN,
    ID_NAME_PATTERN,
    LABEL_NAME_PATTERN,
    PREDICTED_NAME_PATTERN,
    SENTENCE_NAME_PATTERN,
    WORD_NAME_PATTERN,
    find_matching_columns,
    is_data_value,
    make_unique_name,
)
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.errors import InputError, format_parameter
from tagtrellis.spans import are_span_labels

type Candidates = Mapping[str, Sequence[str]]  # column name -> a sample of its labels

MAX_LISTED_COLUMN_COUNT = 8  # columns in a message
MAX_LISTED_LABEL_COUNT = 4


class Layout(NamedTuple):
    """The roles of a table's columns, by index from 0. `label_column == width` adds a column."""

    width: int = 1
    word_column: int = 0
    label_column: int | None = None
    names: Sequence[str] = ()
    sentence_columns: Sequence[int] = ()  # a change in one of them starts a sentence
    other_columns: Sequence[int] = ()  # the candidates for the label column
    counter: tuple[int, str] | None = None  # a column that numbers the tokens, and its first value
    key: str | None = None  # the labels are the values of this key, in cells such as a=1|b=2
    new_name: str | None = None  # the name of an added column
    was_empty: bool = False  # the label column was chosen because it is empty in the sample
    feature_columns: Sequence[FeatureColumn] = ()

    def select_feature_columns(self, rows: Rows, options: ReadOptions) -> Layout:
        """Return this layout with `options.feature_columns`, which then cannot hold the labels."""
        names = list(map(self.get_column_name, range(self.width)))
        columns = find_feature_columns(names, self.word_column, rows, options)
        used_columns = {column.column for column in columns if not column.key}
        other_columns = [i for i in self.other_columns if i not in used_columns]
        return self._replace(feature_columns=columns, other_columns=other_columns)

    def get_column_name(self, column: int) -> str:
        """Return the header name of `column` if it is unique, or otherwise its number from 1."""
        name = self.names[column] if column < len(self.names) else ""
        return name if name.strip("0123456789") and self.names.count(name) == 1 else str(column + 1)

    def collect_candidates(self, rows: Rows) -> Candidates:
        return {self.get_column_name(i): get_column(rows, i) for i in self.other_columns}

    def describe_label_column(self) -> str:
        assert self.label_column is not None
        if self.label_column == self.width:
            return f"a new column {self.new_name or self.width + 1}"
        return f"column {self.get_column_name(self.label_column)}" + (
            f":{self.key}" if self.key else ""
        )

    def describe_columns(self, is_written: bool, is_read: bool) -> list[str]:
        label_column = self.label_column if is_written or is_read else None
        parts = [f"words in column {self.get_column_name(self.word_column)}"]
        if self.feature_columns:
            parts[0] += (
                f", features in {' and '.join(column.name for column in self.feature_columns)}"
            )
        if label_column is not None and (is_written or label_column < self.width):
            verb = "written to" if is_written else "in"
            parts[0] += f", labels {verb} {self.describe_label_column()}"
        if unused_names := [
            self.get_column_name(i) for i in self.other_columns if i != label_column
        ]:
            parts.append(f"unused columns: {', '.join(unused_names)}")
        return parts


def find_layout(names: Sequence[str], rows: Rows, options: ReadOptions, block_count: int) -> Layout:
    """Return the layout of a table of tokens, from its header `names` and its first `rows`."""
    if not (names or rows):
        return Layout(label_column=1)
    width = count_filled_columns(names) if names else _find_modal_width(rows)
    sentence_columns = find_matching_columns(SENTENCE_NAME_PATTERN, names)[:1]
    if options.word_column is not None:
        word_column = resolve_column(options.word_column, names, width)
    elif word_columns := find_matching_columns(WORD_NAME_PATTERN, names):
        word_column = _choose_word_column(names, rows, word_columns)
        text_columns = [
            i for i in word_columns if exceeds_fraction(" " in cell for cell in get_column(rows, i))
        ]
        sentence_columns = sentence_columns or text_columns[:1]
    else:
        word_column = _find_word_column(names, rows, width, sentence_columns)
    layout = Layout(
        width, word_column, None, names, [i for i in sentence_columns if i != word_column]
    )
    block_count = 1 if layout.sentence_columns else block_count
    layout = _find_sentence_columns(layout, rows, options, block_count)
    other_columns = [
        i for i in range(width) if i != word_column and i not in layout.sentence_columns
    ]
    index_columns = [
        i
        for i in other_columns
        if i < word_column and _is_index_column(layout, rows, i) and len(other_columns) > 1
    ]
    counter_columns = [i for i in index_columns if not names or _is_counter(get_column(rows, i))]
    other_columns = [i for i in other_columns if i not in counter_columns]
    layout = layout._replace(other_columns=other_columns).select_feature_columns(rows, options)
    layout = _find_label_column(layout, rows, options)
    validate_label_column(layout.feature_columns, layout.label_column)
    return layout


def resolve_column(column: str | int, names: Sequence[str], column_count: int) -> int:
    """Return the index of `column`, which is one of `names` or a number from 1."""
    indices = {name.lower(): i for i, name in enumerate(names) if name}
    indices |= {str(i + 1): i for i in range(column_count)}
    if str(column).lower() not in indices:
        listing = "".join(f"{name}, " for name in names if name)
        raise InputError(f"a column must be one of {listing}1 to {column_count}, got {column!r}")
    return indices[str(column).lower()]


def choose_label_column(candidates: Candidates, has_names: bool) -> str:
    """Return the one of `candidates` with a label column name; the last unless `has_names`.

    Raise InputError if several match, or if another candidate has different labels from the same
    tag set.
    """
    eligible_names = [name for name in candidates if not PREDICTED_NAME_PATTERN.fullmatch(name)]
    patterns = (GOLD_NAME_PATTERN, GENERIC_LABEL_NAME_PATTERN, LABEL_NAME_PATTERN)
    matches_by_pattern = (list(filter(pattern.fullmatch, eligible_names)) for pattern in patterns)
    matches = (
        next(filter(None, matches_by_pattern), list(candidates))
        if has_names
        else eligible_names[-1:]
    )
    if len(matches) == 1 and not GOLD_NAME_PATTERN.fullmatch(matches[0]):
        labels = candidates[matches[0]]
        if not (has_names and are_numbers(labels)):
            alternatives = [
                name for name in eligible_names if _has_same_tag_set(candidates[name], labels)
            ]
            matches = [name for name in candidates if name in matches + alternatives]
    if len(matches) > 1:
        choices = describe_choices({name: candidates[name] for name in matches})
        raise InputError(f"more than one column could contain the labels; choose {choices}")
    return matches[0]


def describe_choices(candidates: Candidates, parameter: str = "column") -> str:
    """Format the argument that selects each of `candidates`, with its most frequent values."""
    choices = []
    for name, cells in list(candidates.items())[:MAX_LISTED_COLUMN_COUNT]:
        labels = [f"{label:.20}" for label, _ in Counter(cells).most_common(MAX_LISTED_LABEL_COUNT)]
        argument = format_parameter(parameter, int(name) if name.isdecimal() else name)
        choices.append(f"{argument} ({', '.join(labels) or 'empty'})")
    return " or ".join(choices)


def _has_same_tag_set(first_labels: Sequence[str], second_labels: Sequence[str]) -> bool:
    """Whether `first_labels` and `second_labels` differ but share most distinct labels."""
    smaller_set, larger_set = sorted(
        (set(first_labels) - {"O"}, set(second_labels) - {"O"}), key=len
    )
    compared_labels = smaller_set if are_span_labels(larger_set) else larger_set
    return first_labels != second_labels and exceeds_fraction(
        label in smaller_set and label in larger_set for label in compared_labels
    )


def _find_label_column(layout: Layout, rows: Rows, options: ReadOptions) -> Layout:
    name = options.column
    is_name = options.writes_labels and layout.names and name and not str(name).isdecimal()
    if is_name and str(name).lower() not in map(str.lower, layout.names):
        return layout._replace(label_column=layout.width, new_name=str(name))
    if name is not None:
        column = resolve_column(name, layout.names, layout.width + 1)
    elif options.label_mode != "ignored":
        column = _choose_input_column(layout, rows, options.label_mode == "required")
    elif options.writes_labels:
        column = _choose_output_column(layout, rows, options)
        layout = layout._replace(was_empty=not get_column(rows, column))
    else:
        return layout
    if column == layout.word_column:
        raise InputError(f"column {column + 1} cannot contain both the words and the labels")
    if column == layout.width and layout.names:
        layout = layout._replace(new_name=make_unique_name("label", layout.names))
    return layout._replace(label_column=column)


def _choose_input_column(layout: Layout, rows: Rows, is_required: bool) -> int:
    if not layout.names:  # by CoNLL's convention, the labels follow the words
        later_columns = [i for i in layout.other_columns if i > layout.word_column]
        layout = layout._replace(other_columns=later_columns or layout.other_columns)
    candidates = layout.collect_candidates(rows)
    if not candidates and layout.feature_columns and is_required:
        raise InputError(
            f"the file has {layout.width} columns, too few for the words, the labels and the "
            f"feature columns {', '.join(column.name for column in layout.feature_columns)}"
        )
    if not candidates:
        return layout.width
    # Formats with numbered lines have no common convention for the label column.
    is_numbered = layout.word_column > 0 and are_numbers(get_column(rows, 0))
    name = choose_label_column(candidates, bool(layout.names) or is_numbered)
    return layout.other_columns[list(candidates).index(name)]


def _choose_output_column(layout: Layout, rows: Rows, options: ReadOptions) -> int:
    """Return the index in `layout` of an empty column, a known-label column or a new column."""
    gold_columns = find_matching_columns(GOLD_NAME_PATTERN, layout.names)
    columns = [i for i in layout.other_columns if i not in gold_columns]
    named_columns = [
        i for i in find_matching_columns(LABEL_NAME_PATTERN, layout.names) if i in columns
    ]
    last_column = [i for i in columns[-1:] if i > layout.word_column and not layout.names]

    def has_model_labels(column: int) -> bool:
        cells = get_column(rows, column)
        if column in named_columns:
            return evidence.are_known_labels(cells, options.known_labels)
        is_below_label_minimum = len(set(cells)) < evidence.MIN_OVERWRITE_LABEL_COUNT
        if are_numbers(cells) or (layout.names and is_below_label_minimum):
            return False
        return evidence.are_known_labels(cells, options.known_labels, evidence.OVERWRITE_FRACTION)

    empty_columns = [i for i in named_columns + last_column if not get_column(rows, i)]
    reusable_columns = empty_columns or list(filter(has_model_labels, columns)) or [layout.width]
    return max(
        reusable_columns,
        key=lambda i: (i in find_matching_columns(PREDICTED_NAME_PATTERN, layout.names), i),
    )


def _is_index_column(layout: Layout, rows: Rows, column: int) -> bool:
    """Whether `column` may contain ids or row numbers instead of labels."""
    name, cells = layout.get_column_name(column), get_column(rows, column)
    is_label_name = LABEL_NAME_PATTERN.fullmatch(name.lower().removesuffix("_id"))
    is_numeric = column < layout.word_column and are_numbers(cells)
    return not is_label_name and bool(is_numeric or ID_NAME_PATTERN.fullmatch(name))


def _find_sentence_columns(
    layout: Layout, rows: Rows, options: ReadOptions, block_count: int
) -> Layout:
    """Return `layout` with its sentence id columns (1 1 2 2) or its token counter (1 2 1 2)."""
    sentence_columns, counter = list(layout.sentence_columns), None
    for i in range(layout.width):
        is_label = str(options.column) in (layout.get_column_name(i), f"{i + 1}")
        is_label = is_label or (layout.width == 2 and not layout.names)
        if (
            is_label
            or i in (layout.word_column, *sentence_columns)
            or not _is_index_column(layout, rows, i)
        ):
            continue
        cells = get_column(rows, i)
        outer_ids = [get_column(rows, j) for j in sentence_columns]  # such as the document's
        outer_ids = [ids for ids in outer_ids if len(ids) == len(cells) == len(rows)]
        runs = [value for value, _ in groupby(zip(cells, *outer_ids, strict=True))]
        outnumbers_blocks = block_count <= 1 or (
            len(cells) == len(rows) and len(runs) > block_count
        )
        if outnumbers_blocks and 0 < len(runs) == len(set(runs)) < len(rows):
            sentence_columns.append(i)
        elif block_count <= 1 and _is_counter(cells):
            counter = i, cells[0]
    return layout._replace(sentence_columns=sentence_columns, counter=counter)


def _is_counter(cells: Sequence[str]) -> bool:
    numbers = [
        int(cell) for cell in cells if cell.isdecimal() and evidence.NUMBER_PATTERN.fullmatch(cell)
    ]
    are_consecutive = (
        number == previous_number + 1 or number <= 1 < previous_number
        for previous_number, number in pairwise(numbers)
    )
    return exceeds_fraction(are_consecutive, evidence.RULE_FRACTION)


def _find_modal_width(rows: Rows) -> int:
    if len({len(row) for row in rows}) == 1:
        return max(map(count_filled_columns, rows))
    widths = Counter(width for width in map(count_filled_columns, rows) if width > 1)
    return max(widths, key=widths.__getitem__, default=1)


def _choose_word_column(names: Sequence[str], rows: Rows, columns: list[int]) -> int:
    """Return the only one of `columns` that contains words, not numbers or whole texts."""
    columns = [i for i in columns if not all(map(is_data_value, get_column(rows, i)))] or columns
    columns = [i for i in columns if "text" not in names[i].lower()] or columns or [0]
    if len(columns) > 1:
        choices = Layout(names=names, other_columns=columns).collect_candidates(rows)
        listing = describe_choices(choices, "word_column")
        raise InputError(f"more than one column could contain the words; choose {listing}")
    return columns[0]


def _find_word_column(
    names: Sequence[str], rows: Rows, width: int, excluded_columns: Sequence[int]
) -> int:
    """Return the only possible word column under the header `names` or, if `names` is empty, the
    first column of `rows` that is not a token counter.
    """
    columns = [
        i
        for i in range(width)
        if i not in excluded_columns and any(any(row[i : i + 1]) for row in rows)
    ]
    if names:
        named_columns = find_matching_columns(LABEL_NAME_PATTERN, names) + find_matching_columns(
            ID_NAME_PATTERN, names
        )
        unnamed_columns = [i for i in columns if i not in named_columns]
        return _choose_word_column(names, rows, unnamed_columns or columns)
    first_column = columns[0] if columns else 0
    cells = get_column(rows, first_column)
    if width == first_column + 1 or not are_numbers(cells):
        return first_column
    if width == first_column + 2 and not _is_counter(cells):
        return first_column  # numbers as words, such as dice rolls
    if width > first_column + 2 and _is_counter(cells):
        return first_column + 1
    choices = {f"{i + 1}": get_column(rows, i) for i in (first_column, first_column + 1)}
    listing = describe_choices(choices, "word_column")
    raise InputError(
        f"column {first_column + 1} contains numbers, which may be the words; choose {listing}"
    )
