"""A trellis from plain tables of log scores, such as a neural network's.

>>> from tagtrellis import viterbi
>>> trellis = trellis_from_scores(
...     labels=["N", "V"],
...     emission=[[2.0, 1.0], [1.0, 1.0]],
...     transition=[[0.0, 1.0], [0.5, -inf]],
... )
>>> viterbi(trellis).path
['N', 'V']
"""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

from tagtrellis import validation
from tagtrellis.errors import InputError
from tagtrellis.transitions import Scores, State, Transitions, build_transitions
from tagtrellis.trellis import Trellis


def trellis_from_scores(
    labels: Sequence[State],
    emission: Any,
    transition: Any = None,
    start: Any = None,
    stop: Any = None,
    *,
    transitions: Any = None,
    words: Sequence[str] = (),
) -> Trellis:
    """Build a trellis over `labels`. Each row is a dict by label, or a sequence in label order.

    `emission` has a row for each position and `transition` a row for each previous label. Where
    the scores depend on the position, give `transitions` instead: a table for each gap between
    words. A table that is left out scores 0 throughout. A key that a dict lacks is impossible.
    """
    labels = list(labels)
    validation.check_label_count(len(labels))
    validation.check_cell_count(len(emission), len(labels))
    if not labels or len(set(labels)) < len(labels):
        raise InputError(f"labels must be distinct and not empty, got {labels!r:.60}")
    zero_scores = dict.fromkeys(labels, 0.0)
    gap_count = max(len(emission) - 1, 0)
    if transitions is None:
        tables = [_parse_table(labels, transition, "transition")] * gap_count
    elif transition is None and len(transitions) == gap_count:
        tables = [
            _parse_table(labels, rows, f"transitions[{i}]") for i, rows in enumerate(transitions)
        ]
    else:
        raise InputError(f"give either transition, or transitions with {gap_count} tables")
    return Trellis(
        labels=labels,
        start=zero_scores if start is None else _parse_row(labels, start, "start"),
        transition=lambda i: tables[i - 1],
        emission=[_parse_row(labels, row, f"emission[{i}]") for i, row in enumerate(emission)],
        stop=None if stop is None else _parse_row(labels, stop, "stop"),
        words=words,
    )


def _parse_table(labels: list[State], rows: Any, name: str) -> Transitions:
    if rows is None:
        return build_transitions(dict.fromkeys(labels, dict.fromkeys(labels, 0.0)))
    table = {
        previous: _parse_row(labels, row, f"{name}[{previous!r}]")
        for previous, row in _index_by_label(labels, rows, name).items()
    }
    return build_transitions({previous: table.get(previous, {}) for previous in labels})


def _parse_row(labels: list[State], row: Any, name: str) -> Scores:
    scores = {label: float(score) for label, score in _index_by_label(labels, row, name).items()}
    for label, score in scores.items():
        if not score < inf:
            raise InputError(f"{name}[{label!r}] is {score}; a score is a number or -inf")
    return {label: score for label, score in scores.items() if score > -inf}


def _index_by_label(labels: list[State], entries: Any, name: str) -> dict[State, Any]:
    if isinstance(entries, Mapping):
        if unknown_keys := entries.keys() - labels:
            raise InputError(f"{name} has {min(unknown_keys, key=repr)!r}, which is not a label")
        return {label: entries[label] for label in labels if label in entries}
    if len(entries) != len(labels):
        raise InputError(f"{name} has {len(entries)} entries for {len(labels)} labels")
    return dict(zip(labels, entries, strict=True))
