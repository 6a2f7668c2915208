"""Local, right-to-left and tempered Gibbs decoding, against definitions on whole paths."""

from collections import Counter
from itertools import islice
from math import exp, inf
from random import Random

import pytest
from hypothesis import given
from pytest import approx

import tagtrellis as tt
from tagtrellis.inference import brute_force
from tagtrellis.inference.gibbs import GibbsSchedule, iter_gibbs_paths, temper_trellis
from tagtrellis.inference.right_to_left import reverse_trellis
from tests.reference.random_inputs import TINY_SENTENCES, build_random_trellis, seeds, trellises


def compute_tempered_distribution(trellis, beta):
    weights = {
        path: exp(beta * score) for path, score in brute_force.enumerate_paths(trellis).items()
    }
    return {path: weight / sum(weights.values()) for path, weight in weights.items()}


def compute_frequencies(paths):
    counts = Counter(map(tuple, paths))
    return Counter({path: count / counts.total() for path, count in counts.items()})


@given(trellises)
def test_a_reversed_path_keeps_its_score_in_the_reversed_trellis(trellis):
    reversed_scores = {
        path[::-1]: score for path, score in brute_force.enumerate_paths(trellis).items()
    }
    assert brute_force.enumerate_paths(reverse_trellis(trellis)) == approx(reversed_scores)


@given(seeds)
def test_right_to_left_chooses_the_best_extension_of_its_suffix(seed):
    trellis, path = build_random_trellis(seed, zero_fraction=0), []
    for i in reversed(range(len(trellis))):
        scores = {
            y: score
            + (trellis.into(i + 1)[y][path[0]] if path else trellis.get_stop_score(y))
            + (0 if i else trellis.start[y])
            for y, score in trellis.emission[i].items()
        }
        path.insert(0, max(scores, key=scores.get))
    assert tt.decode(trellis, "right-to-left") == (path, approx(tt.path_score(trellis, path)))


@pytest.mark.parametrize(
    "model",
    [tt.train_trigram(TINY_SENTENCES), tt.train_linear(TINY_SENTENCES, "memm", epochs=1)],
    ids=repr,
)
@pytest.mark.parametrize(
    "options",
    [
        {"decoder": "beam", "recombine": False},
        {"decoder": "gibbs", "start": "random", "anneal": 0.5, "samples": 5},
    ],
    ids=str,
)
def test_each_decoder_reports_the_score_of_its_labels(model, options):
    trellis = model.trellis(["the", "owl", "can", "fish", "."])
    labels, score = tt.decode(trellis, **options)
    posterior = tt.forward_backward(trellis)
    assert exp(score - posterior.log_partition) == approx(posterior.probability(labels))


def test_a_decoder_that_would_choose_a_label_without_its_word_is_rejected():
    for name, decoder in ("label-bias-memm", "local"), ("label-bias-memm", "right-to-left"):
        with pytest.raises(tt.InputError, match="an MEMM lacks"):
            tt.decode(tt.load(name).trellis(["r", "o", "b"]), decoder)
    with pytest.raises(tt.InputError, match="trigram"):
        tt.decode(tt.train_trigram(TINY_SENTENCES).trellis(["the", "owl"]), "right-to-left")


def test_local_decoding_ignores_the_transitions():
    trellis = tt.trellis_from_scores("AB", [[1, 0], [0, 1]], [[0, -inf], [0, 0]], start=[-9, 0])
    assert tt.decode(trellis, "local") == (["A", "B"], -inf)


@given(trellises)
def test_tempering_matches_enumeration(trellis):
    if brute_force.enumerate_paths(trellis):
        for beta in 0, 0.001, 0.01:
            actual = brute_force.compute_path_probabilities(temper_trellis(trellis, beta))
            scaled_scores = {
                path: beta * score for path, score in brute_force.enumerate_paths(trellis).items()
            }
            weights = {
                path: exp(score - max(scaled_scores.values()))
                for path, score in scaled_scores.items()
            }
            assert actual == approx(
                {path: w / sum(weights.values()) for path, w in weights.items()}
            )


@pytest.mark.parametrize("zero_fraction", [0, 0.2])
@pytest.mark.parametrize("beta", [0, 0.4, 1.5])
def test_gibbs_samples_follow_the_tempered_distribution(beta, zero_fraction):
    trellis = build_random_trellis(3, zero_fraction=zero_fraction, labels="ABC", length=3)
    paths = iter_gibbs_paths(trellis, Random(0), GibbsSchedule("random", beta))
    frequencies, expected = (
        compute_frequencies(islice(paths, 6000)),
        compute_tempered_distribution(trellis, beta),
    )
    assert frequencies.keys() <= expected.keys()
    assert {path: frequencies[path] for path in expected} == approx(expected, abs=0.03)


def test_a_random_start_is_uniform_over_the_possible_paths():
    trellis, random = build_random_trellis(3, zero_fraction=0.2, labels="ABC", length=3), Random(0)
    paths = (next(iter_gibbs_paths(trellis, random, GibbsSchedule("random"))) for _ in range(1500))
    assert compute_frequencies(paths) == approx(compute_tempered_distribution(trellis, 0), abs=0.03)


def test_annealing_raises_the_inverse_temperature_after_each_sweep():
    trellis = tt.trellis_from_scores("AB", [[0, 1]])
    options = {"estimate": "last", "samples": 3, "inverse_temperature": 0.2, "anneal": 0.7}
    labels = [tt.decode(trellis, "gibbs", seed=seed, **options).labels[0] for seed in range(2000)]
    assert labels.count("B") / 2000 == approx(1 / (1 + exp(-1.6)), abs=0.02)


@pytest.mark.parametrize(
    "options",
    [{"start": "x"}, {"estimate": "x"}, {"anneal": -1}, {"inverse_temperature": inf}],
    ids=str,
)
def test_invalid_gibbs_options_are_rejected(options):
    with pytest.raises(tt.InputError, match=next(iter(options))):
        tt.decode(tt.trellis_from_scores("AB", [[0, 1]]), "gibbs", **options)
