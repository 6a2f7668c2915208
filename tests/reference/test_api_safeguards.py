"""Safeguards against silently wrong results from the Python API."""

import json
from math import exp, inf
from pathlib import Path
from random import Random

import pytest

import tagtrellis as tt
from tagtrellis.learning.sentences import get_words
from tagtrellis.models.hmm_transitions import join_transitions
from tests.reference.random_inputs import NER_SENTENCES, TINY_SENTENCES

UNLABELLED_SENTENCES = list(map(get_words, TINY_SENTENCES))


@pytest.mark.parametrize("unknown_word_mode", ["classes", "unk"])
def test_baum_welch_keeps_every_entry_of_an_open_vocabulary_model_nonzero(unknown_word_mode):
    initial_hmm = tt.train_hmm(TINY_SENTENCES, unknown=unknown_word_mode)
    adapted_hmm = tt.train_baum_welch(UNLABELLED_SENTENCES[:2], initial_hmm)
    assert adapted_hmm.emission.keys() == initial_hmm.emission.keys()
    assert join_transitions(adapted_hmm).keys() == join_transitions(initial_hmm).keys()
    assert all(
        adapted_hmm.log_likelihood(words) > -inf for words in [*UNLABELLED_SENTENCES, ["Zorp", "9"]]
    )
    initial_likelihood, adapted_likelihood = (
        sum(map(hmm.log_likelihood, UNLABELLED_SENTENCES[:2])) for hmm in (initial_hmm, adapted_hmm)
    )
    assert adapted_likelihood > initial_likelihood


def test_prior_adds_pseudo_counts_in_proportion_to_the_initial_model():
    emission = {"S": {"a": 0.5, "b": 0.3, "?": 0.2}}
    initial_hmm = tt.hmm_from_probabilities(
        start={"S": 1}, transition={"S": {"S": 1}}, emission=emission, unknown="?"
    )
    adapted_hmm = tt.train_baum_welch([["a"] * 4], initial_hmm, prior_weight=2)
    assert exp(adapted_hmm.emission["S", "a"]) == pytest.approx((4 + 2 * 3 * 0.5) / (4 + 2 * 3))
    for options in {"k": 0}, {"prior_weight": 0}:
        unsmoothed_hmm = tt.train_baum_welch([["a"] * 4], initial_hmm, **options)
        assert unsmoothed_hmm.emission == {("S", "a"): 0.0}


@pytest.mark.parametrize("train_model", [tt.train_baum_welch, tt.train_gibbs])
@pytest.mark.parametrize("build_token", [lambda word: (word, ""), lambda word: [word, ""]])
def test_empty_label_is_treated_as_unlabelled(train_model, build_token):
    pairs = [list(map(build_token, words)) for words in UNLABELLED_SENTENCES[:5]]
    assert train_model(pairs, 3, iterations=2) == train_model(
        UNLABELLED_SENTENCES[:5], 3, iterations=2
    )


def extract_features(words, i):
    return {"word=" + words[i].lower(): 1.0, "length": len(words[i]) / 10}


def extract_edge_features(words, i, previous):
    return {f"{words[i][-1]} after {previous}": 1.0}


FEATURE_FUNCTIONS = {"features": extract_features, "edge_features": extract_edge_features}


@pytest.mark.parametrize("train_model", [tt.train_linear, tt.train_neural])
@pytest.mark.parametrize(
    "changed_functions",
    [
        {"features": lambda w, i: {"word=" + w[i]: 1.0, "length": len(w[i]) / 10}},
        {"features": lambda w, i: {"word=" + w[i].lower(): 1.0, "length": len(w[i])}},
        {"edge_features": lambda w, i, previous: {f"{w[i][0]} after {previous}": 1.0}},
    ],
)
def test_load_rejects_a_changed_feature_function(train_model, changed_functions, tmp_path):
    tt.save(train_model(NER_SENTENCES, epochs=1, **FEATURE_FUNCTIONS), tmp_path / "m.json")
    with pytest.raises(
        tt.InputError, match=f"function {next(iter(changed_functions))} returns other"
    ):
        tt.load(tmp_path / "m.json", **FEATURE_FUNCTIONS | changed_functions)


def test_load_accepts_a_rewritten_function_with_the_same_output(tmp_path):
    def extract_rewritten_features(words, i):
        return {"unused": 0, "length": 0.1 * len(words[i]), f"word={words[i].lower()}": True}

    model = tt.train_linear(TINY_SENTENCES, features=extract_features, epochs=1)
    tt.save(model, tmp_path / "m.json")
    loaded_model = tt.load(tmp_path / "m.json", features=extract_rewritten_features)
    assert loaded_model.tag(UNLABELLED_SENTENCES[0]) == model.tag(UNLABELLED_SENTENCES[0])


