"""Gibbs sampling: resample one label at a time, conditioned on its neighbours.

    p(y_i = y | the rest) ∝ exp(transition_i[y_i-1][y] + emission_i[y] + transition_i+1[y][y_i+1])
                                                                                    (gibbs)
Hard zeros can trap that sampler: if only NN and VV are possible, no single change leads from one
to the other. So positions with an impossible transition between them form a block, and are redrawn
together by exact sampling. With no such zeros every block is one position, and this is (gibbs).

With an inverse temperature β, every score is multiplied by β, so the sampler draws from

    p_β(y) ∝ exp(β · score(y))                                                      (tempering)

β = 0 makes all possible paths equally likely, and a large β favours the best one. Annealing raises
β after each sweep.

>>> from tagtrellis import trellis_from_scores
>>> trellis = trellis_from_scores("NV", [[0, 0]] * 2, transition=[[0, -inf], [-inf, 0]])
>>> split_into_blocks(trellis)
[range(0, 2)]
>>> round(estimate_gibbs_marginals(trellis, 2000, Random(0))[0]["V"], 1)
0.5
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import count, islice, pairwise
from math import inf
from random import Random
from typing import NamedTuple

from tagtrellis.errors import InputError
from tagtrellis.inference.forward_backward import Table
from tagtrellis.inference.sampling import add_next_transition, sample_paths
from tagtrellis.inference.viterbi import viterbi
from tagtrellis.transitions import LazyTransitions, Scores, State, Transitions
from tagtrellis.trellis import START, STOP, Trellis

INITIAL_PATHS = ("viterbi", "random")


class GibbsSchedule(NamedTuple):
    """The sampler's initial path, and its inverse temperature in each sweep."""

    start: str = "viterbi"  # or "random": any possible path, with equal probability
    inverse_temperature: float = 1.0
    anneal: float = 0.0  # the increase of the inverse temperature after each sweep

    def get_inverse_temperature(self, sweep: int) -> float:
        return self.inverse_temperature + self.anneal * sweep

    def validate_settings(self) -> None:
        if self.start not in INITIAL_PATHS:
            raise InputError(f"start must be one of {', '.join(INITIAL_PATHS)}, got {self.start!r}")
        for name in "inverse_temperature", "anneal":
            if not 0 <= getattr(self, name) <= 1e9:
                raise InputError(f"{name} must be in [0, 1e9], got {getattr(self, name)}")


DEFAULT_SCHEDULE = GibbsSchedule()


def iter_gibbs_paths(
    trellis: Trellis, random: Random, schedule: GibbsSchedule = DEFAULT_SCHEDULE
) -> Iterator[list[State]]:
    """Yield the initial path in `trellis`, and then the path after each sweep."""
    schedule.validate_settings()
    if schedule.start == "random":
        initial_path = next(sample_paths(temper_trellis(trellis, 0.0), random))
    else:
        initial_path = viterbi(trellis).path
    path = [START, *initial_path, STOP]  # position i is path[i + 1]
    blocks = split_into_blocks(trellis)

    @lru_cache(maxsize=0 if schedule.anneal else 20_000)
    def get_sampler(
        block: range, previous: State, following: State, beta: float
    ) -> Iterator[list[State]]:
        block_trellis = build_block_trellis(trellis, block, previous, following)
        return sample_paths(temper_trellis(block_trellis, beta), random)

    for beta in map(schedule.get_inverse_temperature, count()):
        yield path[1:-1]
        for block in blocks:
            sampler = get_sampler(block, path[block.start], path[block.stop + 1], beta)  # (gibbs)
            path[block.start + 1 : block.stop + 1] = next(sampler)  # (gibbs)


def estimate_gibbs_marginals(
    trellis: Trellis, sample_count: int, random: Random, schedule: GibbsSchedule = DEFAULT_SCHEDULE
) -> Table:
    """Return label frequencies over `sample_count` sweeps, after a 10% burn-in."""
    counts = [dict.fromkeys(trellis.labels, 0) for _ in trellis.emission]
    first_sweep = 1 + sample_count // 10
    for path in islice(
        iter_gibbs_paths(trellis, random, schedule), first_sweep, first_sweep + sample_count
    ):
        for column, label in zip(counts, trellis.labels_of(path), strict=True):
            column[label] += 1
    return [{label: n / sample_count for label, n in column.items()} for column in counts]


def temper_trellis(trellis: Trellis, beta: float) -> Trellis:
    """Return `trellis` with each finite score multiplied by `beta`: equation (tempering)."""
    if beta == 1:
        return trellis

    def scale_scores(scores: Scores) -> Scores:
        return {state: beta * score for state, score in scores.items() if score > -inf}

    def get_transitions(i: int) -> Transitions:
        table = trellis.into(i)
        return LazyTransitions(table, lambda previous: scale_scores(table[previous]))

    return replace(
        trellis, start=scale_scores(trellis.start), transition=get_transitions,
        emission=list(map(scale_scores, trellis.emission)),
        stop=trellis.stop and scale_scores(trellis.stop),
    )  # fmt: skip


def build_block_trellis(
    trellis: Trellis, block: range, previous_state: State, next_state: State
) -> Trellis:
    """Return the part of `trellis` in `block`, conditioned on `previous_state` and `next_state`."""
    emission = trellis.emission[block.start : block.stop]
    stop = add_next_transition(
        trellis, next_state, block.stop - 1, dict.fromkeys(emission[-1], 0.0)
    )
    start = trellis.into(block.start)[previous_state]
    return replace(
        trellis, start=start, transition=lambda i: trellis.into(block.start + i), emission=emission,
        stop=stop, words=(),
    )  # fmt: skip


def split_into_blocks(trellis: Trellis) -> list[range]:
    """Split the positions of `trellis` wherever two adjacent columns are fully connected."""

    def is_fully_connected(i: int) -> bool:
        rows = map(trellis.into(i).__getitem__, trellis.emission[i - 1])
        return all(row.get(state, -inf) > -inf for row in rows for state in trellis.emission[i])

    boundaries = [i for i in range(len(trellis)) if i == 0 or is_fully_connected(i)]
    return [range(start, end) for start, end in pairwise([*boundaries, len(trellis)])]
