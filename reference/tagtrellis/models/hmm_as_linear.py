"""An HMM is a linear model whose weights are log probabilities.

    w[after p][y] = log p(y | p)        w[word is x][y] = log p(x | y)              (hmm-as-linear)

So a CRF can express whatever an HMM can, and every path gets the same score from both.

>>> from tagtrellis import load, viterbi
>>> hmm, words = load("janet"), ["Janet", "will", "back", "the", "bill"]
>>> viterbi(as_linear(hmm).trellis(words)).score == viterbi(hmm.trellis(words)).score
True
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from tagtrellis.features.functions import After, Feature
from tagtrellis.features.unknown_words import Symbol, Symbols, find_symbol
from tagtrellis.models.hmm import HMM
from tagtrellis.models.linear import LinearModel
from tagtrellis.trellis import START, STOP
from tagtrellis.validation import check_strings

NO_SYMBOL_FEATURE = "no symbol"


@dataclass(frozen=True)
class SymbolFeatures:
    """A feature function with one feature at each position: the HMM's symbol for the word."""

    symbols: Symbols
    other_cases: bool

    def __call__(self, words: Sequence[str], i: int) -> dict[str, float]:
        check_strings([words[i]])
        symbol = find_symbol(words[i], self.symbols, self.other_cases)
        return {_format_feature_name(symbol) if symbol in self.symbols else NO_SYMBOL_FEATURE: 1.0}


def as_linear(hmm: HMM) -> LinearModel:
    """Return the linear model that gives every path the same score as `hmm`."""
    tags = hmm.labels
    weights: dict[Feature, list[float]] = {After(START): [hmm.start[tag] for tag in tags]}
    for previous in tags:
        weights[After(previous)] = [hmm.transition[previous, tag] for tag in tags]
    if hmm.stop is not None:
        weights[STOP] = [hmm.stop[tag] for tag in tags]
    for symbol in hmm.emissions_by_symbol:
        weights[_format_feature_name(symbol)] = [hmm.emission[tag, symbol] for tag in tags]
    weights[NO_SYMBOL_FEATURE] = [-inf] * len(tags)
    features = SymbolFeatures(hmm.emissions_by_symbol, hmm.other_cases)
    words = frozenset(symbol for symbol in hmm.emissions_by_symbol if isinstance(symbol, str))
    return LinearModel(tags, weights, features, vocabulary=words, scheme=hmm.scheme)


def _format_feature_name(symbol: Symbol) -> str:
    return f"word={symbol}" if isinstance(symbol, str) else f"class={symbol}"
