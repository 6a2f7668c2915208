"""Parsing a JSON or JSON Lines file into a list of records."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tagtrellis.corpus.lines import BYTE_ORDER_MARK
from tagtrellis.errors import InputError
from tagtrellis.files import reject_repeated_keys

type Record = dict[Any, Any]

_VALUE_START_PATTERN = re.compile(f"[^ \t\r\n{BYTE_ORDER_MARK}]")


def parse_records(text: str) -> tuple[list[Record], list[int], bool]:
    """Return the records in `text`, their line numbers, and whether `text` is one array."""
    values, records, line_numbers, is_array = list(_iter_values(text)), [], [], False
    for line_number, value in values:
        match value:  # spaCy's training data inside an object
            case {"annotations": [*items], **rest} if "text" not in rest and any(items):
                if all(map(_is_text_and_spans, filter(None, items))):
                    value = [[text, rest | spans] for text, spans in filter(None, items)]
        is_array = isinstance(value, list) and not (_is_text_and_spans(value) or _is_pairs(value))
        for item in value if is_array else [value]:
            if _is_text_and_spans(item):
                item = {"text": item[0], **item[1]}
            elif _is_pairs(item):
                item = {"tokens": [word for word, _ in item], "labels": [tag for _, tag in item]}
            if not isinstance(item, dict):
                example = '{"tokens": [...], "labels": [...]}'
                raise InputError(
                    f"line {line_number}: expected a record such as {example}, "
                    f"got {format_json_value(item):.40}"
                )
            records.append(item)
            line_numbers.append(line_number)
    return records, line_numbers, is_array and len(values) == 1


def flatten_task(record: Record, needs_labels: bool) -> Record:
    """Return a Label Studio task with its text and spans as keys, or else `record` unchanged."""
    if not isinstance(data := record.get("data"), dict):
        return record
    texts = [value for value in data.values() if isinstance(value, str)]
    flat_record = ({"text": texts[0]} if len(texts) == 1 else {}) | data | record
    for key in ("annotations", "completions", "predictions"):
        if isinstance(annotations := record.get(key), list) and str not in map(type, annotations):
            span_lists = [
                spans
                for annotation in annotations
                if (spans := _list_spans(annotation)) is not None
            ]
            distinct_annotations = {frozenset(map(json.dumps, spans)) for spans in span_lists}
            if key != "predictions" and needs_labels and len(distinct_annotations) > 1:
                raise InputError(
                    f"the task's {len(span_lists)} annotations differ; export one per task"
                )
            flat_record[key] = span_lists[0] if span_lists else []
            if key != "predictions" and not span_lists:
                flat_record["answer"] = "ignore"  # unannotated, which differs from having no spans
    return flat_record


def format_json_value(value: Any) -> str:
    """Return `value` as JSON, for an error message."""
    try:
        return json.dumps(value)
    except RecursionError:  # the decoder accepts deeper nesting than the encoder
        return "a deeply nested value"


def _list_spans(annotation: Any) -> list[Record] | None:
    match annotation:
        case {"result": [*results]} if not annotation.get("was_cancelled"):
            values = [result.get("value") for result in results if isinstance(result, dict)]
            return [value for value in values if isinstance(value, dict) and "labels" in value]
    return None


def _iter_values(text: str) -> Iterator[tuple[int, Any]]:
    """Yield the line number and the value of each top-level JSON value in `text`."""
    decoder = json.JSONDecoder(object_pairs_hook=reject_repeated_keys)
    line_number, start, end = 1, 0, 0
    while match := _VALUE_START_PATTERN.search(text, end):
        line_number += text.count("\n", start, match.start())
        start = match.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except InputError as error:
            raise InputError(f"line {line_number}: {error}") from None
        except json.JSONDecodeError as error:
            raise InputError(f"line {error.lineno} is not valid JSON: {error.msg}") from None
        except RecursionError, ValueError:
            raise InputError(
                f"line {line_number} exceeds the JSON limit on nesting depth or number length"
            ) from None
        yield line_number, value


def _is_pairs(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(pair, list) and len(pair) == 2 and {list, dict}.isdisjoint(map(type, pair))
        for pair in value
    )


def _is_text_and_spans(value: Any) -> bool:
    """Whether `value` is spaCy's training data: ["Ann left", {"entities": [[0, 3, "PER"]]}]."""
    is_pair = isinstance(value, list) and list(map(type, value)) == [str, dict]
    return is_pair and "text" not in value[1]
