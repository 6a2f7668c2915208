"""Feature templates: features that are defined by their names, for handwritten models.

    bias           always 1                      length        the number of letters
    word=the       the word is "the"             position=1    the first word, counting from 1
    prefix=un      it starts with "un"           last          the last word
    suffix=ing     it ends in "ing"              previous=N    the label before is N
    capitalised    it starts with a capital

"-1:" or "+1:" in front reads the word before or after, and "A & B" is the product of A and B. Words
are matched in any letter case.

>>> features = TemplateFeatures(("suffix=ing", "length", "-1:word=is & last", "+1:bias"))
>>> features(["Is", "sitting"], 1)
{'suffix=ing': 1.0, 'length': 7.0, '-1:word=is & last': 1.0}
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from math import prod
from typing import NamedTuple

from tagtrellis.errors import InputError
from tagtrellis.validation import check_strings

# Each gives a feature's value from the words, a position, and the text after the "=".
TEMPLATES: dict[str, Callable[[Sequence[str], int, str], float]] = {
    "bias": lambda words, i, _: 1,
    "word=": lambda words, i, text: words[i].casefold() == text.casefold(),
    "prefix=": lambda words, i, text: words[i].casefold().startswith(text.casefold()),
    "suffix=": lambda words, i, text: words[i].casefold().endswith(text.casefold()),
    "capitalised": lambda words, i, _: words[i][:1].isupper(),
    "length": lambda words, i, _: len(words[i]),
    "position=": lambda words, i, text: i + 1 == int(text),
    "last": lambda words, i, _: i + 1 == len(words),
}
PREVIOUS_TEMPLATE = "previous="
TEMPLATE_NAMES = [*TEMPLATES, PREVIOUS_TEMPLATE]
# An & without spaces joins terms only before a template name, so AT&T is one word.
CONJUNCTION_PATTERN = re.compile(rf"\s+&\s+|\s*&\s*(?=(?:[+-]1:)?(?:{'|'.join(TEMPLATE_NAMES)}))")
TERM_PATTERN = re.compile(r"\s*(?:([+-]?\d+)\s*:)?\s*([^=]*?)\s*(?:(=)\s*(.*?))?\s*", re.S)


class Term(NamedTuple):
    """One factor of a feature. "-1:word=the" is Term(-1, "word=", "the")."""

    offset: int
    template: str
    text: str

    def compute_value(self, words: Sequence[str], i: int, previous: str | None) -> float:
        if self.template == PREVIOUS_TEMPLATE:
            return previous == self.text
        j = i + self.offset
        return TEMPLATES[self.template](words, j, self.text) if 0 <= j < len(words) else 0


@dataclass(frozen=True)
class TemplateFeatures:
    """A feature function, or an edge feature function, that evaluates the templates in `names`."""

    names: tuple[str, ...]

    def __call__(
        self, words: Sequence[str], i: int, previous: str | None = None
    ) -> dict[str, float]:
        if i == 0:
            check_strings(words)
        values = {
            name: prod(term.compute_value(words, i, previous) for term in terms)
            for name, terms in self.terms.items()
        }
        return {name: float(value) for name, value in values.items() if value}

    @cached_property
    def terms(self) -> dict[str, list[Term]]:
        return {name: parse_terms(name) for name in self.names}


def parse_terms(name: str) -> list[Term]:
    return [_parse_term(term_text) for term_text in CONJUNCTION_PATTERN.split(name)]


def _parse_term(term_text: str) -> Term:
    match = TERM_PATTERN.fullmatch(term_text)
    assert match
    offset, template_name, equals_sign, text = match.groups("")
    term = Term(int(offset or 0), template_name + equals_sign, text)
    if term.template not in TEMPLATE_NAMES:
        [nearest_name] = get_close_matches(term.template.lower(), TEMPLATE_NAMES, 1, 0)
        suggestion = f"{offset}:{nearest_name}" if offset else nearest_name
        if nearest_name.endswith("="):
            suggestion += text or "…"
        raise InputError(f"is not a feature; the nearest is {suggestion}")
    max_offset = 0 if term.template == PREVIOUS_TEMPLATE else 1
    if abs(term.offset) > max_offset:
        raise InputError(
            f"has the offset {offset}; only -1: and +1: are allowed, and none before previous="
        )
    if equals_sign and not text:
        raise InputError("has nothing after its =")
    if term.template != PREVIOUS_TEMPLATE and re.search(
        rf"\s|,(?:{'|'.join(TEMPLATE_NAMES)})", text
    ):
        raise InputError("is more than one word; two features are joined by &")
    if re.fullmatch(r"suffix=-\w+|prefix=\w+-", term.template + text):
        raise InputError(f"would need a hyphen in the word; write {term.template}{text.strip('-')}")
    if term.template == "position=" and not re.fullmatch("[1-9][0-9]{0,8}", text):
        raise InputError("needs a position that counts from 1")
    return term
