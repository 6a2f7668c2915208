"""Training an HMM: counts are accumulated one word at a time, and then normalized."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from math import inf

from tagtrellis import START, STOP
from tagtrellis.inference.constraints import iter_label_pairs
from tagtrellis.learning.counting import normalize_counts
from tagtrellis.learning.sentences import Sentence, collect_labels, get_labels
from tagtrellis.transitions import State
from tagtrellis_tui.drawing.blocks import Block, Row, Table
from tagtrellis_tui.drawing.grid import Cell, CellPosition, Grid
from tagtrellis_tui.drawing.styled_text import (
    Line,
    Style,
    TextRun,
    build_line,
    make_muted,
    make_strong,
)
from tagtrellis_tui.walkthrough.formatting import format_state
from tagtrellis_tui.walkthrough.score_table import PENDING_CELL, build_heat_cell, rank_states
from tagtrellis_tui.walkthrough.source import CodeReference
from tagtrellis_tui.walkthrough.steps import (
    RESULT,
    DisplayOptions,
    Frame,
    Stage,
    StepId,
    Walkthrough,
)
from tagtrellis_tui.walkthrough.units import Units, format_exponential

COUNTING = "counting"
NORMALIZATION_NOTE = "Each row is divided by its sum. "
SMOOTHING_NOTE = "Smoothing would first add k to every count."
type Counts = Mapping[tuple[State, State], float]


class CountingView(Walkthrough):
    """A walkthrough of HMM estimation. Its grid is the transition table, with a row for each
    previous label.
    """

    is_animated, has_other_units = True, False
    printed_phases = (COUNTING, RESULT)
    units = Units.PROBABILITY

    def __init__(self, description: str, corpus: Sequence[Sentence]) -> None:
        self.description, self.corpus = description, corpus
        labels = collect_labels(corpus)
        self.rows, self.columns = {y: format_state(y) for y in [START, *labels]}, [*labels, STOP]
        stages = [Stage(COUNTING, n, range(len(sentence) + 1)) for n, sentence in enumerate(corpus)]
        super().__init__([*stages, Stage(RESULT)])

    def build_frame(self, step_id: StepId, options: DisplayOptions) -> Frame:
        is_finished = step_id.phase == RESULT
        sentence_index, i = (
            (len(self.corpus) - 1, len(self.corpus[-1])) if is_finished else step_id[1:]
        )
        earlier_sentences, sentence = self.corpus[:sentence_index], self.corpus[sentence_index]
        label_pairs = list(iter_label_pairs([get_labels(sentence)]))[: i + 1]
        transition_counts = Counter(
            chain(iter_label_pairs(map(get_labels, earlier_sentences)), label_pairs)
        )
        emission_counts = Counter(
            (y, word) for word, y in chain(*earlier_sentences, sentence[: i + 1])
        )
        position = options.inspected_cell or CellPosition(
            self.columns.index(label_pairs[-1][1]), label_pairs[-1][0]
        )
        previous_label, label = position.row, self.columns[position.column]
        word = sentence[i][0] if i < len(sentence) and options.inspected_cell is None else None
        blocks: list[Block] = [
            build_line(NORMALIZATION_NOTE, make_muted(SMOOTHING_NOTE))
            if is_finished
            else _render_sentence(sentence, i)
        ]
        blocks.append(explain_estimate(transition_counts, previous_label, label))
        if word is not None:
            blocks.append(explain_estimate(emission_counts, label, word))
        blocks.append(
            build_count_table(
                transition_counts, previous_label, f"after {format_state(previous_label)}", label
            )
        )
        if label is not STOP:
            blocks.append(build_count_table(emission_counts, label, f"{label} emits", word))
        grid = self._build_grid(transition_counts, position, is_finished)
        if is_finished:
            title = "Training an HMM · p(column | row)"
            return Frame(title, grid, "Normalise", blocks, CodeReference.NORMALISE)
        title = "Training an HMM · count(row, then column)"
        heading = f"Sentence {sentence_index + 1} of {len(self.corpus)}"
        return Frame(title, grid, heading, blocks, CodeReference.COUNT)

    def _build_grid(
        self, transition_counts: Counts, cursor: CellPosition, is_normalized: bool
    ) -> Grid:
        estimates = normalize_counts(transition_counts)

        def get_cell(column: int, row: State) -> Cell:
            pair = row, self.columns[column]
            if pair not in transition_counts:
                return build_heat_cell(0.0) if is_normalized else PENDING_CELL
            heat_cell = build_heat_cell(float(format_exponential(estimates[pair])))
            return (
                heat_cell
                if is_normalized
                else heat_cell._replace(text=str(transition_counts[pair]))
            )

        names = [format_state(label) for label in self.columns]
        return Grid(
            names,
            self.rows,
            get_cell,
            4 if is_normalized else 3,
            cursor,
            gap=0 if is_normalized else 1,
        )


def _render_sentence(sentence: Sentence, current_index: int) -> Line:
    tokens = [f"{word}/{label}" for word, label in sentence] + ["(stop)"]
    styles = [Style.PLAIN] * current_index + [Style.CURSOR] + [Style.MUTED] * len(sentence)
    return build_line(
        *(part for pair in zip(tokens, styles, strict=False) for part in (TextRun(*pair), " "))
    )


def _filter_counts(counts: Counts, condition: State) -> dict[tuple[State, State], float]:
    return {key: count for key, count in counts.items() if key[0] == condition}


def explain_estimate(counts: Counts, condition: State, outcome: State) -> Line:
    """Return a sentence with the relative-frequency estimate of p(`outcome` | `condition`) from
    `counts`.
    """
    row, names = _filter_counts(counts, condition), (format_state(condition), format_state(outcome))
    if not row:
        return build_line(f"Nothing has been counted for {names[0]} yet.")
    count, score = (
        row.get((condition, outcome), 0),
        normalize_counts(row).get((condition, outcome), -inf),
    )
    return build_line(
        f"count({names[0]}, {names[1]}) = ",
        make_strong(str(count)),
        f", so p({names[1]} | {names[0]}) = {count}/{sum(row.values())} = ",
        format_exponential(score, 3),
    )


def build_count_table(
    counts: Counts, condition: State, name: str, highlighted_outcome: State
) -> Table:
    """Return a table of the `counts` and the estimate of each outcome of `condition`, with
    `highlighted_outcome` first.
    """
    row = _filter_counts(counts, condition)
    estimates = normalize_counts(row)
    rows = [
        Row(
            [format_state(key[1]), str(row[key]), format_exponential(estimates[key], 3)],
            Style.PATH if key[1] == highlighted_outcome else Style.PLAIN,
        )
        for key in sorted(rank_states(row), key=lambda key: key[1] != highlighted_outcome)
    ]
    return Table([name, "count", "p"], rows, "<>>")
