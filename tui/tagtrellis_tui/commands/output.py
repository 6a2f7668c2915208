"""Command output: tables and progress bars on a terminal, and plain text otherwise."""

import codecs
import gzip
import json
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any, NamedTuple

lazy import rich.table
lazy from rich import box
lazy from rich.cells import cell_len
lazy from rich.console import Console
lazy from rich.progress import Progress, TimeElapsedColumn
lazy from rich.text import Text

from tagtrellis.corpus.lines import get_codec
from tagtrellis.files import is_gzipped, open_atomic
from tagtrellis_tui.text import escape_control_characters

type TextWriter = Callable[[str], object]


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_column_count: int = 1  # the remaining columns are numeric and right-aligned


def print_message(message: str) -> None:
    print(escape_control_characters(message), file=sys.stderr, flush=True)


def format_json_line(value: Any) -> str:
    """Return `value` as one line of strict JSON, with non-ASCII characters escaped."""
    return json.dumps(value, allow_nan=False) + "\n"


def encode_json_number(number: float) -> float | str:
    """Return `number`, or the string "Infinity" or "-Infinity", because JSON has no infinity."""
    return number if math.isfinite(number) else json.dumps(number)


@contextmanager
def open_output(path: str | None, encoding: str = "utf-8") -> Iterator[TextWriter]:
    """Yield a function that writes to `path` atomically, or to standard output if it is None.

    The function writes bytes, so that the platform does not translate line endings.
    """
    if path is None and sys.stdout.isatty():
        yield _write_to_terminal
        return
    with ExitStack() as stack:
        file: Any = sys.stdout.buffer if path is None else stack.enter_context(open_atomic(path))
        if path is not None and is_gzipped(path):
            file = stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
        encode_text = codecs.getincrementalencoder(get_codec(encoding))("backslashreplace").encode

        def write_text(text: str) -> None:
            file.write(encode_text(text))
            if path is None:
                file.flush()

        yield write_text


def print_tables(*tables: Table) -> None:
    """Print the non-empty `tables`: formatted on a terminal, and tab-separated otherwise."""
    for index, table in enumerate(table for table in tables if table.rows):
        if index:
            print()
        if sys.stdout.isatty():
            _draw_table(table)
        else:
            title = [[table.title]] if table.title else []
            for row in [*title, table.header, *table.rows]:
                if row:
                    print("\t".join(map(escape_control_characters, row)))
    sys.stdout.flush()


@contextmanager
def show_progress(
    description: str, total_count: int | None = None
) -> Iterator[Callable[[float], object]]:
    """Yield a function that sets the completed count, out of `total_count`, of a progress bar. The
    bar is shown only if standard error is a terminal.
    """
    if not sys.stderr.isatty():
        yield lambda completed_count: None
        return
    columns = *Progress.get_default_columns()[:3], TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress_bar:
        task_id = progress_bar.add_task(description, total=total_count)
        yield lambda completed_count: progress_bar.update(task_id, completed=completed_count)


def _write_to_terminal(text: str) -> None:
    lines = text.replace("\r\n", "\n").split("\n")
    sys.stdout.write(
        "\n".join("\t".join(map(escape_control_characters, line.split("\t"))) for line in lines)
    )
    sys.stdout.flush()


def draw_sentence(words: Sequence[str], labels: Sequence[str]) -> None:
    """Print `words` with `labels` beneath them, wrapped to the terminal width."""
    console = Console()
    lines = [(Text(), Text(style="cyan"))]
    for pair in zip(
        map(escape_control_characters, words), map(escape_control_characters, labels), strict=True
    ):
        width = max(map(cell_len, pair))
        if lines[-1][0] and lines[-1][0].cell_len + width > console.width:
            lines.append((Text(), Text(style="cyan")))
        for line, cell in zip(lines[-1], pair, strict=True):
            line.append(cell + " " * (width - cell_len(cell) + 2))
    for line in chain.from_iterable(lines):
        line.rstrip()
        console.print(line, soft_wrap=True)
    console.print()


def _draw_table(table: Table) -> None:
    rich_table = rich.table.Table(
        box=box.SIMPLE_HEAD, show_edge=False, show_header=bool(table.header)
    )
    for i, name in enumerate(table.header or [""] * len(table.rows[0])):
        rich_table.add_column(
            Text(escape_control_characters(name)),
            justify="left" if i < table.text_column_count else "right",
            style="cyan" if i == 0 else "",
            overflow="fold",
        )
    for row in table.rows:
        rich_table.add_row(*(Text(escape_control_characters(cell)) for cell in row))
    console = Console()
    if table.title:
        console.print(Text(escape_control_characters(table.title), style="bold"))
    console.print(rich_table)
