"""Rendering all backpointers of a grid, as lines of braille dots or as a name in each cell."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from rich.cells import cell_len

from tagtrellis_tui.drawing.grid import Cell, Grid, Key
from tagtrellis_tui.drawing.layout import Layout
from tagtrellis_tui.drawing.styled_text import Style, TextRun

MAX_ROW_COUNT = 8  # with more rows the lines overlap too much to read
POINTER_GAP = 5
BRAILLE_DOTS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))  # bit masks, indexed by x and y

type PointerMarks = dict[
    tuple[int, int], dict[int, TextRun]
]  # keyed by (left column, y), then by x


def add_pointers(grid: Grid, uses_lines: bool = True) -> Grid:
    """Return `grid` with visible backpointers: lines if `uses_lines` and it has at most
    MAX_ROW_COUNT rows, and otherwise row names.
    """
    if not grid.has_pointers:
        return grid
    if uses_lines and len(grid.rows) <= MAX_ROW_COUNT:
        return replace(grid, draws_pointers=True, gap=max(grid.gap, POINTER_GAP))

    def get_cell(i: int, row: Key) -> Cell:
        base_cell = grid.get_cell(i, row)
        return (
            base_cell._replace(text=f"{base_cell.text}←{base_cell.pointer}")
            if i and base_cell.pointer
            else base_cell
        )

    name_width = max(map(cell_len, grid.rows.values()), default=0)
    return replace(grid, get_cell=get_cell, cell_width=grid.cell_width + 1 + min(name_width, 20))


def render_pointers(grid: Grid, layout: Layout, row_offsets: Mapping[Key, int]) -> PointerMarks:
    """Return the braille characters of the backpointers of `grid` within `layout`. A backpointer on
    a highlighted path is 3 dots thick.
    """
    rows_by_name = {name: row for row, name in grid.rows.items()}
    marks: PointerMarks = defaultdict(dict)
    for column, next_column in pairwise(layout.widths):
        dot_masks: dict[tuple[int, int], int] = defaultdict(int)
        styles: dict[tuple[int, int], Style] = {}
        for row in layout.rows:
            if (source_row := rows_by_name.get(grid.get_cell(next_column, row).pointer)) is None:
                continue
            drawn_paths = (
                candidate
                for candidate in grid.drawn_paths
                if (candidate.get_row(column), candidate.get_row(next_column)) == (source_row, row)
            )
            style = next(
                (
                    drawn_path.style
                    for drawn_path in drawn_paths
                    if drawn_path.style is not Style.MUTED
                ),
                None,
            )
            if style or 0 not in marks[column, row_offsets[source_row]]:
                marks[column, row_offsets[source_row]][0] = TextRun(
                    "◀" if style else "◂", style or Style.LABEL
                )
            for y_offset in (0, 1, 2) if style else (1,):
                endpoints = 4 * row_offsets[source_row] + y_offset, 4 * row_offsets[row] + y_offset
                for x, y in _rasterize_line(2, endpoints[0], 2 * layout.gap - 1, endpoints[1]):
                    dot_masks[x // 2, y // 4] |= BRAILLE_DOTS[x % 2][y % 4]
                    if style:
                        styles[x // 2, y // 4] = style
        for (x, y), dot_mask in dot_masks.items():
            marks[column, y][x] = TextRun(chr(0x2800 + dot_mask), styles.get((x, y), Style.LABEL))
    return marks


def _rasterize_line(x1: int, y1: int, x2: int, y2: int) -> list[tuple[int, int]]:
    """Return the integer points of the segment from (`x1`, `y1`) to (`x2`, `y2`)."""
    step_count = max(abs(x2 - x1), abs(y2 - y1), 1)
    fractions = (n / step_count for n in range(step_count + 1))
    return [(round(x1 + (x2 - x1) * t), round(y1 + (y2 - y1) * t)) for t in fractions]
