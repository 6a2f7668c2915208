"""A comparison of several models and decoders on one sentence, with their marginals."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from rich.cells import cell_len

from tagtrellis import NoPathError, decode, forward_backward
from tagtrellis.transitions import Scores
from tagtrellis_tui.drawing.blocks import Block, Row, Table
from tagtrellis_tui.drawing.grid import Caption, Cell, CellPosition, Grid
from tagtrellis_tui.drawing.styled_text import Style, TextRun, build_line, make_muted, make_strong
from tagtrellis_tui.walkthrough.presenters.base import Presenter
from tagtrellis_tui.walkthrough.score_table import rank_states
from tagtrellis_tui.walkthrough.source import CodeReference
from tagtrellis_tui.walkthrough.steps import (
    FILLING,
    OVERVIEW,
    DisplayOptions,
    Frame,
    Stage,
    StepId,
    Walkthrough,
)
from tagtrellis_tui.walkthrough.units import format_percentage

CONFIDENCE_THRESHOLD = 0.9
LEGEND = "≠: differs from the first row. A number is the label's probability at that word, in %."
TAG_SET_NOTE = "Two labels are compared only if both models have both."
# The description and the arguments of `decode`, by row name.
type Decoders = dict[str, tuple[str, dict[str, Any]]]


class DecoderResult(NamedTuple):
    name: str
    label_set: frozenset[str]
    labels: Sequence[str]  # empty if there is no path
    marginals: Sequence[Scores]  # empty if the model gives no probabilities
    description: str  # of the decoder; empty for Viterbi


class ComparisonView(Walkthrough):
    presenter: Presenter
    has_other_units = False
    printed_phases = (OVERVIEW,)

    def __init__(
        self, presenters: Sequence[Presenter], beam_width: int, gold_labels: Mapping[int, str]
    ) -> None:
        self.presenter = first_presenter = presenters[0]
        self.description, self.units, self.gold_labels = (
            first_presenter.description,
            first_presenter.units,
            gold_labels,
        )
        decoder_results = _run_decoders(
            first_presenter, _list_decoders(first_presenter, beam_width)
        )
        model_results = [
            result
            for other_presenter in presenters[1:]
            for result in _run_decoders(other_presenter, {other_presenter.name: ("", {})})
        ]
        self.results = decoder_results + model_results
        self.baseline_result = next(
            (result for result in self.results if result.labels), self.results[0]
        )
        columns, self.rows = range(len(first_presenter.words)), range(len(self.results))
        self.disagreement_indices = [
            i for i in columns if any(self._has_disagreement(i, row) for row in self.rows)
        ]
        self.cell_width = max(
            cell_len(self._get_cell(i, row).text) for i in columns for row in self.rows
        )
        super().__init__([Stage(OVERVIEW), *(Stage(FILLING, i) for i in columns)])

    def build_frame(self, step_id: StepId, options: DisplayOptions) -> Frame:
        is_overview = step_id.phase == OVERVIEW and options.inspected_cell is None
        position = options.inspected_cell or CellPosition(
            next(iter(self.disagreement_indices), 0) if is_overview else step_id.column
        )
        gold_caption = Caption("gold", lambda i: TextRun(self.gold_labels.get(i, ""), Style.PATH))
        grid = Grid(
            self.presenter.words,
            {row: result.name for row, result in enumerate(self.results)},
            self._get_cell,
            self.cell_width,
            position,
            captions=[gold_caption] if self.gold_labels else [],
            entities=self.presenter.find_entities(self.results[0].labels),
            gap=0,
        )
        title = "Compare · label and confidence in %"
        if is_overview:
            return Frame(
                title,
                grid,
                "Where they disagree",
                self._explain_disagreements(),
                CodeReference.DECODE,
            )
        return Frame(
            title,
            grid,
            self.presenter.format_heading(position.column),
            self._explain_word(position),
            CodeReference.DECODE,
        )

    def _has_disagreement(self, i: int, row: int) -> bool:
        """Whether the label of `row` at word `i` differs from the baseline's.

        Labels are compared only if both models have both: PROPN and NOUN agree if one lacks PROPN.
        """
        result = self.results[row]
        predicted_labels = {
            compared_result.labels[i]
            for compared_result in (result, self.baseline_result)
            if compared_result.labels
        }
        return (
            len(predicted_labels) == 2
            and predicted_labels <= result.label_set
            and predicted_labels <= self.baseline_result.label_set
        )

    def _get_cell(self, i: int, row: int) -> Cell:
        _, _, labels, marginals, _ = self.results[row]
        if not labels:
            return Cell("no path", Style.FAINT)
        probability = marginals[i][labels[i]] if marginals else 1.0
        text = f"{labels[i]} {probability * 100:.0f}" if marginals else labels[i]
        if self._has_disagreement(i, row):
            return Cell("≠" + text, Style.ERROR)
        return Cell(
            text, Style.STRONG if marginals and probability >= CONFIDENCE_THRESHOLD else Style.MUTED
        )

    def _explain_disagreements(self) -> list[Block]:
        count_text = f"{len(self.disagreement_indices)} of {len(self.presenter.words)} words"
        blocks: list[Block] = [
            build_line("They disagree on ", make_strong(count_text), "."),
            build_line(make_muted(LEGEND)),
        ]
        other_names = [
            result.name
            for result in self.results
            if result.label_set != self.baseline_result.label_set
        ]
        if other_names:
            message = f"The tag set of {self.baseline_result.name} differs "
            message += f"from that of {', '.join(other_names)}. "
            blocks.append(build_line(TextRun(message + TAG_SET_NOTE, Style.ACCENT)))
        rows = [
            Row(
                [
                    self.presenter.words[i],
                    result.name.strip(),
                    result.labels[i],
                    self.baseline_result.labels[i],
                ]
            )
            for i in self.disagreement_indices
            for row, result in enumerate(self.results)
            if self._has_disagreement(i, row)
        ]
        if rows:
            blocks.append(Table(["word", "tagger", "label", "first row"], rows, "<<<<"))
        return blocks

    def _explain_word(self, position: CellPosition) -> list[Block]:
        i, rows = position.column, []
        for row in sorted(
            self.rows, key=lambda row: (row != position.row, not self._has_disagreement(i, row))
        ):
            name, _, labels, marginals, description = self.results[row]
            column = marginals[i] if marginals else {}
            top_labels = [
                f"{y} {format_percentage(column[y])}" for y in rank_states(column)[:3] if column[y]
            ]
            cells = [
                name,
                labels[i] if labels else "no path",
                description or ", ".join(top_labels) or "no probabilities",
            ]
            rows.append(Row(cells, Style.ERROR if self._has_disagreement(i, row) else Style.PLAIN))
        return [
            Table(["tagger", "label", "most probable labels, or method"], rows, "<<<"),
            build_line(make_muted(LEGEND)),
        ]


def _list_decoders(presenter: Presenter, beam_width: int) -> Decoders:
    """Return the decoders that `presenter` supports. Viterbi's row is named after the model."""
    beam = {"decoder": "beam", "width": beam_width}
    decoders: Decoders = {
        presenter.name: ("", {}),
        "  greedy": ("extends the best cell only", {"decoder": "greedy"}),
        f"  beam {beam_width}": (f"extends the {beam_width} best cells", beam),
        f"  path beam {beam_width}": (
            f"extends the {beam_width} best paths",
            beam | {"recombine": False},
        ),
        "  posterior": ("takes each most probable label", {"decoder": "posterior"}),
        "  gibbs": ("samples paths", {"decoder": "gibbs"}),
    }
    if presenter.has_emissions:
        decoders["  local"] = "ignores the transitions", {"decoder": "local"}
    if presenter.has_emissions and not presenter.has_pair_states:
        decoders["  right-to-left"] = "is greedy from the end", {"decoder": "right-to-left"}
    return decoders


def _run_decoders(presenter: Presenter, decoders: Decoders) -> list[DecoderResult]:
    marginals: Sequence[Scores] = []
    with suppress(NoPathError):
        marginals = (
            forward_backward(presenter.trellis).marginals if presenter.has_probabilities else []
        )
    results, label_set = [], frozenset(presenter.model.labels)
    for name, (description, arguments) in decoders.items():
        labels = []
        with suppress(NoPathError):
            labels = decode(presenter.trellis, **arguments).labels
        results.append(DecoderResult(name, label_set, labels, marginals, description))
    return results
