"""The neural tagger: a linear model whose features are the units of one hidden layer.

Each hidden unit j is the tanh of a weighted sum of the word's features x. Each emission is a
weighted sum of the units:

    z_j         = tanh(b_j + Σ over features f of W[f][j] · x_f)                    (hidden-layer)
    emission[y] = Σ over units j of U[j][y] · z_j                                   (output-layer)

The second line is the linear model's weighted sum, with the units for its features. The transitions
are the linear model's too, so the trellis, the decoders and the losses are unchanged.

A linear model cannot score "a or b, but not both". Here unit 0 says "a or b", and unit 1 "both":

>>> from tagtrellis import START, After
>>> model = NeuralTagger(
...     labels=["no", "yes"],
...     weights={0: [0, 1], 1: [0, -1], After(START): [1, 0]},  # U, and a start that favours "no"
...     features=lambda words, i: dict.fromkeys(words[i], 1.0),
...     hidden={BIAS: [-3, -9], "a": [6, 6], "b": [6, 6]},  # b and W
... )
>>> [model.tag([word]) for word in ["", "a", "b", "ab"]]
[['no'], ['yes'], ['yes'], ['no']]
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import tanh

from tagtrellis.errors import InputError
from tagtrellis.features.functions import BIAS, FeatureVector, Weights, freeze_weights
from tagtrellis.models.linear import LinearModel, SentenceFeatures, compute_weighted_sum


def compute_hidden_layer(hidden_weights: Weights, features: FeatureVector) -> FeatureVector:
    """Return z for `features`, keyed by unit index. The bias b is `hidden_weights[BIAS]`."""
    bias = hidden_weights[BIAS]
    sums = compute_weighted_sum(hidden_weights, range(len(bias)), features)
    return {j: tanh(bias[j] + total) for j, total in sums.items()}  # (hidden-layer)


@dataclass(frozen=True, repr=False)
class NeuralTagger(LinearModel):
    """A tagger with one hidden layer. `hidden` stores b (the row of BIAS) and W (by feature).

    `weights` is the output layer: U, with a row for each unit, and the usual transitions.
    """

    kind: str = "neural"
    hidden: Weights = field(kw_only=True)
    loss: str = field(default="hinge", kw_only=True)  # or "log": how it was trained

    def features_of(self, words: Sequence[str]) -> SentenceFeatures:
        inputs = self.inputs_of(words)
        return inputs._replace(
            emission_features=lambda i: compute_hidden_layer(
                self.hidden, inputs.emission_features(i)
            )
        )

    def inputs_of(self, words: Sequence[str]) -> SentenceFeatures:
        """Return the features of `words`, which are the input of the hidden layer."""
        return super().features_of(words)

    def __post_init__(self) -> None:
        super().__post_init__()
        if BIAS not in self.hidden:
            raise InputError("hidden must have a row for BIAS, with a number for each unit")
        units = range(len(self.hidden[BIAS]))
        object.__setattr__(self, "hidden", freeze_weights(self.hidden, units))
