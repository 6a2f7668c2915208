"""Presenters of bigram and trigram HMMs, whose parameters are probabilities."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from math import exp, inf

from tagtrellis import HMM, START, STOP, TrigramHMM
from tagtrellis.models.editing import replace_probability
from tagtrellis.models.generative import GenerativeTagger
from tagtrellis.models.hmm_transitions import join_transitions
from tagtrellis.models.tagger import Tagger
from tagtrellis.transitions import State
from tagtrellis_tui.drawing.blocks import Block
from tagtrellis_tui.drawing.styled_text import build_line, truncate_text
from tagtrellis_tui.walkthrough.formatting import format_state, quote_word
from tagtrellis_tui.walkthrough.parameters import (
    EMISSION,
    TRANSITION,
    Edit,
    ParameterId,
    ParameterTable,
)
from tagtrellis_tui.walkthrough.presenters.base import Edge, Presenter

MAX_SMALL_VOCABULARY_SIZE = 100


class GenerativePresenter(Presenter, ABC):
    model: GenerativeTagger
    has_log_probabilities = True
    zero_description = "= 0"
    partition_description = "the probability of the words"

    def format_transition(self, previous_state: State, state: State) -> str:
        return f"p({format_state(state)} | {format_state(previous_state)})"

    def format_emission(self, i: int, label: str) -> str:
        return f"p({truncate_text(str(self.model.symbol(self.words[i])), 24)} | {label})"

    def _describe_fallback(self, word: str) -> str:
        if (symbol := self.model.symbol(word)) == word:
            return "the model has no class for unknown words"
        return f"it is read as {quote_word(symbol) if isinstance(symbol, str) else symbol}"

    def list_tables(self, i: int) -> list[ParameterTable]:
        model, labels = self.model, self.model.labels
        symbols = list(model.emissions_by_symbol) if self.is_small_model else []
        symbols += map(model.symbol, self.words)
        transitions = ParameterTable(
            TRANSITION,
            {START: format_state(START), **self.rows},
            labels if self.trellis.stop is None else [*labels, STOP],
            lambda previous_state, label: exp(self._get_transition_score(previous_state, label)),
        )
        emissions = ParameterTable(
            EMISSION,
            {label: format_state(label) for label in labels},
            list(dict.fromkeys(symbols)),
            lambda label, symbol: exp(model.emission[label, symbol]),
        )
        return [transitions, emissions]

    @abstractmethod
    def _get_transition_score(self, previous_state: State, label: State) -> float:
        """Return log p(`label` | `previous_state`), before any span scheme is applied."""

    def find_used_parameters(self, edges: Sequence[Edge]) -> set[ParameterId]:
        parameters = set()
        for i, previous_state, state in edges:
            label = state if state is STOP else self.trellis.label(state)
            parameters.add(ParameterId(TRANSITION, previous_state, label))
            parameters.add(ParameterId(EMISSION, label, self.model.symbol(self.words[i])))
        return parameters

    def choose_example(self, default_words: list[str]) -> list[str]:
        emissions = self.model.emissions_by_symbol
        if all(emissions.get(self.model.symbol(word)) for word in default_words):
            return default_words
        known_words = [symbol for symbol in emissions if isinstance(symbol, str)]
        return known_words[: len(default_words)] or default_words


class HMMPresenter(GenerativePresenter):
    model: HMM
    kind_name = "HMM"
    has_handwritten_form = True

    @property
    def is_small_model(self) -> bool:
        return len(self.model.emissions_by_symbol) <= MAX_SMALL_VOCABULARY_SIZE

    @property
    def supports_baum_welch(self) -> bool:
        return self.is_small_model

    def _get_transition_score(self, previous_state: State, label: State) -> float:
        if label is STOP:
            return (self.model.stop or {}).get(previous_state, -inf)
        if previous_state is START:
            return self.model.start[label]
        return self.model.transition[previous_state, label]

    def collect_diagram_transitions(self) -> Mapping[tuple[State, State], float]:
        return {pair: score for pair, score in join_transitions(self.model).items() if score > -inf}

    def apply_edit(self, edit: Edit) -> Tagger:
        self._validate_edit(edit, [TRANSITION, EMISSION])
        return replace_probability(self.model, *edit.parameter, edit.value)


class TrigramPresenter(GenerativePresenter):
    """The presenter of a trigram HMM, whose states are label pairs. A column displays only the
    pairs in the trellis.
    """

    model: TrigramHMM
    kind_name = "trigram HMM"
    has_pair_states = True

    def _list_row_states(self) -> Sequence[State]:
        indices: dict[State, int] = {label: n for n, label in enumerate(self.trellis.labels)}
        pairs = set().union(*self.trellis.emission)
        return sorted(pairs, key=lambda pair: (indices[pair[1]], indices.get(pair[0], -1)))

    def has_cell(self, i: int, state: State) -> bool:
        return state in self.trellis.emission[i]

    def can_precede(self, previous_state: State, state: State) -> bool:
        are_pairs = isinstance(previous_state, tuple) and isinstance(state, tuple)
        return not are_pairs or bool(previous_state[1] == state[0])

    def format_transition(self, previous_state: State, state: State) -> str:
        history = (START, START) if previous_state is START else previous_state
        return f"p({self.format_label(state)} | {', '.join(map(format_state, history))})"

    def explain_missing_cell(self, i: int, state: State) -> list[Block]:
        if self.format_label(state) not in map(self.format_label, self.list_states(i)):
            return super().explain_missing_cell(i, state)
        text = f"{format_state(state[0])} cannot be the label before {self.format_word(i)}."
        return [build_line(text)]

    def _get_transition_score(self, previous_state: State, label: State) -> float:
        history = (START, START) if previous_state is START else previous_state
        return self.model.compute_next_tag_scores(*history).get(label, -inf)
