"""An exercise on estimating an HMM, in which one unseen transition needs smoothing."""

from collections import Counter
from collections.abc import Iterator
from math import exp
from random import Random

from tagtrellis import STOP, InputError, train_hmm
from tagtrellis.inference.constraints import iter_label_pairs
from tagtrellis.learning.counting import sum_rows
from tagtrellis.learning.sentences import Sentence, collect_labels, get_labels
from tagtrellis_tui.drawing.blocks import Block
from tagtrellis_tui.drawing.grid import CellPosition
from tagtrellis_tui.drawing.styled_text import build_line
from tagtrellis_tui.exercises.exercise import (
    LABELS,
    VOCABULARIES,
    Exercise,
    ExerciseSize,
    WorkedSolution,
)
from tagtrellis_tui.walkthrough.questions import ListQuiz, Question
from tagtrellis_tui.walkthrough.steps import RESULT, DisplayOptions, Frame, StepId
from tagtrellis_tui.walkthrough.views.counting import (
    CountingView,
    build_count_table,
    explain_estimate,
)


def generate_counts_exercise(rng: Random, size: ExerciseSize) -> Exercise:
    """Return an exercise of `size` that asks for a transition probability, an emission probability
    and a smoothed transition probability.
    """
    corpus, (a, b), (c, d) = next(_iter_corpora(rng, size))
    walkthrough, labels = CountingView("exercise", corpus), collect_labels(corpus)
    transition_counts = Counter(iter_label_pairs(map(get_labels, corpus)))
    emission_counts = Counter((label, word) for sentence in corpus for word, label in sentence)
    [((tag, word), emission_count)] = emission_counts.most_common(1)
    unsmoothed_hmm = train_hmm(corpus, transition_k=0, unknown="none", emission_k=0)
    smoothed_hmm = train_hmm(corpus, transition_k=1, unknown="none")
    row_totals, outcome_count = sum_rows(transition_counts), len(labels) + 1

    def build_frame(previous_label: str | None, label: str, heading: str, *blocks: Block) -> Frame:
        options = DisplayOptions(
            walkthrough.units, CellPosition(labels.index(label), previous_label)
        )
        return walkthrough.build_frame(StepId(RESULT), options)._replace(
            heading=heading, explanation=blocks
        )

    names = f"p({b} | {a})", f"p({word} | {tag})", f"p({d} | {c}) with add-1 smoothing"
    probabilities = list(
        map(
            exp,
            [
                unsmoothed_hmm.transition[a, b],
                unsmoothed_hmm.emission[tag, word],
                smoothed_hmm.transition[c, d],
            ],
        )
    )
    division_text = f"(0 + 1) / ({row_totals[c]:g} + {outcome_count}) = {probabilities[2]:.3g}"
    frames = [
        build_frame(
            a,
            b,
            names[0],
            explain_estimate(transition_counts, a, b),
            build_count_table(transition_counts, a, f"after {a}", b),
        ),
        build_frame(
            None,  # the grid counts transitions, so none of its cells is an emission
            tag,
            names[1],
            explain_estimate(emission_counts, tag, word),
            build_count_table(emission_counts, tag, f"{tag} emits", word),
        ),
        build_frame(
            c,
            d,
            names[2],
            build_line("Without smoothing, ", *explain_estimate(transition_counts, c, d)),
            build_line(
                f"Add 1 to all {outcome_count} counts of the row, including stop: {division_text}."
            ),
        ),
    ]
    mistakes: list[dict[str, float]] = [
        {
            "with the table transposed: a row is the previous label": transition_counts[b, a]
            / row_totals[b],
            "without counting the stops": transition_counts[a, b]
            / (row_totals[a] - transition_counts[a, STOP]),
            f"by dividing by the count of {b}, and not of {a}": transition_counts[a, b]
            / row_totals[b],
        },
        {
            f"for p({tag} | {word})": emission_count
            / sum(n for (_, token), n in emission_counts.items() if token == word)
        },
        {
            "with no smoothing": 0.0,
            "with nothing added to the denominator": 1 / row_totals[c],
            "with only 1 added to the denominator": 1 / (row_totals[c] + 1),
            "without the stop among the outcomes": 1 / (row_totals[c] + outcome_count - 1),
        },
    ]
    lines = ["An HMM is trained on these sentences:"]
    lines += [" ".join(map("/".join, sentence)) for sentence in corpus]
    questions = [
        Question(
            f"What is {name}?",
            solution_frame,
            [value],
            wrong_answers,
            list(map(build_line, lines)),
            hides_grid=True,
        )
        for name, solution_frame, value, wrong_answers in zip(
            names, frames, probabilities, mistakes, strict=True
        )
    ]
    task_text = (
        f"Estimate {names[0]} and {names[1]} by counting. The stop counts as what follows a "
        f"sentence's last label. Then give p({d} | {c}), first by counting and then with add-1 "
        "smoothing. Why is smoothing needed?"
    )
    conclusion = (
        f"{names[0]} = {probabilities[0]:.3g} and {names[1]} = {probabilities[1]:.3g}. "
        f"{d} never follows {c}, so "
        "counting gives 0, which makes every path with that transition impossible. "
        f"Add-1 gives {probabilities[2]:.3g}."
    )
    answer = {
        "transition": {"from": a, "to": b, "probability": probabilities[0]},
        "emission": {"label": tag, "word": word, "probability": probabilities[1]},
        "smoothed": {"from": c, "to": d, "probability": probabilities[2]},
    }
    return Exercise(
        [*lines, task_text],
        conclusion,
        WorkedSolution(walkthrough, frames),
        ListQuiz(walkthrough, questions),
        {"corpus": corpus, "answer": answer},
    )


def _iter_corpora(
    rng: Random, size: ExerciseSize
) -> Iterator[tuple[list[Sentence], tuple[str, str], tuple[str, str]]]:
    """Yield random corpora of `size`, each with its most frequent transition between distinct
    labels and an unseen transition.
    """
    if size.sentence_count * size.word_count <= size.label_count:
        raise InputError(
            f"--sentences × --words must exceed --labels ({size.label_count}), "
            f"got {size.sentence_count} × {size.word_count}"
        )
    labels, vocabulary = LABELS[: size.label_count], rng.choice(VOCABULARIES)
    while True:
        unseen_transition = rng.choice(labels), rng.choice(labels)
        corpus: list[Sentence] = []
        while len(corpus) < size.sentence_count:
            tags = rng.choices(labels, k=rng.randint(max(size.word_count - 1, 2), size.word_count))
            if unseen_transition not in iter_label_pairs([tags]):
                corpus.append([(rng.choice(vocabulary), tag) for tag in tags])
        transition_counts = Counter(iter_label_pairs(map(get_labels, corpus)))
        seen_transitions = [
            pair
            for pair, _ in transition_counts.most_common()
            if pair[0] != pair[1] and {*pair} <= {*labels}
        ]
        if (
            seen_transitions
            and len(collect_labels(corpus)) == len(labels)
            and transition_counts[seen_transitions[0]]
            < sum_rows(transition_counts)[seen_transitions[0][0]]
        ):
            yield corpus, seen_transitions[0], unseen_transition
