"""Lines of text with semantic styles. The theme maps each style to colours and attributes."""

from collections.abc import Iterable
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from tagtrellis_tui.text import escape_control_characters


class Style(IntEnum):
    PLAIN = auto()
    STRONG = auto()
    MUTED = auto()
    FAINT = auto()
    LABEL = auto()
    PATH = auto()
    ACCENT = auto()
    CURSOR = auto()
    ERROR = auto()
    PRUNED = auto()
    ENTITY = auto()
    HIGHLIGHT = auto()
    CHANGED = auto()
    HEAT_1 = auto()
    HEAT_2 = auto()
    HEAT_3 = auto()
    HEAT_4 = auto()


HEAT_STYLES = (Style.HEAT_1, Style.HEAT_2, Style.HEAT_3, Style.HEAT_4)


class TextRun(NamedTuple):
    """A string with a single style."""

    text: str
    style: Style = Style.PLAIN


type Line = list[TextRun]


def build_line(*parts: str | TextRun) -> Line:
    """Return a line made of `parts`, with control characters escaped."""
    runs = (TextRun(part) if isinstance(part, str) else part for part in parts)
    return [TextRun(escape_control_characters(text), style) for text, style in runs]


def make_strong(text: str) -> TextRun:
    return TextRun(text, Style.STRONG)


def make_muted(text: str) -> TextRun:
    return TextRun(text, Style.MUTED)


@lru_cache(maxsize=4096)  # consecutive frames have mostly the same text
def truncate_text(text: str, width: int) -> str:
    """Return `text` escaped, and truncated with an ellipsis to `width` terminal cells."""
    text = escape_control_characters(text)
    return text if cell_len(text) <= width else set_cell_size(text, max(width - 1, 0)) + "…"


@lru_cache(maxsize=1024)
def make_padding(space_count: int, style: Style = Style.PLAIN) -> TextRun:
    return TextRun(" " * space_count, style)


def measure_line(line: Iterable[TextRun]) -> int:
    """Return the width of `line` in terminal cells."""
    return cell_len(to_plain_text(line))


def to_plain_text(line: Iterable[TextRun]) -> str:
    return "".join(run.text for run in line)
