"""The forward pass, the backward pass, and then the marginals as a heat map."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

from tagtrellis import STOP, NoPathError, forward, forward_backward
from tagtrellis.inference.explanations import (
    RecurrenceTerm,
    list_final_terms,
    list_incoming_terms,
    list_outgoing_terms,
)
from tagtrellis.inference.log_space import softmax
from tagtrellis.transitions import State
from tagtrellis_tui.drawing.blocks import Block
from tagtrellis_tui.drawing.grid import Caption, Cell, CellPosition, DrawnPath, Grid
from tagtrellis_tui.drawing.styled_text import Style, TextRun, build_line, make_strong
from tagtrellis_tui.walkthrough.explanations import build_term_table, explain_no_path
from tagtrellis_tui.walkthrough.presenters.base import Edge, Presenter
from tagtrellis_tui.walkthrough.score_table import ScoreTable
from tagtrellis_tui.walkthrough.search import (
    ALTERNATIVE_COUNT,
    find_columns_to_fill,
    get_pending_cell,
    is_after,
)
from tagtrellis_tui.walkthrough.source import CodeReference
from tagtrellis_tui.walkthrough.steps import (
    FILLING,
    NO_PATH,
    OVERVIEW,
    RESULT,
    DisplayOptions,
    Frame,
    Stage,
    StepId,
    Walkthrough,
)
from tagtrellis_tui.walkthrough.units import Units
from tagtrellis_tui.walkthrough.views.marginals import HeatMap

TOTAL, BACKWARD, BETA, MARGINALS = "total", "backward", "beta", "marginals"
EMPTY_CAPTIONS = [Caption("", lambda i: TextRun(""))]


class ForwardBackwardView(Walkthrough):
    presenter: Presenter
    is_animated = True
    printed_phases = (TOTAL, BETA, RESULT)

    def __init__(self, presenter: Presenter) -> None:
        self.presenter, self.description, self.units = (
            presenter,
            presenter.description,
            presenter.units,
        )
        self.failure: list[Block] = []
        try:
            self.posterior = posterior = forward_backward(presenter.trellis)
        except NoPathError as error:
            self.alpha = ScoreTable(presenter, forward(presenter.trellis))
            self.failure = explain_no_path(presenter, error, self.alpha.table)
        else:
            self.alpha, self.beta = (
                ScoreTable(presenter, table) for table in (posterior.alpha, posterior.beta)
            )
            self.heat_map = HeatMap(presenter, posterior)
        self.columns = columns = find_columns_to_fill(self.alpha)
        stages = [Stage(OVERVIEW), *(Stage(FILLING, i, presenter.list_states(i)) for i in columns)]
        if not self.failure:
            stages += [
                Stage(TOTAL),
                *(Stage(BACKWARD, i, presenter.list_states(i)) for i in columns[::-1]),
            ]
            stages += [Stage(BETA), *(Stage(MARGINALS, i) for i in columns)]
        super().__init__([*stages, Stage(RESULT)])

    def build_frame(self, step_id: StepId, options: DisplayOptions) -> Frame:
        units, position = options.units, options.inspected_cell or step_id.position
        if step_id.phase == BACKWARD:
            return self._build_backward_frame(position, step_id.position, units)
        if step_id.phase == BETA:
            return (
                self._build_backward_frame(position, CellPosition(-1), units)
                if position.row
                else self._build_beta_table_frame(units)
            )
        if step_id.phase in (MARGINALS, RESULT) and not self.failure:
            return self.heat_map.build_frame(position, step_id, units)
        last_filled_cell = {OVERVIEW: CellPosition(-1), FILLING: step_id.position}.get(
            step_id.phase, CellPosition(self.columns[-1])
        )
        if position.row is not None:
            return self._build_forward_frame(position, last_filled_cell, units)
        grid = self._build_alpha_grid(
            CellPosition(max(last_filled_cell.column, 0)), last_filled_cell, units
        )
        title = self._format_title("Forward, α", units)
        if step_id.phase == TOTAL:
            return Frame(
                title,
                grid,
                "The sum of all paths",
                self._explain_partition(units),
                CodeReference.TOTAL,
            )
        if step_id.phase == RESULT:
            return Frame(title, grid, NO_PATH, self.failure, CodeReference.TOTAL)
        overview = [
            build_line("Forward is Viterbi with a sum instead of the maximum."),
            build_line(
                make_strong("α"),
                " sums the paths from the start to a cell, and ",
                make_strong("β"),
                " sums those from the cell to the end. Their product sums all paths through it.",
            ),
        ]
        return Frame(title, grid, "Overview", [*self.failure, *overview], CodeReference.FORWARD)

    def _build_forward_frame(
        self, position: CellPosition, last_filled_cell: CellPosition, units: Units
    ) -> Frame:
        (i, state), presenter = position, self.presenter
        terms = list_incoming_terms(presenter.trellis, self.alpha.table, i, state)
        terms = [term for term in terms if presenter.can_precede(term.state, state)]
        blocks = self._explain_sum(position, self.alpha, terms, ("from", "α"), units)
        if terms and state in self.alpha.table[i]:
            lines, tables = presenter.explain_score(i, terms[0].state, state, units)
            blocks = [blocks[0], *lines, *blocks[1:], *tables]
        drawn_paths = [
            DrawnPath([y, state], style, i - 1) for y, style in _select_largest_terms(terms)
        ]
        grid = replace(
            self._build_alpha_grid(position, last_filled_cell, units), drawn_paths=drawn_paths
        )
        title, edges = (
            self._format_title("Forward, α", units),
            [Edge(i, term.state, state) for term in terms],
        )
        return Frame(
            title, grid, presenter.format_heading(*position), blocks, CodeReference.FORWARD, edges
        )

    def _build_backward_frame(
        self, position: CellPosition, last_filled_cell: CellPosition, units: Units
    ) -> Frame:
        (i, state), presenter = position, self.presenter

        def get_cell(column: int, row: State) -> Cell:
            is_later = column == last_filled_cell.column and is_after(
                presenter, CellPosition(column, row), last_filled_cell
            )
            if (is_later or column < last_filled_cell.column) and (column, row) != position:
                return get_pending_cell(presenter, column, row)
            beta_cell = self.beta.get_cell(column, row, units)
            return beta_cell if row in self.beta.table[column] else Cell("")

        terms = list_outgoing_terms(presenter.trellis, self.beta.table, i, state)
        terms = [term for term in terms if presenter.can_precede(state, term.state)]
        drawn_paths = [DrawnPath([state, y], style, i) for y, style in _select_largest_terms(terms)]
        grid = self.beta.build_grid(
            units, get_cell, cursor=position, drawn_paths=drawn_paths, captions=EMPTY_CAPTIONS
        )
        blocks = self._explain_sum(position, self.beta, terms, ("to", "β"), units)
        code = CodeReference.LAST_BACKWARD if i == self.columns[-1] else CodeReference.BACKWARD
        blocks[1:1] = self.presenter.explain_label_bias(units)
        edges = [Edge(min(i + 1, self.columns[-1]), state, term.state) for term in terms]
        title = self._format_title("Backward, β", units)
        return Frame(title, grid, presenter.format_heading(*position), blocks, code, edges)

    def _build_beta_table_frame(self, units: Units) -> Frame:
        def get_cell(i: int, state: State) -> Cell:
            return self.beta.get_cell(i, state, units) if state in self.beta.table[i] else Cell("")

        grid = self.beta.build_grid(
            units, get_cell, cursor=CellPosition(0), captions=EMPTY_CAPTIONS
        )
        definition = build_line(
            "Each β is the sum over all paths from its cell to the end of the sentence."
        )
        blocks = [definition, *self.presenter.explain_label_bias(units)]
        title = self._format_title("Backward, β", units)
        return Frame(title, grid, "The backward table", blocks, CodeReference.BACKWARD)

    def _explain_sum(
        self,
        position: CellPosition,
        scores: ScoreTable,
        terms: Sequence[RecurrenceTerm],
        headers: tuple[str, str],
        units: Units,
    ) -> list[Block]:
        if position.row not in scores.table[position.column]:
            return self.presenter.explain_missing_cell(*position)
        score = scores.table[position.column][position.row]
        operation = "The sum" if units is Units.PROBABILITY else "The log-sum"
        is_forward = headers[0] == "from"
        count_text = f"{len(terms)} {'incoming' if is_forward else 'outgoing'} edge"
        if len(terms) != 1:
            count_text += "s"
        endpoint_argument = {"target" if is_forward else "source": position.row}
        return [
            build_line(
                f"{operation} over {count_text}: {headers[1]} = ",
                make_strong(units.format_score(score)),
                ".",
            ),
            build_term_table(
                self.presenter,
                terms,
                headers,
                _annotate_percentages(terms),
                units,
                **endpoint_argument,
            ),
        ]

    def _explain_partition(self, units: Units) -> list[Block]:
        terms = list_final_terms(self.presenter.trellis, self.alpha.table)
        description = self.presenter.partition_description
        if self.presenter.scheme:
            description = f"the sum over the paths that {self.presenter.scheme} allows"
        if units is not Units.PROBABILITY:
            description = f"where Z is {description}"
        z = make_strong(units.format_score(self.posterior.log_partition, 5))
        name = "Z" if units is Units.PROBABILITY else f"{units.value} Z"
        return [
            build_line(f"{name} = ", z, f", {description}."),
            build_term_table(
                self.presenter,
                terms,
                ("last", "α"),
                _annotate_percentages(terms),
                units,
                target=STOP,
            ),
        ]

    def _build_alpha_grid(
        self, position: CellPosition, last_filled_cell: CellPosition, units: Units
    ) -> Grid:
        def get_cell(i: int, state: State) -> Cell:
            if (
                is_after(self.presenter, CellPosition(i, state), last_filled_cell)
                and (i, state) != position
            ):
                return get_pending_cell(self.presenter, i, state)
            return self.alpha.get_cell(i, state, units)

        return self.alpha.build_grid(units, get_cell, cursor=position, captions=EMPTY_CAPTIONS)

    def _format_title(self, name: str, units: Units) -> str:
        return f"{name} · {self.presenter.format_units(units)}"


def _annotate_percentages(terms: Sequence[RecurrenceTerm]) -> dict[State, TextRun]:
    """Return each term's percentage of the sum of `terms`."""
    totals = {term.state: term.total for term in terms if term.total > -inf}
    return (
        {state: TextRun(f"{fraction:4.0%}") for state, fraction in softmax(totals).items()}
        if totals
        else {}
    )


def _select_largest_terms(terms: Sequence[RecurrenceTerm]) -> list[tuple[State, Style]]:
    """Return the state and path style of the first 1 + ALTERNATIVE_COUNT `terms`, except those
    with a total of -inf.
    """
    states = [term.state for term in terms[: 1 + ALTERNATIVE_COUNT] if term.total > -inf]
    return [(state, Style.MUTED if rank else Style.PATH) for rank, state in enumerate(states)]
