from collections import Counter
from itertools import islice
from math import exp, inf
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import tagtrellis as tt
from tagtrellis.inference import brute_force
from tagtrellis.inference.gibbs import estimate_gibbs_marginals
from tagtrellis.inference.path_beam import search_path_beam
from tests.reference.random_inputs import (
    build_random_trellis,
    sample_discrete_score,
    seeds,
    trellises,
)


@settings(max_examples=400)
@given(trellises, st.sampled_from([tt.every_cell, tt.beam(7)]))
def test_viterbi_matches_enumeration_including_tie_breaking(trellis, select_survivors):
    if brute_force.enumerate_paths(trellis):
        assert tt.viterbi(trellis, select_survivors)[:2] == brute_force.find_best_path(trellis)
    else:
        with pytest.raises(tt.NoPathError):
            tt.viterbi(trellis, select_survivors)


@settings(max_examples=200)
@given(trellises)
def test_path_count_partition_and_marginals_match_enumeration(trellis):
    paths = brute_force.compute_path_probabilities(trellis)
    assert tt.count_paths(trellis) == len(paths)
    assert tt.log_partition(trellis) == approx(brute_force.log_partition(trellis), rel=1e-12)
    if not paths:
        with pytest.raises(tt.NoPathError):
            tt.forward_backward(trellis)
        return
    posterior = tt.forward_backward(trellis)
    assert posterior.marginals == [
        approx(c, abs=1e-9) for c in brute_force.compute_marginals(trellis)
    ]
    for i in range(len(trellis)):
        edges = dict.fromkeys(posterior.edge_marginals(i), 0.0)
        for path, probability in paths.items():
            edges[(tt.START, *path)[i : i + 2]] += probability
        assert posterior.edge_marginals(i) == approx(edges, abs=1e-9)
    for path, probability in islice(paths.items(), 5):
        assert posterior.probability(path) == approx(probability, abs=1e-9)


@given(seeds)
def test_tolerance_excludes_only_edges_of_low_probability_cells(seed):
    posterior = tt.forward_backward(build_random_trellis(seed, zero_fraction=0, length=3))
    previous_labels, next_labels = (
        {y for y in column if column[y] > 0.01 * max(column.values())}
        for column in posterior.marginals[1:]
    )
    edge_marginals = {
        (p, y): n
        for (p, y), n in posterior.edge_marginals(2).items()
        if p in previous_labels and y in next_labels
    }
    expected = {edge: n / sum(edge_marginals.values()) for edge, n in edge_marginals.items()}
    assert posterior.edge_marginals(2, tolerance=0.01) == approx(expected)


@given(trellises, st.integers(1, 40))
def test_k_best_matches_enumeration(trellis, k):
    if scores := brute_force.enumerate_paths(trellis):
        ranked_paths = tt.k_best(trellis, k)
        probabilities = brute_force.compute_path_probabilities(trellis)
        assert [ranked_path.score for ranked_path in ranked_paths] == approx(
            sorted(scores.values(), reverse=True)[:k]
        )
        assert len({tuple(ranked_path.path) for ranked_path in ranked_paths}) == len(ranked_paths)
        assert ranked_paths[0].path == tt.viterbi(trellis).path
        for ranked_path in ranked_paths:
            assert ranked_path.score == scores[tuple(ranked_path.path)]
            assert ranked_path.probability == approx(
                probabilities[tuple(ranked_path.path)], abs=1e-9
            )


@given(seeds, st.integers(1, 3))
def test_beam_search_matches_a_hypothesis_list_merged_by_state(seed, width):
    trellis = build_random_trellis(seed, zero_fraction=0, length=4)
    hypotheses = [(0.0, (tt.START,))]
    for i, emission in enumerate(trellis.emission):
        beam = sorted(hypotheses, reverse=True)[:width]
        hypotheses = [
            max((score + trellis.into(i)[path[-1]][y] + e, (*path, y)) for score, path in beam)
            for y, e in emission.items()
        ]
    _, best_path = max(
        (score + trellis.get_stop_score(path[-1]), path) for score, path in hypotheses
    )
    assert tt.decode(trellis, "beam", width=width).labels == list(best_path[1:])


def build_feasible_trellises(trellis_count):
    candidates = (
        build_random_trellis(seed, sample_discrete_score, labels="ABC", length=4)
        for seed in range(1000)
    )
    return list(islice(filter(tt.count_paths, candidates), trellis_count))


@pytest.mark.parametrize("trellis", build_feasible_trellises(6))
def test_sample_frequencies_match_path_probabilities(trellis):
    sample_counts = Counter(map(tuple, islice(tt.sample_paths(trellis, Random(0)), 3000)))
    expected = brute_force.compute_path_probabilities(trellis)
    assert sample_counts.keys() <= expected.keys()
    assert {path: sample_counts[path] / 3000 for path in expected} == approx(expected, abs=0.03)


@pytest.mark.parametrize("trellis", build_feasible_trellises(8))
def test_gibbs_marginals_converge_to_exact_marginals(trellis):
    expected = [approx(column, abs=0.06) for column in brute_force.compute_marginals(trellis)]
    assert estimate_gibbs_marginals(trellis, 4000, Random(0)) == expected


def test_gibbs_mixes_between_paths_separated_by_zero_transitions():
    trellis = tt.trellis_from_scores("AB", [[0, 0.2]] * 5, [[0, -inf], [-inf, 0]])
    assert estimate_gibbs_marginals(trellis, 2000, Random(1))[2]["A"] == approx(
        1 / (1 + exp(1)), abs=0.03
    )
    assert tt.decode(trellis, "gibbs", seed=3) == tt.decode(trellis, "gibbs", seed=3)


@given(seeds)
def test_path_beam_is_greedy_at_width_1_and_exact_at_full_width(seed):
    trellis = build_random_trellis(seed, zero_fraction=0, labels="ABC", length=4)
    path, score = brute_force.find_best_path(trellis)
    assert search_path_beam(trellis, 3**3) == (path, approx(score))
    assert search_path_beam(trellis, 1)[0] == tt.viterbi(trellis, tt.greedy).path
