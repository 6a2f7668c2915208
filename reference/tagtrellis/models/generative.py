"""Base class of the bigram and trigram HMMs: emissions, vocabulary and likelihood."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf

from tagtrellis.features.unknown_words import Symbol, Symbols, find_symbol
from tagtrellis.inference.forward_backward import log_partition
from tagtrellis.models.tagger import Tagger
from tagtrellis.optimizations.word_cache import cache_by_word
from tagtrellis.transitions import LogTable, Scores
from tagtrellis.validation import check_strings


@dataclass(frozen=True, repr=False)
class GenerativeTagger(Tagger):
    """A model of p(x, y) in which each tag emits a symbol: a word, or a class of unknown words."""

    emission: Mapping[tuple[str, Symbol], float]  # emission[tag, word] = log p(word | tag)
    other_cases: bool = field(default=False, kw_only=True)  # "Bill" may match "bill"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.emissions_by_symbol  # noqa: B018 (computed now, so that the first sentence is not slow)

    def log_likelihood(self, words: Sequence[str]) -> float:
        """Return log p(`words`), summed over all tag sequences. Words are mapped to symbols."""
        self.validate_words(words)
        return log_partition(self.scores(words))

    @cache_by_word
    def get_emission_column(self, word: str) -> Scores:
        """Return `emission[tag, word]` for each tag that can emit `word`."""
        symbol = self.symbol(word)  # the word itself; or, if it is unknown, a class such as <UNK>
        return self.emissions_by_symbol.get(symbol) or LogTable()

    def symbol(self, word: str) -> Symbol:
        """Return the symbol for `word`: itself, a case variant, or an unknown-word class."""
        return find_symbol(word, self.emissions_by_symbol, self.other_cases)

    def knows(self, word: str) -> bool:
        return word in self.emissions_by_symbol

    def validate_words(self, words: Sequence[str]) -> None:
        super().validate_words(words)
        check_strings(words)

    @cached_property
    def emissions_by_symbol(self) -> Symbols:
        """The transposed emission table: for each symbol, its possible tags in label order."""
        rows: dict[str, dict[Symbol, float]] = {tag: {} for tag in self.labels}
        columns: dict[Symbol, dict[str, float]] = {}
        for (tag, symbol), score in self.emission.items():
            rows[tag][symbol] = score
        for tag, row in rows.items():
            for symbol, score in row.items():
                column = columns.setdefault(symbol, {})
                if score > -inf:
                    column[tag] = score
        return frozendict(zip(columns, map(LogTable, columns.values()), strict=True))
