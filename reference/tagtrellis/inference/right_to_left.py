"""Greedy search from the last word to the first. It is greedy search on the reversed trellis.

    y_last = argmax over y of (emission_last[y] + stop[y])
    y_i    = argmax over y of (emission_i[y] + transition_i+1[y][y_i+1])            (right-to-left)

At the first word, the start score is added too.

>>> from tagtrellis import trellis_from_scores
>>> trellis = trellis_from_scores(["N", "V"], [[2, 1], [0, 1]], transition=[[0, 0], [4, 0]])
>>> search_right_to_left(trellis)  # V wins at the last word, so the transition V N is never seen
(['N', 'V'], 3.0)
"""

from tagtrellis.errors import InputError, NoPathError
from tagtrellis.inference.no_path_error import build_no_path_error
from tagtrellis.inference.survivors import greedy
from tagtrellis.inference.viterbi import viterbi
from tagtrellis.transitions import LazyTransitions, State, Transitions
from tagtrellis.trellis import Trellis


def search_right_to_left(trellis: Trellis) -> tuple[list[State], float]:
    """Return the path of `trellis` that (right-to-left) finds, and its score."""
    if any(
        isinstance(state, tuple) and state != trellis.label(state)
        for column in trellis.emission[-1:]
        for state in column
    ):
        raise InputError(
            "the decoder right-to-left requires a first-order model, got a trigram HMM"
        )
    try:
        decoding = viterbi(reverse_trellis(trellis), greedy)  # (right-to-left)
    except NoPathError:
        raise build_no_path_error(trellis) from None  # with positions from the left
    return decoding.path[::-1], decoding.score


def reverse_trellis(trellis: Trellis) -> Trellis:
    """Return the trellis in which each path of `trellis`, reversed, has the same score."""

    def get_transitions(reversed_index: int) -> Transitions:
        i = len(trellis) - reversed_index
        table, previous_states = trellis.into(i), trellis.emission[i - 1]
        return LazyTransitions(
            trellis.emission[i], lambda y: {p: table[p][y] for p in previous_states}
        )

    last_states = trellis.emission[-1] if trellis else ()
    start = {y: trellis.get_stop_score(y) for y in last_states}
    return Trellis(trellis.labels, start, get_transitions, trellis.emission[::-1], trellis.start)
