"""Converting features in the notations of CRFsuite and NLTK to named numbers.

>>> convert_features({"suffix": "ing", "is title": True, "vector": [0.5, -1], "next": {"tag": "N"}})
{'suffix=ing': 1.0, 'is title': True, 'vector[0]': 0.5, 'vector[1]': -1, 'next:tag=N': 1.0}
>>> convert_features(["bias", "word=owl"])
{'bias': 1.0, 'word=owl': 1.0}
"""

from collections.abc import Iterator, Mapping
from typing import Any

from tagtrellis.errors import InputTypeError

COLLECTION_TYPES = list, tuple, set, frozenset


def convert_features(features: Any) -> dict[str, float]:
    """Return `features`, a dict or a list of names, as numbers. A repeated name adds its values."""
    if isinstance(features, Mapping):
        items = list(features.items())
    elif isinstance(features, COLLECTION_TYPES) and all(isinstance(name, str) for name in features):
        items = [(name, 1.0) for name in _order_values(features)]
    else:
        raise InputTypeError(
            f"a feature function must return a dict or a list of names, got {features!r:.60}"
        )
    vector: dict[str, float] = {}
    for name, number in (pair for item in items for pair in _iter_numbers(*item)):
        vector[name] = vector[name] + number if name in vector else number
    return vector


def _iter_numbers(name: str, value: Any) -> Iterator[tuple[str, float]]:
    value = value.tolist() if hasattr(value, "tolist") else value  # an array
    if isinstance(value, str):
        yield f"{name}={value}", 1.0
    elif isinstance(value, Mapping):
        for key, item in value.items():
            yield from _iter_numbers(f"{name}:{key}", item)
    elif isinstance(value, tuple) and any(isinstance(item, str) for item in value):
        yield f"{name}={' '.join(map(str, value))}", 1.0  # a conjunction, as in NLTK
    elif isinstance(value, COLLECTION_TYPES):
        for index, item in enumerate(_order_values(value)):
            yield from _iter_numbers(name if isinstance(item, str) else f"{name}[{index}]", item)
    elif hasattr(value, "__abs__"):
        yield name, value
    elif value is not None:
        raise InputTypeError(
            f"the feature {name!r} must be a number, a string or a list, got {value!r:.60}"
        )


def _order_values(values: Any) -> Any:
    """Return `values`, sorted if it is a set, whose order would depend on the hash seed."""
    return sorted(values, key=str) if isinstance(values, set | frozenset) else values
