"""Tests of each view's key binding and displayed values."""

import re
from itertools import product
from math import exp

import pytest

import tagtrellis
from tagtrellis import START, After
from tagtrellis_tui.walkthrough.feature_descriptions import describe_feature
from tests.tui.visualizer.app_driver import open_walk

JANET_WORDS = ["Janet", "will", "back", "the", "bill"]
LARGE_SCREEN_SIZE = (160, 70)


def enumerate_janet_paths():
    """Return the probability of each path of JANET_WORDS under "janet", in descending order."""
    trellis = tagtrellis.load("janet").trellis(JANET_WORDS)
    path_probabilities = {
        path: exp(tagtrellis.path_score(trellis, path)) for path in product(*trellis.emission)
    }
    return dict(sorted(path_probabilities.items(), key=lambda item: -item[1]))


def test_one_key_from_the_end_shows_why_greedy_takes_rb():
    with open_walk() as driver:
        text = driver.press_keys("end", "g")
        assert "greedy NNP MD RB DT NN Viterbi NNP MD VB DT NN" in text
        assert "Greedy takes RB for “back”; Viterbi takes VB" in text
        assert "RB leads VB, 5.33e-11 to 1.61e-11" in text and "✗1.61e-11" in text
        assert "p(DT | VB) 0.2231 p(DT | RB) 0.0479 ×4.66" in text
        assert "total 2.014e-15 1.432e-15 ×1.41" in text


def test_a_beam_marks_pruned_cells_and_where_the_best_path_is_pruned():
    with open_walk() as driver:
        text = driver.press_keys("end", "b")
        assert "Viterbi finds no better path" in text
        assert "✗5.11e-15" in text and "✗1.61e-11" not in text
        text = driver.press_keys("less_than_sign", "home", *["right_square_bracket"] * 5)
        assert "The best path is pruned here: it needs VB" in text
        assert "MD 3.004e-08" not in driver.press_keys("right") and "✗ pruned" in driver.text


def test_forward_backward_shows_z_beta_and_the_marginals():
    path_probabilities = enumerate_janet_paths()
    total = sum(path_probabilities.values())
    verb_probability = sum(p for path, p in path_probabilities.items() if path[2] == "VB") / total
    with open_walk() as driver:
        text = driver.press_keys("f", "home", *["right_square_bracket"] * 6)
        assert f"Z = {total:.4e}" in text
        # β(the, NNP) = p(VB | NNP)·p(bill | VB) + p(NN | NNP)·p(bill | NN)
        beta = 0.0009 * 0.000028 + 0.0584 * 0.002337
        assert f"β = {beta:.4g}" in driver.press_keys("right_square_bracket", "right")
        text = driver.press_keys("end")
        assert (
            f"VB 0 0.00 {verb_probability:.2f} 0" in text
            and f"“back”: VB {verb_probability:.1%}" in text
        )


def test_the_k_best_paths_are_listed_in_order():
    path_probabilities = enumerate_janet_paths()
    with open_walk() as driver:
        driver.press_keys("n")
        for rank, (path, p) in enumerate(list(path_probabilities.items())[:4], 1):
            assert f"#{rank} {' '.join(path)}" in driver.text
            assert f"Path {rank} scores {p:.3e}" in driver.text
            driver.press_keys("right")


def test_the_code_pane_follows_the_step():
    with open_walk(size=(120, 40)) as driver:
        assert "▶ back[state] = previous" in driver.press_keys("home", "right", "s")
        assert "tagtrellis/inference/viterbi.py" in driver.text
        assert "▶ state = back[state]" in driver.press_keys("end", "left")
        assert "inference/forward_backward.py" in driver.press_keys("end", "f")


