"""Unknown-word classes: the symbols that an HMM emits for out-of-vocabulary words.

An HMM emits symbols. A symbol is a word of its vocabulary, or a class of words. A textbook HMM
has one class, <UNK>. Finer classes give a word's shape and suffix, and each has a more general
parent:

>>> bobby = get_word_class("Bobby")
>>> bobby, bobby.get_parent(), WordClass("Xx").get_parent()
(<UNK Xx -obby>, <UNK Xx -bby>, <UNK>)
>>> symbols = {"cook": {"N": -9.0, "V": -7.0}, UNK: {}, WordClass("Xx", "y"): {}}
>>> find_symbol("Bobby", symbols), find_symbol("COOK", symbols, ignore_case=True)
(<UNK Xx -y>, 'cook')

A capital on a known word is ambiguous: "Cook" may be "cook", or a name. Such words have classes of
their own, by the tag that is likeliest to emit the plain word:

>>> get_capitalised_class("Cook", symbols)
<UNK capitalised V>
"""

from collections.abc import Container, Mapping
from typing import NamedTuple

from tagtrellis.features.shapes import compute_coarse_shape

MAX_SUFFIX_LENGTH = 4
CAPITALISED_SHAPE = "capitalised"  # stands in place of a shape, with a tag in place of the suffix


class WordClass(NamedTuple):
    """A class of unknown words. It is not a string, so it differs from the word "<UNK>"."""

    shape: str = ""
    suffix: str = ""

    def get_parent(self) -> WordClass:
        return WordClass(self.shape, self.suffix[1:]) if self.suffix else UNK

    def find_known_ancestor(self, known_symbols: Container[Symbol]) -> WordClass | None:
        """Return this class, or else its nearest ancestor, that is in `known_symbols`."""
        word_class = self
        while word_class not in known_symbols and word_class != UNK:
            word_class = word_class.get_parent()
        return word_class if word_class in known_symbols else None

    def __repr__(self) -> str:
        if self.shape == CAPITALISED_SHAPE:
            return f"<UNK {self.shape} {self.suffix}>"
        suffix = f"-{self.suffix}" if self.suffix else ""
        return f"<{' '.join(filter(None, ['UNK', self.shape, suffix]))}>"


UNK = WordClass()
type Symbol = str | WordClass
type Symbols = Mapping[Symbol, Mapping[str, float]]  # each with its emission under each tag


def get_word_class(word: str) -> WordClass:
    """Return the most specific class of `word`."""
    return WordClass(compute_coarse_shape(word), word[-MAX_SUFFIX_LENGTH:].lower())


def get_capitalised_class(word: str, symbols: Symbols) -> WordClass | None:
    emissions = symbols.get(word.lower()) if word.istitle() else None
    return (
        WordClass(CAPITALISED_SHAPE, max(emissions, key=emissions.__getitem__))
        if emissions
        else None
    )


def find_symbol(word: str, symbols: Symbols, ignore_case: bool = False) -> Symbol:
    """Return the first of these in `symbols`: `word`, a case variant if `ignore_case`, or the most
    specific class of `word`. Return `word` if there is none.
    """
    if word in symbols:
        return word
    if ignore_case:
        for candidate in (
            get_capitalised_class(word, symbols),
            word.lower(),
            word.capitalize(),
            word.upper(),
        ):
            if candidate is not None and candidate in symbols:
                return candidate
    return get_word_class(word).find_known_ancestor(symbols) or word
