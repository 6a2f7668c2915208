"""The panes of the main screen, and the allocation of space to them."""

from collections.abc import Iterable

from textual.app import ComposeResult
from textual.containers import Container
from textual.message import Message

from tagtrellis_tui.drawing.blocks import render_blocks
from tagtrellis_tui.drawing.grid import Grid
from tagtrellis_tui.drawing.layout import MAX_PITCH, measure_grid_height, measure_grid_width
from tagtrellis_tui.drawing.pointers import add_pointers
from tagtrellis_tui.drawing.rich_text import wrap_line
from tagtrellis_tui.drawing.styled_text import (
    Line,
    Style,
    TextRun,
    build_line,
    make_muted,
    make_padding,
    make_strong,
    measure_line,
    truncate_text,
)
from tagtrellis_tui.visualizer.panes import GridPane, Pane
from tagtrellis_tui.visualizer.session import Session
from tagtrellis_tui.walkthrough.overlays import build_model_grids
from tagtrellis_tui.walkthrough.parameters import TRANSITION
from tagtrellis_tui.walkthrough.request import SEARCH_VIEWS
from tagtrellis_tui.walkthrough.source import read_listing, render_listing
from tagtrellis_tui.walkthrough.steps import NO_PATH, Frame

BORDER_SIZE = 2
WIDE_SCREEN_WIDTH = 160  # from this many columns, the code is beside the explanation
MIN_POINTER_LINE_WIDTH = 100  # on a narrower screen, backpointers are names
MIN_TWO_TABLE_WIDTH = 120  # on a narrower screen, two tables are shown only if both fit
MIN_SHARED_HEIGHT = 12  # with fewer lines, only the main grid is shown
PROGRESS_BAR_WIDTH = 12
SELECT_HINT = "Tab or a click selects"
EDIT_HINT = "Enter edits · < > adjust"
SAVE_HINT = "U undo · S save · Esc"
ONE_TABLE_SELECT_HINT = "a click selects · Tab transitions"
ONE_TABLE_EDIT_HINT = f"{EDIT_HINT} · U undo · Tab next table"
LOADING_TEXT = TextRun("  loading…  ", Style.ACCENT)


