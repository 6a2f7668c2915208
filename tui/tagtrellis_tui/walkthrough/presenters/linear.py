"""Presenters of the models whose scores are weighted sums of features."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice

from tagtrellis import BIAS, START, STOP, LinearModel, NeuralTagger, Trellis
from tagtrellis.features.functions import Feature
from tagtrellis.features.templates import TemplateFeatures
from tagtrellis.inference.log_space import log_sum_exp, softmax
from tagtrellis.models.editing import replace_weight
from tagtrellis.models.linear import SentenceFeatures
from tagtrellis.models.memm import compute_label_scores
from tagtrellis.models.tagger import Tagger
from tagtrellis.transitions import State
from tagtrellis_tui.drawing.blocks import Block, Row, Table
from tagtrellis_tui.drawing.styled_text import (
    Line,
    Style,
    TextRun,
    build_line,
    make_muted,
    make_strong,
    truncate_text,
)
from tagtrellis_tui.walkthrough.feature_descriptions import describe_feature
from tagtrellis_tui.walkthrough.formatting import format_state
from tagtrellis_tui.walkthrough.parameters import WEIGHTS, Edit, ParameterId, ParameterTable
from tagtrellis_tui.walkthrough.presenters.base import Edge, Presenter
from tagtrellis_tui.walkthrough.score_table import rank_states
from tagtrellis_tui.walkthrough.units import Units, format_exponential

MAX_SMALL_FEATURE_COUNT = 30
SUMMARY_FEATURE_COUNT = 4


class LinearPresenter(Presenter):
    """The presenter of a CRF, a perceptron or a max-margin model."""

    model: LinearModel
    has_handwritten_form = True

    @property
    def kind_name(self) -> str:
        return "CRF" if self.model.kind == "crf" else self.model.kind

    @property
    def is_small_model(self) -> bool:
        is_typed = isinstance(self.model.features, TemplateFeatures)
        return is_typed or len(self.model.weights) <= MAX_SMALL_FEATURE_COUNT

    @property
    def has_probabilities(self) -> bool:
        return self.model.kind not in ("perceptron", "hinge")

    @cached_property
    def features(self) -> SentenceFeatures:
        return self.model.features_of(self.tokens)

    def get_active_features(self, i: int, previous_state: State) -> dict[Feature, float]:
        """Return the nonzero feature values on an edge from `previous_state` into word `i`."""
        values = dict(self.features.get_transition_features(i, previous_state))
        for feature, value in self.features.emission_features(i).items():
            values[feature] = values.get(feature, 0) + value
        return {feature: value for feature, value in values.items() if value}

    def _compute_contributions(
        self, i: int, previous_state: State, label: State
    ) -> dict[str, float]:
        """Return weight × value for each active feature of the edge from `previous_state` to
        `label` at word `i`, by description, in descending order of magnitude.
        """
        contributions = defaultdict[str, float](float)
        for feature, value in self.get_active_features(i, previous_state).items():
            if weight := self.model.row(feature)[label]:
                product_text = "" if value == 1 else f" ({value:.3g} × {weight:.3g})"
                contributions[describe_feature(self.model, feature) + product_text] += (
                    weight * value
                )
        return dict(sorted(contributions.items(), key=lambda item: -abs(item[1])))

    def explain_score(
        self, i: int, previous_state: State, state: State, units: Units
    ) -> tuple[list[Line], list[Table]]:
        contributions = self._compute_contributions(i, previous_state, state)
        rows = [Row([name, f"{value:+.3f}"]) for name, value in contributions.items()]
        rows.append(Row(["sum", f"{sum(contributions.values()):+.3f}"], Style.STRONG))
        lines = [_summarize_contributions(contributions, state), *self.explain_unknown_word(i)]
        return lines, [Table([f"features: {state}", "adds"], rows, "<>")]

    def _is_unknown(self, word: str) -> bool:
        return bool(self.model.vocabulary) and super()._is_unknown(word)

    def compare_features(
        self, i: int, first_path: Sequence[State], second_path: Sequence[State]
    ) -> list[Block]:
        first_contributions, second_contributions = (
            self._compute_contributions(i, path[i - 1] if i else START, path[i])
            for path in (first_path, second_path)
        )
        pairs = {
            name: (first_contributions.get(name, 0.0), second_contributions.get(name, 0.0))
            for name in first_contributions | second_contributions
        }
        sorted_pairs = sorted(pairs.items(), key=lambda item: -abs(item[1][0] - item[1][1]))
        rows = [Row([name, f"{a:+.3f}", f"{b:+.3f}"]) for name, (a, b) in sorted_pairs if a != b]
        return [Table(["feature", first_path[i], second_path[i]], rows, "<>>")]

    def list_tables(self, i: int) -> list[ParameterTable]:
        model = self.model
        features = list(model.weights) if self.is_small_model else self._list_features(i)
        rows = {feature: describe_feature(model, feature) for feature in features}
        return [
            ParameterTable(WEIGHTS, rows, model.labels, lambda row, label: model.row(row)[label])
        ]

    def _list_features(self, i: int) -> list[Feature]:
        """Return the features of word `i` under any previous label."""
        features = list(self.features.emission_features(i))
        for previous_state in self.model.labels if i else [START]:
            features += self.features.get_transition_features(i, previous_state)
        if i == len(self.words) - 1:
            features += self.features.stop_features
        return features

    def find_used_parameters(self, edges: Sequence[Edge]) -> set[ParameterId]:
        parameters = set()
        for i, previous_state, state in edges:
            if state is STOP:
                keys = [(feature, previous_state) for feature in self.features.stop_features]
            else:
                features, labels = (
                    self.get_active_features(i, previous_state),
                    self._list_labels(state),
                )
                keys = [(feature, label) for feature in features for label in labels]
            parameters |= {ParameterId(WEIGHTS, *key) for key in keys}
        return parameters

    def _list_labels(self, label: str) -> Sequence[str]:
        """Return the labels whose weights affect the score of `label`."""
        return [label]

    def apply_edit(self, edit: Edit) -> Tagger:
        self._validate_edit(edit, [WEIGHTS])
        return replace_weight(self.model, edit.parameter.row, edit.parameter.column, edit.value)


class MEMMPresenter(LinearPresenter):
    kind_name = "MEMM"
    has_emissions = False
    has_log_probabilities = True
    partition_description = "the total probability, which for an MEMM is always 1"

    @cached_property
    def unnormalized_trellis(self) -> Trellis:
        """The weighted sums before the softmax."""
        return LinearModel.scores(self.model, self.tokens)

    def explain_score(
        self, i: int, previous_state: State, state: State, units: Units
    ) -> tuple[list[Line], list[Table]]:
        lines, tables = super().explain_score(i, previous_state, state, units)
        scores = compute_label_scores(self.unnormalized_trellis, i, previous_state)
        probabilities, z = softmax(scores), format_exponential(log_sum_exp(scores.values()))
        equation = build_line(
            f"p({state} | {format_state(previous_state)}, x) = exp({scores[state]:.3f}) / Z = "
            f"{format_exponential(scores[state])} / {z} = ",
            make_strong(f"{probabilities[state]:.4g}"),
        )
        rows = [
            Row(
                [y, f"{scores[y]:.3f}", format_exponential(scores[y]), f"{probabilities[y]:.4g}"],
                Style.PATH if y == state else Style.PLAIN,
            )
            for y in rank_states(scores)
        ]
        rows.append(Row(["Z", "", z, ""], Style.STRONG))
        return [equation, *lines], [*tables, Table(["label", "w·f", "exp", "p"], rows, "<>>>")]

    def explain_label_bias(self, units: Units) -> list[Block]:
        beta = "1" if units is Units.PROBABILITY else "log 1 = 0"
        text = f"An MEMM's transitions from any cell sum to 1, so β is {beta} everywhere"
        if self.scheme:
            text += f" that {self.scheme} forbids no later transition"
        text += ": later words have no effect. This is label bias."
        return [build_line(TextRun(text, Style.ACCENT))]

    def _list_labels(self, label: str) -> Sequence[str]:
        return self.model.labels  # Z depends on every label


class NeuralPresenter(LinearPresenter):
    """The presenter of a neural tagger, whose output-layer features are its hidden units."""

    model: NeuralTagger

    @property
    def has_probabilities(self) -> bool:
        return self.model.loss not in ("perceptron", "hinge")

    def explain_score(
        self, i: int, previous_state: State, state: State, units: Units
    ) -> tuple[list[Line], list[Table]]:
        lines, tables = super().explain_score(i, previous_state, state, units)
        return lines, [*tables, self._build_hidden_unit_table(i, state)]

    def _build_hidden_unit_table(self, i: int, label: State) -> Table:
        """Return the inputs of the hidden unit that contributes most to `label` at word `i`."""
        model, activations = self.model, self.features.emission_features(i)
        unit = max(activations, key=lambda j: abs(activations[j] * model.row(j)[label]))
        inputs = {BIAS: 1.0, **model.inputs_of(self.tokens).emission_features(i)}
        contributions = {
            feature: model.hidden[feature][unit] * value
            for feature, value in inputs.items()
            if feature in model.hidden
        }
        rows = [
            Row([describe_feature(model, feature), f"{value:+.3f}"])
            for feature, value in sorted(contributions.items(), key=lambda item: -abs(item[1]))
        ]
        rows.append(Row(["tanh of the sum", f"{activations[unit]:+.3f}"], Style.STRONG))
        return Table([f"into {describe_feature(model, unit)}", "adds"], rows, "<>")


def _summarize_contributions(contributions: Mapping[str, float], label: State) -> Line:
    """Return the score of `label` and the first SUMMARY_FEATURE_COUNT `contributions`."""
    parts: list[str | TextRun] = [f"{label} scores {sum(contributions.values()):z.3f}"]
    for index, (name, value) in enumerate(islice(contributions.items(), SUMMARY_FEATURE_COUNT)):
        separator = ", " if index else ": "
        parts += [separator, TextRun(truncate_text(name, 100), Style.LABEL), f" {value:+.3g}"]
    omitted_count = len(contributions) - SUMMARY_FEATURE_COUNT
    suffix = f", and {omitted_count} more." if omitted_count > 0 else "."
    return build_line(*parts, make_muted(suffix))
