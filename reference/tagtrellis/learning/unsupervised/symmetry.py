"""Detecting symmetric states, which Baum-Welch can never distinguish.

If swapping two states changes no table, each gets the same expected counts as the other. The next
tables then have the same symmetry, in every iteration. Uniform tables are the usual case.

>>> from tagtrellis import hmm_from_probabilities
>>> uniform_row = {"A": 0.5, "B": 0.5}
>>> uniform_hmm = hmm_from_probabilities(
...     start=uniform_row,
...     transition={"A": uniform_row, "B": uniform_row},
...     emission={"A": {"x": 1}, "B": {"x": 1}},
... )
>>> describe_symmetry(uniform_hmm, []).partition(".")[0]
'the states A and B are symmetric, so Baum-Welch can never distinguish them'
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from tagtrellis.errors import format_parameter
from tagtrellis.learning.unsupervised.unlabelled import ObservedSentence
from tagtrellis.models.hmm import HMM


def describe_symmetry(hmm: HMM, sentences: Sequence[ObservedSentence]) -> str:
    """Return a warning if `hmm` has two symmetric states not pinned in `sentences`, else ""."""
    pinned_labels = {label for sentence in sentences for label in sentence.pins.values()}
    states_by_signature = defaultdict(list)
    for y in hmm.labels:
        if y not in pinned_labels:
            boundary_scores = hmm.start.get(y), (hmm.stop or {}).get(y)
            states_by_signature[
                boundary_scores, tuple(column.get(y) for column in hmm.emissions_by_symbol.values())
            ].append(y)
    for a, b in (
        pair for states in states_by_signature.values() for pair in combinations(states, 2)
    ):
        if _can_swap(hmm, a, b):
            return (
                f"the states {a} and {b} are symmetric, so Baum-Welch can never distinguish them. "
                "Perturb a table, label a few words, or start from random tables with "
                + format_parameter("start", len(hmm.labels))
            )
    return ""


def _can_swap(hmm: HMM, a: str, b: str) -> bool:
    transition, permutation = hmm.transition, {y: y for y in hmm.labels} | {a: b, b: a}
    return all(
        transition[a, y] == transition[b, permutation[y]]
        and transition[y, a] == transition[permutation[y], b]
        for y in hmm.labels
    )
