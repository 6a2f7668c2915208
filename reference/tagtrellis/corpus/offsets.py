"""A text with spans given by offsets, as doccano, Label Studio, Prodigy and spaCy write them.

Tools count offsets in different units, so the reader selects the unit that aligns the spans with
token boundaries. A token is split if a span boundary lies inside it.

>>> example = AnnotatedText("🎉 Ann left", [(0, 1), (2, 5), (6, 10)], [[3, 6, "PER"]], "record 1")
>>> choose_unit([example], CHARACTER_UNITS)
'utf-16'
>>> assign_span_labels(example, "utf-16")
(['🎉', 'Ann', 'left'], ['O', 'B-PER', 'O'])
"""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from tagtrellis.corpus.json_values import format_json_value
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.corpus.tokenizer import find_token_offsets, split_at_spaces
from tagtrellis.errors import InputError, format_parameter
from tagtrellis.spans import Span

type Offsets = list[tuple[int, int]]

CHARACTER_UNITS = ("code-points", "utf-16")
TOKEN_UNITS = ("tokens", "tokens-inclusive")  # only the last unit includes the end offset
UNITS = CHARACTER_UNITS + TOKEN_UNITS
MAX_MISALIGNED_FRACTION = 0.2  # of span boundaries may lie inside tokens; one is always allowed
MIN_EXCLUSIVE_SPAN_COUNT = 20  # if this many spans were inclusive, some would have start == end

_FIELD_KEYS = (
    ("start_char", "start_offset", "start", "begin"),
    ("end_char", "end_offset", "end"),
    ("label", "type", "labels", "entity_group", "tag"),
)


class AnnotatedText(NamedTuple):
    text: str
    token_offsets: Offsets  # in code points
    raw_spans: list[Any]  # unparsed JSON values
    location: str  # for messages


def parse_span(value: Any) -> list[Any]:
    """Return [start, end, label] of the span `value` in any notation. A missing field is None."""
    if not isinstance(value, dict):
        return [*(value if isinstance(value, list) else []), None, None, None][:3]
    start, end, label = (
        next((value[key] for key in keys if key in value), None) for keys in _FIELD_KEYS
    )
    match value:
        case {"span": [start, end]} | {"offsets": [start, end]} | {"offset": [start, end]}:
            pass
    return [start, end, label[0] if isinstance(label, list) and len(label) == 1 else label]


def is_span(value: Any) -> bool:
    return list(map(type, parse_span(value))) == [int, int, str]


def locate_tokens(text: Any, tokens: Any, options: ReadOptions) -> tuple[str, Offsets]:
    """Return `text` and the offsets of `tokens`. If `tokens` is empty, `text` is tokenized."""
    if isinstance(tokens, list) and set(map(type, tokens)) == {str}:
        with suppress(InputError):  # tokens such as -LRB- are not in the text
            return text, find_token_offsets(tokens, text if isinstance(text, str) else "")
        return " ".join(tokens), find_token_offsets(tokens, " ".join(tokens))
    if not isinstance(text, str):
        raise InputError(f"the text must be a string, got {format_json_value(text):.40}")
    if not (isinstance(tokens, list) and tokens):
        split_text = split_at_spaces if options.offsets in TOKEN_UNITS else options.split
        return text, find_token_offsets(split_text(text), text)
    offsets = [(start, end) for start, end, _ in map(parse_span, tokens)]
    if not all(
        type(start) is type(end) is int and 0 <= start <= end <= len(text) for start, end in offsets
    ):
        raise InputError(
            f"tokens must all be strings or all have offsets in [0, {len(text)}], "
            f"got {format_json_value(tokens):.80}"
        )
    return text, [(start, end) for start, end in offsets if text[start:end].strip()]


def choose_unit(texts: Sequence[AnnotatedText], units: Sequence[str]) -> str:
    """Return the first of `units` that puts the fewest span boundaries of `texts` inside tokens."""
    spans_by_unit, errors = {}, []
    for unit in units:
        try:
            spans_by_unit[unit] = [convert_spans(text, unit) for text in texts]
        except InputError as error:
            errors.append(error)
    if not spans_by_unit:
        raise errors[0]
    misalignments = {
        unit: _list_misaligned_boundaries(texts, spans) for unit, spans in spans_by_unit.items()
    }
    best_unit = min(spans_by_unit, key=lambda unit: len(misalignments[unit]))
    boundary_count = 2 * sum(map(len, spans_by_unit[best_unit]))
    if len(misalignments[best_unit]) > max(1, MAX_MISALIGNED_FRACTION * boundary_count):
        raise InputError(
            f"{len(misalignments[best_unit]):,} of {boundary_count:,} span boundaries are inside "
            f"words, first in {misalignments[best_unit][0]}; specify the unit with "
            f"{format_parameter('offsets')} ({', '.join(UNITS)}), or make each character a token "
            f"with {format_parameter('split')}"
        )
    alternative_unit = {"code-points": "utf-16", "tokens": "tokens-inclusive"}.get(
        best_unit, best_unit
    )
    is_tied = alternative_unit in spans_by_unit and len(misalignments[alternative_unit]) == len(
        misalignments[best_unit]
    )
    is_conclusive = best_unit == "tokens" and boundary_count >= 2 * MIN_EXCLUSIVE_SPAN_COUNT
    if (
        is_tied
        and spans_by_unit[alternative_unit] != spans_by_unit[best_unit]
        and not is_conclusive
    ):
        choices = " or ".join(
            format_parameter("offsets", unit) for unit in (best_unit, alternative_unit)
        )
        raise InputError(f"the offset unit is ambiguous; choose {choices}")
    return best_unit


