"""Exercises on an MEMM's softmax and on one update of the perceptron."""

from collections.abc import Iterator
from dataclasses import replace
from math import exp
from random import Random

from tagtrellis import MEMM, START, STOP, After, LinearModel, k_best, path_score
from tagtrellis.features.functions import Feature, FeatureVector
from tagtrellis.features.templates import TemplateFeatures
from tagtrellis.inference.log_space import softmax
from tagtrellis.learning.optimizers import SGD
from tagtrellis.learning.perceptron import perceptron_update
from tagtrellis.models.linear import compute_weighted_sum
from tagtrellis.models.memm import compute_label_scores
from tagtrellis.storage.handwritten_linear import to_handwritten_linear
from tagtrellis.transitions import Scores
from tagtrellis_tui.drawing.blocks import Block, Row, Table
from tagtrellis_tui.drawing.grid import CellPosition
from tagtrellis_tui.drawing.styled_text import Style, build_line
from tagtrellis_tui.exercises.exercise import (
    LABELS,
    VOCABULARIES,
    Exercise,
    ExerciseSize,
    WorkedSolution,
    list_frames,
    tabulate_model,
)
from tagtrellis_tui.export.document import tabulate_grid
from tagtrellis_tui.walkthrough.feature_descriptions import describe_feature
from tagtrellis_tui.walkthrough.presenters.linear import LinearPresenter, MEMMPresenter
from tagtrellis_tui.walkthrough.questions import ListQuiz, Question
from tagtrellis_tui.walkthrough.score_table import rank_states
from tagtrellis_tui.walkthrough.source import CodeReference
from tagtrellis_tui.walkthrough.steps import FILLING, RESULT, DisplayOptions, Frame
from tagtrellis_tui.walkthrough.views.decoding import TERMINATION, DecodingView
from tagtrellis_tui.walkthrough.weight_update import TRAINING_ALGORITHMS, Update, build_update_frame

SOFTMAX_FEATURES = ("bias", "suffix=ing", "suffix=s", "capitalised", "length")
SOFTMAX_WORDS = ("Flying", "rising", "Books", "saws", "moving", "Bats", "Baking", "leaves")


def generate_softmax_exercise(rng: Random, size: ExerciseSize) -> Exercise:
    """Return an MEMM exercise with `size.label_count` labels, in which a real-valued feature
    determines the best label.
    """
    presenter = next(_iter_memms(rng, size))
    model, [word], decoding_view = presenter.model, presenter.words, DecodingView(presenter)

    scores = compute_label_scores(presenter.unnormalized_trellis, 0, START)
    probabilities, best_label, active_features = (
        softmax(scores),
        presenter.best_labels[0],
        presenter.get_active_features(0, START),
    )
    frames = []
    (result_frame,) = list_frames(decoding_view, RESULT)
    for label, frame in zip(model.labels, list_frames(decoding_view, FILLING), strict=True):
        lines, (features, normalizer_table) = presenter.explain_score(
            0, START, label, presenter.units
        )
        rows = [
            row._replace(style=Style.PATH if row.cells[0] == best_label else Style.PLAIN)
            for row in normalizer_table.rows[:-1]
        ]
        blocks: list[Block] = [
            lines[0],
            features,
            normalizer_table._replace(rows=[*rows, normalizer_table.rows[-1]]),
        ]
        grid = replace(result_frame.grid, cursor=CellPosition(0, label), has_pointers=False)
        frames.append(
            frame._replace(
                title="Softmax · probability",
                grid=grid,
                explanation=blocks,
                code=CodeReference.SOFTMAX,
            )
        )
    incorrect_features: dict[str, FeatureVector] = {
        "with the length counted as 1": active_features | {"length": 1},
        "with every feature treated as active": {
            **dict.fromkeys(SOFTMAX_FEATURES, 1.0),
            **active_features,
        },
    }

    def compute_scores(values: FeatureVector) -> Scores:
        return compute_weighted_sum(model.weights, model.labels, values)

    questions = []
    for label, solution_frame in zip(model.labels, frames, strict=True):
        mistakes = {
            text: compute_scores(values)[label] for text, values in incorrect_features.items()
        }
        mistakes["for the probability, after the softmax"] = probabilities[label]
        solution_frame = solution_frame._replace(
            title="Softmax · score", explanation=solution_frame.explanation[1:2]
        )
        prompt = f"What is the score of {label} for “{word}”, before the softmax?"
        questions.append(
            Question(prompt, solution_frame, [scores[label]], mistakes, (), (), False, True)
        )
    mistakes = {"for the score, before the softmax": scores[best_label]}
    mistakes["without dividing by Z"] = exp(scores[best_label])
    solution_frame = frames[model.labels.index(best_label)]
    questions.append(
        Question(
            f"What is p({best_label})?",
            solution_frame,
            [probabilities[best_label]],
            mistakes,
            hides_grid=True,
        )
    )
    introduction = (
        "An MEMM has these weights. The length is the number of letters; other features are 0 or 1."
    )
    task_text = f"Give each label's score for the word “{word}”, and then its probability."
    score_summary = ", ".join(
        f"{y} scores {scores[y]:g} and has p = {probabilities[y]:.3f}" for y in scores
    )
    return Exercise(
        [introduction, *tabulate_model(presenter), task_text],
        f"{score_summary}. If the length were counted as 1, "
        f"{best_label} would not have the highest score.",
        WorkedSolution(decoding_view, frames),
        ListQuiz(decoding_view, questions),
        {"model": to_handwritten_linear(model), "words": [word]}
        | {"answer": {"label": best_label, "scores": scores, "probabilities": probabilities}},
    )


