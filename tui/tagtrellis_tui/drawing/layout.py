"""Selecting the part of a grid that fits the viewport, and positioning its cells."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from rich.cells import cell_len

from tagtrellis_tui.drawing.grid import ROUTE_GAP, CellPosition, Grid, Key
from tagtrellis_tui.drawing.styled_text import truncate_text

MAX_COLUMN_NAME_WIDTH = 20
MAX_EXTRA_WIDTH, MAX_PITCH = 30, 8


class Layout(NamedTuple):
    margin: int  # the width of the row names
    widths: dict[int, int]  # maps each visible column to its width
    gap: int
    rows: Sequence[Key]
    pitch: int  # lines for each row
    top_offset: int  # lines above the first row
    indent: int = 0  # the left padding that centres a small grid

    def find_cell(self, x: int, y: int) -> CellPosition | None:
        """Return the cell at the character offset (`x`, `y`), or None if there is none."""
        row = (y - self.top_offset + (self.pitch - 1) // 2) // self.pitch
        x -= self.indent
        right_edge = self.margin - (self.gap + 1) // 2
        for column, width in self.widths.items():
            right_edge += width + self.gap
            if self.margin <= x < right_edge and 0 <= row < len(self.rows):
                return CellPosition(column, self.rows[row])
        return None


def measure_grid_height(grid: Grid, pitch: int = 1) -> int:
    """Return the number of lines that all of `grid` needs with `pitch` lines for each row."""
    return 1 + len(grid.captions) + len(grid.rows) * (1 if grid.bar_heights else pitch)


def measure_grid_width(grid: Grid, max_width: int = 200) -> int:
    """Return the number of characters that `grid` needs, or at least about `max_width`."""
    widths = _fit_columns(grid, range(len(grid.columns)), max_width)
    return _measure_margin(grid, max_width) + sum(widths.values()) + grid.gap * (len(widths) - 1)


def compute_layout(
    grid: Grid,
    width: int,
    height: int,
    previous_layout: Layout | None = None,
    shows_all_rows: bool = False,
) -> Layout:
    """Return a layout of `grid` within `width` and `height` that contains the cursor and scrolls
    minimally from `previous_layout`.
    """
    margin = _measure_margin(grid, width)
    widths = _scroll_columns(
        grid, next(iter(previous_layout.widths), 0) if previous_layout else 0, width - margin
    )
    gap = grid.gap
    unused_width = max(width - margin - sum(widths.values()) - gap * (len(widths) - 1), 0)
    extra_width = (
        min(unused_width // len(widths), MAX_EXTRA_WIDTH) if len(widths) == len(grid.columns) else 0
    )
    if gap >= ROUTE_GAP:
        gap += extra_width
    else:  # there are no paths, so the cells take the unused width
        widths = {column: column_width + extra_width for column, column_width in widths.items()}
    used_width = margin + sum(widths.values()) + gap * (len(widths) - 1)
    indent = (width - used_width) // 2 if extra_width == MAX_EXTRA_WIDTH else 0
    pitches = range(1, 2 if grid.bar_heights else MAX_PITCH + 1)
    pitch = max(
        (
            candidate_pitch
            for candidate_pitch in pitches
            if measure_grid_height(grid, candidate_pitch) <= height
        ),
        default=1,
    )
    top_offset = len(grid.captions) + 1 + pitch // 2
    max_row_count = max(height - top_offset, 1)
    if len(grid.rows) <= max_row_count:
        rows = list(grid.rows)
    elif grid.rank_rows and not shows_all_rows:
        rows = _select_top_rows(grid, list(widths), map(grid.rank_rows, widths), max_row_count)
    else:
        rows = _scroll_rows(
            grid,
            previous_layout.rows[0] if previous_layout and previous_layout.rows else None,
            max_row_count,
        )
    return Layout(margin, widths, gap, rows, pitch, top_offset, indent)


def iter_pages(grid: Grid, width: int) -> Iterator[Layout]:
    """Yield layouts of at most `width` characters that together cover all of `grid`."""
    margin, first_column = _measure_margin(grid, width), 0
    while first_column < len(grid.columns):
        widths = _fit_columns(grid, range(first_column, len(grid.columns)), width - margin)
        yield Layout(margin, widths, grid.gap, list(grid.rows), 1, 1 + len(grid.captions))
        first_column += len(widths)


def _measure_margin(grid: Grid, width: int) -> int:
    """Return the part of `width` to reserve for the row names of `grid`."""
    names = chain(grid.rows.values(), (caption.name for caption in grid.captions))
    name_width = max(
        (cell_len(truncate_text(name, grid.max_row_name_width)) for name in names), default=0
    )
    return min(name_width + 1, max(width * grid.max_row_name_width // 60, 2))


def _fit_columns(grid: Grid, columns: Iterable[int], available_width: int) -> dict[int, int]:
    """Return the widths of the leading `columns` that fit in `available_width`, at least one."""
    widths: dict[int, int] = {}
    for column in columns:
        names = [
            grid.columns[column],
            *(caption.get_text(column).text for caption in grid.captions),
        ]
        width = max(
            grid.cell_width + 2, *(cell_len(truncate_text(n, MAX_COLUMN_NAME_WIDTH)) for n in names)
        )
        if widths and width > available_width:
            break
        widths[column] = max(min(width, available_width), 3)
        available_width -= width + grid.gap
    return widths


def _scroll_columns(grid: Grid, first_column: int, available_width: int) -> dict[int, int]:
    """Return the visible columns' widths, scrolled from `first_column` to include the cursor."""
    column_count = len(grid.columns)
    first_column = min(
        first_column,
        *_fit_columns(grid, reversed(range(column_count)), available_width),
        column_count,
    )
    widths = _fit_columns(grid, range(first_column, column_count), available_width)
    if grid.cursor is None:
        return widths
    column = grid.cursor.column
    if column in widths and (column == 0 or column - 1 in widths or len(widths) == 1):
        return widths
    if (
        column <= first_column
    ):  # moving left: also show the column that the cursor's cell depends on
        widths = _fit_columns(grid, range(max(column - 1, 0), column_count), available_width)
        if column in widths:
            return widths
    preceding_widths = _fit_columns(grid, reversed(range(column + 1)), available_width)
    return _fit_columns(grid, range(min(preceding_widths), column_count), available_width)


