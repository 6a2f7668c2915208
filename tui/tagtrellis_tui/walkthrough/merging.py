"""Why Viterbi may discard all but one of the paths that meet in a cell, and what that saves."""

from math import inf, log

from tagtrellis_tui.drawing.grid import CellPosition
from tagtrellis_tui.drawing.styled_text import Line, Style, TextRun, build_line, make_strong
from tagtrellis_tui.walkthrough.formatting import format_state
from tagtrellis_tui.walkthrough.search import Search
from tagtrellis_tui.walkthrough.units import Units, format_exponential

MAX_EXACT_PATH_COUNT = 10**15  # a larger count is shown with an exponent


def find_first_merge(search: Search) -> CellPosition | None:
    """Return the first cell of `search` that two possible paths reach, or None."""
    for i in range(1, len(search.table)):
        for state in search.presenter.list_states(i):
            if _count_incoming_paths(search, CellPosition(i, state)) > 1:
                return CellPosition(i, state)
    return None


def explain_merging(search: Search, position: CellPosition, units: Units) -> list[Line]:
    """Return the explanation for the cell at `position`, where several paths meet."""
    presenter, (i, state) = search.presenter, position
    terms = search.list_terms(i, state)
    effect = "multiplies each by" if units is Units.PROBABILITY else "adds to each"
    label_count, word_count = len(presenter.model.labels), len(presenter.words)
    log_path_count = word_count * log(label_count)
    path_count = (
        f"{label_count**word_count:,}"
        if log_path_count < log(MAX_EXACT_PATH_COUNT)
        else format_exponential(log_path_count, 2)
    )
    cell_count = (
        sum(map(len, search.table)) if presenter.has_pair_states else label_count * word_count
    )
    return [
        build_line(
            f"{_count_incoming_paths(search, position)} paths meet here. Only the best, from ",
            TextRun(format_state(terms[0].state), Style.PATH),
            ", is kept: V = ",
            make_strong(units.format_score(search.table[i][state])),
            ".",
            *search.describe_tie(terms),
        ),
        build_line(
            TextRun("Why is that safe? ", Style.ACCENT),
            f"They all end in {format_state(state)}, and later scores depend on no earlier "
            f"label. So any continuation {effect} the same number: the best stays best. "
            "A path in another cell may yet win, so each cell keeps one.",
        ),
        build_line(
            "Viterbi fills ",
            make_strong(f"{cell_count:,} cells"),
            " instead of scoring ",
            make_strong(f"{path_count} paths"),
            f" ({label_count} labels ^ {word_count} words).",
        ),
    ]


def _count_incoming_paths(search: Search, position: CellPosition) -> int:
    return sum(term.total > -inf for term in search.list_terms(*position))
