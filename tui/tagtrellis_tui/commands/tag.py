"""`tagtrellis tag`: predict the labels of each sentence of an input stream."""

import os
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

from tagtrellis import forward_backward, k_best, load
from tagtrellis.corpus.formats.base import Format, SentenceRecord
from tagtrellis.corpus.formats.columns import Csv
from tagtrellis.corpus.formats.inline import format_slashes
from tagtrellis.corpus.formats.json_records import Json
from tagtrellis.corpus.formats.table import Table as TableFormat
from tagtrellis.corpus.lines import STANDARD_INPUT
from tagtrellis.corpus.reader import open_corpus
from tagtrellis.corpus.tokenizer import find_token_offsets
from tagtrellis.errors import InputError
from tagtrellis.inference.forward_backward import Posterior
from tagtrellis.inference.span_marginals import compute_span_probability
from tagtrellis.models.tagger import Tagger
from tagtrellis.spans import are_span_labels, find_spans
from tagtrellis_tui.commands import options, output, reading, user_features
from tagtrellis_tui.commands.decoding import SentenceDecoder, add_decoding_options
from tagtrellis_tui.commands.output import Table
from tagtrellis_tui.commands.output_path import FileKind, validate_output

type SentenceResult = dict[str, Any]  # the object that --json prints for one sentence


