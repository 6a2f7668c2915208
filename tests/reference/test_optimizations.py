"""Every optimization can be removed, and changes no result."""

import json
from collections import Counter
from copy import copy, deepcopy
from dataclasses import replace
from math import inf
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import tagtrellis as tt
from tagtrellis.inference import brute_force
from tagtrellis.learning.unsupervised.baum_welch import add_expected_counts
from tagtrellis.optimizations.pruning import prune_trellis
from tests.reference.random_inputs import (
    build_random_trellis,
    sample_discrete_score,
    sample_gaussian_score,
    sample_large_score,
    seeds,
)
from tests.reference.without_optimizations import REMOVAL_EDITS, run_without_optimizations

WORKLOAD_SCRIPT = """
import json, sys, tagtrellis as tt
from tagtrellis.bundled import TINY_CORPUS
called_functions = set()
def record_call(frame, event, _):
    if "optimizations" in frame.f_code.co_filename:
        called_functions.add(frame.f_code.co_name)
corpus = tt.read_corpus(TINY_CORPUS)
text = [[word for word, _ in sentence] for sentence in corpus]
models = [tt.train_hmm(corpus[:20]), tt.train_trigram(corpus[:20])]
models += [tt.train_linear(corpus[:20], k, epochs=2) for k in ("memm", "crf", "perceptron")]
models += [tt.train_baum_welch(text[:20], 7, iterations=2)]
models += [tt.train_baum_welch(text[:20], 45, iterations=0)]
sys.setprofile(record_call)
tt.train_baum_welch(text[:1], 7, iterations=0)
trellises = [model.trellis(words) for model in models for words in text[20:24]]
trellises += [models[0].trellis(tt.tokenize("The owl's owl's."))]
labellings = [tt.decode(trellis) for trellis in trellises]
numbers = [labelling.score for labelling in labellings] + list(map(tt.log_partition, trellises))
sys.setprofile(None)
numbers += [p for t in trellises for p in tt.forward_backward(t).marginals[1].values()]
paths = [str(labelling.labels) for labelling in labellings]
print(json.dumps([paths, numbers, sorted(called_functions)]))
"""
ENTRY_POINTS = {
    "pruning": "prune_trellis compute_gains",
    "dot_products": "compute_incoming_sums _compute_normalizers",
    "edge_totals": "add_by_dot_products",
    "partial_sums": "list_partial_sums",
    "word_cache": "build_cache",
}


@pytest.fixture(scope="module")
def optimized_results(tmp_path_factory):
    return json.loads(
        run_without_optimizations([], tmp_path_factory.mktemp("optimized"), WORKLOAD_SCRIPT)
    )


@pytest.mark.parametrize(
    "optimization_names", [*([name] for name in REMOVAL_EDITS), list(REMOVAL_EDITS)], ids=str
)
def test_results_are_unchanged_when_an_optimization_is_removed(
    optimization_names, optimized_results, tmp_path
):
    paths, numbers, functions = json.loads(
        run_without_optimizations(optimization_names, tmp_path, WORKLOAD_SCRIPT)
    )
    assert (paths, numbers) == (optimized_results[0], approx(optimized_results[1], abs=1e-9))
    removed_functions = {
        function for name in optimization_names for function in ENTRY_POINTS[name].split()
    }
    assert removed_functions <= set(optimized_results[2]) - set(functions)


def test_every_optimization_module_has_removal_edits():
    modules = {path.stem for path in Path(tt.__file__).with_name("optimizations").glob("[a-z]*.py")}
    assert modules == {name.partition(",")[0] for name in REMOVAL_EDITS}


def assert_pruning_keeps_the_best_path(trellis):
    pruned_trellis = prune_trellis(trellis)
    if brute_force.enumerate_paths(trellis):
        assert tt.viterbi(pruned_trellis)[:2] == brute_force.find_best_path(trellis)
    else:
        with pytest.raises(tt.NoPathError):
            tt.viterbi(pruned_trellis)


