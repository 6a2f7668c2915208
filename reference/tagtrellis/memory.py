"""Memory estimates, which raise LimitError before a job that exceeds the limit starts."""

import os
import sys
from collections.abc import Sequence, Sized
from math import inf
lazy import resource  # not available on Windows

from tagtrellis.errors import LimitError, format_parameter

MIN_CHECKED_TOKEN_COUNT = 500  # a shorter trellis always fits

# Measured on CPython 3.15, and rounded down.
SEARCH_BYTES_PER_CELL, MARGINALS_BYTES_PER_CELL = 190, 380  # with the output
TRAINING_BYTES_PER_TOKEN = 400  # the corpus, and a small dict of features
TRAINING_BYTES_PER_FEATURE = 400
TRAINING_BYTES_PER_WEIGHT = 64  # the weight, the optimizer's sums, the average and its copy


def get_memory_limit() -> float:
    """Return the smaller of the physical memory and `ulimit -v`, in bytes, or inf if unknown."""
    if sys.platform == "win32":
        return inf
    physical_memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    address_space_limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return (
        physical_memory
        if address_space_limit == resource.RLIM_INFINITY
        else min(address_space_limit, physical_memory)
    )


def check_trellis_memory(columns: Sequence[Sized], bytes_per_cell: int) -> None:
    if len(columns) >= MIN_CHECKED_TOKEN_COUNT:
        byte_count = bytes_per_cell * sum(map(len, columns))
        advice = "split the text into sentences"
        _check_memory(byte_count, f"these {len(columns):,} tokens need", advice)


def check_corpus_memory(token_count: int) -> None:
    byte_count = token_count * TRAINING_BYTES_PER_TOKEN
    advice = "train on a part of the corpus, or train an HMM"
    _check_memory(byte_count, f"training on {token_count:,} tokens needs", advice)


def check_weights_memory(token_count: int, row_count: int, row_width: int) -> None:
    byte_count = token_count * TRAINING_BYTES_PER_TOKEN
    byte_count += row_count * (TRAINING_BYTES_PER_FEATURE + row_width * TRAINING_BYTES_PER_WEIGHT)
    advice = f"raise {format_parameter('min_count')}, or train an HMM or a small neural tagger"
    _check_memory(byte_count, f"training {row_count:,} × {row_width:,} weights needs", advice)


def _check_memory(byte_count: int, subject: str, advice: str) -> None:
    if byte_count > (memory_limit := get_memory_limit()):
        raise LimitError(
            f"{subject} about {byte_count >> 20:,} MB, and memory is limited to "
            f"{memory_limit / 2**20:,.0f} MB; {advice}"
        )