def _select_top_rows(
    grid: Grid, columns: Sequence[int], rankings: Iterable[Iterable[Key]], max_row_count: int
) -> list[Key]:
    """Return at most `max_row_count` rows of `grid`: the cursor row, then the path rows in
    `columns`, then rows in the order of `rankings`.
    """
    cursor = grid.cursor or CellPosition(0)
    columns_by_distance = sorted(columns, key=lambda column: abs(column - cursor.column))
    path_rows = (
        drawn_path.get_row(column)
        for drawn_path in grid.drawn_paths
        for column in columns_by_distance
    )
    candidate_rows = chain(
        [cursor.row], path_rows, chain.from_iterable(zip_longest(*rankings)), grid.rows
    )
    selected_rows = set(
        islice(dict.fromkeys(row for row in candidate_rows if row in grid.rows), max_row_count)
    )
    return [row for row in grid.rows if row in selected_rows]


def _scroll_rows(grid: Grid, top_row: Key, max_row_count: int) -> list[Key]:
    """Return `max_row_count` consecutive rows of `grid`, scrolled from `top_row` to include the
    cursor.
    """
    rows = list(grid.rows)
    top_index = rows.index(top_row) if top_row in grid.rows else 0
    if grid.cursor and grid.cursor.row in grid.rows:
        cursor_index = rows.index(grid.cursor.row)
        top_index = min(max(top_index, cursor_index - max_row_count + 1), cursor_index)
    top_index = min(top_index, len(rows) - max_row_count)
    return rows[top_index : top_index + max_row_count]
