"""Replacing one parameter of a model. Models are immutable, so each function returns a copy.

If a new probability would make its row sum to more than 1, the other entries are scaled down:

>>> from math import exp
>>> from tagtrellis import load
>>> hmm = replace_probability(load("hot-cold"), "emission", "H", "1", 0.6)  # it was 0.2, 0.4, 0.4
>>> [round(exp(hmm.emission["H", word]), 2) for word in "123"]
[0.6, 0.2, 0.2]
"""

from dataclasses import replace
from math import exp, inf

from tagtrellis.errors import InputError
from tagtrellis.features.functions import MAX_FEATURE_VALUE, Feature
from tagtrellis.inference.log_space import compute_log
from tagtrellis.models.hmm import HMM
from tagtrellis.models.hmm_transitions import join_transitions, split_transitions
from tagtrellis.models.linear import LinearModel
from tagtrellis.transitions import State


def replace_probability(hmm: HMM, table_name: str, context: State, outcome: State, p: float) -> HMM:
    """Return a copy of `hmm` in which the entry (`context`, `outcome`) has probability `p`.

    `table_name` is "emission" or "transition". `context` may be START, and `outcome` STOP.
    """
    if not 0 <= p <= 1:
        raise InputError(f"a probability must be in [0, 1], got {p:g}")
    entries = dict(hmm.emission) if table_name == "emission" else join_transitions(hmm)
    other_keys = [key for key in entries if key[0] == context and key[1] != outcome]
    total = sum(exp(entries[key]) for key in other_keys)
    if p + total > 1 + 1e-12 and total:
        entries |= {key: entries[key] + compute_log((1 - p) / total) for key in other_keys}
    entries[context, outcome] = compute_log(p)
    if table_name == "emission":
        return replace(hmm, emission=entries)
    start, transition, stop = split_transitions(entries, hmm.stop is not None)
    return replace(hmm, start=start, transition=transition, stop=stop)


def replace_weight(model: LinearModel, feature: Feature, label: str, weight: float) -> LinearModel:
    if not (abs(weight) <= MAX_FEATURE_VALUE or weight == -inf):
        raise InputError(f"a weight must lie within ±1e30, got {weight:g}")
    row = [weight if y == label else old_weight for y, old_weight in model.row(feature).items()]
    return replace(model, weights={**model.weights, feature: row})
