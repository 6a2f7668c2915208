"""Training an HMM on labelled text: count, then normalise.

    count(p, y), count(y, x) = how often y follows p, and y is the tag of x         (count)
    p(outcome | context)     = count(context, outcome) / count(context, anything)   (normalise)

With L tags and V symbols, add-k smoothing gives

    p(y_0 = y) = (count(START, y) + k) / (sentences + k·L)                          (hmm-start)
    p(y | p)   = (count(p, y) + k) / (count(p, anything) + k·L)                     (hmm-transition)
    p(x | y)   = (count(y, x) + k) / (count(y) + k·V)                               (hmm-emission)

Each table has its own k, and k = 0 is plain maximum likelihood. With stop, STOP is one more outcome
of each transition row, so L becomes L + 1 there. Nothing is counted across sentences.

The textbook method adds <UNK> to the symbols. Here no word is rare enough to be replaced by it,
so V is 6 words and <UNK>:

>>> from math import exp
>>> from tagtrellis import UNK
>>> text = "Alice/B-PER and/O Bob/B-PER walk/O in/O Paris/B-LOC"
>>> sentence = [tuple(token.split("/")) for token in text.split()]
>>> hmm = train_hmm([sentence], unknown="unk", rare=0, emission_k=0.1, transition_k=0.1, stop=False)
>>> round(exp(hmm.emission["B-PER", "Alice"]), 3)  # (1 + 0.1) / (2 + 0.1 · 7)
0.407
>>> round(exp(hmm.emission["B-PER", UNK]), 3)  # (0 + 0.1) / (2 + 0.1 · 7)
0.037
>>> hmm.symbol("Bobby"), hmm.tag(["Bobby", "in", "Paris"])
(<UNK>, ['B-PER', 'O', 'B-LOC'])
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import product
from math import inf, log

from tagtrellis.errors import InputError, format_parameter
from tagtrellis.inference.constraints import infer_scheme, iter_label_pairs
from tagtrellis.learning.sentences import (
    Sentence,
    count_pairs,
    get_labels,
    select_labels,
    validate_corpus,
)
from tagtrellis.learning.symbol_counts import count_symbols
from tagtrellis.models.hmm import HMM
from tagtrellis.models.hmm_transitions import Table, split_transitions
from tagtrellis.transitions import State
from tagtrellis.trellis import START, STOP

type Counts = Mapping[tuple[State, State], float]  # keyed by (context, outcome)


def train_hmm(
    corpus: Iterable[Sentence],
    *,
    start_k: float = 0.1,
    transition_k: float = 0.1,
    emission_k: float | None = None,
    stop: bool = True,
    unknown: str | None = None,
    rare: int | None = None,
    unknown_fraction: float | None = None,
    labels: Sequence[str] | None = None,
    constrain: bool = True,
) -> HMM:
    """Train an HMM on `corpus`, with the unknown-word method `unknown`: "classes", "unk" or "none".

    Words with a count of at most `rare` represent unknown words; see `count_symbols`. So do the
    rarest `unknown_fraction` of the word types, for which the method is "unk". Otherwise the method
    defaults to "classes". `labels` is the tag set, which may have tags that `corpus` lacks.

    `emission_k` defaults to 0.1, or to 0 with classes, which have their own smoothing. With
    `constrain`, decoding is constrained to IOB2 or BIOES if all of `corpus` is valid in it.
    """
    sentences = validate_corpus(corpus)
    tags = select_labels(sentences, labels)
    unknown = unknown or ("classes" if unknown_fraction is None else "unk")
    transition_counts = Counter(iter_label_pairs(map(get_labels, sentences)))  # (count)
    scheme = infer_scheme(transition_counts) if constrain else None
    word_counts = count_pairs(sentences)  # (count)
    emission_counts, symbols = count_symbols(word_counts, unknown, rare, scheme, unknown_fraction)
    if emission_k is None:
        emission_k = 0.0 if unknown == "classes" else 0.1
    next_tags = [*tags, STOP] if stop else tags
    for name, k in ("start_k", start_k), ("transition_k", transition_k), ("emission_k", emission_k):
        validate_k(k, name)
    unseen_tags = sorted(set(tags) - {tag for _, tag in transition_counts})
    if unseen_tags and not (transition_k and emission_k):
        raise InputError(
            f"the tag {unseen_tags[0]!r} is not in the corpus, so its probabilities are undefined "
            f"unless {format_parameter('transition_k')} and {format_parameter('emission_k')} "
            "are above 0"
        )
    start_counts = add_k(transition_counts, [START], tags, start_k)  # (hmm-start)
    next_counts = add_k(transition_counts, tags, next_tags, transition_k)  # (hmm-transition)
    if emission_k:
        emission_counts = add_k(emission_counts, tags, symbols, emission_k)  # (hmm-emission)
    emission = normalize_counts(emission_counts)  # (normalise)
    transitions = normalize_counts(start_counts | next_counts)  # (normalise)
    tables = split_transitions(transitions, stop)
    return HMM(tags, emission, *tables, other_cases=unknown == "classes", scheme=scheme)


def validate_k(k: float, name: str = "k") -> None:
    if not 0 <= k < inf:
        raise InputError(f"{name} must be finite and >= 0, got {k}")


def add_k(
    counts: Counts, contexts: Iterable[State], outcomes: Collection[State], k: float
) -> Table:
    return {key: counts.get(key, 0) + k for key in product(contexts, outcomes)}


def normalize_counts(counts: Counts) -> Table:
    """Return log p(outcome | context) from `counts`. A key whose count is 0 is omitted."""
    totals = sum_rows(counts)
    table = {}
    for key, count in counts.items():
        context, _ = key
        if count and (probability := count / totals[context]):  # a tiny one may underflow to 0
            table[key] = log(probability)
    return table


def sum_rows(counts: Counts) -> dict[State, float]:
    totals: dict[State, float] = defaultdict(float)
    for (context, _), count in counts.items():
        totals[context] += count
    return totals
