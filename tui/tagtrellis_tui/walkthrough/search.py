"""One run of the Viterbi recurrence, exact or with a beam, and explanations of its cells."""

from collections.abc import Sequence
from math import inf

from tagtrellis import NoPathError, beam, every_cell, viterbi
from tagtrellis.inference.explanations import RecurrenceTerm, is_tie, list_incoming_terms
from tagtrellis.inference.viterbi import backtrace, fill_table
from tagtrellis.transitions import State
from tagtrellis_tui.drawing.blocks import Block
from tagtrellis_tui.drawing.grid import Cell, CellPosition, DrawnPath
from tagtrellis_tui.drawing.styled_text import Line, Style, TextRun, build_line, make_strong
from tagtrellis_tui.walkthrough.explanations import (
    PathComparison,
    build_term_table,
    explain_no_path,
)
from tagtrellis_tui.walkthrough.formatting import format_state
from tagtrellis_tui.walkthrough.presenters.base import Edge, Presenter
from tagtrellis_tui.walkthrough.score_table import PENDING_CELL, ScoreTable, rank_states
from tagtrellis_tui.walkthrough.units import Units

ALTERNATIVE_COUNT = 2
MAX_DRAWN_LENGTH = 100  # more columns than a screen shows


class Search:
    """The result of beam search with `beam_width`, or of exact Viterbi if `beam_width` is None.

    If there is no path, `path` is empty and `error` is set.
    """

    def __init__(self, presenter: Presenter, beam_width: int | None = None) -> None:
        self.presenter, self.beam_width, trellis = presenter, beam_width, presenter.trellis
        self.name = (
            "Viterbi"
            if beam_width is None
            else "greedy"
            if beam_width == 1
            else f"beam {beam_width}"
        )
        select_survivors = every_cell if beam_width is None else beam(beam_width)
        self.error: NoPathError | None = None
        try:
            self.path, self.score, self.table, self.pointers = viterbi(trellis, select_survivors)
        except NoPathError as error:
            self.path, self.score, self.error = [], -inf, error
            self.table, self.pointers = fill_table(trellis, select_survivors)
        self.labels = trellis.labels_of(self.path)
        self.scores = ScoreTable(presenter, self.table)
        self.pruned_states: list[set[State]] = [set() for _ in self.table]
        for i, column in enumerate(self.table[:-1] if beam_width else ()):
            reachable_states = {state for state, score in column.items() if score > -inf}
            self.pruned_states[i] = reachable_states - set(select_survivors(column))

    def get_cell(self, i: int, state: State, units: Units, is_beam_applied: bool = True) -> Cell:
        """Return the cell of `state` at word `i`, marked as pruned if `is_beam_applied` and the
        beam excludes it.
        """
        text, style, _ = self.scores.get_cell(i, state, units)
        pointer = format_state(self.pointers[i][state]) if state in self.pointers[i] else ""
        return Cell(
            text,
            Style.PRUNED if is_beam_applied and state in self.pruned_states[i] else style,
            pointer,
        )

    def get_partial_cell(
        self, i: int, state: State, units: Units, last_filled_cell: CellPosition
    ) -> Cell:
        """Return the cell of `state` at word `i` in a table filled up to `last_filled_cell`."""
        if is_after(self.presenter, CellPosition(i, state), last_filled_cell):
            return get_pending_cell(self.presenter, i, state)
        return self.get_cell(i, state, units, is_beam_applied=i < last_filled_cell.column)

    def list_terms(self, i: int, state: State) -> list[RecurrenceTerm]:
        """Return the incoming terms of `state` at word `i`, with the best first and the pruned ones
        last.
        """
        terms = list_incoming_terms(self.presenter.trellis, self.table, i, state)
        best_predecessor, pruned_states = (
            self.pointers[i].get(state),
            self.pruned_states[i - 1] if i else (),
        )
        terms = [term for term in terms if self.presenter.can_precede(term.state, state)]
        return sorted(
            terms, key=lambda term: (term.state != best_predecessor, term.state in pruned_states)
        )

    def list_incoming_edges(self, i: int, state: State) -> list[Edge]:
        pruned_states = self.pruned_states[i - 1] if i else ()
        return [
            Edge(i, term.state, state)
            for term in self.list_terms(i, state)
            if term.state not in pruned_states
        ]

    def trace_path(self, i: int, state: State) -> list[State]:
        """Return the last MAX_DRAWN_LENGTH states of the best path that ends in `state` at word
        `i`, or [] if there is none.
        """
        pointers = self.pointers[max(i + 1 - MAX_DRAWN_LENGTH, 0) : i + 1]
        return backtrace(pointers, state) if state in self.pointers[i] else []

    def list_paths(self, i: int, state: State) -> list[DrawnPath]:
        """Return the best path into `state` at word `i`, followed by up to ALTERNATIVE_COUNT
        others.
        """
        if state not in self.pointers[i] or i == 0:
            return [DrawnPath(self.trace_path(i, state))]
        terms = [term for term in self.list_terms(i, state) if term.total > -inf]
        terms = [term for term in terms if term.state not in self.pruned_states[i - 1]]
        return [
            DrawnPath(
                [*self.trace_path(i - 1, term.state), state],
                Style.MUTED if rank else Style.PATH,
                max(i - MAX_DRAWN_LENGTH, 0),
            )
            for rank, term in enumerate(terms[: 1 + ALTERNATIVE_COUNT])
        ]

    def explain_cell(self, i: int, state: State, units: Units) -> list[Block]:
        """Return the explanation of the score of `state` at word `i`."""
        presenter = self.presenter
        if state not in self.table[i]:
            return presenter.explain_missing_cell(i, state)
        terms, score = self.list_terms(i, state), self.table[i][state]
        if not terms:
            return [build_line("No path reaches the previous word, so none reaches this cell.")]
        pruned_states = self.pruned_states[i - 1] if i else set()
        annotations = {state: TextRun("✗ pruned", Style.MUTED) for state in pruned_states}
        if score == -inf:
            is_forbidden = all(presenter.is_forbidden(term.state, state) for term in terms)
            reason = "Every incoming transition is impossible"
            if is_forbidden:
                reason = f"{presenter.scheme} forbids every incoming transition"
            summary = build_line(f"{reason}, so no path goes through this cell.")
        else:
            unpruned_terms = [term for term in terms if term.state not in pruned_states]
            source_text = (
                f"The best predecessor is {format_state(terms[0].state)}" if i else "From the start"
            )
            summary = build_line(
                f"{source_text}: V = ",
                make_strong(units.format_score(score)),
                ".",
                *self.describe_tie(unpruned_terms),
            )
            annotations |= annotate_best_terms(unpruned_terms)
        lines, tables = presenter.explain_score(i, terms[0].state, state, units)
        table = build_term_table(presenter, terms, ("from", "V"), annotations, units, target=state)
        return [summary, *lines, table, *tables]

    def describe_tie(self, terms: Sequence[RecurrenceTerm]) -> Line:
        """Return a sentence that names the terms that tie with `terms[0]`, or an empty line."""
        tied_terms = [term for term in terms[1:] if is_tie(term.total, terms[0].total)]
        if not tied_terms:
            return []
        is_exact = all(term.total == terms[0].total for term in tied_terms)
        names = ", ".join(format_state(term.state) for term in tied_terms[:3])
        if len(tied_terms) > 3:
            names += ", …"
        rule = "the label listed first wins" if is_exact else "rounding decides"
        return build_line(TextRun(f" It ties with {names}: {rule}.", Style.ACCENT))

    def explain_search_error(
        self, exact_search: Search, pruned_index: int, units: Units
    ) -> list[Block]:
        """Return the reason why the beam pruned `exact_search.path` at word `pruned_index`."""
        presenter, column = self.presenter, self.table[pruned_index]
        pruned_state = exact_search.path[pruned_index]
        best_state = rank_states(column)[0]
        scores_text = " to ".join(
            units.format_score(column[state], 3) for state in (best_state, pruned_state)
        )
        i = next(i for i, label in enumerate(exact_search.labels) if label != self.labels[i])
        comparison = PathComparison(
            presenter, exact_search.path, self.path, start_index=pruned_index + 1
        )
        summary = build_line(
            f"{self.name.capitalize()} takes ",
            TextRun(self.labels[i], Style.PATH),
            f" for {presenter.format_word(i)}; Viterbi takes ",
            TextRun(exact_search.labels[i], Style.ACCENT),
            f". At {presenter.format_word(pruned_index)} {format_state(best_state)} "
            f"leads {format_state(pruned_state)}, {scores_text}, so the best path is pruned. ",
            *comparison.describe_largest_difference(
                units, f"Viterbi keeps {format_state(pruned_state)} too, and gains"
            ),
        )
        return [summary, comparison.build_table(("Viterbi", self.name), units)]

    def explain_failure(self) -> list[Block]:
        """Return the reason why this search found no path."""
        assert self.error is not None
        if self.beam_width is not None and (exact_search := Search(self.presenter)).path:
            message = f"Every path that {self.name} kept reaches an impossible transition."
            return [
                build_line(TextRun(message, Style.ERROR), " Viterbi finds:"),
                self.presenter.render_tagged_sentence(exact_search.labels),
            ]
        table = self.table if self.beam_width is None else exact_search.table
        return explain_no_path(self.presenter, self.error, table)


