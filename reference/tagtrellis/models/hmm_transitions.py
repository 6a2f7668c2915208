"""An HMM's start, transition and stop tables as one table, with START and STOP in its keys."""

from tagtrellis.models.hmm import HMM
from tagtrellis.transitions import State
from tagtrellis.trellis import START, STOP

type Table = dict[tuple[State, State], float]  # keyed by (context, outcome)


def split_transitions(
    transitions: Table, has_stop: bool
) -> tuple[dict[str, float], Table, dict[str, float] | None]:
    """Split `transitions` into the start, transition and (if `has_stop`) stop tables."""
    start = {tag: score for (previous, tag), score in transitions.items() if previous is START}
    transition = {
        (p, y): s for (p, y), s in transitions.items() if p is not START and y is not STOP
    }
    stop_scores = {previous: score for (previous, tag), score in transitions.items() if tag is STOP}
    return start, transition, stop_scores if has_stop else None


def join_transitions(hmm: HMM) -> Table:
    """Return the start, transition and stop tables of `hmm` as one table."""
    start = {(START, tag): score for tag, score in hmm.start.items()}
    stop = {(tag, STOP): score for tag, score in (hmm.stop or {}).items()}
    return {**start, **hmm.transition, **stop}
