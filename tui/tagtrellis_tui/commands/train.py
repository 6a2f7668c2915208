"""`tagtrellis train`: read a corpus, call the trainer for the model kind, and save the model."""

import warnings
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from typing import Any

import tagtrellis
from tagtrellis.corpus.lines import open_lines
from tagtrellis.corpus.reading import read_records
from tagtrellis.errors import InputError
from tagtrellis.inference.constraints import infer_scheme, iter_label_pairs
from tagtrellis.learning.sentences import Sentence, get_labels
from tagtrellis.learning.unsupervised.baum_welch import get_default_prior_weight
from tagtrellis.learning.unsupervised.unlabelled import Text
from tagtrellis.storage.model_file import Model
from tagtrellis_tui.commands import options, output, reading, user_features
from tagtrellis_tui.commands.output_path import FileKind, validate_output
from tagtrellis_tui.commands.span_warnings import describe_invalid_span
from tagtrellis_tui.commands.train_options import (
    MODEL_KINDS,
    add_training_options,
    format_options_by_kind,
)
from tagtrellis_tui.commands.training import add_training_files, report_training, save_model

type Settings = dict[str, Any]  # the trainer's keyword arguments that options have set


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [-h] KIND CORPUS... --output FILE [OPTIONS]"
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.epilog = (
        f"training options of each KIND:\n{format_options_by_kind()}\n\n"
        "`tagtrellis train KIND --help` describes every option with its default.\n"
        "For example: tagtrellis train crf --help"
    )
    subparsers = parser.add_subparsers(prog=parser.prog, dest="kind", metavar="KIND", required=True)
    for kind, (summary, _) in MODEL_KINDS.items():
        kind_parser = subparsers.add_parser(kind, help=summary, description=f"Train {summary}.")
        add_training_files(kind_parser, is_output_required=True)
        add_training_options(kind_parser, kind)
        options.add_seed(kind_parser)
        options.add_token_options(kind_parser)
        reading.add_file_options(kind_parser)


def run(args: Namespace) -> int:
    settings = {name: value for name in args.settings if (value := getattr(args, name)) is not None}
    input_paths = [settings.get(name) for name in ("dev", "clusters", "features", "template")]
    validate_output(args.output, [*args.corpus, *input_paths], FileKind.MODEL)
    if args.feature_columns and args.kind in _TRAINERS:
        raise InputError(
            f"--feature-columns requires a linear or neural tagger, got the kind {args.kind}"
        )
    feature_functions = user_features.load_functions(settings.pop("features", None))
    settings |= feature_functions
    if "init" in settings:
        settings["init"] = tagtrellis.load(settings["init"], **feature_functions)
    save_model(_TRAINERS.get(args.kind, _train_linear)(args, settings), args.output)
    return 0


def _train_hmm(args: Namespace, settings: Settings) -> Model:
    if "k" in settings:
        k = settings.pop("k")
        settings = {"start_k": k, "transition_k": k, "emission_k": k} | settings
    return tagtrellis.train_hmm(_read_corpus(args)[0], **settings)


def _train_trigram(args: Namespace, settings: Settings) -> Model:
    return tagtrellis.train_trigram(_read_corpus(args)[0], **settings)


def _train_linear(args: Namespace, settings: Settings) -> Model:
    if "clusters" in settings:
        settings["clusters"] = tagtrellis.clusters_of(tagtrellis.load(args.clusters))
    if "template" in settings:
        settings |= _read_template(settings.pop("template"), args)
    default_columns = settings.get("feature_columns") or getattr(
        settings.get("init"), "feature_columns", ()
    )
    args.feature_columns = args.feature_columns or default_columns
    if "dev" in settings:
        read_options = reading.build_read_options(args, "required")
        settings["dev"], _ = reading.read_labelled_files([args.dev], read_options)
    corpus, settings["feature_columns"] = _read_corpus(args)
    seed = args.seed if settings.pop("shuffle", True) else None
    with report_training("epoch", "loss") as report_progress:
        if args.kind == "neural":
            return tagtrellis.train_neural(corpus, seed=seed, report=report_progress, **settings)
        return tagtrellis.train_linear(
            corpus, args.kind, seed=seed, report=report_progress, **settings
        )


