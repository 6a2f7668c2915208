"""Word shapes: the categories of a word's characters, in any script.

>>> [compute_shape(word) for word in ["McCain", "3.14", "e-mail", "東京", "Été"]]
['XxXx', 'd.d', 'x-x', 'a', 'Xx']
>>> [compute_coarse_shape(word) for word in ["McCain", "3.14", "e-mail", "NASA", "?!"]]
['Xx', 'd.', 'x-', 'X', '.']
"""

from functools import lru_cache
from itertools import groupby
from unicodedata import category


def compute_shape(word: str) -> str:
    """Map each run in `word` to X (upper case), x (lower case), a (caseless) or d (digits)."""
    return _merge_runs("".join(map(_classify_character, word)))


def compute_coarse_shape(word: str) -> str:
    """Return the set of character categories in `word`, with X only if it starts with a capital."""
    return _coarsen_shape(compute_shape(word))


@lru_cache(maxsize=10_000)
def _classify_character(character: str) -> str:
    unicode_category = category(character)
    case_symbols = {"Lu": "X", "Lt": "X", "Ll": "x"}
    return case_symbols.get(unicode_category) or {"L": "a", "N": "d", "M": ""}.get(
        unicode_category[0], character
    )


@lru_cache(maxsize=10_000)
def _merge_runs(categories: str) -> str:
    return "".join(symbol for symbol, _ in groupby(categories))


@lru_cache(maxsize=10_000)
def _coarsen_shape(shape: str) -> str:
    categories = {symbol if symbol in "Xxad-" else "." for symbol in shape}
    if "x" in categories and not shape.startswith("X"):
        categories.discard("X")
    return "".join(symbol for symbol in "Xxad-." if symbol in categories) or "."
