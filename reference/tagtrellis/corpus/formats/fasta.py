"""FASTA: a `>` and a title, then a sequence of letters over any number of lines.

The output has each title followed by `A/exon C/exon ...`, which is also valid input.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from tagtrellis.corpus.evidence import Evidence, exceeds_fraction
from tagtrellis.corpus.formats.base import SentenceRecord, TaggingResult
from tagtrellis.corpus.formats.inline import SlashFormat
from tagtrellis.corpus.lines import WHITESPACE, strip_line
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.corpus.sample import FileSample
from tagtrellis.errors import InputError

_SEQUENCE_PATTERN = re.compile(r"[A-Z*.-]+|(?i:[acgtun-]+)|[a-z*-]{30,}|(\S/\S+ )*\S/\S+")


class Fasta(SlashFormat):
    """FASTA sequences. A record's `source` is its title and comment lines, and its raw tokens."""

    display_name = "FASTA"
    suffixes = (".fasta", ".fa", ".fna", ".faa")
    is_line_based = False

    def __init__(self, sample: FileSample, options: ReadOptions) -> None:
        sequence_lines = [row for row in sample.rows if not row.startswith((">", ";"))]
        super().__init__(FileSample(sample.name, sequence_lines), options)
        self.sample = sample

    @classmethod
    def score_evidence(cls, sample: FileSample, options: ReadOptions) -> Evidence:
        rows = [row.strip(WHITESPACE) for row in sample.rows if not row.startswith(";")]
        are_sequences = (
            _SEQUENCE_PATTERN.fullmatch(row) for row in rows if not row.startswith(">")
        )
        is_match = rows and rows[0][0] == ">" and exceeds_fraction(are_sequences)
        return Evidence.CONTENT if is_match else Evidence.NONE

    def read_sentences(self, lines: Iterable[str]) -> Iterator[SentenceRecord]:
        title, header_lines, tokens, line_numbers = None, list[str](), list[str](), list[int]()
        for line_number, row in enumerate(map(strip_line, lines), 1):
            if row.startswith(">"):
                yield self._build_sequence(title, header_lines, tokens, line_numbers)
                title, header_lines, tokens, line_numbers = row[1:].strip(WHITESPACE), [row], [], []
            elif row.startswith(";") or self.sample.has_comment_prefix(row):
                header_lines.append(row)
            elif row.strip(WHITESPACE):
                if title is None:
                    raise InputError(
                        f"line {line_number}: expected a title such as >name, got {row!r:.40}"
                    )
                tokens += row.split() if "/" in row else "".join(row.split())
                line_numbers += [line_number] * (len(tokens) - len(line_numbers))
        yield self._build_sequence(title, header_lines, tokens, line_numbers)

    def format_sentence(self, sentence: SentenceRecord, result: TaggingResult) -> str:
        header_lines, tokens = sentence.source
        sequence = " ".join(map(self.format_token, tokens, result["labels"], strict=True))
        return "".join(f"{row}\n" for row in (*header_lines, sequence) if row)

    def _build_sequence(
        self, title: str | None, header_lines: list[str], tokens: list[str], line_numbers: list[int]
    ) -> SentenceRecord:
        @cache
        def normalize_case(letter: str) -> str:
            """Return `letter` in the model's case or upper case; lower case only marks repeats."""
            spellings = letter, letter.upper(), letter.lower()
            return next(filter(self.options.is_known_word, spellings), letter.upper())

        sentence = self.build_sentence(tokens, line_numbers, (header_lines, tokens))
        return sentence._replace(words=list(map(normalize_case, sentence.words)), title=title)
