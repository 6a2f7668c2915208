"""Multinomial logistic regression: one label for a whole text.

It is an MEMM on a sentence with one position, whose features read every word:

    p(y | x) = softmax over y of w_y · f(x)                                         (classifier)

>>> model = Classifier(["good", "bad"], {"word=dull": [0.0, 2.0]})
>>> model.classify(["A", "dull", "film"]), round(model.compute_probabilities(["Fine"])["good"], 2)
('bad', 0.5)
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from tagtrellis.features.functions import Weights, freeze_weights
from tagtrellis.inference.log_space import softmax
from tagtrellis.models.linear import compute_weighted_sum
from tagtrellis.transitions import Scores
from tagtrellis.validation import check_strings, check_words


@dataclass(frozen=True, repr=False)
class Classifier:
    """A row of weights, one for each label, for each word and each pair of words."""

    labels: Sequence[str]
    weights: Weights

    kind = "classifier"

    def compute_probabilities(self, words: Sequence[str]) -> Scores:
        """Return equation (classifier) for each label, given `words`."""
        return softmax(compute_weighted_sum(self.weights, self.labels, extract_bag_of_words(words)))

    def classify(self, words: Sequence[str]) -> str:
        """Return the most probable label for `words`."""
        probabilities = self.compute_probabilities(words)
        return max(self.labels, key=probabilities.__getitem__)

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", tuple(self.labels))
        object.__setattr__(self, "weights", freeze_weights(self.weights, self.labels))


def extract_bag_of_words(words: Sequence[str]) -> dict[str, float]:
    """Return the bias, unigram and bigram features of `words`: version 1 in model files."""
    check_words(words)
    check_strings(words)
    lowercase_words = [word.lower() for word in words]
    names = [
        "bias",
        *(f"word={w}" for w in lowercase_words),
        *(f"pair={a} {b}" for a, b in pairwise(lowercase_words)),
    ]
    return dict.fromkeys(names, 1.0)
