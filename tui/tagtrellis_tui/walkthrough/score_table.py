"""Conversion of a table of scores, such as V, α or β, to cells and grids."""

from collections.abc import Callable, Mapping, Sequence
from math import inf
from typing import Any

from tagtrellis.transitions import Scores, State
from tagtrellis_tui.drawing.grid import Cell, Grid
from tagtrellis_tui.drawing.styled_text import Style
from tagtrellis_tui.walkthrough.presenters.base import Presenter
from tagtrellis_tui.walkthrough.units import Units

CELL_DIGIT_COUNT = 3
PENDING_CELL = Cell("·", Style.FAINT)
# Each style with the largest gap to the column's best score for which it is used.
GAP_STYLES = ((0, Style.STRONG), (3, Style.PLAIN), (1e300, Style.MUTED), (inf, Style.FAINT))
# Each style with the smallest probability for which it is used.
HEAT_THRESHOLDS = ((0.8, Style.HEAT_4), (0.4, Style.HEAT_3), (0.1, Style.HEAT_2), (0, Style.HEAT_1))


class ScoreTable:
    """A table of log scores with one column for each word."""

    def __init__(self, presenter: Presenter, table: Sequence[Scores]) -> None:
        self.presenter, self.table = presenter, table
        self.column_maxima = [max(column.values(), default=-inf) for column in table]
        scores = [score for column in table for score in column.values() if score > -inf]
        self.score_range = min(scores, default=0.0), max(scores, default=0.0)

    def get_cell(self, i: int, state: State, units: Units) -> Cell:
        """Return the cell of `state`, styled by its gap to the best score of column `i`."""
        if not self.presenter.has_cell(i, state):
            return Cell("")
        score = self.table[i].get(state, -inf)
        gap = self.column_maxima[i] - score if score > -inf else inf
        style = next(style for max_gap, style in GAP_STYLES if gap <= max_gap)
        return Cell(units.format_score(score, CELL_DIGIT_COUNT), style)

    def build_grid(
        self, units: Units, get_cell: Callable[[int, State], Cell] | None = None, **grid_fields: Any
    ) -> Grid:
        """Return a Grid in `units` with `grid_fields`. An unpruned cell on a path has the path's
        style.
        """
        presenter = self.presenter
        widths = [len(units.format_score(score, CELL_DIGIT_COUNT)) for score in self.score_range]
        width = max(8 if units is Units.PROBABILITY else 5, *widths)
        drawn_paths = [
            drawn_path
            for drawn_path in grid_fields.get("drawn_paths", ())
            if drawn_path.style is not Style.MUTED
        ]

        def get_styled_cell(i: int, state: State) -> Cell:
            cell = get_cell(i, state) if get_cell else self.get_cell(i, state, units)
            style = next(
                (drawn_path.style for drawn_path in drawn_paths if drawn_path.get_row(i) == state),
                cell.style,
            )
            return cell if cell.style is Style.PRUNED else cell._replace(style=style)

        def rank_rows(i: int) -> list[State]:
            """Return the states of column `i` by score, or [] for pair states more than 1 column
            from the cursor.
            """
            is_distant = presenter.has_pair_states and abs(i - grid_fields["cursor"].column) > 1
            return [] if is_distant else rank_states(self.table[i])

        return Grid(
            presenter.words,
            presenter.rows,
            get_styled_cell,
            width,
            rank_rows=rank_rows,
            **grid_fields,
        )


def rank_states(column: Mapping[State, float]) -> list[State]:
    """Return the states of `column` in descending order of score."""
    return sorted(column, key=column.__getitem__, reverse=True)


def build_heat_cell(probability: float) -> Cell:
    """Return a heat-map cell for `probability`."""
    if probability < 0.005:
        return Cell(f"{probability:.2f}" if probability else "0", Style.FAINT)
    style = next(
        style for min_probability, style in HEAT_THRESHOLDS if probability >= min_probability
    )
    return Cell(f"{probability:.2f}", style)
