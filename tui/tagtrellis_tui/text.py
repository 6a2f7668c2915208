"""Escaping of user text, so that a terminal cannot interpret it as control sequences."""

import re

EXPORT_MARKER = "Exported by tagtrellis"  # marks a file that a later export may overwrite

_CONTROL_CHARACTER_PATTERN = re.compile(
    r"[\x00-\x1f\x7f-\x9f"  # control characters, including ESC
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # bidirectional formatting characters
    r"\u2028\u2029"  # line and paragraph separators
    r"\ud800-\udfff\ufffe\uffff]"  # lone surrogates, and non-characters that XML forbids
)


def escape_control_characters(text: str) -> str:
    """Return `text` with each control character replaced by its Python escape sequence."""
    return _CONTROL_CHARACTER_PATTERN.sub(lambda match: ascii(match[0])[1:-1], text)
