"""`tagtrellis sample`: sample labelled sentences from an HMM."""

import re
from argparse import ArgumentParser, Namespace
from itertools import chain, islice
from random import Random

from tagtrellis import HMM, TrigramHMM, generate, load, validation
from tagtrellis.corpus.detection import create_format
from tagtrellis.corpus.formats.inline import SlashFormat, format_slashes
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.corpus.sample import SAMPLE_LINE_COUNT, FileSample
from tagtrellis.errors import InputError
from tagtrellis.features.unknown_words import Symbol
from tagtrellis_tui.commands import options, output
from tagtrellis_tui.commands.output_path import FileKind, validate_output


def add_arguments(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument
    options.add_model(parser)
    add_argument(
        "--count",
        "-n",
        type=options.parse_count,
        default=10,
        metavar="N",
        help="the number of sentences (default: %(default)s)",
    )
    add_argument(
        "--length",
        type=options.parse_count,
        metavar="N",
        help="the maximum sentence length; required if the HMM has no stop probabilities",
    )
    options.add_seed(parser)
    options.add_output(parser)
    add_argument("--json", action="store_true", help="print a JSON object for each sentence")


def run(args: Namespace) -> int:
    validate_output(args.output, [args.model], FileKind.TAGGED_TEXT)
    model = load(args.model)
    if not isinstance(model, HMM | TrigramHMM):
        raise InputError(f"--model must be an HMM, got {args.model} (kind {model.kind})")
    if isinstance(model, HMM) and model.stop is None and args.length is None:
        raise InputError(f"--length is required, because {args.model} has no stop probabilities")
    validation.check_cell_count(args.length or 0, 1)
    samples = islice(generate(model, Random(args.seed), args.length), args.count)
    sentences = (
        ([_format_symbol(symbol) for symbol, _ in sample], [tag for _, tag in sample])
        for sample in samples
    )
    first_sentences = list(islice(sentences, SAMPLE_LINE_COUNT))
    first_lines = [format_slashes(words, labels) for words, labels in first_sentences]
    uses_json = args.json or not _can_parse_as_slashes(model, first_lines, args)
    if uses_json and not args.json:
        output.print_message(
            "writing JSON Lines, because these samples would not parse correctly as word/TAG"
        )
    with output.open_output(args.output) as write_text:
        for words, labels in chain(first_sentences, sentences):
            if uses_json:
                write_text(output.format_json_line({"tokens": words, "labels": labels}))
            else:
                write_text(format_slashes(words, labels) + "\n")
    return 0


def _can_parse_as_slashes(model: HMM | TrigramHMM, lines: list[str], args: Namespace) -> bool:
    """Whether `train` would parse `lines`, and any further samples of `model`, as word/TAG."""
    if any(
        re.search(r"[ \t\r\n]|^$", _format_symbol(symbol)) for symbol in model.emissions_by_symbol
    ):
        return False
    if any(re.search(r"[/ \t\r\n]", label) for label in model.labels):
        return False
    try:
        file_format = create_format(FileSample(args.output or "", lines), ReadOptions("required"))
    except InputError:
        return False
    return type(file_format) is SlashFormat and file_format.field_count == 1


def _format_symbol(symbol: Symbol) -> str:
    """Format `symbol`. An unknown-word class has no spaces, so that it parses as one token."""
    return symbol if isinstance(symbol, str) else repr(symbol).replace(" ", ":")
