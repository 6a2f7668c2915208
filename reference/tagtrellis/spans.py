"""Spans: the token ranges that labels such as B-PER I-PER O encode.

A label is O (outside any span) or a prefix, a hyphen or an underscore, and a type; some files put
the type first, as in PER-B. The prefixes are B (begins), I or M (inside), E or L (ends) and S, U or
W (a span of one word). The schemes differ in which they use:

    words    Ann    Lee    Bob    met    Eve
    IOB1     I-PER  I-PER  B-PER  O      I-PER     B only separates two spans of one type
    IOB2     B-PER  I-PER  B-PER  O      B-PER     B opens every span
    IOE1     I-PER  E-PER  I-PER  O      I-PER     E only separates two spans of one type
    IOE2     I-PER  E-PER  E-PER  O      E-PER     E closes every span
    BIOE     B-PER  E-PER  B-PER  O      B-PER     BILO is the same, with L for E
    BIOES    B-PER  E-PER  S-PER  O      S-PER     BILOU and BMES are the same, in other letters

One rule reads them all. For the IOB and IOE schemes it is that of the CoNLL shared tasks' conlleval
script, which does not know the prefixes S, L, U, M and W:

    word i continues the span of word i − 1  ⟺  both have the same type,
        the prefix at i − 1 is B or I, and the prefix at i is I or E                    (span)

That reading is lenient: an I-PER with no B-PER before it still opens a span. A strict reading
keeps only the spans that are spelled as the scheme would spell them.

>>> find_spans(["B-PER", "I-PER", "O", "I-LOC"])
[Span(type='PER', start=0, end=2), Span(type='LOC', start=3, end=4)]
>>> find_spans(["B-PER", "I-PER", "O", "I-LOC"], strict="iob2")
[Span(type='PER', start=0, end=2)]
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tagtrellis.errors import InputError

SCHEMES = ("iob2", "bioes", "iob1", "ioe2", "ioe1", "bioe")  # the commonest first
_CANONICAL_PREFIXES = dict(zip("BIMELSUW", "BIIEESSS", strict=True))


class Span(NamedTuple):
    """The words `words[start:end]`, and their entity type."""

    type: str
    start: int
    end: int


def split_label(label: str) -> tuple[str, str] | None:
    """Return the prefix (O, B, I, E or S) and the type of `label`, or None if it has neither.

    >>> split_label("U-creative-work"), split_label("PER-B"), split_label("B"), split_label("NOUN")
    (('S', 'creative-work'), ('B', 'PER'), ('B', ''), None)
    """
    if label == "O":
        return "O", ""
    if label[:1] in _CANONICAL_PREFIXES and label[1:2] in ("", "-", "_"):
        return _CANONICAL_PREFIXES[label[0]], label[2:]
    if label[-1:] in _CANONICAL_PREFIXES and label[-2:-1] in ("-", "_"):
        return _CANONICAL_PREFIXES[label[-1]], label[:-2]
    return None


def are_span_labels(labels: Iterable[str]) -> bool:
    """Whether all of `labels` belong to a span scheme.

    Bare letters such as S and E may be plain labels, so without types they must be B, I and O, or
    include both B and E, as the BMES of word segmentation does.
    """
    distinct_labels = set(labels)
    has_types = any(len(label) > 1 for label in distinct_labels)
    is_bare_scheme = distinct_labels <= {"B", "I", "O"} or distinct_labels >= {"B", "E"}
    return all(map(split_label, distinct_labels)) and (has_types or is_bare_scheme)


def find_spans(labels: Sequence[str], strict: str | None = None) -> list[Span]:
    """Return the spans of `labels` by rule (span); with `strict`, those valid in that scheme."""
    if strict not in (None, *SCHEMES):
        raise InputError(f"strict must be one of {', '.join(SCHEMES)}, got {strict!r}")
    parsed_labels = _parse_labels(labels)
    spans: list[Span] = []
    for i, (prefix, span_type) in enumerate(parsed_labels):
        if i > 0 and continues_span(parsed_labels[i - 1], parsed_labels[i]):
            spans[-1] = spans[-1]._replace(end=i + 1)
        elif prefix != "O":
            spans.append(Span(span_type, i, i + 1))
    if strict is None:
        return spans
    return [span for span in spans if _is_valid_span(span, parsed_labels, strict)]


def infer_scheme(sentences: Iterable[Sequence[str]]) -> str:
    """Return the scheme under which the most spans of `sentences` are valid."""
    sequence_counts = Counter(tuple(labels) for labels in sentences)
    valid_span_counts = Counter(dict.fromkeys(SCHEMES, 0))
    for labels, count in sequence_counts.items():
        parsed_labels = _parse_labels(labels)
        for span in find_spans(labels):
            valid_span_counts.update(
                {s: count for s in SCHEMES if _is_valid_span(span, parsed_labels, s)}
            )
    return max(SCHEMES, key=valid_span_counts.__getitem__)


def find_invalid_span(labels: Sequence[str], scheme: str) -> Span | None:
    parsed_labels = _parse_labels(labels)
    return next(
        (s for s in find_spans(labels) if not _is_valid_span(s, parsed_labels, scheme)), None
    )


def continues_span(previous_label: tuple[str, str], label: tuple[str, str]) -> bool:
    """Whether `label` continues `previous_label` by rule (span). Each is a (prefix, type)."""
    has_same_type = previous_label[1] == label[1]
    return has_same_type and previous_label[0] in "BI" and label[0] in "IE"  # (span)


def parse_label(label: object) -> tuple[str, str]:
    """Return the (prefix, type) of `label`. A label that marks no span counts as O."""
    return (isinstance(label, str) and split_label(label)) or ("O", "")


def _parse_labels(labels: Sequence[str]) -> list[tuple[str, str]]:
    return list(map(parse_label, labels))


def _is_valid_span(span: Span, parsed_labels: Sequence[tuple[str, str]], scheme: str) -> bool:
    inner_prefixes = "I" * (span.end - span.start - 1)
    follows_same_type = span.start > 0 and continues_span(
        parsed_labels[span.start - 1], ("I", span.type)
    )
    precedes_same_type = span.end < len(parsed_labels) and continues_span(
        ("I", span.type), parsed_labels[span.end]
    )
    spellings = {
        "iob1": ("B" if follows_same_type else "I") + inner_prefixes,
        "iob2": "B" + inner_prefixes,
        "ioe1": inner_prefixes + ("E" if precedes_same_type else "I"),
        "ioe2": inner_prefixes + "E",
        "bioe": f"B{inner_prefixes[1:]}E" if inner_prefixes else "B",
        "bioes": f"B{inner_prefixes[1:]}E" if inner_prefixes else "S",
    }
    return (
        "".join(prefix for prefix, _ in parsed_labels[span.start : span.end]) == spellings[scheme]
    )
