"""The saved forms of linear models, MEMMs and classifiers.

Weights are stored by label, as {label: {feature: weight}}, and a weight of 0 is left out.
"""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from tagtrellis.features.functions import (
    BIAS,
    After,
    EdgeFeatures,
    Feature,
    Features,
    Weights,
)
from tagtrellis.models.classifier import Classifier
from tagtrellis.models.linear import LinearModel
from tagtrellis.models.memm import MEMM
from tagtrellis.models.neural import NeuralTagger
from tagtrellis.storage.feature_sets import (
    read_edge_features,
    read_features,
    validate_feature_set,
    validate_supplied_function,
    write_features,
)
from tagtrellis.storage.json_node import MAX_MAGNITUDE, JsonNode, encode_score
from tagtrellis.trellis import START, STOP

BAG_OF_WORDS_FEATURE_SET = {"name": "bag of words", "version": 1}


def write_linear(model: LinearModel) -> dict[str, Any]:
    def write_row(feature: Feature) -> dict[str, Any]:
        return {
            label: encode_score(weight) for label, weight in model.row(feature).items() if weight
        }

    return {
        "features": write_features(model, "features"),
        "edge_features": model.edge_features and write_features(model, "edge_features"),
        **({"feature_columns": _write_columns(model)} if model.feature_columns else {}),
        "vocabulary": sorted(model.vocabulary, key=str),
        "start": write_row(After(START)),
        "transition": {previous: write_row(After(previous)) for previous in model.labels},
        "stop": write_row(STOP),
        "weights": _write_weights(model.labels, model.weights),
    }


def read_linear(
    root_node: JsonNode,
    labels: list[str],
    scheme: str | None,
    features: Features | None,
    edge_features: EdgeFeatures | None,
) -> LinearModel:
    weights = _read_weights(root_node.get_field("weights"), labels)
    weights |= _read_transition_weights(root_node, labels)
    validate_supplied_function(root_node.get_field("features"), features)
    validate_supplied_function(root_node.get_field("edge_features"), edge_features)
    if features is None:
        features, weights = read_features(root_node.get_field("features"), weights)
    if edge_features is None and root_node.get_field("edge_features").value is not None:
        edge_features = read_edge_features(root_node.get_field("edge_features"))
    kind = root_node.get_field("kind").read_string()
    words = frozenset(root_node.get_field("vocabulary").read_strings())
    model_class = MEMM if kind == "memm" else LinearModel
    columns = _read_columns(root_node)
    return model_class(
        labels,
        weights,
        features,
        edge_features,
        words,
        kind,
        scheme=scheme,
        feature_columns=tuple(columns),
        common_values=tuple(columns.values()),
    )


def write_neural(model: NeuralTagger) -> dict[str, Any]:
    """Serialize `model`. The hidden layer is stored like the weights, with units as labels."""
    units = range(len(model.hidden[BIAS]))
    transition_weights = {
        feature: row for feature, row in model.weights.items() if feature not in units
    }
    return write_linear(model) | {
        "weights": _write_weights(model.labels, transition_weights),
        "loss": model.loss,
        "bias": list(model.hidden[BIAS]),
        "hidden": _write_weights(list(map(str, units)), model.hidden),
        "output": [dict(model.row(j)) for j in units],
    }


def read_neural(root_node: JsonNode, linear_model: LinearModel) -> NeuralTagger:
    """Return `linear_model`, from `read_linear`, extended with the two layers in `root_node`."""
    bias = [
        node.read_number(-MAX_MAGNITUDE) for node in root_node.get_field("bias").iter_elements()
    ]
    rows = [
        node.read_number_map(linear_model.labels)
        for node in root_node.get_field("output").iter_elements()
    ]
    if len(rows) != len(bias):
        root_node.get_field("output").raise_error("must have a row for each number in bias")
    hidden_weights = _read_weights(root_node.get_field("hidden"), list(map(str, range(len(bias)))))
    output_weights: Weights = {
        j: [row.get(y, 0.0) for y in linear_model.labels] for j, row in enumerate(rows)
    }
    return NeuralTagger(
        linear_model.labels, {**linear_model.weights, **output_weights}, linear_model.features,
        linear_model.edge_features, linear_model.vocabulary, hidden={**hidden_weights, BIAS: bias},
        loss=root_node.get_field("loss").read_string(), scheme=linear_model.scheme,
        feature_columns=linear_model.feature_columns, common_values=linear_model.common_values,
    )  # fmt: skip


def write_classifier(model: Classifier) -> dict[str, Any]:
    return {
        "features": BAG_OF_WORDS_FEATURE_SET,
        "weights": _write_weights(model.labels, model.weights),
    }


def read_classifier(root_node: JsonNode, labels: list[str]) -> Classifier:
    validate_feature_set(root_node.get_field("features"), BAG_OF_WORDS_FEATURE_SET)
    return Classifier(tuple(labels), _read_weights(root_node.get_field("weights"), labels))


def _read_transition_weights(root_node: JsonNode, labels: list[str]) -> dict[Feature, Any]:
    """Return the weight rows of the start, of the stop and of each previous label."""
    label_set = set(labels)
    nodes: dict[Feature, JsonNode] = {
        After(START): root_node.get_field("start"),
        STOP: root_node.get_field("stop"),
    }
    for previous, node in root_node.get_field("transition").iter_fields(label_set):
        nodes[After(previous)] = node
    rows = {feature: node.read_number_map(label_set) for feature, node in nodes.items()}
    return {feature: [row.get(label, 0.0) for label in labels] for feature, row in rows.items()}


def _read_columns(root_node: JsonNode) -> dict[str, tuple[str, ...]]:
    """Return the common values of each feature column, by its name."""
    if "feature_columns" not in root_node.value:
        return {}
    column_nodes = root_node.get_field("feature_columns").iter_fields()
    return {name: tuple(node.read_strings()) for name, node in column_nodes}


def _write_columns(model: LinearModel) -> dict[str, list[str]]:
    pairs = zip_longest(model.feature_columns, model.common_values, fillvalue=())
    return {str(name): list(values) for name, values in pairs}


def _write_weights(labels: Sequence[str], weights: Weights) -> dict[str, dict[Any, Any]]:
    named_rows = [
        (name, row) for name, row in weights.items() if not isinstance(name, After | sentinel)
    ]
    return {
        label: {name: encode_score(row[y]) for name, row in named_rows if row[y]}
        for y, label in enumerate(labels)
    }


def _read_weights(table_node: JsonNode, labels: list[str]) -> dict[Feature, Sequence[float]]:
    weights: dict[Feature, array[float]] = defaultdict(array("d", [0.0] * len(labels)).__copy__)
    for label, column in table_node.iter_fields(set(labels)):
        y = labels.index(label)
        for name, weight in column.read_number_map().items():
            weights[name][y] = weight
    return dict(weights)
