"""Rendering a grid as lines of text, with its paths in box-drawing characters."""

from collections import defaultdict
from itertools import pairwise

from rich.cells import cell_len

from tagtrellis_tui.drawing.grid import CellPosition, Grid, Key
from tagtrellis_tui.drawing.layout import Layout
from tagtrellis_tui.drawing.pointers import PointerMarks, render_pointers
from tagtrellis_tui.drawing.styled_text import (
    HEAT_STYLES,
    Line,
    Style,
    TextRun,
    make_padding,
    truncate_text,
)

# An index into JUNCTION_CHARACTERS has a base-3 digit for the segment in each direction:
# absent (0), light (1) or heavy (2).
LEFT, RIGHT, DOWN, UP = 1, 3, 9, 27
JUNCTION_CHARACTERS = (
    " ╴╸╶─╾╺╼━╷╮┑╭┬┭┍┮┯╻┒┓┎┰┱┏┲┳╵╯┙╰┴┵┕┶┷│┤┥├┼┽┝┾┿╽┧┪┟╁╅┢╆╈╹┚┛┖┸┹┗┺┻╿┦┩┞╀╃┡╄╇┃┨┫┠╂╉┣╊╋"
)

type JunctionStyles = dict[int, Style]
type GapJunctions = dict[
    tuple[int, int], dict[int, JunctionStyles]
]  # keyed by (left column, y), then by x


