"""Features of tokens that have further columns, such as a part of speech.

A token is then a tuple: its word, followed by its feature columns. The features are templates in
the notation of CRF++. The macro %x[row,column] reads the token `row` positions away, where column 0
is the word. A template with its macros expanded is the name of a feature, whose value is 1.

>>> features = ColumnFeatures(("U05:%x[-1,1]/%x[0,0]",))
>>> features([("the", "DT"), ("owl", "NN")], 1), features([("the", "DT")], 0)
({'U05:DT/owl': 1.0}, {'U05:_B-1/the': 1.0})
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tagtrellis.errors import InputError
from tagtrellis.features.window import WindowFeatures
from tagtrellis.tokens import Token, get_column, get_word

MACRO_PATTERN = re.compile(r"%x\[\s*([+-]?\d{1,6})\s*,\s*(\d{1,3})\s*\]")
# The default templates of a feature column: its n-grams within two positions, and the offsets of a
# word and of the column's value that are paired.
NGRAM_OFFSETS = [range(start, start + n) for n in (1, 2, 3) for start in range(-2, 4 - n)]
PAIR_OFFSETS = [(0, -1), (0, 0), (0, 1), (-1, 0), (1, 0)]


@dataclass(frozen=True)
class ColumnFeatures:
    """A feature function: `templates`, and the default features of the words if `window` is set."""

    templates: tuple[str, ...]
    window: WindowFeatures | None = None

    def __call__(self, tokens: Sequence[Token], i: int) -> Mapping[str, float]:
        features = {expand_template(template, tokens, i): 1.0 for template in self.templates}
        if self.window is None:
            return features
        start = max(i - 2, 0)
        words = list(map(get_word, tokens[start : i + 3]))
        return dict(self.window(words, i - start).items()) | features


@dataclass(frozen=True)
class ColumnEdgeFeatures:
    """An edge feature function that pairs each of `templates` with the previous label."""

    templates: tuple[str, ...]

    def __call__(self, tokens: Sequence[Token], i: int, previous: str | None) -> dict[str, float]:
        templates = self.templates if previous is not None else ()
        return {
            f"{expand_template(template, tokens, i)} after {previous}": 1.0
            for template in templates
        }


def expand_template(template: str, tokens: Sequence[Token], i: int) -> str:
    """Return `template` at position `i`. A position outside `tokens` reads as _B-1, _B+1, ..."""
    name, macros = split_template(template)
    for offset, column, following_text in macros:
        j = i + offset
        if 0 <= j < len(tokens):
            value = get_column(tokens[j], column)
        else:
            value = f"_B{j if j < 0 else j - len(tokens) + 1:+}"
        name += value + following_text
    return name


@lru_cache(maxsize=4096)
def split_template(template: str) -> tuple[str, list[tuple[int, int, str]]]:
    """Return the text before the first macro, and each macro's row, column and following text."""
    prefix, *parts = MACRO_PATTERN.split(template)
    macros = zip(map(int, parts[::3]), map(int, parts[1::3]), parts[2::3], strict=True)
    return prefix, list(macros)


def count_template_columns(templates: Sequence[str]) -> int:
    """Return the number of feature columns that `templates` need."""
    macros = (macro for template in templates for macro in split_template(template)[1])
    return max((column for _, column, _ in macros), default=0)


def build_default_features(
    column_names: Sequence[str], clusters: Mapping[str, str], tag_dictionary: Mapping[str, str]
) -> ColumnFeatures:
    """Return the default features of the words, with the default templates of `column_names`.

    >>> build_default_features(["pos"], {}, {}).templates[6]
    'pos[-1],pos[0]=%x[-1,1] %x[0,1]'
    """
    names = ["word", *(f"column {name}" if name.isdecimal() else name for name in column_names)]
    templates = []
    for column in range(1, len(names)):
        ngrams = [[(offset, column) for offset in offsets] for offsets in NGRAM_OFFSETS]
        pairs = [[(word_offset, 0), (offset, column)] for word_offset, offset in PAIR_OFFSETS]
        for cells in ngrams + pairs:
            name = ",".join(f"{names[column]}[{offset}]" for offset, column in cells)
            macros = " ".join(f"%x[{offset},{column}]" for offset, column in cells)
            templates.append(f"{name}={macros}")
    return ColumnFeatures(tuple(templates), WindowFeatures(tag_dictionary, clusters))


def parse_template(text: str) -> dict[str, Any]:
    """Return the trainers' `features` and `edge_features` for the CRF++ template file `text`, and
    as `feature_columns` the columns from 2 that it reads.
    """
    templates: dict[str, list[str]] = {"U": [], "B": []}
    for line_number, line in enumerate(map(str.strip, text.removeprefix("\ufeff").splitlines()), 1):
        if not line or line.startswith("#"):
            continue
        if line[0].upper() not in templates or "%" in MACRO_PATTERN.sub("", line):
            raise InputError(
                f"line {line_number} must start with U or B, and write each macro as "
                f"%x[row,column], got {line!r:.60}"
            )
        templates[line[0].upper()].append(line)
    if not templates["B"]:
        raise InputError("the template must have a B line, because every model has transitions")
    edge_templates = tuple(filter(MACRO_PATTERN.search, templates["B"]))
    if not templates["U"] and not edge_templates:
        raise InputError("the template must have a line such as U00:%x[0,0], got only B")
    column_count = count_template_columns([*templates["U"], *edge_templates])
    return {
        "features": ColumnFeatures(tuple(templates["U"])),
        "edge_features": ColumnEdgeFeatures(edge_templates) if edge_templates else None,
        "feature_columns": [str(n + 2) for n in range(column_count)],
    }
