"""Formatting of states, words and parameter values."""

from collections.abc import Sequence
from math import isclose

from tagtrellis.features.unknown_words import WordClass
from tagtrellis.tokens import Token, get_word
from tagtrellis.transitions import State
from tagtrellis_tui.drawing.styled_text import truncate_text


def format_state(state: State) -> str:
    """Return the name of `state`. The name of a trigram state contains both of its labels."""
    if isinstance(state, tuple) and not isinstance(state, WordClass):
        return " ".join(map(format_state, state))
    return str(state).lower() if isinstance(state, sentinel) else str(state)


def format_tokens(tokens: Sequence[Token]) -> str:
    """Return `tokens` as a typed sentence, in which / joins a word and its feature columns."""
    return " ".join(
        "/".join(map(str, token)) if isinstance(token, tuple | list) else get_word(token)
        for token in tokens
    )


def quote_word(word: str) -> str:
    return f"“{truncate_text(word, 30)}”"


def format_number(value: float) -> str:
    """Format `value` exactly if it has at most 6 significant digits, and otherwise with 4."""
    digit_count = 6 if isclose(float(f"{value:.6g}"), value) else 4
    return f"{value:z.{digit_count}g}"
