"""Saving and loading models: JSON, gzipped when the name ends in .gz. Loading runs no code."""

import gzip
import json
import os
import zlib
from typing import Any

from tagtrellis import bundled, validation
from tagtrellis.errors import InputError
from tagtrellis.features.functions import EdgeFeatures, Features
from tagtrellis.files import FilePath, is_gzipped, open_atomic, reject_repeated_keys
from tagtrellis.models.classifier import Classifier
from tagtrellis.models.hmm import HMM
from tagtrellis.models.linear import LinearModel
from tagtrellis.models.neural import NeuralTagger
from tagtrellis.models.trigram_hmm import TrigramHMM
from tagtrellis.storage import saved_hmm, saved_linear
from tagtrellis.storage.feature_sets import CUSTOM_FEATURE_SET_NAME
from tagtrellis.storage.fingerprint import FUNCTION_NAMES, verify_functions
from tagtrellis.storage.handwritten_hmm import (
    EXAMPLE_HMM_JSON,
    hmm_from_probabilities,
    to_handwritten_hmm,
)
from tagtrellis.storage.handwritten_linear import read_handwritten_linear, to_handwritten_linear
from tagtrellis.storage.handwritten_notation import normalize_keys
from tagtrellis.storage.json_node import JsonNode, format_json_value

FORMAT_NAME, FORMAT_VERSION = "tagtrellis", 1
LINEAR_KINDS = ("crf", "perceptron", "hinge", "memm")

type Model = HMM | TrigramHMM | LinearModel | Classifier


def save(model: Model, path: FilePath) -> None:
    """Write `model` atomically: `path` holds either the old file or the whole new one.

    If `load` could not read the result, raise InputError and leave `path` unchanged.
    """
    try:
        value = to_json(model)
        _validate_round_trip(value, model)
    except InputError as error:
        raise InputError(f"{os.fspath(path)}: this model cannot be saved: {error}") from None
    _write_file(json.dumps(value, allow_nan=False, separators=(",", ":")).encode() + b"\n", path)


def save_handwritten(model: HMM | LinearModel, path: FilePath, **notes: Any) -> None:
    """Write `model` and `notes` to `path` in the handwritten format, or fall back to `save`."""
    model_spec = (
        to_handwritten_hmm(model) if isinstance(model, HMM) else to_handwritten_linear(model)
    )
    if model_spec is None:
        save(model, path)
    else:
        from_json(model_spec)
        _write_file(
            _format_rows(model_spec | notes).encode("utf-8", "backslashreplace") + b"\n", path
        )


def _format_rows(value: Any, indent: str = "") -> str:
    if not isinstance(value, dict) or not any(isinstance(item, dict) for item in value.values()):
        return json.dumps(value, ensure_ascii=False)
    inner_indent = indent + "  "
    rows = (
        f"{inner_indent}{_format_rows(key)}: {_format_rows(item, inner_indent)}"
        for key, item in value.items()
    )
    return "{\n" + ",\n".join(rows) + f"\n{indent}}}"


def _write_file(data: bytes, path: FilePath) -> None:
    validation.check_model_size(len(data))
    with open_atomic(path) as file:
        file.write(gzip.compress(data, 6, mtime=0) if is_gzipped(path) else data)


def load(
    source: FilePath, *, features: Features | None = None, edge_features: EdgeFeatures | None = None
) -> Any:
    """Load a model from `source`: a file path, a bundled model's name, or handwritten JSON text.

    The model's type depends on the file. A model that was trained with custom `features` or
    `edge_features` requires the same functions here.
    """
    path = resolve_model_path(source)
    try:
        return from_json(read_json(path), features, edge_features)
    except InputError as error:
        name = "the handwritten model" if is_inline_json(source) else os.fspath(source)
        raise type(error)(f"{name}: {error}") from None


def resolve_model_path(source: FilePath) -> FilePath:
    is_name = not os.path.isfile(source) and not is_inline_json(source)
    return bundled.get_bundled_path(os.fspath(source)) if is_name else source


def is_inline_json(source: FilePath) -> bool:
    """Whether `source` is the JSON text of a model, and not a name."""
    return isinstance(source, str) and source.startswith("{") and not os.path.isfile(source)


def to_json(model: Model) -> dict[str, Any]:
    if not isinstance(model, Model.__value__):
        raise InputError(f"there is no file format for a {type(model).__name__}; pickle it instead")
    header = {
        "format": FORMAT_NAME,
        "version": FORMAT_VERSION,
        "kind": model.kind,
        "labels": list(model.labels),
    }
    if isinstance(model, Classifier):
        return header | saved_linear.write_classifier(model)
    if isinstance(model, NeuralTagger):
        body = saved_linear.write_neural(model)
    elif isinstance(model, LinearModel):
        body = saved_linear.write_linear(model)
    else:
        body = (
            saved_hmm.write_hmm(model) if isinstance(model, HMM) else saved_hmm.write_trigram(model)
        )
    return header | {"scheme": model.scheme} | body


