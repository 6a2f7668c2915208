"""The user's position in a walkthrough and display preferences, independent of any widget."""

from dataclasses import dataclass
from math import ceil

from tagtrellis import START, STOP
from tagtrellis_tui.drawing.grid import CellPosition, Key
from tagtrellis_tui.walkthrough.overlays import list_frame_tables, mark_changes, summarize_changes
from tagtrellis_tui.walkthrough.parameters import ParameterId, ParameterTable
from tagtrellis_tui.walkthrough.questions import SCORE, Question, Quiz
from tagtrellis_tui.walkthrough.request import TRAINING_VIEWS, Request
from tagtrellis_tui.walkthrough.steps import (
    DisplayOptions,
    Frame,
    GradedAnswer,
    StepId,
    Walkthrough,
)
from tagtrellis_tui.walkthrough.units import Units

PLAYBACK_SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16, 30, 100, 300, 1000, 3000)  # steps per second
MIN_DEFAULT_SPEED = 2
DEFAULT_PLAYBACK_SECONDS = 45  # the default speed plays all steps in about this, plus reading time


@dataclass
class Preferences:
    """Settings that persist when the walkthrough changes. None selects a walkthrough's default."""

    visible_elements: set[str]  # any of "explanation", "code", "model", "pointers" and "all_rows"
    units: Units | None = None
    speed: float | None = None

    def toggle_visibility(self, name: str) -> None:
        self.visible_elements ^= {name}


