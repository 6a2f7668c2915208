"""The base class of walkthroughs: a sequence of steps, and a pure function from step to frame."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from tagtrellis.transitions import State
from tagtrellis_tui.drawing.blocks import Block
from tagtrellis_tui.drawing.grid import CellPosition, Grid
from tagtrellis_tui.drawing.styled_text import to_plain_text
from tagtrellis_tui.walkthrough.presenters.base import Edge, Presenter
from tagtrellis_tui.walkthrough.source import CodeReference
from tagtrellis_tui.walkthrough.units import Units

OVERVIEW, FILLING, RESULT = "overview", "filling", "result"  # phases that views share
WORDS_PER_SECOND, MAX_READING_SECONDS = 4, 20
NO_PATH = "No path"  # the heading of a frame that reports that no path exists


class Stage(NamedTuple):
    """A group of steps, usually the cells of one column. The `]` key advances by one stage."""

    phase: str
    column: int = 0
    items: Sequence[State] = (None,)


class StepId(NamedTuple):
    """A step identifier that is comparable across the walkthroughs of other models and views."""

    phase: str
    column: int = 0
    item: State = None

    @property
    def position(self) -> CellPosition:
        return CellPosition(self.column, self.item)


class GradedAnswer(NamedTuple):
    """A user's answer to a quiz question, with its grade."""

    text: str
    is_correct: bool
    mistake: str  # the known mistake that produces the answer, if any


@dataclass(frozen=True)
class DisplayOptions:
    """The user's choices that affect a frame, other than the step."""

    units: Units
    inspected_cell: CellPosition | None = None
    graded_answers: Mapping[StepId, GradedAnswer] = field(default_factory=dict)


class Frame(NamedTuple):
    title: str
    grid: Grid
    heading: str
    explanation: Sequence[Block]
    code: CodeReference
    edges: Sequence[Edge] = ()  # the edges whose scores the step uses


class Walkthrough(ABC):
    description: str  # the model or the corpus, for the title bar
    units: Units  # the default units
    presenter: Presenter | None = None  # set if the columns are the words of one sentence
    has_other_units = True  # whether its frames can be shown in any units
    is_animated = False  # whether playback starts automatically
    printed_phases: Sequence[str] = (RESULT,)  # an export has the last grid of each

    def __init__(self, stages: Sequence[Stage]) -> None:
        self.stages = [stage for stage in stages if stage.items]
        self.stage_starts = [0, *accumulate(len(stage.items) for stage in self.stages)]

    @abstractmethod
    def build_frame(self, step_id: StepId, options: DisplayOptions) -> Frame:
        """Return the frame of the step that `step_id` identifies."""

    def __len__(self) -> int:
        return self.stage_starts[-1]

    def get_title(self) -> str:
        """Return the name of the view, without its units."""
        return self.get_frame(0, DisplayOptions(self.units)).title.partition(" · ")[0]

    def list_key_steps(self) -> list[int]:
        """Return the steps that introduce an idea: by default, the first step of each phase."""
        first_steps: dict[str, int] = {}
        for stage, start in zip(self.stages, self.stage_starts, strict=False):
            first_steps.setdefault(stage.phase, start)
        return list(first_steps.values())

    @cached_property
    def reading_seconds(self) -> dict[int, float]:
        """The time that playback waits at each key step, so that its text can be read."""
        seconds_by_step = {}
        for step in self.list_key_steps():
            blocks = self.get_frame(step, DisplayOptions(self.units)).explanation
            lines = [to_plain_text(block) for block in blocks if isinstance(block, list)]
            seconds_by_step[step] = min(
                len(" ".join(lines).split()) / WORDS_PER_SECOND, MAX_READING_SECONDS
            )
        return seconds_by_step

    def get_frame(self, step: int, options: DisplayOptions) -> Frame:
        """Return the frame of the step with index `step`."""
        return self.build_frame(self.get_step_id(step), options)

    def get_step_id(self, step: int) -> StepId:
        stage_index = bisect_right(self.stage_starts, step) - 1
        phase, column, items = self.stages[stage_index]
        return StepId(phase, column, items[step - self.stage_starts[stage_index]])

    def find_matching_step(self, step_id: StepId) -> int:
        """Return the step for the same cell as `step_id`, or else for the same word, or else 0."""
        for phase in step_id.phase, FILLING if step_id.phase not in (OVERVIEW, RESULT) else None:
            for start, stage in zip(self.stage_starts, self.stages, strict=False):
                if (stage.phase, stage.column) == (phase, step_id.column):
                    return start + (
                        stage.items.index(step_id.item) if step_id.item in stage.items else 0
                    )
        return 0

    def find_stage_end(self, step: int, direction: int) -> int:
        """Return the nearest last step of a stage after `step` if `direction` > 0, and otherwise
        before `step`.
        """
        stage_ends = [start - 1 for start in self.stage_starts[1:]]
        if direction > 0:
            return next((end for end in stage_ends if end > step), step)
        return next((end for end in reversed(stage_ends) if end < step), 0)

    def list_printed_steps(self) -> list[int]:
        """Return the steps whose grids appear in plain text and in exports."""
        phases = [stage.phase for stage in self.stages]
        return [
            end - 1
            for phase, next_phase, end in zip(
                phases, [*phases[1:], ""], self.stage_starts[1:], strict=True
            )
            if phase in self.printed_phases and phase != next_phase
        ]
