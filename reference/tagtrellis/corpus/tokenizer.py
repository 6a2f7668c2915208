"""Tokenizers. The default one follows the conventions of the English Web Treebank.

Whitespace always separates tokens. Between spaces, the first of `_RULE_PATTERNS` that matches
takes the next token; then English clitics are split off. No character is changed or dropped, so
the concatenated tokens equal the text without its whitespace.

>>> tokenize("Tim Cook's product.")
['Tim', 'Cook', "'s", 'product', '.']
>>> tokenize("Dr. Lee can't pay $1,200.50 (yet)...")
['Dr.', 'Lee', 'ca', "n't", 'pay', '$', '1,200.50', '(', 'yet', ')', '...']
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from tagtrellis.errors import InputError

_ABBREVIATION_PATTERN = (
    "mr|mrs|ms|dr|drs|prof|st|jr|sr|gen|gov|sen|rep|capt|col|lt|sgt|rev|mt|ft|ave|blvd|inc|corp|"
    "ltd|co|bros|dept|vs|etc|approx|ext|jan|feb|apr|aug|sep|sept|oct|nov|dec"
)
_PREFIX_PATTERN = (
    "e|re|co|non|pre|post|anti|mid|semi|sub|ex|mis|multi|counter|inter|pro|neo|un|vice"
)
_ZERO_WIDTH_JOINER = "\u200d"

# Every rule that can backtrack has a bounded lookahead, so the running time is linear.
_RULE_PATTERNS = (
    r"(?:https?://|ftp://|www\.|mailto:)[^<>\"]*[\w/]",  # web address
    r"\w[\w.+'-]{0,63}@\w+(?:[.-]\w+)*",  # e-mail address
    r"[@#][^\W\d]\w*",  # @name, #topic
    r"(?:[a-z]\.){2,9}+(?!\w)|ph\.d\.",  # U.S., e.g.
    rf"(?:{_ABBREVIATION_PATTERN}|(?-i:[A-HJ-Z]))\.(?![\w.])",  # Mr., and an initial
    r"(?:\d{3}-)?\d{3}-\d{4}(?!\d)|\d-\d{4}(?!\d)",  # telephone number
    r"\d+(?:[.,:/]\d+)+",  # 1,200.50, 10:30, 3/4
    r"\d+(?=(?:[ap]m|k|mm?|km|kg|lbs?|mph)(?!\w))",  # a number before its unit
    r"(?:b/c|w/o?)(?!\w)|['’](?:s|re|ve|ll|d|m|em|\d\ds?)(?![\w'’])",  # shorthand, a lone clitic
    # word, file name or domain name
    rf"(?:(?:{_PREFIX_PATTERN})-)?\w+(?:['’&]\w+|(?-i:\.[a-z]{{2,4}})(?!\w))*",
    r"[:;=]-?(?:[()]+|[dp](?!\w))",  # emoticon
    r"[.!?]+|-+|\*+|=+|\++|~+|<+|>+|\$+|,+|['‘’`]{2}",  # repeated punctuation
    r"[\U0001f1e6-\U0001f1ff]{2}",  # a flag emoji is two regional indicators
    r".",
)
_TOKEN_PATTERN = re.compile("|".join(_RULE_PATTERNS), re.IGNORECASE)
_CLITIC_PATTERN = re.compile(
    r"(?:n['’]t|['’](?:s|re|ve|ll|d|m)"
    r"|(?<=^can)not|(?<=^gon)na|(?<=^wan)na|(?<=^got)ta"
    r"|(?:(?<=^do)|(?<=^ca)|(?<=^wo)|(?<=^is)|(?<=^did)|(?<=^was)|(?<=^does))nt)$",
    re.IGNORECASE,
)


def tokenize(text: str) -> list[str]:
    """Return the tokens of `text`, in any script that separates words with spaces."""
    tokens: list[str] = []
    for chunk in text.split():
        tokens += (_tokenize_short_chunk if len(chunk) <= 40 else _tokenize_chunk)(chunk)
    if tokens and re.fullmatch(rf"(?:{_ABBREVIATION_PATTERN}|[a-z])\.", tokens[-1], re.IGNORECASE):
        tokens[-1:] = tokens[-1][:-1], "."  # this full stop ends the sentence
    return tokens


def split_at_spaces(text: str) -> list[str]:
    """Split pre-tokenized `text` at ASCII spaces and tabs only."""
    return [token for token in text.replace("\t", " ").split(" ") if token]


def characters(text: str) -> list[str]:
    """Split `text` into non-whitespace characters, keeping combining marks and emoji intact.

    >>> characters("GAT TA")
    ['G', 'A', 'T', 'T', 'A']
    """
    character_pattern = re.compile(r"[\U0001f1e6-\U0001f1ff]{2}|.")
    return [token for chunk in text.split() for token in _split_chunk(chunk, character_pattern)]


def find_token_offsets(tokens: Sequence[str], text: str) -> list[tuple[int, int]]:
    """Return the start and end offset of each of `tokens` in `text`.

    >>> find_token_offsets(["Ann", "'s", "owl"], " Ann's  owl")
    [(1, 4), (4, 6), (8, 11)]
    """
    offsets = [(0, 0)]
    for token in tokens:
        start = text.find(token, offsets[-1][1])
        if start < 0:
            raise InputError(
                f"the token {token!r} must occur in text at or after offset {offsets[-1][1]}"
            )
        offsets.append((start, start + len(token)))
    return offsets[1:]


def _tokenize_chunk(chunk: str) -> tuple[str, ...]:
    return tuple(part for token in _split_chunk(chunk) for part in _split_clitics(token))


_tokenize_short_chunk = lru_cache(maxsize=100_000)(_tokenize_chunk)


def _split_chunk(chunk: str, pattern: re.Pattern[str] = _TOKEN_PATTERN) -> list[str]:
    """Split `chunk` by matching `pattern` on base characters, so combining marks stay attached."""
    if chunk.isascii():
        return pattern.findall(chunk)
    base_indices = [
        i for i in range(len(chunk)) if i == 0 or not _is_attached(chunk[i - 1], chunk[i])
    ]
    starts = [
        base_indices[match.start()]
        for match in pattern.finditer("".join(chunk[i] for i in base_indices))
    ]
    return [chunk[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _is_attached(previous_character: str, character: str) -> bool:
    """Whether `character` extends `previous_character`: an accent, vowel sign or emoji part."""
    category = unicodedata.category(character)
    return (
        category in ("Mn", "Mc", "Me", "Cf")
        or "\U0001f3fb" <= character <= "\U0001f3ff"  # skin tone
        or (previous_character == _ZERO_WIDTH_JOINER and category in ("So", "Sm", "Cn"))
    )


def _split_clitics(token: str) -> list[str]:
    """Split at most two clitics off the end of `token`, as in shouldn't've."""
    parts = [token]
    while len(parts) < 3 and (clitic := _CLITIC_PATTERN.search(parts[0], 1)):
        parts[:1] = parts[0][: clitic.start()], clitic[0]
    return parts