def render_grid(grid: Grid, layout: Layout) -> list[Line]:
    """Return the lines of the part of `grid` that `layout` selects."""
    row_offsets = _compute_row_offsets(grid, layout) if layout.rows else {}
    gap_junctions = _route_edges(grid, layout, row_offsets)
    pointer_marks = render_pointers(grid, layout, row_offsets) if grid.draws_pointers else {}
    lines = [_render_header(grid, layout)]
    for caption in grid.captions:
        line = _render_row_name(TextRun(caption.name, Style.MUTED), layout)
        for column, width in layout.widths.items():
            line += [*_center_text(caption.get_text(column), width), make_padding(layout.gap)]
        lines.append(line)
    lines += [[] for _ in range(layout.top_offset - len(lines))]
    for y in range(len(layout.rows) * layout.pitch - layout.pitch + 1):
        row = None if y % layout.pitch else layout.rows[y // layout.pitch]
        lines.append(_render_line(grid, layout, gap_junctions, pointer_marks, y, row))
    return [[make_padding(layout.indent), *line] for line in lines] if layout.indent else lines


def _render_header(grid: Grid, layout: Layout) -> Line:
    """Return the line with the names of the columns of `grid` that `layout` selects."""
    line = [make_padding(layout.margin)]
    for column, width in layout.widths.items():
        entity = next((span for span in grid.entities if column in span), range(0))
        style = Style.ENTITY if entity else Style.STRONG
        if grid.cursor and grid.cursor.column == column and not entity:
            style = Style.ACCENT
        line += _center_text(
            TextRun(grid.columns[column], style), width, style if entity else Style.PLAIN
        )
        line.append(make_padding(layout.gap, Style.ENTITY if column + 1 in entity else Style.PLAIN))
    return line


def _render_line(
    grid: Grid,
    layout: Layout,
    gap_junctions: GapJunctions,
    pointer_marks: PointerMarks,
    y: int,
    row: Key,
) -> Line:
    """Return line `y` of the grid's body. `row` is None for a line between two rows."""
    is_current = grid.cursor is not None and grid.cursor.row == row
    line = _render_row_name(
        TextRun(grid.rows.get(row, ""), Style.ACCENT if is_current else Style.LABEL), layout
    )
    for column, width in layout.widths.items():
        left_gap, right_gap = (
            gap_junctions.get((column - 1, y), {}),
            gap_junctions.get((column, y), {}),
        )
        if row is None:
            line.append(make_padding(width))
        else:
            cell = _render_cell(grid, CellPosition(column, row), width)
            left_padding, text_run, right_padding = _center_text(
                cell, width, cell.style if cell.style in HEAT_STYLES else Style.PLAIN
            )
            line.append(_extend_path(left_padding, left_gap.get(layout.gap - 1, {}).get(RIGHT)))
            line += [text_run, _extend_path(right_padding, right_gap.get(0, {}).get(LEFT))]
        if (gap_marks := pointer_marks.get((column, y), {})) or right_gap:
            line += [
                _render_junction(right_gap[x]) if x in right_gap else gap_marks.get(x, TextRun(" "))
                for x in range(layout.gap)
            ]
        else:
            line.append(make_padding(layout.gap))
    return line


def _render_cell(grid: Grid, position: CellPosition, width: int) -> TextRun:
    """Return the text of the cell at `position`, truncated to `width`, with a bracket, a cross or a
    space on each side.
    """
    text, style, _ = grid.get_cell(*position)
    text = truncate_text(text, width - 2)
    if grid.bar_heights:
        return TextRun(text[:1] * width, style)
    if position == grid.cursor:
        return TextRun(f"[{text}]", Style.CURSOR)
    return TextRun(f"✗{text} " if style is Style.PRUNED else f" {text} ", style)


def _render_row_name(name: TextRun, layout: Layout) -> Line:
    text = truncate_text(name.text, layout.margin - 1)
    return [TextRun(text, name.style), make_padding(layout.margin - cell_len(text))]


def _center_text(run: TextRun, width: int, padding_style: Style = Style.PLAIN) -> Line:
    """Return the left padding, `run` and the right padding, which together fill `width`."""
    text = truncate_text(run.text, width)
    padding_width = width - cell_len(text)
    return [
        make_padding(padding_width - padding_width // 2, padding_style),
        TextRun(text, run.style),
        make_padding(padding_width // 2, padding_style),
    ]


def _extend_path(padding: TextRun, style: Style | None) -> TextRun:
    """Return `padding` with a path of `style` drawn across it, or unchanged if `style` is None."""
    if style is None:
        return padding
    return TextRun(_render_junction({LEFT: style, RIGHT: style}).text * len(padding.text), style)


def _render_junction(styles_by_direction: JunctionStyles) -> TextRun:
    """Return the box-drawing character that has the segments in `styles_by_direction`."""
    character_index = sum(
        direction * (2 if style is Style.PATH else 1)
        for direction, style in styles_by_direction.items()
    )
    styles = list(styles_by_direction.values())
    return TextRun(
        JUNCTION_CHARACTERS[character_index], styles[0] if styles else Style.PLAIN
    )  # the first path's style


def _route_edges(grid: Grid, layout: Layout, row_offsets: dict[Key, int]) -> GapJunctions:
    """Return the junctions of the paths of `grid` in each gap between the columns of `layout`.

    Edges that share a cell have their vertical segments at the same x offset.
    """
    gap_junctions: GapJunctions = defaultdict(lambda: defaultdict(dict))
    center_x = layout.gap // 2
    for column, next_column in pairwise(layout.widths):
        turn_offsets: dict[tuple[int, Key], int] = {}
        for drawn_path in grid.drawn_paths:
            source_row, target_row = drawn_path.get_row(column), drawn_path.get_row(next_column)
            if (
                source_row not in row_offsets
                or target_row not in row_offsets
                or grid.draws_pointers
            ):
                continue
            endpoints = (column, source_row), (next_column, target_row)
            unused_turn_x = center_x + (0, -1, 1)[len(set(turn_offsets.values())) % 3]
            turn_x = next(
                (turn_offsets[endpoint] for endpoint in endpoints if endpoint in turn_offsets),
                unused_turn_x,
            )
            turn_offsets |= dict.fromkeys(endpoints, turn_x)
            for x, y, direction in _list_edge_directions(
                row_offsets[source_row], row_offsets[target_row], turn_x, layout.gap
            ):
                gap_junctions[column, y][x].setdefault(direction, drawn_path.style)
    return gap_junctions


def _list_edge_directions(
    source_y: int, target_y: int, turn_x: int, gap_width: int
) -> list[tuple[int, int, int]]:
    """Return the (x, y, direction) segments of an edge from line `source_y` to line `target_y` that
    is vertical at `turn_x`.
    """
    top_y, bottom_y = sorted((source_y, target_y))
    return [
        *((x, source_y if x <= turn_x else target_y, LEFT) for x in range(gap_width)),
        *((x, source_y if x < turn_x else target_y, RIGHT) for x in range(gap_width)),
        *((turn_x, y, DOWN) for y in range(top_y, bottom_y)),
        *((turn_x, y + 1, UP) for y in range(top_y, bottom_y)),
    ]


def _compute_row_offsets(grid: Grid, layout: Layout) -> dict[Key, int]:
    """Return the y offset of each row of `grid`. A row outside `layout` gets an offset immediately
    above or below the viewport.

    Rows outside the viewport get an offset just beyond its edge.
    """
    rows = list(grid.rows)
    offsets = {row: n * layout.pitch for n, row in enumerate(layout.rows)}
    offsets |= dict.fromkeys(rows[: rows.index(layout.rows[0])], -1)
    rows_below = rows[rows.index(layout.rows[-1]) + 1 :]
    return offsets | dict.fromkeys(rows_below, len(layout.rows) * layout.pitch)
