"""The hidden Markov model: each tag depends on the tag before, and each word on its tag.

    p(x, y) = p(y_0) · Π_i≥1 p(y_i | y_i-1) · Π_i p(x_i | y_i) · p(stop | y_last)   (hmm)

x is the words and y their tags, which is what an HMM calls its labels. The four tables hold the
logs of those four factors, so a path's score in the trellis is log p(x, y).

>>> from math import exp, log
>>> hmm = HMM(
...     labels=["H", "C"],
...     start={"H": log(0.8), "C": log(0.2)},
...     transition={("H", "H"): log(0.7), ("H", "C"): log(0.3), ("C", "C"): log(1.0)},
...     emission={("H", "lot"): log(0.9), ("H", "few"): log(0.1), ("C", "few"): log(1.0)},
... )
>>> labels, score = hmm.best(["lot", "few"])
>>> labels, round(exp(score), 3)  # 0.8 · 0.9 · 0.3 · 1.0
(['H', 'C'], 0.216)
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tagtrellis.features.unknown_words import Symbol
from tagtrellis.models.generative import GenerativeTagger
from tagtrellis.transitions import Transitions, build_transitions
from tagtrellis.trellis import Trellis


@dataclass(frozen=True, repr=False)
class HMM(GenerativeTagger):
    """Four tables of log probabilities. An entry that is left out is impossible.

    It inherits `trellis`, `tag` and `best`, as every model does. It also inherits
    `get_emission_column(word)`, which is `emission[tag, word]` for each tag that can emit the word.
    """

    labels: Sequence[str]
    emission: Mapping[tuple[str, Symbol], float]  # emission[tag, word] = log p(word | tag)
    start: Mapping[str, float]  # start[tag] = log p(y_0 = tag)
    transition: Mapping[tuple[str, str], float]  # transition[previous, tag] = log p(tag | previous)
    stop: Mapping[str, float] | None = None  # stop[tag] = log p(stop | tag)

    kind = "hmm"
    log_table_names = ("start", "transition", "emission", "stop")

    def scores(self, words: Sequence[str]) -> Trellis:
        table = self.transition_table
        columns = list(map(self.get_emission_column, words))
        return Trellis(self.labels, self.start, lambda i: table, columns, self.stop, words)  # (hmm)

    @cached_property
    def transition_table(self) -> Transitions:
        """`transition` as rows. This one table serves every position of every sentence."""
        rows = {p: {tag: self.transition[p, tag] for tag in self.labels} for p in self.labels}
        return build_transitions(rows)
