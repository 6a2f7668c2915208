"""Tagging without labels, by collapsed Gibbs sampling (the Bayesian HMM, with bigrams).

Put a Dirichlet(α) prior on each transition row and a Dirichlet(β) on each emission row, and
integrate the tables out. The result depends only on counts. With word i removed from them, between
the tags p and n, with V words and K states and one more outcome for the sentence boundary,

                     n(y, w) + β                   n(y, n) + [p = y = n] + α
    p(y_i = y | …) ∝ ─────────── · (n(p, y) + α) · ─────────────────────────      (collapsed-gibbs)
                     n(y) + V·β                        n(y) + (K + 1)·α

n(y) counts the other words tagged y. The bracket is there because the edge p → y is counted before
y → n is drawn. Small priors favour sparse tables, as in real tagged text.

>>> text = parse_sentences([["a", "a"]])
>>> chain = GibbsChain(text, state_count=2, alpha=1.0, beta=1.0, random=Random(0))
>>> chain.tags[1:3]
[1, 1]
>>> chain.update_counts(1, -1)  # remove the first word; V = 1, so the first factor is 1
>>> chain.compute_conditional(1)  # 1 · 1/3, and 1 · 1/4
[0.3333333333333333, 0.25]
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import lgamma
from random import Random

from tagtrellis.errors import InputError
from tagtrellis.learning.counting import train_hmm
from tagtrellis.learning.progress import Progress, ProgressCallback, ignore_progress
from tagtrellis.learning.unsupervised.unlabelled import (
    ObservedSentence,
    Text,
    add_unknown_word,
    build_state_names,
    parse_sentences,
)
from tagtrellis.models.hmm import HMM


class GibbsChain:
    """The sampler's state: one list of tag indices, with the boundary K around each sentence."""

    def __init__(
        self,
        sentences: Sequence[ObservedSentence],
        state_count: int,
        alpha: float,
        beta: float,
        random: Random,
    ) -> None:
        self.state_names = build_state_names(state_count, sentences)
        self.state_count, self.alpha, self.beta, self.random = state_count, alpha, beta, random
        self.words, self.tags, self.unpinned_positions = [""], [state_count], list[int]()
        for words, pins in sentences:
            for i, word in enumerate(words):
                if i not in pins:
                    self.unpinned_positions.append(len(self.tags))
                self.tags.append(
                    self.state_names.index(pins[i]) if i in pins else random.randrange(state_count)
                )
                self.words.append(word)
            self.tags.append(state_count)
            self.words.append("")
        # n(p, y), n(y, w) keyed by word, and n(y)
        self.transition_counts = [[0] * (state_count + 1) for _ in range(state_count + 1)]
        self.emission_counts: dict[str, list[int]] = defaultdict(lambda: [0] * state_count)
        self.tag_counts = [0] * state_count
        for previous, tag, word in zip(self.tags, self.tags[1:], self.words[1:], strict=False):
            self.transition_counts[previous][tag] += 1
            if tag < state_count:
                self.emission_counts[word][tag] += 1
                self.tag_counts[tag] += 1

    def run_sweep(self) -> None:
        """Resample each tag that is not pinned."""
        for i in self.unpinned_positions:
            self.update_counts(i, -1)
            self.tags[i] = self.random.choices(
                range(self.state_count), self.compute_conditional(i)
            )[0]
            self.update_counts(i, +1)

    def compute_conditional(self, i: int) -> list[float]:
        """Return (collapsed-gibbs) for each y. Word `i` must first be removed from the counts."""
        p, n, alpha, beta = self.tags[i - 1], self.tags[i + 1], self.alpha, self.beta
        emission_counts = self.emission_counts[self.words[i]]
        transition_counts = self.transition_counts
        emission_prior_total = len(self.emission_counts) * beta
        transition_prior_total = (self.state_count + 1) * alpha
        return [
            (emission_counts[y] + beta) / (total + emission_prior_total)
            * (transition_counts[p][y] + alpha)
            * (transition_counts[y][n] + (p == y == n) + alpha) / (total + transition_prior_total)
            for y, total in enumerate(self.tag_counts)
        ]  # fmt: skip

    def update_counts(self, i: int, change: int) -> None:
        """Add `change` (+1 or -1) to the counts of word `i` and of its two transitions."""
        previous, tag, next_tag = self.tags[i - 1 : i + 2]
        self.transition_counts[previous][tag] += change
        self.transition_counts[tag][next_tag] += change
        self.emission_counts[self.words[i]][tag] += change
        self.tag_counts[tag] += change

    def compute_log_joint(self) -> float:
        """Return log p(words, tags), with the tables integrated out."""
        transition_term = sum(
            _compute_log_evidence(row, self.alpha) for row in self.transition_counts
        )
        emission_rows = zip(*self.emission_counts.values(), strict=True)
        return transition_term + sum(_compute_log_evidence(row, self.beta) for row in emission_rows)

    def iter_labelled_sentences(self) -> Iterable[list[tuple[str, str]]]:
        sentence: list[tuple[str, str]] = []
        for word, tag in zip(self.words[1:], self.tags[1:], strict=True):
            if tag < self.state_count:
                sentence.append((word, self.state_names[tag]))
            else:
                yield sentence
                sentence = []


def _compute_log_evidence(counts: Sequence[int], prior: float) -> float:
    """Return the log probability of a sequence with `counts`, under a Dirichlet `prior`."""
    prior_total = len(counts) * prior
    observed_term = sum(lgamma(count + prior) - lgamma(prior) for count in counts if count)
    return observed_term + lgamma(prior_total) - lgamma(sum(counts) + prior_total)


def train_gibbs(
    text: Text,
    states: int,
    *,
    iterations: int = 100,
    alpha: float = 0.1,
    beta: float = 0.1,
    seed: int = 0,
    report: ProgressCallback = ignore_progress,
) -> HMM:
    """Sample `states` tags for `text` in `iterations` sweeps. Return the HMM estimated from the
    last sample, with `alpha` and `beta` added to its counts.

    `report` receives the log joint probability after each sweep.
    """
    if iterations < 1:
        raise InputError(f"iterations must be >= 1, got {iterations}")
    for name, prior in ("alpha", alpha), ("beta", beta):
        if not 1e-9 <= prior <= 1e9:
            raise InputError(f"{name} must be in [1e-9, 1e9], got {prior}")
    sentences = parse_sentences(text)
    chain = GibbsChain(sentences, states, alpha, beta, Random(seed))
    for iteration in range(1, iterations + 1):
        chain.run_sweep()
        report(
            Progress(
                iteration, iterations, len(sentences), len(sentences), chain.compute_log_joint()
            )
        )
    hmm = train_hmm(
        chain.iter_labelled_sentences(),
        start_k=alpha,
        transition_k=alpha,
        emission_k=beta,
        unknown="none",
    )
    return add_unknown_word(hmm, sentences)
