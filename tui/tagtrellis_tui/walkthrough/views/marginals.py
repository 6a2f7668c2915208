"""The marginals as a heat map, which is the last phase of the forward-backward view."""

from tagtrellis.inference.decoders import choose_likeliest_labels
from tagtrellis.inference.forward_backward import Posterior
from tagtrellis.transitions import State
from tagtrellis_tui.drawing.blocks import Block, Row, Table
from tagtrellis_tui.drawing.grid import Caption, Cell, CellPosition, Grid
from tagtrellis_tui.drawing.styled_text import Style, TextRun, build_line, make_muted, make_strong
from tagtrellis_tui.walkthrough.formatting import format_state
from tagtrellis_tui.walkthrough.presenters.base import Presenter
from tagtrellis_tui.walkthrough.score_table import build_heat_cell, rank_states
from tagtrellis_tui.walkthrough.search import get_pending_cell
from tagtrellis_tui.walkthrough.source import CodeReference
from tagtrellis_tui.walkthrough.steps import (
    RESULT,
    Frame,
    StepId,
)
from tagtrellis_tui.walkthrough.units import Units, format_percentage


class HeatMap:
    def __init__(self, presenter: Presenter, posterior: Posterior) -> None:
        self.presenter, self.posterior = presenter, posterior
        self.probabilities = [
            posterior.compute_state_marginals(i) for i in range(len(presenter.words))
        ]
        self.labels = choose_likeliest_labels(posterior.marginals, presenter.trellis.scheme)

    def build_frame(self, position: CellPosition, step_id: StepId, units: Units) -> Frame:
        presenter = self.presenter
        visible_column_count = (
            len(presenter.words) if step_id.phase == RESULT else step_id.column + 1
        )

        def get_cell(i: int, state: State) -> Cell:
            if not presenter.has_cell(i, state):
                return Cell("")
            is_visible = i < visible_column_count or (i, state) == position
            return (
                build_heat_cell(self.probabilities[i].get(state, 0.0))
                if is_visible
                else get_pending_cell(presenter, i, state)
            )

        caption = Caption(
            "", lambda i: TextRun(self.labels[i] if i < visible_column_count else "", Style.PATH)
        )
        grid = Grid(
            presenter.words, presenter.rows, get_cell, 4, position, captions=[caption], gap=1,
            rank_rows=lambda i: rank_states(self.probabilities[i]),
            entities=presenter.find_entities(self.labels[:visible_column_count]),
        )  # fmt: skip
        title = "Marginals · p(label | all the words)"
        if step_id.phase == RESULT and position.row is None:
            return Frame(
                title,
                grid,
                "The most probable label of each word",
                self._explain_result(),
                CodeReference.MARGINAL,
            )
        heading = presenter.format_heading(*position)
        return Frame(
            title, grid, heading, self._explain_marginal(position, units), CodeReference.MARGINAL
        )

    def _explain_marginal(self, position: CellPosition, units: Units) -> list[Block]:
        i, probabilities = position.column, self.probabilities[position.column]
        if position.row is not None and position.row not in probabilities:
            return self.presenter.explain_missing_cell(*position)
        selected_state = rank_states(probabilities)[0] if position.row is None else position.row
        z = units.format_score(self.posterior.log_partition)
        formula = "α × β / Z, with Z" if units is Units.PROBABILITY else "α + β − log Z, which"
        tables = self.posterior.alpha, self.posterior.beta
        rows = [
            Row(
                [format_state(y), *(units.format_score(table[i][y]) for table in tables),
                 f"{probabilities[y]:.4f}", "█" * round(20 * probabilities[y])],
                Style.PATH if y == selected_state else Style.PLAIN,
            )
            for y in sorted(rank_states(probabilities), key=lambda y: y != selected_state)
        ]  # fmt: skip
        label = self.presenter.format_label(selected_state)
        probability = make_strong(format_percentage(self.posterior.marginals[i][label]))
        return [
            build_line(f"p({label}) = ", probability, f". A cell's marginal is {formula} = {z}."),
            Table(["cell", "α", f"{units.product_operator} β", "marginal", ""], rows, "<>>><"),
        ]

    def _explain_result(self) -> list[Block]:
        marginals = self.posterior.marginals
        i = min(range(len(marginals)), key=lambda i: marginals[i][self.labels[i]])
        probabilities = [
            (y, marginals[i][y]) for y in rank_states(marginals[i])[:3] if marginals[i][y]
        ]
        top_labels = ", ".join(
            f"{label} {format_percentage(probability)}" for label, probability in probabilities
        )
        blocks: list[Block] = [
            build_line(f"The least certain word is {self.presenter.format_word(i)}: {top_labels}.")
        ]
        if not self.presenter.has_probabilities:
            blocks.append(
                build_line(make_muted("This model was not trained to give probabilities."))
            )
        return [*blocks, self.presenter.render_tagged_sentence(self.labels)]
