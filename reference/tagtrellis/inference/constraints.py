"""Constraints. Each takes a trellis and returns one in which fewer paths are possible.

The paths that remain keep their scores, so every decoder and every sum obeys a constraint with no
change to its code. For example, to pin a label on the word at position i,

    emission_i[y] = -inf for every y but that label                                 (pin)

>>> from tagtrellis import trellis_from_scores, viterbi
>>> trellis = trellis_from_scores(["O", "B-PER", "I-PER"], [[2, 1, 0], [0, 1, 5]])
>>> viterbi(trellis).path
['O', 'I-PER']
>>> viterbi(valid_spans(trellis, "iob2")).path
['B-PER', 'I-PER']
>>> viterbi(pinned(trellis, {1: "O"})).path, viterbi(only_labels(trellis, ["B-PER"])).path
(['O', 'O'], ['B-PER', 'B-PER'])
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, pairwise

from tagtrellis.errors import InputError, InputTypeError
from tagtrellis.spans import are_span_labels, continues_span, parse_label
from tagtrellis.transitions import LazyTransitions, Scores, State, Transitions, build_transitions
from tagtrellis.trellis import START, STOP, Trellis, validate_trellis

type LabelFunction = Callable[[State], State]

SCHEMES = ("iob2", "bioes")


def only_labels(trellis: Trellis, labels: Collection[State]) -> Trellis:
    """Return a copy of `trellis` that allows only `labels`, at every position."""
    validate_trellis(trellis)
    if isinstance(labels, str):
        raise InputTypeError(f"labels must be a list, such as {labels.split()!r}, and not a string")
    _validate_label_names(trellis, labels)
    allowed_labels = set(labels)
    return replace(
        trellis,
        emission=[filter_cells(trellis, cells, allowed_labels) for cells in trellis.emission],
    )


def pinned(trellis: Trellis, pins: Mapping[int, State]) -> Trellis:
    """Return a copy of `trellis` that allows only the label `pins[i]` at position i."""
    validate_trellis(trellis)
    _validate_label_names(trellis, pins.values())
    emission = list(trellis.emission)
    for i, label in pins.items():
        if not 0 <= i < len(trellis):
            raise InputError(f"cannot pin position {i} in a sentence of {len(trellis)} words")
        emission[i] = filter_cells(trellis, emission[i], {label})  # (pin)
    return replace(trellis, emission=emission)


def valid_spans(trellis: Trellis, scheme: str) -> Trellis:
    """Restrict `trellis` to paths that are valid in `scheme`: "iob2" (or "bio") or "bioes"."""
    validate_trellis(trellis)
    scheme = "iob2" if scheme.lower() == "bio" else scheme.lower()
    if scheme not in SCHEMES:
        raise InputError(f"scheme must be one of {', '.join(SCHEMES)}, got {scheme!r}")
    get_label = trellis.label
    last_states = trellis.emission[-1] if trellis else ()
    return replace(
        trellis,
        start={
            y: s
            for y, s in trellis.start.items()
            if is_valid_transition(START, get_label(y), scheme)
        },
        transition=lambda i: _build_valid_table(trellis.transition(i), get_label, scheme),
        stop={
            y: trellis.get_stop_score(y)
            for y in last_states
            if is_valid_transition(get_label(y), STOP, scheme)
        },
        scheme=scheme,
    )


@lru_cache(maxsize=2**16)
def is_valid_transition(previous: State, label: State, scheme: str) -> bool:
    """Whether `label` may follow `previous` in `scheme`. I and E must continue a span of the same
    type. In BIOES, B and I must also be continued.
    """
    parsed_previous, parsed_label = parse_label(previous), parse_label(label)
    if parsed_label[0] in "IE":
        return continues_span(parsed_previous, parsed_label)
    return scheme == "iob2" or parsed_previous[0] not in "BI"


def infer_scheme(label_pairs: Collection[tuple[State, State]]) -> str | None:
    """Return the scheme in which all of `label_pairs` are valid, or None, as for IOB1."""
    labels = {label for _, label in label_pairs} - {STOP}
    if not are_span_labels(labels):
        return None
    prefixes = {parse_label(label)[0] for label in labels}
    scheme = "bioes" if prefixes & {"E", "S"} else "iob2"
    is_valid = "B" in prefixes and all(is_valid_transition(*pair, scheme) for pair in label_pairs)
    return scheme if is_valid else None


def iter_label_pairs(labellings: Iterable[Sequence[State]]) -> Iterable[tuple[State, State]]:
    """Yield each (previous, label) pair of `labellings`, each padded with START and STOP."""
    return chain.from_iterable(pairwise([START, *labels, STOP]) for labels in labellings)


@lru_cache(maxsize=4)  # so that every position, and every sentence, shares one table
def _build_valid_table(table: Transitions, get_label: LabelFunction, scheme: str) -> Transitions:
    def compute_row(p: State) -> Scores:
        return {
            y: x
            for y, x in table[p].items()
            if is_valid_transition(get_label(p), get_label(y), scheme)
        }

    if isinstance(table, LazyTransitions):
        return LazyTransitions(table, compute_row)
    return build_transitions({p: compute_row(p) for p in table})


def filter_cells(trellis: Trellis, cells: Scores, labels: Collection[State]) -> Scores:
    return {state: score for state, score in cells.items() if trellis.label(state) in labels}


def _validate_label_names(trellis: Trellis, labels: Iterable[State]) -> None:
    known_labels = set(trellis.labels)
    for label in labels:
        if label not in known_labels:
            raise InputError(f"{label!r} is not one of the model's labels")
