"""Baum-Welch, with one step for each iteration and a chart of the likelihood."""

from collections.abc import Mapping
from functools import cache
from math import inf

from tagtrellis import HMM
from tagtrellis.learning.counting import sum_rows
from tagtrellis.learning.unsupervised.baum_welch import compute_expected_counts, run_em_step
from tagtrellis.learning.unsupervised.symmetry import describe_symmetry
from tagtrellis.learning.unsupervised.unlabelled import parse_sentences
from tagtrellis.models.hmm_transitions import join_transitions
from tagtrellis.transitions import State
from tagtrellis_tui.drawing.blocks import Block, Row, Table
from tagtrellis_tui.drawing.grid import Cell, CellPosition, Grid
from tagtrellis_tui.drawing.styled_text import Style, TextRun, build_line, make_muted, make_strong
from tagtrellis_tui.walkthrough.formatting import format_state
from tagtrellis_tui.walkthrough.presenters.base import Presenter
from tagtrellis_tui.walkthrough.source import CodeReference
from tagtrellis_tui.walkthrough.steps import DisplayOptions, Frame, Stage, StepId, Walkthrough
from tagtrellis_tui.walkthrough.units import Units, format_exponential

ITERATION_COUNT, CHART_HEIGHT = 10, 8
BAR_CHARACTERS = " ▁▂▃▄▅▆▇█"
EM_NOTE = "E step: compute the expected counts. M step: divide by the row total."
type ValuesByParameter = Mapping[tuple[State, State], float]


class BaumWelchView(Walkthrough):
    is_animated = True
    printed_phases = ("iteration",)
    units = Units.LN

    def __init__(self, presenter: Presenter) -> None:
        assert isinstance(presenter.model, HMM)
        self.description, self.word_count = presenter.description, len(presenter.words)
        self.models, self.likelihoods = [presenter.model], list[float]()
        sentences = parse_sentences([presenter.words])
        for _ in range(ITERATION_COUNT + 1):
            next_model, likelihood = run_em_step(self.models[-1], sentences)
            self.models.append(next_model)
            self.likelihoods.append(likelihood)
        self.symmetry_description = describe_symmetry(presenter.model, [])
        self.get_expected_counts = cache(
            lambda n: compute_expected_counts(self.models[n], sentences)
        )
        super().__init__([Stage("iteration", n) for n in range(ITERATION_COUNT + 1)])

    def build_frame(self, step_id: StepId, options: DisplayOptions) -> Frame:
        n, units = (options.inspected_cell or step_id).column, options.units
        name = "likelihood" if units is Units.PROBABILITY else f"{units.value} likelihood"
        model, previous_model = self.models[n], self.models[max(n - 1, 0)]
        gain_text = units.format_gap(max(self.likelihoods[n] - self.likelihoods[n - 1], 0.0))
        blocks: list[Block] = [
            build_line(
                f"The {name} of the {self.word_count} words is ",
                make_strong(units.format_score(self.likelihoods[n], 5)),
                f" ({gain_text})." if n else " at the start.",
            ),
            build_line(
                make_muted(EM_NOTE if n else "The next step computes this model's expected counts.")
            ),
        ]
        if self.symmetry_description:
            blocks.append(
                build_line(TextRun(f"Note that {self.symmetry_description}.", Style.ACCENT))
            )
        if n:
            transition_counts, emission_counts, _ = self.get_expected_counts(n - 1)
            blocks.append(
                _build_estimate_table(
                    "transition",
                    transition_counts,
                    join_transitions(previous_model),
                    join_transitions(model),
                )
            )
            blocks.append(
                _build_estimate_table(
                    "emission", emission_counts, previous_model.emission, model.emission
                )
            )
        grid = self._build_chart(max(n, step_id.column), n, units)
        title = f"Baum-Welch · {name} by iteration"
        return Frame(title, grid, f"Iteration {n} of {ITERATION_COUNT}", blocks, CodeReference.EM)

    def _build_chart(self, last_iteration: int, current_iteration: int, units: Units) -> Grid:
        min_likelihood = min(self.likelihoods)
        level_size = (max(self.likelihoods) - min_likelihood) / (CHART_HEIGHT - 1)
        heights = [
            1 + (value - min_likelihood) / (level_size or 1.0)
            for value in self.likelihoods[: last_iteration + 1]
        ]

        def get_cell(n: int, level: int) -> Cell:
            """Return the segment at `level` of the bar of iteration `n`. The minimum likelihood
            fills 1 level, and the maximum fills CHART_HEIGHT.
            """
            character_index = (
                min(max(round(8 * (heights[n] - level)), 0), 8) if n <= last_iteration else 0
            )
            return Cell(
                BAR_CHARACTERS[character_index],
                Style.ACCENT if n == current_iteration else Style.LABEL,
            )

        rows = {
            level: units.format_score(min_likelihood + level * level_size, 3)
            for level in reversed(range(CHART_HEIGHT))
        }
        names = [str(n) for n in range(ITERATION_COUNT + 1)]
        return Grid(
            names, rows, get_cell, 3, CellPosition(current_iteration), gap=1, bar_heights=heights
        )


def _build_estimate_table(
    name: str,
    counts: ValuesByParameter,
    old_scores: ValuesByParameter,
    new_scores: ValuesByParameter,
) -> Table:
    """Return a table of each parameter's entry in `counts` (E step), `new_scores` (M step) and
    `old_scores`.
    """
    possible_counts = {
        key: counts.get(key, 0.0) for key, score in old_scores.items() if score > -inf
    }
    totals, rows = sum_rows(possible_counts), []
    condition_indices = {condition: n for n, condition in enumerate(totals)}
    for condition, outcome in sorted(possible_counts, key=lambda key: condition_indices[key[0]]):
        key = condition, outcome
        cells = [f"{possible_counts[key]:.4g}", f"{totals[condition]:.4g}"]
        cells += [
            format_exponential(new_scores.get(key, -inf)),
            format_exponential(old_scores[key]),
        ]
        rows.append(Row([f"p({format_state(outcome)} | {format_state(condition)})", *cells]))
    return Table([name, "expected count", "÷ row total", "= new", "old"], rows, "<>>>>")
