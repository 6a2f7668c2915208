"""The data model of an exercise, and its conversion to a document."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tagtrellis_tui.export.document import (
    Document,
    DocumentTable,
    Heading,
    Subheading,
    iter_explanation_parts,
    tabulate_grid,
)
from tagtrellis_tui.walkthrough.overlays import build_parameter_grid
from tagtrellis_tui.walkthrough.parameters import TABLE_TITLES
from tagtrellis_tui.walkthrough.presenters.base import Presenter
from tagtrellis_tui.walkthrough.questions import Quiz
from tagtrellis_tui.walkthrough.steps import DisplayOptions, Frame, Stage, StepId, Walkthrough

LABELS = ("NOUN", "VERB", "ADJ", "ADV")
VOCABULARIES = (
    ("fish", "sleep", "play"),
    ("time", "flies", "fast"),
    ("watch", "light", "run"),
    ("book", "back", "clean"),
    ("cook", "dry", "rest"),
)


class ExerciseSize(NamedTuple):
    word_count: int = 3
    label_count: int = 2
    sentence_count: int = 3


class WorkedSolution(Walkthrough):
    """Selected frames of other walkthroughs, so that each step has a single description."""

    is_animated, has_other_units = True, False

    def __init__(self, source_walkthrough: Walkthrough, frames: Sequence[Frame]) -> None:
        self.description, self.units, self.presenter = (
            source_walkthrough.description,
            source_walkthrough.units,
            source_walkthrough.presenter,
        )
        self.frames = frames
        super().__init__([Stage("step", n) for n in range(len(frames))])

    def build_frame(self, step_id: StepId, options: DisplayOptions) -> Frame:
        """Return the first frame whose cursor is `options.inspected_cell`, or else the frame of
        `step_id`.
        """
        frame = self.frames[step_id.column]
        matching_frames = (
            candidate
            for candidate in self.frames
            if candidate.grid.cursor == options.inspected_cell
        )
        return next(matching_frames, frame)

    def list_printed_steps(self) -> list[int]:
        """Return the last step with each title."""
        return list({frame.title: n for n, frame in enumerate(self.frames)}.values())


class Exercise(NamedTuple):
    question: Sequence[str | DocumentTable]
    conclusion: str  # the answer, and what the exercise demonstrates
    solution: WorkedSolution
    quiz: Quiz
    data: dict[str, Any]  # the JSON form of the exercise, with the key "answer"


def list_frames(walkthrough: Walkthrough, *phases: str) -> list[Frame]:
    """Return the frames of `walkthrough` whose phase is in `phases`."""
    step_ids = map(walkthrough.get_step_id, range(len(walkthrough)))
    options = DisplayOptions(walkthrough.units)
    return [
        walkthrough.build_frame(step_id, options) for step_id in step_ids if step_id.phase in phases
    ]


def tabulate_model(presenter: Presenter) -> list[DocumentTable]:
    """Return the parameters of `presenter.model` as document tables."""
    grids = {
        TABLE_TITLES[table.name]: build_parameter_grid(presenter, table, set())
        for table in presenter.list_tables(0)
    }
    return [
        document_table
        for title, grid in grids.items()
        for document_table in tabulate_grid(title, grid)
    ]


def build_exercise_document(
    title: str, exercises: Sequence[Exercise], includes_solutions: bool
) -> Document:
    """Return the document of `exercises`. If `includes_solutions`, solutions replace the blank
    tables.
    """
    parts: list[str | DocumentTable] = []
    for n, exercise in enumerate(exercises, 1):
        if len(exercises) > 1:
            parts.append(Heading(f"Problem {n}"))
        parts += [
            part
            for part in exercise.question
            if isinstance(part, str) or not (includes_solutions and part.is_blank)
        ]
        if includes_solutions:
            parts += [Subheading("Solution:"), exercise.conclusion]
            for step, frame in enumerate(exercise.solution.frames):
                parts += iter_explanation_parts(frame)
                if step in exercise.solution.list_printed_steps():
                    parts += tabulate_grid(frame.title, frame.grid)
    return Document(title, parts)
