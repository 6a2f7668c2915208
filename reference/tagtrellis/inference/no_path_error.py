"""Construction of a NoPathError, which reports the position and the cause.

>>> from tagtrellis import trellis_from_scores
>>> trellis = trellis_from_scores("NV", [{"N": 0}, {"V": 0}], {"N": {"N": 0}}, words=["a", "b"])
>>> print(build_no_path_error(trellis))
no path reaches word 2, 'b': every transition from 'N' to 'V' is impossible
"""

from collections.abc import Sequence
from math import inf

from tagtrellis.errors import NoPathError
from tagtrellis.transitions import Scores, State
from tagtrellis.trellis import START, Trellis


def build_no_path_error(trellis: Trellis) -> NoPathError:
    """Return a NoPathError that reports where and why a search of `trellis` found no path."""
    reachable_states = [START]
    for i, emission in enumerate(trellis.emission):
        allowed_states, transition = _list_possible_states(emission), trellis.into(i)
        successor_states = {
            state
            for previous in reachable_states
            for state in _list_possible_states(transition[previous])
        }
        next_states = [state for state in allowed_states if state in successor_states]
        if not next_states:
            word = f"word {i + 1}, {trellis.words[i]!r}" if trellis.words else f"word {i + 1}"
            return NoPathError(
                f"no path reaches {word}: {_describe_cause(reachable_states, allowed_states)}", i
            )
        reachable_states = next_states
    if all(trellis.get_stop_score(state) == -inf for state in reachable_states):
        cause = f"no path can end: stopping after {_format_states(reachable_states)} is impossible"
    else:
        cause = "a path exists, but the search dropped it; use Viterbi, or search with a wider beam"
    return NoPathError(cause, len(trellis))


def _describe_cause(reachable_states: list[State], allowed_states: list[State]) -> str:
    if not allowed_states:
        return "its emission is impossible under every allowed label"
    if reachable_states == [START]:
        return f"starting with {_format_states(allowed_states)} is impossible"
    sources, targets = _format_states(reachable_states), _format_states(allowed_states)
    return f"every transition from {sources} to {targets} is impossible"


def _list_possible_states(scores: Scores) -> list[State]:
    return [state for state, score in scores.items() if score > -inf]


def _format_states(states: Sequence[State]) -> str:
    text = " or ".join(map(repr, states[:4]))
    return text if len(states) <= 4 else f"{text} or {len(states) - 4} more"
