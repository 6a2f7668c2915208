"""The trigram HMM: each tag depends on the two tags before it.

Most tag trigrams are never seen, so three relative frequencies f are mixed:

    p(c | a, b) = λ1·f(c) + λ2·f(c | b) + λ3·f(c | a, b)                            (trigram)

Convention: a sentence is padded with two STARTs and one STOP, and where the pair (a, b) was never
seen, f(c | b) replaces f(c | a, b), so that every row still sums to 1.

No new inference is needed. Let a state be the pair (previous tag, tag). Then (a, b) leads only to
(b, c), with score log p(c | a, b), and Viterbi and forward-backward run unchanged.

>>> from math import exp
>>> counts = {(START, START, "N"): 1, (START, "N", "V"): 1, ("N", "V", STOP): 1}
>>> emission = {("N", "owls"): 0.0, ("V", "hunt"): 0.0}
>>> model = TrigramHMM(["N", "V"], emission, counts, mix=(0.3, 0.3, 0.4))
>>> round(exp(model.compute_next_tag_scores(START, "N")["V"]), 2)  # 0.3 · 1/3 + 0.3 · 1 + 0.4 · 1
0.8
>>> model.trellis(["owls", "hunt"]).emission, model.tag(["owls", "hunt"])
([{(START, 'N'): 0.0}, {('N', 'V'): 0.0}], ['N', 'V'])
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from tagtrellis import validation
from tagtrellis.inference.log_space import compute_log
from tagtrellis.models.generative import GenerativeTagger
from tagtrellis.transitions import LazyTransitions, Scores, State, Transitions
from tagtrellis.trellis import START, STOP, Neighbours, Trellis

type Trigrams = Mapping[tuple[State, State, State], int]


@dataclass(frozen=True, repr=False)
class TrigramHMM(GenerativeTagger):
    """An HMM's emission table, with counts of tag trigrams in place of its other three tables."""

    trigrams: Trigrams  # the count of each (a, b, c)
    mix: tuple[float, float, float]  # λ1, λ2, λ3

    kind = "trigram"
    log_table_names = ("emission",)

    def compute_next_tag_scores(self, a: State, b: State) -> Scores:
        """Return log p(c | `a`, `b`) by equation (trigram), for every tag c and for STOP."""
        follower_counts = self._follower_counts
        rows = [
            follower_counts[()],
            follower_counts.get((b,)) or follower_counts[()],
            follower_counts.get((a, b)) or follower_counts.get((b,)) or follower_counts[()],
        ]
        probabilities = dict.fromkeys([*self.labels, STOP], 0.0)
        for weight, row in zip(self.mix, rows, strict=True):
            scale = weight / row.total()
            for c, count in row.items():
                probabilities[c] += scale * count
        return {c: compute_log(probability) for c, probability in probabilities.items()}

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "trigrams", frozendict(self.trigrams))
        object.__setattr__(self, "mix", tuple(self.mix))

    def scores(self, words: Sequence[str]) -> Trellis:
        return build_pair_trellis(
            self.labels, self._transitions, list(map(self.get_emission_column, words)), words
        )

    @cached_property
    def _transitions(self) -> Transitions:
        """The transitions between pairs. Unseen pairs that end in the same tag share one row."""
        rows = build_pair_transitions(self.labels, self.compute_next_tag_scores)
        follower_counts = self._follower_counts
        return LazyTransitions(
            rows, lambda pair: rows[pair if pair in follower_counts else (STOP, pair[1])]
        )

    @cached_property
    def _follower_counts(self) -> Mapping[tuple[State, ...], Counter[State]]:
        return count_followers(self.trigrams)


def count_followers(trigrams: Trigrams) -> dict[tuple[State, ...], Counter[State]]:
    """Return the count of each tag after each context of 0, 1 or 2 tags in `trigrams`."""
    follower_counts: dict[tuple[State, ...], Counter[State]] = defaultdict(Counter)
    for (a, b, c), count in trigrams.items():
        for context in (), (b,), (a, b):
            follower_counts[context][c] += count
    return dict(follower_counts)


class PairTrellis(Trellis):
    """A trellis whose states are pairs of labels, so that (a, b) leads only to some (b, c)."""

    def find_predecessors(self, states: Scores, previous_states: Scores) -> Neighbours:
        if START in previous_states:
            return dict.fromkeys(states, previous_states)
        pairs_by_second_label = defaultdict(list)
        for pair in previous_states:
            pairs_by_second_label[pair[1]].append(pair)
        return {state: pairs_by_second_label[state[0]] for state in states}

    def find_successors(self, states: Scores, next_states: Scores) -> Neighbours:
        pairs_by_first_label = defaultdict(list)
        for pair in next_states:
            pairs_by_first_label[pair[0]].append(pair)
        return {state: pairs_by_first_label[state[1]] for state in states}


@lru_cache(maxsize=4)
def build_pair_states(labels: tuple[State, ...]) -> Mapping[State, Mapping[State, State]]:
    """Return the pair states of `labels`, where `[b][a]` is (a, b). All tables share these keys."""
    markers_and_labels = [START, STOP, *labels]
    return {b: {a: (a, b) for a in markers_and_labels} for b in markers_and_labels}


def build_pair_transitions(
    labels: Sequence[State], compute_next_tag_scores: Callable[[State, State], Scores]
) -> Transitions:
    """Return the transitions between pairs of `labels`: from (a, b) to (b, c) or (b, STOP)."""
    pairs = build_pair_states(tuple(labels))

    def compute_row(pair: tuple[State, State]) -> Scores:
        a, b = pair
        return {pairs[c][b]: score for c, score in compute_next_tag_scores(a, b).items()}

    states = frozenset(pair for b in [START, *labels] for pair in pairs[b].values())
    return LazyTransitions(states, compute_row)


def build_pair_trellis(
    labels: Sequence[State],
    transitions: Transitions,
    columns: Sequence[Scores],
    words: Sequence[str] = (),
) -> Trellis:
    """Return the trellis over pairs of `labels`, from pair `transitions` and emission `columns`."""
    column_pairs = list(pairwise([{START: 0.0}, *columns]))
    validation.check_pair_count(
        [len(previous_column) * len(column) for previous_column, column in column_pairs],
        len(labels),
    )
    pairs = build_pair_states(tuple(labels))
    emission = [
        {pairs[b][a]: score for b, score in column.items() for a in previous_column}
        for previous_column, column in column_pairs
    ]
    stop = {
        (a, b): transitions[a, b][b, STOP] for last_column in emission[-1:] for a, b in last_column
    }
    start = transitions[START, START]
    return PairTrellis(labels, start, lambda i: transitions, emission, stop, words, _get_last_label)


def _get_last_label(pair: tuple[State, State]) -> State:
    return pair[1]
