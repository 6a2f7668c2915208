from collections import Counter, defaultdict
from itertools import islice, product
from math import exp, inf, log
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import tagtrellis as tt
from tagtrellis.inference.brute_force import enumerate_paths
from tagtrellis.inference.log_space import log_sum_exp
from tagtrellis.models.hmm_transitions import join_transitions
from tests.reference.random_inputs import (
    TINY_SENTENCES,
    build_random_handwritten_hmm,
    build_random_text,
    parse_corpus,
    seeds,
)


def compute_row_sums(table):
    sums = defaultdict(float)
    for (context, _), score in table.items():
        sums[context] += exp(score)
    return list(sums.values())


@pytest.mark.parametrize("unknown_word_mode", ["classes", "unk", "none"])
@pytest.mark.parametrize("has_stop", [True, False])
@pytest.mark.parametrize("k", [0, 0.5])
def test_trained_hmm_rows_sum_to_1(unknown_word_mode, has_stop, k):
    hmm = tt.train_hmm(
        TINY_SENTENCES,
        unknown=unknown_word_mode,
        stop=has_stop,
        start_k=k,
        transition_k=k,
        emission_k=k,
    )
    assert compute_row_sums(hmm.emission) == approx([1] * len(hmm.labels))
    assert compute_row_sums(join_transitions(hmm)) == approx([1] * (len(hmm.labels) + 1))


def test_each_table_is_smoothed_with_a_separate_k():
    corpus = parse_corpus("a/N b/V a/N", "a/N", "c/V")
    hmm = tt.train_hmm(corpus, unknown="unk", start_k=1, transition_k=2, emission_k=3)
    assert exp(hmm.start["N"]) == approx((2 + 1) / (3 + 2))
    assert exp(hmm.transition["N", "V"]) == approx((1 + 2) / (3 + 2 * 3))
    assert exp(hmm.stop["N"]) == approx((2 + 2) / (3 + 2 * 3))
    assert exp(hmm.emission["V", tt.UNK]) == approx((2 + 3) / (2 + 3 * 2))
    unsmoothed_hmm = tt.train_hmm(corpus, unknown="none", start_k=0, transition_k=0, emission_k=0)
    assert (unsmoothed_hmm.transition["N", "N"], unsmoothed_hmm.emission["N", "a"]) == (-inf, 0)


def test_words_and_labels_spelled_like_sentinels_are_ordinary_data():
    hmm = tt.train_hmm(
        parse_corpus("<UNK>/<s> <s>/STOP") * 2 + parse_corpus("x/N y/N"), unknown="unk"
    )
    assert hmm.tag(["<UNK>", "<s>"]) == ["<s>", "STOP"]
    assert hmm.tag(["never-seen"]) == ["N"]


def test_unknown_words_are_classified_by_case_shape_and_suffix():
    hmm = tt.train_hmm(TINY_SENTENCES)
    assert hmm.symbol("OWL") == "owl"
    assert hmm.tag(["We", "glorped", "smoothly", "in", "Zorbo"])[1:] == [
        "VERB",
        "ADV",
        "ADP",
        "PROPN",
    ]
    assert len(tt.train_hmm(parse_corpus("a/N b/V") * 50).tag(["東京", "", "\x1b"])) == 3


def test_tables_are_read_only_and_trellis_respects_a_label_subset():
    hmm = tt.load("janet")
    with pytest.raises(TypeError, match="does not support item assignment"):
        hmm.transition["MD", "VB"] = 0.0
    assert tt.viterbi(hmm.trellis(["will", "back"], ["NN", "JJ"])).path == ["NN", "NN"]


def test_wrong_argument_type_error_suggests_the_fix():
    with pytest.raises(TypeError, match="tokenize"):
        tt.load("janet").tag("Janet will")
    with pytest.raises(TypeError, match="list of sentences"):
        tt.train_hmm(TINY_SENTENCES[0])


