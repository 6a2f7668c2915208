"""Selecting the keys of JSON records that contain the words, the text and the labels."""

import re
from typing import Any, NamedTuple

from tagtrellis.corpus.header import LABEL_NAME_PATTERN, TEXT_NAME_PATTERN, WORD_NAME_PATTERN
from tagtrellis.corpus.json_values import Record
from tagtrellis.corpus.layout import Candidates, choose_label_column, describe_choices
from tagtrellis.corpus.offsets import is_span, parse_span
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.errors import InputError, format_parameter

_TEXT_KEYS = ("text", "sentence", "content", "data")
_SPANS_KEY_PATTERN = re.compile(r"spans|entities|ents|labels?|annotations|completions|predictions")


class JsonKeys(NamedTuple):
    text: str | None
    words: str | None
    labels: str | None
    has_offsets: bool  # the records are read as texts with spans, not as parallel lists
    candidates: Candidates


def choose_keys(records: list[Record], options: ReadOptions) -> JsonKeys:
    text_key, key_names = _choose_text_key(records, options), f"{', '.join(records[0]):.200}"
    lists_by_key, spans_by_key = _collect_lists(records, has_text=text_key is not None)
    _remove_feature_keys(lists_by_key, options, key_names)
    word_key = _choose_word_key(lists_by_key, options, has_text=text_key is not None)
    if not (word_key or text_key):
        raise InputError(
            f"records must have a list of words or a text, but the keys are {key_names}"
        )
    label_lists = {
        key: labels
        for key, labels in lists_by_key.items()
        if word_key and key != word_key and not _is_word_or_text_name(key)
    }
    has_label_list = _has_label_list(label_lists)
    label_key = _choose_label_key(label_lists, spans_by_key, options, key_names)
    candidates = label_lists | spans_by_key
    # The spans that `tag` adds are derived from its labels, so they are not a candidate.
    if has_label_list and "score" in records[0]:
        for key in _find_added_key("spans", spans_by_key):
            del candidates[key]
    has_only_spans = bool(not label_key and spans_by_key and not has_label_list)
    has_offsets = label_key in spans_by_key or not word_key or has_only_spans
    return JsonKeys(text_key, word_key, label_key, has_offsets, candidates)


def flatten_list(value: Any) -> list[str] | None:
    """Return the strings of `value`, a list or a list of lists of scalars, or else None."""
    if not isinstance(value, list) or (value and is_span(value[0])):
        return None
    cells = [cell for item in value for cell in (item if isinstance(item, list) else [item])]
    are_scalars = {list, dict, float}.isdisjoint(map(type, cells))
    return [str(cell) for cell in cells if cell is not None] if are_scalars else None


def _choose_text_key(records: list[Record], options: ReadOptions) -> str | None:
    keys = _TEXT_KEYS if options.word_column is None else [str(options.word_column)]
    return next(
        (key for key in keys if any(type(record.get(key)) is str for record in records)), None
    )


def _remove_feature_keys(
    lists_by_key: dict[str, Any], options: ReadOptions, key_names: str
) -> None:
    for name in map(str, options.feature_columns):
        if name in options.column_names or lists_by_key.pop(name, None) is None:
            raise InputError(
                f"the feature column {name} must be the key of a list other than the words and the "
                f"labels; choose among {key_names} with {format_parameter('feature_columns')}"
            )


def _is_word_or_text_name(key: str) -> bool:
    return bool(WORD_NAME_PATTERN.fullmatch(key) or TEXT_NAME_PATTERN.fullmatch(key))


def _has_label_list(label_lists: Candidates) -> bool:
    return any(LABEL_NAME_PATTERN.fullmatch(key) and label_lists[key] for key in label_lists)


def _choose_label_key(
    label_lists: dict[str, Any], spans_by_key: dict[str, Any], options: ReadOptions, key_names: str
) -> str | None:
    """Return the key that `options` names, or else that of a list of labels, or else of spans."""
    if options.label_mode == "ignored":
        return None
    if options.column is not None:
        if (key := str(options.column)) not in label_lists | spans_by_key:
            choices = describe_choices(label_lists | spans_by_key) or "a file with labels"
            raise InputError(f"no record has labels under the key {key!r}; choose {choices}")
        return key
    candidates = label_lists
    if spans_by_key and not _has_label_list(label_lists):
        span_keys = [key for key in spans_by_key if spans_by_key[key] and key != "predictions"]
        candidates = {key: spans_by_key[key] for key in span_keys or list(spans_by_key)[:1]}
    if candidates:
        return choose_label_column(candidates, has_names=True)
    if options.label_mode == "required":
        raise InputError(
            'records must have a list of labels or spans such as [[0, 3, "PER"]], '
            f"but the keys are {key_names}"
        )
    return None


def _choose_word_key(lists_by_key: Candidates, options: ReadOptions, has_text: bool) -> str | None:
    keys = list(filter(WORD_NAME_PATTERN.fullmatch, lists_by_key))
    if options.word_column is not None:
        keys = [key for key in lists_by_key if key == options.word_column]
    elif not (keys or has_text):
        non_label_keys = [key for key in lists_by_key if not LABEL_NAME_PATTERN.fullmatch(key)]
        keys = list(filter(TEXT_NAME_PATTERN.fullmatch, lists_by_key)) or non_label_keys
    if len(keys := _find_added_key("tokens", dict.fromkeys(keys, ())) or keys) > 1:
        choices = describe_choices({key: lists_by_key[key] for key in keys}, "word_column")
        raise InputError(f"more than one key could contain the words; choose {choices}")
    return keys[0] if keys else None


def _collect_lists(records: list[Record], has_text: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the values of the word or label lists in `records`, and the span labels, by key."""
    lists_by_key, spans_by_key = {}, {}
    for key in dict.fromkeys(
        key for record in records for key in record if isinstance(record[key], list)
    ):
        items = [
            item for record in records if isinstance(record.get(key), list) for item in record[key]
        ]
        starts_with_span = items and key != "tokens" and is_span(items[0])
        has_span_name = has_text and _SPANS_KEY_PATTERN.fullmatch(key)
        if (has_span_name or starts_with_span) and all(
            isinstance(item, list | dict) for item in items
        ):
            spans_by_key[key] = [str(parse_span(item)[2]) for item in items]
        elif (cells := flatten_list(items)) is not None:
            lists_by_key[key] = cells
    return lists_by_key, spans_by_key


def _find_added_key(name: str, keys: Candidates) -> list[str]:
    """Return a list of the last of `keys` that equals `name` without "predicted_" prefixes."""
    return [key for key in keys if key.replace("predicted_", "") == name][-1:]
