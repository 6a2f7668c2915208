"""Tables of log scores: a row, and the transitions, which have a row for each previous state.

`transition[previous][state]` is the score of one edge. By default the table is a frozendict of
rows. Where most rows are costly and never read, it computes each on first use.

>>> table = build_transitions({"N": {"V": -1.0}, "V": {"N": -2.0}})
>>> table["N"]["V"], table["N"]["N"]
(-1.0, -inf)
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from math import inf
from typing import Any

type State = Any  # any hashable value
type Scores = Mapping[State, float]
type Transitions = Mapping[State, Scores]


class LogTable[Key](frozendict[Key, float]):
    """A read-only mapping of log scores, in which a missing key is -inf."""

    def __missing__(self, key: Key) -> float:
        return -inf


def build_transitions(rows: Mapping[State, Scores]) -> Transitions:
    return frozendict({previous: LogTable(row) for previous, row in rows.items()})


class LazyTransitions(Mapping[State, Scores]):
    """A table with a row for each of `states`, which `compute_row` gives when it is first read.

    >>> table = LazyTransitions(["N", "V"], lambda previous: {previous: 0.0})
    >>> list(table), table.get("V"), table.get("X")
    (['N', 'V'], LogTable({'V': 0.0}), None)
    """

    __eq__, __hash__ = object.__eq__, object.__hash__  # so that no comparison computes every row

    def __init__(self, states: Collection[State], compute_row: Callable[[State], Scores]) -> None:
        self.states, self.compute_row = states, compute_row
        self._rows: dict[State, Scores] = {}

    def __getitem__(self, previous: State) -> Scores:
        try:
            return self._rows[previous]
        except KeyError:
            if previous not in self.states:
                raise
        row = self._rows[previous] = LogTable(self.compute_row(previous))
        return row

    def __contains__(self, previous: object) -> bool:
        return previous in self.states

    def __iter__(self) -> Iterator[State]:
        return iter(self.states)

    def __len__(self) -> int:
        return len(self.states)


class SoftmaxTransitions(LazyTransitions):
    """An MEMM's table at one position: row p is log softmax(`linear_table[p]` + `word_scores`).

    `compute_row` computes the rows. Only the optimizations read the other two attributes.
    """

    def __init__(
        self, linear_table: Transitions, word_scores: Scores, compute_row: Callable[[State], Scores]
    ) -> None:
        super().__init__(word_scores.keys(), compute_row)
        self.linear_table, self.word_scores = linear_table, word_scores