def annotate_best_terms(terms: Sequence[RecurrenceTerm]) -> dict[State, TextRun]:
    """Return the annotations for `terms[0]`, which is the best, and for terms that tie with it."""
    tie_annotations = {
        term.state: TextRun("◀ tie", Style.ACCENT)
        for term in terms
        if is_tie(term.total, terms[0].total)
    }
    return tie_annotations | {terms[0].state: TextRun("◀", Style.PATH)}


def is_after(presenter: Presenter, position: CellPosition, last_filled_cell: CellPosition) -> bool:
    """Whether `position` is filled after `last_filled_cell`. A row of None means a column."""
    if position.column != last_filled_cell.column:
        return position.column > last_filled_cell.column
    return (
        last_filled_cell.row is not None
        and presenter.row_indices[position.row] > presenter.row_indices[last_filled_cell.row]
    )


def get_pending_cell(presenter: Presenter, i: int, state: State) -> Cell:
    """Return the placeholder for the unfilled cell of `state` at word `i`."""
    return PENDING_CELL if presenter.has_cell(i, state) else Cell("")


def find_columns_to_fill(scores: ScoreTable) -> range:
    """Return the column indices of `scores`, up to and including the first unreachable column."""
    last_index = next(
        (i for i, maximum in enumerate(scores.column_maxima) if maximum == -inf),
        len(scores.column_maxima) - 1,
    )
    return range(last_index + 1)
