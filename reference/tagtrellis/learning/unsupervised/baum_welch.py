"""Baum-Welch: training an HMM without labels, by expectation maximisation.

Each iteration counts and normalizes, with the expected counts under the current model:

    E: count(p, y) = Σ over i of p(y_i-1 = p, y_i = y | x)
       count(y, w) = Σ over the i where x_i = w of p(y_i = y | x)
    M: divide each row of counts by its sum                                         (baum-welch)

The likelihood of the text never decreases. Counts are summed over all sentences, then normalized.
A known label is pinned, so only the paths through it are counted. Convention: a row with no counts
is unchanged, and smoothing adds only to entries that were possible, so hard zeros stay zero.

The plain update makes every word and transition that the text lacks impossible. To adapt a trained
model instead, the M step adds pseudo-counts from it, which is MAP estimation under a Dirichlet
prior. In a row where the initial model p_0 has n possible outcomes,

    count(context, outcome) += prior_weight · n · p_0(outcome | context)      (baum-welch-prior)

The likelihood times the prior then never decreases.

>>> from math import exp
>>> from tagtrellis import load
>>> hmm, days = load("ice-cream"), parse_sentences([["1", "3"]])
>>> updated, log_likelihood = run_em_step(hmm, days)
>>> round(exp(log_likelihood), 4)  # 0.5 · 0.1 · (CC 0.056 + CH 0.049 + HC 0.001 + HH 0.056)
0.0081
>>> round(exp(updated.start["C"]), 4)  # (0.056 + 0.049) / 0.162
0.6481
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from math import exp, inf
from random import Random
from typing import NamedTuple
from warnings import warn

from tagtrellis.errors import InputError, NoPathError, format_parameter
from tagtrellis.features.unknown_words import UNK, Symbol
from tagtrellis.inference.constraints import pinned
from tagtrellis.inference.forward_backward import Posterior, forward_backward
from tagtrellis.learning.counting import Counts, normalize_counts, validate_k
from tagtrellis.learning.progress import Progress, ProgressCallback, bind_epoch, ignore_progress
from tagtrellis.learning.unsupervised.symmetry import describe_symmetry
from tagtrellis.learning.unsupervised.unlabelled import (
    ObservedSentence,
    Text,
    add_unknown_word,
    build_state_names,
    parse_sentences,
)
from tagtrellis.models.hmm import HMM
from tagtrellis.models.hmm_transitions import Table, join_transitions, split_transitions
from tagtrellis.optimizations.edge_totals import add_by_dot_products
from tagtrellis.transitions import State
from tagtrellis.trellis import START, STOP

type LogProbabilities = Mapping[tuple[State, State], float]

TABLE_NAMES = ("start", "transition", "emission")

PRIOR_WEIGHT = 10.0  # chosen on the development sets of the bundled HMMs


class Prior(NamedTuple):
    """Pseudo-counts that the M step adds to the expected counts."""

    transitions: Counts = frozendict()
    emissions: Counts = frozendict()


NO_PRIOR = Prior()


def run_em_step(
    hmm: HMM,
    sentences: Sequence[ObservedSentence],
    k: float = 0.0,
    report_progress: ProgressCallback = ignore_progress,
    prior: Prior = NO_PRIOR,
) -> tuple[HMM, float]:
    """Return the re-estimated model, and the log-likelihood of `sentences` under `hmm`."""
    transitions, emissions, log_likelihood = compute_expected_counts(
        hmm, sentences, report_progress
    )
    transitions = estimate_table(transitions, join_transitions(hmm), k, prior.transitions)
    emission = estimate_table(emissions, hmm.emission, k, prior.emissions)  # (baum-welch)
    start, transition, stop = split_transitions(transitions, hmm.stop is not None)
    updated_hmm = replace(hmm, start=start, transition=transition, stop=stop, emission=emission)
    return updated_hmm, log_likelihood


def compute_expected_counts(
    hmm: HMM,
    sentences: Sequence[ObservedSentence],
    report_progress: ProgressCallback = ignore_progress,
) -> tuple[Table, Table, float]:
    """Run the E step of `hmm` on `sentences`. Return the expected counts of (previous, tag) and of
    (tag, symbol), and the log-likelihood.
    """
    transitions: Table = defaultdict(float)
    emissions: Table = defaultdict(float)
    log_likelihood = 0.0
    for sentence_index, sentence in enumerate(sentences):
        if sentence_index % 32 == 0:
            report_progress(Progress(1, 1, sentence_index, len(sentences)))
        posterior = compute_posterior(hmm, sentence, sentence_index + 1)
        add_expected_counts(
            transitions, emissions, posterior, list(map(hmm.symbol, sentence.words))
        )
        log_likelihood += posterior.log_partition
    return transitions, emissions, log_likelihood


def add_expected_counts(
    transitions: Table, emissions: Table, posterior: Posterior, symbols: Sequence[Symbol]
) -> None:
    """Add the expected counts under one sentence's `posterior` to `transitions` and `emissions`."""
    for i, symbol in enumerate(symbols):
        for tag, probability in posterior.compute_state_marginals(i).items():
            emissions[tag, symbol] += probability
    for tag, probability in posterior.compute_state_marginals(-1).items():
        transitions[tag, STOP] += probability
    positions = list(range(len(symbols)))
    positions = add_by_dot_products(transitions, posterior, positions)  # those that it skipped
    for i in positions:
        for edge, probability in posterior.edge_marginals(i).items():
            transitions[edge] += probability


