"""The decoders, each of which chooses one labelling from a trellis.

Viterbi gives the likeliest path. Posterior decoding gives each word its own likeliest label, which
makes the fewest mistakes on average (minimum Bayes risk) but need not be a possible path:

    y   = argmax over whole paths of score(y)                                (best-path)
    y_i = argmax over y of p(y_i = y)                                        (posterior-decoding)

Gibbs decoding is the same choice, with the marginals estimated from samples. Local decoding ignores
the transitions, so its path may be impossible too:

    y_i = argmax over y of emission_i[y]                                     (local-decoding)

>>> from math import inf, log
>>> from tagtrellis import trellis_from_scores
>>> transition = [[log(4), -inf], [log(3), log(3)]]  # NN weighs 4, VN 3 and VV 3
>>> trellis = trellis_from_scores("NV", [[0, 0], [0, 0]], transition)
>>> decode(trellis).labels, decode(trellis, "posterior").labels
(['N', 'N'], ['V', 'N'])
"""

from itertools import islice
from random import Random
from typing import NamedTuple

from tagtrellis.errors import InputError
from tagtrellis.inference.constraints import valid_spans
from tagtrellis.inference.forward_backward import Table, compute_labelling_score, forward_backward
from tagtrellis.inference.gibbs import GibbsSchedule, estimate_gibbs_marginals, iter_gibbs_paths
from tagtrellis.inference.no_path_error import build_no_path_error
from tagtrellis.inference.path_beam import search_path_beam
from tagtrellis.inference.right_to_left import search_right_to_left
from tagtrellis.inference.survivors import beam, greedy
from tagtrellis.inference.viterbi import viterbi
from tagtrellis.optimizations.pruning import prune_trellis
from tagtrellis.score_tables import trellis_from_scores
from tagtrellis.transitions import State
from tagtrellis.trellis import Trellis, validate_trellis

DECODERS = ("viterbi", "greedy", "beam", "posterior", "gibbs", "local", "right-to-left")
GIBBS_ESTIMATES = ("mbr", "last")


class Labelling(NamedTuple):
    labels: list[State]
    score: float


def decode(
    trellis: Trellis, decoder: str = "viterbi", *, width: int = 4, recombine: bool = True,
    samples: int = 200, seed: int = 0, start: str = "viterbi", inverse_temperature: float = 1.0,
    anneal: float = 0.0, estimate: str = "mbr",
) -> Labelling:  # fmt: skip
    """Return the labels that `decoder` selects from `trellis`, and their score.

    `width` and `recombine` apply to the "beam" decoder, and the other options to "gibbs".
    """
    validate_trellis(trellis)
    if decoder in ("local", "right-to-left") and not trellis.has_emissions:
        raise InputError(f"the decoder {decoder} requires emission scores, which an MEMM lacks")
    match decoder:
        case "viterbi":
            path, score, *_ = viterbi(prune_trellis(trellis))  # (best-path)
        case "greedy":
            path, score, *_ = viterbi(trellis, greedy)
        case "beam" if recombine:
            path, score, *_ = viterbi(trellis, beam(width))
        case "beam":
            path, score = search_path_beam(trellis, width)
        case "right-to-left":
            path, score = search_right_to_left(trellis)
        case "local":
            return _score_labels(trellis, choose_local_labels(trellis))
        case "posterior":
            marginals = forward_backward(trellis).marginals  # (posterior-decoding)
            return _score_labels(trellis, choose_likeliest_labels(marginals, trellis.scheme))
        case "gibbs":
            schedule = GibbsSchedule(start, inverse_temperature, anneal)
            return _score_labels(
                trellis, choose_sampled_labels(trellis, samples, Random(seed), schedule, estimate)
            )
        case _:
            raise InputError(f"decoder must be one of {', '.join(DECODERS)}, got {decoder!r}")
    return Labelling(trellis.labels_of(path), score)


def _score_labels(trellis: Trellis, labels: list[State]) -> Labelling:
    return Labelling(labels, compute_labelling_score(trellis, labels))


def choose_local_labels(trellis: Trellis) -> list[State]:
    """Apply (local-decoding) to each column of `trellis`."""
    if not all(trellis.emission):
        raise build_no_path_error(trellis)
    columns = trellis.emission
    states = [max(column, key=column.__getitem__) for column in columns]  # (local-decoding)
    return trellis.labels_of(states)


def choose_sampled_labels(
    trellis: Trellis, sample_count: int, random: Random, schedule: GibbsSchedule, estimate: str
) -> list[State]:
    """Return the last of `sample_count` Gibbs samples, or their most frequent labels for "mbr"."""
    if sample_count < 1:
        raise InputError(f"samples must be >= 1, got {sample_count}")
    if estimate not in GIBBS_ESTIMATES:
        raise InputError(f"estimate must be one of {', '.join(GIBBS_ESTIMATES)}, got {estimate!r}")
    if estimate == "last":
        paths = iter_gibbs_paths(trellis, random, schedule)
        return trellis.labels_of(next(islice(paths, sample_count, None)))
    marginals = estimate_gibbs_marginals(trellis, sample_count, random, schedule)
    return choose_likeliest_labels(marginals, trellis.scheme)


def choose_likeliest_labels(marginals: Table, scheme: str | None = None) -> list[State]:
    """Apply (posterior-decoding) to `marginals`, over only the valid sequences of any `scheme`."""
    if scheme is None or not marginals:
        return [max(column, key=column.__getitem__) for column in marginals]
    nonzero_marginals = [{label: p for label, p in column.items() if p > 0} for column in marginals]
    return viterbi(
        valid_spans(trellis_from_scores(list(marginals[0]), nonzero_marginals), scheme)
    ).path
