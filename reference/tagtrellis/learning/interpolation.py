"""Training a trigram HMM: count, then choose the mix by deleted interpolation (Brants's TnT).

Each trigram of the corpus is deleted in turn, and votes for the estimate that still predicts it
best:

    λ_n ∝ Σ of count(a, b, c) over the trigrams for which n gives the largest of
          (count(c) - 1) / (N - 1),  (count(b, c) - 1) / (count(b) - 1),
          (count(a, b, c) - 1) / (count(a, b) - 1)                        (deleted-interpolation)

Convention: 0/0 is 0, a tie goes to the shorter context, and each λ starts with one vote, so that no
sequence of tags is impossible.

>>> model = train_trigram([[("owls", "N"), ("hunt", "V")]] * 2)  # bigrams predict all 6 events
>>> [round(9 * weight) for weight in model.mix]
[1, 7, 1]
"""

from collections import Counter
from collections.abc import Iterable

from tagtrellis.inference.constraints import infer_scheme
from tagtrellis.learning.counting import normalize_counts
from tagtrellis.learning.sentences import (
    Sentence,
    collect_labels,
    count_pairs,
    get_labels,
    validate_corpus,
)
from tagtrellis.learning.symbol_counts import count_symbols
from tagtrellis.models.trigram_hmm import TrigramHMM, Trigrams, count_followers
from tagtrellis.transitions import State
from tagtrellis.trellis import START, STOP


def train_trigram(
    corpus: Iterable[Sentence], *, rare: int | None = None, constrain: bool = True
) -> TrigramHMM:
    """Train a trigram HMM on `corpus`. `rare` and `constrain` are as in `train_hmm`."""
    sentences = validate_corpus(corpus)
    tags = collect_labels(sentences)
    trigrams: Counter[tuple[State, State, State]] = Counter()
    for sentence in sentences:
        padded_tags = [START, START, *get_labels(sentence), STOP]
        trigrams.update(zip(padded_tags, padded_tags[1:], padded_tags[2:], strict=False))
    scheme = infer_scheme([(b, c) for _, b, c in trigrams]) if constrain else None
    pair_counts = count_pairs(sentences)
    emission_counts, _ = count_symbols(pair_counts, "classes", rare, scheme)
    emission, mix = normalize_counts(emission_counts), estimate_interpolation_weights(trigrams)
    return TrigramHMM(tags, emission, dict(trigrams), mix, other_cases=True, scheme=scheme)


def estimate_interpolation_weights(trigrams: Trigrams) -> tuple[float, float, float]:
    follower_counts = count_followers(trigrams)
    denominators = {context: max(row.total() - 1, 1) for context, row in follower_counts.items()}
    votes = [1, 1, 1]
    for (a, b, c), count in trigrams.items():
        estimates = [
            (follower_counts[context][c] - 1) / denominators[context]
            for context in [(), (b,), (a, b)]
        ]
        votes[estimates.index(max(estimates))] += count
    unigram_weight, bigram_weight, trigram_weight = (vote / sum(votes) for vote in votes)
    return unigram_weight, bigram_weight, trigram_weight
