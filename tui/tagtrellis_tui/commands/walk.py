"""`tagtrellis walk`: open the visualizer, or print or export the same walkthrough."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

lazy from textual.theme import BUILTIN_THEMES

from tagtrellis import InputError, pinned
from tagtrellis.corpus.reader import open_corpus
from tagtrellis.files import is_regular_file
from tagtrellis.inference.gibbs import GibbsSchedule
from tagtrellis.learning.sentences import Sentence
from tagtrellis.tokens import get_word
from tagtrellis_tui.commands import options, output, reading, user_features
from tagtrellis_tui.commands.decoder_options import add_setting
from tagtrellis_tui.commands.output_path import FileKind, validate_output
from tagtrellis_tui.file_export import export_walkthrough
from tagtrellis_tui.python_api import has_terminal
from tagtrellis_tui.walkthrough.model_cache import (
    CLASSROOM_MODEL,
    ENGLISH_MODEL,
    JANET_MODEL,
    ModelCache,
)
from tagtrellis_tui.walkthrough.plain_text import PIPE_WIDTH, iter_plain_text
from tagtrellis_tui.walkthrough.request import (
    RANDOM_START,
    SEARCH_VIEWS,
    TRAINING_VIEWS,
    VIEWS,
    Request,
    build_walkthrough,
    describe_request,
    find_next_error,
    load_request_presenter,
)
from tagtrellis_tui.walkthrough.steps import DisplayOptions
from tagtrellis_tui.walkthrough.units import Units
from tagtrellis_tui.walkthrough.weight_update import TRAINING_ALGORITHMS
lazy from tagtrellis_tui.visualizer.app import Visualizer

VIEW_CHOICES = (*VIEWS, "model")
MAX_PATH_COUNT = MAX_SWEEP_COUNT = 1_000
GIBBS_DEFAULTS: dict[str, Any] = {"samples": Request.sweep_count, **RANDOM_START._asdict()}


def add_arguments(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument(
        "sentence",
        nargs="*",
        metavar="SENTENCE",
        help="default: the model's example; - reads standard input",
    )
    add_argument(
        "--model",
        "-m",
        help=f"{options.MODEL_HELP} (default: {JANET_MODEL}, or else {CLASSROOM_MODEL})",
    )
    add_argument(
        "--view", choices=VIEW_CHOICES, metavar="VIEW", help=f"one of {', '.join(VIEW_CHOICES)}"
    )
    add_argument("--pointers", action="store_true", help="show every backpointer")
    user_features.add_option(parser)
    add_argument(
        "--decoder", choices=SEARCH_VIEWS, default="viterbi", help="the decoder to show or analyse"
    )
    add_argument(
        "--width",
        type=options.parse_count,
        default=Request.width,
        metavar="K",
        help="the beam width (default: %(default)s)",
    )
    add_argument(
        "--k",
        type=options.parse_count,
        default=Request.k,
        help="the number of best paths (default: %(default)s)",
    )
    add_argument(
        "--units", choices=[units.value for units in Units], help="default: depends on the model"
    )
    add_argument("--theme", help="dark (the default in a terminal), light, or one of Textual's")
    options.add_token_options(parser)
    _add_question_options(parser)
    gibbs_group = parser.add_argument_group("the gibbs view")
    for name, default in GIBBS_DEFAULTS.items():
        add_setting(gibbs_group, name, default)
    options.add_seed(parser)
    add_argument = parser.add_argument_group("without the app").add_argument
    add_argument(
        "--plain", action="store_true", help="print the steps (the default without a terminal)"
    )
    add_argument(
        "--export",
        metavar="FILE",
        help="write the trellis as .md, .tex or .svg, or an interactive page as .html",
    )
    add_argument("--blank", action="store_true", help="export a worksheet, not the solution")
    reading.add_file_options(parser)


def run(args: Namespace) -> int:
    if args.blank and args.export is None:
        raise InputError("--blank needs --export FILE")
    if has_terminal() and not args.plain and args.export is None and args.sentence != ["-"]:
        return build_visualizer(args).run_until_exit()
    if args.export is not None:
        validate_output(args.export, [args.model, args.corpus, args.features], FileKind.EXPORT)
    model_cache = _build_model_cache(args)
    for request in _iter_requests(
        _build_request(args, _read_corpus(args, model_cache), model_cache), model_cache
    ):
        walkthrough = build_walkthrough(request, model_cache)
        units = Units(args.units or walkthrough.units)
        if message := describe_request(request, model_cache):
            sys.stdout.flush()
            output.print_message(message)
        if args.export is not None:
            export_walkthrough(
                args.export,
                walkthrough,
                units,
                args.blank,
                request.width,
                theme=_resolve_export_theme(args.theme),
            )
            break
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else PIPE_WIDTH
        sys.stdout.writelines(
            iter_plain_text(walkthrough, DisplayOptions(units), width, _list_overlays(args))
        )
    return 0


def build_visualizer(args: Namespace) -> Visualizer:
    """Return the app for `args`. The model loads in the background after the app starts."""
    model_cache, units = _build_model_cache(args), Units(args.units) if args.units else None
    # The corpus is read first, so that its summary prints before the app starts.
    corpus = _read_corpus(args, model_cache)
    load_request = cache(
        lambda: next(_iter_requests(_build_request(args, corpus, model_cache), model_cache))
    )
    return Visualizer(load_request, model_cache, units, args.theme or "dark", _list_overlays(args))


def _resolve_export_theme(name: str | None) -> str:
    """Return "light" or "dark" for the theme `name`, or "" if it is None."""
    if name in (None, "light", "dark"):
        return name or ""
    if name not in BUILTIN_THEMES:
        names = ", ".join(["dark", "light", *sorted(BUILTIN_THEMES)])
        raise InputError(f"theme must be one of {names}, got {name!r}")
    return "dark" if BUILTIN_THEMES[name].dark else "light"


def _list_overlays(args: Namespace) -> list[str]:
    overlays = {"model": args.view == "model", "pointers": args.pointers}
    return [name for name, is_enabled in overlays.items() if is_enabled]


def _build_model_cache(args: Namespace) -> ModelCache:
    model_cache = ModelCache(user_features.load_functions(args.features))
    if args.features is not None and args.view not in TRAINING_ALGORITHMS:
        models = map(model_cache.load_model, filter(None, [args.model, *args.against]))
        if not any(
            getattr(model, name, None) is function
            for model in models
            for name, function in model_cache.functions.items()
        ):
            raise InputError(
                f"--features {args.features} needs a model that was trained with those features, "
                f"or one of the views {', '.join(TRAINING_ALGORITHMS)}"
            )
    return model_cache


def _add_question_options(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument_group("error analysis").add_argument
    add_argument(
        "--pin",
        action="append",
        default=[],
        metavar="WORD=LABEL",
        help="a word or its number from 1, and a label for it; may be repeated",
    )
    add_argument(
        "--gold", metavar="LABELS", help="one label for each word, separated by spaces; _ for any"
    )
    add_argument(
        "--corpus",
        type=options.resolve_corpus_path,
        metavar="FILE",
        help="show the sentences that the model mistags, or train on the first few",
    )
    add_argument(
        "--against",
        action="append",
        default=[],
        metavar="MODEL",
        help="compare with this model; may be repeated",
    )


def _read_corpus(args: Namespace, model_cache: ModelCache) -> list[Sentence]:
    if args.corpus is not None and (args.sentence or args.pin or args.gold):
        raise InputError(
            f"--corpus {args.corpus} cannot be combined with SENTENCE, --pin or --gold"
        )
    if args.corpus is None:
        return []
    model = args.model and model_cache.load_model(args.model)
    read_options = reading.build_read_options(
        args, "required", model if getattr(model, "feature_columns", ()) else None
    )
    return reading.read_labelled_files([args.corpus], read_options)[0]


def _build_request(args: Namespace, corpus: list[Sentence], model_cache: ModelCache) -> Request:
    if args.k > MAX_PATH_COUNT:
        raise InputError(f"--k must be at most {MAX_PATH_COUNT:,}, got {args.k}")
    gibbs_settings = {
        name: (getattr(args, name) or [value])[-1] for name, value in GIBBS_DEFAULTS.items()
    }
    if (sweep_count := gibbs_settings.pop("samples")) > MAX_SWEEP_COUNT:
        raise InputError(f"--samples must be at most {MAX_SWEEP_COUNT:,}, got {sweep_count}")
    split_text = model_cache.select_splitter(args.model or JANET_MODEL, args.split)
    request = Request(
        model_cache.load_example(args.model or JANET_MODEL, args.split), args.model,
        decoder=args.decoder, width=args.width, k=args.k, compared_models=args.against,
        gibbs_schedule=GibbsSchedule(**gibbs_settings), sweep_count=sweep_count, seed=args.seed,
        split_text=split_text,
    )  # fmt: skip
    if corpus:
        request = replace(request, corpus=corpus, model=args.model or ENGLISH_MODEL)
    if args.sentence == ["-"]:
        request = request.replace_words(_read_standard_input(args))
    elif len(args.sentence) == 1 and "." in args.sentence[0] and is_regular_file(args.sentence[0]):
        raise InputError(
            f"{args.sentence[0]} is a file; give it as --corpus FILE, or pipe its words to `walk -`"
        )
    elif args.sentence:
        request = request.replace_words(split_text(" ".join(args.sentence)))
    if args.gold is not None:
        request = request.pin_gold_labels(args.gold)
    request = replace(
        request, pins={**request.pins, **dict(_parse_pin(pin, request) for pin in args.pin)}
    )
    default_view = "why-not" if request.pins or request.corpus else args.decoder
    default_view = "compare" if args.against else default_view
    return request.select_view(args.view if args.view in VIEWS else default_view)


def _read_standard_input(args: Namespace) -> list[str]:
    """Return all words of standard input as one sentence, read with the options in `args`."""
    read_options = replace(reading.build_read_options(args, "ignored"), is_single_sequence=True)
    with open_corpus("-", read_options) as reader:
        return [word for record in reader for word in record.tokens]


def _parse_pin(text: str, request: Request) -> tuple[int, str]:
    """Parse `text`, of the form WORD=LABEL, into an index of `request.words` and a label. A numeric
    WORD is a 1-based position.
    """
    word, _, label = text.rpartition("=")
    token_words = list(map(get_word, request.words))
    indices_by_number = {str(i + 1): i for i in range(len(request.words))}
    word_indices = (
        [indices_by_number[word]]
        if word in indices_by_number
        else [i for i, token in enumerate(request.words) if word in (token, token_words[i])]
    )
    if not word or not label:
        raise InputError(f"--pin must have the form WORD=LABEL, got {text!r}")
    if not word_indices:
        raise InputError(
            f"--pin {text}: expected a word of the sentence "
            f"or a number from 1 to {len(request.words)}"
        )
    if len(word_indices) > 1:
        position_list = " or ".join(str(i + 1) for i in word_indices[:5])
        raise InputError(
            f"--pin {text}: {word!r} occurs more than once; give its number ({position_list})"
        )
    return word_indices[0], label


def _iter_requests(request: Request, model_cache: ModelCache) -> Iterator[Request]:
    """Yield `request`, or one request for each sentence of its corpus that the model mistags."""
    if not request.corpus or request.view in TRAINING_VIEWS:
        if request.pins:  # raises InputError for a label that the model lacks
            pinned(load_request_presenter(request, model_cache).trellis, request.pins)
        yield request
        return
    while next_request := find_next_error(request, model_cache):
        yield (request := next_request)
    if request.sentence_index is None:
        raise InputError(
            f"the model tags all {len(request.corpus):,} sentences of --corpus correctly, "
            "so there is no error to show"
        )
