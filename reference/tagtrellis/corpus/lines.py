"""Reading lines from a path, a pipe or an open file. The path `-` is standard input."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import compress, count
from typing import IO, Any

from tagtrellis.errors import InputError, InputTypeError, format_parameter
from tagtrellis.files import FilePath, is_gzipped, is_regular_file

type InputFile = FilePath | IO[Any]

STANDARD_INPUT = "-"
BYTE_ORDER_MARK = "\ufeff"  # any line of concatenated files may start with it; `tag` preserves it
WHITESPACE = " \t\r\n"  # a no-break space or a Unicode line separator is part of a word


@contextmanager
def open_lines(file: InputFile, encoding: str) -> Iterator[tuple[Iterator[str], int | None]]:
    """Yield the lines of `file` and, for a pipe, the count of lines readable without blocking."""
    with ExitStack() as stack:
        stream: Any = file
        if file == STANDARD_INPUT:
            if sys.stdin is None:
                raise InputError("the stream is closed; pass a file name instead")
            stream = sys.stdin.buffer
        elif isinstance(file, str | os.PathLike):
            stream = stack.enter_context((gzip.open if is_gzipped(file) else open)(file, "rb"))
        elif not hasattr(file, "read"):
            raise InputTypeError(f"path must be a path or an open file, got {file!r:.60}")
        lines = stream
        if not isinstance(stream.read(0), str):
            lines = io.TextIOWrapper(stream, get_codec(encoding), newline="\n")  # a lone CR is data
            stack.callback(lines.detach)  # keeps the caller's stream open
        is_pipe = isinstance(stream, io.BufferedReader) and not is_regular_file(stream.fileno())
        encoding = getattr(stream, "encoding", None) or encoding
        stack.enter_context(_translate_errors(encoding, line_numbers := count(1)))
        yield compress(lines, line_numbers), stream.peek().count(b"\n") if is_pipe else None


def strip_line(line: str) -> str:
    """Return `line` without its ending and byte order mark."""
    return line.rstrip("\r\n").removeprefix(BYTE_ORDER_MARK)


def get_line_ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def get_file_name(file: InputFile) -> str:
    if isinstance(file, str | os.PathLike):
        return "standard input" if file == STANDARD_INPUT else os.fspath(file)
    return str(getattr(file, "name", None) or "the input")


def get_codec(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except LookupError, ValueError:
        raise InputError(
            f"encoding must be a text encoding such as utf-8, got {encoding!r}"
        ) from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


@contextmanager
def _translate_errors(encoding: str, line_numbers: Iterator[int]) -> Iterator[None]:
    """Convert decoding errors to InputError. `line_numbers` yields the next line's number."""
    try:
        yield
    except UnicodeError as error:
        line_number = next(line_numbers)
        if isinstance(error, UnicodeDecodeError):
            line_number += error.object[: error.start].count(b"\n")
        raise InputError(
            f"line {line_number} is not {encoding.upper()} text; specify the encoding, as in "
            f"{format_parameter('encoding', 'latin-1')} or utf-16 (gzip requires a .gz name)"
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(
            f"the name ends in .gz, but the file is corrupt or not gzipped ({error})"
        ) from None
