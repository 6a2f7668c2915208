"""The exceptions. Each message is one line that names the cause."""

from collections.abc import Callable
from contextvars import ContextVar


def _format_keyword_argument(name: str, value: object) -> str:
    return f"{name}={'...' if value is None else repr(value)}"


parameter_formatter: ContextVar[Callable[[str, object], str]] = ContextVar(
    "parameter_formatter", default=_format_keyword_argument
)
"""Formats a parameter for a message. The command line sets one that formats it as an option."""


def format_parameter(name: str, value: object = None) -> str:
    """Format the parameter `name` for a message, with a suggested `value` unless it is None.

    >>> format_parameter("word_column", 2), format_parameter("encoding")
    ('word_column=2', 'encoding=...')
    """
    return parameter_formatter.get()(name, value)


class InputError(ValueError):
    """A file, table or parameter is invalid."""


class InputTypeError(InputError, TypeError):
    """A Python value of the wrong type, such as a number where a word is needed."""


class LimitError(InputError):
    """An input exceeds one of the limits in `tagtrellis.validation`."""


class NoPathError(InputError):
    """Every path through a trellis is impossible.

    `position` is the first word that no path reaches, or the length of the sentence if paths
    reach the last word and none may stop there.
    """

    def __init__(self, message: str, position: int = 0) -> None:
        super().__init__(message)
        self.position = position
