from math import inf, log, nan

import pytest
from pytest import approx

import tagtrellis as tt
from tagtrellis.inference import brute_force
from tagtrellis.inference.decoders import DECODERS


def test_inference_on_100_000_tokens_matches_the_closed_form():
    """Use zero transition scores, so that the positions are independent and log Z is a sum."""
    trellis = tt.trellis_from_scores("AB", [[-3000, -3000 + log(3)]] * 100_000)
    posterior = tt.forward_backward(trellis)
    assert posterior.log_partition == approx(100_000 * (log(4) - 3000), rel=1e-11)
    assert posterior.compute_state_marginals(50_000) == approx({"A": 0.25, "B": 0.75}, abs=1e-7)
    assert tt.viterbi(trellis).path == ["B"] * 100_000


def test_low_scoring_prefix_does_not_underflow():
    self_transitions = [[0 if p == y else -inf for y in range(7)] for p in range(7)]
    trellis = tt.trellis_from_scores(
        range(7), [[0] * 6 + [-2000], [-5000] * 6 + [0]], self_transitions
    )
    assert tt.log_partition(trellis) == approx(-2000)
    assert tt.forward_backward(trellis).marginals[0][6] == approx(1)


@pytest.mark.parametrize("decoder", DECODERS)
def test_empty_sentence_decodes_to_no_labels_with_score_0(decoder):
    assert tt.decode(tt.trellis_from_scores("AB", [], stop=[-1, -2]), decoder) == ([], 0)


@pytest.mark.parametrize(
    ("tables", "position", "cause"),
    [
        ({"emission": [[0, 0], [-inf, -inf]]}, 1, "word 2, 'y': its emission is impossible"),
        ({"start": [-inf, 0], "emission": [[0, -inf], [0, 0]]}, 0, "starting with 'A'"),
        ({"transition": {}}, 1, "every transition from 'A' or 'B' to 'A' or 'B'"),
        ({"stop": {}}, 2, "stopping after 'A' or 'B'"),
    ],
)
def test_no_path_error_names_the_word_and_the_cause(tables, position, cause):
    trellis = tt.trellis_from_scores("AB", **{"emission": [[0, 0]] * 2} | tables, words=["x", "y"])
    with pytest.raises(tt.NoPathError, match=cause) as error:
        tt.viterbi(trellis)
    assert error.value.position == position


def test_no_path_error_suggests_a_wider_beam_if_the_beam_pruned_every_path():
    trellis = tt.trellis_from_scores("AB", [[1, 0], [0, 0]], {"B": {"B": 0}})
    with pytest.raises(tt.NoPathError, match="wider beam"):
        tt.decode(trellis, "greedy")


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        ({"emission": [[0, nan]]}, r"emission\[0\]\['B'\] is nan"),
        ({"emission": [[0, inf]]}, "is inf"),
        ({"emission": [[0]]}, "1 entries for 2 labels"),
        ({"emission": [{"C": 0}]}, "'C', which is not a label"),
        ({"emission": [[0, 0]] * 3, "transitions": [[[0, 0]] * 2]}, "2 tables"),
    ],
)
def test_invalid_score_tables_are_rejected(tables, cause):
    with pytest.raises(tt.InputError, match=cause):
        tt.trellis_from_scores("AB", **tables)


def test_path_label_and_cell_limits_are_enforced():
    with pytest.raises(tt.LimitError, match="1,000,000 paths"):
        brute_force.find_best_path(tt.trellis_from_scores("AB", [[0, 0]] * 20))
    with pytest.raises(tt.LimitError, match="limit of 1,000"):
        tt.trellis_from_scores(range(1001), [])
    with pytest.raises(tt.LimitError, match="10,000,000 cells"):
        tt.load("janet").tag(["the"] * 1_500_000)
