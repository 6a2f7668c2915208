"""Isolating right-to-left names, so that a browser does not swap the two names of p(a | b)."""

import re
from collections.abc import Iterable

_RIGHT_TO_LEFT_LETTERS = (
    r"\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
)
_WORD_PATTERN = rf"[{_RIGHT_TO_LEFT_LETTERS}][{_RIGHT_TO_LEFT_LETTERS}\u200c\u200d\w]*"


def isolate_names(text: str, names: Iterable[str] = ()) -> str:
    """Return `text` with Unicode isolates around each right-to-left word, or around a whole one of
    `names` that starts with such a word. `text` may be HTML or JSON.
    """
    phrases = [name for name in names if re.fullmatch(rf"{_WORD_PATTERN}(?:[ -]\w+)+", name)]
    patterns = [*map(re.escape, sorted(phrases, key=len, reverse=True)), _WORD_PATTERN]
    return re.sub("|".join(patterns), "\u2068\\g<0>\u2069", text)
