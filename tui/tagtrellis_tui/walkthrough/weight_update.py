"""The frame of one update of a linear model: the compared paths and each weight's change."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tagtrellis import START, forward_backward
from tagtrellis.features.functions import Feature, Weights
from tagtrellis.learning.crf import crf_update
from tagtrellis.learning.max_margin import hinge_update
from tagtrellis.learning.perceptron import (
    Loss,
    count_edges,
    feature_counts,
    perceptron_update,
    subtract_edge_counts,
)
from tagtrellis_tui.drawing.blocks import Block, Row, Table
from tagtrellis_tui.drawing.grid import CellPosition, DrawnPath, Grid
from tagtrellis_tui.drawing.styled_text import Style, TextRun, build_line, make_strong
from tagtrellis_tui.walkthrough.feature_descriptions import describe_feature
from tagtrellis_tui.walkthrough.presenters.linear import LinearPresenter
from tagtrellis_tui.walkthrough.score_table import ScoreTable, build_heat_cell, rank_states
from tagtrellis_tui.walkthrough.source import CodeReference
from tagtrellis_tui.walkthrough.steps import DisplayOptions, Frame

MAX_LISTED_WEIGHT_COUNT, MIN_LISTED_CHANGE = 250, 0.005


class TrainingAlgorithm(NamedTuple):
    """A training algorithm's update function, and the text and source code that describe it."""

    title: str
    update_weights: Callable[..., Loss]
    expected_counts_description: str
    code: CodeReference


TRAINING_ALGORITHMS = {
    "perceptron": TrainingAlgorithm(
        "a perceptron", perceptron_update, "the counts on Viterbi's path", CodeReference.PERCEPTRON
    ),
    "hinge": TrainingAlgorithm(
        "by hinge loss",
        hinge_update,
        "the counts on Viterbi's path, with +1 for each mistake",
        CodeReference.HINGE,
    ),
    "crf": TrainingAlgorithm(
        "a CRF",
        crf_update,
        "the counts on every path, weighted by its probability",
        CodeReference.LOG_LOSS,
    ),
}


class Update(NamedTuple):
    words: Sequence[str]
    gold_labels: Sequence[str]
    loss: Loss
    updated_weights: Weights


def build_update_frame(
    algorithm: TrainingAlgorithm,
    presenter: LinearPresenter,
    update: Update,
    options: DisplayOptions,
) -> Frame:
    """Return the frame of `update`. `presenter` holds the weights from before the update."""
    loss = make_strong(f"{update.loss.value:z.3f}")
    blocks: list[Block] = [
        build_line("Loss ", loss, f". Expected: {algorithm.expected_counts_description}.")
    ]
    if not any(update.loss.edge_difference):
        blocks.append(
            build_line(TextRun("That is the gold path, so no weight changes.", Style.PATH))
        )
    elif update.loss.rival and abs(update.loss.value) < 1e-9:
        tie_text = "The predicted path is wrong, but it ties with the gold path, so the loss is 0. "
        blocks.append(build_line(TextRun(f"{tie_text}The weights still change.", Style.ACCENT)))
    blocks.append(_build_weight_table(presenter, update, options.inspected_cell))
    cell_content = "label scores" if update.loss.rival else "marginals"
    title = f"Training {algorithm.title} · {cell_content} before the update"
    return Frame(
        title, _build_grid(presenter, update, options), "The update", blocks, algorithm.code
    )


def _build_grid(presenter: LinearPresenter, update: Update, options: DisplayOptions) -> Grid:
    gold_drawn_path, predicted_drawn_path = (
        DrawnPath(update.gold_labels),
        DrawnPath(update.loss.rival or [], Style.ACCENT),
    )
    captions, cursor = (
        [presenter.build_caption("gold", gold_drawn_path)],
        options.inspected_cell or CellPosition(0),
    )
    if predicted_drawn_path.rows:
        captions.append(
            presenter.build_caption("predicted", predicted_drawn_path, gold_drawn_path.rows)
        )
        score_table = ScoreTable(presenter, presenter.trellis.emission)
        return score_table.build_grid(
            options.units,
            cursor=cursor,
            drawn_paths=[gold_drawn_path, predicted_drawn_path],
            captions=captions,
        )
    marginals = forward_backward(presenter.trellis).marginals
    return Grid(
        presenter.words,
        presenter.rows,
        lambda i, label: build_heat_cell(marginals[i][label]),
        4,
        cursor,
        [gold_drawn_path],
        captions,
        lambda i: rank_states(marginals[i]),
    )


def _build_weight_table(
    presenter: LinearPresenter, update: Update, position: CellPosition | None
) -> Table:
    """Return a table of the weight changes of `update`, restricted to the cell at `position` unless
    it is None.
    """
    model = presenter.model

    gold_edges, edge_difference = count_edges(update.gold_labels), update.loss.edge_difference
    observed_counts, expected_counts, count_differences = (
        feature_counts(presenter.features, edges)
        for edges in (
            gold_edges,
            subtract_edge_counts(gold_edges, edge_difference),
            edge_difference,
        )
    )
    keys = [
        (feature, y)
        for counts in (observed_counts, expected_counts)
        for feature in counts
        for y in counts[feature]
    ]
    if position:
        active_features = presenter.get_active_features(
            position.column, [START, *update.gold_labels][position.column]
        )
        keys = [
            (feature, y) for feature, y in keys if feature in active_features and y == position.row
        ]
    counts = {
        (feature, y): [
            table.get(feature, {}).get(y, 0.0)
            for table in (observed_counts, expected_counts, count_differences)
        ]
        for feature, y in keys
    }
    listed_keys = [
        key
        for key, values in counts.items()
        if position or max(map(abs, values)) >= MIN_LISTED_CHANGE
    ]
    rows = []
    for feature, label in _sort_changes({key: counts[key][2] for key in listed_keys})[
        :MAX_LISTED_WEIGHT_COUNT
    ]:
        observed_count, expected_count, delta = counts[feature, label]
        label_index = model.labels.index(label)
        old_weight, new_weight = (
            table[feature][label_index] if feature in table else 0.0
            for table in (model.weights, update.updated_weights)
        )
        cells = [
            f"{observed_count:g}",
            f"{expected_count:z.2f}",
            f"{delta:+z.2f}",
            f"{old_weight:z.2f}",
            f"{new_weight:z.2f}",
        ]
        style = (
            Style.MUTED
            if abs(delta) < MIN_LISTED_CHANGE
            else Style.PATH
            if delta > 0
            else Style.ACCENT
        )
        rows.append(Row([describe_feature(model, feature), label, *cells], style))
    if omitted_count := len(counts) - len(rows):
        rows.append(Row([f"{omitted_count} smaller changes", *[""] * 6], Style.MUTED))
    header = ["feature", "label", "observed", "− expected", "= change", "before", "after"]
    return Table(header, rows, "<<>>>>>")


def _sort_changes(changes: dict[tuple[Feature, str], float]) -> list[tuple[Feature, str]]:
    """Return the keys of `changes`: the two largest of each feature by magnitude, then the rest."""
    keys_by_feature: dict[Feature, list[tuple[Feature, str]]] = {}
    for key in sorted(changes, key=lambda key: (-round(abs(changes[key]), 6), changes[key] < 0)):
        keys_by_feature.setdefault(key[0], []).append(key)
    groups = keys_by_feature.values()
    return [key for keys in groups for key in keys[:2]] + [
        key for keys in groups for key in keys[2:]
    ]
