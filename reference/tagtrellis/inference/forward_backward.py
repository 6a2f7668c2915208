"""Forward and backward: sums over all paths, where Viterbi takes the maximum.

Z is the sum of exp(score) over all paths, and a path's probability is exp(score) / Z. α_i[y] is the
log of that sum over all path prefixes that end in y at position i, and β_i[y] over all path
suffixes that follow it. With ⊕ for log-sum-exp, p for a previous state and n for a next one:

    α_i[y] = ⊕ over p of (α_i-1[p] + transition_i[p][y]) + emission_i[y]            (forward)
    β_i[y] = ⊕ over n of (transition_i+1[y][n] + emission_i+1[n] + β_i+1[n])        (backward)
    β_last = stop                                                                   (backward-stop)
    log Z  = ⊕ over y of (α_last[y] + stop[y])                                      (log-partition)

Forward starts from α_-1[START] = 0. Convention: β_i excludes the emission at i, which α_i
includes. Together they give the marginals: the probability that a path uses a cell, or an edge.

    p(y_i = y)            = exp(α_i[y] + β_i[y]) / Z                                (token-marginal)
    p(y_i-1 = p, y_i = y) = exp(α_i-1[p] + transition_i[p][y] + emission_i[y] + β_i[y]) / Z
                                                                                    (edge-marginal)
Each pass takes O(T·L²) time and O(T·L) space.

>>> from math import exp, log
>>> from tagtrellis import trellis_from_scores
>>> trellis = trellis_from_scores(["N", "V"], [[log(1), log(3)], [log(2), log(3)]])
>>> [round(exp(score)) for score in forward(trellis)[1].values()]  # (1 + 3)·2 and (1 + 3)·3
[8, 12]
>>> [round(exp(score)) for score in backward(trellis)[0].values()]  # 2 + 3 from either cell
[5, 5]
>>> posterior = forward_backward(trellis)
>>> round(exp(posterior.log_partition)), round(posterior.marginals[0]["V"], 2)  # 3·5 / 20
(20, 0.75)
>>> round(posterior.edge_marginals(1)["V", "N"], 2)  # 3·2 / 20
0.3
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import exp, inf

from tagtrellis.inference.column_sums import sum_incoming_edges, sum_outgoing_edges
from tagtrellis.inference.constraints import filter_cells
from tagtrellis.inference.log_space import filter_by_tolerance, log_sum_exp, softmax
from tagtrellis.inference.no_path_error import build_no_path_error
from tagtrellis.transitions import State
from tagtrellis.trellis import START, Trellis, path_score, validate_trellis

type Table = list[dict[State, float]]


def forward(trellis: Trellis) -> Table:
    """Return the table α of `trellis`, with a column for each position."""
    validate_trellis(trellis)
    alpha = [{START: 0.0}]
    for i, emission in enumerate(trellis.emission):
        predecessors = trellis.find_predecessors(emission, alpha[-1])
        edge_sums = sum_incoming_edges(alpha[-1], trellis.into(i), predecessors)  # (forward)
        alpha.append({y: edge_sums[y] + emission[y] for y in emission})  # (forward)
    return alpha[1:]


def backward(trellis: Trellis) -> Table:
    """Return the table β of `trellis`, with a column for each position."""
    validate_trellis(trellis)
    if not trellis:
        return []
    beta = [{y: trellis.get_stop_score(y) for y in trellis.emission[-1]}]  # (backward-stop)
    for i in reversed(range(1, len(trellis))):
        emission, next_beta = trellis.emission[i], beta[-1]
        next_column = {n: emission[n] + next_beta[n] for n in emission}  # (backward)
        successors = trellis.find_successors(trellis.emission[i - 1], next_column)
        beta.append(sum_outgoing_edges(next_column, trellis.into(i), successors))  # (backward)
    return beta[::-1]


def log_partition(trellis: Trellis, alpha: Table | None = None) -> float:
    """Return log Z of `trellis`, or -inf if it has no path. `alpha` is computed if omitted."""
    validate_trellis(trellis)
    alpha = alpha or forward(trellis)
    last_column = alpha[-1] if alpha else {START: 0.0}
    final_scores = [score + trellis.get_stop_score(y) for y, score in last_column.items()]
    return log_sum_exp(final_scores)  # (log-partition)


def forward_backward(trellis: Trellis) -> Posterior:
    """Return the posterior distribution of `trellis`. Raise NoPathError if it has no path."""
    validate_trellis(trellis)
    alpha = forward(trellis)
    log_z = log_partition(trellis, alpha)
    if log_z == -inf:
        raise build_no_path_error(trellis)
    return Posterior(trellis, alpha, backward(trellis), log_z)


@dataclass(frozen=True)
class Posterior:
    """The distribution over a trellis's paths."""

    trellis: Trellis
    alpha: Table
    beta: Table
    log_partition: float

    @cached_property
    def cell_scores(self) -> Table:
        """α + β: the log of the sum of exp(score) over the paths through each cell."""
        columns = zip(self.alpha, self.beta, strict=True)
        return [{y: score + beta[y] for y, score in alpha.items()} for alpha, beta in columns]

    def compute_state_marginals(self, i: int) -> dict[State, float]:
        """Return equation (token-marginal) for each state at position `i`."""
        return softmax(self.cell_scores[i])  # (token-marginal)

    def edge_marginals(self, i: int, tolerance: float = 0.0) -> dict[tuple[State, State], float]:
        """Return the probability of each (previous, state) at position `i`.

        At position 0, previous is START. With a `tolerance`, only edges between cells that
        `filter_by_tolerance` keeps are counted.
        """
        transition, emission, beta = self.trellis.into(i), self.trellis.emission[i], self.beta[i]
        alpha = self.alpha[i - 1] if i else {START: 0.0}
        previous_states = filter_by_tolerance(self.cell_scores[i - 1], tolerance) if i else alpha
        edge_scores = {
            (p, y): alpha[p] + transition[p][y] + emission[y] + beta[y]
            for y in filter_by_tolerance(self.cell_scores[i], tolerance)
            for p in previous_states
        }
        return softmax(edge_scores)  # (edge-marginal)

    @cached_property
    def marginals(self) -> Table:
        """For each position, the probability of every label: the sum over its states."""
        columns = [dict.fromkeys(self.trellis.labels, 0.0) for _ in self.alpha]
        for i, column in enumerate(columns):
            for state, probability in self.compute_state_marginals(i).items():
                column[self.trellis.label(state)] += probability
        return columns

    def probability(self, labels: Sequence[State]) -> float:
        """Return the probability of the complete sequence `labels`."""
        return exp(compute_labelling_score(self.trellis, labels) - self.log_partition)


def compute_labelling_score(trellis: Trellis, labels: Sequence[State]) -> float:
    """Return the score of `labels` in `trellis`, whose states may be labels or label pairs."""
    if len(labels) != len(trellis):
        return path_score(trellis, labels)  # which raises the error
    columns = zip(trellis.emission, labels, strict=True)
    emission = [filter_cells(trellis, cells, [label]) for cells, label in columns]
    if all(len(column) == 1 for column in emission):
        return path_score(trellis, [state for (state,) in emission])
    return log_partition(replace(trellis, emission=emission))