def generate_perceptron_exercise(rng: Random, size: ExerciseSize) -> Exercise:
    """Return an exercise of `size` on one perceptron update, with one tagging error."""
    presenter, gold_labels = next(_iter_perceptrons(rng, size))
    model, decoding_view = presenter.model, DecodingView(presenter)

    optimizer = SGD(model.labels, 1.0, model.weights)
    loss = perceptron_update(presenter.features, gold_labels, optimizer)
    updated_model = replace(model, weights=optimizer.weights)
    update = Update(presenter.words, gold_labels, loss, updated_model.weights)
    solution_frame = build_update_frame(
        TRAINING_ALGORITHMS["perceptron"], presenter, update, DisplayOptions(presenter.units)
    )
    changes = [
        (feature, y, old_weight, updated_model.row(feature)[y])
        for feature in model.weights
        for y, old_weight in model.row(feature).items()
        if old_weight != updated_model.row(feature)[y]
    ]
    frames = list_frames(decoding_view, FILLING, TERMINATION, RESULT)
    questions = [_build_path_question(presenter, gold_labels, frames[-1])]
    questions += [
        _build_weight_question(presenter, gold_labels, solution_frame, change) for change in changes
    ]
    sentence, gold_text = " ".join(presenter.words), " ".join(gold_labels)
    introduction = f"A perceptron has these weights. “{sentence}” has the gold labels {gold_text}."
    task_text = (
        "Find Viterbi's path, and update once with a rate of 1. Which weights change, to what?"
    )
    change_summary = "; ".join(
        f"“{describe_feature(model, feature)}” for {y}, {old_weight:g} → {new_weight:g}"
        for feature, y, old_weight, new_weight in changes
    )
    return Exercise(
        [
            introduction,
            *tabulate_model(presenter),
            task_text,
            *tabulate_grid(frames[-1].title, frames[-1].grid, is_blank=True),
        ],
        f"Viterbi finds {' '.join(presenter.best_labels)}. "
        "Each weight gains its count on the gold path "
        "(observed), minus that on Viterbi's (expected). Where the two paths agree these "
        f"cancel, so only these weights change: {change_summary}.",
        WorkedSolution(decoding_view, [*frames, solution_frame]),
        ListQuiz(decoding_view, questions),
        {"model": to_handwritten_linear(model), "words": presenter.words, "gold": gold_labels}
        | {
            "answer": {"path": presenter.best_labels, "model": to_handwritten_linear(updated_model)}
        },
    )


