"""Edge cases: large label sets, large k, and Baum-Welch with symmetric or fixed tables."""

from itertools import product
from math import log
from random import Random

import pytest

import tagtrellis as tt
from tagtrellis.learning.unsupervised.baum_welch import build_random_hmm
from tagtrellis.learning.unsupervised.unlabelled import parse_sentences

OBSERVATIONS = [list("1331"), list("213")]
SYMMETRIC_TABLES = {
    "start": {"A": 0.5, "B": 0.5},
    "transition": {"A": {"A": 0.6, "B": 0.4}, "B": {"A": 0.4, "B": 0.6}},
    "emission": {y: {"1": 0.2, "2": 0.3, "3": 0.5} for y in "AB"},
}


def test_default_viterbi_returns_every_cell_and_backpointer_for_80_labels():
    words = Random(0).choices("abc", k=6)
    trellis = build_random_hmm(80, parse_sentences([words])).trellis(words)
    assert tt.viterbi(trellis) == tt.viterbi(trellis, tt.every_cell)


def test_trigram_hmm_with_900_labels_rejects_consecutive_unknown_words():
    labels = [f"L{n}" for n in range(900)]
    emission = {(y, tt.UNK): 0.0 for y in labels}
    model = tt.TrigramHMM(labels, emission, {(tt.START, tt.START, "L0"): 1}, (1, 0, 0))
    with pytest.raises(tt.LimitError, match="word 2 may take 810,000 pairs"):
        model.tag(["zzz"] * 6)


def test_k_best_limit_counts_only_existing_paths():
    scores = [[log(n + 2), 0, -n / 7] for n in range(20)]
    with pytest.raises(tt.LimitError, match="100,000"):
        tt.k_best(tt.trellis_from_scores("ABC", scores), 10**6)
    trellis = tt.trellis_from_scores("ABC", scores[:7])
    expected_scores = sorted(
        (tt.path_score(trellis, y) for y in product("ABC", repeat=7)), reverse=True
    )
    for k in 1, 40, 300, 10**6:
        assert [ranked_path.score for ranked_path in tt.k_best(trellis, k)] == pytest.approx(
            expected_scores[:k]
        )


def test_baum_welch_warns_about_symmetric_states(recwarn):
    symmetric_hmm = tt.hmm_from_probabilities(SYMMETRIC_TABLES)
    tt.train_baum_welch([[("1", "A"), ("3", None)]], symmetric_hmm)
    tt.train_baum_welch(
        OBSERVATIONS, tt.hmm_from_probabilities(SYMMETRIC_TABLES | {"start": {"A": 0.6, "B": 0.4}})
    )
    assert not recwarn
    with pytest.warns(UserWarning, match="A and B are symmetric.*start=2"):
        trained_hmm = tt.train_baum_welch(OBSERVATIONS, symmetric_hmm)
    assert trained_hmm.emission["A", "1"] == pytest.approx(trained_hmm.emission["B", "1"])


@pytest.mark.parametrize("fixed_table", ["start", "transition", "emission"])
def test_baum_welch_keeps_fixed_tables_and_increases_the_likelihood(fixed_table):
    initial_hmm, reports = tt.load("ice-cream"), []
    hmm = tt.train_baum_welch(OBSERVATIONS, initial_hmm, fixed=[fixed_table], report=reports.append)
    unchanged_tables = {
        table_name
        for table_name in ("start", "transition", "stop", "emission")
        if getattr(hmm, table_name) == getattr(initial_hmm, table_name)
    }
    assert unchanged_tables == (
        {fixed_table, "stop"} if fixed_table == "transition" else {fixed_table}
    )
    log_likelihoods = [
        round(report.objective, 9) for report in reports if report.objective is not None
    ]
    assert log_likelihoods == sorted(log_likelihoods) and log_likelihoods[0] < log_likelihoods[-1]
