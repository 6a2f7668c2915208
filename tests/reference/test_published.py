"""Comparisons with results published by textbooks, courses and other libraries."""

import json
from math import exp, log
from pathlib import Path

import pytest
from pytest import approx

import tagtrellis as tt
from tagtrellis.bundled import read_catalogue
from tagtrellis.learning.unsupervised.baum_welch import run_em_step
from tagtrellis.learning.unsupervised.unlabelled import parse_sentences
from tagtrellis.models.linear import compute_weighted_sum

EXAMPLES = json.loads(Path(__file__).with_name("published.json").read_bytes())
EXAMPLES_BY_NAME = {example["name"]: example for example in EXAMPLES}
EISNER_EXAMPLE = EXAMPLES_BY_NAME["eisner-ice-cream"]


def build_approximation(example, key, value):
    rules = example.get("precision", {"*": {"significant": 12}})
    rule = rules.get(key, rules["*"])
    if "decimals" in rule:
        return approx(value, rel=0, abs=0.5 * 10.0 ** -rule["decimals"])
    return approx(value, rel=10.0 ** -rule["significant"], abs=0)


def to_probabilities(table):
    return [{label: exp(score) for label, score in column.items()} for column in table]


COMPUTE_FUNCTIONS = {
    "path": lambda trellis: tt.viterbi(trellis).path,
    "posterior_path": lambda trellis: tt.decode(trellis, "posterior").labels,
    "nonzero_paths": tt.count_paths,
    "path_probability": lambda trellis: exp(tt.viterbi(trellis).score),
    "log10_path_probability": lambda trellis: tt.viterbi(trellis).score / log(10),
    "likelihood": lambda trellis: exp(tt.log_partition(trellis)),
    "log_likelihood": tt.log_partition,
    "viterbi": lambda trellis: to_probabilities(tt.viterbi(trellis).table),
    "forward": lambda trellis: to_probabilities(tt.forward(trellis)),
    "backward": lambda trellis: to_probabilities(tt.backward(trellis)),
    "marginals": lambda trellis: tt.forward_backward(trellis).marginals,
}
PUBLISHED_RESULT_KEYS = [
    (example["name"], key)
    for example in EXAMPLES
    if "model" in example
    for key in example["published"]
    if key in COMPUTE_FUNCTIONS
]


@pytest.mark.parametrize(("name", "key"), PUBLISHED_RESULT_KEYS)
def test_hmm_result_matches_the_published_value(name, key):
    example = EXAMPLES_BY_NAME[name]
    actual = COMPUTE_FUNCTIONS[key](
        tt.hmm_from_probabilities(example["model"]).trellis(example["tokens"])
    )
    published_values = example["published"][key]
    if isinstance(published_values, float):
        assert actual == build_approximation(example, key, published_values)
    elif isinstance(published_values, list) and isinstance(published_values[0], dict):
        for column, cells in zip(actual, published_values, strict=True):
            assert {label: column[label] for label in cells} == build_approximation(
                example, key, cells
            )
    else:
        assert actual == published_values


def test_every_published_hmm_is_bundled_with_its_sentence():
    entries_by_credit = {entry.credit: entry for entry in read_catalogue().values()}
    for example in (example for example in EXAMPLES if "model" in example):
        entry = entries_by_credit[example["source"]]
        assert tt.load(entry.name) == tt.hmm_from_probabilities(example["model"])
        assert tt.tokenize(entry.example) == example["tokens"]


def test_janet_example_gives_published_viterbi_and_greedy_results():
    trellis = tt.load("janet").trellis(EXAMPLES_BY_NAME["janet"]["tokens"])
    assert exp(tt.viterbi(trellis).score) == approx(2.013571e-15, rel=1e-6, abs=0)
    greedy_result = tt.decode(trellis, "greedy")
    assert greedy_result.labels == ["NNP", "MD", "RB", "DT", "NN"]
    assert exp(greedy_result.score) == approx(1.432095e-15, rel=1e-6, abs=0)


def test_memm_matches_the_sitting_example():
    example = EXAMPLES_BY_NAME["memm-sitting"]
    labels, features = list(example["weights"]), example["features"]
    weights = dict(zip(features, zip(*example["weights"].values(), strict=True), strict=True))
    assert compute_weighted_sum(weights, labels, features) == example["published"]["scores"]
    verb_probability = exp(3) / (exp(3) + exp(-15))
    trellis = tt.MEMM(labels, weights, lambda words, i: features).trellis(example["tokens"])
    assert exp(trellis.start["VERB"]) == approx(verb_probability, rel=1e-14)
    assert exp(trellis.transition(2)["VERB"]["PP"]) == approx(1 - verb_probability, rel=1e-6)


def test_crf_matches_the_li_hang_example():
    example = EXAMPLES_BY_NAME["li-hang-crf"]
    published_values = example["published"]
    trellis = tt.trellis_from_scores(
        ["1", "2"],
        example["unary_scores"],
        start=example["start_score"],
        stop=example["stop_score"],
        transitions=example["transition_scores"],
    )
    path, score, table, _ = tt.viterbi(trellis)
    assert (path, score) == (published_values["path"], approx(published_values["path_score"]))
    assert table == [approx(column) for column in published_values["viterbi"]]
    for scored_path in published_values["scored_paths"]:
        assert tt.path_score(trellis, scored_path["path"]) == approx(scored_path["score"])


def assert_tables_match(hmm, published_values, relative_tolerance):
    for name in "start", "stop":
        for tag, p in published_values.get(name, {}).items():
            assert exp(getattr(hmm, name)[tag]) == approx(p, rel=relative_tolerance, abs=0)
    for name in "transition", "emission":
        for tag, row in published_values[name].items():
            for key, p in row.items():
                assert exp(getattr(hmm, name)[tag, key]) == approx(p, rel=relative_tolerance, abs=0)


def test_add_one_training_matches_the_cmu_tables():
    example = EXAMPLES_BY_NAME["cmu-10601-toy"]
    corpus = example["published"]["trained_from"]["sentences"]
    hmm = tt.train_hmm(corpus, start_k=1, transition_k=1, emission_k=1, stop=False, unknown="none")
    assert_tables_match(hmm, example["model"], 1e-12)


def test_baum_welch_matches_eisners_ten_iterations():
    reports, published_values = [], EISNER_EXAMPLE["published"]
    hmm = tt.train_baum_welch(
        [EISNER_EXAMPLE["tokens"]], tt.load("ice-cream"), report=reports.append
    )
    likelihoods = [exp(report.objective) for report in reports if report.objective is not None]
    assert likelihoods == approx(published_values["likelihood_by_iteration"], rel=1e-10, abs=0)
    assert_tables_match(hmm, published_values["after_em"], 1e-10)
    one_step_hmm, _ = run_em_step(tt.load("ice-cream"), parse_sentences([EISNER_EXAMPLE["tokens"]]))
    assert_tables_match(one_step_hmm, published_values["after_1_em"], 1e-10)