def compute_posterior(hmm: HMM, sentence: ObservedSentence, sentence_number: int) -> Posterior:
    hmm.validate_words(sentence.words)
    try:
        return forward_backward(pinned(hmm.scores(sentence.words), sentence.pins))
    except NoPathError as error:
        raise NoPathError(f"sentence {sentence_number}: {error}", error.position) from None


def estimate_table(
    counts: Counts, old_table: LogProbabilities, k: float, pseudo_counts: Counts
) -> Table:
    """Run the M step: normalize `counts` + `k` + `pseudo_counts` over the finite entries of
    `old_table`. A row with no counts is copied from `old_table`.
    """
    validate_k(k)
    possible_keys = [key for key, score in old_table.items() if score > -inf]
    new_table = normalize_counts(
        {key: counts.get(key, 0) + k + pseudo_counts.get(key, 0) for key in possible_keys}
    )
    counted_contexts = {context for context, _ in new_table}
    return new_table | {
        key: score for key, score in old_table.items() if key[0] not in counted_contexts
    }


def compute_pseudo_counts(table: LogProbabilities, prior_weight: float) -> Counts:
    """Return the pseudo-counts of (baum-welch-prior) for `prior_weight` and the initial `table`."""
    if not 0 <= prior_weight < inf:
        raise InputError(
            f"{format_parameter('prior_weight', prior_weight)} must be finite and >= 0"
        )
    row_sizes = Counter(key[0] for key, score in table.items() if score > -inf)
    return {key: prior_weight * row_sizes[key[0]] * exp(score) for key, score in table.items()}


def get_default_prior_weight(hmm: HMM, k: float | None) -> float:
    """Return PRIOR_WEIGHT if `k` is None and `hmm` has emissions for UNK, and otherwise 0."""
    return PRIOR_WEIGHT if k is None and UNK in hmm.emissions_by_symbol else 0.0


def build_random_hmm(
    state_count: int, sentences: Sequence[ObservedSentence], seed: int = 0, has_stop: bool = True
) -> HMM:
    """Return an HMM of `state_count` states over the words of `sentences`. Its tables are random,
    because EM cannot break the symmetry of uniform tables.
    """
    tags, random = build_state_names(state_count, sentences), Random(seed)
    words = dict.fromkeys(word for sentence in sentences for word in sentence.words)
    keys = [(START, y) for y in tags] + [
        (p, y) for p in tags for y in ([*tags, STOP] if has_stop else tags)
    ]
    transitions = normalize_counts({key: exp(random.random()) for key in keys})
    emission = normalize_counts(
        {(tag, word): exp(random.random()) for tag in tags for word in words}
    )
    return HMM(tags, emission, *split_transitions(transitions, has_stop))


def train_baum_welch(
    text: Text,
    start: HMM | int,
    *,
    iterations: int = 10,
    k: float | None = None,
    prior_weight: float | None = None,
    seed: int = 0,
    stop: bool = True,
    fixed: Collection[str] = (),
    report: ProgressCallback = ignore_progress,
) -> HMM:
    """Run `iterations` EM steps on `text` from the HMM `start`. If `start` is a state count, the
    initial HMM is random, and is built with `seed` and `stop`.

    `fixed` lists tables that are not updated: "start", "transition" (with its stop) or "emission".
    The report for epoch n has the log-likelihood after n updates, from 0 to `iterations`.

    If neither `k` nor `prior_weight` is given, a model with an unknown-word symbol is adapted with
    `PRIOR_WEIGHT`, so that no possible entry becomes impossible. Other models use no prior.
    """
    sentences = parse_sentences(text)
    if iterations < 0:
        raise InputError(f"iterations must be >= 0, got {iterations}")
    if not isinstance(start, HMM | int):
        raise InputError(f"Baum-Welch starts from a bigram HMM or a state count, got {start!r:.60}")
    fixed = [fixed] if isinstance(fixed, str) else list(fixed)
    if not set(fixed) <= set(TABLE_NAMES):
        raise InputError(f"fixed must name only {', '.join(TABLE_NAMES)}, got {fixed}")
    hmm = start if isinstance(start, HMM) else build_random_hmm(start, sentences, seed, stop)
    if message := describe_symmetry(hmm, sentences):
        warn(message, stacklevel=2)
    fixed_tables = {name: getattr(hmm, name) for name in fixed}
    if "transition" in fixed_tables:
        fixed_tables["stop"] = hmm.stop
    if prior_weight is None:
        prior_weight = get_default_prior_weight(hmm, k)
    prior = NO_PRIOR
    if prior_weight:
        tables = join_transitions(hmm), hmm.emission
        prior = Prior(*(compute_pseudo_counts(table, prior_weight) for table in tables))
    for iteration in range(iterations + 1):
        report_epoch = bind_epoch(report, iteration, iterations)
        updated_hmm, log_likelihood = run_em_step(hmm, sentences, k or 0.0, report_epoch, prior)
        report(Progress(iteration, iterations, len(sentences), len(sentences), log_likelihood))
        hmm = replace(updated_hmm, **fixed_tables) if iteration < iterations else hmm
    return hmm if isinstance(start, HMM) else add_unknown_word(hmm, sentences)
