"""The minimum feature count, and the memory checks before training."""

import pytest

import tagtrellis as tt
from tagtrellis import memory
from tagtrellis.learning.config import DEFAULT_CONFIGS

CORPUS = [[("owls", "N"), ("hunt", "V")], [("owls", "N"), ("hide", "V")]]


def extract_word(words, i):
    return {words[i]: 1.0}


@pytest.mark.parametrize(("min_count", "expected"), [(1, {"owls", "hunt", "hide"}), (2, {"owls"})])
def test_feature_below_min_count_gets_no_weights(min_count, expected):
    model = tt.train_linear(CORPUS, features=extract_word, min_count=min_count)
    assert {name for name in model.weights if isinstance(name, str)} == expected


@pytest.mark.parametrize("train", [tt.train_linear, tt.train_neural])
def test_min_count_keeps_the_features_of_the_initial_model(train):
    initial_model = train(CORPUS, features=extract_word, epochs=1)
    actual, expected = (train(CORPUS, init=initial_model, min_count=count) for count in (9, 1))
    assert actual.weights == expected.weights


@pytest.mark.parametrize(
    ("kind", "token_count", "settings", "expected"),
    [
        ("crf", 100_000, {}, 2),
        ("memm", 100_000, {}, 2),
        ("crf", 99_999, {}, 1),
        ("perceptron", 100_000, {}, 1),
        ("crf", 100_000, {"features": extract_word}, 1),
        ("crf", 100_000, {"min_count": 1}, 1),
    ],
)
def test_default_min_count_depends_on_kind_corpus_size_and_features(
    kind, token_count, settings, expected
):
    assert DEFAULT_CONFIGS[kind].apply_settings(token_count, **settings).min_count == expected


def test_min_count_of_0_is_rejected():
    with pytest.raises(tt.InputError, match="min_count must be an integer >= 1, got 0"):
        tt.train_linear(CORPUS, min_count=0)


def test_weights_exceeding_the_memory_limit_are_rejected_before_the_first_update(monkeypatch):
    monkeypatch.setattr(memory, "get_memory_limit", lambda: 2**20)
    corpus, reports = [[(f"word{n}", f"label{n}")] for n in range(400)], []
    message = "training 400 × 400 weights needs about 10 MB, and memory is limited to 1 MB; raise"
    with pytest.raises(tt.LimitError, match=message):
        tt.train_linear(corpus, "memm", features=extract_word, report=reports.append)
    assert reports == []


def test_corpus_exceeding_the_memory_limit_is_rejected_before_feature_extraction(monkeypatch):
    monkeypatch.setattr(memory, "get_memory_limit", lambda: 2**20)
    with pytest.raises(tt.LimitError, match="training on 4,000 tokens needs about 1 MB"):
        tt.train_linear(CORPUS * 1000, features=lambda words, i: pytest.fail("features was called"))