def convert_spans(annotated_text: AnnotatedText, unit: str) -> list[Span]:
    """Convert the spans of `annotated_text` from `unit` to code points, trimmed and sorted."""
    text, tokens, spans = annotated_text.text, annotated_text.token_offsets, set()
    starts = ends = {i: i for i in range(len(text) + 1)} if annotated_text.raw_spans else {}
    if unit == "utf-16" and not text.isascii():
        widths = (2 if character > "\uffff" else 1 for character in text)
        starts = ends = {offset: i for i, offset in enumerate(accumulate(widths, initial=0))}
    elif unit in TOKEN_UNITS:
        starts = dict(enumerate(start for start, _ in tokens))
        ends = dict(enumerate((end for _, end in tokens), 1 if unit == "tokens" else 0))
    elif unit not in UNITS:
        raise InputError(f"offsets must be one of {', '.join(UNITS)}, got {unit!r}")
    for value in annotated_text.raw_spans:
        if isinstance(value, dict) and value.get("answer") == "reject":  # rejected in Prodigy
            continue
        start, end, label = parse_span(value)
        if not is_span(value):
            raise _build_span_error(
                annotated_text, value, "is not a span of two integers and a label"
            )
        span_text = text[starts[start] : ends[end]] if start in starts and end in ends else ""
        if not span_text.strip():
            reason = f"covers no word of a text of {len(text)} characters, counted in {unit}"
            raise _build_span_error(annotated_text, value, reason)
        expected_text = value.get("text") if isinstance(value, dict) else None
        if isinstance(expected_text, str) and "".join(expected_text.split()) != "".join(
            span_text.split()
        ):
            raise _build_span_error(
                annotated_text,
                value,
                f"has offsets that select {span_text!r}, expected {expected_text!r}",
            )
        start = starts[start] + len(span_text) - len(span_text.lstrip())
        spans.add(Span(label, start, start + len(span_text.strip())))
    return sorted(spans, key=lambda span: (span.start, span.end, span.type))


def assign_span_labels(annotated_text: AnnotatedText, unit: str) -> tuple[list[str], list[str]]:
    """Return the words of `annotated_text`, split at span boundaries, and their IOB2 labels."""
    text, spans = annotated_text.text, convert_spans(annotated_text, unit)
    for previous_span, next_span in pairwise(spans):
        if next_span.start < previous_span.end:
            description = " and ".join(
                f"{span.type} {text[span.start : span.end]!r}"
                for span in (previous_span, next_span)
            )
            raise InputError(
                f"{annotated_text.location}: {description} overlap; spans must be disjoint"
            )
    span_boundaries = sorted({boundary for span in spans for boundary in (span.start, span.end)})
    offsets: Offsets = []
    for start, end in annotated_text.token_offsets:
        inner_boundaries = span_boundaries[
            bisect_right(span_boundaries, start) : bisect_left(span_boundaries, end)
        ]
        offsets += pairwise([start, *inner_boundaries, end])
    labels, starts = ["O"] * len(offsets), [start for start, _ in offsets]
    for label, start, end in spans:
        first_index = bisect_left(starts, start)
        for i in range(first_index, bisect_left(starts, end)):
            labels[i] = f"B-{label}" if i == first_index else f"I-{label}"
    return [text[start:end] for start, end in offsets], labels


def _list_misaligned_boundaries(
    texts: Sequence[AnnotatedText], spans: list[list[Span]]
) -> list[str]:
    """Describe each boundary of `spans` that is not a token boundary in `texts`."""
    descriptions = []
    for annotated_text, text_spans in zip(texts, spans, strict=True):
        boundaries = {boundary for token in annotated_text.token_offsets for boundary in token}
        for _, start, end in text_spans:
            description = f"{annotated_text.location}, {annotated_text.text[start:end]!r:.40}"
            descriptions += [description for boundary in (start, end) if boundary not in boundaries]
    return descriptions


def _build_span_error(annotated_text: AnnotatedText, value: Any, reason: str) -> InputError:
    span = json.dumps(value, ensure_ascii=False)
    return InputError(f"{annotated_text.location}: {span:.80} {reason}")
