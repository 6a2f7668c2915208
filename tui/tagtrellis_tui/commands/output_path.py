"""Validation of an output path before a command starts its work.

A glob pattern after `--output` makes the first matching file the output. To prevent data loss, an
existing file is overwritten only if it is of the kind that the command writes.
"""

import gzip
import os
import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from enum import Enum

from tagtrellis import load
from tagtrellis.corpus.detection import detect_format
from tagtrellis.corpus.lines import STANDARD_INPUT, get_codec, get_file_name
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.corpus.sample import FileSample
from tagtrellis.errors import InputError
from tagtrellis.files import FilePath, is_gzipped, is_regular_file, open_atomic
from tagtrellis_tui.text import EXPORT_MARKER

STDIN_DESCRIPTOR, STDOUT_DESCRIPTOR = 0, 1
SAMPLE_BYTE_COUNT = 65_536
MIN_TABLE_ROW_COUNT = 4  # fewer lines of prose may have equal word counts by chance
CHECK_REPORT_COLUMNS = ("function", "verdict", "stage", "line", "bug", "detail")

_SAVED_MODEL_PATTERN = re.compile(r'\s*\{\s*"format"\s*:\s*"tagtrellis"')
_JSON_LABELS_PATTERN = re.compile(r'"(predicted_)*(score|tokens)":')
_SOURCE_SUFFIXES = (".py", ".ipynb")


class FileKind(Enum):
    """The kind of content in a file. The value is its description in error messages."""

    MODEL = "a model"
    CHECK_REPORT = "a check report"
    TAGGED_TEXT = "tagged text"  # word/TAG, or JSON with labels
    COLUMNS = "a table"
    CSV = "a CSV table"
    JSON = "JSON data"
    EXPORT = "an export of tagtrellis"
    CLASS_LABELS = "a classifier's labels"
    TEXT = "plain text"
    SOURCE_CODE = "source code"
    BINARY = "binary data"


class _TrialWriteFinished(Exception):
    """Raised to exit `open_atomic` before it replaces the file."""


def validate_output(
    path: str | None,
    input_paths: Iterable[FilePath | None],
    kind: FileKind,
    encoding: str = "utf-8",
    class_labels: Collection[str] = (),
) -> None:
    """Raise InputError if `path` is one of `input_paths`, is not a writable file, or has content
    other than `kind`. A `path` of None means standard output.
    """
    output_file = STDOUT_DESCRIPTOR if path is None else path
    for input_path in filter(None, input_paths):
        input_file = STDIN_DESCRIPTOR if input_path == STANDARD_INPUT else input_path
        if (
            is_regular_file(input_file)
            and is_regular_file(output_file)
            and os.path.samefile(input_file, output_file)
        ):
            raise InputError(
                f"{get_file_name(input_path)} is an input; the output must be a different file"
            )
    if path is None:
        return
    if os.path.isdir(path) or not os.path.basename(path):
        raise InputError(f"the output must be a file, but {path!r} is a directory")
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only; the output must be writable")
    if is_regular_file(path):
        existing_kind = detect_file_kind(path, encoding, class_labels)
        is_tag_output = (
            kind in (FileKind.COLUMNS, FileKind.CSV) and existing_kind is FileKind.TAGGED_TEXT
        )
        if existing_kind not in (None, kind) and not is_tag_output:
            raise InputError(
                f"{path} contains {existing_kind.value}, and would be replaced by {kind.value}; "
                "choose another output, or delete that file first"
            )
    if is_regular_file(path) or not os.path.exists(path):  # a trial write would send EOF to a pipe
        with suppress(_TrialWriteFinished), open_atomic(path):
            raise _TrialWriteFinished


def detect_file_kind(path: str, encoding: str, class_labels: Collection[str]) -> FileKind | None:
    """Return the FileKind of the existing file at `path`, or None if it is blank."""
    try:
        with gzip.open(path) if is_gzipped(path) else open(path, "rb") as file:
            sample_bytes = file.read(SAMPLE_BYTE_COUNT)
    except EOFError, zlib.error, gzip.BadGzipFile:
        return FileKind.BINARY
    text = sample_bytes.decode(get_codec(encoding) if b"\0" in sample_bytes else "utf-8", "replace")
    text = text.removeprefix("\ufeff")
    lines = [line for line in text.splitlines() if line.strip()]
    if not lines:
        return None
    if "\0" in text:
        return FileKind.BINARY
    if EXPORT_MARKER in "".join(lines[:2]):
        return FileKind.EXPORT
    if path.lower().endswith(_SOURCE_SUFFIXES):
        return FileKind.SOURCE_CODE
    if _SAVED_MODEL_PATTERN.match(text) or (text.lstrip()[0] == "{" and _is_model_file(path)):
        return FileKind.MODEL
    if lines[0] == ",".join(CHECK_REPORT_COLUMNS):
        return FileKind.CHECK_REPORT
    if set(lines[:-1] or lines) <= set(class_labels) or re.match(
        r'{"label": .*"probabilities"', text
    ):
        return FileKind.CLASS_LABELS
    if text.lstrip()[0] in "[{" and '"' in "".join(lines[:3]):
        return FileKind.TAGGED_TEXT if _JSON_LABELS_PATTERN.search(text) else FileKind.JSON
    return _detect_text_kind(path, lines)


def _is_model_file(path: str) -> bool:
    try:
        load(path)
    except InputError:
        return False
    return True


def _detect_text_kind(path: str, lines: list[str]) -> FileKind:
    """Classify `lines` as a table, as tagged text in a format that `tag` writes, or as text."""
    rows = [
        line for line in lines[:-1] or lines if line[0] not in "#>"
    ]  # the last may be truncated
    if rows and all("/" in row.split()[0] and "\t" not in row for row in rows):
        return FileKind.TAGGED_TEXT
    width_counts = Counter(len(row.split()) for row in rows)
    is_table = (
        len(width_counts) == 1
        and min(width_counts) > 1
        and width_counts.total() >= MIN_TABLE_ROW_COUNT
    )
    format_name = "text"
    with suppress(InputError):
        format_name = detect_format(FileSample(path, lines), ReadOptions("required"))
    if format_name == "csv":
        return FileKind.CSV
    if format_name not in ("text", "columns", "conllu"):
        return FileKind.TAGGED_TEXT
    has_columns = format_name != "text" and any(len(row.split()) > 1 for row in rows)
    is_table = is_table or has_columns or (bool(rows) and all("\t" in row for row in rows))
    return FileKind.COLUMNS if is_table else FileKind.TEXT
