"""Exercises, checked against enumeration and counts that are independent of the reference."""

from collections import Counter
from itertools import pairwise, product
from math import exp, prod
from pathlib import Path
from random import Random

import pytest

from tagtrellis_tui.commands.exercise import EXERCISE_KINDS, build_visualizer
from tagtrellis_tui.exercises.exercise import ExerciseSize
from tests.tui.teaching.test_page import decode_recording
from tests.tui.visualizer.app_driver import run_app

SIZE_OPTIONS = ["--count 200", "--count 5 --labels 4 --words 6", "--count 5 --labels 3 --words 2"]


def compute_joint_probabilities(model, words):
    """Return the joint probability under `model` of `words` and each path."""
    return {
        path: model["start"][path[0]]
        * prod(model["transition"][a][b] for a, b in pairwise(path))
        * prod(model["emission"][y][word] for y, word in zip(path, words, strict=True))
        for path in product(model["start"], repeat=len(words))
    }


@pytest.mark.parametrize("size_options", SIZE_OPTIONS)
def test_viterbi_answers_match_enumeration(run, size_options):
    for problem in run(f"exercise viterbi --json {size_options}").records:
        model, answer, greedy_path = problem["model"], problem["answer"], []
        path_probabilities = compute_joint_probabilities(model, problem["words"])
        best_path, second_path = sorted(
            path_probabilities, key=path_probabilities.get, reverse=True
        )[:2]
        assert (
            answer["path"] == list(best_path)
            and path_probabilities[best_path] > 1.099 * path_probabilities[second_path]
        )
        assert answer["probability"] == pytest.approx(path_probabilities[best_path])
        for word in problem["words"]:
            row = model["transition"][greedy_path[-1]] if greedy_path else model["start"]
            greedy_path.append(max((p * model["emission"][y][word], y) for y, p in row.items())[1])
        assert answer["greedy"] == greedy_path != answer["path"]
        for row in model["start"], *model["transition"].values(), *model["emission"].values():
            assert sum(row.values()) == pytest.approx(1) and all(
                p == round(p, 1) for p in row.values()
            )


@pytest.mark.parametrize("size_options", SIZE_OPTIONS)
def test_forward_answers_match_enumeration(run, size_options):
    for problem in run(f"exercise forward --json {size_options}").records:
        path_probabilities, answer, last_label_totals = (
            compute_joint_probabilities(problem["model"], problem["words"]),
            problem["answer"],
            Counter(),
        )
        for path, p in path_probabilities.items():
            last_label_totals[path[-1]] += p
        assert answer["probability"] == pytest.approx(sum(path_probabilities.values()))
        assert answer["table"][-1] == pytest.approx(dict(last_label_totals))
        assert (
            answer["last_label"]
            == max(last_label_totals, key=last_label_totals.get)
            != max(path_probabilities, key=path_probabilities.get)[-1]
        )


@pytest.mark.parametrize(
    "size_options", [*SIZE_OPTIONS, "--count 5 --labels 3 --words 2 --sentences 2"]
)
def test_counts_answers_match_relative_frequencies(run, size_options):
    for problem in run(f"exercise counts --json {size_options}").records:
        tokens = [token for sentence in problem["corpus"] for token in sentence]
        tag_counts = Counter(tag for _, tag in tokens)
        transition_counts = Counter(
            (a, b) for sentence in problem["corpus"] for (_, a), (_, b) in pairwise(sentence)
        )
        (a, b, p), (tag, word, q), (c, d, r) = (
            estimate.values() for estimate in problem["answer"].values()
        )
        assert 0 < p == pytest.approx(transition_counts[a, b] / tag_counts[a])
        assert q == pytest.approx(tokens.count([word, tag]) / tag_counts[tag])
        assert transition_counts[c, d] == 0 and r == pytest.approx(
            1 / (tag_counts[c] + len(tag_counts) + 1)
        )


@pytest.mark.parametrize("size_options", ["--count 200", "--count 5 --labels 4"])
def test_softmax_answers_match_direct_computation(run, size_options):
    for problem in run(f"exercise softmax --json {size_options}").records:
        [word], weights, answer = problem["words"], problem["model"]["weights"], problem["answer"]
        feature_values = {"bias": 1, "capitalised": word.istitle(), "length": len(word)}
        feature_values |= {f"suffix={suffix}": word.endswith(suffix) for suffix in ("s", "ing")}
        exponentials = {
            y: exp(sum(weights[f][y] * x for f, x in feature_values.items()))
            for y in weights["bias"]
        }
        expected = {y: value / sum(exponentials.values()) for y, value in exponentials.items()}
        assert answer["probabilities"] == pytest.approx(expected)
        assert expected.pop(answer["label"]) > 2 * max(expected.values())


