"""Handwritten models, and replacing one probability or weight."""

import json
import pickle
from collections import defaultdict
from itertools import product
from math import exp, inf, log

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tagtrellis as tt
from tagtrellis.features.templates import TemplateFeatures
from tagtrellis.models.editing import replace_probability, replace_weight
from tagtrellis.storage.model_file import save_handwritten

# Li Hang, Statistical Learning Methods, example 11.1
LI_HANG_CRF = {
    "kind": "CRF",
    "labels": ["1", "2"],
    "weights": {
        "position=1": {"1": 1, "2": 0.5},
        "-1:bias": {"1": 0.8, "2": 0.5},
        "previous=1 & position=2": {"1": 0.5, "2": 1},
        "previous=1 & last": {"2": 1},
        "previous=2": {"1": 1},
        "previous=2&position=3": {"2": 0.2},
    },
}


def load_handwritten_memm(weights):
    return tt.load(json.dumps({"kind": "memm", "labels": ["N", "V"], "weights": weights}))


def test_handwritten_memm_and_crf_match_published_values():
    assert exp(tt.load("sitting").trellis(["Sitting"]).start["PP"]) == pytest.approx(1.523e-8, 1e-3)
    crf = tt.load(json.dumps(LI_HANG_CRF))
    assert crf.best(list("abc")) == (["1", "2", "1"], pytest.approx(4.3))
    assert tt.path_score(crf.trellis(list("abc")), "122") == pytest.approx(3.2)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("bias", [1, 1, 1]),
        ("word=THE", [1, 0, 0]),
        ("word=at&t", [0, 1, 0]),
        ("prefix = un", [0, 0, 1]),
        ("suffix=ING", [0, 0, 1]),
        ("capitalised", [1, 1, 0]),
        ("length", [3, 4, 7]),
        ("position=2", [0, 1, 0]),
        ("last", [0, 0, 1]),
        ("-1:word=the", [0, 1, 0]),
        ("+1:length", [4, 7, 0]),
        ("length & +1:length & capitalised", [12, 28, 0]),
    ],
)
def test_feature_template_gives_the_expected_values(name, values):
    features, words = TemplateFeatures((name,)), ["The", "AT&T", "undoing"]
    assert [features(words, i).get(name, 0) for i in range(3)] == values


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("sufix=ing", "the nearest is suffix=ing"),
        ("capitalized", "the nearest is capitalised"),
        ("bias & -1:wrod=a", "the nearest is -1:word=a"),
        ("prev=N", "the nearest is previous=N"),
        ("length=3", "the nearest is length"),
        ("-2:word=a", "has the offset -2"),
        ("-1:previous=N", "has the offset -1"),
        ("position=0", "counts from 1"),
        ("previous=<s>", "the start is position=1"),
        ("word=", "nothing after"),
        ("N", "is a label"),
        ("word=a and previous=N", "joined by &"),
        ("word=a,previous=N", "joined by &"),
        ("suffix=-ing", "write suffix=ing"),
    ],
)
def test_invalid_feature_error_names_the_feature(name, cause):
    with pytest.raises(tt.InputError, match=cause) as error:
        load_handwritten_memm({name: {"N": 1}})
    assert name in str(error.value)


def test_weight_for_an_unknown_label_is_rejected():
    with pytest.raises(tt.InputError, match=r'weights\["bias"\]\["X"\] is not one of'):
        load_handwritten_memm({"bias": {"X": 1}})


@pytest.mark.parametrize("save_model", [tt.save, save_handwritten])
@pytest.mark.parametrize("name", ["janet", "ice-cream", "label-bias-crf", "sitting", "classroom"])
def test_handwritten_model_round_trips_through_a_file_and_pickle(name, save_model, tmp_path):
    model, words = tt.load(name), tt.tokenize(tt.bundled.read_catalogue()[name].example)
    save_model(model, tmp_path / "model.json")
    for restored_model in tt.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model)):
        assert restored_model.labels == model.labels
        assert restored_model.best(words).score == pytest.approx(model.best(words).score, abs=1e-12)


def test_handwritten_model_enforces_its_span_scheme():
    model = {"kind": "crf", "labels": ["O", "B-X", "I-X"], "weights": {"bias": {"I-X": 1}}}
    assert tt.load(json.dumps(model)).tag(["a", "b"]) == ["I-X", "I-X"]
    assert tt.load(json.dumps(model | {"scheme": "iob2"})).tag(["a", "b"]) == ["B-X", "I-X"]


def test_memm_shows_label_bias_and_crf_does_not():
    assert tt.load("label-bias-memm").tag(list("rob")) == ["RIB"] * 3
    assert tt.load("label-bias-crf").tag(list("rob")) == ["ROB"] * 3


def test_classroom_hmm_has_no_impossible_cell():
    trellis = tt.load("classroom").trellis(tt.tokenize("The old man the boats, zzz 42."))
    columns = tt.viterbi(trellis, tt.every_cell).table
    assert all(len(column) == 8 and min(column.values()) > -inf for column in columns)


def test_tables_accept_pair_keys_and_log_probabilities():
    hmm = tt.train_hmm(tt.read_corpus(tt.bundled.TINY_CORPUS), unknown="unk")
    tables = {name: getattr(hmm, name) for name in ("start", "transition", "emission", "stop")}
    assert tt.hmm_from_logs(**tables) == hmm
    probability_tables = {
        n: defaultdict(float, {k: exp(s) for k, s in t.items()}) for n, t in tables.items()
    }
    assert tt.hmm_from_probabilities(probability_tables).emission == pytest.approx(
        dict(hmm.emission)
    )
    with pytest.raises(tt.InputError, match="use hmm_from_logs"):
        tt.hmm_from_probabilities(tables)
    with pytest.raises(tt.InputError, match="use hmm_from_probabilities"):
        tt.hmm_from_logs(probability_tables)


@given(st.sampled_from(list(product("CH", ["C", "H", tt.STOP]))), st.floats(0, 1))
def test_replace_probability_rescales_the_row_only_if_its_sum_would_exceed_1(edge, p):
    def get_transition_row(hmm):
        scores = {y: hmm.transition[edge[0], y] for y in "CH"} | {tt.STOP: hmm.stop[edge[0]]}
        return {y: exp(score) for y, score in scores.items()}

    original_row = get_transition_row(tt.load("ice-cream"))
    updated_row = get_transition_row(
        replace_probability(tt.load("ice-cream"), "transition", *edge, p)
    )
    old_probability = original_row.pop(edge[1])
    assert updated_row.pop(edge[1]) == pytest.approx(p)
    factor = (1 - p) / (1 - old_probability) if p > old_probability else 1
    assert updated_row == pytest.approx(
        {y: factor * probability for y, probability in original_row.items()}
    )


def test_replace_weight_changes_the_scores():
    memm = replace_weight(tt.load("sitting"), "length", "PP", 4 / 7)  # both labels then score 3
    assert memm.trellis(["sitting"]).start["PP"] == pytest.approx(log(0.5))
