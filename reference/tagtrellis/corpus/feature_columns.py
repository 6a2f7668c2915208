"""Finding the columns of a file that a model reads as features, besides the words."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from tagtrellis.corpus.cells import Rows
from tagtrellis.corpus.evidence import OVERWRITE_FRACTION, are_known_labels
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.errors import InputError, format_parameter

MISSING_VALUE = "_"
MIN_VALUE_COUNT = 5  # fewer values may all be rare by chance


class FeatureColumn(NamedTuple):
    name: str  # its name in the header if it has one, and otherwise its number from 1
    column: int  # from 0
    key: str = ""  # the values are those of this key, in cells such as a=1|b=2

    def read_value(self, cells: Sequence[str]) -> str:
        cell = cells[self.column] if self.column < len(cells) else ""
        return (parse_keys(cell).get(self.key) if self.key else cell) or MISSING_VALUE


def find_feature_columns(
    names: Sequence[str], word_column: int, rows: Rows, options: ReadOptions
) -> list[FeatureColumn]:
    """Return `options.feature_columns` in a table with the column `names` and the first `rows`."""
    indices = {str(i + 1): i for i in range(len(names))}
    indices |= {name.lower(): i for i, name in enumerate(names)}
    feature_columns: list[FeatureColumn] = []
    for name, common_values in zip_longest(
        map(str, options.feature_columns), options.common_values
    ):
        column_name, _, key = (name, "", "") if name.lower() in indices else name.partition(":")
        problem: str | None = "is missing"
        if (i := indices.get(column_name.lower())) is not None:
            column = FeatureColumn(f"{names[i]}:{key}" if key else names[i], i, key)
            problem = _find_problem(column, rows, common_values, options)
            if i == word_column or column in feature_columns:
                problem = "is the word column or is repeated"
            feature_columns.append(column)
        if problem:
            raise InputError(
                f"the feature column {name} {problem}; choose among the columns "
                f"{', '.join(names)} with {format_parameter('feature_columns')}"
            )
    return feature_columns


def _find_problem(
    column: FeatureColumn, rows: Rows, common_values: Sequence[str] | None, options: ReadOptions
) -> str | None:
    """Return the reason why `column` of `rows` is not the model's feature column, or None."""
    values = [value for row in rows if (value := column.read_value(row)) != MISSING_VALUE]
    if not values:
        is_optional_key = column.key and options.label_mode != "required"
        return "has no values" if rows and not is_optional_key else None
    known_count = sum(value in common_values for value in values) if common_values else len(values)
    if common_values and len(values) >= MIN_VALUE_COUNT and known_count < len(values) / 3:
        return f"has values such as {values[0]!r:.30}, not such as {common_values[0]!r:.30}"
    has_labels = are_known_labels(values, options.known_labels, OVERWRITE_FRACTION)
    is_last = not any(any(row[column.column + 1 :]) for row in rows)
    return "holds the model's labels" if has_labels and is_last else None


def validate_label_column(
    feature_columns: Sequence[FeatureColumn], label_column: int | None, key: str | None = None
) -> None:
    for column in feature_columns:
        if column.column == label_column and not (key and column.key and key != column.key):
            raise InputError(
                f"column {column.name} cannot contain both a feature and the labels; "
                f"choose another label column with {format_parameter('column')}"
            )


def read_feature_columns(
    feature_columns: Sequence[FeatureColumn], rows: Rows
) -> dict[str, list[str]]:
    return {column.name: list(map(column.read_value, rows)) for column in feature_columns}


def parse_keys(cell: str) -> dict[str, str]:
    return dict(item.partition("=")[::2] for item in cell.split("|"))
