"""The first lines of a file, from which its format and its columns are detected."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tagtrellis.corpus.lines import WHITESPACE, strip_line

SAMPLE_LINE_COUNT = 1_000  # every later line must fit the decision

# "# key = value", "# key: value", CoNLL-U's markers, a spreadsheet's "sep=;", Markdown's rule.
_COMMENT_PATTERN = re.compile(
    r"# [^\s=][^=]*=|# \w[\w .-]*:\s|# new(doc|par)\s*$|sep=[,;]$|\|[ :]*---"
)
_BOUNDARY_PATTERN = re.compile(r"(-DOCSTART-|-X-)(?![^ \t,;])|###([ \t/_,;]+###)*[ \t]*$")


@dataclass(frozen=True)
class FileSample:
    name: str
    lines: Sequence[str]
    comment_prefix: str | None = None

    @cached_property
    def suffix(self) -> str:
        return os.path.splitext(self.name.lower().removesuffix(".gz"))[1]

    @cached_property
    def blocks(self) -> list[list[str]]:
        """The groups of lines between sentence boundaries, without comments and line endings."""
        blocks: list[list[str]] = [[]]
        for row in map(strip_line, self.lines):
            if is_boundary(row):
                if blocks[-1]:
                    blocks.append([])
            elif not self.is_comment(row):
                blocks[-1].append(row)
        return blocks

    @cached_property
    def rows(self) -> list[str]:
        return [row for block in self.blocks for row in block]

    @property
    def has_multiline_sentences(self) -> bool:
        """Whether there is a sentence boundary and a block of several lines."""
        return len(self.blocks) > 1 and any(len(block) > 1 for block in self.blocks)

    def has_comment_prefix(self, row: str) -> bool:
        return bool(self.comment_prefix and row.startswith(self.comment_prefix))

    def is_comment(self, row: str) -> bool:
        return self.has_comment_prefix(row) or bool(_COMMENT_PATTERN.match(row))


def is_boundary(row: str) -> bool:
    """Whether `row` is a sentence boundary: blank, -DOCSTART-, -X- or ###/###."""
    row = row.lstrip(WHITESPACE)
    return not row or bool(_BOUNDARY_PATTERN.match(row))
