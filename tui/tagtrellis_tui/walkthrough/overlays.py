"""Additions to any view of a trellis: the model's parameter tables, and the effects of an edit."""

from collections.abc import Set
from dataclasses import replace
from itertools import islice, product

from tagtrellis import START, STOP
from tagtrellis_tui.drawing.grid import Caption, Cell, CellPosition, Grid, Key
from tagtrellis_tui.drawing.styled_text import Style, TextRun, truncate_text
from tagtrellis_tui.walkthrough.formatting import format_number, format_state
from tagtrellis_tui.walkthrough.parameters import (
    TABLE_TITLES,
    TRANSITION,
    WEIGHTS,
    ParameterId,
    ParameterTable,
    find_old_value,
)
from tagtrellis_tui.walkthrough.presenters.base import Presenter
from tagtrellis_tui.walkthrough.steps import DisplayOptions, Frame, Walkthrough

WIDTH_SAMPLE_SIZE = 400  # the number of cells that are measured to choose a column width
MAX_COMPARED_PARAMETER_COUNT, MAX_LISTED_CHANGE_COUNT = (
    5_000,
    3,
)  # parameters, in a summary of changes


def list_frame_tables(walkthrough: Walkthrough, frame: Frame) -> list[ParameterTable]:
    """Return the parameter tables of `walkthrough` for the word at the cursor of `frame`."""
    if walkthrough.presenter is None:
        return []
    return walkthrough.presenter.list_tables(frame.grid.cursor.column if frame.grid.cursor else 0)


def build_model_grids(
    walkthrough: Walkthrough,
    frame: Frame,
    selected_parameter: ParameterId | None = None,
    old_walkthrough: Walkthrough | None = None,
) -> dict[str, Grid]:
    """Return each parameter table by title, with the parameters that `frame` uses highlighted."""
    if (presenter := walkthrough.presenter) is None:
        return {}
    old_tables = {}
    if old_walkthrough:
        old_tables = {table.name: table for table in list_frame_tables(old_walkthrough, frame)}
    highlighted_parameters = presenter.find_used_parameters(frame.edges)
    return {
        TABLE_TITLES[table.name]: build_parameter_grid(
            presenter, table, highlighted_parameters, selected_parameter, old_tables.get(table.name)
        )
        for table in list_frame_tables(walkthrough, frame)
    }


def build_parameter_grid(
    presenter: Presenter,
    table: ParameterTable,
    highlighted_parameters: Set[ParameterId],
    selected_parameter: ParameterId | None = None,
    old_table: ParameterTable | None = None,
) -> Grid:
    """Return `table` as a grid.

    ▲ and ▼ mark differences from `old_table`, and ✗ marks a transition that the scheme forbids.
    """

    def get_cell(index: int, row: Key) -> Cell:
        column = table.columns[index]
        if row is START and column is STOP:
            return Cell("")
        value = table.get_value(row, column)
        text = format_number(value)
        if table.name == TRANSITION and presenter.is_forbidden(row, column):
            text += "✗"
        if old_table and (old_value := find_old_value(old_table, row, column, value)) is not None:
            return Cell(text + ("▲" if value > old_value else "▼"), Style.CHANGED)
        if ParameterId(table.name, row, column) in highlighted_parameters:
            return Cell(text, Style.HIGHLIGHT)
        return Cell(text, Style.PLAIN if value else Style.FAINT)

    sample_positions = islice(product(range(len(table.columns)), table.rows), WIDTH_SAMPLE_SIZE)
    width = max((len(get_cell(*key).text) for key in sample_positions), default=1)
    if len(table.columns) * len(table.rows) > WIDTH_SAMPLE_SIZE:
        width = max(width, 9)
    rows = {row for name, row, _ in highlighted_parameters if name == table.name}
    columns = {column for name, _, column in highlighted_parameters if name == table.name}
    cursor = CellPosition(next((n for n, key in enumerate(table.columns) if key in columns), 0))
    if selected_parameter and selected_parameter.table == table.name:
        cursor = CellPosition(
            table.columns.index(selected_parameter.column), selected_parameter.row
        )
    return Grid(
        [format_state(column) for column in table.columns],
        table.rows,
        get_cell,
        width,
        cursor,
        gap=0,
        rank_rows=None if cursor.row else lambda _: [row for row in table.rows if row in rows],
        max_row_name_width=40,
    )