def add_arguments(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument
    options.add_input(parser, "plain text with one sentence per line, or a corpus file")
    options.add_model(parser)
    user_features.add_option(parser)
    options.add_output(parser)
    add_argument("--json", action="store_true", help="print a JSON object for each sentence")
    add_argument(
        "--marginals", action="store_true", help="add each word's marginal label probabilities"
    )
    add_argument(
        "--k-best", type=options.parse_count, metavar="K", help="add the K best labellings"
    )
    add_argument(
        "--partly-labelled",
        action="store_true",
        help="constrain decoding to the labels in the input, and predict the missing ones",
    )
    options.add_token_options(parser)
    add_decoding_options(parser)
    reading.add_file_options(parser)


def run(args: Namespace) -> int:
    if " " in str(args.file) and not os.path.exists(args.file):
        raise InputError(
            f"{args.file}: no such file; to tag a sentence, use standard input: "
            "echo ... | tagtrellis tag"
        )
    model = load(args.model, **user_features.load_functions(args.features))
    if not isinstance(model, Tagger):
        raise InputError(
            f"--model must be a tagger, got the classifier {args.model}; use `tagtrellis classify`"
        )
    decoder = SentenceDecoder(model, args)
    if len(decoder.choices) > 1:
        raise InputError(
            "tag takes one --decoder, with one value for each setting; eval compares several"
        )
    if args.file == STANDARD_INPUT and sys.stdin and sys.stdin.isatty():
        end_key = "Ctrl+Z and then Enter" if sys.platform == "win32" else "Ctrl+D"
        output.print_message(f"Type a sentence and press Enter. To exit, press {end_key}.")
        args.format = args.format or ("slashes" if args.partly_labelled else "text")
    read_options = replace(
        reading.build_read_options(args, "optional" if args.partly_labelled else "ignored", model),
        known_labels=frozenset(decoder.labels),
        writes_labels=True,
    )
    with open_corpus(args.file, read_options, is_streaming=True) as reader:
        file_format, is_report = reader.format, args.json or args.marginals or args.k_best
        is_json = isinstance(file_format, Json)
        if isinstance(file_format, Json):
            file_format.writes_json_lines = args.json
        reader.is_written = is_json or not is_report
        keeps_encoding = isinstance(file_format, TableFormat) and not is_report
        input_paths = args.file, args.model, args.features
        validate_output(
            args.output, input_paths, _get_output_kind(file_format, args), args.encoding
        )
        has_spans = (args.json or is_json) and are_span_labels(decoder.labels)
        with output.open_output(
            args.output, args.encoding if keeps_encoding else "utf-8"
        ) as write_text:
            for sentence in reader:
                result = _tag_sentence(sentence, decoder, args, has_spans)
                if reader.is_written and not _uses_terminal_display(file_format, args):
                    write_text(file_format.format_sentence(sentence, result))
                elif sentence.words or sentence.title is not None or file_format.is_line_based:
                    _write_report(sentence, result, args, write_text)
    return 0


def _get_output_kind(file_format: Format, args: Namespace) -> FileKind:
    if args.json or isinstance(file_format, Json):
        return FileKind.TAGGED_TEXT
    if args.marginals or args.k_best:
        return FileKind.COLUMNS
    if isinstance(file_format, TableFormat):
        return FileKind.CSV if isinstance(file_format, Csv) else FileKind.COLUMNS
    return FileKind.TAGGED_TEXT


def _tag_sentence(
    sentence: SentenceRecord, decoder: SentenceDecoder, args: Namespace, has_spans: bool
) -> SentenceResult:
    words, posterior = sentence.words, None
    pins = None
    if args.partly_labelled:
        pins = {i: label for i, label in enumerate(sentence.labels) if label}
    try:
        trellis = decoder.build_trellis(sentence.tokens, pins)
        labels, score = decoder.decode_trellis(trellis, decoder.choices[0])
        result: SentenceResult = {
            "tokens": words,
            "labels": labels,
            "score": output.encode_json_number(score),
        }
        if args.marginals:
            posterior = forward_backward(trellis)
            result |= {"log_partition": posterior.log_partition, "marginals": posterior.marginals}
        if has_spans:
            result["spans"] = _describe_spans(sentence, labels, posterior)
        if args.k_best:
            result["k_best"] = [
                {"labels": path.labels, "score": path.score, "probability": path.probability}
                for path in k_best(trellis, args.k_best)
            ]
    except InputError as error:
        raise InputError(
            f"line {sentence.line_numbers[0]}: {error}" if words else str(error)
        ) from None
    return result


def _describe_spans(
    sentence: SentenceRecord, labels: list[str], posterior: Posterior | None
) -> list[SentenceResult]:
    offsets = [] if sentence.text is None else find_token_offsets(sentence.words, sentence.text)
    spans: list[SentenceResult] = []
    for span in find_spans(labels):
        text = " ".join(sentence.words[span.start : span.end])
        spans.append({"type": span.type, "text": text, "start": span.start, "end": span.end})
        if sentence.text is not None:
            start, end = offsets[span.start][0], offsets[span.end - 1][1]
            spans[-1] |= {"text": sentence.text[start:end], "start_char": start, "end_char": end}
        if posterior:
            spans[-1]["probability"] = compute_span_probability(posterior, span)
    return spans


def _uses_terminal_display(file_format: Format, args: Namespace) -> bool:
    """Whether sentences are displayed on a terminal, instead of written in `file_format`."""
    return file_format.is_line_based and args.output is None and sys.stdout.isatty()


def _write_report(
    sentence: SentenceRecord, result: SentenceResult, args: Namespace, write_text: output.TextWriter
) -> None:
    if args.json:
        write_text(
            output.format_json_line(
                result if sentence.title is None else {"title": sentence.title, **result}
            )
        )
        return
    if sentence.title is not None:
        write_text(f">{sentence.title}\n")
    if args.output is None and sys.stdout.isatty():
        _draw_result(result)
    else:
        rows = [row for table in _build_tables(result) for row in table.rows]
        write_text("".join("\t".join(row) + "\n" for row in rows) + "\n")


def _draw_result(result: SentenceResult) -> None:
    if tables := _build_tables(result):
        output.print_tables(*tables)
        print(flush=True)
    elif result["tokens"]:
        output.draw_sentence(result["tokens"], result["labels"])


def _build_tables(result: SentenceResult) -> list[Table]:
    """Return the tables of marginals and of the k best labellings, if `result` has them."""
    words, tables = result["tokens"], []
    if words and "marginals" in result:
        rows = list(
            map(_format_marginals, words, result["labels"], result["marginals"], strict=True)
        )
        tables.append(Table("", ["word", "label", "probability", "other labels"], rows, 4))
    if words and "k_best" in result:
        rows = [
            [str(rank), f"{path['probability']:.4g}", format_slashes(words, path["labels"])]
            for rank, path in enumerate(result["k_best"], 1)
        ]
        tables.append(Table("", ["rank", "probability", "labelling"], rows, 3))
    return tables


def _format_marginals(word: str, label: str, marginals: dict[str, float]) -> list[str]:
    sorted_marginals = sorted(marginals.items(), key=lambda item: -item[1])
    alternatives = [
        f"{other_label} {probability:.4f}"
        for other_label, probability in sorted_marginals
        if other_label != label and probability >= 0.00005
    ]
    return [word, label, f"{marginals[label]:.4f}", "  ".join(alternatives[:3])]
