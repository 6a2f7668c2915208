"""The blocks of an explanation: wrapped paragraphs, and tables side by side where they fit."""

from collections.abc import Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from rich.cells import cell_len

from tagtrellis_tui.drawing.rich_text import wrap_line
from tagtrellis_tui.drawing.styled_text import (
    Line,
    Style,
    TextRun,
    make_padding,
    measure_line,
    truncate_text,
)
from tagtrellis_tui.text import escape_control_characters

COLUMN_GAP, TABLE_GAP = 2, 3
MIN_TEXT_WIDTH = 8  # the minimum width of a truncated column
MIN_SHARED_TEXT_WIDTH = 24  # the same, if it is truncated to fit beside another table


class Row(NamedTuple):
    cells: Sequence[str]
    style: Style = Style.PLAIN


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Row]
    alignments: str  # "<" or ">" for each column


type Block = Line | Table


def render_blocks(blocks: Sequence[Block], width: int, is_spaced: bool = False) -> list[Line]:
    """Return the lines of `blocks` at `width`. `is_spaced` adds a blank line between text and
    tables.
    """
    lines: list[Line] = []
    for _, block_group in groupby(blocks, key=type):
        if is_spaced and lines:
            lines.append([])
        group = list(block_group)
        lines += _layout_tables([block for block in group if isinstance(block, Table)], width)
        for block in group:
            if isinstance(block, list):
                lines += wrap_line(block, width)
    return lines


def measure_table_width(table: Table) -> int:
    """Return the approximate width of `table`, from its header and its first rows."""
    columns = zip(table.header, *(row.cells for row in table.rows[:8]), strict=True)
    return _measure_table([max(map(len, column)) for column in columns])


def _layout_tables(tables: Sequence[Table], width: int) -> list[Line]:
    """Return the lines of `tables`, with consecutive tables side by side if they fit in `width`."""
    lines: list[Line] = []
    current_lines: list[Line] = []  # the tables that are side by side so far
    for table in tables:
        offset = measure_line(current_lines[0]) + TABLE_GAP if current_lines else 0
        widths = _compute_column_widths(table, width)
        if current_lines and offset + _measure_table(widths) > width:
            narrow_widths = _compute_column_widths(table, width - offset)
            is_legible = all(
                narrow_width >= min(full_width, MIN_SHARED_TEXT_WIDTH)
                for full_width, narrow_width in zip(widths, narrow_widths, strict=True)
            )
            if is_legible and offset + _measure_table(narrow_widths) <= width:
                widths = narrow_widths
            else:
                lines += [*current_lines, []]
                current_lines, offset = [], 0
        rows = [Row(table.header, Style.MUTED), *table.rows]
        table_lines = [_render_row(row, widths, table.alignments) for row in rows]
        current_lines = [
            [*left_line, make_padding(offset - measure_line(left_line)), *right_line]
            for left_line, right_line in zip_longest(
                current_lines, table_lines, fillvalue=list[TextRun]()
            )
        ]
    return lines + current_lines


def _compute_column_widths(table: Table, max_width: int) -> list[int]:
    """Return the column widths of `table`. Only text columns shrink to fit `max_width`."""
    columns = zip(table.header, *(row.cells for row in table.rows), strict=True)
    widths = [
        min(max(map(cell_len, map(escape_control_characters, column))), max_width)
        for column in columns
    ]
    text_column_indices = [
        index for index, alignment in enumerate(table.alignments) if alignment == "<"
    ]
    while text_column_indices and _measure_table(widths) > max_width:
        widest_index = max(text_column_indices, key=widths.__getitem__)
        if widths[widest_index] <= MIN_TEXT_WIDTH:
            break
        widths[widest_index] -= 1
    return widths


def _measure_table(column_widths: Sequence[int]) -> int:
    return sum(column_widths) + COLUMN_GAP * (len(column_widths) - 1)


def _render_row(row: Row, widths: Sequence[int], alignments: str) -> Line:
    cells = []
    for cell, width, alignment in zip(row.cells, widths, alignments, strict=True):
        text = truncate_text(cell, width)
        padding = " " * (width - cell_len(text))
        cells.append(text + padding if alignment == "<" else padding + text)
    return [TextRun((" " * COLUMN_GAP).join(cells), row.style)]
