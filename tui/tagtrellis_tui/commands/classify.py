"""`tagtrellis classify`: predict one label for each line of an input stream."""

from argparse import ArgumentParser, Namespace

from tagtrellis import Classifier, load
from tagtrellis.corpus.formats.texts import TextTable
from tagtrellis.corpus.reader import open_corpus
from tagtrellis.errors import InputError
from tagtrellis_tui.commands import options, output, reading
from tagtrellis_tui.commands.output_path import FileKind, validate_output


def add_arguments(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument
    options.add_input(
        parser, "one text per line, optionally after one of the model's labels and a tab"
    )
    add_argument(
        "--model", "-m", required=True, help="a file saved by `tagtrellis train classifier`"
    )
    options.add_output(parser)
    add_argument(
        "--json", action="store_true", help="print JSON that includes each label's probability"
    )
    options.add_token_options(parser)
    reading.add_file_options(parser)


def run(args: Namespace) -> int:
    model = load(args.model)
    if not isinstance(model, Classifier):
        raise InputError(
            f"--model must be a classifier, got {args.model} (kind {model.kind}); "
            "use `tagtrellis tag`"
        )
    input_paths = args.file, args.model
    validate_output(args.output, input_paths, FileKind.CLASS_LABELS, class_labels=model.labels)
    read_options = reading.build_read_options(args, "ignored", model)
    with (
        open_corpus(args.file, read_options, is_streaming=True) as reader,
        output.open_output(args.output) as write_text,
    ):
        for words in (record.words for record in reader):
            label = model.classify(words) if words else None
            if not (words or reader.format.is_line_based or isinstance(reader.format, TextTable)):
                continue
            if args.json:
                result = {"label": label, "probabilities": model.compute_probabilities(words)}
                write_text(output.format_json_line(result))
            else:
                write_text(f"{label or ''}\n")
    return 0
