"""The format-independent model of a document: a title, paragraphs and tables."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

from tagtrellis import START, STOP, InputError
from tagtrellis.transitions import Scores, State
from tagtrellis_tui.drawing.blocks import Table
from tagtrellis_tui.drawing.grid import Cell, Grid
from tagtrellis_tui.drawing.layout import iter_pages
from tagtrellis_tui.drawing.styled_text import Style, to_plain_text
from tagtrellis_tui.text import escape_control_characters
from tagtrellis_tui.walkthrough.formatting import format_state
from tagtrellis_tui.walkthrough.presenters.base import Presenter
from tagtrellis_tui.walkthrough.steps import DisplayOptions, Frame, Walkthrough
from tagtrellis_tui.walkthrough.units import Units
from tagtrellis_tui.walkthrough.views.decoding import DecodingView
from tagtrellis_tui.walkthrough.views.forward_backward import ForwardBackwardView

PAGE_WIDTH = 100  # characters
BLANK_CELL_WIDTH = 11
BOLD_STYLES = (Style.PATH, Style.HEAT_4, Style.ERROR)


class DocumentCell(NamedTuple):
    text: str = ""
    pointer: str = ""
    is_bold: bool = False


class DocumentTable(NamedTuple):
    """A table whose first row and first column are headers. All its text is already escaped."""

    title: str
    rows: list[list[DocumentCell]]
    drawn_paths: Sequence[Sequence[tuple[int, int]]] = ()  # lists of (column, row), best first
    is_blank: bool = False  # whether the reader fills in the cells


class Heading(str):
    """The heading of one problem in a document with several."""


class Subheading(str):
    """The heading of a solution or of one of its steps. It ends in a colon."""


type DocumentPart = str | DocumentTable


class Document(NamedTuple):
    title: str
    parts: list[str | DocumentTable]


def build_document(walkthrough: Walkthrough, units: Units, is_blank: bool) -> Document:
    """Return the solved document of `walkthrough`, or if `is_blank`, the model's scores and an
    empty trellis.
    """
    frames = [
        walkthrough.get_frame(step, DisplayOptions(units))
        for step in walkthrough.list_printed_steps()
    ]
    parts: list[str | DocumentTable] = []
    if isinstance(walkthrough, DecodingView | ForwardBackwardView):
        parts.append(
            escape_control_characters("Sentence: " + " ".join(walkthrough.presenter.words))
        )
        if is_blank and walkthrough.failure:
            reason = next(
                to_plain_text(block) for block in walkthrough.failure if isinstance(block, list)
            )
            raise InputError(f"a worksheet needs a sentence that has a path. {reason}")
        if is_blank:
            parts += _tabulate_trellis(walkthrough.presenter, units)
    elif is_blank:
        raise InputError(
            "a worksheet needs the view viterbi, greedy, beam or forward, "
            f"got {walkthrough.get_title()!r}"
        )
    for frame in frames:
        parts += tabulate_grid(frame.title, frame.grid, is_blank)
        if not is_blank:
            parts += iter_explanation_parts(frame)
    return Document(escape_control_characters(walkthrough.description), parts)


def build_snapshot(walkthrough: Walkthrough, units: Units) -> Document:
    """Return a document that contains only the last grid of `walkthrough`, in `units`."""
    frame = walkthrough.get_frame(len(walkthrough) - 1, DisplayOptions(units))
    return Document(
        escape_control_characters(walkthrough.description),
        list(tabulate_grid(frame.title, frame.grid)),
    )


def tabulate_grid(title: str, grid: Grid, is_blank: bool = False) -> Iterator[DocumentTable]:
    """Yield `grid` as tables of at most PAGE_WIDTH characters, with empty cells if `is_blank`."""

    def convert_cell(cell: Cell) -> DocumentCell:
        text = escape_control_characters(
            f"✗ {cell.text}" if cell.style is Style.PRUNED else cell.text
        )
        return (
            DocumentCell()
            if is_blank
            else DocumentCell(
                text, escape_control_characters(cell.pointer), cell.style in BOLD_STYLES
            )
        )

    row_indices = {row: 1 + n for n, row in enumerate(grid.rows)}
    has_pointers = bool(grid.columns) and any(grid.get_cell(0, row).pointer for row in grid.rows)
    cell_width = BLANK_CELL_WIDTH if is_blank else grid.cell_width
    if has_pointers and not is_blank:
        cell_width += 2 + max(map(len, grid.rows.values()), default=0)
    for page in iter_pages(replace(grid, cell_width=cell_width, gap=2), PAGE_WIDTH):
        rows = [
            [
                DocumentCell(),
                *(DocumentCell(escape_control_characters(grid.columns[i])) for i in page.widths),
            ]
        ]
        for row, name in grid.rows.items():
            rows.append(
                [
                    DocumentCell(escape_control_characters(name)),
                    *(convert_cell(grid.get_cell(i, row)) for i in page.widths),
                ]
            )
        for name, get_text in grid.captions:
            labels = [convert_cell(Cell(*get_text(i))) for i in page.widths]
            if any(get_text(i).text for i in page.widths):
                rows.append([DocumentCell(name or "label"), *labels])
        drawn_paths = [
            [
                (n, row_indices[row])
                for n, i in enumerate(page.widths, 1)
                if (row := drawn_path.get_row(i)) in row_indices
            ]
            for drawn_path in grid.drawn_paths
        ]
        title_suffix = "" if 0 in page.widths else ", continued"
        yield DocumentTable(
            escape_control_characters(title) + title_suffix,
            rows,
            [] if is_blank else drawn_paths,
            is_blank,
        )


def iter_explanation_parts(frame: Frame) -> Iterator[str | DocumentTable]:
    """Yield the heading and the explanation of `frame` as paragraphs and tables."""
    yield Subheading(escape_control_characters(frame.heading) + ":")
    for block in frame.explanation:
        if isinstance(block, Table):
            rows = [block.header, *(row.cells for row in block.rows)]
            yield DocumentTable(
                "",
                [[DocumentCell(escape_control_characters(cell)) for cell in row] for row in rows],
            )
        elif block:
            yield " ".join(re.sub(r"(?<=\d) {3}(?=\w)", ", ", to_plain_text(block)).split())


def _tabulate_trellis(presenter: Presenter, units: Units) -> Iterator[DocumentTable]:
    """Yield the transition, emission and stop scores of `presenter.trellis` in `units`."""
    trellis, words, units_name = presenter.trellis, presenter.words, presenter.format_units(units)
    transitions = [trellis.into(i) for i in range(1, len(words))]
    start_row = {START: trellis.start}
    if not presenter.has_pair_states and all(table is transitions[0] for table in transitions):
        label_rows = {state: table[state] for table in transitions[:1] for state in presenter.rows}
        yield from _tabulate_transitions(
            presenter,
            f"Transitions, row to column · {units_name}",
            start_row | label_rows,
            list(presenter.rows),
            units,
        )
    else:
        for i in range(len(words)):
            rows = (
                {
                    previous_state: transitions[i - 1][previous_state]
                    for previous_state in presenter.list_states(i - 1)
                }
                if i
                else start_row
            )
            title = f"Transitions into word {i + 1}, row to column · {units_name}"
            yield from _tabulate_transitions(
                presenter, title, rows, presenter.list_states(i), units
            )
    if presenter.has_emissions:

        def get_emission_cell(i: int, state: State) -> Cell:
            return _build_score_cell(trellis.emission[i], state, units)

        yield from tabulate_grid(
            f"Emissions · {units_name}", Grid(words, presenter.rows, get_emission_cell, 9)
        )
    if trellis.stop is not None:
        yield from _tabulate_transitions(
            presenter,
            f"Stop · {units_name}",
            {STOP: trellis.stop},
            presenter.list_states(-1),
            units,
        )


def _tabulate_transitions(
    presenter: Presenter,
    title: str,
    rows: Mapping[State, Scores],
    columns: Sequence[State],
    units: Units,
) -> Iterator[DocumentTable]:
    def get_cell(i: int, row: State) -> Cell:
        if presenter.is_forbidden(*((columns[i], STOP) if row is STOP else (row, columns[i]))):
            return Cell("forbidden")
        return _build_score_cell(rows[row], columns[i], units)

    names = {row: format_state(row) for row in rows}
    return tabulate_grid(
        title,
        Grid(
            [format_state(column) for column in columns],
            names,
            get_cell,
            9 if presenter.scheme else 7,
        ),
    )


def _build_score_cell(scores: Scores, state: State, units: Units) -> Cell:
    """Return a cell with `scores[state]` in `units`. A probability has up to 6 digits and no
    trailing zeros.
    """
    digit_count = 6 if units is Units.PROBABILITY else 4
    return Cell(re.sub(r"\.?0+e", "e", units.format_score(scores.get(state, -inf), digit_count)))
