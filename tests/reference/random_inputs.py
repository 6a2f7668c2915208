"""Random trellises, models and corpora for the property tests."""

from math import inf
from random import Random

from hypothesis import strategies as st

from tagtrellis import hmm_from_probabilities, read_corpus, trellis_from_scores
from tagtrellis.bundled import TINY_CORPUS

TINY_SENTENCES = read_corpus(TINY_CORPUS)
seeds = st.integers(0, 2**32)


def sample_discrete_score(random):
    """Sample with `random` a score that is exact in binary, so that path scores can tie exactly."""
    return random.choice([-2.0, -1.0, -0.5, 0.0, 0.0, 1.0, 4.0])


def sample_gaussian_score(random):
    return random.gauss(0, 3)


def sample_large_score(random):
    return random.gauss(0, 1500)


def build_random_trellis(
    seed, sample_score=sample_gaussian_score, zero_fraction=None, labels=None, length=None
):
    """Return a trellis that is small enough to enumerate, with `zero_fraction` of its scores -inf.

    Finite scores come from `sample_score`, seeded by `seed`. If `length` is None, it is random.
    If `labels` is None, there are up to 7 labels, so that pruning and dot products are exercised.
    """
    random = Random(seed)
    labels = labels or list("ABCDEFG"[: random.randint(1, 7)])
    length = random.randint(0, 3 if len(labels) > 4 else 5) if length is None else length
    zero_fraction = random.choice([0, 0, 0.2, 0.5]) if zero_fraction is None else zero_fraction

    def sample_row():
        return [-inf if random.random() < zero_fraction else sample_score(random) for _ in labels]

    def sample_table():
        return [sample_row() for _ in labels]

    transition_arguments = {"transition": sample_table()}
    if random.random() < 0.5:
        transition_arguments = {"transitions": [sample_table() for _ in range(length - 1)]}
    stop = sample_row() if random.random() < 0.5 else None
    return trellis_from_scores(
        labels,
        [sample_row() for _ in range(length)],
        start=sample_row(),
        stop=stop,
        **transition_arguments,
    )


trellises = st.builds(
    build_random_trellis,
    seeds,
    st.sampled_from([sample_discrete_score, sample_gaussian_score, sample_large_score]),
)


def build_random_handwritten_hmm(seed, has_stop, labels="ABC", words="xyz"):
    random = Random(seed)

    def sample_distribution(keys):
        weights = [random.random() + 0.05 for _ in keys]
        return {key: weight / sum(weights) for key, weight in zip(keys, weights, strict=True)}

    transition = {
        label: sample_distribution([*labels, "stop"] if has_stop else labels) for label in labels
    }
    tables = {
        "start": sample_distribution(labels),
        "transition": transition,
        "emission": {y: sample_distribution(words) for y in labels},
    }
    if has_stop:
        tables["stop"] = {label: transition[label].pop("stop") for label in labels}
    return hmm_from_probabilities(tables)


def build_random_text(seed, words="xyz"):
    random = Random(seed)
    return [random.choices(words, k=random.randint(1, 6)) for _ in range(random.randint(1, 4))]


def parse_corpus(*lines):
    """Return a sentence of (word, label) pairs for each of `lines` of word/LABEL tokens."""
    return [[tuple(token.rsplit("/", 1)) for token in line.split()] for line in lines]


NER_SENTENCES = parse_corpus(
    "Ann/B-PER Lee/I-PER visits/O New/B-LOC York/I-LOC",
    "Bob/B-PER walks/O in/O Paris/B-LOC",
    "the/O owl/O saw/O Ann/B-PER",
)
