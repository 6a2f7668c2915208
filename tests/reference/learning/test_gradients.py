from dataclasses import replace
from itertools import product
from math import exp
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import tagtrellis as tt
from tagtrellis.inference.brute_force import enumerate_paths
from tagtrellis.inference.log_space import log_sum_exp
from tests.reference.random_inputs import build_random_trellis, seeds

LABELS = ["A", "B", "C"]
LOSSES = [tt.perceptron_loss, tt.hinge_loss, tt.log_loss, tt.local_log_loss]


def extract_features(words, i):
    return {words[i]: 1.0, "position": 0.7 * i - 1, "shared": 0.5}


def extract_edge_features(words, i, previous):
    return {"shared": 0.3 * i if previous == "A" else -1.0, "first": previous is None}


def build_random_case(seed, model_class):
    random = Random(seed)
    names = ["x", "y", "position", "shared", "first", tt.STOP, *map(tt.After, [tt.START, *LABELS])]
    weights = {name: [random.gauss(0, 1) for _ in LABELS] for name in names}
    sentence = [(random.choice("xy"), random.choice(LABELS)) for _ in range(random.randint(1, 4))]
    return model_class(LABELS, weights, extract_features, extract_edge_features), sentence


@pytest.mark.parametrize("loss", LOSSES)
@settings(max_examples=15)
@given(seeds, st.sampled_from([0.0, 0.3]))
def test_gradient_matches_finite_differences(loss, seed, l2):
    model, sentence = build_random_case(
        seed, tt.MEMM if loss is tt.local_log_loss else tt.LinearModel
    )
    _, gradient = tt.loss_and_gradient(model, [sentence, sentence[:1]], loss, l2)

    def compute_perturbed_loss(name, label_index, step):
        row = list(model.weights[name])
        row[label_index] += step
        perturbed_model = replace(model, weights=model.weights | {name: row})
        return tt.loss_and_gradient(perturbed_model, [sentence, sentence[:1]], loss, l2)[0]

    for name, label_index in product(model.weights, range(len(LABELS))):
        derivative = (
            compute_perturbed_loss(name, label_index, 1e-6)
            - compute_perturbed_loss(name, label_index, -1e-6)
        ) / 2e-6
        assert gradient.get(name, [0, 0, 0])[label_index] == approx(derivative, abs=1e-5)


@given(seeds)
def test_losses_match_their_definitions_by_enumeration(seed):
    trellis = build_random_trellis(seed, zero_fraction=0, labels=LABELS)
    scores = enumerate_paths(trellis)
    gold = Random(seed).choice(list(scores))
    cost_augmented_scores = [
        s + sum(a != b for a, b in zip(y, gold, strict=True)) for y, s in scores.items()
    ]
    assert tt.perceptron_loss(trellis, gold).value == approx(max(scores.values()) - scores[gold])
    assert tt.hinge_loss(trellis, gold).value == approx(max(cost_augmented_scores) - scores[gold])
    assert tt.log_loss(trellis, gold).value == approx(log_sum_exp(scores.values()) - scores[gold])


@given(seeds)
def test_memm_path_probabilities_sum_to_1_and_loss_is_negative_log_probability(seed):
    model, sentence = build_random_case(seed, tt.MEMM)
    words, gold = zip(*sentence, strict=True)
    scores = enumerate_paths(model.trellis(words))
    assert sum(map(exp, scores.values())) == approx(1)
    assert tt.loss_and_gradient(model, [sentence], tt.local_log_loss)[0] == approx(-scores[gold])


@given(seeds)
def test_path_score_is_the_dot_product_of_weights_and_features(seed):
    model, sentence = build_random_case(seed, tt.LinearModel)
    words, gold = zip(*sentence, strict=True)
    expected = model.row(tt.STOP)[gold[-1]] + sum(
        model.row(name)[label] * value
        for i, label in enumerate(gold)
        for name, value in [
            (tt.After((tt.START, *gold)[i]), 1),
            *extract_features(words, i).items(),
            *extract_edge_features(words, i, (None, *gold)[i]).items(),
        ]
    )
    assert tt.path_score(model.trellis(words), gold) == approx(expected)
