import random

import pytest

from tagtrellis.corpus import metrics
from tagtrellis.errors import InputError


@pytest.mark.parametrize("strict", [None, "iob2"])
@pytest.mark.parametrize("average", ["micro", "macro"])
def test_span_scores_match_seqeval(strict, average):
    seqeval = pytest.importorskip("seqeval.metrics")
    scheme_module = pytest.importorskip("seqeval.scheme")
    options = {"mode": "strict", "scheme": scheme_module.IOB2} if strict else {}
    rng = random.Random(0)
    labels = ["O", "O", "B-x", "I-x", "B-y", "I-y"]
    gold_labels = [rng.choices(labels, k=rng.randint(1, 9)) for _ in range(200)]
    predicted_labels = [
        [rng.choice([label] * 20 + labels + ["B-new"]) for label in row] for row in gold_labels
    ]
    actual = getattr(metrics.score_spans(gold_labels, predicted_labels, strict), average)
    expected = [
        compute_score(gold_labels, predicted_labels, average=average, zero_division=0, **options)
        for compute_score in (seqeval.precision_score, seqeval.recall_score, seqeval.f1_score)
    ]
    assert list(actual[:3]) == pytest.approx(expected)
    assert metrics.compute_accuracy(gold_labels, predicted_labels) == pytest.approx(
        seqeval.accuracy_score(gold_labels, predicted_labels)
    )


def test_spans_do_not_cross_sentences():
    assert metrics.score_spans([["B-x"], ["I-x"]], [["B-x"], ["O"]]).micro.recall == 0.5


def test_no_spans_score_zero():
    scores = metrics.score_spans([["O"]], [["O"]])
    assert scores.micro == scores.macro == (0, 0, 0, 0, 0)


def test_known_words_unknown_words_and_confusions_are_counted():
    words, gold_labels, predicted_labels = [["a", "b", "zz"]], [["D", "N", "N"]], [["D", "V", "V"]]
    known_counts, unknown_counts = metrics.count_known_and_unknown(
        words, gold_labels, predicted_labels, {"a", "b"}.__contains__
    )
    assert (known_counts, known_counts.accuracy, unknown_counts) == ((1, 2), 0.5, (0, 1))
    assert metrics.count_confusions(gold_labels, predicted_labels) == {("N", "V"): 2}


def test_many_induced_labels_may_map_to_one():
    assert metrics.compute_many_to_one([["N", "N", "V"]], [["1", "2", "3"]]) == 1
    assert metrics.compute_many_to_one([["N", "N", "V"]], [["1", "1", "1"]]) == 2 / 3


def test_misaligned_input_is_rejected():
    with pytest.raises(InputError, match="sentence 2 has 1 gold labels and 2"):
        metrics.compute_accuracy([["N"], ["N"]], [["N"], ["N", "V"]])
    with pytest.raises(InputError, match="2 gold sentences and 1"):
        metrics.score_spans([["O"], ["O"]], [["O"]])
    with pytest.raises(TypeError, match="list of sentences"):
        metrics.compute_accuracy(["NN", "VB"], ["NN", "VB"])
