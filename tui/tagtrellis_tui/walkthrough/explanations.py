"""Explanations that several views share: a cell's recurrence terms, and the factors of paths."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import inf

from tagtrellis import START, STOP, NoPathError, path_score
from tagtrellis.inference.explanations import Factor, RecurrenceTerm, list_path_factors
from tagtrellis.transitions import Scores, State
from tagtrellis_tui.drawing.blocks import Block, Row, Table
from tagtrellis_tui.drawing.styled_text import (
    Line,
    Style,
    TextRun,
    build_line,
    make_muted,
    truncate_text,
)
from tagtrellis_tui.walkthrough.formatting import format_state
from tagtrellis_tui.walkthrough.presenters.base import Presenter
from tagtrellis_tui.walkthrough.units import Units

MAX_FACTOR_COUNT = 60


def build_term_table(
    presenter: Presenter,
    terms: Sequence[RecurrenceTerm],
    headers: tuple[str, str],
    annotations: Mapping[State, TextRun],
    units: Units,
    *,
    target: State = None,
    source: State = None,
) -> Table:
    """Return a table with a row for each of `terms`, which enter `target` or leave `source`.

    `headers` name the state column and the cell column. An annotation is appended to the row of its
    state, and sets the style of that row.
    """
    is_stop = target is STOP or any(term.state is STOP for term in terms)
    factor_names = ["stop"] if is_stop else presenter.factor_names
    rows = []
    for term in terms:
        annotation = annotations.get(
            term.state, TextRun("", Style.PLAIN if term.total > -inf else Style.MUTED)
        )
        score_texts = list(map(units.format_score, [*term[1 : 2 + len(factor_names)], term.total]))
        transition = (term.state, target) if source is None else (source, term.state)
        if presenter.is_forbidden(*transition):
            score_texts[1], score_texts[-1] = "forbidden", ""
            annotation = make_muted(f"by {presenter.scheme}")
        rows.append(
            Row([format_state(term.state), *score_texts, annotation.text], annotation.style)
        )
    header = [
        *headers,
        *(f"{units.product_operator} {name}" for name in factor_names),
        "= total",
        "",
    ]
    return Table(header, rows, "<" + ">" * (len(factor_names) + 2) + "<")


def build_path_table(presenter: Presenter, path: Sequence[State], units: Units) -> list[Table]:
    """Return a table of the factors of `path` in `units`, or [] if it has more than
    MAX_FACTOR_COUNT factors.
    """
    if 2 * len(path) > MAX_FACTOR_COUNT:
        return []
    *scores, stop_score = (
        units.format_score(factor.score) for factor in list_path_factors(presenter.trellis, path)
    )
    labels = map(presenter.format_label, path)
    rows = list(zip(presenter.words, labels, scores[::2], scores[1::2], strict=True))
    if presenter.trellis.stop is not None:
        rows.append(("stop", "", stop_score, ""))
    column_count = 2 + len(presenter.factor_names)
    header = ["word", "label", "transition", f"{units.product_operator} emission"]
    return [
        Table(
            header[:column_count], [Row(row[:column_count]) for row in rows], "<<>>"[:column_count]
        )
    ]


def explain_no_path(
    presenter: Presenter, error: NoPathError, table: Sequence[Scores]
) -> list[Block]:
    """Return the message of `error`, and the zero-probability emissions or transitions at
    `error.position` of `table`.
    """
    i, message = error.position, str(error)
    blocks: list[Block] = [build_line(TextRun(message[0].upper() + message[1:] + ".", Style.ERROR))]
    if i < len(table) and not table[i]:
        reason = f"{presenter.format_emission(i, 'label')} = 0 for every label."
        return [*blocks, build_line(reason), *presenter.explain_unknown_word(i)]
    source_states = (
        [state for state, score in table[i - 1].items() if score > -inf] if i else [START]
    )
    target_states = list(table[i]) if i < len(table) else [STOP]
    reasons = []
    for previous_state, state in product(source_states[:6], target_states[:6]):
        if not presenter.can_precede(previous_state, state):
            continue
        if presenter.is_forbidden(previous_state, state):
            labels = " → ".join(map(presenter.format_label, (previous_state, state)))
            reasons.append(f"{presenter.scheme} forbids {labels}")
        else:
            name = presenter.format_transition(previous_state, state)
            reasons.append(f"{name} {presenter.zero_description}")
    if reasons:
        blocks.append(build_line(",  ".join(reasons)))
    return blocks


class PathComparison:
    """The factors in which two paths differ. `gap` is the first score minus the second.

    `largest_pair` is the pair of factors, at or after `start_index`, with the largest difference in
    favour of the better path.
    """

    def __init__(
        self,
        presenter: Presenter,
        first_path: Sequence[State],
        second_path: Sequence[State],
        start_index: int = 0,
    ) -> None:
        self.presenter, trellis = presenter, presenter.trellis
        self.scores = path_score(trellis, first_path), path_score(trellis, second_path)
        self.gap = self.scores[0] - self.scores[1]
        pairs = zip(
            list_path_factors(trellis, first_path),
            list_path_factors(trellis, second_path),
            strict=True,
        )
        self.pairs = [
            (factor, other_factor)
            for factor, other_factor in pairs
            if factor != other_factor and self._has_factor(factor)
        ]
        sign = 1 if self.gap >= 0 else -1
        candidate_pairs = (pair for pair in self.pairs if pair[0].position >= start_index)
        self.largest_pair = max(
            candidate_pairs, key=lambda pair: sign * (pair[0].score - pair[1].score), default=None
        )

    def build_table(
        self, names: tuple[str, str], units: Units, position: int | None = None
    ) -> Table:
        """Return a table of all differing factors, or of those of the word at `position`."""
        rows, pairs = [], [pair for pair in self.pairs if position in (None, pair[0].position)]
        for factor, other_factor in pairs[:MAX_FACTOR_COUNT]:
            cells = [truncate_text(self.presenter.words[factor.position], 14)]
            cells += [self._format_factor(factor), units.format_score(factor.score)]
            cells += [self._format_factor(other_factor), units.format_score(other_factor.score)]
            style = Style.ACCENT if (factor, other_factor) == self.largest_pair else Style.PLAIN
            rows.append(Row([*cells, units.format_gap(factor.score - other_factor.score)], style))
        if len(pairs) > len(rows):
            rows.append(Row([f"{len(pairs) - len(rows):,} more", *[""] * 5], Style.MUTED))
        first_score, second_score = map(units.format_score, self.scores)
        rows.append(
            Row(
                ["total", "", first_score, "", second_score, units.format_gap(self.gap)],
                Style.STRONG,
            )
        )
        return Table(["word", names[0], "", names[1], "", "gap"], rows, "<<><>>")

    def describe_largest_difference(
        self, units: Units, prefix: str = "The largest difference is"
    ) -> Line:
        """Return a sentence that starts with `prefix` and gives the scores of `largest_pair` in
        `units`.
        """
        if self.largest_pair is None:
            return []
        better_factor, worse_factor = (
            self.largest_pair if self.gap >= 0 else self.largest_pair[::-1]
        )
        return build_line(
            f"{prefix} at {self.presenter.format_word(better_factor.position)}: ",
            TextRun(
                f"{self._format_factor(better_factor)} scores "
                f"{units.format_score(better_factor.score)}",
                Style.ACCENT,
            ),
            f", against {units.format_score(worse_factor.score)}.",
        )

    def _has_factor(self, factor: Factor) -> bool:
        """Whether the model defines scores of the kind of `factor`. Stop scores and emissions are
        optional.
        """
        if factor.state is STOP:
            return self.presenter.trellis.stop is not None
        return factor.previous is not None or self.presenter.has_emissions

    def _format_factor(self, factor: Factor) -> str:
        if factor.previous is None:
            return self.presenter.format_emission(
                factor.position, self.presenter.format_label(factor.state)
            )
        return self.presenter.format_transition(factor.previous, factor.state)