class Session:
    def __init__(
        self, request: Request, walkthrough: Walkthrough, preferences: Preferences
    ) -> None:
        self.request, self.walkthrough, self.preferences = request, walkthrough, preferences
        self.step, self.is_playing = 0, walkthrough.is_animated
        self.inspected_cell: CellPosition | None = None
        self.graded_answers: dict[StepId, GradedAnswer] = {}
        self.selected_parameter: ParameterId | None = None
        self.old_walkthrough: Walkthrough | None = None  # from before the latest edit
        self._elapsed_seconds = 0.0  # of playback at the current step

    @property
    def units(self) -> Units:
        return self.preferences.units or self.walkthrough.units

    @property
    def options(self) -> DisplayOptions:
        return DisplayOptions(self.units, self.inspected_cell, self.graded_answers)

    @property
    def frame(self) -> Frame:
        if self.old_walkthrough is None:
            return self.walkthrough.get_frame(self.step, self.options)
        return mark_changes(self.walkthrough, self.step, self.options, self.old_walkthrough)

    @property
    def tables(self) -> dict[str, ParameterTable]:
        frame = self.walkthrough.get_frame(self.step, self.options)
        return {table.name: table for table in list_frame_tables(self.walkthrough, frame)}

    @property
    def last_step(self) -> int:
        return len(self.walkthrough) - 1

    @property
    def default_speed(self) -> float:
        min_speed = max(MIN_DEFAULT_SPEED, self.last_step / DEFAULT_PLAYBACK_SECONDS)
        return next((speed for speed in PLAYBACK_SPEEDS if speed >= min_speed), PLAYBACK_SPEEDS[-1])

    @property
    def speed(self) -> float:
        return self.preferences.speed or self.default_speed

    @property
    def countdown(self) -> int:
        """The seconds until playback leaves a key step, or 0 at any other step."""
        is_waiting = self.is_playing and self.step in self.walkthrough.reading_seconds
        return ceil(self._get_duration(self.step) - self._elapsed_seconds) if is_waiting else 0

    @property
    def is_quiz(self) -> bool:
        return isinstance(self.walkthrough, Quiz)

    @property
    def question(self) -> Question | None:
        """The current quiz question, or None if it has been answered or there is none."""
        step_id = self.walkthrough.get_step_id(self.step)
        if not isinstance(self.walkthrough, Quiz) or step_id.phase == SCORE:
            return None
        if step_id in self.graded_answers:
            return None
        return self.walkthrough.build_question(step_id, self.units)

    def switch_walkthrough(self, request: Request, walkthrough: Walkthrough) -> str:
        """Show `walkthrough`, at the matching step if the sentence is the same and else at step 0.

        Return a summary of the changes if only the model's parameters differ, and else "".
        """
        old_request, old_walkthrough = self.request, self.walkthrough
        old_presenter, new_presenter = old_walkthrough.presenter, walkthrough.presenter
        is_reload = request == old_request
        is_edit = (
            (is_reload or request.edits != old_request.edits)
            and old_request.model in (None, request.model)
            and bool(
                old_presenter and new_presenter and old_presenter.model is not new_presenter.model
            )
        )
        is_new_sentence = request.words is not old_request.words
        is_same_grid = not is_new_sentence and request.view == old_request.view
        is_same_grid = is_same_grid and request.view not in TRAINING_VIEWS
        inspected_cell = (
            self.inspected_cell if is_edit or request.model != old_request.model else None
        )
        step = walkthrough.find_matching_step(old_walkthrough.get_step_id(self.step))
        self.request, self.walkthrough = request, walkthrough
        self.inspected_cell, self.graded_answers = None, {}
        self.step, self._elapsed_seconds = 0 if is_new_sentence else step, 0.0
        self.is_playing = walkthrough.is_animated and (self.is_playing or self.step == 0)
        if inspected_cell and is_same_grid:
            parameter = self.selected_parameter
            self._inspect_nearest_cell(*inspected_cell)
            self.selected_parameter = parameter
        self.old_walkthrough = old_walkthrough if is_edit and is_same_grid else None
        if self.old_walkthrough and walkthrough.is_animated and self.step == 0:
            self.seek_step(self.last_step)
        self._discard_stale_selection()
        if not (self.old_walkthrough and old_presenter and new_presenter):
            return ""
        column = (self.frame.grid.cursor or CellPosition(0)).column
        summary = summarize_changes(old_presenter, new_presenter, column, self.selected_parameter)
        if not is_reload:
            return summary
        if request.edits:
            return f"The file was reloaded; your edits still apply until U undoes them. {summary}"
        return f"The file was reloaded. {summary}"

    def seek_step(self, step: int) -> None:
        """Pause at `step`, clamped to the walkthrough, and stop inspecting."""
        self.step, self.is_playing = min(max(step, 0), self.last_step), False
        self.inspected_cell, self._elapsed_seconds = None, 0.0
        self._discard_stale_selection()

    def seek_stage(self, direction: int) -> None:
        self.seek_step(self.walkthrough.find_stage_end(self.step, direction))

    def move_horizontally(self, direction: int) -> None:
        """Move the parameter selection by one column in `direction`, or else move by one step."""
        if self.selected_parameter is None:
            self.seek_step(self.step + direction)
        else:
            self._move_selection(self.selected_parameter, direction, 0)

    def toggle_playback(self) -> None:
        is_playing = not self.is_playing
        is_restart = is_playing and self.step == self.last_step
        self.seek_step(0 if is_restart else self.step)
        self.is_playing = is_playing
        if not is_restart:  # the user has had time to read this step
            self._elapsed_seconds = self._get_duration(self.step) - 0.5 / self.speed

    def advance_playback(self, elapsed_seconds: float) -> bool:
        """Advance playback by `elapsed_seconds`. Return whether the screen needs a redraw."""
        if not self.is_playing:
            return False
        step, remaining_seconds = self.step, self._elapsed_seconds + elapsed_seconds
        while step < self.last_step and remaining_seconds >= (duration := self._get_duration(step)):
            step, remaining_seconds = step + 1, remaining_seconds - duration
        has_moved, old_countdown = step != self.step, self.countdown
        self.seek_step(step)
        self.is_playing, self._elapsed_seconds = step < self.last_step, remaining_seconds
        return has_moved or not self.is_playing or self.countdown != old_countdown

    def _get_duration(self, step: int) -> float:
        """Return the seconds for which playback shows `step`. A higher speed shortens reading."""
        reading_seconds = self.walkthrough.reading_seconds.get(step, 0.0)
        return 1 / self.speed + reading_seconds * min(self.default_speed / self.speed, 1)

    def adjust_speed(self, direction: int) -> None:
        self.preferences.speed = _find_neighbor(list(PLAYBACK_SPEEDS), self.speed, direction)

    def select_next_units(self) -> None:
        all_units = list(Units)
        self.preferences.units = all_units[(all_units.index(self.units) + 1) % len(all_units)]

    def toggle_tables(self) -> None:
        self.preferences.toggle_visibility("model")
        self.selected_parameter = None

    def select_next_table(self) -> None:
        """Select a parameter in the next table, or clear the selection after the last table."""
        names = [None, *self.tables]
        current_name = self.selected_parameter.table if self.selected_parameter else None
        name = names[(names.index(current_name) + 1) % len(names)]
        self.preferences.visible_elements.add("model")
        self.selected_parameter = None
        if name is not None and (presenter := self.walkthrough.presenter):
            table, used_parameters = (
                self.tables[name],
                presenter.find_used_parameters(self.frame.edges),
            )
            candidates = filter(used_parameters.__contains__, table.iter_parameters())
            self.select_parameter(next(candidates, next(table.iter_parameters(), None)))

    def select_parameter(self, parameter: ParameterId | None) -> None:
        """Select `parameter` for editing. The model of a quiz is read-only."""
        if parameter and (parameter.row, parameter.column) != (START, STOP) and not self.is_quiz:
            self.selected_parameter, self.is_playing = parameter, False

    def _move_selection(self, parameter: ParameterId, column_delta: int, row_delta: int) -> None:
        """Select the parameter at `column_delta` and `row_delta` from `parameter`. The columns of
        all tables form one sequence.
        """
        tables = self.tables
        columns = [(table.name, column) for table in tables.values() for column in table.columns]
        name, column = _find_neighbor(columns, (parameter.table, parameter.column), column_delta)
        rows = list(tables[name].rows)
        row = _find_neighbor(rows, parameter.row, row_delta) if parameter.row in rows else rows[0]
        self.select_parameter(ParameterId(name, row, column))

    def _discard_stale_selection(self) -> None:
        """Clear the selection if the current tables do not contain the selected parameter."""
        if parameter := self.selected_parameter:
            table = self.tables.get(parameter.table)
            if not (table and parameter.row in table.rows and parameter.column in table.columns):
                self.selected_parameter = None

    def inspect_cell(self, position: CellPosition | None) -> None:
        """Inspect the cell at `position`. In a quiz, submit that cell as the answer instead."""
        self.is_playing, self.selected_parameter = False, None
        if not self.is_quiz:
            self.inspected_cell = position
        elif position and (question := self.question):
            previous_column = self.walkthrough.get_step_id(self.step).column - 1
            if position.column == previous_column and position.row in question.choices:
                self.submit_answer(position.row)

    def move_cursor(self, column_delta: int, row_delta: int) -> None:
        """Move the parameter selection, or else the inspected cell, by `column_delta` and
        `row_delta`.
        """
        if self.selected_parameter is not None:
            self._move_selection(self.selected_parameter, column_delta, row_delta)
        elif not self.is_quiz:
            column, row = self.frame.grid.cursor or CellPosition(0)
            self._inspect_nearest_cell(column + column_delta, row, row_delta)

    def _inspect_nearest_cell(self, column: int, row: Key, row_delta: int = 0) -> None:
        """Inspect `row` + `row_delta` in `column`, or a path's cell if the column lacks `row`."""
        grid = self.frame.grid
        column = min(max(column, 0), len(grid.columns) - 1)
        rows = [key for key in grid.rows if grid.get_cell(column, key).text]
        if row in rows:
            self.inspect_cell(CellPosition(column, _find_neighbor(rows, row, row_delta)))
        elif rows:
            path_rows = (drawn_path.get_row(column) for drawn_path in grid.drawn_paths)
            row = next((key for key in path_rows if key in rows), rows[0])
            self.inspect_cell(CellPosition(column, row))

    def submit_choice(self, choice_number: int) -> None:
        """Answer the current question with the choice at the 1-based `choice_number`."""
        choices = self.question.choices if self.question else ()
        if 0 < choice_number <= len(choices):
            self.submit_answer(choices[choice_number - 1])

    def submit_answer(self, response: Key) -> None:
        if question := self.question:
            step_id = self.walkthrough.get_step_id(self.step)
            self.graded_answers[step_id] = question.grade_answer(response)


def _find_neighbor(items: list[Key], item: Key, offset: int) -> Key:
    """Return the element `offset` positions after `item`, clamped to the ends of `items`."""
    return items[min(max(items.index(item) + offset, 0), len(items) - 1)]
