"""Formatting of a log score as a probability, or as a logarithm in base e, 2 or 10."""

from enum import Enum
from functools import lru_cache
from math import exp, floor, inf, log


class Units(Enum):
    PROBABILITY = "probability"
    LN = "ln"
    LOG2 = "log2"
    LOG10 = "log10"

    @property
    def product_operator(self) -> str:
        """The operator that combines two factors in these units."""
        return "×" if self is Units.PROBABILITY else "+"

    @lru_cache(maxsize=2**14)
    def format_score(self, score: float, digit_count: int = 4) -> str:
        """Format `score` with `digit_count` significant digits, or with `digit_count` - 1 decimals
        if the units are logarithmic.
        """
        if self is Units.PROBABILITY:
            return format_exponential(score, digit_count)
        notation = "e" if 1e9 < abs(score) < inf else "f"
        return f"{self.convert_score(score):z.{digit_count - 1}{notation}}"

    def convert_score(self, score: float) -> float:
        """Return the natural-log `score` in these units."""
        if self is Units.PROBABILITY:
            return float(format_exponential(score, 12)) if abs(score) < 1e9 else 0.0
        return score / {Units.LN: 1.0, Units.LOG2: log(2), Units.LOG10: log(10)}[self]

    def format_gap(self, difference: float) -> str:
        """Format a `difference` of log scores, as a ratio if the units are probabilities."""
        if self is Units.PROBABILITY:
            return ("×" if difference >= 0 else "÷") + format_exponential(abs(difference), 3)
        return ("+" if difference >= 0 else "-") + self.format_score(abs(difference), 3)


def format_exponential(score: float, digit_count: int = 4) -> str:
    """Format exp(`score`), even if the value would overflow or underflow a float."""
    if score == -inf or abs(score) < 700:
        text = f"{exp(score):.{digit_count}g}"
        return f"{exp(score):.{digit_count - 1}e}" if "e" in text else text
    if abs(score) > 1e9:  # the float has too little precision left for a mantissa
        return f"exp({score:.{digit_count}g})"
    exponent = floor(score / log(10))
    mantissa, carry = f"{10 ** (score / log(10) - exponent):.{digit_count - 1}e}".split("e")
    return f"{mantissa}e{exponent + int(carry):+}"


def format_percentage(probability: float) -> str:
    """Format `probability` as a percentage. Only 1 rounds to 100%, and only 0 rounds to 0%."""
    if 0 < probability < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= probability < 1 else f"{probability:.1%}"