@pytest.mark.parametrize("size_options", SIZE_OPTIONS)
def test_perceptron_answers_match_feature_count_differences(run, size_options):
    def count_features(words, path):
        transitions = [(f"previous={a}", b) for a, b in pairwise(path)]
        emissions = [(f"word={word}", y) for word, y in zip(words, path, strict=True)]
        return Counter([("position=1", path[0]), ("last", path[-1]), *transitions, *emissions])

    for problem in run(f"exercise perceptron --json {size_options}").records:
        words, weights, answer = problem["words"], problem["model"]["weights"], problem["answer"]
        scores = {
            path: sum(weights[f][y] * n for (f, y), n in count_features(words, path).items())
            for path in product(weights["last"], repeat=len(words))
        }
        best_path, second_path = sorted(scores, key=scores.get, reverse=True)[:2]
        assert (
            problem["gold"] != answer["path"] == list(best_path)
            and scores[best_path] > scores[second_path]
        )
        gold_counts, predicted_counts = (
            count_features(words, problem["gold"]),
            count_features(words, best_path),
        )
        assert answer["model"]["weights"] == {
            f: {y: w + gold_counts[f, y] - predicted_counts[f, y] for y, w in row.items()}
            for f, row in weights.items()
        }


@pytest.mark.parametrize("kind", EXERCISE_KINDS)
def test_a_seed_gives_the_same_problem_and_solution_in_every_format(run, kind):
    question, solution = (
        run(f"exercise {kind} --seed 7 {option}").out for option in ("", "--solution")
    )
    assert question == run(f"exercise {kind} --seed 7").out != run(f"exercise {kind} --seed 8").out
    assert "Solution" not in question and "Solution" in solution
    for extension in "md", "tex", "svg", "html":
        for option in "", "--solution":
            assert run(f"exercise {kind} --seed 7 --export a.{extension} {option}").status == 0
            assert ("Solution" in Path(f"a.{extension}").read_text("utf-8")) == bool(option)
    [view], pool = decode_recording(Path("a.html").read_text("utf-8"))
    for step in map(pool.__getitem__, view["units"][view["default_units"]]["steps"]):
        explanation = "".join(text for text, _ in pool[step["explanation"][0]])
        assert " ".join(f"{step['heading']}: {explanation}".split()) in " ".join(solution.split())


def test_sizes_that_a_kind_lacks_or_that_are_too_large_are_refused(run):
    assert run("exercise softmax --words 3").has_error("no --words")
    assert run("exercise viterbi --words 50").has_error("--words")
    assert run("exercise counts --labels 4 --words 2 --sentences 2").has_error(
        "must exceed --labels (4), got 2 × 2"
    )
    assert run("exercise viterbi --quiz").has_error("terminal")


def to_key_names(number):
    return [{"-": "minus", ".": "full_stop"}.get(number[0], number[0]), *number[1:]]


def build_quiz_app(kind):
    return build_visualizer(EXERCISE_KINDS[kind][1](Random(f"{kind} 1"), ExerciseSize()))


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        ("0.0144", "Correct: 0.0144."),  # 0.08 × 0.6 × 0.3
        ("0.048", "with the emission left out"),
        ("0.0162", "with a sum instead of the maximum"),  # + 0.06 × 0.1 × 0.3
        ("0.0216", "with the transition table transposed"),  # 0.08 × 0.9 × 0.3
        ("0.5", "Incorrect: you answered 0.5. Score:"),
    ],
)
def test_the_quiz_diagnoses_a_known_mistake(response, expected):
    with run_app(build_quiz_app("viterbi")) as driver:
        assert "start 0.6 0.4" in driver.text
        assert "Correct: 0.06" in driver.press_keys(*"0.06", "enter")
        assert (
            "Correct: VERB" in driver.press_keys("right", "right", "1")
            and "0.0144" not in driver.text
        )
        assert (
            "What is V for NOUN at “watch”?" in driver.press_keys("right")
            and "0.0144" not in driver.text
        )
        assert expected in driver.press_keys(*response, "enter")


@pytest.mark.parametrize("kind", EXERCISE_KINDS)
def test_every_question_of_a_quiz_can_be_answered(kind):
    with run_app(build_quiz_app(kind)) as driver:
        session, question_count = driver.session, 0
        while question := session.question:
            if question.choices:
                driver.press_keys(str(question.choices.index(question.answers[0]) + 1))
            else:
                driver.press_batch(
                    *to_key_names(f"{question.answers[0]:.3g}".replace("0.", ".", 1)), "enter"
                )
            question_count += 1
            driver.press_keys("enter")
        assert (
            question_count > 1
            and f"{question_count} correct of {question_count}, with 0 not answered" in driver.text
        )


def test_an_emission_question_marks_no_transition_and_smoothing_is_named():
    quiz = EXERCISE_KINDS["counts"][1](Random(1), ExerciseSize()).quiz
    _, emission_frame, smoothing_frame = (question.solution_frame for question in quiz.questions)
    assert emission_frame.grid.cursor.row is None
    assert smoothing_frame.explanation[0][0].text == "Without smoothing, "


def test_a_probability_entered_as_a_softmax_score_is_diagnosed():
    exercise = EXERCISE_KINDS["softmax"][1](Random(1), ExerciseSize())
    graded_answer = exercise.quiz.questions[0].grade_answer(
        exercise.data["answer"]["probabilities"]["NOUN"]
    )
    assert graded_answer.mistake == "for the probability, after the softmax"