def _train_classifier(args: Namespace, settings: Settings) -> Model:
    read_options = reading.build_read_options(args, "required")
    if "dev" in settings:
        settings["dev"] = reading.read_texts([args.dev], read_options)
    texts = reading.read_texts(args.corpus, read_options)
    seed = args.seed if settings.pop("shuffle", True) else None
    with report_training("epoch", "loss") as report_progress:
        return tagtrellis.train_classifier(texts, seed=seed, report=report_progress, **settings)


def _train_baum_welch(args: Namespace, settings: Settings) -> Model:
    if "init" not in settings and "states" not in settings:
        raise InputError("baum-welch requires --init MODEL or --states N, got neither")
    if "init" in settings and "states" in settings:
        raise InputError(f"--init {args.init} cannot be combined with --states {args.states}")
    if "init" in settings and "stop" in settings:
        raise InputError(
            f"--no-stop requires --states, got --init {args.init}, which keeps its own tables"
        )
    initial_model_or_state_count = (
        settings["init"] if "init" in settings else settings.pop("states")
    )
    corpus = _read_unsupervised_corpus(args, settings)
    uses_default_prior = (
        isinstance(initial_model_or_state_count, tagtrellis.HMM) and "prior_weight" not in settings
    )
    if uses_default_prior and (
        prior_weight := get_default_prior_weight(initial_model_or_state_count, settings.get("k"))
    ):
        output.print_message(
            f"adapting with --prior-weight {prior_weight:g}, so that unseen words "
            "and transitions keep nonzero probabilities; "
            "--prior-weight 0 selects the maximum-likelihood update"
        )
    with (
        report_training("iteration", "log-likelihood") as report_progress,
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("always")
        warnings.showwarning = lambda message, *_, **__: output.print_message(f"warning: {message}")
        return tagtrellis.train_baum_welch(
            corpus, initial_model_or_state_count, seed=args.seed, report=report_progress, **settings
        )


def _train_gibbs(args: Namespace, settings: Settings) -> Model:
    if "states" not in settings:
        raise InputError("gibbs requires --states N, the number of hidden states")
    corpus = _read_unsupervised_corpus(args, settings)
    with report_training("iteration", "log joint probability") as report_progress:
        return tagtrellis.train_gibbs(corpus, seed=args.seed, report=report_progress, **settings)


def _read_template(path: str, args: Namespace) -> Settings:
    if args.features or args.init:
        raise InputError(f"--template {path} cannot be combined with --features or --init")
    try:
        with open_lines(path, args.encoding) as (lines, _):
            return tagtrellis.parse_template("".join(lines))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read_corpus(args: Namespace) -> tuple[list[Sentence], list[str]]:
    """Return the sentences of `args.corpus` and the names of their feature columns. Warn if an
    invalid span disables the span constraint.
    """
    corpus, files = reading.read_labelled_files(
        args.corpus, reading.build_read_options(args, "required")
    )
    has_scheme = infer_scheme(set(iter_label_pairs(map(get_labels, corpus))))
    if args.constrain is None and not has_scheme and (description := describe_invalid_span(files)):
        output.print_message(
            f"warning: {description}, so decoding is not constrained to valid spans"
        )
    _, records = files[0]
    return corpus, list(records[0].feature_columns)


def _read_unsupervised_corpus(args: Namespace, settings: Settings) -> Text:
    """Return the words of `args.corpus`, with labels if `settings["partly_labelled"]` is set."""
    initial_model = settings.pop("init", None)
    if not settings.pop("partly_labelled", False):
        read_options = reading.build_read_options(args, "ignored", initial_model)
        return reading.read_words(args.corpus, read_options)
    read_options = reading.build_read_options(args, "optional", initial_model)
    records = [record for path in args.corpus for record in read_records(path, read_options)]
    return [list(zip(record.words, record.labels, strict=True)) for record in records]


_TRAINERS: dict[str, Callable[[Namespace, Settings], Model]] = {
    "hmm": _train_hmm,
    "trigram": _train_trigram,
    "classifier": _train_classifier,
    "baum-welch": _train_baum_welch,
    "gibbs": _train_gibbs,
}