def mark_changes(
    walkthrough: Walkthrough, step: int, options: DisplayOptions, old_walkthrough: Walkthrough
) -> Frame:
    """Return the frame of `walkthrough` at `step`, with `*` on each cell that differs from
    `old_walkthrough`.

    If the best path has changed, a caption shows the old one.
    """
    frame, step_id = walkthrough.get_frame(step, options), walkthrough.get_step_id(step)
    grid, old_presenter, new_presenter = (
        frame.grid,
        old_walkthrough.presenter,
        walkthrough.presenter,
    )
    if (
        not old_presenter
        or not new_presenter
        or list(old_presenter.rows) != list(new_presenter.rows)
    ):
        return frame
    old_frame = old_walkthrough.get_frame(old_walkthrough.find_matching_step(step_id), options)
    is_comparable = (old_frame.title, old_frame.grid.rows) == (frame.title, grid.rows)

    def get_cell(i: int, row: Key) -> Cell:
        cell = grid.get_cell(i, row)
        if not is_comparable or cell.text == old_frame.grid.get_cell(i, row).text:
            return cell
        style = cell.style if cell.style in (Style.PATH, Style.PRUNED) else Style.CHANGED
        return cell._replace(text=cell.text + "*", style=style)

    def get_old_label(i: int) -> TextRun:
        label = old_presenter.best_labels[i]
        return TextRun(
            label, Style.MUTED if label == new_presenter.best_labels[i] else Style.CHANGED
        )

    captions = list(grid.captions)
    if (
        old_presenter.best_labels
        and new_presenter.best_labels
        and old_presenter.best_labels != new_presenter.best_labels
    ):
        captions.append(Caption("was", get_old_label))
    return frame._replace(
        grid=replace(grid, get_cell=get_cell, cell_width=grid.cell_width + 1, captions=captions)
    )


def summarize_changes(
    old_presenter: Presenter,
    new_presenter: Presenter,
    i: int,
    selected_parameter: ParameterId | None,
) -> str:
    """Describe the parameters at word `i` that differ between `old_presenter` and `new_presenter`,
    and the new best path.
    """
    old_tables = {table.name: table for table in old_presenter.list_tables(i)}
    changes: list[str] = []
    warning = ""
    for table in new_presenter.list_tables(i):
        if table.name not in old_tables:
            continue
        for parameter in islice(table.iter_parameters(), MAX_COMPARED_PARAMETER_COUNT):
            value = table.get_value(parameter.row, parameter.column)
            old_value = find_old_value(old_tables[table.name], *parameter[1:], value)
            if old_value is not None:
                name = table.format_parameter(parameter)
                text = f"{name}: {format_number(old_value)} → {format_number(value)}"
                changes.insert(0 if parameter == selected_parameter else len(changes), text)
                warning = warning or _check_row_sum(new_presenter, table, parameter.row)
    if len(changes) > MAX_LISTED_CHANGE_COUNT:
        changes[MAX_LISTED_CHANGE_COUNT:] = [f"and {len(changes) - MAX_LISTED_CHANGE_COUNT} more"]
    summary = f"{', '.join(changes)}. {warning}" if changes else ""
    if not new_presenter.best_labels:
        return summary + "No path is possible now."
    adverb = "still" if new_presenter.best_labels == old_presenter.best_labels else "now"
    return (
        summary
        + f"The best path is {adverb} {truncate_text(' '.join(new_presenter.best_labels), 60)}."
    )


def _check_row_sum(presenter: Presenter, table: ParameterTable, row: Key) -> str:
    """Return a warning if the probabilities of `row` in `table` sum to less than 0.99, or ""."""
    if table.name == WEIGHTS or not presenter.is_small_model:
        return ""
    total = sum(table.get_value(row, column) for column in table.columns)
    return f"That row sums to {total:.4g}. " if total < 0.99 else ""
