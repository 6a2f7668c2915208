from collections import Counter
from itertools import product
from math import exp
from random import Random

import pytest

import tagtrellis as tt
from tagtrellis.inference.span_marginals import compute_span_probability
from tagtrellis.spans import Span, find_spans

LABELS = ["O", "B-x", "I-x", "E-x", "S-x", "I-y"]


def assert_span_probabilities_match_enumeration(trellis):
    posterior, expected = tt.forward_backward(trellis), Counter()
    for labels in product(trellis.labels, repeat=len(trellis)):
        expected.update(dict.fromkeys(find_spans(labels), posterior.probability(labels)))
    for span in (
        Span(span_type, start, end)
        for span_type in "xy"
        for end in range(len(trellis) + 1)
        for start in range(end)
    ):
        assert compute_span_probability(posterior, span) == pytest.approx(expected[span], abs=1e-12)
    assert expected and exp(posterior.log_partition) > 0


@pytest.mark.parametrize("seed", range(6))
def test_span_probability_is_the_sum_over_paths_that_contain_the_span(seed):
    random = Random(seed)

    def sample_table(row_count):
        return [[random.gauss(0, 1) for _ in LABELS] for _ in range(row_count)]

    trellis = tt.trellis_from_scores(
        LABELS, sample_table(1 + seed % 4), sample_table(6), stop=sample_table(1)[0]
    )
    assert_span_probabilities_match_enumeration(trellis)
    assert_span_probabilities_match_enumeration(tt.valid_spans(trellis, "bioes"))


def test_span_probability_supports_trigram_states():
    random = Random(0)
    corpus = [
        [(random.choice("ab"), random.choice(LABELS[:3])) for _ in range(4)] for _ in range(30)
    ]
    assert_span_probabilities_match_enumeration(tt.train_trigram(corpus).trellis(["a", "b", "a"]))
