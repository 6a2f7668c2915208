"""The linear chain model. A CRF, a perceptron and a max-margin tagger are all this one model.

A feature is a named number that describes one position, such as {"ends in s": 1}. It
has a row of weights, one for each label, and a label's score is a weighted sum:

    score[label] = Σ over features of weights[feature][label] · its value           (weighted-sum)

Features of the words give the trellis's emissions. The feature After(previous), an indicator of the
previous label, gives its transitions. After(START) gives its start scores, and STOP, which
fires at the last word, its stop scores. Textbooks write a path's score as

    score(x, y) = Σ_i w · f(previous label, label, x, i)                            (linear)

where f has an entry for each (feature, label) pair. Those are the entries of our rows, so a feature
function does not take the label.

A model may also have *edge features*, which read both the words and the label before, such as
"-ing after AUX". They are added to the transitions, which then differ at each position. By default
there are none.

The three kinds differ only in how training chose w. A CRF also defines
p(y | x) = exp(score) / Z.

>>> model = LinearModel(
...     labels=["N", "V"],
...     weights={"ends in s": [2.0, 1.0], After("N"): [0.0, 1.5]},
...     features=lambda words, i: {"ends in s": words[i].endswith("s")},
... )
>>> trellis = model.trellis(["owls", "hunts"])
>>> trellis.emission[1], trellis.into(1)["N"]
({'N': 2.0, 'V': 1.0}, LogTable({'N': 0.0, 'V': 1.5}))
>>> model.tag(["owls", "hunts"])  # 2 + 1.5 + 1 beats 2 + 0 + 2
['N', 'V']
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

from tagtrellis.features.functions import (
    After,
    EdgeFeatures,
    Feature,
    Features,
    FeatureVector,
    Weights,
    freeze_weights,
    validate_feature_functions,
    validate_features,
)
from tagtrellis.models.tagger import Tagger
from tagtrellis.optimizations.partial_sums import list_partial_sums
from tagtrellis.tokens import check_column_tokens
from tagtrellis.transitions import LazyTransitions, LogTable, Scores, State, Transitions
from tagtrellis.trellis import START, STOP, Trellis


def compute_weighted_sum(
    weights: Weights, labels: Sequence[State], features: FeatureVector
) -> Scores:
    """Return (weighted-sum) of `features` for each of `labels`. A row missing in `weights` is 0."""
    partial_sums = list_partial_sums(weights, features)  # cached sums of these rows, if any
    rows = partial_sums or list_weighted_rows(weights, features)
    if not rows:
        return dict.fromkeys(labels, 0.0)
    columns = zip(*rows, strict=True)  # a column has one label's weights
    return dict(zip(labels, map(sum, columns), strict=True))


def list_weighted_rows(weights: Weights, features: FeatureVector) -> list[Sequence[float]]:
    """Return the row of `weights` for each of `features`, multiplied by the feature's value."""
    return [
        row if value == 1.0 else [weight * value for weight in row]
        for feature, value in features.items()
        if (row := weights.get(feature)) and value
    ]


class SentenceFeatures(NamedTuple):
    """The features of each score of one sentence's trellis. It holds no weights."""

    words: Sequence[str]
    emission_features: Callable[[int], FeatureVector]  # call it with a position
    edge_features: Callable[[int, State], FeatureVector] | None  # and with the label before
    start_features: FeatureVector  # by default {After(START): 1}
    stop_features: FeatureVector  # by default {STOP: 1}

    def get_transition_features(self, i: int, previous: State) -> FeatureVector:
        features = self.start_features if previous is START else {After(previous): 1.0}
        return {**features, **self.edge_features(i, previous)} if self.edge_features else features


def build_sentence_features(
    words: Sequence[str], features: Features, edge_features: EdgeFeatures | None
) -> SentenceFeatures:
    """Bind `features` and `edge_features` to `words`, with validation of their results."""

    def get_emission_features(i: int) -> FeatureVector:
        return validate_features(features(words, i))

    def get_edge_features(i: int, previous: State) -> FeatureVector:
        assert edge_features
        return validate_features(edge_features(words, i, None if previous is START else previous))

    edge_function = get_edge_features if edge_features else None
    return SentenceFeatures(
        words, get_emission_features, edge_function, {After(START): 1.0}, {STOP: 1.0}
    )


def build_linear_trellis(
    weights: Weights,
    labels: Sequence[str],
    sentence: SentenceFeatures,
    table: Transitions | None = None,
) -> Trellis:
    """Return the trellis of equation (linear) for the features of `sentence` and `weights`.

    A model's weights are constant, so it builds its transitions once and passes them as `table`.
    """
    positions = range(len(sentence.words))
    emission = [
        compute_weighted_sum(weights, labels, sentence.emission_features(i)) for i in positions
    ]
    stop = compute_weighted_sum(weights, labels, sentence.stop_features)
    table = table or build_transition_table(weights, labels)

    def compute_row(i: int, previous: State) -> Scores:
        return compute_weighted_sum(weights, labels, sentence.get_transition_features(i, previous))

    def get_transitions(i: int) -> Transitions:
        return LazyTransitions(labels, partial(compute_row, i)) if sentence.edge_features else table

    start = compute_row(0, START) if emission else {}
    return Trellis(labels, start, get_transitions, emission, stop, sentence.words)


def build_transition_table(weights: Weights, labels: Sequence[str]) -> Transitions:
    """Return the transition table without edge features: the After(previous) rows of `weights`."""
    zero_row = [0.0] * len(labels)
    rows = (zip(labels, weights.get(After(p), zero_row), strict=True) for p in labels)
    return frozendict(zip(labels, map(LogTable, rows), strict=True))


@dataclass(frozen=True, repr=False)
class LinearModel(Tagger):
    """A linear chain model: a row of weights for each feature, and the feature functions."""

    labels: Sequence[str]
    weights: Weights
    features: Features  # features(words, i)
    edge_features: EdgeFeatures | None = None  # edge_features(words, i, previous)
    vocabulary: Collection[str] = frozenset()  # the words of the training text
    kind: str = "crf"  # or "perceptron" or "hinge": how it was trained
    feature_columns: Sequence[str] = field(default=(), kw_only=True)  # see tokens.py
    common_values: Sequence[Sequence[str]] = field(default=(), kw_only=True)  # of each column

    def scores(self, words: Sequence[str]) -> Trellis:
        return build_linear_trellis(
            self.weights, self.labels, self.features_of(words), self._transitions
        )

    @cached_property
    def _transitions(self) -> Transitions:
        return build_transition_table(self.weights, self.labels)

    def features_of(self, words: Sequence[str]) -> SentenceFeatures:
        """Return the features of each score in the trellis of `words`."""
        if self.feature_columns:
            check_column_tokens(words, self.feature_columns)
        return build_sentence_features(words, self.features, self.edge_features)

    def row(self, feature: Feature) -> Scores:
        """Return the weight of `feature` for each label."""
        return compute_weighted_sum(self.weights, self.labels, {feature: 1.0})

    def knows(self, word: str) -> bool:
        return isinstance(word, str) and word in self.vocabulary

    def __post_init__(self) -> None:
        """Validate the feature functions, and replace `weights` with a read-only copy."""
        super().__post_init__()
        validate_feature_functions(self.features, self.edge_features)
        object.__setattr__(self, "weights", freeze_weights(self.weights, self.labels))
