"""Detecting that the feature functions passed to `load` differ from those used in training.

A model file holds no code. It holds a hash of each function's output on probe sentences, which are
built from the model's vocabulary. A change that affects no probe sentence is not detected.
"""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from tagtrellis.errors import InputError, format_parameter
from tagtrellis.features.conversion import convert_features
from tagtrellis.models.linear import LinearModel
from tagtrellis.models.neural import NeuralTagger
from tagtrellis.storage.json_node import JsonNode
from tagtrellis.tokens import Token

# Saved fingerprints depend on these values, so they are part of the file format.
FIXED_PROBE_SENTENCE = (
    "The",
    "U.S.",
    "owls",
    "were",
    "n't",
    "hunting",
    "12",
    "well-fed",
    "Mäuse",
    ".",
)
PROBE_WORD_COUNT = 100  # of the shortest words, and as many spread over the vocabulary
PROBE_SENTENCE_COUNT = 23
MAX_PREVIOUS_LABEL_COUNT = 20
SIGNIFICANT_DIGITS = 6  # the last digits of a float may differ between platforms

FUNCTION_NAMES = ("features", "edge_features")


def compute_fingerprint(model: LinearModel, function_name: str) -> str | None:
    """Hash the output of `function_name` of `model`. Return None if it is nondeterministic."""
    first_hash, second_hash = (_hash_outputs(model, function_name) for _ in range(2))
    return first_hash if first_hash == second_hash else None


def verify_functions(
    root_node: JsonNode, model: LinearModel, function_names: Sequence[str]
) -> None:
    """Raise InputError unless the functions `function_names` of `model` match `root_node`."""
    descriptions = {name: root_node.get_field(name).read_object() for name in function_names}
    for name, description in descriptions.items():
        expected_hash = description.get("fingerprint")
        if expected_hash is not None and expected_hash != _hash_outputs(model, name):
            raise InputError(
                f"the function {name} returns other features than it did in training; pass the "
                f"original function with {format_parameter(name)}, or train the model again"
            )
    if descriptions and not any(
        "fingerprint" in description for description in descriptions.values()
    ):
        _require_weighted_feature(model, function_names)


def _require_weighted_feature(model: LinearModel, function_names: Sequence[str]) -> None:
    """Raise InputError if the functions `function_names` return features, but none that has a
    weight in `model`. This is the fallback for a file without fingerprints.
    """
    weights = model.hidden if isinstance(model, NeuralTagger) else model.weights
    if not model.vocabulary or not any(isinstance(feature, str) for feature in weights):
        return
    sentences = [*_build_probes(model), *([word] for word in model.vocabulary)]
    outputs = chain.from_iterable(_iter_outputs(model, name, sentences) for name in function_names)
    is_evaluated = False
    for features in filter(None, outputs):
        if any(feature in weights or feature in model.weights for feature in features):
            return
        is_evaluated = True
    if is_evaluated:
        raise InputError(
            "no feature that the function returns has a weight in this model; pass the function "
            f"that it was trained with, using {format_parameter('features')}"
        )


def _hash_outputs(model: LinearModel, function_name: str) -> str:
    digest = hashlib.sha256()
    for features in _iter_outputs(model, function_name, _build_probes(model)):
        items = [f"{name}={value:.{SIGNIFICANT_DIGITS}g}" for name, value in features.items()]
        digest.update(ascii(sorted(items)).encode())
    return digest.hexdigest()


def _build_probes(model: LinearModel) -> list[list[Token]]:
    words = sorted(map(str, model.vocabulary), key=lambda word: (len(word), word))
    longer_words = words[PROBE_WORD_COUNT :: len(words) // PROBE_WORD_COUNT + 1]
    probe_words = words[:PROBE_WORD_COUNT] + longer_words
    sentences = [probe_words[i::PROBE_SENTENCE_COUNT] for i in range(PROBE_SENTENCE_COUNT)]
    columns = range(1, len(model.feature_columns) + 1)
    return [
        [
            (word, *(f"{word[-3:].upper()}{n}" for n in columns)) if columns else word
            for word in words
        ]
        for words in [FIXED_PROBE_SENTENCE, *sentences]
    ]


def _iter_outputs(
    model: LinearModel, function_name: str, sentences: Iterable[Sequence[str]]
) -> Iterator[Mapping[str, float]]:
    """Yield the nonzero features of `function_name` on `sentences`; {} for a call that raises."""
    function = getattr(model, function_name)
    for words in sentences:
        for i in range(len(words)):
            previous_labels = model.labels[:MAX_PREVIOUS_LABEL_COUNT] if i else [None]
            edge_arguments = [(words, i, previous) for previous in previous_labels]
            for arguments in edge_arguments if function_name == "edge_features" else [(words, i)]:
                try:
                    vector = convert_features(function(*arguments))
                    features = {name: float(x) for name, x in vector.items() if x}
                except Exception:  # the function need not be defined outside the user's corpus
                    features = {}
                yield features
