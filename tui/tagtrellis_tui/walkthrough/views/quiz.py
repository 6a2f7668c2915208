"""A quiz on the backpointer and the score of each trellis cell."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from random import Random

from tagtrellis import log_partition
from tagtrellis.inference.explanations import RecurrenceTerm, is_tie, list_incoming_terms
from tagtrellis.inference.log_space import log_sum_exp
from tagtrellis.transitions import State
from tagtrellis_tui.drawing.blocks import Block, Row, Table
from tagtrellis_tui.drawing.grid import Cell, CellPosition, Grid
from tagtrellis_tui.drawing.styled_text import Style, build_line
from tagtrellis_tui.walkthrough.formatting import format_state
from tagtrellis_tui.walkthrough.presenters.base import Presenter
from tagtrellis_tui.walkthrough.questions import Question, Quiz
from tagtrellis_tui.walkthrough.steps import FILLING, DisplayOptions, Frame, Stage, StepId
from tagtrellis_tui.walkthrough.units import Units
from tagtrellis_tui.walkthrough.views.decoding import DecodingView
from tagtrellis_tui.walkthrough.views.forward_backward import TOTAL, ForwardBackwardView

MAX_CHOICE_COUNT = 5
POINTER_QUESTION, SCORE_QUESTION = "pointer", "number"
TRANSPOSED_TABLE_MISTAKE = "with the transition table transposed: a row is the previous label"


class TrellisQuiz(Quiz):
    """A quiz on each cell that has more than one possible predecessor.

    If `is_exercise`, it asks about every cell, and the user finds the scores in the model's tables.
    """

    presenter: Presenter

    def __init__(
        self, source_view: DecodingView | ForwardBackwardView, is_exercise: bool = False
    ) -> None:
        self.source_view, self.presenter, self.is_exercise = (
            source_view,
            source_view.presenter,
            is_exercise,
        )
        self.description, self.units, self.is_forward = (
            source_view.description,
            source_view.units,
            isinstance(source_view, ForwardBackwardView),
        )
        self.table = (
            source_view.alpha.table
            if isinstance(source_view, ForwardBackwardView)
            else source_view.search.table
        )
        stages = []
        for i in range(len(self.presenter.words)):
            items = []
            for state in self.presenter.list_states(i):
                has_choice = i > 0 and self._has_several_predecessors(i, state)
                if has_choice and not self.is_forward:
                    items.append((state, POINTER_QUESTION))
                if has_choice or is_exercise:
                    items.append((state, SCORE_QUESTION))
            stages.append(Stage(FILLING, i, items))
        if self.is_forward:
            stages.append(Stage(TOTAL))
        super().__init__(stages)

    def build_solution(self, units: Units) -> Frame:
        step = (
            self.source_view.find_matching_step(StepId(TOTAL))
            if self.is_forward
            else len(self.source_view) - 1
        )
        return self.source_view.get_frame(step, DisplayOptions(units))

    def build_question(self, step_id: StepId, units: Units) -> Question:
        if step_id.phase == TOTAL:
            return self._build_total_question(units)
        i, (state, question_kind) = step_id.column, step_id.item
        solution_frame = self.source_view.build_frame(
            StepId(FILLING, i, state), DisplayOptions(units)
        )
        terms = list_incoming_terms(self.presenter.trellis, self.table, i, state)
        terms = [term for term in terms if term.total > -inf]
        cell_name = f"{format_state(state)} at {self.presenter.format_word(i)}"
        if self.presenter.words.count(self.presenter.words[i]) > 1:
            cell_name += f" (word {i + 1})"
        if question_kind == POINTER_QUESTION:
            return self._build_pointer_question(
                f"Where will {cell_name} point back to?", solution_frame, terms, units
            )
        return self._build_score_question(
            f"What is {'α' if self.is_forward else 'V'} for {cell_name}?",
            solution_frame,
            terms,
            units,
        )

    def _build_total_question(self, units: Units) -> Question:
        answer = units.convert_score(log_partition(self.presenter.trellis))
        mistakes = {
            "from the best last cell alone": units.convert_score(max(self.table[-1].values()))
        }
        prompt, is_probability = (
            "What is the probability of the sentence?",
            units is Units.PROBABILITY,
        )
        return Question(
            prompt, self.build_solution(units), [answer], mistakes, is_probability=is_probability
        )

    def _build_pointer_question(
        self, prompt: str, solution_frame: Frame, terms: Sequence[RecurrenceTerm], units: Units
    ) -> Question:
        """Return a backpointer question whose choices are the states of `terms`, shuffled.
        Every state that ties for the best total is correct.
        """
        choices = list(terms[:MAX_CHOICE_COUNT])
        Random(prompt).shuffle(choices)
        rows = [[str(n), *self._format_term(term, units)] for n, term in enumerate(choices, 1)]
        column_count = 2 if self.is_exercise else 4
        header = ["key", "from", "V", f"{units.product_operator} transition"][:column_count]
        mistakes = {
            "from the best cell alone, without its transition": max(
                terms, key=lambda term: term.cell
            ),
            TRANSPOSED_TABLE_MISTAKE: max(
                self._transpose_terms(solution_frame, terms), key=lambda term: term.total
            ),
            "from the best transition alone, without its cell": max(
                terms, key=lambda term: term.transition
            ),
        }
        return Question(
            prompt,
            solution_frame._replace(
                grid=_hide_cursor_score(solution_frame),
                explanation=self._explain_best_term(terms, choices, units),
            ),
            [term.state for term in terms if is_tie(term.total, terms[0].total)],
            {text: term.state for text, term in mistakes.items()},
            [Table(header, [Row(row[:column_count]) for row in rows], "<<>>"[:column_count])],
            [term.state for term in choices],
        )

    def _build_score_question(
        self, prompt: str, solution_frame: Frame, terms: Sequence[RecurrenceTerm], units: Units
    ) -> Question:
        def combine_terms(
            terms: Sequence[RecurrenceTerm], is_forward: bool = self.is_forward
        ) -> float:
            totals = [term.total for term in terms]
            return units.convert_score(log_sum_exp(totals) if is_forward else max(totals))

        wrong_operator = (
            "a maximum instead of the sum" if self.is_forward else "a sum instead of the maximum"
        )
        greedy_term = max(terms, key=lambda term: term.cell)
        mistakes = {
            "with the emission left out": combine_terms(
                [term._replace(emission=0.0) for term in terms]
            ),
            f"with {wrong_operator}": combine_terms(terms, not self.is_forward),
            TRANSPOSED_TABLE_MISTAKE: combine_terms(self._transpose_terms(solution_frame, terms)),
            "with the transition left out": combine_terms(
                [term._replace(transition=0.0) for term in terms]
            ),
            "by extending only the best cell, as greedy search does": combine_terms([greedy_term]),
        }
        hints: list[Block] = []
        if not self.is_exercise:
            hints.append(build_line(f"Its emission is {units.format_score(terms[0].emission)}."))
            rows = [Row(self._format_term(term, units)) for term in terms[:MAX_CHOICE_COUNT]]
            hints.append(Table(["from", "V", f"{units.product_operator} transition"], rows, "<>>"))
        return Question(
            prompt,
            solution_frame,
            [combine_terms(terms)],
            mistakes,
            hints,
            (),
            units is Units.PROBABILITY,
        )

    def _explain_best_term(
        self, terms: Sequence[RecurrenceTerm], choices: Sequence[RecurrenceTerm], units: Units
    ) -> list[Block]:
        """Return the products of `choices`. They omit the emission, which is the same for all."""
        rows = [
            Row(
                [*self._format_term(term, units), units.format_score(term.cell + term.transition)],
                Style.PATH if is_tie(term.total, terms[0].total) else Style.PLAIN,
            )
            for term in choices
        ]
        result_name = "product" if units is Units.PROBABILITY else "sum"
        return [
            build_line(
                f"The best predecessor is {format_state(terms[0].state)}: "
                f"it has the largest {result_name}."
            ),
            Table(
                ["from", "V", f"{units.product_operator} transition", f"= {result_name}"],
                rows,
                "<>>>",
            ),
        ]

    def _format_term(self, term: RecurrenceTerm, units: Units) -> list[str]:
        return [
            format_state(term.state),
            units.format_score(term.cell),
            units.format_score(term.transition),
        ]

    def _transpose_terms(
        self, solution_frame: Frame, terms: Sequence[RecurrenceTerm]
    ) -> Sequence[RecurrenceTerm]:
        """Return `terms` as they would be if the transition table were transposed."""
        i, state = solution_frame.grid.cursor or CellPosition(0)
        if not i or self.presenter.has_pair_states:
            return terms
        row = self.presenter.trellis.into(i)[state]
        return [term._replace(transition=row[term.state]) for term in terms]

    def _has_several_predecessors(self, i: int, state: State) -> bool:
        transitions, previous_column = self.presenter.trellis.into(i), self.table[i - 1]
        predecessors = (
            p
            for p, score in previous_column.items()
            if score + transitions[p].get(state, -inf) > -inf
        )
        is_possible = self.table[i].get(state, -inf) > -inf
        return is_possible and None not in (next(predecessors, None), next(predecessors, None))


def _hide_cursor_score(solution_frame: Frame) -> Grid:
    """Return the grid of `solution_frame` with the cursor's score hidden, because the next question
    asks for it.
    """
    grid = solution_frame.grid
    return replace(
        grid,
        get_cell=lambda *position: (
            Cell("?") if position == grid.cursor else grid.get_cell(*position)
        ),
    )