def _build_path_question(
    presenter: LinearPresenter, gold_labels: list[str], solution_frame: Frame
) -> Question:
    """Return a multiple-choice question on the Viterbi path of `presenter`. The choices are
    `gold_labels` and the 3 best paths.
    """
    paths = sorted(
        {
            tuple(gold_labels),
            *(tuple(ranked_path.labels) for ranked_path in k_best(presenter.trellis, 3)),
        }
    )
    rows = [Row([str(n), " ".join(path)]) for n, path in enumerate(paths, 1)]
    table = Table(["key", "path"], rows, "<<")
    prompt = "Which path does Viterbi find?"
    return Question(
        prompt, solution_frame, [tuple(presenter.best_labels)], {}, [table], paths, hides_grid=True
    )


def _build_weight_question(
    presenter: LinearPresenter,
    gold_labels: list[str],
    solution_frame: Frame,
    change: tuple[Feature, str, float, float],
) -> Question:
    """Return a question on the new weight in `change`. Its solution is that weight's row of
    `solution_frame`.
    """
    (feature, label, old_weight, new_weight), model, table = (
        change,
        presenter.model,
        solution_frame.explanation[-1],
    )
    assert isinstance(table, Table)
    name = describe_feature(model, feature)
    rows = [row for row in table.rows if list(row.cells[:2]) == [name, label]]
    return Question(
        f"What does the weight of “{name}” for {label} become?",
        solution_frame._replace(explanation=[table._replace(rows=rows)]),
        [new_weight],
        {
            "with expected − observed": 2 * old_weight - new_weight,
            "for the change alone": new_weight - old_weight,
        },
        [
            build_line(
                f"The gold path is {' '.join(gold_labels)}, "
                f"and Viterbi finds {' '.join(presenter.best_labels)}."
            )
        ],
        is_probability=False,
        hides_grid=True,
    )


def _iter_memms(rng: Random, size: ExerciseSize) -> Iterator[MEMMPresenter]:
    """Yield presenters of one-word MEMMs with `size.label_count` labels. The best score exceeds the
    second by 1 to 2, and the best label changes if the length feature is set to 1.
    """
    labels, word = LABELS[: size.label_count], rng.choice(SOFTMAX_WORDS)
    while True:
        weights: dict[Feature, list[float]] = {
            name: [
                rng.choice((-0.5, 0, 0.5, 1) if name == "length" else range(-3, 4)) for _ in labels
            ]
            for name in SOFTMAX_FEATURES
        }
        presenter = MEMMPresenter(
            "exercise", MEMM(labels, weights, TemplateFeatures(SOFTMAX_FEATURES)), [word]
        )
        scores = compute_label_scores(presenter.unnormalized_trellis, 0, START)
        binary_scores = compute_weighted_sum(
            weights, labels, presenter.get_active_features(0, START) | {"length": 1}
        )
        best_label, second_label, *_ = rank_states(scores)
        is_small = all(abs(score) <= 4 for score in scores.values())
        if (
            is_small
            and 1 <= scores[best_label] - scores[second_label] <= 2
            and binary_scores[best_label] < max(binary_scores.values())
        ):
            yield presenter


def _iter_perceptrons(
    rng: Random, size: ExerciseSize
) -> Iterator[tuple[LinearPresenter, list[str]]]:
    """Yield perceptron presenters of `size`, each with gold labels that differ from the unique
    Viterbi path at one word.
    """
    labels, vocabulary = LABELS[: size.label_count], rng.choice(VOCABULARIES)
    while True:
        words = rng.choices(vocabulary, k=size.word_count)
        names = tuple(f"word={word}" for word in dict.fromkeys(words))
        features: list[Feature] = [*names, After(START), *map(After, labels), STOP]
        weights = {feature: [rng.randint(-2, 2) for _ in labels] for feature in features}
        model = LinearModel(labels, weights, TemplateFeatures(names), kind="perceptron")
        presenter = LinearPresenter("exercise", model, words)
        best_path, second_path = k_best(presenter.trellis, 2)
        gold_labels = list(best_path.labels)
        gold_labels[rng.randrange(size.word_count)] = rng.choice(labels)
        if len(names) > 1 and best_path.score > max(
            second_path.score, path_score(presenter.trellis, gold_labels)
        ):
            yield presenter, gold_labels
