import pytest
from pytest import approx

import tagtrellis as tt
from tagtrellis.corpus.metrics import compute_accuracy
from tagtrellis.learning.sentences import get_labels, get_words
from tagtrellis.storage.model_file import to_json
from tests.reference.random_inputs import TINY_SENTENCES, parse_corpus


def extract_features(words, i):
    return {"word=" + words[i].lower(): 1.0, "end=" + words[i][-1]: 1.0, "size": len(words[i]) / 4}


def test_crf_converges_to_the_crfsuite_objective(tmp_path):
    pycrfsuite = pytest.importorskip("pycrfsuite")
    corpus, l2 = TINY_SENTENCES[:10], 0.5
    all_features = {"feature.possible_states": True, "feature.possible_transitions": True}
    trainer = pycrfsuite.Trainer(
        "lbfgs", {"c2": l2, "epsilon": 1e-8, **all_features}, verbose=False
    )
    for sentence in corpus:
        words = get_words(sentence)
        trainer.append(
            [extract_features(words, i) for i in range(len(words))], get_labels(sentence)
        )
    trainer.train(str(tmp_path / "model"))
    model = tt.train_linear(
        corpus, "crf", features=extract_features, l2=l2, epochs=200, start_stop=False
    )
    objective, _ = tt.loss_and_gradient(model, corpus, tt.log_loss, l2)
    assert objective == approx(trainer.logparser.last_iteration["loss"], rel=1e-3)


def test_epoch_with_the_best_dev_score_is_kept():
    reports, dev_corpus = [], TINY_SENTENCES[20:]
    model = tt.train_linear(
        TINY_SENTENCES[:20], "perceptron", epochs=6, dev=dev_corpus, report=reports.append
    )
    scores = [report.dev_score for report in reports if report.done == report.total]
    predicted_labels = [model.tag(get_words(sentence)) for sentence in dev_corpus]
    assert len(scores) == 6
    assert compute_accuracy(list(map(get_labels, dev_corpus)), predicted_labels) == max(scores)


def test_training_continues_from_init_without_mutating_it():
    initial_model = tt.train_linear(TINY_SENTENCES)
    initial_json = to_json(initial_model)
    continued_model = tt.train_linear(parse_corpus("Wow/INTJ ./PUNCT") * 10, init=initial_model)
    assert continued_model.tag(["Wow", "."]) == ["INTJ", "PUNCT"]
    assert continued_model.tag(get_words(TINY_SENTENCES[1])) == get_labels(TINY_SENTENCES[1])
    assert to_json(initial_model) == initial_json


def test_seed_determines_the_trained_weights():
    seed_1_model, repeated_model, seed_2_model = (
        to_json(tt.train_linear(TINY_SENTENCES, seed=seed, epochs=1)) for seed in (1, 1, 2)
    )
    assert seed_1_model == repeated_model != seed_2_model


@pytest.mark.parametrize("kind", ["crf", "perceptron", "hinge", "memm"])
def test_labels_determined_only_by_transitions_are_learned(kind):
    corpus = [[("x", "ABC"[i % 3]) for i in range(length)] for length in range(3, 12)] * 5
    model = tt.train_linear(corpus, kind, features=lambda words, i: {"bias": 1.0})
    assert model.tag(["x"] * 14) == list("ABC" * 5)[:14]


@pytest.mark.parametrize("extract_token_features", [None, lambda words, i: {words[i]: 1.0}])
def test_perceptron_learns_a_large_label_set(extract_token_features):
    corpus = [[(f"w{n}", f"L{n}") for n in range(start, start + 3)] for start in range(60)]
    model = tt.train_linear(corpus, "perceptron", features=extract_token_features)
    assert model.tag(["w40", "w41", "w42"]) == ["L40", "L41", "L42"]


def test_classifier_learns_word_features():
    texts = [
        ("a fine film", "good"),
        ("a dull film", "bad"),
        ("dull plot", "bad"),
        ("fine", "good"),
    ]
    model = tt.train_classifier([(text.split(), label) for text, label in texts])
    assert [model.classify([word, "play"]) for word in ("Fine", "Dull")] == ["good", "bad"]
    assert sum(model.compute_probabilities([]).values()) == approx(1)


@pytest.mark.parametrize(
    "options",
    [
        {"epochs": 0},
        {"epochs": 2.5},
        {"epochs": "3"},
        {"kind": TINY_SENTENCES},
        {"features": tt.WindowFeatures},
        {"edge_features": [extract_features]},
        {"rate": 0},
        {"rate": 1e308},
        {"l2": -1},
        {"tolerance": 0.01},
        {"kind": "perceptron", "tolerance": 0},
        {"piece_length": 0},
        {"features": lambda words, i: {("word", words[i]): 1.0}},
        {"features": lambda words, i: words[i]},
        {"features": lambda words, i: {"x": object()}},
        {"kind": "svm"},
        {"features": lambda words, i: {"x": float("nan")}},
        {"features": lambda words, i: {"x": 1e200}},
        {"init": tt.load("janet")},
        {"init": tt.as_linear(tt.load("janet"))},
    ],
)
def test_invalid_options_are_rejected(options):
    with pytest.raises(tt.InputError):
        tt.train_linear(TINY_SENTENCES, **options)


def test_loss_rejects_labels_that_the_model_lacks():
    with pytest.raises(tt.InputError, match="'X' is not one of"):
        tt.loss_and_gradient(
            tt.LinearModel(["A"], {}, extract_features), parse_corpus("a/X"), tt.log_loss
        )


@pytest.mark.parametrize(
    "features",
    [
        lambda words, i: {"word": words[i], "v": [0.5, len(words[i])], "absent": None},
        lambda words, i: {"word": [words[i]], "v[0]": 0.5, "v[1]": len(words[i])},
    ],
)
def test_other_notations_of_features_give_the_same_weights(features):
    def extract_numbers(words, i):
        return {f"word={words[i]}": 1, "v[0]": 0.5, "v[1]": len(words[i])}

    actual, expected = (
        tt.train_linear(TINY_SENTENCES, features=function, epochs=1)
        for function in (features, extract_numbers)
    )
    assert actual.weights == expected.weights
