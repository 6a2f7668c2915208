"""Serialization of the frames of walkthroughs, for player.js.

Consecutive frames are mostly equal, so each distinct value is stored once in a pool and referenced
by its index.
"""

import json
from collections.abc import Iterable, Mapping
from itertools import chain, pairwise, product
from math import isfinite
from typing import Any

from tagtrellis import LimitError
from tagtrellis_tui.drawing.blocks import Block, Table, measure_table_width
from tagtrellis_tui.drawing.grid import ROUTE_GAP, Cell, CellPosition, DrawnPath, Grid, Key
from tagtrellis_tui.drawing.styled_text import Style
from tagtrellis_tui.text import escape_control_characters
from tagtrellis_tui.walkthrough.formatting import format_state
from tagtrellis_tui.walkthrough.overlays import build_model_grids
from tagtrellis_tui.walkthrough.presenters.base import Presenter
from tagtrellis_tui.walkthrough.questions import Question, Quiz, build_answered_frame
from tagtrellis_tui.walkthrough.source import CodeReference, read_listing
from tagtrellis_tui.walkthrough.steps import DisplayOptions, Frame, Walkthrough
from tagtrellis_tui.walkthrough.units import Units
from tagtrellis_tui.walkthrough.views.forward_backward import ForwardBackwardView

MAX_POSSIBLE_CELL_COUNT, MAX_GRID_CELL_COUNT, MAX_LABEL_COUNT = 600, 3_000, 64
MAX_ALL_UNITS_EDGE_COUNT = 500  # above this, only forward-backward has all units


def validate_page_size(presenter: Presenter) -> None:
    """Raise LimitError if `presenter` exceeds MAX_LABEL_COUNT, MAX_POSSIBLE_CELL_COUNT or
    MAX_GRID_CELL_COUNT. A page stores the explanation of every cell.
    """
    if len(presenter.model.labels) > MAX_LABEL_COUNT:
        raise LimitError(
            f"a web page supports at most {MAX_LABEL_COUNT} labels, "
            f"got {len(presenter.model.labels)}"
        )
    cell_count, rows = 0, set[Key]()
    for word_index, column in enumerate(presenter.trellis.emission):
        cell_count += len(column)
        rows |= set(column if presenter.has_pair_states else presenter.rows)
        if (
            cell_count > MAX_POSSIBLE_CELL_COUNT
            or len(rows) * (word_index + 1) > MAX_GRID_CELL_COUNT
        ):
            raise LimitError(
                f"a web page supports at most {MAX_POSSIBLE_CELL_COUNT} possible cells and "
                f"{MAX_GRID_CELL_COUNT:,} cells in total; shorten the sentence to its first "
                f"{word_index} words, or choose a model with fewer labels"
            )