def from_json(
    value: Any, features: Features | None = None, edge_features: EdgeFeatures | None = None
) -> Model:
    root_node = JsonNode(value)
    if not root_node.read_object().keys() & {"format", "version"}:
        return _read_handwritten_model(JsonNode(normalize_keys(value)), features or edge_features)
    _validate_version(root_node)
    kind, labels = (
        root_node.get_field("kind").read_string(),
        root_node.get_field("labels").read_labels(),
    )
    if kind not in (*LINEAR_KINDS, "neural") and (features or edge_features):
        root_node.get_field("kind").raise_error(
            f"is {format_json_value(kind)}, which takes no feature function"
        )
    if kind == "classifier":
        return saved_linear.read_classifier(root_node, labels)
    root_node.get_field("scheme")  # raises InputError if the field is missing
    scheme = root_node.read_scheme()
    if kind in (*LINEAR_KINDS, "neural"):
        linear_model = saved_linear.read_linear(root_node, labels, scheme, features, edge_features)
        model = (
            saved_linear.read_neural(root_node, linear_model) if kind == "neural" else linear_model
        )
        functions = zip(FUNCTION_NAMES, (features, edge_features), strict=True)
        verify_functions(root_node, model, [name for name, function in functions if function])
        return model
    if kind not in ("hmm", "trigram"):
        root_node.get_field("kind").raise_error(
            f"is {format_json_value(kind)}, which this release does not support"
        )
    read_model = saved_hmm.read_hmm if kind == "hmm" else saved_hmm.read_trigram
    return read_model(root_node, labels, scheme)


def _read_handwritten_model(root_node: JsonNode, feature_function: object) -> Model:
    if feature_function is not None:
        raise InputError("a handwritten model needs no feature function, so load it without one")
    kind = str(root_node.value.get("kind", "hmm")).strip().lower()
    if kind in LINEAR_KINDS:
        return read_handwritten_linear(root_node.value | {"kind": kind})
    if kind != "hmm" or "weights" in root_node.value:
        root_node.get_field("kind").raise_error(
            "must be memm or crf for handwritten weights, or hmm for probabilities"
        )
    return hmm_from_probabilities(
        {key: item for key, item in root_node.value.items() if key != "kind"}
    )


def _validate_round_trip(value: dict[str, Any], model: Model) -> None:
    """Raise InputError unless `value` deserializes to a model with the `scores` of `model`."""
    _validate_keys(value)
    custom_functions = {
        name: getattr(model, name)
        for name in FUNCTION_NAMES
        if (value.get(name) or {}).get("name") == CUSTOM_FEATURE_SET_NAME
    }
    loaded_model = from_json(value, **custom_functions)
    if getattr(type(loaded_model), "scores", None) is not getattr(type(model), "scores", None):
        raise InputError(
            f"a file holds no code, so the scores of {type(model).__name__} would be lost"
        )


def _validate_keys(table: dict[Any, Any]) -> None:
    """Raise InputError if `table` has a non-string key, which JSON would convert to a string."""
    for key, value in table.items():
        if not isinstance(key, str):
            raise InputError(f"labels, words and feature names must be strings, not {key!r:.60}")
        if isinstance(value, dict):
            _validate_keys(value)


def _validate_version(root_node: JsonNode) -> None:
    if root_node.get_field("format").value != FORMAT_NAME:
        root_node.get_field("format").raise_error(f"must be {format_json_value(FORMAT_NAME)}")
    version_node = root_node.get_field("version")
    if version_node.require_type(int, "an integer") != FORMAT_VERSION:
        advice = (
            "upgrade tagtrellis" if version_node.value > FORMAT_VERSION else "the file is corrupt"
        )
        version_node.raise_error(
            f"is {format_json_value(version_node.value)}, "
            f"and this release reads {FORMAT_VERSION}: {advice}"
        )


def read_json(path: FilePath) -> Any:
    try:
        if is_inline_json(path):
            return json.loads(str(path), object_pairs_hook=reject_repeated_keys)
        with gzip.open(path) if is_gzipped(path) else open(path, "rb") as file:
            # Seeking decompresses and discards the data, so an oversized file is never in memory.
            file.seek(validation.MAX_MODEL_BYTES)
            validation.check_model_size(validation.MAX_MODEL_BYTES + len(file.read(1)))
            file.seek(0)
            return json.loads(file.read(), object_pairs_hook=reject_repeated_keys)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        location = f"line {error.lineno}, column {error.colno}"
        if not error.doc.lstrip().startswith("{"):
            raise InputError(
                f"{location}: not JSON; an HMM is written in probabilities, "
                f"like this: {EXAMPLE_HMM_JSON}"
            ) from None
        is_number = error.doc[error.pos : error.pos + 1] in (".", "/", "+")
        hint = "; a number is written like 0.7" if is_number else ""
        raise InputError(f"{location}: not JSON, or truncated ({error.msg}){hint}") from None
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text (a gzipped model's name must end in .gz)") from None
    except (EOFError, zlib.error, gzip.BadGzipFile, RecursionError, ValueError) as error:
        raise InputError(f"the file is corrupt or truncated ({error})") from None