def test_random_and_partial_feature_functions_can_be_saved_and_loaded(tmp_path):
    random = Random(0)
    lexicon = {word: word[0] for sentence in NER_SENTENCES for word, _ in sentence}
    for extract_token_features in (
        lambda w, i: {"noise": random.random()},
        lambda w, i: {lexicon[w[i]]: 1},
    ):
        model = tt.train_linear(NER_SENTENCES, features=extract_token_features, epochs=1)
        tt.save(model, tmp_path / "m.json")
        assert tt.load(tmp_path / "m.json", features=extract_token_features).labels == model.labels


@pytest.mark.parametrize("train_model", [tt.train_linear, tt.train_neural])
def test_file_without_a_fingerprint_requires_a_feature_with_a_weight(train_model, tmp_path):
    path = Path(tmp_path, "m.json")
    tt.save(model := train_model(NER_SENTENCES, features=extract_features, epochs=1), path)
    model_json = json.loads(path.read_bytes())
    del model_json["features"]["fingerprint"]
    path.write_text(json.dumps(model_json))
    assert tt.load(path, features=extract_features).tag(["Ann"]) == model.tag(["Ann"])
    with pytest.raises(tt.InputError, match=r"no feature .* has a weight"):
        tt.load(path, features=lambda words, i: {"w:" + words[i]: 1})


@pytest.mark.parametrize(
    "run_inference",
    [
        tt.viterbi, tt.decode, tt.forward, tt.backward, tt.log_partition, tt.forward_backward,
        tt.count_paths, lambda x: tt.k_best(x, 2), lambda x: next(tt.sample_paths(x, Random(0))),
        lambda x: tt.path_score(x, []), lambda x: tt.pinned(x, {}),
        lambda x: tt.only_labels(x, []), lambda x: tt.valid_spans(x, "iob2"),
    ],
)  # fmt: skip
def test_inference_error_explains_how_to_build_a_trellis(run_inference):
    for argument in tt.load("janet"), [[0.0, 1.0]]:
        with pytest.raises(tt.InputError, match=r"model\.trellis\(words\)"):
            run_inference(argument)


WEATHER_TABLES = {
    "start": {"DRY": 0.5, "WET": 0.5},
    "transition": {"DRY": {"DRY": 0.8, "WET": 0.2}, "WET": {"DRY": 0.3, "WET": 0.7}},
    "emission": {"DRY": {"hat": 0.9, "coat": 0.1}, "WET": {"hat": 0.2, "coat": 0.8}},
}
WEATHER_MATRICES = {
    "states": ["DRY", "WET"],
    "symbols": ["hat", "coat"],
    "pi": [0.5, 0.5],
    "A": [[0.8, 0.2], [0.3, 0.7]],
    "B": [[0.9, 0.1], [0.2, 0.8]],
}


@pytest.mark.parametrize(
    "handwritten_hmm",
    [
        WEATHER_MATRICES,
        {key.upper(): value for key, value in WEATHER_TABLES.items()},
        {"Kind": "HMM"} | {key.title(): value for key, value in WEATHER_TABLES.items()},
        dict(zip(["π", "A", "B"], WEATHER_TABLES.values(), strict=True)),
        WEATHER_TABLES
        | {"Words": ["hat", "coat"], "emission": {"DRY": [0.9, 0.1], "WET": [0.2, 0.8]}},
    ],
)  # fmt: skip
def test_each_notation_gives_the_same_hmm(handwritten_hmm):
    hmm = tt.load(json.dumps(handwritten_hmm))
    assert hmm == tt.hmm_from_probabilities(WEATHER_TABLES)
    assert hmm.tag(["hat", "coat", "coat"]) == ["DRY", "WET", "WET"]


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"symbols": ["hat", "coat", "scarf"]}, r"emission\[0\] has 2 entries, but there are 3"),
        ({"states": ["DRY", "DRY"]}, "each name only once"),
        ({"transition": [[1, 0], [0, 1]]}, "'A' and 'transition' both give transition"),
        ({"A": [[0.8, 0.3], [0.2, 0.7]]}, "sums to 1.1"),
        ({"symbols": None}, "symbols must be a list"),
    ],
)
def test_inconsistent_matrices_are_rejected(overrides, cause):
    with pytest.raises(tt.InputError, match=cause):
        tt.hmm_from_probabilities(WEATHER_MATRICES | overrides)


def test_matrix_requires_state_names():
    with pytest.raises(tt.InputError, match='"states" must list the names'):
        tt.hmm_from_probabilities(pi=[1], A=[[1]], B=[[1]])


def test_a_file_name_in_place_of_a_corpus_is_rejected_with_the_reader_to_use():
    with pytest.raises(tt.InputError, match="got 'tiny'; read a file with read_corpus"):
        tt.train_linear("tiny")


@pytest.mark.parametrize("parameter_name", ["start_k", "transition_k", "emission_k"])
def test_a_negative_smoothing_constant_is_rejected_by_name(parameter_name):
    with pytest.raises(tt.InputError, match=f"{parameter_name} must be finite and >= 0, got -1"):
        tt.train_hmm([[("owls", "N")]], **{parameter_name: -1})
