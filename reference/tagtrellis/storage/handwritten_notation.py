"""The other notations of a handwritten HMM: Rabiner's A, B and pi, matrices, and any letter case.

>>> normalize_notation({"States": ["H", "C"], "pi": [0.8, 0.2]})
{'start': {'H': 0.8, 'C': 0.2}}
"""

from collections.abc import Mapping, Sequence
from typing import Any

from tagtrellis.errors import InputError
from tagtrellis.storage.json_node import JsonNode

KEY_SYNONYMS = {
    "start": ("pi", "π", "initial", "start_p"),
    "transition": ("a", "transitions", "trans_p"),
    "emission": ("b", "emissions", "emit_p"),
    "states": ("labels", "tags"),
    "symbols": ("observations", "words", "vocabulary"),
}
TABLE_AXES = {
    "start": ("states",),
    "stop": ("states",),
    "transition": ("states", "states"),
    "emission": ("states", "symbols"),
}
_CANONICAL_KEYS = {synonym: key for key, synonyms in KEY_SYNONYMS.items() for synonym in synonyms}


def normalize_keys(
    model_spec: Mapping[str, Any], canonical_keys: Mapping[str, str] = frozendict()
) -> dict[str, Any]:
    """Return `model_spec` with its top-level keys in lower case and mapped by `canonical_keys`."""
    spellings: dict[str, str] = {}
    for spelling in model_spec:
        key = canonical_keys.get(lowercase_key := str(spelling).lower(), lowercase_key)
        if spellings.setdefault(key, spelling) != spelling:
            raise InputError(f"{spellings[key]!r} and {spelling!r} both give {key}; keep one")
    return {key: model_spec[spelling] for key, spelling in spellings.items()}


def normalize_notation(model_spec: Mapping[str, Any]) -> dict[str, Any]:
    """Return `model_spec` with canonical keys, and each list of numbers as a dict by name."""
    root_node = JsonNode(normalize_keys(model_spec, _CANONICAL_KEYS))
    tables = {
        key: value for key, value in root_node.value.items() if key not in ("states", "symbols")
    }
    for key in tables.keys() & TABLE_AXES:
        tables[key] = _convert_lists_to_dicts(root_node.get_field(key), TABLE_AXES[key], root_node)
    return tables


def _convert_lists_to_dicts(table_node: JsonNode, axes: Sequence[str], root_node: JsonNode) -> Any:
    if axes and isinstance(table_node.value, list):
        if axes[0] not in root_node.value:
            table_node.raise_error(
                f'is a list, so the key "{axes[0]}" must list the names of its entries'
            )
        names = _read_names(root_node, axes[0])
        if len(names) != len(table_node.value):
            table_node.raise_error(
                f"has {len(table_node.value)} entries, but there are {len(names)} {axes[0]}"
            )
        entries = list(zip(names, table_node.iter_elements(), strict=True))
    elif axes and isinstance(table_node.value, dict):
        entries = list(table_node.iter_fields())
    else:
        return table_node.value
    return {name: _convert_lists_to_dicts(node, axes[1:], root_node) for name, node in entries}


def _read_names(root_node: JsonNode, axis: str) -> list[str]:
    """Return the names under `axis`, "states" or "symbols". Integers are converted to strings."""
    names = [
        str(element.value) if type(element.value) is int else element.read_string()
        for element in root_node.get_field(axis).iter_elements()
    ]
    if len(set(names)) < len(names):
        root_node.get_field(axis).raise_error("must list each name only once")
    return names
