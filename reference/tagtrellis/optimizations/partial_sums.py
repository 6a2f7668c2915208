"""Partial sums of weights: the rows of features that always fire together are added only once.

Most default features read a single word: as itself, as the left neighbour, or as the right one.
Those are three groups for each word. A group keeps the sum of its rows, so a weighted sum has about
7 rows to add in place of 20. The order of the additions changes, and with it the rounding.

To do without it, replace the call of `list_partial_sums` in linear.py by None.

>>> features = join_feature_groups([FeatureGroup(["word=owls", "suffix=s"])], ["first"])
>>> weights = frozendict({"word=owls": (2.0, 0.0), "suffix=s": (1.0, 1.0), "first": (0.0, 5.0)})
>>> list_partial_sums(weights, features)
[(3.0, 1.0), (0.0, 5.0)]
>>> features
{'word=owls': 1.0, 'suffix=s': 1.0, 'first': 1.0}
"""

from collections import UserDict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

type Weights = Mapping[Any, Sequence[float]]


class FeatureGroup:
    """The names of features that fire together, and their summed row under one table of weights."""

    __slots__ = ("cache", "names")

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.cache: tuple[Weights | None, Sequence[float]] = None, ()

    def sum_rows(self, weights: Weights) -> Sequence[float]:
        """Return the sum of the rows of `weights` for `self.names`, or () if it has none."""
        cached_weights, row = self.cache
        if cached_weights is not weights:
            rows = filter(None, map(weights.get, self.names))
            row = tuple(map(sum, zip(*rows, strict=True)))
            self.cache = weights, row
        return row


class JoinedFeatures(UserDict[str, float]):
    """A mapping of feature names to 1.0, which is built from its parts when it is first used."""

    groups: Sequence[FeatureGroup] = ()  # empty once `data` exists, since a caller may edit that
    other_names: Sequence[str] = ()

    @cached_property
    def data(self) -> dict[str, float]:  # type: ignore[override]
        groups, self.groups = self.groups, ()
        return dict.fromkeys(chain(*(group.names for group in groups), self.other_names), 1.0)

    def items(self) -> Any:
        return self.data.items()

    def __copy__(self) -> JoinedFeatures:
        return JoinedFeatures(self.data)


def join_feature_groups(groups: Sequence[FeatureGroup], names: Sequence[str]) -> JoinedFeatures:
    """Return the features of `groups`, followed by `names`. No name may occur twice."""
    features = JoinedFeatures.__new__(JoinedFeatures)  # `__init__` would set `data`
    features.groups, features.other_names = groups, names
    return features


def list_partial_sums(weights: Weights, features: object) -> list[Sequence[float]] | None:
    """Return rows whose sum is the weighted sum of `features`, or None unless `features` has cached
    groups and `weights` is immutable.
    """
    if not (isinstance(weights, frozendict) and type(features) is JoinedFeatures):
        return None
    if not features.groups:
        return None
    rows = [group.sum_rows(weights) for group in features.groups]
    return list(filter(None, chain(rows, map(weights.get, features.other_names))))
