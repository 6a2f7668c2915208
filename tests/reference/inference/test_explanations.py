"""The terms that explain a cell or a path sum to the score that inference computes."""

from math import inf

from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from tagtrellis import backward, forward, log_partition, path_score, trellis_from_scores
from tagtrellis.inference.explanations import (
    list_final_terms,
    list_incoming_terms,
    list_outgoing_terms,
    list_path_factors,
)
from tagtrellis.inference.log_space import log_sum_exp
from tagtrellis.inference.viterbi import fill_table

SCORE_ROWS = st.lists(st.sampled_from([-inf, -2.5, -1.0, 0.0, 0.3]), min_size=3, max_size=3)


@given(
    st.lists(SCORE_ROWS, min_size=1, max_size=4),
    st.lists(SCORE_ROWS, min_size=3, max_size=3),
    SCORE_ROWS,
    st.data(),
)
def test_terms_reproduce_every_cell_and_path_score(emission, transition, stop, data):
    trellis = trellis_from_scores("ABC", emission, transition, stop=stop)
    viterbi_table, alpha, beta = fill_table(trellis)[0], forward(trellis), backward(trellis)

    def sum_terms(terms):
        return log_sum_exp([term.total for term in terms])

    for i, column in enumerate(viterbi_table):
        for state, score in column.items():
            totals = [term.total for term in list_incoming_terms(trellis, viterbi_table, i, state)]
            assert totals[:1] in ([], [score])
            assert alpha[i][state] == approx(
                sum_terms(list_incoming_terms(trellis, alpha, i, state))
            )
            assert beta[i][state] == approx(sum_terms(list_outgoing_terms(trellis, beta, i, state)))
    assert log_partition(trellis) == approx(sum_terms(list_final_terms(trellis, alpha)))
    path = data.draw(st.text("ABC", min_size=len(emission), max_size=len(emission)))
    assert path_score(trellis, path) == approx(
        sum(factor.score for factor in list_path_factors(trellis, path))
    )
