"""`tagtrellis eval`: evaluate a model, or a file of predictions, against gold labels."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from tagtrellis import Classifier, load
from tagtrellis.corpus import metrics
from tagtrellis.corpus.formats.base import SentenceRecord
from tagtrellis.corpus.lines import InputFile
from tagtrellis.corpus.metrics import Sentences
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.corpus.reading import read_records, zip_labels
from tagtrellis.errors import InputError
from tagtrellis.learning.sentences import Sentence, get_labels, get_words
from tagtrellis.models.generative import GenerativeTagger
from tagtrellis.models.tagger import Tagger
from tagtrellis.spans import are_span_labels, infer_scheme
from tagtrellis_tui.commands import options, output, reading, user_features
from tagtrellis_tui.commands.decoder_runs import (
    NO_PATH_LABEL,
    VITERBI,
    DecoderRun,
    run_decoder,
    summarize_gold_scores,
    summarize_predicted_scores,
)
from tagtrellis_tui.commands.decoding import SentenceDecoder, add_decoding_options
from tagtrellis_tui.commands.predictions import (
    BufferedFile,
    align_tokens,
    locate_predictions,
    read_label_only_file,
)
from tagtrellis_tui.commands.score_tables import Scores, build_score_tables
from tagtrellis_tui.commands.span_warnings import describe_invalid_span, describe_non_span_label


def add_arguments(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument(
        "gold",
        metavar="GOLD",
        type=options.resolve_corpus_path,
        help="a corpus with the gold labels",
    )
    prediction_source_group = parser.add_mutually_exclusive_group(required=True)
    prediction_source_group.add_argument("--model", "-m", help=options.MODEL_HELP)
    prediction_source_group.add_argument(
        "--predicted",
        metavar="FILE",
        type=options.resolve_corpus_path,
        help="the same sentences, with predicted labels",
    )
    user_features.add_option(parser)
    add_argument(
        "--predicted-column",
        metavar="COLUMN",
        help="the column of predictions in FILE (default: the column that differs from GOLD)",
    )
    add_argument(
        "--strict", action="store_true", help="count only spans that are valid in GOLD's scheme"
    )
    add_argument(
        "--per-label", action="store_true", help="add precision, recall and F1 for each label"
    )
    add_argument(
        "--unlabelled", action="store_true", help="report only an HMM's likelihood of the words"
    )
    add_argument(
        "--json", action="store_true", help="print one JSON object, with scores from 0 to 1"
    )
    options.add_token_options(parser)
    add_decoding_options(parser, is_repeatable=True)
    reading.add_file_options(parser)


def run(args: Namespace) -> int:
    functions = user_features.load_functions(args.features)
    model = None if args.model is None else load(args.model, **functions)
    if args.unlabelled:
        scores = _score_unlabelled_text(model, args)
    elif model is None:
        scores = _score_predictions(args)
    elif isinstance(model, Classifier):
        scores = _score_classifier(model, args)
    else:
        scores = _score_model(model, args)
    if args.json:
        print(output.format_json_line(scores), end="")
    else:
        output.print_tables(*build_score_tables(scores, args.per_label))
    return 0


def _read_gold_records(
    file: InputFile, read_options: ReadOptions, is_strict: bool
) -> Sequence[SentenceRecord]:
    """Read the gold records of `file`. If `is_strict`, raise InputError for an invalid span, which
    recall would ignore.
    """
    _, files = reading.read_labelled_files([file], read_options)
    if is_strict and (description := describe_invalid_span(files)):
        raise InputError(
            f"{description}; --strict requires gold labels that are valid in one scheme"
        )
    return files[0][1]


def _score_predictions(args: Namespace) -> Scores:
    gold_file = predicted_file = BufferedFile.from_file(args.gold, args.encoding)
    if args.predicted != args.gold:
        predicted_file = BufferedFile.from_file(args.predicted, args.encoding)
    read_options = reading.build_read_options(args, "required")
    gold_sentences: list[Sentence] = [
        *zip_labels(_read_gold_records(gold_file.open_stream(), read_options, args.strict))
    ]
    read_options = replace(read_options, known_labels=set(chain(*map(get_labels, gold_sentences))))
    predicted_sentences = read_label_only_file(predicted_file, gold_sentences)
    if predicted_sentences is None:
        predicted_sentences = _read_predictions(
            gold_file, predicted_file, read_options, args.predicted_column
        )
    for i in range(min(len(gold_sentences), len(predicted_sentences))):
        gold_sentences[i], predicted_sentences[i] = align_tokens(
            gold_sentences[i], predicted_sentences[i]
        )
    _check_alignment(gold_sentences, predicted_sentences, gold_file.name, predicted_file.name)
    return _compare_labels(
        list(map(get_labels, gold_sentences)),
        list(map(get_labels, predicted_sentences)),
        args.strict,
    )


def _read_predictions(
    gold_file: BufferedFile,
    predicted_file: BufferedFile,
    read_options: ReadOptions,
    column: str | None,
) -> list[Sentence]:
    if column is not None:
        read_options = replace(read_options, column=column)
        if predicted_file is not gold_file:
            read_options = replace(read_options, format=None, word_column=None)
    elif predicted_file.lines != gold_file.lines:
        read_options = locate_predictions(gold_file, predicted_file, read_options)
    else:
        output.print_message(
            f"warning: {predicted_file.name} is identical to the gold file, so the gold labels are "
            "compared with themselves; --predicted-column selects another column"
        )
    records = list(read_records(predicted_file.open_stream(), read_options))
    description = describe_non_span_label([(predicted_file.name, records)])
    if description and are_span_labels(read_options.known_labels):
        output.print_message(f"warning: {description}, so it counts as O")
    return [*zip_labels(records)]


def _check_alignment(
    gold_sentences: Sequence[Sentence],
    predicted_sentences: Sequence[Sentence],
    gold_name: str,
    predicted_name: str,
) -> None:
    """Raise InputError if the lengths of `gold_sentences` and `predicted_sentences` differ, and
    warn if their words differ.
    """
    try:
        word_mismatches = metrics.count_confusions(
            list(map(get_words, gold_sentences)), list(map(get_words, predicted_sentences))
        )
    except InputError as error:
        raise InputError(f"{predicted_name} is not aligned with {gold_name}: {error}") from None
    if word_mismatches:
        gold_word, predicted_word = next(iter(word_mismatches))
        output.print_message(
            f"warning: {predicted_name} spells {word_mismatches.total():,} of the words "
            f"differently, first {predicted_word!r} for {gold_word!r}; "
            "labels are compared by position"
        )


def _score_model(model: Tagger, args: Namespace) -> Scores:
    """Return the scores of the decoder in `args`, or of each under "decoders" if it has several."""
    decoder = SentenceDecoder(model, args)
    read_options = reading.build_read_options(args, "required", model)
    records = _read_gold_records(args.gold, read_options, args.strict)
    # Tokens that were split at gold span boundaries would leak those boundaries to the model.
    sentences = [record.unsplit_words or record.tokens for record in records]
    has_gold_paths = all(record.unsplit_words in (None, record.words) for record in records)
    gold_sequences = [record.labels for record in records] if has_gold_paths else []
    viterbi_run = run_decoder(decoder, VITERBI, sentences, gold_sequences)
    runs = [
        viterbi_run if choice == VITERBI else run_decoder(decoder, choice, sentences)
        for choice in decoder.choices
    ]
    model_scores = summarize_gold_scores(viterbi_run)
    if isinstance(model, GenerativeTagger):
        model_scores |= _score_likelihood(model, [record.words for record in records])
    decoder_scores = [
        _score_run(model, records, run, args.strict) | summarize_predicted_scores(run, viterbi_run)
        for run in runs
    ]
    if len(runs) == 1:
        return decoder_scores[0] | model_scores
    rows = [
        {"decoder": choice.format_options(), "seconds": run.seconds, **scores}
        for choice, run, scores in zip(decoder.choices, runs, decoder_scores, strict=True)
    ]
    return _count_tokens([record.words for record in records]) | model_scores | {"decoders": rows}


def _score_run(
    model: Tagger, records: Sequence[SentenceRecord], run: DecoderRun, is_strict: bool
) -> Scores:
    corpus = zip_labels(record._replace(feature_columns={}) for record in records)
    words, gold_sequences = list(map(get_words, corpus)), list(map(get_labels, corpus))
    predicted_sequences = [
        get_labels(
            align_tokens(
                list(zip(record.unsplit_words or record.words, labels, strict=True)), gold
            )[0]
        )
        for record, labels, gold in zip(records, run.label_sequences, corpus, strict=True)
    ]
    scores = _compare_labels(gold_sequences, predicted_sequences, is_strict)
    counts = metrics.count_known_and_unknown(
        words, gold_sequences, predicted_sequences, model.knows
    )
    for name, count in zip(("known", "unknown"), counts, strict=True):
        scores[name] = {"tokens": count.token_count, "accuracy": count.accuracy}
    return scores


def _score_classifier(model: Classifier, args: Namespace) -> Scores:
    texts = reading.read_texts([args.gold], reading.build_read_options(args, "required", model))
    gold_sequences = [[label] for _, label in texts]
    predicted_sequences = [[model.classify(words)] for words, _ in texts]
    scores = {
        "texts": len(texts),
        "accuracy": metrics.compute_accuracy(gold_sequences, predicted_sequences),
    }
    return scores | _score_per_label(gold_sequences, predicted_sequences)


def _score_unlabelled_text(model: object, args: Namespace) -> Scores:
    if not isinstance(model, GenerativeTagger):
        raise InputError(
            "--unlabelled requires --model to be an HMM, which defines p(words), "
            f"got {args.model or '--predicted'}"
        )
    words = reading.read_words([args.gold], reading.build_read_options(args, "ignored", model))
    return _count_tokens(words) | _score_likelihood(model, words)


def _compare_labels(
    gold_sequences: Sentences, predicted_sequences: Sentences, is_strict: bool
) -> Scores:
    gold_labels, predicted_labels = set(chain(*gold_sequences)), set(chain(*predicted_sequences))
    scores = _count_tokens(gold_sequences) | {
        "accuracy": metrics.compute_accuracy(gold_sequences, predicted_sequences)
    }
    if NO_PATH_LABEL not in predicted_labels:
        scores["many_to_one"] = metrics.compute_many_to_one(gold_sequences, predicted_sequences)
    if are_span_labels(gold_labels):
        scheme = infer_scheme(gold_sequences) if is_strict else None
        span_scores = metrics.score_spans(gold_sequences, predicted_sequences, scheme)
        scores |= span_scores.micro._asdict() | {
            "strict": scheme,
            "macro": span_scores.macro._asdict(),
        }
        scores["types"] = {name: score._asdict() for name, score in span_scores.by_type.items()}
    elif is_strict:
        example_labels = ", ".join(sorted(gold_labels)[:5])
        raise InputError(f"--strict requires span labels such as B-PER and O, got {example_labels}")
    return scores | _score_per_label(gold_sequences, predicted_sequences)


def _count_tokens(sentences: Sentences) -> Scores:
    return {"sentences": len(sentences), "tokens": sum(map(len, sentences))}


def _score_per_label(gold_sequences: Sentences, predicted_sequences: Sentences) -> Scores:
    tag_set = set(chain(*gold_sequences))
    labels = [label for label in chain(*predicted_sequences) if label != NO_PATH_LABEL]
    unknown_labels = [label for label in labels if label not in tag_set]
    if 2 * len(unknown_labels) > len(labels):
        output.print_message(
            f"warning: most predicted labels, such as {unknown_labels[0]!r}, are not gold labels, "
            "so the tag sets differ; to read another column of GOLD, select it with --column"
        )
    top_confusions = metrics.count_confusions(gold_sequences, predicted_sequences).most_common(10)
    scores_by_label = metrics.score_labels(gold_sequences, predicted_sequences).by_type
    return {
        "confusions": [
            {"gold": gold_label, "predicted": predicted_label, "count": count}
            for (gold_label, predicted_label), count in top_confusions
        ],
        "per_label": {label: score._asdict() for label, score in scores_by_label.items()},
    }


def _score_likelihood(model: GenerativeTagger, sentences: Sentences) -> Scores:
    log_likelihood = sum(map(model.log_likelihood, sentences))
    perplexity = metrics.compute_perplexity(log_likelihood, sum(map(len, sentences)))
    return {
        "log_likelihood": output.encode_json_number(log_likelihood),
        "perplexity": output.encode_json_number(perplexity),
    }
