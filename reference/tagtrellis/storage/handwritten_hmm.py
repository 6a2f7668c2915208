"""The handwritten HMM format: nested probabilities, which are never renormalized.

>>> tables = {"start": {"H": 1}, "transition": {"H": {"H": 0.5}}, "emission": {"H": {"lot": 1}}}
>>> hmm_from_probabilities(tables).transition
LogTable({('H', 'H'): -0.6931471805599453})
"""

import re
from collections.abc import Container, Iterable, Mapping
from math import exp, inf
from numbers import Real
from typing import Any

from tagtrellis import validation
from tagtrellis.features.unknown_words import UNK, WordClass
from tagtrellis.inference.log_space import compute_log
from tagtrellis.models.hmm import HMM
from tagtrellis.storage.handwritten_notation import normalize_notation
from tagtrellis.storage.json_node import JsonNode, format_json_value

TABLE_NAMES = ("start", "transition", "emission", "stop")
METADATA_KEYS = ("name", "description", "comment", "source", "example", "label_descriptions")
STOP_NAME_PATTERN = re.compile(r"[<\[/]*(q_?f|stop|end|eos|/s)[>\]]*", re.I)
MAX_ROW_SUM = 1.01  # allows for rounded probabilities
EXAMPLE_HMM_JSON = (
    '{"start": {"N": 1}, "transition": {"N": {"V": 0.6}, "V": {"N": 0.7}}, '
    '"emission": {"N": {"owls": 0.5}, "V": {"hunt": 0.5}}}'
)


def hmm_from_probabilities(model_spec: Any = None, **tables: Any) -> HMM:
    """Build an HMM from `start`, `transition` and `emission`, as keywords or in `model_spec`.

    A table is nested, keyed by pairs, or a matrix whose axes `states` and `symbols` name. `stop` is
    optional, and may be a column of `transition`. The optional `unknown` is the emitted symbol that
    stands for any other word.
    """
    return _read_hmm(model_spec, tables, is_log_space=False)


def hmm_from_logs(model_spec: Any = None, **tables: Any) -> HMM:
    """Build an HMM like `hmm_from_probabilities`, from natural logs in `model_spec` or `tables`."""
    return _read_hmm(model_spec, tables, is_log_space=True)


def to_handwritten_hmm(hmm: HMM) -> dict[str, Any] | None:
    """Return `hmm` in the handwritten format, to 12 digits, or None if that cannot express it."""
    classes = [symbol for symbol in hmm.emissions_by_symbol if not isinstance(symbol, str)]
    if hmm.other_cases or classes not in ([], [UNK]) or hmm.knows(str(UNK)):
        return None

    def format_row(scores: Iterable[tuple[Any, float]]) -> dict[str, float]:
        return {str(key): float(f"{exp(score):.12g}") for key, score in scores}

    def format_table(table: Mapping[tuple[str, Any], float]) -> dict[str, Any]:
        nested_table = _convert_to_json(table)
        return {tag: format_row(nested_table.get(tag, {}).items()) for tag in hmm.labels}

    # Listing every label in `start` preserves the label order.
    start = format_row((tag, hmm.start.get(tag, -inf)) for tag in hmm.labels)
    model_spec = {
        "start": start,
        "transition": format_table(hmm.transition),
        "emission": format_table(hmm.emission),
    }
    stop = {} if hmm.stop is None else {"stop": format_row(hmm.stop.items())}
    scheme = {"scheme": hmm.scheme} if hmm.scheme else {}
    return model_spec | stop | scheme | ({"unknown": str(UNK)} if classes else {})


def _read_hmm(model_spec: Any, tables: dict[str, Any], is_log_space: bool) -> HMM:
    arguments = JsonNode(
        {} if model_spec is None else _convert_to_json(model_spec)
    ).read_object() | _convert_to_json(tables)
    root_node = JsonNode(_extract_stop_column(normalize_notation(arguments)))
    for key, node in root_node.iter_fields():
        if key not in (*TABLE_NAMES, *METADATA_KEYS, "unknown", "scheme"):
            node.raise_error(f"is not part of an HMM, which has {', '.join(TABLE_NAMES)}")
    labels, has_stop = _read_labels(root_node), root_node.value.get("stop") is not None
    stop = _read_log_row(root_node.get_field("stop"), labels, is_log_space) if has_stop else {}
    start = _read_distribution(root_node.get_field("start"), labels, is_log_space)
    transition = {
        (previous, tag): score
        for previous, row in root_node.get_field("transition").iter_fields(labels)
        for tag, score in _read_distribution(
            row, labels, is_log_space, exp(stop.get(previous, -inf))
        ).items()
    }
    emission = _read_emissions(root_node, is_log_space)
    return HMM(
        list(labels),
        emission,
        start,
        transition,
        stop if has_stop else None,
        scheme=root_node.read_scheme(),
    )


