from itertools import pairwise
from math import exp, inf
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import tagtrellis as tt
from tagtrellis.inference.log_space import softmax
from tagtrellis.learning.sentences import get_words
from tagtrellis.learning.unsupervised.baum_welch import run_em_step
from tagtrellis.learning.unsupervised.collapsed_gibbs import GibbsChain
from tagtrellis.learning.unsupervised.unlabelled import parse_sentences
from tagtrellis.learning.unsupervised.word_clusters import ExchangeClustering
from tagtrellis.models.hmm_transitions import join_transitions
from tests.reference.random_inputs import (
    TINY_SENTENCES,
    build_random_handwritten_hmm,
    build_random_text,
    seeds,
)

UNLABELLED_SENTENCES = list(map(get_words, TINY_SENTENCES))


@settings(max_examples=40)
@given(seeds, st.booleans())
def test_baum_welch_likelihood_never_decreases(seed, stop):
    reports = []
    tt.train_baum_welch(
        build_random_text(seed), build_random_handwritten_hmm(seed, stop), report=reports.append
    )
    history = [report.objective for report in reports if report.objective is not None]
    assert len(history) == 11
    assert all(current >= previous - 1e-9 for previous, current in pairwise(history))


@pytest.mark.parametrize("labels", ["ABC", "ABCDEFGH"])
def test_em_step_matches_hmmlearn(labels):
    peer_model = pytest.importorskip("hmmlearn.hmm").CategoricalHMM(
        len(labels), n_iter=1, init_params=""
    )
    hmm = build_random_handwritten_hmm(5, False, labels)
    text = [list("xyzzy" * 30), list("zx"), list("y")]

    def get_probability_tables(hmm):
        return (
            [exp(hmm.start[y]) for y in labels],
            [[exp(hmm.transition[p, y]) for y in labels] for p in labels],
            [[exp(hmm.emission[y, word]) for word in "xyz"] for y in labels],
        )

    peer_model.startprob_, peer_model.transmat_, peer_model.emissionprob_ = get_probability_tables(
        hmm
    )
    peer_model.fit([["xyz".index(word)] for words in text for word in words], list(map(len, text)))
    updated_hmm, log_likelihood = run_em_step(hmm, parse_sentences(text))
    assert log_likelihood == approx(peer_model.monitor_.history[0], rel=1e-12)
    peer_tables = peer_model.startprob_, peer_model.transmat_, peer_model.emissionprob_
    for actual, expected in zip(get_probability_tables(updated_hmm), peer_tables, strict=True):
        assert actual == approx(expected, rel=1e-10)


@pytest.mark.parametrize("k", [0, 0.1])
def test_baum_welch_preserves_zero_probabilities(k):
    hmm = tt.load("splice-site")
    trained_hmm = tt.train_baum_welch([list("CTTCATGTGAAAGCA")], hmm, iterations=3, k=k)
    for get_table in join_transitions, lambda model: model.emission:
        zero_keys = [key for key, score in get_table(hmm).items() if score == -inf]
        assert zero_keys and all(get_table(trained_hmm).get(key, -inf) == -inf for key in zero_keys)


def test_em_step_preserves_rows_of_a_state_with_no_counts():
    hmm = build_random_handwritten_hmm(0, has_stop=True)
    trained_hmm, _ = run_em_step(hmm, parse_sentences([[("x", "A"), ("y", "B")]]))
    assert trained_hmm.emission["C", "z"] == hmm.emission["C", "z"]
    assert trained_hmm.transition["C", "A"] == hmm.transition["C", "A"]


def test_em_step_with_all_labels_pinned_equals_supervised_counting():
    supervised_hmm = tt.train_hmm(
        TINY_SENTENCES, unknown="none", start_k=0, transition_k=0, emission_k=0
    )
    trained_hmm, _ = run_em_step(
        tt.train_hmm(TINY_SENTENCES, unknown="none"), parse_sentences(TINY_SENTENCES)
    )
    assert trained_hmm.emission == approx(supervised_hmm.emission)
    assert join_transitions(trained_hmm) == approx(join_transitions(supervised_hmm))


@given(seeds)
def test_collapsed_conditional_is_a_ratio_of_joint_probabilities(seed):
    chain = GibbsChain(parse_sentences(build_random_text(seed)), 3, 0.3, 0.7, Random(seed))
    i = Random(seed).choice(chain.unpinned_positions)
    chain.update_counts(i, -1)
    weights, log_joints = chain.compute_conditional(i), {}
    for tag in range(3):
        chain.tags[i] = tag
        chain.update_counts(i, +1)
        log_joints[tag] = chain.compute_log_joint()
        chain.update_counts(i, -1)
    assert [weight / sum(weights) for weight in weights] == approx(
        list(softmax(log_joints).values())
    )


def test_collapsed_gibbs_recovers_two_word_classes_and_respects_pinned_labels():
    random = Random(0)
    text = [[random.choice(word_class) for word_class in ["abc", "xyz"] * 2] for _ in range(40)]
    model = tt.train_gibbs([*text, *[[("a", "FIRST"), "x"]] * 10], 2, iterations=40)
    assert model.tag(["b", "y", "c", "z"]) == ["FIRST", "S1"] * 2


@given(seeds, st.integers(1, 4))
def test_word_reassignment_never_decreases_the_likelihood(seed, class_count):
    text = build_random_text(seed, "abcdef")
    clustering = ExchangeClustering(text, class_count)
    for word in clustering.words * 2:
        previous_likelihood = clustering.compute_log_likelihood()
        clustering.reassign_word(word)
        assert clustering.compute_log_likelihood() >= previous_likelihood - 1e-9
    labelled_corpus = [
        [(word, str(clustering.word_classes[word])) for word in words] for words in text
    ]
    hmm = tt.train_hmm(labelled_corpus, unknown="none", start_k=0, transition_k=0, emission_k=0)
    assert clustering.compute_log_likelihood() == approx(sum(map(hmm.log_likelihood, text)))


@pytest.mark.parametrize("train_model", [tt.train_baum_welch, tt.train_gibbs, tt.train_clusters])
def test_induced_model_tags_unknown_words(train_model):
    assert set(train_model(UNLABELLED_SENTENCES, 3).tag(["The", "glorp", "."])) <= {
        "S1",
        "S2",
        "S3",
    }


def test_clusters_are_used_as_features():
    clusters = tt.clusters_of(tt.train_clusters(UNLABELLED_SENTENCES, 6))
    model = tt.train_linear(TINY_SENTENCES, clusters=clusters, epochs=1)
    assert f"cluster={clusters['owl']}" in model.weights.keys() & model.features(["owl"], 0).keys()
