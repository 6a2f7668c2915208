"""Running decoders on a gold corpus for `eval`, and counting search errors and model errors."""

from collections.abc import Sequence
from math import inf, isclose
from time import perf_counter
from typing import NamedTuple

from tagtrellis.errors import NoPathError
from tagtrellis.inference.forward_backward import compute_labelling_score
from tagtrellis.tokens import Token
from tagtrellis_tui.commands import output
from tagtrellis_tui.commands.decoder_options import DecoderChoice
from tagtrellis_tui.commands.decoding import SentenceDecoder
from tagtrellis_tui.commands.score_tables import Scores

NO_PATH_LABEL = "_"  # never a gold label, so it always counts as an error
VITERBI = DecoderChoice("viterbi", {})


class DecoderRun(NamedTuple):
    label_sequences: list[list[str]]
    path_scores: list[float]
    gold_scores: list[float]  # empty unless the gold labels were given
    seconds: float  # in the search alone, without building each trellis


def run_decoder(
    decoder: SentenceDecoder,
    choice: DecoderChoice,
    sentences: Sequence[Sequence[Token]],
    gold_sequences: Sequence[Sequence[str | None]] = (),
) -> DecoderRun:
    """Decode `sentences` with `choice`, and score any `gold_sequences` in the same trellises. A
    sentence with no path is labelled with NO_PATH_LABEL.
    """
    gold_scores = []
    label_sequences, path_scores, seconds, failure_messages = [], [], 0.0, []
    with output.show_progress(choice.format_options(), len(sentences)) as update_progress:
        for sentence_number, tokens in enumerate(sentences, 1):
            trellis = decoder.build_trellis(tokens)
            start_time = perf_counter()
            try:
                labels, score = decoder.decode_trellis(trellis, choice)
            except NoPathError as error:
                labels, score = [NO_PATH_LABEL] * len(tokens), -inf
                failure_messages.append(f"sentence {sentence_number}: {error}")
            seconds += perf_counter() - start_time
            label_sequences.append(labels)
            path_scores.append(score)
            if gold_sequences:
                gold_scores.append(
                    compute_labelling_score(trellis, gold_sequences[sentence_number - 1])
                )
            update_progress(sentence_number)
    if failure_messages and choice in decoder.choices:
        prefix = "" if len(decoder.choices) == 1 else f"with {choice.format_options()}, "
        output.print_message(
            f"warning: {prefix}{len(failure_messages):,} of {len(sentences):,} sentences have no "
            f"path, and count as errors; the first is {failure_messages[0]}"
        )
    return DecoderRun(label_sequences, path_scores, gold_scores, seconds)


def summarize_predicted_scores(run: DecoderRun, viterbi_run: DecoderRun) -> Scores:
    return {
        "predicted_score": output.encode_json_number(sum(run.path_scores)),
        "impossible_predicted_count": run.path_scores.count(-inf),
        "search_error_count": sum(
            map(is_lower_score, run.path_scores, viterbi_run.path_scores, strict=True)
        ),
    }


def summarize_gold_scores(viterbi_run: DecoderRun) -> Scores:
    if not (gold_scores := viterbi_run.gold_scores):
        return {}
    return {
        "gold_score": output.encode_json_number(sum(gold_scores)),
        "impossible_gold_count": gold_scores.count(-inf),
        "model_error_count": sum(
            map(is_lower_score, gold_scores, viterbi_run.path_scores, strict=True)
        ),
    }


def is_lower_score(score: float, best_score: float) -> bool:
    """Whether `score` is below `best_score` by more than rounding."""
    return score < best_score and not isclose(score, best_score, rel_tol=1e-12, abs_tol=1e-9)