class Recording:
    """The frames of `views` in the JSON structure that player.js reads."""

    def __init__(self, views: Mapping[str, Walkthrough], units: Units | None = None) -> None:
        self._pool: dict[str, int] = {}
        self._column_indices: dict[object, int] = {}  # most columns are the same at the next step
        self._table_width = 0  # of the widest table of the view that is being recorded
        self._views = [
            {"name": name, "matching_steps": _match_steps(view, views.values())}
            | self._record_view(view, units or view.units)
            for name, view in views.items()
        ]

    def to_json(self) -> str:
        return f'{{"views":{_dump_json(self._views)},"pool":[{",".join(self._pool)}]}}'

    def _record_view(self, walkthrough: Walkthrough, default_units: Units) -> dict[str, Any]:
        self._table_width = 0
        if isinstance(walkthrough, Quiz):
            fields = self._record_quiz(walkthrough, default_units)
        else:
            all_units = list(Units) if _has_other_units(walkthrough) else [default_units]
            fields = {
                "units": {
                    units.value: self._record_steps(walkthrough, units) for units in all_units
                }
            }
        return fields | {
            "default_units": default_units.value,
            "stages": walkthrough.stage_starts[1:],
            "reading_seconds": walkthrough.reading_seconds,
            "table_width": self._table_width,
        }

    def _record_steps(self, walkthrough: Walkthrough, units: Units) -> dict[str, Any]:
        """Return each step's frame, and for each grid title the explanations of its cells."""
        steps, last_steps = [], {}
        for step in range(len(walkthrough)):
            frame = walkthrough.get_frame(step, DisplayOptions(units))
            steps.append(self._add_to_pool(self._record_frame(walkthrough, frame)))
            last_steps[escape_control_characters(frame.title)] = step
        last_steps = last_steps if walkthrough.presenter else {}
        cells = {
            title: self._record_cells(walkthrough, step, units)
            for title, step in last_steps.items()
        }
        return {"steps": steps, "cells": cells}

    def _record_quiz(self, quiz: Quiz, units: Units) -> dict[str, Any]:
        """Return the frame that asks each question, and what quiz.js needs to mark its answer."""

        def record_frame(frame: Frame) -> dict[str, Any]:
            return self._record_frame(
                quiz, frame._replace(title=f"Quiz · {frame.title.rpartition(' · ')[2]}")
            )

        steps = [record_frame(quiz.get_frame(n, DisplayOptions(units))) for n in range(len(quiz))]
        questions = [quiz.build_question(quiz.get_step_id(n), units) for n in range(len(quiz) - 1)]
        return {
            "units": {units.value: {"steps": list(map(self._add_to_pool, steps)), "cells": {}}},
            "questions": [
                _serialize_question(question)
                | {"answered_frame": record_frame(build_answered_frame(question))}
                for question in questions
            ],
        }

    def _record_frame(self, walkthrough: Walkthrough, frame: Frame) -> dict[str, Any]:
        grid_index = self._record_grid(frame.title, frame.grid)
        return self._record_explanation(walkthrough, frame) | {"grid": grid_index}

    def _record_cells(self, walkthrough: Walkthrough, step: int, units: Units) -> dict[str, Any]:
        """Return the explanation of each cell that can be inspected at `step`, by "column,row"."""
        base_frame, explanations = walkthrough.get_frame(step, DisplayOptions(units)), {}
        for i, (n, row) in product(
            range(len(base_frame.grid.columns)), enumerate(base_frame.grid.rows)
        ):
            if base_frame.grid.get_cell(i, row).text:
                frame = walkthrough.get_frame(step, DisplayOptions(units, CellPosition(i, row)))
                if (frame.title, frame.grid.cursor) == (base_frame.title, (i, row)):
                    text = escape_control_characters(frame.grid.get_cell(i, row).text)
                    explanations[f"{i},{n}"] = self._add_to_pool(
                        self._record_explanation(walkthrough, frame) | {"text": text}
                    )
        return explanations

    def _record_explanation(self, walkthrough: Walkthrough, frame: Frame) -> dict[str, Any]:
        is_small = walkthrough.presenter is not None and walkthrough.presenter.is_small_model
        tables = build_model_grids(walkthrough, frame) if is_small else {}
        grid, cursor = frame.grid, frame.grid.cursor or CellPosition(0)
        rows = {row: n for n, row in enumerate(grid.rows)}
        widths = [
            measure_table_width(block) for block in frame.explanation if isinstance(block, Table)
        ]
        self._table_width = max([self._table_width, *widths])
        transitions = [
            [escape_control_characters(format_state(state)) for state in edge[1:]]
            for edge in frame.edges
        ]
        return {
            "heading": escape_control_characters(frame.heading),
            "cursor": [cursor.column, rows.get(cursor.row)],
            "paths": [
                self._add_to_pool(_serialize_path(drawn_path, rows))
                for drawn_path in grid.drawn_paths
            ],
            "explanation": [
                self._add_to_pool(_serialize_block(block)) for block in frame.explanation if block
            ],
            "code": self._add_to_pool(_serialize_code(frame.code)),
            "transitions": self._add_to_pool(transitions if is_small else []),
            "tables": [self._record_grid(title, table) for title, table in tables.items()],
        }

    def _record_grid(self, title: str, grid: Grid) -> int:
        """Add `grid` to the pool and return its index."""
        row_names = tuple(grid.rows.values())
        columns = [
            self._record_column(
                tuple(grid.get_cell(i, row) for row in grid.rows), row_names if i else ()
            )
            for i in range(len(grid.columns))
        ]
        captions = [
            [
                name,
                [
                    [escape_control_characters(text), _to_css_class(style)]
                    for text, style in map(get_text, range(len(columns)))
                ],
            ]
            for name, get_text in grid.captions
        ]
        shape = [
            list(map(escape_control_characters, names))
            for names in (grid.columns, grid.rows.values())
        ]
        return self._add_to_pool(
            {
                "title": escape_control_characters(title),
                "shape": self._add_to_pool(
                    [
                        *shape,
                        [name for name, _ in grid.captions],
                        grid.cell_width,
                        grid.gap < ROUTE_GAP,
                    ]
                ),
                "columns": columns,
                "captions": self._add_to_pool([cells for _, cells in captions]),
                "pointers": grid.has_pointers,
                "chart": list(grid.bar_heights) or None,
            }
        )

    def _record_column(self, cells: tuple[Cell, ...], row_names: tuple[str, ...]) -> int:
        """Add `cells`, whose pointers are in `row_names`, to the pool, and return their index."""
        if (key := (cells, row_names)) not in self._column_indices:
            row_indices = {name: n for n, name in enumerate(row_names)}
            self._column_indices[key] = self._add_to_pool(
                [
                    [
                        escape_control_characters(text),
                        _to_css_class(style),
                        row_indices.get(pointer),
                    ]
                    for text, style, pointer in cells
                ]
            )
        return self._column_indices[key]

    def _add_to_pool(self, value: Any) -> int:
        """Return the pool index of `value`, adding it if it is new."""
        return self._pool.setdefault(_dump_json(value), len(self._pool))


