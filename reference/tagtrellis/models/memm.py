"""The maximum-entropy Markov model: a logistic regression for each next label.

                             exp(w_y · f(previous, x, i))
    p(y | previous, x, i) = ────────────────────────────────────                    (memm)
                            Σ over y' of exp(w_y' · f(previous, x, i))

It has the linear model's weights and features. It is normalized at each position, whereas a CRF is
normalized globally. So a path's score equals log p(y | x), with no log Z term and no stop scores.

The word "sitting" ends in -ing and has 7 letters, so VERB scores 3 and PP scores -1 - 2·7:

>>> from math import exp
>>> def features(words, i):
...     return {"ends in ing": words[i].endswith("ing"), "length": len(words[i])}
>>> model = MEMM(["VERB", "PP"], {"ends in ing": [3.0, -1.0], "length": [0.0, -2.0]}, features)
>>> f"{exp(model.trellis(['sitting']).start['PP']):.3g}"  # exp(-15) / (exp(3) + exp(-15))
'1.52e-08'
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from tagtrellis.inference.log_space import log_softmax
from tagtrellis.models.linear import LinearModel, SentenceFeatures
from tagtrellis.transitions import LogTable, Scores, SoftmaxTransitions, State, Transitions
from tagtrellis.trellis import START, Trellis


def compute_label_scores(linear_trellis: Trellis, i: int, previous: State) -> Scores:
    """Return w_y · f(`previous`, x, `i`) for each label y: its transition plus its emission."""
    transition_row = linear_trellis.into(i)[previous]
    return {y: transition_row[y] + score for y, score in linear_trellis.emission[i].items()}


def compute_log_probabilities(linear_trellis: Trellis, i: int, previous: State) -> Scores:
    """Return the log of equation (memm) for each label at position `i`, given `previous`."""
    return log_softmax(compute_label_scores(linear_trellis, i, previous))  # (memm)


def normalize_locally(linear_trellis: Trellis) -> Trellis:
    """Return `linear_trellis` with the log of (memm) as its transitions, and emissions of 0."""

    def get_transitions(i: int) -> Transitions:
        compute_row = partial(compute_log_probabilities, linear_trellis, i)
        return SoftmaxTransitions(linear_trellis.into(i), linear_trellis.emission[i], compute_row)

    start = compute_log_probabilities(linear_trellis, 0, START) if linear_trellis.emission else {}
    zero_emissions = [LogTable(dict.fromkeys(linear_trellis.labels, 0.0))] * len(linear_trellis)
    return Trellis(
        linear_trellis.labels,
        start,
        get_transitions,
        zero_emissions,
        None,
        linear_trellis.words,
        has_emissions=False,
    )


@dataclass(frozen=True, repr=False)
class MEMM(LinearModel):
    """A linear model whose scores are normalised at each position."""

    kind: str = "memm"

    def scores(self, words: Sequence[str]) -> Trellis:
        return normalize_locally(super().scores(words))

    def features_of(self, words: Sequence[str]) -> SentenceFeatures:
        return super().features_of(words)._replace(stop_features={})