@settings(max_examples=300)
@given(
    seeds,
    st.sampled_from([sample_discrete_score, sample_gaussian_score, sample_large_score]),
    st.sampled_from([0, 0.02, 0.3]),
    st.booleans(),
)
def test_pruned_decoding_matches_enumeration(seed, sample_score, zero_fraction, has_scheme):
    trellis = build_random_trellis(
        seed, sample_score, zero_fraction, ["O", "B-a", "I-a", "B-b", "I-b", "B-c"], 3
    )
    emission = [{y: 8 * x for y, x in column.items()} for column in trellis.emission]
    trellis = replace(trellis, emission=emission)
    assert_pruning_keeps_the_best_path(tt.valid_spans(trellis, "iob2") if has_scheme else trellis)


@pytest.mark.parametrize("name", ["en-pos-crf", "en-pos-memm"])
def test_pruning_keeps_under_4_cells_per_word_of_a_bundled_model(name):
    trellis = tt.load(name).trellis(["The", "owls", "hunt", "mice", "at", "night", "."])
    assert sum(map(len, prune_trellis(trellis).emission)) < 4 * len(trellis)


@pytest.mark.parametrize("model_class", [tt.LinearModel, tt.MEMM])
@settings(max_examples=60)
@given(seeds, st.sampled_from([None, "iob2"]), st.sampled_from([1, 8]), st.sampled_from([0, 0.03]))
def test_pruning_preserves_the_best_path_of_a_linear_model(
    model_class, seed, scheme, scale, zero_fraction
):
    random = Random(seed)
    labels = ["O", *(f"{prefix}-{span_type}" for span_type in "abcde" for prefix in "BI")]
    sample_score = sample_gaussian_score if seed % 2 else sample_discrete_score
    names = [*"xyz", tt.STOP, *map(tt.After, [tt.START, *labels])]
    weights = {
        name: [-inf if random.random() < zero_fraction else sample_score(random) for _ in labels]
        for name in names
    }
    model = model_class(labels, weights, lambda words, i: {words[i]: scale}, scheme=scheme)
    trellis = model.trellis(random.choices("xyz", k=random.randint(0, 12)))
    if tt.count_paths(trellis):
        assert tt.viterbi(prune_trellis(trellis))[:2] == tt.viterbi(trellis)[:2]


@given(seeds, st.sampled_from([sample_gaussian_score, sample_large_score]))
def test_edge_totals_are_sums_of_edge_marginals(seed, sample_score):
    random = Random(seed)
    transition, emission = (
        [[-abs(sample_score(random)) for _ in "ABC"] for _ in range(n)] for n in (3, 6)
    )
    posterior = tt.forward_backward(tt.trellis_from_scores("ABC", emission, transition))
    expected, actual = Counter(), Counter()
    for i in range(6):
        expected.update(posterior.edge_marginals(i))
    add_expected_counts(actual, Counter(), posterior, "abcdef")
    assert {edge: actual[edge] for edge in expected} == approx(dict(expected), abs=1e-9)


def test_partial_sums_reflect_a_mutated_feature_vector():
    default_features = tt.WindowFeatures()

    def extract_edited_features(words, i):
        vector = default_features(words, i)
        vector["word=owls"] = 3.0
        del vector["shape=x"]
        return vector

    weights = {"word=owls": [1.0, 2.0], "shape=x": [10.0, 20.0]}
    unedited_model, edited_model = (
        tt.LinearModel("NV", weights, f) for f in (default_features, extract_edited_features)
    )
    assert unedited_model.trellis(["owls"]).emission == [{"N": 11.0, "V": 22.0}]
    assert edited_model.trellis(["owls"]).emission == [{"N": 3.0, "V": 6.0}]


def test_models_that_share_a_feature_function_do_not_share_partial_sums():
    first_model = tt.LinearModel("NV", {"word=owls": [1.0, 0.0]}, tt.WindowFeatures())
    second_model = replace(first_model, weights={"word=owls": [0.0, 1.0]})
    assert [model.tag(["owls"]) for model in (first_model, second_model, first_model)] == [
        ["N"],
        ["V"],
        ["N"],
    ]


@pytest.mark.parametrize(
    "convert_vector", [copy, deepcopy, dict, lambda x: {} | x, lambda x: x.copy()]
)
def test_default_feature_vector_can_be_copied_and_converted_like_a_dict(convert_vector):
    expected = dict(tt.WindowFeatures()(["Owls", "hunt"], 0).items())
    assert convert_vector(tt.WindowFeatures()(["Owls", "hunt"], 0)) == expected
    assert len(expected) > 20
