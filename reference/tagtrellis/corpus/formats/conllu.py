"""CoNLL-U, and CoNLL-U Plus, which declares its columns. Labels may be a key of MISC: a=1|b=2."""

import re
from collections import defaultdict
from operator import itemgetter

from tagtrellis.corpus.cells import Dialect, Rows, get_column
from tagtrellis.corpus.evidence import (
    MISSING_LABEL_MARKERS,
    NUMBER_PATTERN,
    Evidence,
    are_known_labels,
)
from tagtrellis.corpus.feature_columns import parse_keys, validate_label_column
from tagtrellis.corpus.formats.base import SentenceRecord, TaggingResult
from tagtrellis.corpus.formats.table import Table, TokenRows
from tagtrellis.corpus.header import make_unique_name
from tagtrellis.corpus.layout import Layout, choose_label_column, resolve_column
from tagtrellis.corpus.lines import get_line_ending, strip_line
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.corpus.sample import FileSample
from tagtrellis.corpus.tokenizer import split_at_spaces
from tagtrellis.errors import InputError, format_parameter
from tagtrellis.spans import are_span_labels

STANDARD_COLUMNS = (
    "id",
    "form",
    "lemma",
    "upos",
    "xpos",
    "feats",
    "head",
    "deprel",
    "deps",
    "misc",
)
TAG_COLUMNS = ("upos", "xpos", "deprel")
COLUMN_NAMESPACE = "tagtrellis:"  # CoNLL-U Plus requires one in the name of a project's own column
_DECLARATION_PATTERN = re.compile(r"#\s*global\.columns\s*=(.*)")


