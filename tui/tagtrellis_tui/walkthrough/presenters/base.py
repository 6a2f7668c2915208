"""The base presenter, which uses only the interface that every tagger has."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

from tagtrellis import START, STOP, InputError, NoPathError, Trellis, viterbi
from tagtrellis.inference.constraints import is_valid_transition
from tagtrellis.models.tagger import Tagger
from tagtrellis.spans import are_span_labels, find_spans
from tagtrellis.tokens import Token, get_word
from tagtrellis.transitions import State
from tagtrellis_tui.drawing.blocks import Block, Table
from tagtrellis_tui.drawing.grid import Caption, DrawnPath
from tagtrellis_tui.drawing.styled_text import (
    Line,
    Style,
    TextRun,
    build_line,
    make_muted,
    make_padding,
    measure_line,
)
from tagtrellis_tui.walkthrough.formatting import format_state, quote_word
from tagtrellis_tui.walkthrough.parameters import (
    EMISSION,
    TRANSITION,
    WEIGHTS,
    Edit,
    ParameterId,
    ParameterTable,
)
from tagtrellis_tui.walkthrough.units import Units

MAX_LISTED_WORD_COUNT = 200
NARROW_LINE_WIDTH = 76  # the width of an explanation on a terminal of 80 columns


class Edge(NamedTuple):
    """A transition into `state` at word `i`, or from the last word to STOP."""

    i: int
    previous_state: State
    state: State


class Presenter:
    """Base class of presenters, which describe the trellis of `tokens` under `model`. Each subclass
    adds the terminology of one model family.
    """

    has_emissions = True
    has_pair_states = False
    has_log_probabilities = False  # whether the scores are log probabilities
    has_handwritten_form = False  # whether save_handwritten accepts the model
    zero_description = "is not allowed"  # follows the name of an impossible transition
    partition_description = "the normaliser"
    label_descriptions: Mapping[str, str] = frozendict()

    def __init__(self, name: str, model: Tagger, tokens: Sequence[Token]) -> None:
        self.name, self.model, self.tokens = name, model, tokens
        self.words = list(map(get_word, tokens))
        self.description = f"{name} · {self.kind_name}"
        self.scheme = (model.scheme or "").upper()

    @property
    def kind_name(self) -> str:
        return self.model.kind

    @property
    def is_small_model(self) -> bool:
        """Whether the model has few enough parameters to display all of them."""
        return False

    @property
    def supports_baum_welch(self) -> bool:
        return False

    @property
    def has_probabilities(self) -> bool:
        """Whether the model was trained so that its marginals are probabilities."""
        return True

    @property
    def units(self) -> Units:
        return Units.PROBABILITY if self.is_small_model and self.has_log_probabilities else Units.LN

    @property
    def factor_names(self) -> list[str]:
        return ["transition", "emission"] if self.has_emissions else ["transition"]

    @cached_property
    def trellis(self) -> Trellis:
        return self.model.trellis(self.tokens)

    @cached_property
    def unconstrained_trellis(self) -> Trellis:
        return self.model.scores(self.tokens)

    @cached_property
    def rows(self) -> dict[State, str]:
        """The name of each state, in display order."""
        return {state: format_state(state) for state in self._list_row_states()}

    @cached_property
    def row_indices(self) -> dict[State, int]:
        return {state: index for index, state in enumerate(self.rows)}

    @cached_property
    def has_spans(self) -> bool:
        return are_span_labels(self.model.labels)

    @cached_property
    def best_labels(self) -> list[str]:
        """The labels of the best path, or [] if there is no path."""
        try:
            return self.trellis.labels_of(viterbi(self.trellis).path)
        except NoPathError:
            return []

    def _list_row_states(self) -> Sequence[State]:
        return self.trellis.labels

    def list_states(self, i: int) -> list[State]:
        """Return the states that the trellis has at word `i`, in display order."""
        return sorted(self.trellis.emission[i], key=self.row_indices.__getitem__)

    def has_cell(self, i: int, state: State) -> bool:
        """Whether the grid displays a cell for `state` at word `i`, even an impossible one."""
        return True

    def can_precede(self, previous_state: State, state: State) -> bool:
        """Whether the state space has an edge from `previous_state` to `state`, of any score."""
        return True

    def is_forbidden(self, previous_state: State, state: State) -> bool:
        """Whether the span scheme forbids the transition from `previous_state` to `state`."""
        labels = (end[-1] if isinstance(end, tuple) else end for end in (previous_state, state))
        return self.model.scheme is not None and not is_valid_transition(*labels, self.model.scheme)

    def list_path_edges(self, path: Sequence[State]) -> list[Edge]:
        transitions = zip([START, *path], path[:MAX_LISTED_WORD_COUNT], strict=False)
        stop_edges = [Edge(len(path) - 1, state, STOP) for state in path[-1:]]
        return [*(Edge(i, *pair) for i, pair in enumerate(transitions)), *stop_edges]

    def format_word(self, i: int) -> str:
        return quote_word(self.words[i])

    def format_heading(self, i: int, state: State = None) -> str:
        heading = f"Word {i + 1}, {self.format_word(i)}"
        return heading if state is None else f"{heading}, as {self.describe_state(state)}"

    def describe_state(self, state: State) -> str:
        """Return the name of `state` with any description, such as "NNP (proper noun)"."""
        description = self.label_descriptions.get(state)
        return format_state(state) + (f" ({description})" if description else "")

    def describe_labels(self) -> Line:
        """Return a legend of the labels that have descriptions."""
        labels = [label for label in self.model.labels if label in self.label_descriptions]
        parts: list[TextRun] = []
        for label in labels:
            description = self.label_descriptions[label] + ("." if label == labels[-1] else ", ")
            parts += [TextRun(label, Style.LABEL), make_muted(f" {description}")]
        return build_line(*parts)

    def format_label(self, state: State) -> str:
        return format_state(state if isinstance(state, sentinel) else self.trellis.label(state))

    def format_units(self, units: Units) -> str:
        if self.has_log_probabilities:
            return units.value if units is Units.PROBABILITY else f"{units.value} probability"
        names = {Units.PROBABILITY: "exp(score)", Units.LN: "score"}
        return names.get(units, f"{units.value} exp(score)")

    def format_transition(self, previous_state: State, state: State) -> str:
        return f"{format_state(previous_state)} → {self.format_label(state)}"

    def format_emission(self, i: int, label: str) -> str:
        return f"features for {label}"

    def build_caption(
        self, name: str, drawn_path: DrawnPath, baseline_path: Sequence[State] = ()
    ) -> Caption:
        """Return a caption `name` with the labels of `drawn_path`. Labels that match
        `baseline_path` are muted.
        """

        def get_text(i: int) -> TextRun:
            if (state := drawn_path.get_row(i)) is None:
                return TextRun("")
            label = self.format_label(state)
            is_same = bool(baseline_path) and self.format_label(baseline_path[i]) == label
            return TextRun(label, Style.MUTED if is_same else drawn_path.style)

        return Caption(name, get_text)

    def find_entities(self, labels: Sequence[str], start: int = 0) -> list[range]:
        """Return the column range of each span in `labels`, which begin at column `start`."""
        spans = find_spans(labels) if self.has_spans else []
        return [range(start + span.start, start + span.end) for span in spans]

    def render_tagged_sentence(self, labels: Sequence[str]) -> Line:
        """Return the words with `labels` as word/LABEL pairs, or with entity spans in brackets."""
        words, labels = self.words[:MAX_LISTED_WORD_COUNT], labels[:MAX_LISTED_WORD_COUNT]
        parts: list[str | TextRun] = []
        for word, label in zip(words, labels, strict=True):
            parts += [word, " " if self.has_spans else TextRun(f"/{label} ", Style.PATH)]
        for span_type, start, end in reversed(find_spans(labels) if self.has_spans else []):
            entity = TextRun(f"[{span_type} {' '.join(words[start:end])}]", Style.ENTITY)
            parts[2 * start : 2 * end] = [entity, " "]
        if omitted_word_count := len(self.words) - len(words):
            parts.append(make_muted(f"… and {omitted_word_count:,} more, in the trellis."))
        return build_line(*parts)

    def explain_score(
        self, i: int, previous_state: State, state: State, units: Units
    ) -> tuple[list[Line], list[Table]]:
        """Explain the edge from `previous_state` to `state` at word `i`, as lines and tables."""
        prefix = "" if units is Units.PROBABILITY else units.value + " "
        score = units.format_score(
            self.unconstrained_trellis.into(i)[previous_state].get(state, -inf)
        )
        if self.is_forbidden(previous_state, state):
            score += f", but {self.scheme} forbids it"
        name = self.format_transition(previous_state, state)
        transition_line = build_line(make_muted("transition "), f"{prefix}{name} = {score}")
        score = units.format_score(self.trellis.emission[i].get(state, -inf))
        name = self.format_emission(i, self.format_label(state))
        emission_line = build_line(make_muted("emission "), f"{prefix}{name} = {score}")
        joined_line = [*transition_line, make_padding(3), *emission_line]
        lines = (
            [joined_line]
            if measure_line(joined_line) <= NARROW_LINE_WIDTH
            else [transition_line, emission_line]
        )
        return [*lines, *self.explain_unknown_word(i)], []

    def explain_missing_cell(self, i: int, state: State) -> list[Block]:
        """Return the reason why the trellis has no cell for `state` at word `i`."""
        name = self.format_emission(i, self.format_label(state))
        reason = build_line(f"{name} = 0, so no path goes through this cell.")
        return [reason, *self.explain_unknown_word(i)]

    def explain_unknown_word(self, i: int) -> list[Line]:
        """Return a line that says how word `i` is scored if it is out of vocabulary, or []."""
        if not self._is_unknown(self.words[i]):
            return []
        text = f"{self.format_word(i)} is unknown: {self._describe_fallback(self.words[i])}."
        return [build_line(TextRun(text, Style.ACCENT))]

    def _is_unknown(self, word: str) -> bool:
        return not self.model.knows(word)

    def _describe_fallback(self, word: str) -> str:
        return "only its spelling and its neighbours are used"

    def explain_label_bias(self, units: Units) -> list[Block]:
        """Return the reason why β is constant, in `units`, or [] if the model has no label bias."""
        return []

    def compare_features(
        self, i: int, first_path: Sequence[State], second_path: Sequence[State]
    ) -> list[Block]:
        """Return a table of the features that score `first_path` and `second_path` differently at
        word `i`, or [].
        """
        return []

    def list_tables(self, i: int) -> list[ParameterTable]:
        """Return all parameters of a small model, or else those for the sentence or word `i`."""
        return []

    def find_used_parameters(self, edges: Sequence[Edge]) -> set[ParameterId]:
        """Return the parameters that contribute to the scores of `edges`."""
        return set()

    def collect_diagram_transitions(self) -> Mapping[tuple[State, State], float]:
        """Return the log probability of each edge of the state diagram, or {} if there is none."""
        return {}

    def choose_example(self, default_words: list[str]) -> list[str]:
        """Return `default_words`, or words of the vocabulary if one of them has no emissions."""
        return default_words

    def apply_edit(self, edit: Edit) -> Tagger:
        """Return a copy of the model with `edit.parameter` set to `edit.value`."""
        raise InputError(
            f"the parameters of a {self.model.kind} model cannot be edited; "
            "expected a bigram HMM or a linear model"
        )

    def _validate_edit(self, edit: Edit, table_names: Sequence[str]) -> None:
        """Raise InputError if the table of `edit` is not in `table_names`, or if the reloaded model
        lacks one of its labels.
        """
        table, row, column = edit.parameter
        labels = {TRANSITION: {row, column}, EMISSION: {row}, WEIGHTS: {column}}[table]
        if table not in table_names or labels - {*self.model.labels, START, STOP}:
            raise InputError(
                f"the model no longer has the edited parameter {table}[{format_state(row)}, "
                f"{format_state(column)}]; U undoes the edit"
            )