def _has_other_units(walkthrough: Walkthrough) -> bool:
    """Whether `walkthrough` is recorded in all units, which multiplies its size by four."""
    columns = walkthrough.presenter.trellis.emission if walkthrough.presenter else []
    edge_count = sum(len(left) * len(right) for left, right in pairwise(columns))
    is_small = edge_count <= MAX_ALL_UNITS_EDGE_COUNT or isinstance(
        walkthrough, ForwardBackwardView
    )
    return walkthrough.has_other_units and is_small


def _dump_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _match_steps(view: Walkthrough, views: Iterable[Walkthrough]) -> dict[int, list[int]]:
    """Return, for each of `views` with the sentence of `view`, its step for each step of `view`."""
    step_ids = list(map(view.get_step_id, range(len(view))))
    return {
        index: list(map(other_view.find_matching_step, step_ids))
        for index, other_view in enumerate(views)
        if view.presenter is not None and other_view.presenter is view.presenter
    }


def _serialize_question(question: Question) -> dict[str, Any]:
    def list_intervals(answers: Iterable[Key]) -> list[tuple[float, float]]:
        intervals = chain.from_iterable(map(question.list_accepted_intervals, answers))
        return [interval for interval in intervals if all(map(isfinite, interval))]

    rows = [] if question.hides_grid else list(question.solution_frame.grid.rows)
    return {
        "prompt": escape_control_characters(question.prompt),
        "answer": escape_control_characters(question.format_answer(question.answers[0])),
        "choices": [escape_control_characters(format_state(y)) for y in question.choices],
        "choice_rows": [rows.index(y) for y in question.choices if y in rows],
        "intervals": list_intervals(question.answers),
        "mistakes": [
            [escape_control_characters(text), list_intervals([answer])]
            for text, answer in question.mistakes.items()
        ],
    }


def _serialize_path(drawn_path: DrawnPath, rows: Mapping[Key, int]) -> list[Any]:
    return [
        _to_css_class(drawn_path.style),
        drawn_path.start,
        [rows.get(row) for row in drawn_path.rows],
    ]


def _serialize_block(block: Block) -> Any:
    if not isinstance(block, Table):
        return [[text, _to_css_class(style)] for text, style in block]
    rows = [
        [_to_css_class(style), *map(escape_control_characters, cells)]
        for cells, style in block.rows
    ]
    return {
        "header": list(map(escape_control_characters, block.header)),
        "align": block.alignments,
        "rows": rows,
    }


def _serialize_code(code: CodeReference) -> dict[str, Any]:
    listing = read_listing(code)
    return listing._asdict() | {
        "highlighted": sorted(listing.highlighted),
        "adds_logs": code.adds_log_scores,
    }


def _to_css_class(style: Style) -> str:
    return "" if style is Style.PLAIN else style.name.lower()
