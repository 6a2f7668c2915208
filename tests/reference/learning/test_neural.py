"""The neural tagger: gradients, training, saving and loading."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random

import pytest

import tagtrellis as tt
from tests.reference.random_inputs import TINY_SENTENCES

XOR_LABELS = {"": "no", "a": "yes", "b": "yes", "ab": "no"}
CORPUS = [[("ab", "N"), ("b", "V"), ("abc", "N")], [("c", "A")]]


def extract_letter_features(words, i):
    return {letter: 0.5 + n for n, letter in enumerate(words[i])}


def extract_edge_features(words, i, previous):
    return {"after a noun": len(words[i]) if previous == "N" else 0}


def build_random_network(seed):
    random = Random(seed)

    def sample_rows(names, row_length):
        return {name: [random.uniform(-1, 1) for _ in range(row_length)] for name in names}

    output_features = [0, 1, "after a noun", tt.STOP, *map(tt.After, [tt.START, *"NVA"])]
    hidden_weights = sample_rows([tt.BIAS, *"abc"], 2)
    return tt.NeuralTagger(
        "NVA",
        sample_rows(output_features, 3),
        extract_letter_features,
        extract_edge_features,
        hidden=hidden_weights,
    )


@pytest.mark.parametrize("compute_loss", [tt.log_loss, tt.hinge_loss])
@pytest.mark.parametrize("seed", range(3))
def test_gradient_matches_finite_differences(seed, compute_loss):
    def compute_perturbed_loss(layer, name, column_index, step):
        table = getattr(model, layer)
        row = list(table[name])
        row[column_index] += step
        perturbed_model = replace(model, **{layer: {**table, name: row}})
        return sum(
            compute_loss(
                perturbed_model.trellis([w for w, _ in sentence]), [y for _, y in sentence]
            ).value
            for sentence in CORPUS
        )

    model = build_random_network(seed)
    loss_value, *gradients = tt.neural_loss_and_gradient(model, CORPUS, compute_loss)
    assert loss_value == pytest.approx(compute_perturbed_loss("hidden", "a", 0, 0))
    for layer, gradient in zip(("weights", "hidden"), gradients, strict=True):
        for name, row in getattr(model, layer).items():
            derivatives = [
                (
                    compute_perturbed_loss(layer, name, column_index, 1e-6)
                    - compute_perturbed_loss(layer, name, column_index, -1e-6)
                )
                / 2e-6
                for column_index in range(len(row))
            ]
            assert gradient.get(name, [0] * len(row)) == pytest.approx(derivatives, abs=1e-6)


@pytest.mark.parametrize("loss", ["hinge", "log"])
def test_neural_tagger_learns_xor_and_linear_model_does_not(loss):
    def extract_indicator_features(words, i):
        return dict.fromkeys(words[i], 1.0)

    corpus = [[pair] for pair in XOR_LABELS.items()] * 25
    model = tt.train_neural(corpus, loss, features=extract_indicator_features, rate=0.5)
    assert {word: model.tag([word])[0] for word in XOR_LABELS} == XOR_LABELS
    linear_model = tt.train_linear(
        corpus, "crf" if loss == "log" else loss, features=extract_indicator_features, rate=0.5
    )
    assert {word: linear_model.tag([word])[0] for word in XOR_LABELS} != XOR_LABELS


def test_marginals_match_enumeration():
    trellis = build_random_network(0).trellis(["ab", "c"])
    posterior = tt.forward_backward(trellis)
    probabilities = {path: posterior.probability(path) for path in product("NVA", repeat=2)}
    assert sum(probabilities.values()) == pytest.approx(1)
    assert posterior.marginals[1]["V"] == pytest.approx(sum(probabilities[y, "V"] for y in "NVA"))


def test_training_is_deterministic_and_can_continue_from_a_saved_model(tmp_path):
    model = tt.train_neural(TINY_SENTENCES, "log", units=3, epochs=1, dev=TINY_SENTENCES, l2=0.01)
    assert model == tt.train_neural(
        TINY_SENTENCES, "log", units=3, epochs=1, dev=TINY_SENTENCES, l2=0.01
    )
    tt.save(model, tmp_path / "m.json")
    loaded_model, words = tt.load(tmp_path / "m.json"), ["The", "zzz", "hunts"]
    assert (loaded_model.loss, loaded_model.best(words)) == ("log", model.best(words))
    continued_model = tt.train_neural(
        [*TINY_SENTENCES, [("wow", "NEW")]], "log", init=loaded_model, epochs=1
    )
    losses = [
        tt.neural_loss_and_gradient(tagger, TINY_SENTENCES, tt.log_loss)[0]
        for tagger in (model, continued_model)
    ]
    assert losses[1] < losses[0] and continued_model.labels[-1] == "NEW"


def test_save_and_load_preserve_weights_of_custom_and_edge_features(tmp_path):
    tt.save(model := build_random_network(0), tmp_path / "m.json")
    loaded_model = tt.load(
        tmp_path / "m.json", features=extract_letter_features, edge_features=extract_edge_features
    )
    assert (loaded_model.weights, loaded_model.hidden) == (model.weights, model.hidden)


def test_format_1_network_gives_its_recorded_output():
    model = tt.load(Path(__file__).parents[1] / "format-1/neural.json")
    assert model.best(["Ann", "Lee", "visits"]) == (
        ["B-PER", "I-PER", "O"],
        pytest.approx(3.256814640),
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"loss": "square"}, "hinge, log"),
        ({"units": 0}, "from 1 to"),
        ({"init": tt.load("sitting")}, "cannot continue"),
    ],
)
def test_invalid_options_are_rejected(options, cause):
    with pytest.raises(tt.InputError, match=cause):
        tt.train_neural(TINY_SENTENCES, **options)
