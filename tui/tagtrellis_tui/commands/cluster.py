"""`tagtrellis cluster`: group the words of a text into classes."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from itertools import chain

from tagtrellis import clusters_of, train_clusters
from tagtrellis_tui.commands import options, output, reading
from tagtrellis_tui.commands.output import Table
from tagtrellis_tui.commands.output_path import FileKind, validate_output
from tagtrellis_tui.commands.training import add_training_files, report_training, save_model


def add_arguments(parser: ArgumentParser) -> None:
    add_training_files(parser, is_output_required=False)
    parser.add_argument(
        "--classes",
        type=options.parse_count,
        default=100,
        metavar="N",
        help="the number of word classes (default: %(default)s)",
    )
    parser.add_argument(
        "--passes",
        type=options.parse_count,
        default=10,
        metavar="N",
        help="the maximum number of passes over the vocabulary (default: %(default)s)",
    )
    options.add_token_options(parser)
    reading.add_file_options(parser)


def run(args: Namespace) -> int:
    validate_output(args.output, args.corpus, FileKind.MODEL)
    sentences = reading.read_words(args.corpus, reading.build_read_options(args, "ignored"))
    with report_training("pass", "log-likelihood") as report_progress:
        model = train_clusters(sentences, args.classes, passes=args.passes, report=report_progress)
    if args.output is not None:
        save_model(model, args.output)
    class_by_word, word_counts = clusters_of(model), Counter(chain.from_iterable(sentences))
    words_by_class: dict[str, list[str]] = {}
    for word, _ in word_counts.most_common():
        words_by_class.setdefault(class_by_word[word], []).append(word)
    if sys.stdout.isatty():
        rows = [
            [class_name, " ".join(words[:10]), f"{len(words):,}"]
            for class_name, words in words_by_class.items()
        ]
        output.print_tables(Table("", ["class", "most frequent words", "words"], rows, 2))
    else:
        with output.open_output(None) as write_text:
            for class_name, words in words_by_class.items():
                write_text(
                    "".join(f"{class_name}\t{word}\t{word_counts[word]}\n" for word in words)
                )
    return 0
