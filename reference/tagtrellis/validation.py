"""Size limits and argument validation. Input that exceeds a limit raises LimitError."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import mul

from tagtrellis.errors import InputTypeError, LimitError

MAX_LABEL_COUNT = 1_000
MAX_CELL_COUNT = 10_000_000
MAX_MODEL_BYTES = 512 * 1024 * 1024
MAX_PATH_COUNT = 1_000_000
MAX_RANKED_PATH_COUNT, MAX_RANKED_LABEL_COUNT = 100_000, 10_000_000


def check_label_count(label_count: int) -> None:
    if label_count > MAX_LABEL_COUNT:
        raise LimitError(f"{label_count:,} labels exceeds the limit of {MAX_LABEL_COUNT:,}")


def check_cell_count(token_count: int, state_count: int) -> None:
    if token_count * state_count > MAX_CELL_COUNT:
        raise LimitError(
            f"{token_count:,} tokens × {state_count:,} states exceeds the limit of "
            f"{MAX_CELL_COUNT:,} cells in one trellis; split the text into sentences"
        )


def check_path_count(column_sizes: Iterable[int]) -> None:
    if _has_more_paths(column_sizes, MAX_PATH_COUNT):
        raise LimitError(f"listing every path exceeds the limit of {MAX_PATH_COUNT:,} paths")


def check_pair_count(column_sizes: Sequence[int], label_count: int) -> None:
    """Raise LimitError if a trigram trellis with `column_sizes` and `label_count` has more than
    MAX_CELL_COUNT cells, or as many transitions out of one column.
    """
    if (cell_count := sum(column_sizes)) > MAX_CELL_COUNT:
        raise LimitError(
            f"{cell_count:,} label pairs exceeds the limit of "
            f"{MAX_CELL_COUNT:,} cells in one trellis"
        )
    if (pair_count := max(column_sizes, default=0)) * label_count > MAX_CELL_COUNT:
        raise LimitError(
            f"word {column_sizes.index(pair_count) + 1} may take {pair_count:,} pairs of labels, "
            f"each with {label_count:,} to follow, which exceeds the limit of "
            f"{MAX_CELL_COUNT:,} transitions; use a bigram HMM"
        )


def check_ranking(k: int, column_sizes: Sequence[int]) -> None:
    """Raise LimitError if `k`, capped at the path count of `column_sizes`, exceeds the limit."""
    max_path_count = min(MAX_RANKED_PATH_COUNT, MAX_RANKED_LABEL_COUNT // max(len(column_sizes), 1))
    if k > max_path_count and _has_more_paths(column_sizes, max_path_count):
        raise LimitError(
            f"the {k:,} best paths exceed the limit of {max_path_count:,} for this sentence: "
            f"at most {MAX_RANKED_PATH_COUNT:,} paths, "
            f"with {MAX_RANKED_LABEL_COUNT:,} labels in all"
        )


def check_model_size(byte_count: int) -> None:
    if byte_count > MAX_MODEL_BYTES:
        raise LimitError(f"the model exceeds the limit of {MAX_MODEL_BYTES >> 20} MB, unpacked")


def _has_more_paths(column_sizes: Iterable[int], max_count: int) -> bool:
    return any(path_count > max_count for path_count in accumulate(column_sizes, mul))


def check_words(words: Sequence[object]) -> None:
    if isinstance(words, str):
        raise InputTypeError(
            "expected a list of words, not a string: use tagtrellis.tokenize(text)"
        )
    if not hasattr(words, "__len__"):
        raise InputTypeError(f"expected a list of words, not {type(words).__name__}")


def check_strings(words: Iterable[object]) -> None:
    """Raise InputTypeError unless all `words` are strings."""
    for word in words:
        if not isinstance(word, str):
            raise InputTypeError(
                f"the token {word!r:.60} is of type {type(word).__name__}, and this model reads "
                "strings: pass its text or str(token), or give train_linear your own features="
            )
