"""With default options, training runs the algorithms that the reading guide describes."""

import sys
from collections import Counter
from itertools import chain, pairwise
from math import exp, sqrt
from random import Random
from statistics import mean

import pytest
from pytest import approx

import tagtrellis as tt
from tagtrellis.inference.brute_force import compute_path_probabilities, find_best_path
from tagtrellis.learning.config import DEFAULT_CONFIGS
from tagtrellis.learning.max_margin import add_costs
from tagtrellis.learning.pieces import build_example, split_into_pieces
from tagtrellis.learning.sentences import get_labels, get_words
from tagtrellis.models.linear import build_linear_trellis
from tests.reference.random_inputs import TINY_SENTENCES, parse_corpus

KINDS = ["perceptron", "hinge", "crf", "memm"]
SHORT_SENTENCES = [sentence[:3] for sentence in TINY_SENTENCES[:8]]


def extract_features(words, i):
    return {"word=" + words[i].lower(): 1.0, "end=" + words[i][-1]: 1.0, "size": len(words[i]) / 4}


def count_path_features(model, words, path):
    counts = Counter({(tt.STOP, path[-1]): 1.0})
    for i, (previous, label) in enumerate(pairwise([tt.START, *path])):
        counts.update({(f, label): v for f, v in model.features(words, i).items()})
        counts[tt.After(previous), label] += 1
    return counts


def train_by_enumeration(model, corpus, epochs, get_expected_paths, compute_rate, burn_in_epochs=0):
    """Return the averaged weights of `epochs` passes over `corpus`, with the features of `model`.

    The average omits the first `burn_in_epochs`. `get_expected_paths(trellis, gold_labels)` maps
    each path to its weight in the expected counts. `compute_rate` maps a sum of squared gradients
    to a learning rate.
    """
    weights, weight_sums, squared_gradients = Counter(), Counter(), Counter()
    for step_index, sentence in enumerate(corpus * epochs):
        rows = {name: [weights[name, y] for y in model.labels] for name, _ in weights}
        words, gold_labels = get_words(sentence), get_labels(sentence)
        count_differences = count_path_features(model, words, gold_labels)
        trellis = tt.LinearModel(model.labels, rows, model.features).trellis(words)
        for path, probability in get_expected_paths(trellis, gold_labels).items():
            count_differences.subtract(
                {k: probability * v for k, v in count_path_features(model, words, path).items()}
            )
        for key, difference in count_differences.items():
            squared_gradients[key] += difference * difference
            weights[key] += compute_rate(squared_gradients[key]) * difference
        if step_index >= burn_in_epochs * len(corpus):
            weight_sums.update(weights)
    return {
        key: weight / (len(corpus) * (epochs - burn_in_epochs))
        for key, weight in weight_sums.items()
    }


def flatten_weights(model, keys):
    nonzero_weights = {
        (name, y): w for name in model.weights for y, w in model.row(name).items() if w
    }
    return dict.fromkeys(keys, 0.0) | {
        k: w for k, w in nonzero_weights.items() if k in keys or abs(w) > 1e-9
    }


@pytest.mark.parametrize("extract_token_features", [extract_features, tt.WindowFeatures()])
def test_default_perceptron_matches_collins_averaged_perceptron(extract_token_features):
    model = tt.train_linear(
        SHORT_SENTENCES, "perceptron", features=extract_token_features, seed=None
    )
    expected = train_by_enumeration(
        model,
        SHORT_SENTENCES,
        12,
        lambda trellis, gold_labels: {tuple(find_best_path(trellis)[0]): 1},
        lambda _: 1.0,
    )
    assert flatten_weights(model, expected) == approx(expected)


@pytest.mark.parametrize(
    ("kind", "get_expected_paths", "options", "max_error"),
    [
        (
            "hinge",
            lambda t, gold_labels: {tuple(find_best_path(add_costs(t, gold_labels))[0]): 1},
            {},
            1e-9,
        ),
        ("crf", lambda t, gold_labels: compute_path_probabilities(t), {"tolerance": 0}, 1e-9),
        ("crf", lambda t, gold_labels: compute_path_probabilities(t), {}, 1e-3),
    ],
)
def test_adagrad_training_matches_gradients_from_enumeration(
    kind, get_expected_paths, options, max_error
):
    random = Random(0)  # random feature values prevent ties between paths
    values_by_word = {word: random.random() for word, _ in chain(*SHORT_SENTENCES)}

    def extract_random_features(words, i):
        return {words[i]: 1 + values_by_word[words[i]], "bias": values_by_word[words[i]]}

    model = tt.train_linear(
        SHORT_SENTENCES, kind, features=extract_random_features, epochs=3, seed=None, **options
    )
    rate = DEFAULT_CONFIGS[kind].rate
    expected = train_by_enumeration(
        model, SHORT_SENTENCES, 3, get_expected_paths, lambda s: rate / sqrt(0.1 + s), 1
    )
    assert flatten_weights(model, expected) == approx(expected, abs=max_error)


@pytest.mark.parametrize("kind", ["crf", "memm"])
@pytest.mark.parametrize("minority_count", [3, 10, 50])
def test_predicted_probabilities_match_corpus_frequencies(kind, minority_count):
    model = tt.train_linear(
        parse_corpus("x/A") * (100 - minority_count) + parse_corpus("x/B") * minority_count, kind
    )
    actual = tt.forward_backward(model.trellis(["x"])).marginals[0]["B"]
    assert actual == approx(minority_count / 100, rel=0.2)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("l2", [0, 0.5])
