"""Exercises on Viterbi and on the forward algorithm. Each draws HMMs until one makes its point."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import exp, log
from random import Random
from typing import Any

from tagtrellis import Trellis, every_cell, forward, greedy, hmm_from_probabilities, k_best, viterbi
from tagtrellis.inference.explanations import list_incoming_terms
from tagtrellis.transitions import Scores
from tagtrellis_tui.exercises.exercise import (
    LABELS,
    VOCABULARIES,
    Exercise,
    Size,
    Worked,
    frames_of,
    model_grids,
)
from tagtrellis_tui.export.document import Grid, grids
from tagtrellis_tui.walkthrough.scored_sentence import ScoredSentence, ranked
from tagtrellis_tui.walkthrough.steps import ENDING, FILLING, Frame
from tagtrellis_tui.walkthrough.views.decoding import STOPPING, TRACING, Decoding
from tagtrellis_tui.walkthrough.views.quiz import TrellisQuiz
from tagtrellis_tui.walkthrough.views.sums import TOTAL, Sums

MARGIN = log(1.1)  # every choice is won by a tenth, so rounding on the way cannot change it


def viterbi_exercise(random: Random, size: Size) -> Exercise:
    typed, scored = next(each for each in _drawn(random, size) if _misleads_greedy(each[1].trellis))
    decoding, hasty = Decoding(scored), viterbi(scored.trellis, greedy)
    path, probability = decoding.search.path, exp(decoding.search.score)
    frames = frames_of(decoding, FILLING, STOPPING, TRACING, ENDING)
    task = (
        "Fill in the Viterbi trellis with its backpointers, and give the best path and its "
        "probability. Which path does greedy search find?"
    )
    conclusion = (
        f"The best path is {' '.join(path)}, with probability {probability:.4g}. Greedy search "
        f"finds {' '.join(hasty.path)}, with only {exp(hasty.score):.4g}."
    )
    answer = {"path": path, "probability": probability, "greedy": hasty.path}
    answer |= {"table": _probabilities(decoding.search.table)}
    return Exercise(
        _question(scored, task, frames[-1]),
        conclusion,
        Worked(decoding, [*frames, *frames_of(Decoding(scored, 1), ENDING)]),
        TrellisQuiz(decoding, is_exercise=True),
        {"model": typed, "words": scored.words, "answer": answer},
    )


def forward_exercise(random: Random, size: Size) -> Exercise:
    typed, scored = next(
        each for each in _drawn(random, size) if _sum_and_max_differ(each[1].trellis)
    )
    sums, best = Sums(scored), viterbi(scored.trellis)
    alpha, probability = sums.alpha.table, exp(sums.posterior.log_partition)
    label, frames = ranked(alpha[-1])[0], frames_of(sums, FILLING, TOTAL)
    task = (
        "Fill in the forward trellis, and give the probability of the sentence. Which label is "
        f"likeliest for the last word? The best path ends in {best.path[-1]}: must the two agree?"
    )
    conclusion = (
        f"The sentence has probability {probability:.4g}. The likeliest last label is {label}, "
        f"although the best path ends in {best.path[-1]}: many paths together outweigh that one."
    )
    answer = {"probability": probability, "last_label": label, "table": _probabilities(alpha)}
    return Exercise(
        _question(scored, task, frames[-1]),
        conclusion,
        Worked(sums, frames),
        TrellisQuiz(sums, is_exercise=True),
        {"model": typed, "words": scored.words, "answer": answer},
    )


def _drawn(random: Random, size: Size) -> Iterator[tuple[dict[str, Any], ScoredSentence]]:
    """HMMs whose probabilities are tenths, and whose transitions change when transposed."""

    def row(keys: Sequence[str]) -> dict[str, float]:
        cuts = [0, *sorted(random.sample(range(1, 10), len(keys) - 1)), 10]
        return {key: (b - a) / 10 for key, (a, b) in zip(keys, pairwise(cuts), strict=True)}

    labels, vocabulary = LABELS[: size.labels], random.choice(VOCABULARIES)
    a, b, *_ = labels
    while True:
        moves, emission = ({y: row(keys) for y in labels} for keys in (labels, vocabulary))
        typed = {"start": row(labels), "transition": moves, "emission": emission}
        words = random.choices(vocabulary, k=size.words)
        if moves[a][b] != moves[b][a] and len(set(words)) > 1:
            yield typed, ScoredSentence("exercise", hmm_from_probabilities(typed), words)


def _misleads_greedy(trellis: Trellis) -> bool:
    best, hasty = viterbi(trellis, every_cell), viterbi(trellis, greedy)
    cells = ((i, y) for i in range(1, len(trellis)) for y in trellis.labels)
    return (
        best.score - hasty.score > MARGIN
        and all(_is_clear(column.values()) for column in hasty.table)
        and _is_clear(each.score for each in k_best(trellis, 2))
        and all(
            _is_clear(w.total for w in list_incoming_terms(trellis, best.table, *cell))
            for cell in cells
        )
    )


def _sum_and_max_differ(trellis: Trellis) -> bool:
    summed, best = forward(trellis)[-1], viterbi(trellis, every_cell).table[-1]
    are_clear = _is_clear(summed.values()) and _is_clear(best.values())
    return are_clear and ranked(summed)[0] != ranked(best)[0]


def _is_clear(scores: Iterable[float]) -> bool:
    first, second, *_ = sorted(scores, reverse=True)
    return first - second > MARGIN


def _question(scored: ScoredSentence, task: str, solved: Frame) -> list[str | Grid]:
    setting = (
        f"Under this HMM, which may stop anywhere, the sentence is “{' '.join(scored.words)}”."
    )
    return [setting, *model_grids(scored), task, *grids(solved.title, solved.board, blank=True)]


def _probabilities(table: Sequence[Scores]) -> list[dict[str, float]]:
    return [{y: float(f"{exp(score):.12g}") for y, score in column.items()} for column in table]
