"""Splitting lines into cells, and replacing one cell without changing any other byte."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import tee
from typing import NamedTuple

from tagtrellis.corpus.evidence import MISSING_LABEL_MARKERS
from tagtrellis.corpus.lines import BYTE_ORDER_MARK, get_line_ending, strip_line
from tagtrellis.corpus.tokenizer import split_at_spaces
from tagtrellis.errors import InputError

type Rows = Sequence[list[str]]
type RowRecord = tuple[int, str, list[str]]  # a row's first line number, raw text and cells

MAX_CELL_LENGTH = 2**31 - 1  # some documents exceed the csv module's default limit of 131,072


class Dialect(NamedTuple):
    separator: str  # " " matches any sequence of spaces and tabs
    is_quoted: bool = False

    def iter_rows(self, lines: Iterable[str]) -> Iterator[RowRecord]:
        """Yield the rows of `lines`, with each cell stripped. A quoted cell may span lines."""
        if self.is_quoted:
            yield from self._iter_quoted_rows(lines)
            return
        has_tabs = self.separator == "\t"
        for line_number, line in enumerate(lines, 1):
            if has_tabs and " " not in line and line[0] != BYTE_ORDER_MARK:
                yield line_number, line, line.rstrip("\r\n").split("\t")  # fast path
            elif has_tabs and "\t" not in line:
                yield line_number, line, [strip_line(line).strip(" ")]
            elif has_tabs:
                yield line_number, line, [cell.strip(" ") for cell in strip_line(line).split("\t")]
            else:
                yield line_number, line, split_at_spaces(strip_line(line))

    def parse_sample(self, rows: Iterable[str]) -> list[list[str]]:
        """Parse the non-empty `rows`, stopping at the first error, which the full read reports."""
        parsed_rows = []
        with suppress(InputError):
            for _, _, cells in self.iter_rows(f"{row}\n" for row in rows):
                if any(cells):
                    parsed_rows.append(cells)
        return parsed_rows

    def find_cell_offsets(self, text: str) -> list[tuple[int, int]]:
        """Return the start and end offset of each cell in the raw `text` of a row.

        >>> Dialect(",", is_quoted=True).find_cell_offsets('a,"b,c",\\n')
        [(0, 1), (2, 7), (8, 8)]
        """
        start = len(BYTE_ORDER_MARK) if text.startswith(BYTE_ORDER_MARK) else 0
        end = len(text.rstrip("\r\n"))
        if self.separator == " ":
            return [cell.span() for cell in re.compile(r"[^ \t]+").finditer(text, start, end)]
        quoted_part = r'(?: *"(?:[^"]|"")*+")?' if self.is_quoted else ""
        pattern, offsets = re.compile(f"{quoted_part}[^{self.separator}]*"), []
        while start <= end and (match := pattern.match(text, start, end)):
            offsets.append(match.span())
            start = match.end() + 1
        return offsets

    def get_raw_cell(self, text: str, index: int) -> str:
        """Return the raw text of cell `index` in the row `text`, or "" if the row is shorter."""
        offsets = self.find_cell_offsets(text)
        return text[slice(*offsets[index])] if index < len(offsets) else ""

    def replace_cell(self, text: str, index: int, value: str) -> str:
        """Return the row `text` with cell `index` set to `value`. A short row is padded."""
        if self.is_quoted and re.search(f'["\r\n{self.separator}]', value):
            value = '"' + value.replace('"', '""') + '"'
        elif self.separator in value or "\n" in value or "\t" in value:
            raise InputError(
                f"a label must not contain a column separator or a line break, got {value!r}; "
                "use JSON output"
            )
        if self == ("\t", False) and len(cells := text.split("\t", index + 1)) > index + 1 > 1:
            cells[index] = value  # fast path for an inner cell, as in CoNLL-U
            return "\t".join(cells)
        offsets = self.find_cell_offsets(text)
        if index < len(offsets):
            start, end = offsets[index]
            return text[:start] + value + text[end:]
        padding = ["_" if self.separator == " " else ""] * (index - len(offsets))
        return self.separator.join([text.rstrip("\r\n"), *padding, value]) + get_line_ending(text)

    def _iter_quoted_rows(self, lines: Iterable[str]) -> Iterator[RowRecord]:
        csv.field_size_limit(MAX_CELL_LENGTH)
        lines, raw_lines = tee(lines)
        lines = (line.removeprefix(BYTE_ORDER_MARK) for line in lines)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        line_count = 0
        try:
            for cells in reader:
                text = "".join([next(raw_lines) for _ in range(reader.line_num - line_count)])
                yield line_count + 1, text, [cell.strip(" ") for cell in cells] or [""]
                line_count = reader.line_num
        except csv.Error as error:
            message = f'line {line_count + 1} is not valid CSV ({error}); escape a quote as """"'
            raise InputError(message) from None


def count_filled_columns(cells: Sequence[str]) -> int:
    """Return the number of `cells`, excluding trailing empty cells."""
    return max((i + 1 for i, cell in enumerate(cells) if cell), default=0)


def get_column(rows: Rows, column: int) -> list[str]:
    """Return the cells of `rows` at index `column`, except those that are empty or `_`."""
    return [
        row[column]
        for row in rows
        if column < len(row) and row[column] not in MISSING_LABEL_MARKERS
    ]