def test_reported_loss_equals_the_objective(kind, l2):
    initial_model, reports = tt.train_linear(TINY_SENTENCES[:15], kind, epochs=2), []
    corpus = [
        sentence
        for sentence in TINY_SENTENCES
        if set(get_labels(sentence)) <= set(initial_model.labels)
    ]
    tt.train_linear(
        corpus, kind, init=initial_model, epochs=1, rate=1e-12, l2=l2, report=reports.append
    )
    compute_loss = {"crf": tt.log_loss, "memm": tt.local_log_loss}.get(kind) or getattr(
        tt, f"{kind}_loss"
    )
    expected, _ = tt.loss_and_gradient(initial_model, corpus, compute_loss, l2)
    assert expected > 1 and reports[-1].objective == approx(expected)


def sample_casino_sequence(length, seed):
    """Return `length` rolls sampled with `seed` from the dishonest casino HMM, and that HMM."""
    loaded_die = dict.fromkeys("12345", 0.06) | {"6": 0.7}
    hmm = tt.hmm_from_probabilities({
        "start": {"F": 0.5, "L": 0.5},
        "transition": {"F": {"F": 0.97, "L": 0.03}, "L": {"F": 0.05, "L": 0.95}},
        "emission": {"F": dict.fromkeys("123456", 1 / 6), "L": loaded_die},
    })  # fmt: skip
    return next(tt.generate(hmm, Random(seed), length)), hmm


def compute_accuracy(model, sequence):
    return mean(
        a == b for a, b in zip(model.tag(get_words(sequence)), get_labels(sequence), strict=True)
    )


@pytest.mark.parametrize("kind", ["perceptron", "crf"])
def test_training_on_one_long_sequence_approaches_the_true_models_accuracy(kind):
    (train_sequence, true_model) = sample_casino_sequence(5000, 0)
    (test_sequence, _) = sample_casino_sequence(4000, 1)
    model = tt.train_linear([train_sequence], kind)
    assert (
        compute_accuracy(model, test_sequence) > compute_accuracy(true_model, test_sequence) - 0.04
    )
    if kind == "crf":
        marginals = tt.forward_backward(model.trellis(get_words(test_sequence))).marginals
        mean_confidence = mean(max(column.values()) for column in marginals)
        assert mean_confidence == approx(compute_accuracy(model, test_sequence), abs=0.04)


def test_single_sequence_corpus_gets_tag_dictionary_features():
    model = tt.train_linear([list(chain(*TINY_SENTENCES)) * 3], "perceptron", epochs=1)
    assert model.row("tags=DET")["DET"] > 0


def test_piece_scores_sum_to_the_sequence_score():
    def extract_edge_features(words, i, previous):
        return {f"{words[i - 1]} {previous}": 1.0}

    sequence = list(chain(*TINY_SENTENCES[:5]))
    model = tt.train_linear([sequence] * 2, edge_features=extract_edge_features, epochs=1)
    sequence_features = model.features_of([word for word, _ in sequence])
    pieces = [
        build_example(piece, sequence_features, True, {})
        for piece in split_into_pieces([sequence], 4)
    ]
    scores = [
        tt.path_score(build_linear_trellis(model.weights, model.labels, sentence), gold_labels)
        for sentence, gold_labels in pieces
    ]
    expected = tt.path_score(model.trellis(get_words(sequence)), get_labels(sequence))
    assert len(pieces) > 4 and sum(scores) == approx(expected)


def test_hmm_gives_every_training_sentence_nonzero_probability():
    corpus = parse_corpus("the/D owl/N") * 500 + parse_corpus("the/N owl/V", "a/D the/X")
    for model in tt.train_hmm(corpus), tt.train_trigram(corpus):
        for sentence in corpus[-3:]:
            posterior = tt.forward_backward(model.trellis(get_words(sentence)))
            assert posterior.probability(get_labels(sentence)) > 0


@pytest.mark.parametrize("beta", [0.01, 5.0])
def test_gibbs_smooths_emissions_with_beta(beta):
    text = [[("a", "X"), ("a", "X"), ("a", "X"), ("b", "Y"), ("b", "Y")]]  # all pinned
    hmm = tt.train_gibbs(text, 2, iterations=1, beta=beta)
    assert exp(hmm.emission["X", "b"]) == approx(beta / (3 + 2 * beta))


def trace_called_functions(run_job):
    function_names = set()
    sys.setprofile(lambda frame, event, _: function_names.add(frame.f_code.co_qualname))
    try:
        run_job()
    finally:
        sys.setprofile(None)
    return function_names


@pytest.mark.parametrize(
    ("kind", "training_functions", "tagging_functions"),
    [
        ("perceptron", "perceptron_update perceptron_loss viterbi count_edges", ""),
        ("hinge", "hinge_update hinge_loss add_costs", ""),
        ("crf", "crf_update log_loss forward_backward Posterior.edge_marginals", ""),
        (
            "memm",
            "memm_update local_log_loss compute_log_probabilities",
            "MEMM.scores compute_log_probabilities",
        ),
    ],
)
def test_training_and_tagging_call_the_functions_in_the_reading_guide(
    kind, training_functions, tagging_functions
):
    shared_functions = "WindowFeatures.__call__ compute_weighted_sum build_linear_trellis"
    training_functions += " subtract_edge_counts feature_counts SGD.step SGD.average"
    tagging_functions += " Tagger.trellis LinearModel.scores viterbi fill_table backtrace"
    actual = trace_called_functions(lambda: tt.train_linear(SHORT_SENTENCES, kind, epochs=1))
    assert set(f"{shared_functions} {training_functions}".split()) <= actual
    model = tt.train_linear(SHORT_SENTENCES, kind, epochs=1)
    actual = trace_called_functions(lambda: model.tag(["Owls", "hunt"]))
    assert set(f"{shared_functions} {tagging_functions}".split()) <= actual
