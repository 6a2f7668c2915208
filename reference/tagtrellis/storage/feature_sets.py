"""Serialization of feature functions: a name, a version and the function's tables.

A file holds no code. It names a built-in feature set and its version, or marks the function as
custom, in which case it must be passed to `load`.
"""

from collections.abc import Callable, Mapping
from typing import Any, cast

from tagtrellis.errors import format_parameter
from tagtrellis.features.columns import ColumnEdgeFeatures, ColumnFeatures
from tagtrellis.features.functions import EdgeFeatures, Feature, Features
from tagtrellis.features.templates import TemplateFeatures
from tagtrellis.features.unknown_words import Symbol, WordClass
from tagtrellis.features.window import WindowFeatures
from tagtrellis.models.hmm_as_linear import SymbolFeatures
from tagtrellis.models.linear import LinearModel
from tagtrellis.storage.fingerprint import compute_fingerprint
from tagtrellis.storage.json_node import JsonNode, encode_score, format_json_value

CUSTOM_FEATURE_SET_NAME = "own"
WINDOW_FEATURE_SET = {"name": WindowFeatures.name, "version": WindowFeatures.version}
TEMPLATE_FEATURE_SET = {"name": "typed", "version": 1}
COLUMN_FEATURE_SET = {"name": "columns", "version": 1}
SYMBOL_FEATURE_SET = {"name": "hmm symbols", "version": 1}

# Version 1 of the window features differs only in names: the key of the tag dictionary, and
# these templates.
VERSION_1_TEMPLATE_RENAMES = {
    "habits": "tags",
    "-1:habits": "-1:tags",
    "+1:habits": "+1:tags",
    "habits in another case": "tags in another case",
    "habits of the stem": "tags of the stem",
    "word,+1:role": "word,+1:usual tag",
    "-2:role,-1:role": "-2:usual tag,-1:usual tag",
    "+1:role,+2:role": "+1:usual tag,+2:usual tag",
}


def write_features(model: LinearModel, function_name: str) -> dict[str, Any]:
    """Serialize the attribute `function_name` of `model`. A subclass counts as custom."""
    function = getattr(model, function_name)
    if write_feature_set := _WRITERS.get(type(function)):
        return write_feature_set(function)
    return {
        "name": CUSTOM_FEATURE_SET_NAME,
        "function": getattr(function, "__name__", type(function).__name__),
        "fingerprint": compute_fingerprint(model, function_name),
    }


def read_features[Row](
    node: JsonNode, weights: dict[Feature, Row]
) -> tuple[Features, dict[Feature, Row]]:
    """Return the feature function in `node`, and `weights` with current feature names."""
    if node.get_field("name").value == SYMBOL_FEATURE_SET["name"]:
        return _read_symbols(node), weights
    if node.get_field("name").value == TEMPLATE_FEATURE_SET["name"]:
        return _read_template_features(node), weights
    if node.get_field("name").value == COLUMN_FEATURE_SET["name"]:
        window = None
        if node.get_field("window").value is not None:
            validate_feature_set(node.get_field("window"), {"name": WindowFeatures.name})
            window, weights = read_features(node.get_field("window"), weights)
        return ColumnFeatures(_read_templates(node), cast("WindowFeatures | None", window)), weights
    key = "tag_dictionary"
    if node.get_field("version").value == 1:
        validate_feature_set(node, WINDOW_FEATURE_SET | {"version": 1})
        key = "habits"
        weights = {_migrate_feature_name(feature): row for feature, row in weights.items()}
    else:
        validate_feature_set(node, WINDOW_FEATURE_SET)
    tables = node.get_field(key).read_string_map(), node.get_field("clusters").read_string_map()
    return WindowFeatures(*tables), weights


def read_edge_features(node: JsonNode) -> EdgeFeatures:
    if node.get_field("name").value == COLUMN_FEATURE_SET["name"]:
        return ColumnEdgeFeatures(_read_templates(node))
    return _read_template_features(node)


def _read_templates(node: JsonNode) -> tuple[str, ...]:
    validate_feature_set(node, COLUMN_FEATURE_SET)
    return tuple(node.get_field("templates").read_strings())


def _read_template_features(node: JsonNode) -> TemplateFeatures:
    validate_feature_set(node, TEMPLATE_FEATURE_SET)
    return TemplateFeatures(tuple(node.get_field("names").read_strings()))


def validate_feature_set(node: JsonNode, expected_fields: Mapping[str, object]) -> None:
    for key, value in expected_fields.items():
        if (field_node := node.get_field(key)).value != value:
            field_node.raise_error(
                f"is {format_json_value(field_node.value)}, "
                f"but this release supports only {format_json_value(value)}"
            )


def validate_supplied_function(node: JsonNode, supplied_function: object) -> None:
    is_required = (
        node.value is not None and node.get_field("name").read_string() == CUSTOM_FEATURE_SET_NAME
    )
    if is_required and supplied_function is None:
        function_name = format_json_value(node.get_field("function").read_string())
        node.raise_error(
            f"came from the custom function {function_name}: "
            f"pass it with {format_parameter(node.name)}"
        )
    if supplied_function is not None and not is_required:
        node.raise_error("are not a custom function in this model, so load it without one")


def _migrate_feature_name(feature: Feature) -> Feature:
    if not isinstance(feature, str):
        return feature
    template, equals_sign, value = feature.partition("=")
    return VERSION_1_TEMPLATE_RENAMES.get(template, template) + equals_sign + value


def _write_window(features: WindowFeatures) -> dict[str, Any]:
    tables = {"tag_dictionary": dict(features.tag_dictionary), "clusters": dict(features.clusters)}
    return WINDOW_FEATURE_SET | tables


def _write_templates(features: ColumnFeatures | ColumnEdgeFeatures) -> dict[str, Any]:
    return COLUMN_FEATURE_SET | {"templates": list(features.templates)}


def _write_columns(features: ColumnFeatures) -> dict[str, Any]:
    return _write_templates(features) | {
        "window": features.window and _write_window(features.window)
    }


def _write_symbols(features: SymbolFeatures) -> dict[str, Any]:
    """Serialize `features`. The key of a word class is its shape, a space and its suffix."""
    words, classes = {}, {}
    for symbol, column in features.symbols.items():
        row = {tag: encode_score(score) for tag, score in column.items()}
        if isinstance(symbol, WordClass):
            classes[" ".join(symbol)] = row
        else:
            words[symbol] = row
    return SYMBOL_FEATURE_SET | {
        "other_cases": features.other_cases,
        "words": words,
        "unknown": classes,
    }


def _read_symbols(node: JsonNode) -> SymbolFeatures:
    validate_feature_set(node, SYMBOL_FEATURE_SET)
    symbols: dict[Symbol, Mapping[str, float]]
    symbols = {word: row.read_number_map() for word, row in node.get_field("words").iter_fields()}
    for name, row in node.get_field("unknown").iter_fields():
        symbols[WordClass(*name.split(" ", 1))] = row.read_number_map()
    return SymbolFeatures(
        symbols, node.get_field("other_cases").require_type(bool, "true or false")
    )


_WRITERS: dict[type, Callable[[Any], dict[str, Any]]] = {
    WindowFeatures: _write_window,
    ColumnFeatures: _write_columns,
    ColumnEdgeFeatures: _write_templates,
    SymbolFeatures: _write_symbols,
    TemplateFeatures: lambda features: TEMPLATE_FEATURE_SET | {"names": list(features.names)},
}
