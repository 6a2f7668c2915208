"""Viterbi, beam search and greedy search: the recurrence, the stop scores and the backtrace."""

from collections.abc import Sequence
from math import inf
from typing import Any

from tagtrellis.inference.explanations import is_tie, list_final_terms
from tagtrellis.transitions import State
from tagtrellis.trellis import START, STOP
from tagtrellis_tui.drawing.blocks import Block, Row, Table
from tagtrellis_tui.drawing.grid import Cell, CellPosition, DrawnPath, Grid
from tagtrellis_tui.drawing.styled_text import (
    Line,
    Style,
    TextRun,
    build_line,
    make_muted,
    make_strong,
)
from tagtrellis_tui.walkthrough.explanations import build_path_table, build_term_table
from tagtrellis_tui.walkthrough.formatting import format_state
from tagtrellis_tui.walkthrough.merging import explain_merging, find_first_merge
from tagtrellis_tui.walkthrough.presenters.base import Edge, Presenter
from tagtrellis_tui.walkthrough.score_table import rank_states
from tagtrellis_tui.walkthrough.search import (
    ALTERNATIVE_COUNT,
    Search,
    annotate_best_terms,
    find_columns_to_fill,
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

PRUNING, TERMINATION, BACKTRACE = "pruning", "termination", "backtrace"


class DecodingView(Walkthrough):
    presenter: Presenter
    is_animated = True

    def __init__(
        self, presenter: Presenter, beam_width: int | None = None, explains_merging: bool = False
    ) -> None:
        """If `explains_merging`, Viterbi says at one cell why it may discard paths."""
        self.presenter, self.description, self.units = (
            presenter,
            presenter.description,
            presenter.units,
        )
        self.search = search = Search(presenter, beam_width)
        self.exact_search = Search(presenter) if beam_width else search
        self.failure = search.explain_failure() if search.error else []
        # The index of the first word at which the beam prunes the best path.
        self.pruned_index = next(
            (i for i, y in enumerate(self.exact_search.path) if y in search.pruned_states[i]), None
        )
        self.columns = find_columns_to_fill(search.scores)
        stages = [Stage(OVERVIEW)]
        for i in self.columns:
            stages.append(Stage(FILLING, i, presenter.list_states(i)))
            if search.pruned_states[i]:
                stages.append(Stage(PRUNING, i))
        if search.path:
            stages.append(Stage(TERMINATION))
            stages += [Stage(BACKTRACE, i) for i in reversed(self.columns)]
        super().__init__([*stages, Stage(RESULT)])
        self.first_merge = find_first_merge(search) if explains_merging and not beam_width else None

    def list_key_steps(self) -> list[int]:
        merges = [self.first_merge] if self.first_merge else []
        return super().list_key_steps() + [
            self.find_matching_step(StepId(FILLING, *cell)) for cell in merges
        ]

    def build_frame(self, step_id: StepId, options: DisplayOptions) -> Frame:
        frame_builders = {
            OVERVIEW: self._build_overview_frame,
            FILLING: self._build_filling_frame,
            PRUNING: self._build_pruning_frame,
            TERMINATION: self._build_stop_frame,
            BACKTRACE: self._build_backtrace_frame,
            RESULT: self._build_result_frame,
        }
        if options.inspected_cell is None:
            return frame_builders[step_id.phase](step_id, options.units)
        last_filled_cell = {
            OVERVIEW: CellPosition(-1),
            FILLING: step_id.position,
            PRUNING: step_id.position,
        }.get(step_id.phase)
        return self._build_cell_frame(
            options.inspected_cell,
            last_filled_cell or CellPosition(len(self.presenter.words)),
            options.units,
        )

    def _build_cell_frame(
        self, position: CellPosition, last_filled_cell: CellPosition, units: Units
    ) -> Frame:
        """Return the frame that explains `position`, filled up to `last_filled_cell`."""
        search, presenter = self.search, self.presenter

        def get_cell(i: int, state: State) -> Cell:
            partial_cell = search.get_partial_cell(i, state, units, last_filled_cell)
            return (
                search.get_cell(i, state, units, is_beam_applied=False)
                if (i, state) == position
                else partial_cell
            )

        drawn_paths = search.list_paths(*position)
        traced_path = DrawnPath(
            search.path if last_filled_cell.column == len(presenter.words) else []
        )
        captions = [presenter.build_caption("", traced_path)]
        grid = search.scores.build_grid(
            units,
            get_cell,
            cursor=position,
            drawn_paths=drawn_paths,
            captions=captions,
            has_pointers=True,
        )
        heading = presenter.format_heading(*position)
        frame = self._assemble_frame(
            grid, units, heading, search.explain_cell(*position, units), CodeReference.CELL
        )
        return frame._replace(edges=search.list_incoming_edges(*position))

    def _build_overview_frame(self, step_id: StepId, units: Units) -> Frame:
        operands = ["V[previous word, p]", *self.presenter.factor_names]
        state_kind = "pair of labels" if self.presenter.has_pair_states else "label"
        blocks: list[Block] = [
            *self.failure,
            build_line(
                f"Each cell will hold the score of the best path to its word and {state_kind}:"
            ),
            build_line(
                make_strong(
                    f"V[word, y] = max over p of {f' {units.product_operator} '.join(operands)}"
                )
            ),
            build_line(
                "The transition scores the label y after the previous label p",
                ", and the emission scores the word under y" * self.presenter.has_emissions,
                ". A backpointer stores the best p.",
                " Scores are logarithms, so they are added." * (units is not Units.PROBABILITY),
            ),
        ]
        if self.search.beam_width:
            kept_cells_text = (
                "best cell"
                if self.search.beam_width == 1
                else f"{self.search.beam_width} best cells"
            )
            blocks.append(
                build_line(f"This search extends only the {kept_cells_text} of each column.")
            )
        if legend := self.presenter.describe_labels():
            blocks.append(legend)
        grid = self._build_grid(units, CellPosition(-1), cursor=CellPosition(0))
        return self._assemble_frame(grid, units, "Overview", blocks, CodeReference.START)

    def _build_filling_frame(self, step_id: StepId, units: Units) -> Frame:
        frame = self._build_cell_frame(step_id.position, step_id.position, units)
        if step_id.position != self.first_merge:
            return frame
        tables = [block for block in frame.explanation if isinstance(block, Table)]
        return frame._replace(
            explanation=[*explain_merging(self.search, step_id.position, units), *tables]
        )

    def _build_pruning_frame(self, step_id: StepId, units: Units) -> Frame:
        i, search = step_id.column, self.search
        column, pruned_states = search.table[i], search.pruned_states[i]
        reachable_states = [state for state in rank_states(column) if column[state] > -inf]
        surviving_states = [state for state in reachable_states if state not in pruned_states]
        blocks: list[Block] = [
            build_line(
                f"The search keeps {len(surviving_states)} of {len(reachable_states)} cells."
            )
        ]
        if i == self.pruned_index:
            message = (
                f"The best path is pruned here: it needs {format_state(self.exact_search.path[i])}."
            )
            blocks.append(build_line(TextRun(message, Style.ERROR)))
        rows = [
            Row([format_state(y), units.format_score(column[y]), "kept"], Style.PATH)
            if y in surviving_states
            else Row([format_state(y), units.format_score(column[y]), "✗ pruned"], Style.MUTED)
            for y in reachable_states
        ]
        grid = self._build_grid(
            units,
            CellPosition(i),
            i,
            cursor=CellPosition(i),
            drawn_paths=self._list_survivor_paths(i, surviving_states),
        )
        blocks.append(Table(["cell", "V", ""], rows, "<><"))
        return self._assemble_frame(
            grid, units, f"The beam at {self.presenter.format_word(i)}", blocks, CodeReference.PRUNE
        )

    def _build_stop_frame(self, step_id: StepId, units: Units) -> Frame:
        search, last_index = self.search, self.columns[-1]
        terms = list_final_terms(self.presenter.trellis, search.table)
        stop_note = "The stop score, for ending on a label, is included."
        if self.presenter.trellis.stop is None:
            stop_note = "This model lets any label end the sentence."
        summary = f"{stop_note} The best path ends in {format_state(terms[0].state)}: "
        blocks: list[Block] = [
            build_line(
                summary,
                make_strong(units.format_score(search.score)),
                ".",
                *search.describe_tie(terms),
            ),
            build_term_table(
                self.presenter, terms, ("last", "V"), annotate_best_terms(terms), units, target=STOP
            ),
        ]
        drawn_paths = self._list_survivor_paths(
            last_index, [term.state for term in terms if term.total > -inf]
        )
        grid = self._build_grid(
            units, cursor=CellPosition(last_index, search.path[last_index]), drawn_paths=drawn_paths
        )
        edges = [Edge(last_index, term.state, STOP) for term in terms]
        return self._assemble_frame(grid, units, "Stop", blocks, CodeReference.STOP)._replace(
            edges=edges
        )

    def _build_backtrace_frame(self, step_id: StepId, units: Units) -> Frame:
        i, presenter, path = step_id.column, self.presenter, self.search.path
        pointer_text = (
            f"points back to {format_state(path[i - 1])}." if i else "points back to the start."
        )
        traced_path = DrawnPath(path[i:], start=i)
        drawn_paths = [
            traced_path,
            DrawnPath(path[i - 1 : i + 1] if i else [], Style.ACCENT, i - 1),
        ]
        entities = presenter.find_entities(self.search.labels[i : i + 100], i)
        grid = self._build_grid(
            units,
            cursor=CellPosition(i, path[i]),
            drawn_paths=drawn_paths,
            traced_path=traced_path,
            entities=entities,
        )
        label = TextRun(presenter.describe_state(presenter.format_label(path[i])), Style.PATH)
        summary = build_line(f"{presenter.format_word(i)} is ", label, f". Its cell {pointer_text}")
        blocks = [summary, *self.search.explain_cell(i, path[i], units)]
        frame = self._assemble_frame(
            grid, units, f"Backtrace: word {i + 1}", blocks, CodeReference.BACKTRACE
        )
        return frame._replace(edges=[Edge(i, path[i - 1] if i else START, path[i])])

    def _build_result_frame(self, step_id: StepId, units: Units) -> Frame:
        search, presenter = self.search, self.presenter
        if self.failure:
            grid = self._build_grid(
                units, CellPosition(self.columns[-1]), cursor=CellPosition(self.columns[-1])
            )
            return self._assemble_frame(grid, units, NO_PATH, self.failure, CodeReference.STOP)
        result_drawn_path, entities = DrawnPath(search.path), presenter.find_entities(search.labels)
        if self.pruned_index is not None and not is_tie(search.score, self.exact_search.score):
            exact_drawn_path = DrawnPath(self.exact_search.path, Style.ACCENT)
            captions = [
                presenter.build_caption(search.name, result_drawn_path),
                presenter.build_caption("Viterbi", exact_drawn_path, result_drawn_path[0]),
            ]
            grid = self._build_grid(
                units,
                cursor=CellPosition(self.pruned_index),
                drawn_paths=[result_drawn_path, exact_drawn_path],
                captions=captions,
                entities=entities,
            )
            return self._assemble_frame(
                grid,
                units,
                "A search error",
                search.explain_search_error(self.exact_search, self.pruned_index, units),
                CodeReference.PRUNE,
            )
        grid = self._build_grid(
            units,
            cursor=CellPosition(0),
            drawn_paths=[result_drawn_path],
            traced_path=result_drawn_path,
            entities=entities,
        )
        blocks: list[Block] = [
            *self._describe_score(units),
            presenter.render_tagged_sentence(search.labels),
        ]
        blocks += build_path_table(presenter, search.path, units)
        frame = self._assemble_frame(grid, units, "The best path", blocks, CodeReference.RESULT)
        return frame._replace(edges=presenter.list_path_edges(search.path))

    def _describe_score(self, units: Units) -> list[Line]:
        search, format_units = self.search, self.presenter.format_units
        other_units = Units.LN if units is Units.PROBABILITY else Units.PROBABILITY
        score = make_strong(f"{format_units(units)} {units.format_score(search.score, 5)}")
        lines = [
            build_line(
                score,
                make_muted(
                    f"   ({format_units(other_units)} {other_units.format_score(search.score, 5)})"
                ),
            )
        ]
        if search.beam_width:
            lines.append(build_line("Viterbi finds no better path."))
        return lines

    def _list_survivor_paths(self, i: int, states: Sequence[State]) -> list[DrawnPath]:
        paths = [self.search.trace_path(i, state) for state in states[: 1 + ALTERNATIVE_COUNT]]
        return [
            DrawnPath(path, Style.MUTED if rank else Style.PATH, i + 1 - len(path))
            for rank, path in enumerate(paths)
        ]

    def _build_grid(
        self,
        units: Units,
        last_filled_cell: CellPosition | None = None,
        pruned_column: int = -1,
        traced_path: DrawnPath | None = None,
        **grid_fields: Any,
    ) -> Grid:
        """Return the grid in `units`, filled up to `last_filled_cell` unless it is None. The beam
        is also applied to `pruned_column`.
        """

        def get_cell(i: int, state: State) -> Cell:
            if last_filled_cell is None or i == pruned_column:
                return self.search.get_cell(i, state, units)
            return self.search.get_partial_cell(i, state, units, last_filled_cell)

        grid_fields.setdefault(
            "captions", [self.presenter.build_caption("", traced_path or DrawnPath([]))]
        )
        return self.search.scores.build_grid(units, get_cell, has_pointers=True, **grid_fields)

    def _assemble_frame(
        self, grid: Grid, units: Units, heading: str, blocks: Sequence[Block], code: CodeReference
    ) -> Frame:
        beam_width = self.search.beam_width
        name = {None: "Viterbi", 1: "Greedy search"}.get(
            beam_width, f"Beam search, {beam_width} wide"
        )
        return Frame(f"{name} · {self.presenter.format_units(units)}", grid, heading, blocks, code)
