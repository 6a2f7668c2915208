"""The options for reading corpus files, and the readers that the commands share."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from dataclasses import replace

from tagtrellis.corpus.detection import FORMATS
from tagtrellis.corpus.lines import InputFile, get_file_name
from tagtrellis.corpus.offsets import UNITS
from tagtrellis.corpus.options import LabelMode, ReadOptions
from tagtrellis.corpus.reading import read_records, zip_labels
from tagtrellis.errors import InputError
from tagtrellis.learning.sentences import Sentence
from tagtrellis.models.classifier import Classifier
from tagtrellis.models.linear import LinearModel
from tagtrellis.models.tagger import Tagger
from tagtrellis_tui.commands import output
from tagtrellis_tui.commands.options import parse_list
from tagtrellis_tui.commands.span_warnings import NamedFiles, describe_non_span_label


def add_file_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading files").add_argument
    add(
        "--format",
        choices=FORMATS,
        help="the file format (default: detected from name and content)",
    )
    add(
        "--column",
        help="the label column: upos (default), xpos or misc:KEY in CoNLL-U; otherwise a name "
        "or a number from 1 (default: selected by its name, or the last if there is no header)",
    )
    add("--word-column", metavar="COLUMN", help="the word column: a name, or a number from 1")
    add(
        "--feature-columns",
        type=parse_list,
        metavar="A,B,...",
        help="further columns that a linear or neural model reads, by name or by number from 1 "
        "(default: those that the model was trained with)",
    )
    add("--comment", metavar="PREFIX", help="skip the lines that start with PREFIX")
    add("--offsets", choices=UNITS, help="the unit of span offsets (default: inferred)")
    add("--encoding", default="utf-8", help="the input encoding (default: %(default)s)")
    add(
        "--label-names",
        type=_parse_label_names,
        metavar="A,B,...",
        help="names for the labels 0, 1, ..., separated by commas or spaces",
    )


def build_read_options(
    args: Namespace, label_mode: LabelMode, model: Tagger | Classifier | None = None
) -> ReadOptions:
    """Build ReadOptions from `args`. Format detection uses the labels and words of `model`."""
    options = ReadOptions(
        label_mode,
        args.split,
        format=args.format,
        column=args.column,
        word_column=args.word_column,
        feature_columns=_select_feature_columns(args, model),
        comment=args.comment,
        offsets=args.offsets,
        encoding=args.encoding,
        label_names=args.label_names,
        report=output.print_message,
        known_labels=frozenset(model.labels if model else ()),
        has_custom_features=model is None and bool(getattr(args, "features", None)),
        common_values=model.common_values
        if isinstance(model, LinearModel) and not args.feature_columns
        else (),
        has_text_labels=isinstance(model, Classifier),
    )
    return replace(options, is_known_word=model.knows) if isinstance(model, Tagger) else options


def _select_feature_columns(args: Namespace, model: Tagger | Classifier | None) -> Sequence[str]:
    """Return --feature-columns, or else the feature columns of `model`."""
    model_columns = model.feature_columns if isinstance(model, LinearModel) else ()
    if args.feature_columns and model and len(args.feature_columns) != len(model_columns):
        raise InputError(
            f"--feature-columns must name the model's {len(model_columns)} feature columns, "
            f"got {len(args.feature_columns)}"
        )
    return args.feature_columns or model_columns


def read_words(paths: Sequence[InputFile], options: ReadOptions) -> list[list[str]]:
    return [record.words for path in paths for record in read_records(path, options)]


def read_texts(paths: Sequence[InputFile], options: ReadOptions) -> list[tuple[list[str], str]]:
    """Return the (words, label) classifier examples in the files at `paths`."""
    options = replace(options, has_text_labels=True)
    return [
        (record.words, str(record.labels[0]))
        for path in paths
        for record in read_records(path, options)
    ]


def read_labelled_files(
    paths: Sequence[InputFile], options: ReadOptions
) -> tuple[list[Sentence], NamedFiles]:
    """Return the sentences of all `paths`, and each file's name and records."""
    files = [
        (
            get_file_name(path),
            [record._replace(source=None) for record in read_records(path, options)],
        )
        for path in paths
    ]
    if description := describe_non_span_label(files):
        output.print_message(f"warning: {description}, so span scores and constraints are disabled")
    return [sentence for _, records in files for sentence in zip_labels(records)], files


def _parse_label_names(text: str) -> list[str]:
    """Parse `text`, the value of --label-names: a Python or JSON list, or names separated by commas
    or spaces.
    """
    if text.startswith("[") and (
        quoted_names := re.findall(r"""(["'])(.+?)\1(?=\s*[,\]])""", text)
    ):
        names = [name for _, name in quoted_names]
    else:
        names = parse_list(text, literal_items=[","])
    if not names or len(set(names)) < len(names):
        raise ArgumentTypeError(f"expected distinct names for the labels 0, 1, ..., got {text!r}")
    return names
