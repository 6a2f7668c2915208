"""The saved forms of the bigram and trigram HMMs: nested objects of log probabilities."""

from collections.abc import Container, Iterable, Mapping
from typing import Any

from tagtrellis.features.unknown_words import Symbol, WordClass
from tagtrellis.models.generative import GenerativeTagger
from tagtrellis.models.hmm import HMM
from tagtrellis.models.trigram_hmm import TrigramHMM
from tagtrellis.storage.json_node import JsonNode, encode_score
from tagtrellis.transitions import State
from tagtrellis.trellis import START, STOP

MAX_LOG_PROBABILITY = 0.01  # about log 1.01, which allows for rounding


def write_hmm(hmm: HMM) -> dict[str, Any]:
    return {
        "start": _write_row(hmm.start),
        "transition": _write_table(hmm.transition.items()),
        "stop": None if hmm.stop is None else _write_row(hmm.stop),
        **_write_emission(hmm),
    }


def read_hmm(root_node: JsonNode, labels: list[str], scheme: str | None) -> HMM:
    label_set, stop_node = set(labels), root_node.get_field("stop")
    return HMM(
        labels,
        _read_emission(root_node, label_set),
        root_node.get_field("start").read_number_map(label_set, maximum=MAX_LOG_PROBABILITY),
        _read_table(root_node.get_field("transition"), label_set, label_set),
        None
        if stop_node.value is None
        else stop_node.read_number_map(label_set, maximum=MAX_LOG_PROBABILITY),
        other_cases=root_node.get_field("other_cases").require_type(bool, "true or false"),
        scheme=scheme,
    )


def write_trigram(model: TrigramHMM) -> dict[str, Any]:
    """Serialize `model`. A trigram is [a, b, c, count], with null for START and STOP."""
    trigrams = [
        [*(None if isinstance(tag, sentinel) else tag for tag in trigram), count]
        for trigram, count in model.trigrams.items()
    ]
    return {"mix": list(model.mix), "trigrams": trigrams, **_write_emission(model)}


def read_trigram(root_node: JsonNode, labels: list[str], scheme: str | None) -> TrigramHMM:
    label_set = set(labels)
    trigrams = dict(
        _read_trigram_count(node, label_set)
        for node in root_node.get_field("trigrams").iter_elements()
    )
    mixture_weights = [
        node.read_number(0, 1) for node in root_node.get_field("mix").iter_elements()
    ]
    if len(mixture_weights) != 3 or abs(sum(mixture_weights) - 1) > 1e-6:
        root_node.get_field("mix").raise_error(
            f"must be three numbers that sum to 1, got {mixture_weights!r:.60}"
        )
    if not trigrams:
        root_node.get_field("trigrams").raise_error("is empty")
    return TrigramHMM(
        labels,
        _read_emission(root_node, label_set),
        trigrams,
        (mixture_weights[0], mixture_weights[1], mixture_weights[2]),
        other_cases=root_node.get_field("other_cases").require_type(bool, "true or false"),
        scheme=scheme,
    )


def _read_trigram_count(
    node: JsonNode, labels: Container[str]
) -> tuple[tuple[State, State, State], int]:
    *tags, count = node.require_type(list, "a list") or [None]
    has_known_tags = all(tag is None or (isinstance(tag, str) and tag in labels) for tag in tags)
    if not (has_known_tags and len(tags) == 3 and type(count) is int and 0 < count < 2**53):
        node.raise_error(f"must be three of the model's labels and a count, got {node.value!r:.60}")
    a, b, c = tags
    return (START if a is None else a, START if b is None else b, STOP if c is None else c), count


def _write_emission(model: GenerativeTagger) -> dict[str, Any]:
    """Serialize the emissions of `model`. A word class is its shape, a space and its suffix."""
    entries = model.emission.items()
    classes = (((y, " ".join(x)), score) for (y, x), score in entries if isinstance(x, WordClass))
    return {
        "other_cases": model.other_cases,
        "emission": _write_table(
            entry for entry in entries if not isinstance(entry[0][1], WordClass)
        ),
        "unknown": _write_table(classes),
    }


def _read_emission(root_node: JsonNode, labels: Container[str]) -> dict[tuple[str, Symbol], float]:
    emission: dict[tuple[str, Any], float] = _read_table(root_node.get_field("emission"), labels)
    for (tag, name), score in _read_table(root_node.get_field("unknown"), labels).items():
        emission[tag, WordClass(*name.split(" ", 1))] = score
    return emission


def _write_row(table: Mapping[str, float]) -> dict[str, Any]:
    return {key: encode_score(score) for key, score in table.items()}


def _write_table(entries: Iterable[tuple[tuple[str, Any], float]]) -> dict[str, dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = {}
    for (context, outcome), score in entries:
        rows.setdefault(context, {})[outcome] = encode_score(score)
    return rows


def _read_table(
    table_node: JsonNode, contexts: Container[str], outcomes: Container[str] | None = None
) -> dict[tuple[str, str], float]:
    return {
        (context, outcome): score
        for context, row in table_node.iter_fields(contexts)
        for outcome, score in row.read_number_map(outcomes, maximum=MAX_LOG_PROBABILITY).items()
    }
