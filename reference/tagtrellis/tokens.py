"""Tokens. A token is a word or, with feature columns, a tuple of a word and their values.

>>> get_word("owl"), get_word(("owl", "NN"))
('owl', 'owl')
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tagtrellis.errors import InputError, InputTypeError, format_parameter

type Token = Any  # a custom feature function may read any type
MAX_COMMON_VALUE_COUNT = 100


def get_word(token: Token) -> str:
    """Return `token`, or its first value if it is a tuple, a list or a dict, as a string."""
    if isinstance(token, str):
        return token
    values = token.values() if isinstance(token, Mapping) else token
    return str(next(iter(values), "") if isinstance(token, tuple | list | Mapping) else token)


def parse_column_names(feature_columns: Sequence[str | int]) -> tuple[str, ...]:
    """Return the names or numbers in `feature_columns` as strings, which must be distinct."""
    is_list = isinstance(feature_columns, list | tuple)
    names = tuple(map(str, feature_columns)) if is_list else ()
    if not is_list or len(set(names)) < len(names):
        raise InputError(
            f"feature_columns must be a list of distinct names or numbers, "
            f"got {feature_columns!r:.60}"
        )
    return names


def check_column_tokens(tokens: Iterable[Token], column_names: Sequence[str]) -> None:
    """Raise InputTypeError unless each of `tokens` has a word and a string for each column."""
    for token in tokens:
        has_columns = isinstance(token, tuple | list) and len(token) == 1 + len(column_names)
        if not (has_columns and all(isinstance(value, str) for value in token)):
            raise InputTypeError(
                f"the model reads the feature columns {', '.join(column_names)}, so each token "
                f"must be a tuple of {1 + len(column_names)} strings, got {token!r:.60}"
            )


def get_column(token: Token, column: int) -> str:
    """Return feature column `column` of `token`, where column 0 is the word."""
    values = token if isinstance(token, tuple | list) else (token,)
    if column >= len(values):
        raise InputError(
            f"the template reads column {column} of the token {token!r:.60}, which lacks it; "
            f"give {format_parameter('feature_columns')}"
        )
    return str(values[column])


def collect_common_values(tokens: Sequence[Token], column: int) -> tuple[str, ...]:
    """Return the frequent values in `column` of `tokens`, by which a reader recognizes the column.

    Return () for an open class, such as lemmas, of which new text would have many other values.
    """
    counts = Counter(token[column] for token in tokens).most_common(MAX_COMMON_VALUE_COUNT)
    repeated_counts = {value: count for value, count in counts if count > 2}
    return tuple(repeated_counts) if sum(repeated_counts.values()) > 0.9 * len(tokens) else ()
