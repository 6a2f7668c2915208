"""The handwritten MEMM and CRF format: a weight for each feature and label.

>>> from math import exp
>>> weights = {"suffix=ing": {"VERB": 3, "PP": -1}, "length": {"PP": -2}}
>>> memm = read_handwritten_linear({"kind": "memm", "labels": ["VERB", "PP"], "weights": weights})
>>> f"{exp(memm.trellis(['sitting']).start['PP']):.4g}"  # exp(-15) / (exp(3) + exp(-15))
'1.523e-08'
"""

from collections.abc import Sequence
from typing import Any

from tagtrellis.errors import InputError
from tagtrellis.features.functions import After, Feature
from tagtrellis.features.templates import PREVIOUS_TEMPLATE, TemplateFeatures, Term, parse_terms
from tagtrellis.models.linear import LinearModel
from tagtrellis.models.memm import MEMM
from tagtrellis.storage.handwritten_hmm import METADATA_KEYS
from tagtrellis.storage.json_node import JsonNode, encode_score, format_json_value
from tagtrellis.trellis import START, STOP

REQUIRED_KEYS = ("kind", "labels", "weights")


def read_handwritten_linear(model_spec: Any) -> LinearModel:
    """Build a model from `model_spec`. A missing weight is 0. See features/templates.py."""
    root_node = JsonNode(model_spec)
    for key, node in root_node.iter_fields():
        if key not in (*REQUIRED_KEYS, *METADATA_KEYS, "scheme"):
            node.raise_error(
                f"is not part of a handwritten MEMM or CRF, which has {', '.join(REQUIRED_KEYS)}"
            )
    kind, labels = (
        root_node.get_field("kind").read_string(),
        root_node.get_field("labels").read_labels(),
    )
    weights: dict[Feature, list[float]] = {}
    word_feature_names, edge_feature_names = list[str](), list[str]()
    for name, node in root_node.get_field("weights").iter_fields():
        is_edge_feature = any(
            term.template == PREVIOUS_TEMPLATE for term in _read_terms(name, node, labels)
        )
        (edge_feature_names if is_edge_feature else word_feature_names).append(name)
        row = node.read_number_map(labels)
        weights[name] = [row.get(label, 0.0) for label in labels]
    edge_features = TemplateFeatures(tuple(edge_feature_names)) if edge_feature_names else None
    model_class = MEMM if kind == "memm" else LinearModel
    features = TemplateFeatures(tuple(word_feature_names))
    return model_class(
        labels, weights, features, edge_features, kind=kind, scheme=root_node.read_scheme()
    )


def to_handwritten_linear(model: LinearModel) -> dict[str, Any] | None:
    """Return `model` in the handwritten format, or None if that cannot express it."""
    functions = filter(None, [model.features, model.edge_features])
    if model.kind == "neural" or not all(
        isinstance(function, TemplateFeatures) for function in functions
    ):
        return None
    weights: dict[str, dict[str, float]] = {}
    for feature in model.weights:
        row = weights.setdefault(_format_feature_name(feature), dict.fromkeys(model.labels, 0.0))
        for label, weight in model.row(feature).items():
            row[label] += weight
    rows = {name: {y: encode_score(w) for y, w in row.items()} for name, row in weights.items()}
    scheme = {"scheme": model.scheme} if model.scheme else {}
    return {"kind": model.kind, "labels": list(model.labels), **scheme, "weights": rows}


def _read_terms(name: str, node: JsonNode, labels: Sequence[str]) -> list[Term]:
    if name in labels and name not in ("bias", "capitalised", "length", "last"):
        node.raise_error("is a label; each key here is a feature, with a weight for each label")
    try:
        terms = parse_terms(name)
    except InputError as error:
        node.raise_error(str(error))
    for _, template, text in terms:
        if template == PREVIOUS_TEMPLATE and text not in labels:
            node.raise_error(
                f"names {format_json_value(text)}, which is not a label; the start is position=1"
            )
    return terms


def _format_feature_name(feature: Feature) -> str:
    """Return the template name of `feature`, which may be a transition, the start or the stop."""
    if isinstance(feature, After):
        return "position=1" if feature.previous is START else PREVIOUS_TEMPLATE + feature.previous
    return "last" if feature is STOP else str(feature)
