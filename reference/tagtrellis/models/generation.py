"""Sampling from an HMM: draw a tag, draw its word, and repeat until STOP is drawn.

>>> from tagtrellis.models.hmm import HMM
>>> emission = {("N", "owls"): 0.0, ("V", "hunt"): 0.0}
>>> hmm = HMM(["N", "V"], emission, start={"N": 0.0}, transition={("N", "V"): 0.0}, stop={"V": 0.0})
>>> next(generate(hmm, Random(0)))
[('owls', 'N'), ('hunt', 'V')]
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate
from math import exp, inf
from random import Random

from tagtrellis.errors import InputError
from tagtrellis.features.unknown_words import Symbol
from tagtrellis.inference.constraints import is_valid_transition
from tagtrellis.models.hmm import HMM
from tagtrellis.models.hmm_transitions import Table, join_transitions
from tagtrellis.models.trigram_hmm import TrigramHMM
from tagtrellis.transitions import Scores, State
from tagtrellis.trellis import START, STOP

MAX_SENTENCE_LENGTH = 1_000_000


def generate(
    model: HMM | TrigramHMM, random: Random, length: int | None = None
) -> Iterator[list[tuple[Symbol, str]]]:
    """Yield an infinite sequence of sentences of (symbol, tag) pairs, sampled from `model`.

    A sentence ends when STOP is drawn, or is truncated at `length` words. `length` is required if
    `model.stop` is None. Convention: a row that sums to less than 1, or that a span scheme
    restricts, is renormalized.
    """
    if length is None and isinstance(model, HMM) and model.stop is None:
        raise InputError("this HMM has no stop probabilities, so give the length of a sentence")
    emission_rows: dict[str, dict[Symbol, float]] = defaultdict(dict)
    for (tag, symbol), score in model.emission.items():
        emission_rows[tag][symbol] = score

    transitions = join_transitions(model) if isinstance(model, HMM) else {}

    @cache
    def get_word_sampler(tag: str) -> Callable[[], Symbol]:
        return _build_sampler(emission_rows[tag], random, f"{tag!r} emits nothing")

    @cache
    def get_tag_sampler(a: State, b: State) -> Callable[[], State]:
        scores = _get_next_tag_scores(model, transitions, a, b)
        return _build_sampler(scores, random, f"nothing follows {b!r}")

    while True:
        sentence: list[tuple[Symbol, str]] = []
        a: State = START
        b: State = START
        while len(sentence) != length and (tag := get_tag_sampler(a, b)()) is not STOP:
            if len(sentence) == MAX_SENTENCE_LENGTH:
                raise InputError(
                    f"a sentence exceeded the limit of {MAX_SENTENCE_LENGTH:,} words without a stop"
                )
            sentence.append((get_word_sampler(tag)(), tag))
            a, b = b, tag
        if sentence or length == 0:
            yield sentence


def _get_next_tag_scores(model: HMM | TrigramHMM, transitions: Table, a: State, b: State) -> Scores:
    if isinstance(model, TrigramHMM):
        row = model.compute_next_tag_scores(a, b)
    else:
        row = {c: transitions[b, c] for c in [*model.labels, STOP] if (b, c) in transitions}
    return {
        c: s for c, s in row.items() if not model.scheme or is_valid_transition(b, c, model.scheme)
    }


def _build_sampler(scores: Scores, random: Random, error_cause: str) -> Callable[[], State]:
    """Return a categorical sampler with weights exp(`scores`), which uses binary search."""
    if max(scores.values(), default=-inf) == -inf:
        raise InputError(f"cannot draw a sentence from this model: {error_cause}")
    outcomes, cumulative_weights = list(scores), list(accumulate(map(exp, scores.values())))
    return lambda: random.choices(outcomes, cum_weights=cumulative_weights)[0]
