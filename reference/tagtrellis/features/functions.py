"""Types and validation of features, weights and feature functions.

A feature function describes one position with named real values:

    features(words, i)                -> {"ends in ing": 1.0, "length": 7.0}
    edge_features(words, i, previous) -> {"verb, then -ing": 1.0}       previous is None at i = 0

Either may read the whole sentence, and may use the notations of conversion.py. Each feature has a
row of weights, one for each label.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from math import hypot, inf
from typing import Any, NamedTuple, cast

from tagtrellis.errors import InputError, InputTypeError
from tagtrellis.features.conversion import convert_features
from tagtrellis.optimizations.partial_sums import JoinedFeatures
from tagtrellis.transitions import State

MAX_FEATURE_VALUE = 1e30


class After(NamedTuple):
    """The feature "the label before is `previous`". Its row holds the transition weights."""

    previous: State

    def __repr__(self) -> str:
        return f"After({self.previous!r})"

    def __str__(self) -> str:
        return f"after {self.previous}"


BIAS = sentinel("BIAS")  # the feature that always fires in a hidden layer

# After(START) has the start weights, and STOP the stop weights. Neither can collide with a name.
# A number is a hidden unit of the neural tagger.
type Feature = str | After | sentinel | int
type FeatureVector = Mapping[Any, float]  # each Feature that fires, with its value
type Weights = Mapping[Feature, Sequence[float]]
type Features = Callable[[Sequence[Any], int], Any]
type EdgeFeatures = Callable[[Sequence[Any], int, str | None], Any]


def freeze_weights(weights: Weights, labels: Sequence[State]) -> Weights:
    """Return a validated, read-only copy of `weights`, in which all zeros share one float."""
    for feature, row in weights.items():
        if not _is_valid_row(row, len(labels)):
            raise InputError(
                f"the weights of {feature!r} must be a list of {len(labels)} numbers, in the order "
                f"of the labels, got {row!r:.60}"
            )
    return frozendict({f: tuple([weight or 0.0 for weight in row]) for f, row in weights.items()})


def _is_valid_row(row: Any, width: int) -> bool:
    """Whether `row` has `width` weights. -inf is valid, as in an HMM's linear form."""
    try:
        return not isinstance(row, Mapping) and len(row) == width and sum(row) < inf
    except TypeError:
        return False


def validate_feature_functions(features: object, edge_features: object) -> None:
    functions = {"features": features}
    if edge_features is not None:
        functions["edge_features"] = edge_features
    for name, function in functions.items():
        if not callable(function) or isinstance(function, type):
            raise InputTypeError(
                f"{name} must be a function, or an instance such as WindowFeatures(), "
                f"got {function!r:.60}"
            )


def validate_features(features: Any) -> Mapping[str, float]:
    """Return the result of a feature function as a mapping of finite numbers."""
    if type(features) is JoinedFeatures and features.groups:  # every value is 1
        return features
    with suppress(TypeError, AttributeError, OverflowError):
        if hypot(*features.values()) <= MAX_FEATURE_VALUE:
            return cast("Mapping[str, float]", features)
    vector = convert_features(features)
    for name, value in vector.items():
        if not abs(value) <= MAX_FEATURE_VALUE:
            raise InputError(f"the feature {name!r} is {value}; it must lie within ±1e30")
    return vector
