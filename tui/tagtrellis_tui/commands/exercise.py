"""`tagtrellis exercise`: a new problem for each seed, as a question, a solution or a quiz."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from tagtrellis import InputError
from tagtrellis_tui.commands import options, output
from tagtrellis_tui.commands.output_path import FileKind, validate_output
from tagtrellis_tui.exercises.counts import generate_counts_exercise
from tagtrellis_tui.exercises.decoding import generate_forward_exercise, generate_viterbi_exercise
from tagtrellis_tui.exercises.exercise import (
    LABELS,
    Exercise,
    ExerciseSize,
    build_exercise_document,
)
from tagtrellis_tui.exercises.linear import generate_perceptron_exercise, generate_softmax_exercise
from tagtrellis_tui.export import text
from tagtrellis_tui.file_export import write_document, write_quiz_page
from tagtrellis_tui.python_api import has_terminal
from tagtrellis_tui.walkthrough.model_cache import JANET_MODEL, ModelCache
from tagtrellis_tui.walkthrough.request import Request
lazy from tagtrellis_tui.visualizer.app import Visualizer

# Maps each kind to its title, its generator and the size options that it accepts.
EXERCISE_KINDS = {
    "viterbi": ("Viterbi", generate_viterbi_exercise, "words labels"),
    "forward": ("The forward algorithm", generate_forward_exercise, "words labels"),
    "counts": ("Estimating an HMM", generate_counts_exercise, "words labels sentences"),
    "softmax": ("An MEMM's softmax", generate_softmax_exercise, "labels"),
    "perceptron": ("A perceptron's update", generate_perceptron_exercise, "words labels"),
}
MAX_EXERCISE_SIZE = ExerciseSize(
    word_count=6, label_count=len(LABELS), sentence_count=8
)  # small enough to solve by hand
SIZE_FIELD_BY_OPTION = {
    "words": "word_count",
    "labels": "label_count",
    "sentences": "sentence_count",
}
MAX_PROBLEM_COUNT = 200


def add_arguments(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument(
        "kind", choices=EXERCISE_KINDS, metavar="KIND", help=f"one of {', '.join(EXERCISE_KINDS)}"
    )
    options.add_seed(parser)
    for name, default, maximum in zip(
        SIZE_FIELD_BY_OPTION, ExerciseSize(), MAX_EXERCISE_SIZE, strict=True
    ):
        help_text = f"the number of {name}, from 2 to {maximum} (default: {default})"
        add_argument(
            f"--{name}", type=int, choices=range(2, maximum + 1), metavar="N", help=help_text
        )
    add_argument(
        "--count",
        type=options.parse_count,
        default=1,
        metavar="N",
        help="the number of problems, with consecutive seeds",
    )
    add_argument("--solution", action="store_true", help="add the answer and the worked solution")
    add_argument(
        "--quiz",
        action="store_true",
        help="answer it in the visualizer, or with --export in a browser",
    )
    add_argument = parser.add_mutually_exclusive_group().add_argument
    add_argument("--export", metavar="FILE", help="write it as .md, .tex, .svg or .html")
    add_argument(
        "--json", action="store_true", help="print the problem and its answer as a JSON object"
    )


def run(args: Namespace) -> int:
    title, generate_exercise, size_options = EXERCISE_KINDS[args.kind]
    size_arguments = {
        name: value for name in SIZE_FIELD_BY_OPTION if (value := getattr(args, name)) is not None
    }
    for name in size_arguments.keys() - size_options.split():
        raise InputError(f"a {args.kind} exercise has no --{name}")
    if args.quiz and (args.json or (args.solution and args.export)):
        raise InputError("--quiz cannot be combined with --json, or with an exported --solution")
    if args.quiz and args.count > 1 and args.export is None:
        raise InputError(f"--count must be 1 with --quiz, got {args.count}")
    if args.count > MAX_PROBLEM_COUNT:
        raise InputError(f"--count must be at most {MAX_PROBLEM_COUNT}, got {args.count}")
    validate_output(args.export, [], FileKind.EXPORT)
    seeds = range(args.seed, args.seed + args.count)
    size = ExerciseSize(
        **{SIZE_FIELD_BY_OPTION[name]: value for name, value in size_arguments.items()}
    )
    exercises = [generate_exercise(Random(f"{args.kind} {seed}"), size) for seed in seeds]
    if args.quiz and args.export is not None:
        _export_quizzes(args.export, f"{title} · seed {args.seed}", exercises)
        return 0
    if args.quiz:
        return _run_quiz(exercises[0])
    if args.json:
        for seed, exercise in zip(seeds, exercises, strict=True):
            print(
                output.format_json_line({"kind": args.kind, "seed": seed} | exercise.data), end=""
            )
        return 0
    document = build_exercise_document(f"{title} · seed {args.seed}", exercises, args.solution)
    if args.export is None:
        print(text.render_document(document), end="")
    else:
        views = {f"Problem {n}": exercise.solution for n, exercise in enumerate(exercises, 1)}
        write_document(args.export, document, views if args.solution else {})
    return 0


def _export_quizzes(path: str, title: str, exercises: Sequence[Exercise]) -> None:
    names = [f"Problem {n}" for n in range(1, len(exercises) + 1)]
    quizzes = {name: exercise.quiz for name, exercise in zip(names, exercises, strict=True)}
    introductions = {
        name: exercise.question[:1] if exercise.quiz.presenter else []
        for name, exercise in zip(names, exercises, strict=True)
    }
    write_quiz_page(path, title, quizzes, introductions)


def _run_quiz(exercise: Exercise) -> int:
    if not has_terminal():
        raise InputError("--quiz needs a terminal")
    return build_visualizer(exercise).run_until_exit()


def build_visualizer(exercise: Exercise) -> Visualizer:
    model_cache, presenter = ModelCache(), exercise.quiz.presenter
    request = Request(model_cache.load_example(JANET_MODEL), view="quiz", quiz=exercise.quiz)
    if presenter is not None:
        request = replace(
            request, words=presenter.words, model=model_cache.register_model(presenter.model)
        )
    return Visualizer(lambda: request, model_cache)
