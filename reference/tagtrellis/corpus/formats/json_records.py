"""JSON and JSON Lines. `tag` writes each record back with every key that it had.

{"tokens": ["Owls", "hunt"], "tags": ["N", "V"]}       a record; one per line, or an array of them
{"text": [["Owls", "hunt"]], "NER": [["N", "V"]]}      all the sentences in one record
[[["Owls", "N"], ["hunt", "V"]]]                       sentences of [word, label] pairs
{"text": "Ann left", "spans": [[0, 3, "PER"]]}         spans with offsets: see `offsets.py`
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from sys import intern
from typing import Any

from tagtrellis.corpus import offsets
from tagtrellis.corpus.evidence import MISSING_LABEL_MARKERS, Evidence, are_known_labels
from tagtrellis.corpus.feature_columns import MISSING_VALUE
from tagtrellis.corpus.formats.base import Format, SentenceRecord, TaggingResult
from tagtrellis.corpus.header import make_unique_name
from tagtrellis.corpus.json_keys import JsonKeys, choose_keys, flatten_list
from tagtrellis.corpus.json_values import Record, flatten_task, format_json_value, parse_records
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.corpus.sample import FileSample
from tagtrellis.errors import InputError

_JSON_START_PATTERN = re.compile(
    r'[\[ ]*\{\s*"[^"]*"\s*:|\[\s*\[[\s\[]*["\[]|\[\s*\{\s*"|\[\s*"(\\.|[^"\\])*"\s*,'
)


class Json(Format):
    """JSON records. `read_sentences` selects the keys once, from all the records."""

    display_name = "JSON"
    suffixes = (".json", ".jsonl", ".ndjson")
    writes_json_lines = False  # even if the input is one array
    keys = JsonKeys(None, None, None, False, {})
    output_key = "labels"
    offset_unit: str | None = None  # of the offsets

    @classmethod
    def score_evidence(cls, sample: FileSample, options: ReadOptions) -> Evidence:
        leading_text = "".join(row.strip() for row in sample.rows[:4])
        return Evidence.CONTENT if _JSON_START_PATTERN.match(leading_text) else Evidence.NONE

    def read_sentences(self, lines: Iterable[str]) -> Iterator[SentenceRecord]:
        text = "".join("\n" if self.sample.has_comment_prefix(line) else line for line in lines)
        self.records, self.line_numbers, self.is_array = parse_records(text)
        self.key_names = list(dict.fromkeys(key for record in self.records for key in record))
        self.reads_labels = self.options.label_mode != "ignored"
        records = {}
        for i, record in enumerate(self.records):
            with self._locate_errors(i):
                record = flatten_task(record, self.reads_labels)
            if not (self.reads_labels and record.get("answer") in ("reject", "ignore")):
                records[i] = record
        if records:
            self.keys = keys = choose_keys(list(records.values()), self.options)
            self.label_candidates, self.label_column_name = keys.candidates, keys.labels
            if self.options.writes_labels:
                self.output_key = self._choose_output_key()
            yield from (self._read_offsets if keys.has_offsets else self._read_lists)(records)

    def format_sentence(self, sentence: SentenceRecord, result: TaggingResult) -> str:
        index, sentence_count, results = sentence.source
        results.append(result)
        if len(results) < (sentence_count or 1):
            return ""
        record = dict(self.records[index])
        for key, value in result.items():
            if self.keys.has_offsets or not key == self.keys.words == "tokens":
                name = self.output_key if key == "labels" else make_unique_name(key, self.key_names)
                record[name] = (
                    value
                    if sentence_count is None
                    else [sentence_result[key] for sentence_result in results]
                )
        if self.writes_json_lines or not self.is_array:
            return json.dumps(record) + "\n"
        is_last = index == len(self.records) - 1
        return ("" if index else "[\n") + json.dumps(record) + ("\n]\n" if is_last else ",\n")

    def describe_columns(self, is_written: bool) -> list[str]:
        keys, roles = self.keys, {self.keys.words: "words in"}
        roles |= dict.fromkeys(map(str, self.options.feature_columns), "features in")
        if keys.has_offsets:
            roles[keys.text] = "text in"
            if "tokens" in self.key_names:
                roles["tokens"] = "words in"
        if self.reads_labels:
            roles[keys.labels] = (
                f"spans counted in {self.offset_unit} in" if self.offset_unit else "labels in"
            )
        if is_written:
            preposition = "over" if self.output_key in self.key_names else "to"
            roles[self.output_key] = f"labels written {preposition}"
        parts = []
        if used_keys := ", ".join(f"{role} {key!r}" for key, role in roles.items() if key):
            parts.append(used_keys)
        if unused_keys := ", ".join(name for name in self.key_names if name not in roles):
            parts.append(f"unused keys: {unused_keys:.300}")
        return parts

    def _choose_output_key(self) -> str:
        if (column := self.options.column) is not None:
            if column in (self.keys.words, self.keys.text):
                raise InputError(f"the key {column!r} cannot contain both the words and the labels")
            return str(column)
        label_lists = [
            flatten_list(record["labels"])
            for record in self.records
            if record.get("labels") is not None
        ]
        cells = [
            cell
            for cells in label_lists
            for cell in cells or ()
            if cell not in MISSING_LABEL_MARKERS
        ]
        if None not in label_lists and (
            not cells or are_known_labels(cells, self.options.known_labels)
        ):
            return "labels"
        return make_unique_name("labels", self.key_names)

    def _read_lists(self, records: dict[int, Record]) -> Iterator[SentenceRecord]:
        for i, record in records.items():
            words, labels = record.get(self.keys.words), record.get(self.keys.labels)
            is_nested = isinstance(words, list) and words and isinstance(words[0], list)
            with self._locate_errors(i):
                list_pairs = _zip_lists(words, labels) if is_nested else [(words, labels)]
                sentences = [_convert_lists(*pair) for pair in list_pairs]
                columns = {
                    key: _read_feature_lists(record, key, words, bool(is_nested))
                    for key in map(str, self.options.feature_columns)
                }
            source: Any = i, len(list_pairs) if is_nested else None, []
            for j, (words, labels) in enumerate(sentences):
                yield SentenceRecord(
                    words,
                    labels,
                    [self.line_numbers[i]] * len(words),
                    source,
                    feature_columns={key: lists[j] for key, lists in columns.items()},
                )

    def _read_offsets(self, records: dict[int, Record]) -> Iterator[SentenceRecord]:
        keys, texts = self.keys, []
        for i, record in records.items():
            with self._locate_errors(i) as location:
                tokens = record.get(keys.words or "tokens") or []
                tokens = _convert_lists(tokens, None)[0] if keys.words else tokens
                text, tokens = offsets.locate_tokens(record.get(keys.text), tokens, self.options)
            spans = record.get(keys.labels) or []
            spans = spans if isinstance(spans, list) else [spans]
            texts.append(offsets.AnnotatedText(text, tokens, spans, location))
        units = offsets.CHARACTER_UNITS + (offsets.TOKEN_UNITS if keys.words else ())
        units = units if keys.text else offsets.TOKEN_UNITS + offsets.CHARACTER_UNITS
        offset_unit = self.options.offsets or offsets.choose_unit(texts, units)
        self.offset_unit = offset_unit if keys.labels else None
        for i, annotated_text in zip(records, texts, strict=True):
            words, labels = offsets.assign_span_labels(annotated_text, offset_unit)
            record_labels = labels if keys.labels else [None] * len(words)
            line_numbers, source = [self.line_numbers[i]] * len(words), (i, None, list[Any]())
            unsplit_words = [
                annotated_text.text[start:end] for start, end in annotated_text.token_offsets
            ]
            yield SentenceRecord(
                words,
                [*record_labels],
                line_numbers,
                source,
                annotated_text.text,
                None,
                unsplit_words,
            )

    @contextmanager
    def _locate_errors(self, index: int) -> Iterator[str]:
        location = f"record {index + 1} (from line {self.line_numbers[index]})"
        try:
            yield location
        except InputError as error:
            raise InputError(f"{location}: {error}") from None


def _read_feature_lists(record: Record, key: str, words: Any, is_nested: bool) -> list[list[str]]:
    """Return the values under `key` for each sentence of `record`, which has `words`."""
    try:
        list_pairs = _zip_lists(words, record[key]) if is_nested else [(words, record[key])]
        return [
            [value or MISSING_VALUE for value in _convert_lists(*pair)[1]] for pair in list_pairs
        ]
    except KeyError, InputError:
        raise InputError(
            f"the feature column {key} must have one string or integer for each word"
        ) from None


def _zip_lists(words: Any, labels: Any) -> list[tuple[Any, Any]]:
    if not isinstance(words, list):
        raise InputError(f"the words must be a list, got {format_json_value(words):.40}")
    if not isinstance(labels, list | None):
        raise InputError(f"the labels must be a list, got {format_json_value(labels):.40}")
    if labels is not None and len(labels) != len(words):
        raise InputError(
            f"expected one label per word, got {len(words)} words and {len(labels)} labels"
        )
    return list(zip(words, labels or [None] * len(words), strict=True))


def _convert_lists(words: Any, labels: Any) -> tuple[list[str], list[str | None]]:
    pairs = _zip_lists(words, labels)
    labels = [
        None if label is None or label in MISSING_LABEL_MARKERS else _convert_to_string(label)
        for _, label in pairs
    ]
    return list(map(_convert_to_string, words)), labels


def _convert_to_string(value: Any) -> str:
    """Return the word or label `value` as a string. Data sets often use integer labels."""
    if type(value) not in (str, int) or value == "":
        raise InputError(
            f"a word or label must be a non-empty string or an integer, "
            f"got {format_json_value(value):.40}"
        )
    return intern(str(value))