class Conllu(Table):
    display_name = "CoNLL-U"
    suffixes = (".conllu", ".conllup")
    has_hash_comments = True

    def __init__(self, sample: FileSample, options: ReadOptions) -> None:
        super().__init__(sample, options)
        names = _read_declaration(sample) or STANDARD_COLUMNS
        lines = [row for row in sample.rows if row[0] != "#"]
        self.dialect = Dialect("\t" if any("\t" in line for line in lines) else " ")
        self.id_column = i = names.index("id") if "id" in names else None
        rows = self.dialect.parse_sample(lines)
        rows = [row for row in rows if i is None or "".join(row[i : i + 1]).isdecimal()]
        word_column = resolve_column(options.word_column or "form", names, len(names))
        other_columns = [
            j for j in range(len(names)) if j not in (word_column, i) and get_column(rows, j)
        ]
        counter = None if i is None else (i, "1")
        self.layout = Layout(len(names), word_column, None, names, (), other_columns, counter)
        self.layout = self.layout.select_feature_columns(rows, options)
        self.misc_values = _collect_values(rows, names.index("misc")) if "misc" in names else {}
        tag_names = [name for name in names if name in TAG_COLUMNS or name not in STANDARD_COLUMNS]
        feature_names = [column.name for column in self.layout.feature_columns]
        tag_names = [name for name in tag_names if name not in feature_names]
        self.label_candidates = {name: get_column(rows, names.index(name)) for name in tag_names}
        self.layout = layout = self._find_label_column(rows)
        self.label_candidates |= {f"misc:{key}": values for key, values in self.misc_values.items()}
        validate_label_column(layout.feature_columns, layout.label_column, layout.key)
        self.default_label = ""
        if layout.label_column is not None:
            name = layout.get_column_name(layout.label_column)
            if layout.label_column in (word_column, i):
                raise InputError(
                    f"the label column must differ from the word and ID columns, got {name}"
                )
            self.label_column_name = f"{name}:{layout.key}" if layout.key else name
            if layout.key and options.label_mode == "required":
                self.default_label = _find_default_label(rows, layout.label_column, layout.key)

    @classmethod
    def score_evidence(cls, sample: FileSample, options: ReadOptions) -> Evidence:
        first_row = next((row for row in sample.rows if row[0] != "#"), "")
        if "\t" in first_row:
            has_id = bool(NUMBER_PATTERN.fullmatch((cells := first_row.split("\t"))[0]))
        else:  # as copied from a web page
            has_id = "_" in (cells := split_at_spaces(first_row)) and cells[0] in ("1", "1-2")
        is_match = _read_declaration(sample) or (has_id and len(cells) == len(STANDARD_COLUMNS))
        return Evidence.CONTENT if is_match else Evidence.NONE

    def build_sentence(self, rows: TokenRows, source: dict[int, str]) -> SentenceRecord:
        """Build a sentence from `rows`, omitting ranges such as 2-3 and empty nodes such as 3.1."""
        column = self.id_column
        if column is not None and not "".join(map(itemgetter(column), rows.values())).isdecimal():
            for line_number in [
                line_number for line_number, cells in rows.items() if not cells[column].isdecimal()
            ]:
                if not NUMBER_PATTERN.fullmatch(token_id := rows.pop(line_number)[column]):
                    raise InputError(
                        f"line {line_number} starts with {token_id!r}, "
                        "expected a token ID such as 2, 2-3 or 3.1"
                    )
        return super().build_sentence(rows, source)

    def format_sentence(self, sentence: SentenceRecord, result: TaggingResult) -> str:
        """Format `sentence`. An added column is declared, and is `_` in rows that are not words."""
        source, name = dict(sentence.source), self.layout.new_name
        for line_number in source.keys() - sentence.line_numbers if name else ():
            row = strip_line(text := source[line_number])
            if _DECLARATION_PATTERN.match(row):
                source[line_number] = (
                    text.rstrip("\r\n") + f" {name}".upper() + get_line_ending(text)
                )
            elif row[:1].isdecimal():
                source[line_number] = self.dialect.replace_cell(text, self.layout.width, "_")
        return super().format_sentence(sentence._replace(source=source), result)

    def parse_label(self, cell: str) -> str | None:
        key = self.layout.key
        return super().parse_label(parse_keys(cell).get(key, self.default_label) if key else cell)

    def format_label(self, text: str, label: str) -> str:
        key, column = self.layout.key, self.layout.label_column
        if key is None or column is None:
            return label
        if "|" in label:
            raise InputError(
                f"the value of the key {key} must not contain |, got {label!r}; use JSON output"
            )
        cell = self.dialect.get_raw_cell(text, column)
        items = [] if cell.strip(" ") in MISSING_LABEL_MARKERS else cell.split("|")
        index = next((i for i, item in enumerate(items) if item.startswith(f"{key}=")), len(items))
        return "|".join([*items[:index], f"{key}={label}", *items[index + 1 :]])

    def describe_columns(self, is_written: bool) -> list[str]:
        parts = super().describe_columns(is_written)
        return [*parts, "a token without that key is O"] if self.default_label else parts

    def _find_label_column(self, rows: Rows) -> Layout:
        layout, options = self.layout, self.options
        column, key = options.column, ""
        if column is None and options.label_mode == "ignored":
            return self._choose_output_column(rows) if options.writes_labels else layout
        if column is None:
            custom_columns = {
                name: labels
                for name, labels in self.label_candidates.items()
                if name not in STANDARD_COLUMNS
            }
            has_default = "upos" in layout.names or not custom_columns
            column = "upos" if has_default else choose_label_column(custom_columns, has_names=True)
        elif ":" in str(column) and str(column).lower() not in layout.names:
            column, _, key = str(column).partition(":")
        index = resolve_column(column, layout.names, layout.width)
        if layout.names[index] == "misc" and not key:
            if options.writes_labels:
                return self._choose_misc_key()
            raise InputError(
                f"the MISC column requires a key, as in {format_parameter('column', 'misc:KEY')} "
                f"(the keys are {', '.join(self.misc_values) or 'none':.200})"
            )
        return layout._replace(label_column=index, key=key or None)

    def _choose_output_column(self, rows: Rows) -> Layout:
        """Select a known-label or empty column of `rows`, else a MISC key or a new column."""
        layout, known_labels = self.layout, self.options.known_labels
        for name, cells in self.label_candidates.items():
            if are_known_labels(cells, known_labels):
                return layout._replace(label_column=layout.names.index(name))
        part_of_speech_names = () if are_span_labels(known_labels) else ("upos", "xpos")
        for i, name in enumerate(layout.names):
            is_eligible = name in part_of_speech_names or name not in STANDARD_COLUMNS
            if is_eligible and i != layout.word_column and not get_column(rows, i):
                return layout._replace(label_column=i, was_empty=True)
        if "misc" in layout.names:
            return self._choose_misc_key()
        name = make_unique_name("label", layout.names, COLUMN_NAMESPACE)
        return layout._replace(label_column=layout.width, new_name=name)

    def _choose_misc_key(self) -> Layout:
        known_labels = self.options.known_labels
        reserved_keys = [
            key for key, cells in self.misc_values.items() if not set(cells) <= set(known_labels)
        ]
        key = make_unique_name("NER" if are_span_labels(known_labels) else "Label", reserved_keys)
        column = self.layout.names.index("misc")
        return self.layout._replace(label_column=column, key=key, was_empty=True)


def _read_declaration(sample: FileSample) -> list[str]:
    matches = (_DECLARATION_PATTERN.match(strip_line(line)) for line in sample.lines[:10])
    return next((match[1].lower().split() for match in matches if match), [])


def _find_default_label(rows: Rows, column: int, key: str) -> str:
    """Return "O" if `key` occurs only inside spans, as in some treebanks, and otherwise ""."""
    values = _collect_values(rows, column)
    if key not in values:
        raise InputError(f"no token has the key {key!r} (the keys are {list(values)[:20]})")
    return "O" if "O" not in values[key] and are_span_labels(values[key]) else ""


def _collect_values(rows: Rows, column: int) -> dict[str, list[str]]:
    values = defaultdict(list)
    for cell in get_column(rows, column):
        for key, value in parse_keys(cell).items():
            values[key].append(value)
    return dict(values)
