"""The best path through the user's pins, compared with the decoder's path to classify the error."""

from collections.abc import Mapping

from tagtrellis import InputError, NoPathError, pinned, viterbi
from tagtrellis.inference.explanations import is_tie
from tagtrellis.inference.viterbi import fill_table
from tagtrellis.transitions import State
from tagtrellis_tui.drawing.blocks import Block
from tagtrellis_tui.drawing.grid import Caption, CellPosition, DrawnPath
from tagtrellis_tui.drawing.styled_text import Line, Style, TextRun, build_line, make_strong
from tagtrellis_tui.walkthrough.explanations import PathComparison, explain_no_path
from tagtrellis_tui.walkthrough.presenters.base import Presenter
from tagtrellis_tui.walkthrough.search import Search
from tagtrellis_tui.walkthrough.source import CodeReference
from tagtrellis_tui.walkthrough.steps import (
    OVERVIEW,
    DisplayOptions,
    Frame,
    Stage,
    StepId,
    Walkthrough,
)
from tagtrellis_tui.walkthrough.units import Units

PIN_INSTRUCTIONS = (
    "Choose a cell with a click, or with ↑ ↓ and Shift ← →, and press p to pin its label on its "
    "word. Or press o and type the gold labels."
)


class WhyNotView(Walkthrough):
    presenter: Presenter
    printed_phases = (OVERVIEW,)

    def __init__(
        self, presenter: Presenter, beam_width: int | None, pins: Mapping[int, str]
    ) -> None:
        self.presenter, self.description, self.units = (
            presenter,
            presenter.description,
            presenter.units,
        )
        self.search, self.pins = Search(presenter, beam_width), pins
        self.exact_search = Search(presenter) if beam_width else self.search
        self.pinned_name = "gold" if len(pins) == len(presenter.words) else "pinned"
        self.path: list[State] = []
        self.failure = (
            self.search.explain_failure() if self.search.error else self._decode_with_pins()
        )
        self.comparison = (
            None if self.failure else PathComparison(presenter, self.search.path, self.path)
        )
        word_indices = (
            dict.fromkeys(factor.position for factor, _ in self.comparison.pairs)
            if self.comparison
            else ()
        )
        labels = self.search.labels
        self.first_error_index = next(
            (i for i in sorted(pins) if not labels or labels[i] != pins[i]), 0
        )
        super().__init__([Stage(OVERVIEW), *(Stage("difference", i) for i in word_indices)])

    def build_frame(self, step_id: StepId, options: DisplayOptions) -> Frame:
        units, presenter, search = options.units, self.presenter, self.search
        drawn_paths = [DrawnPath(search.path), DrawnPath(self.path, Style.ACCENT)]
        column = self.first_error_index if step_id.phase == OVERVIEW else step_id.column
        grid = search.scores.build_grid(
            units,
            lambda i, state: search.get_cell(i, state, units),
            cursor=options.inspected_cell or CellPosition(column),
            drawn_paths=drawn_paths,
            captions=[
                presenter.build_caption(search.name, drawn_paths[0]),
                Caption(self.pinned_name, self._render_pinned_label),
            ],
            entities=presenter.find_entities(search.labels),
        )
        title = f"Why not? · {presenter.format_units(units)}"
        if position := options.inspected_cell:
            return Frame(
                title,
                grid,
                presenter.format_heading(*position),
                search.explain_cell(*position, units),
                CodeReference.CELL,
                search.list_incoming_edges(*position),
            )
        if self.comparison is None:
            return Frame(title, grid, "Why not?", self.failure, CodeReference.PIN)
        names = search.name, self.pinned_name
        if step_id.phase == OVERVIEW:
            heading, summary = self._classify_error(self.comparison, units)
            blocks: list[Block] = [summary]
            if self.comparison.pairs:
                blocks += [
                    self.comparison.describe_largest_difference(units),
                    self.comparison.build_table(names, units),
                ]
            return Frame(
                title,
                grid,
                heading,
                blocks,
                CodeReference.PIN,
                presenter.list_path_edges(self.path),
            )
        blocks = [
            *presenter.explain_unknown_word(column),
            self.comparison.build_table(names, units, column),
        ]
        return Frame(
            title,
            grid,
            presenter.format_heading(column),
            blocks + presenter.compare_features(column, search.path, self.path),
            CodeReference.PIN,
        )

    def _decode_with_pins(self) -> list[Block]:
        """Set `self.path` to the best path through the pins. Return the reason if there is none."""
        presenter = self.presenter
        if not self.pins:
            return [build_line(PIN_INSTRUCTIONS)]
        try:
            trellis = pinned(presenter.trellis, self.pins)
            self.path = viterbi(trellis).path
        except NoPathError as error:
            i, error_line = (
                error.position,
                build_line(TextRun("A model error: no path has these labels.", Style.ERROR)),
            )
            if i < len(trellis) and not trellis.emission[i]:
                zero_emission = (
                    f"{presenter.format_emission(i, self.pins[i])} = 0: the model never gives "
                )
                return [
                    error_line,
                    build_line(f"{zero_emission}{self.pins[i]} to {presenter.format_word(i)}."),
                    *presenter.explain_unknown_word(i),
                ]
            return [error_line, *explain_no_path(presenter, error, fill_table(trellis)[0])]
        except InputError as error:
            return [
                build_line(TextRun(f"{error}.", Style.ERROR)),
                build_line("Its labels are " + " ".join(presenter.model.labels)),
            ]
        return []

    def _render_pinned_label(self, i: int) -> TextRun:
        label = self.presenter.format_label(self.path[i]) if self.path else self.pins.get(i, "")
        is_same = self.search.labels[i : i + 1] == [label]
        suffix = "*" if i in self.pins and self.pinned_name == "pinned" else ""
        return TextRun(label + suffix, Style.MUTED if is_same else Style.ACCENT)

    def _classify_error(self, comparison: PathComparison, units: Units) -> tuple[str, Line]:
        """Return a heading and a sentence that classify `comparison` as a model error, a search
        error, both, a tie or no error.
        """
        (decoded_score, pinned_score), name = comparison.scores, self.search.name
        gap = make_strong(units.format_gap(abs(comparison.gap)))
        if not comparison.pairs:
            return "No error", build_line(f"The path that {name} found has these labels already.")
        if is_tie(decoded_score, pinned_score):
            return "A tie", build_line(
                "Both paths score the same, so the order of the labels decides."
            )
        if decoded_score > pinned_score:
            return "A model error", build_line(
                "The model prefers its own path by ", gap, ", so a better search would not help."
            )
        search_error = build_line(
            f"The {self.pinned_name} path is better by ", gap, f", but {name} pruned it. "
        )
        if is_tie(pinned_score, self.exact_search.score):
            return "A search error", search_error + build_line("Viterbi finds it.")
        return "A search error and a model error", search_error + build_line(
            "Viterbi prefers a third path."
        )
