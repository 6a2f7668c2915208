"""The data model of a grid of cells with paths through it. Most views use it for a trellis."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tagtrellis_tui.drawing.styled_text import Style, TextRun

type Key = Any  # identifies a row; in a trellis it is a state
ROUTE_GAP = 3  # the minimum gap between two columns, in characters, for drawing a path


class Cell(NamedTuple):
    text: str
    style: Style = Style.PLAIN
    pointer: str = ""  # the name of the row that the cell's backpointer refers to


class CellPosition(NamedTuple):
    column: int
    row: Key = None  # None selects the whole column


class DrawnPath(NamedTuple):
    """A path with one row for each column from `start`. Style.PATH is drawn with heavy lines."""

    rows: Sequence[Key]
    style: Style = Style.PATH
    start: int = 0

    def get_row(self, column: int) -> Key:
        """Return the path's row in `column`, or None if the path does not cover `column`."""
        is_in_range = self.start <= column < self.start + len(self.rows)
        return self.rows[column - self.start] if is_in_range else None


class Caption(NamedTuple):
    """A line below the column names, such as the labels below the words."""

    name: str
    get_text: Callable[[int], TextRun]


@dataclass(frozen=True)
class Grid:
    """A grid whose cells are computed on demand, so rendering time does not depend on its size."""

    columns: Sequence[str]
    rows: Mapping[Key, str]  # maps each row key to its name, in display order
    get_cell: Callable[[int, Key], Cell]
    cell_width: int
    cursor: CellPosition | None = None
    drawn_paths: Sequence[DrawnPath] = ()
    captions: Sequence[Caption] = ()
    rank_rows: Callable[[int], Iterable[Key]] | None = None  # the rows of a column, best first
    entities: Sequence[range] = ()  # column ranges to highlight as entity spans
    gap: int = ROUTE_GAP  # the minimum gap between columns
    bar_heights: Sequence[float] = ()  # in rows, if the grid is a chart of the columns so far
    has_pointers: bool = False
    draws_pointers: bool = False  # whether every backpointer is drawn as a line
    max_row_name_width: int = 20