def test_a_pin_shows_a_model_error_and_gold_labels_a_search_error():
    with open_walk() as driver:
        driver.press_keys("end")
        driver.click_text("5.33e-11")
        text = driver.press_keys("p")
        assert "A model error" in text and "pinned NNP MD RB* DT NN" in text
        assert "prefers its own path by ×1.41" in text
        assert "back p(VB | MD) 0.7968 p(RB | MD) 0.1698 ×4.69" in text
        driver.press_keys("g", "o")
        text = driver.submit_text("NNP MD VB DT NN")
        assert "A search error" in text and "better by ×1.41, but greedy pruned it" in text
        driver.press_keys("o")
        assert "p(Janet | DT) = 0" in driver.submit_text("DT _ _ _ _")
        driver.press_keys("o")
        assert "expected 5 gold labels, one for each word, got 2" in driver.submit_text("A B")


def test_compare_marks_disagreement_and_confidence(models):
    crf = tagtrellis.load(models["crf"])
    label = crf.tag(JANET_WORDS)[0]
    probability = tagtrellis.forward_backward(crf.trellis(JANET_WORDS)).marginals[0][label]
    with open_walk(
        "--against", models["crf"], "--view", "viterbi", size=LARGE_SCREEN_SIZE
    ) as driver:
        text = driver.press_keys("end", "c")
        assert "janet NNP 100 MD 100 VB 58" in text and "greedy NNP 100 MD 100 ≠RB 42" in text
        assert f" {label} {probability * 100:.0f} " in text and "disagree on 1 of 5 words" in text
        text = driver.press_keys("right", "right", "right")
        assert "janet VB VB 58.4%, RB 41.6%" in text and "greedy RB extends the best cell" in text


def test_keys_move_between_the_mistagged_sentences_of_a_corpus(tmp_path):
    correct_sentence, mistagged_sentence = (
        "Janet/NNP will/MD back/VB the/DT bill/NN",
        "the/DT bill/VB",
    )
    (corpus_path := tmp_path / "gold.txt").write_text(
        "\n".join([correct_sentence, mistagged_sentence, correct_sentence, "will/NN"])
    )
    with open_walk("--corpus", corpus_path, "-m", "janet") as driver:
        assert "Sentence 2 of 4" in driver.text and "Viterbi DT NN gold DT VB" in driver.text
        assert "Sentence 4 of 4" in driver.press_keys("full_stop")
        assert "no later error" in driver.press_keys("full_stop")
        assert "Sentence 2 of 4" in driver.press_keys("comma")


def test_the_quiz_hides_the_answer_then_gives_the_arithmetic_and_a_score():
    with open_walk() as driver:
        text = driver.press_keys("home", "z")
        assert "Where will VB at “back” point back to?" in text and "1.61e-11" not in text
        assert "Correct: MD. Score: 1 correct of 1" in driver.press_keys("3")
        assert "What is V for VB" in driver.press_keys("right") and "1.61e-11" not in driver.text
        text = driver.press_keys(*"1.6e-11", "enter")
        assert "2 correct of 2" in text and "0.7968 0.000672 1.609e-11" in text
        driver.press_keys("right")
        assert (
            "Incorrect: you answered NN. That is what you get with the transition table transposed"
            in driver.click_text("1.03e-10")
        )
        assert "2 correct of 3" in driver.press_keys("1")  # a second guess does not count
        assert "2 correct of 3, with 17 not answered" in driver.press_keys("end")


def test_counts_accumulate_and_are_normalized():
    with open_walk(size=LARGE_SCREEN_SIZE) as driver:
        text = driver.press_keys("t", "enter", "home", "right")
        assert "count(DET, NOUN) = 1, so p(NOUN | DET) = 1/1 = 1" in text
        text = driver.press_keys("right_square_bracket", *["right"] * 5)
        assert "count(DET, ADJ) = 1, so p(ADJ | DET) = 1/2 = 0.5" in text
        assert "p(stop | PUNCT) = 12/12 = 1" in driver.press_keys("end")