class Dashboard(Container):
    """A stateless container of panes that displays the session that `update_panes` receives."""

    class Resized(Message):
        """A message that requests another call of `update_panes`."""

    def __init__(self) -> None:
        super().__init__()
        self.status_pane, self.notice_pane = Pane("status"), Pane("notice")
        self.grid_pane = GridPane("grid")
        self.table_panes = [GridPane("first-table"), GridPane("second-table")]
        self.model_container = Container(*self.table_panes, id="model")
        self.explanation_pane = Pane("explanation", has_page_keys=True)
        self.code_pane = Pane("code")
        self.details_container = Container(self.explanation_pane, self.code_pane, id="details")

    def compose(self) -> ComposeResult:
        yield from (self.status_pane, self.notice_pane, self.grid_pane)
        yield from (self.model_container, self.details_container)

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def scroll_details(self, direction: int) -> None:
        """Scroll the explanation, or the code if the explanation is hidden, by one page in
        `direction`.
        """
        pane = self.explanation_pane if self.explanation_pane.display else self.code_pane
        pane.scroll_to(y=pane.scroll_y + direction * max(pane.size.height - 1, 1), animate=False)

    def update_panes(self, session: Session | None, notice: Line, is_loading: bool) -> None:
        notice_lines = wrap_line(notice, self.size.width - 2)[:3] if notice else []
        self.notice_pane.display = bool(notice_lines)
        self.notice_pane.styles.height = len(notice_lines)
        self.notice_pane.set_content(lambda width, height: (notice_lines, range(0)))
        self.status_pane.set_content(
            lambda width, height: ([_render_status(session, is_loading, width)], range(0))
        )
        self.grid_pane.display = self.details_container.display = session is not None
        if session is None:
            self.model_container.display = False
            return
        frame, visible_elements = session.frame, session.preferences.visible_elements
        if "pointers" in visible_elements:
            frame = frame._replace(
                grid=add_pointers(frame.grid, self.size.width >= MIN_POINTER_LINE_WIDTH)
            )
        available_height = self.size.height - 1 - len(notice_lines)
        available_height -= self._update_tables(session, frame, available_height)
        self._layout_panes(frame.grid, visible_elements, available_height)
        self.grid_pane.set_grid(frame.grid, frame.title, "all_rows" in visible_elements)
        if self.explanation_pane.display:
            self.explanation_pane.set_content(
                lambda width, height: (
                    render_blocks(frame.explanation, width, height > 11),
                    range(0),
                ),
                frame.heading,
                _choose_hint(session, frame),
            )
        if self.code_pane.display:
            title = f"{read_listing(frame.code).file} · {frame.code.function.__name__}"
            self.code_pane.set_content(
                lambda width, height: render_listing(frame.code, width), title
            )

    def _update_tables(self, session: Session, frame: Frame, available_height: int) -> int:
        """Display the parameter tables of `frame` in at most half of `available_height`, and return
        their height.
        """
        grids, visible_elements = {}, session.preferences.visible_elements
        if "model" in visible_elements and available_height >= MIN_SHARED_HEIGHT:
            grids = build_model_grids(
                session.walkthrough, frame, session.selected_parameter, session.old_walkthrough
            )
        self.model_container.display = bool(grids)
        for index, pane in enumerate(self.table_panes):
            pane.display = index < len(grids)
        if not grids:
            return 0
        parameter = session.selected_parameter
        hints = [EDIT_HINT, SAVE_HINT] if parameter else [SELECT_HINT, ""]
        if len(grids) == 1:
            hints = [" · ".join(filter(None, hints))]
        elif not self._can_fit_tables(grids.values()):
            hidden_index = 1 if parameter and parameter.table == TRANSITION else 0
            self.table_panes[hidden_index].display = False
            hints = [ONE_TABLE_EDIT_HINT if parameter else ONE_TABLE_SELECT_HINT] * len(grids)
        for pane, (title, grid), hint in zip(self.table_panes, grids.items(), hints, strict=False):
            pane.styles.width = f"{min(len(grid.columns), 8) + 4}fr"
            pane.set_grid(grid, title, "all_rows" in visible_elements, hint)
        full_height = max(map(measure_grid_height, grids.values())) + BORDER_SIZE
        self.model_container.styles.height = height = min(full_height, available_height // 2)
        return height

    def _can_fit_tables(self, grids: Iterable[Grid]) -> bool:
        return self.size.width >= MIN_TWO_TABLE_WIDTH or self.size.width >= sum(
            measure_grid_width(grid) + 2 * BORDER_SIZE for grid in grids
        )

    def _layout_panes(self, grid: Grid, visible_elements: set[str], height: int) -> None:
        """Divide `height` between `grid` and the panes in `visible_elements`, which have a minimum
        height.
        """
        panes = [self.explanation_pane, self.code_pane]
        for pane in panes:
            pane.display = pane.id in visible_elements and height >= MIN_SHARED_HEIGHT
        pane_count = sum(pane.display for pane in panes)
        is_wide = self.size.width >= WIDE_SCREEN_WIDTH
        self.details_container.set_class(is_wide, "wide")
        self.grid_pane.set_class(height < 7, "borderless")
        is_stacked = pane_count == 2 and not is_wide
        max_height = height - (
            min(height * 2 // 3, 26) if is_stacked else min(height * 5 // 11, 16)
        )
        candidate_heights = []
        for pitch in range(1, MAX_PITCH + 1):
            height_limit = max_height if pitch <= 2 else min(height // 2 - 3, max_height)
            if (grid_height := measure_grid_height(grid, pitch) + BORDER_SIZE) <= height_limit:
                candidate_heights.append(grid_height)
        self.grid_pane.styles.height = (
            max(candidate_heights, default=max_height) if pane_count else height
        )


def _render_status(session: Session | None, is_loading: bool, width: int) -> Line:
    """Return the status line of `session` at `width`: the model on the left, and the playback state
    on the right.
    """
    app_name = TextRun(" tagtrellis ", Style.CURSOR)
    if session is None:
        return [app_name, LOADING_TEXT]
    playback_text = f"{'▶' if session.is_playing else 'paused'} {session.speed:g}/s"
    right_runs = build_line(
        LOADING_TEXT if is_loading else make_muted(f"{playback_text}  "),
        f"{session.step + 1:,}/{session.last_step + 1:,} ",
    )
    if width >= 70:
        filled_width = round(PROGRESS_BAR_WIDTH * session.step / max(session.last_step, 1))
        right_runs[1:1] = [
            TextRun("━" * filled_width, Style.LABEL),
            TextRun("─" * (PROGRESS_BAR_WIDTH - filled_width) + "  ", Style.FAINT),
        ]
    left_runs = [app_name] if width >= 50 else []
    max_width = max(width - measure_line(left_runs + right_runs) - 3, 1)
    left_runs.append(make_strong(f"  {truncate_text(session.walkthrough.description, max_width)}"))
    return [*left_runs, make_padding(width - measure_line(left_runs + right_runs)), *right_runs]


def _choose_hint(session: Session, frame: Frame) -> str:
    """Return the key hint for the current state of `session` and `frame`, or ""."""
    request = session.request
    if session.inspected_cell and request.view in (*SEARCH_VIEWS, "forward", "k-best", "why-not"):
        return "p pins · Esc returns"
    if session.countdown:
        return f"continues in {session.countdown} s · → next · Space pauses"
    if frame.heading == NO_PATH:
        return "m another model · / another sentence · x its example"
    if request.sentence_index is not None and request.view == "why-not":
        return "→ each word · . next error"
    if request.view == "viterbi" and session.step == session.last_step:
        return "g greedy · f marginals · w why not? · z quiz · M model · B pointers"
    return "< > beam width" if request.view == "beam" else ""
