"""Models and the tables that they return are immutable, so their caches cannot become stale."""

from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf, nan

import pytest

import tagtrellis as tt
from tests.reference.models.test_all_taggers import parametrize_trainers
from tests.reference.random_inputs import NER_SENTENCES, TINY_SENTENCES

WORDS = ["Ann", "saw", "owls"]


@parametrize_trainers
@pytest.mark.parametrize("corpus", [TINY_SENTENCES, NER_SENTENCES])
def test_mutating_a_trellis_does_not_change_its_model(train_model, corpus):
    model = train_model(corpus)
    expected, trellis = tt.viterbi(model.trellis(WORDS), tt.every_cell), model.trellis(WORDS)
    rows = [trellis.into(1)[previous] for previous in trellis.emission[0]]
    for table in [trellis.start, trellis.stop or {}, *trellis.emission, *rows, trellis.into(1)]:
        for key in list(table):
            with suppress(TypeError):
                table[key] = 99.0
    assert tt.viterbi(model.trellis(WORDS), tt.every_cell) == expected


def test_weights_are_an_immutable_copy_and_replace_applies_new_weights():
    weights = {"bias": [1.0, 0.0], tt.After("A"): [0.0, 0.0]}
    model = tt.LinearModel(["A", "B"], weights, lambda words, i: {"bias": 1.0})
    assert model.tag(["x", "y"]) == ["A", "A"]
    weights[tt.After("A")][1] = 9.0
    with pytest.raises(TypeError, match="does not support item assignment"):
        model.weights["bias"] = [0.0, 9.0]
    with pytest.raises(TypeError):
        model.weights["bias"][1] = 9.0
    assert model.tag(["x", "y"]) == ["A", "A"]
    assert replace(model, weights=weights).tag(["x", "y"]) == ["A", "B"]


@pytest.mark.parametrize("row", [[1], 5, {0: 5, 1: -5}, {"A": 1, "B": 2}, [0, nan], [0, inf], "12"])
def test_weight_row_requires_one_number_per_label(row):
    with pytest.raises(tt.InputError, match="'bias' must be a list of 2 numbers"):
        tt.LinearModel(["A", "B"], {"bias": row}, lambda words, i: {})


def test_tag_dictionary_and_trigram_counts_are_read_only():
    for table in (
        tt.train_linear(NER_SENTENCES).features.tag_dictionary,
        tt.train_trigram(NER_SENTENCES).trigrams,
    ):
        with pytest.raises(TypeError, match="does not support item assignment"):
            table[next(iter(table))] = 0


@pytest.mark.parametrize("base_class", [tt.LinearModel, tt.MEMM])
def test_subclass_that_overrides_scores_is_used_by_tag_and_rejected_by_save(base_class, tmp_path):
    @dataclass(frozen=True)
    class AlwaysB(base_class):
        def scores(self, words):
            return tt.only_labels(super().scores(words), ["B"])

    model = AlwaysB(["A", "B"], {"bias": [5.0, 0.0]}, lambda words, i: {"bias": 1.0})
    assert model.tag(["x", "y"]) == ["B", "B"]
    with pytest.raises(tt.InputError, match="AlwaysB"):
        tt.save(model, tmp_path / "m.json")