def _read_emissions(root_node: JsonNode, is_log_space: bool) -> dict[tuple[str, Any], float]:
    """Return the emission table, in which UNK replaces the word that "unknown" names."""
    has_unknown = "unknown" in root_node.value
    unknown_symbol = root_node.get_field("unknown").read_string() if has_unknown else None
    emission = {
        (tag, UNK if word == unknown_symbol else word): score
        for tag, row in root_node.get_field("emission").iter_fields()
        for word, score in _read_distribution(row, None, is_log_space).items()
    }
    if has_unknown and not any(symbol is UNK for _, symbol in emission):
        root_node.get_field("unknown").raise_error(
            f"is {format_json_value(unknown_symbol)}, which no emission row has"
        )
    return emission


def _extract_stop_column(tables: dict[str, Any]) -> dict[str, Any]:
    """Return `tables` with a transition column such as "qf" or "</s>" moved to "stop".

    Another name is accepted only if every row has it and every label, so a typo stays an error.
    """
    transition, labels = tables.get("transition"), tables.get("emission")
    if tables.get("stop") is not None or not (
        isinstance(transition, dict) and isinstance(labels, dict)
    ):
        return tables
    rows = [row for row in transition.values() if isinstance(row, dict)]
    extra_names = {name for row in rows for name in row if name not in labels}
    if len(extra_names) != 1 or len(rows) < len(transition):
        return tables
    (name,) = extra_names
    if not (
        STOP_NAME_PATTERN.fullmatch(str(name)) or all(len(row) == len(labels) + 1 for row in rows)
    ):
        return tables
    return tables | {
        "stop": {tag: row[name] for tag, row in transition.items() if name in row},
        "transition": {
            tag: {y: x for y, x in row.items() if y != name} for tag, row in transition.items()
        },
    }


def _convert_to_json(value: Any) -> Any:
    """Convert `value` to dicts, lists and floats, with `table[a, b]` as `table[a][b]`."""
    value = value.tolist() if hasattr(value, "tolist") else value  # an array
    if isinstance(value, list | tuple):
        return list(map(_convert_to_json, value))
    if not isinstance(value, Mapping):
        return float(value) if isinstance(value, Real) and not isinstance(value, int) else value
    nested_table: dict[Any, Any] = {}
    for key, item in value.items():
        if type(key) is tuple and len(key) == 2:
            nested_table.setdefault(key[0], {})[key[1]] = _convert_to_json(item)
        else:
            nested_table[key] = _convert_to_json(item)
    return nested_table


def _read_labels(root_node: JsonNode) -> dict[str, None]:
    """Return the keys of "emission" in `root_node`, ordered by first occurrence in its tables."""
    start, transition, emission = (
        root_node.get_field(name).read_object() for name in TABLE_NAMES[:3]
    )
    validation.check_label_count(len(emission))
    if not emission:
        root_node.get_field("emission").raise_error("has no labels")
    for label in (label for label in start if label not in emission):
        row_names = ", ".join(map(format_json_value, list(emission)[:20]))
        root_node.get_field("start").get_field(label).raise_error(
            f"is not one of the model's labels, which are the rows of emission: {row_names}"
        )
    return {label: None for label in [*start, *transition, *emission] if label in emission}


def _read_distribution(
    node: JsonNode, labels: Container[str] | None, is_log_space: bool, stop_probability: float = 0.0
) -> dict[str, float]:
    row = _read_log_row(node, labels, is_log_space)
    total = sum(map(exp, row.values())) + stop_probability
    if total > MAX_ROW_SUM + 1e-9:
        node.raise_error(
            f"sums to {total:g}{' with its stop' if stop_probability else ''}, which is more than 1"
        )
    return row


def _read_log_row(
    node: JsonNode, labels: Container[str] | None, is_log_space: bool
) -> dict[str, float]:
    for key, number in node.read_object(labels).items():
        if not isinstance(key, str | WordClass):
            node.get_field(key).raise_error("has a key that is not a string")
        if isinstance(number, float) and (number > 0 if is_log_space else number < 0):
            scale_name = "probabilities" if is_log_space else "logs"
            node.get_field(key).raise_error(
                f"is {number:g}; for {scale_name}, use hmm_from_{scale_name} in Python"
            )
    if is_log_space:
        return node.read_number_map(labels, maximum=0)
    return {key: compute_log(p) for key, p in node.read_number_map(labels, 0, MAX_ROW_SUM).items()}