@pytest.mark.parametrize(
    ("view", "loss", "changes"),
    [
        (
            "perceptron",
            "0.000",
            [
                "predicted DET DET",
                "word is owl NOUN 1 0.00 +1.00 0.00 1.00",
                "word is owl DET 0 1.00 -1.00 0.00 -1.00",
            ],
        ),
        (
            "hinge",
            "6.000",
            [
                "predicted NOUN DET",
                "word is the DET 1 0.00 +1.00 0.00 1.00",
                "word is the NOUN 0 1.00 -1.00 0.00 -1.00",
            ],
        ),
        ("crf", "13.816", ["word is owl NOUN 1 0.10 +0.90 0.00 0.90"]),  # 6·ln 10, and 1 - 1/10
    ],
)
def test_the_first_update_shows_its_loss_and_weight_changes(view, loss, changes):
    with open_walk("--view", view, size=LARGE_SCREEN_SIZE) as driver:
        assert f"Loss {loss}" in driver.text and "gold DET NOUN VERB ADP NOUN PUNCT" in driver.text
        assert [change for change in changes if change not in driver.text] == []
        totals = re.search(r"so far: ([\d.]+) → .* → ([\d.]+) ", driver.press_keys("end"))
        assert view == "perceptron" or float(totals[2]) < float(totals[1])


def test_baum_welch_increases_the_likelihood_of_eisners_example():
    with open_walk("--view", "baum-welch", "--units", "probability") as driver:
        assert "9.1276e-19" in driver.press_keys("home")
        likelihoods = [
            float(re.search(r"words is (\S+)", driver.press_keys("right"))[1]) for _ in range(4)
        ]
        assert "p(C | C) 12.86 14.68 0.8757 0.8" in driver.press_keys(
            "home", "right"
        )  # as Eisner's
        assert (
            likelihoods == sorted(set(likelihoods))
            and likelihoods[0] > 9.2e-19
            and "█" in driver.text
        )


def inspect_second_word(path):
    """Return the model at `path`, its first two predicted labels, and the screen text at word 2."""
    model = tagtrellis.load(path)
    with open_walk("-m", path, size=LARGE_SCREEN_SIZE) as driver:
        return model, model.tag(JANET_WORDS)[:2], driver.press_keys("end", "shift+right")


def test_a_trigram_cell_names_both_previous_labels(models):
    model, (first_label, second_label), text = inspect_second_word(models["trigram"])
    expected = model.compute_next_tag_scores(START, first_label)[second_label]
    assert f"ln p({second_label} | start, {first_label}) = {expected:.3f}" in text


def test_an_memm_cell_shows_exponentials_and_z(models):
    model, (first_label, second_label), text = inspect_second_word(models["memm"])
    active_features = [*model.features(JANET_WORDS, 1), After(first_label)]
    weights = {y: exp(sum(model.row(name)[y] for name in active_features)) for y in model.labels}
    z = sum(weights.values())
    assert f"/ Z = {weights[second_label]:.4g} / {z:.4g} = {weights[second_label] / z:.4g}" in text


def test_a_linear_cell_lists_its_weights_largest_first(models):
    model, (first_label, second_label), text = inspect_second_word(models["crf"])
    weights = {
        describe_feature(model, name): model.row(name)[second_label]
        for name in [*model.features(JANET_WORDS, 1), After(first_label)]
    }
    offsets = {name: text.index(f" {name} {w:+.3f}") for name, w in weights.items() if w}
    magnitudes = [abs(weights[name]) for name in sorted(offsets, key=offsets.get)]
    assert len(magnitudes) > 5 and magnitudes == sorted(magnitudes, reverse=True)


def test_entities_are_shown_as_spans(models):
    with open_walk("Ann Lee saw New York", "-m", models["ner"]) as driver:
        assert "[PER Ann Lee] saw [LOC New York]" in driver.press_keys("end")
        header = driver.app.controller.dashboard.grid_pane.render_line(0)
        underlined_words = [segment.text.split() for segment in header if segment.style.underline]
        assert underlined_words == [["Ann", "Lee"], ["New", "York"]]


def test_export_from_the_app_never_overwrites(tmp_path):
    with open_walk() as driver:
        driver.press_keys("e", "enter")
        assert "Wrote" in driver.submit_text(str(tmp_path / "a.md"))
        driver.press_keys("e", "down", "enter")
        assert "already exists" in driver.submit_text(str(tmp_path / "a.md"))
    assert "2.0136e-15" in (tmp_path / "a.md").read_text("utf-8")
