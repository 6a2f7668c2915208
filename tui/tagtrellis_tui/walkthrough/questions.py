"""The base classes of quizzes: questions that each hide one cell, and the grading of answers."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from tagtrellis_tui.drawing.blocks import Block, Row, Table
from tagtrellis_tui.drawing.grid import Cell, CellPosition, DrawnPath, Key
from tagtrellis_tui.drawing.styled_text import Style, TextRun, build_line, make_muted, make_strong
from tagtrellis_tui.walkthrough.formatting import format_state
from tagtrellis_tui.walkthrough.steps import (
    DisplayOptions,
    Frame,
    GradedAnswer,
    Stage,
    StepId,
    Walkthrough,
)
from tagtrellis_tui.walkthrough.units import Units

SCORE = "score"
MAX_LISTED_ANSWER_COUNT = 200
ANSWER_TOLERANCE = (
    0.02  # relative for a probability and absolute for a score: about two significant digits
)


class Question(NamedTuple):
    """A multiple-choice question if it has `choices`, and otherwise a numeric question."""

    prompt: str
    solution_frame: Frame
    answers: Sequence[Key]  # all correct answers
    mistakes: Mapping[str, Key]  # maps each known mistake to the answer that it produces
    hints: Sequence[Block] = ()
    choices: Sequence[Key] = ()
    is_probability: bool = True
    hides_grid: bool = False  # set if the grid would reveal the answer

    def grade_answer(self, response: Key) -> GradedAnswer:
        """Return whether `response` is correct, and the known mistake that produces it, if any."""
        is_correct = any(self._matches_answer(response, answer) for answer in self.answers)
        mistakes = (
            text for text, answer in self.mistakes.items() if self._matches_answer(response, answer)
        )
        return GradedAnswer(
            self.format_answer(response), is_correct, "" if is_correct else next(mistakes, "")
        )

    def format_answer(self, answer: Key) -> str:
        return format_state(answer) if self.choices else f"{answer:z.4g}"

    def list_accepted_intervals(self, answer: Key) -> list[tuple[float, float]]:
        """Return the ranges of the responses that count as `answer`. A choice is its index."""
        if self.choices:
            return [(n, n) for n, choice in enumerate(self.choices) if choice == answer]
        if not self.is_probability:
            return [(answer - ANSWER_TOLERANCE, answer + ANSWER_TOLERANCE)]
        bounds = sorted([answer * (1 - ANSWER_TOLERANCE), answer / (1 - ANSWER_TOLERANCE)])
        return [(bounds[0], bounds[1]), (float(f"{answer:.2g}"),) * 2]

    def _matches_answer(self, response: Key, answer: Key) -> bool:
        number = self.choices.index(response) if self.choices else response
        return any(low <= number <= high for low, high in self.list_accepted_intervals(answer))


class Quiz(Walkthrough):
    """Base class of quizzes: walkthroughs with one question per step and the score at the last
    step.
    """

    printed_phases = (SCORE,)

    def __init__(self, stages: Sequence[Stage]) -> None:
        super().__init__([*stages, Stage(SCORE)])

    @abstractmethod
    def build_question(self, step_id: StepId, units: Units) -> Question: ...

    @abstractmethod
    def build_solution(self, units: Units) -> Frame: ...

    def build_frame(self, step_id: StepId, options: DisplayOptions) -> Frame:
        correct_count = sum(
            graded_answer.is_correct for graded_answer in options.graded_answers.values()
        )
        score_text = f"{correct_count} correct of {len(options.graded_answers)}"
        if step_id.phase == SCORE:
            frame = self.build_solution(options.units)
            frame = frame._replace(
                heading="Your score", explanation=self._summarize_answers(score_text, options)
            )
        elif graded_answer := options.graded_answers.get(step_id):
            frame = build_answered_frame(self.build_question(step_id, options.units))
            feedback = (
                f"Correct: {graded_answer.text}."
                if graded_answer.is_correct
                else f"Incorrect: you answered {graded_answer.text}."
            )
            line = build_line(
                TextRun(feedback, Style.PATH if graded_answer.is_correct else Style.ERROR),
                TextRun(
                    f" That is what you get {graded_answer.mistake}."
                    if graded_answer.mistake
                    else "",
                    Style.ACCENT,
                ),
                f" Score: {score_text}.",
                make_muted("  → shows the next question."),
            )
            frame = frame._replace(explanation=[line, *frame.explanation])
        else:
            frame = build_question_frame(self.build_question(step_id, options.units))
        return frame._replace(title=f"Quiz · {score_text} · {frame.title.rpartition(' · ')[2]}")

    def _summarize_answers(self, score_text: str, options: DisplayOptions) -> list[Block]:
        question_count, rows = len(self) - 1, []
        if not question_count:
            return [
                build_line("No cell of this trellis has two predecessors. Try another sentence.")
            ]
        for step_id in islice(
            map(self.get_step_id, range(question_count)), MAX_LISTED_ANSWER_COUNT
        ):
            question, graded_answer = (
                self.build_question(step_id, options.units),
                options.graded_answers.get(step_id),
            )
            cells = [question.prompt, question.format_answer(question.answers[0])]
            if graded_answer is None:
                rows.append(Row([*cells, ""]))
            else:
                mark, style = ("✓", Style.PATH) if graded_answer.is_correct else ("✗", Style.ERROR)
                rows.append(Row([*cells, f"{mark} {graded_answer.text}"], style))
        summary = build_line(
            make_strong(score_text),
            f", with {question_count - len(options.graded_answers)} not answered.",
        )
        return [summary, Table(["question", "answer", "your answer"], rows, "<<<")]


class ListQuiz(Quiz):
    """A quiz over a precomputed list of questions."""

    def __init__(self, source_walkthrough: Walkthrough, questions: Sequence[Question]) -> None:
        self.description, self.units, self.presenter = (
            source_walkthrough.description,
            source_walkthrough.units,
            source_walkthrough.presenter,
        )
        self.questions = questions
        super().__init__([Stage("question", n) for n in range(len(questions))])

    def build_question(self, step_id: StepId, units: Units) -> Question:
        return self.questions[step_id.column]

    def build_solution(self, units: Units) -> Frame:
        return self.questions[-1].solution_frame


def build_answered_frame(question: Question) -> Frame:
    """Return the solution frame of `question`. If `question.hides_grid`, its cells are masked,
    because they contain later answers.
    """
    grid, pending_cell = question.solution_frame.grid, Cell("·", Style.FAINT)
    if not question.hides_grid:
        return question.solution_frame
    return question.solution_frame._replace(
        grid=replace(grid, get_cell=lambda i, row: pending_cell, drawn_paths=(), captions=()),
        edges=(),
    )


def build_question_frame(question: Question) -> Frame:
    """Return the frame that asks `question`, with the answer removed from the grid."""
    grid = question.solution_frame.grid
    position = grid.cursor or CellPosition(0)

    def get_cell(i: int, row: Key) -> Cell:
        if (i, row) == position and not question.hides_grid:
            return Cell("?")
        base_cell = Cell("·", Style.FAINT) if question.hides_grid else grid.get_cell(i, row)
        return base_cell._replace(style=Style.PLAIN) if base_cell.style is Style.PATH else base_cell

    choices = () if question.hides_grid else question.choices
    drawn_paths = [
        DrawnPath([state, position.row], Style.MUTED, position.column - 1) for state in choices
    ]
    instructions = "Type it, and press Enter."
    if question.choices:
        instructions = "Press its number, or click it." if choices else "Press its number."
    captions = [] if question.hides_grid else grid.captions
    return question.solution_frame._replace(
        grid=replace(
            grid, get_cell=get_cell, drawn_paths=drawn_paths, captions=captions, has_pointers=False
        ),
        explanation=[
            build_line(make_strong(question.prompt), make_muted(f"  {instructions}")),
            *question.hints,
        ],
        edges=(),
    )
