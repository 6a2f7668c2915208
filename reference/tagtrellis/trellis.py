"""The scores of one sentence, which are the only input of inference.

A trellis has a column of cells for each word, and in each column a cell for each state that the
word may take. A state is a label, except in a trigram model, where it is a pair of labels. A path
picks one cell from every column, and its score is the sum of its terms:

    score(y) = Σ_i (transition_i[y_i-1][y_i] + emission_i[y_i]) + stop[y_last]      (path-score)

Positions count from 0. Every path comes from the marker START, so the first transition is the
start score: transition_0[START][y] = start[y]. Scores are natural logs. Each table of scores is a
dict, and a state that it leaves out is impossible: it scores -inf. A row of transitions is a
LogTable, a read-only dict that gives that -inf itself. The other tables are read with `get`.

>>> from tagtrellis.transitions import build_transitions
>>> table = build_transitions({"N": {"N": -2.0, "V": -1.0}, "V": {"N": -1.0}})
>>> trellis = Trellis(
...     labels=["N", "V"],
...     start={"N": -1.0, "V": -3.0},
...     transition=lambda i: table,  # the same at every position
...     emission=[{"N": -1.0, "V": -2.0}, {"N": -4.0, "V": -2.0}],
... )
>>> trellis.into(1)["N"]["V"]  # the transition from N at position 0 to V at position 1
-1.0
>>> path_score(trellis, ["N", "V"])  # -1 - 1, then -1 - 2
-5.0
>>> path_score(trellis, ["V", "V"])  # there is no transition from V to V
-inf
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from math import inf

from tagtrellis.errors import InputError, InputTypeError
from tagtrellis.transitions import LogTable, Scores, State, Transitions

type Neighbours = Mapping[State, Collection[State]]  # for each state, those in an adjacent column

# The ends of a sentence. They are not strings, so no word or label can collide with them.
START = sentinel("START")
STOP = sentinel("STOP")


@dataclass(frozen=True)
class Trellis:
    """The start, transition, emission and stop scores of one sentence.

    Convention: ties go to the label listed first, so each column keeps the order of `labels`.
    """

    labels: Sequence[State]
    start: Scores
    transition: Callable[[int], Transitions]  # from position i - 1 to i, for i ≥ 1
    emission: Sequence[Scores]  # a column for each position
    stop: Scores | None = None  # None lets a path end anywhere, at no cost
    words: Sequence[str] = ()  # only for messages
    label: Callable[[State], State] = lambda state: state  # the label that a state stands for
    scheme: str | None = None  # the span scheme, such as "iob2", that every path obeys, if any
    has_emissions: bool = True  # False for an MEMM, whose transitions hold all of its scores

    def __len__(self) -> int:
        return len(self.emission)

    def into(self, i: int) -> Transitions:
        """Return the transition table into position `i`. At position 0 its only row is START."""
        return self.transition(i) if i else frozendict({START: LogTable(self.start)})

    def get_stop_score(self, state: State) -> float:
        """Return the score of ending in `state`. Convention: the empty sentence scores 0."""
        return 0.0 if self.stop is None or state is START else self.stop.get(state, -inf)

    def labels_of(self, path: Sequence[State]) -> list[State]:
        return list(map(self.label, path))

    def find_predecessors(self, states: Scores, previous_states: Scores) -> Neighbours:
        """Map each of `states` to all `previous_states`. The trigram trellis overrides this."""
        return dict.fromkeys(states, previous_states)

    def find_successors(self, states: Scores, next_states: Scores) -> Neighbours:
        """Map each of `states` to all `next_states`. The trigram trellis overrides this."""
        return dict.fromkeys(states, next_states)


def validate_trellis(trellis: object) -> None:
    if not isinstance(trellis, Trellis):
        raise InputTypeError(
            f"trellis must be a Trellis, got {trellis!r:.60}; build one with "
            "model.trellis(words) or trellis_from_scores(labels, scores)"
        )


def path_score(trellis: Trellis, path: Sequence[State]) -> float:
    """Return equation (path-score) for `path`, a sequence of states of `trellis`."""
    validate_trellis(trellis)
    if len(path) != len(trellis):
        raise InputError(
            f"path must have {len(trellis)} states, one for each word, got {len(path)}"
        )
    score, previous = 0.0, START
    for i, state in enumerate(path):
        score += trellis.into(i)[previous][state]
        score += trellis.emission[i].get(state, -inf)
        if score == -inf:
            break
        previous = state
    return score + trellis.get_stop_score(previous)