@given(seeds, st.booleans())
def test_hmm_and_its_linear_form_give_equal_path_scores(seed, stop):
    hmm, words = build_random_handwritten_hmm(seed, stop), build_random_text(seed)[0][:4]
    assert enumerate_paths(tt.as_linear(hmm).trellis(words)) == approx(
        enumerate_paths(hmm.trellis(words))
    )


def test_linear_form_preserves_zero_probabilities_and_unknown_words():
    for hmm, text in (
        (tt.load("splice-site"), "CGTA"),
        (tt.train_hmm(TINY_SENTENCES), ["OWL", "zzz"]),
    ):
        words = list(text)
        assert enumerate_paths(tt.as_linear(hmm).trellis(words)) == approx(
            enumerate_paths(hmm.trellis(words))
        )


@given(seeds)
def test_trigram_inference_matches_enumeration_over_labels(seed):
    sample = list(islice(tt.generate(build_random_handwritten_hmm(seed, True), Random(seed)), 30))
    model, words = tt.train_trigram(sample), build_random_text(seed)[0][:4]

    def compute_log_joint(labels):
        padded_labels = [tt.START, tt.START, *labels, tt.STOP]
        transition_score = sum(
            model.compute_next_tag_scores(*padded_labels[i : i + 2])[padded_labels[i + 2]]
            for i in range(len(labels) + 1)
        )
        return transition_score + sum(
            model.emission[y, model.symbol(w)] for y, w in zip(labels, words, strict=True)
        )

    scores = {
        labels: compute_log_joint(labels) for labels in product(model.labels, repeat=len(words))
    }
    log_z, trellis = log_sum_exp(scores.values()), model.trellis(words)
    assert scores[tuple(model.tag(words))] == approx(max(scores.values()))
    assert model.log_likelihood(words) == approx(log_z)
    for ranked_path in tt.k_best(trellis, 3):
        assert ranked_path.score == approx(scores[tuple(ranked_path.labels)])
        assert tt.forward_backward(trellis).probability(ranked_path.labels) == approx(
            ranked_path.probability
        )
    for label, p in tt.forward_backward(trellis).marginals[-1].items():
        assert p == approx(sum(exp(s - log_z) for y, s in scores.items() if y[-1] == label))


def test_trigram_rows_sum_to_1_for_unseen_label_pairs():
    model = tt.train_trigram(TINY_SENTENCES)
    for a, b in product([tt.START, *model.labels], model.labels):
        assert log_sum_exp(model.compute_next_tag_scores(a, b).values()) == approx(0)


def test_trigram_hmm_conditions_on_two_previous_labels():
    corpus = parse_corpus("a/A x/X w/P", "b/B x/X w/Q") * 20
    assert [tt.train_trigram(corpus).tag([first_word, "x", "w"])[2] for first_word in "ab"] == [
        "P",
        "Q",
    ]


def test_training_on_a_large_sample_recovers_the_parameters():
    true_hmm = build_random_handwritten_hmm(1, has_stop=True)
    sample = list(islice(tt.generate(true_hmm, Random(0)), 8000))
    trained_hmm = tt.train_hmm(sample, unknown="none")
    for get_table in join_transitions, lambda hmm: hmm.emission:
        probabilities = {key: exp(score) for key, score in get_table(true_hmm).items()}
        assert {k: exp(s) for k, s in get_table(trained_hmm).items()} == approx(
            probabilities, abs=0.02
        )


def test_generate_requires_length_if_the_hmm_has_no_stop_table():
    hmm = tt.load("healthy-fever")
    with pytest.raises(tt.InputError, match="length"):
        next(tt.generate(hmm, Random(0)))
    first_label_counts = Counter(s[0][1] for s in islice(tt.generate(hmm, Random(0), 2), 2000))
    assert log(first_label_counts["Healthy"] / 2000) == approx(hmm.start["Healthy"], abs=0.05)
