"""The controller, which applies input to the session and then redraws the dashboard."""

from collections.abc import Callable
from inspect import isawaitable
from os.path import expanduser
from time import monotonic

from textual.app import App

from tagtrellis import InputError
from tagtrellis_tui.drawing.grid import CellPosition
from tagtrellis_tui.drawing.styled_text import Style
from tagtrellis_tui.file_export import export_walkthrough
from tagtrellis_tui.visualizer.dashboard import Dashboard
from tagtrellis_tui.visualizer.dialogs import Dialog, Picker, Prompt
from tagtrellis_tui.visualizer.panes import GridPane
from tagtrellis_tui.visualizer.parameter_editor import ParameterEditor, parse_number
from tagtrellis_tui.visualizer.request_editor import RequestEditor
from tagtrellis_tui.visualizer.session import Preferences, Session
from tagtrellis_tui.visualizer.session_manager import SessionManager
from tagtrellis_tui.walkthrough.model_cache import ModelCache
from tagtrellis_tui.walkthrough.parameters import ParameterId
from tagtrellis_tui.walkthrough.request import Request

MAX_TICK_SECONDS = 0.25  # playback does not catch up after a longer stall
TALL_SCREEN_HEIGHT = 44  # from this many lines, a small model opens with its tables visible
EXPORT_CHOICES = {
    "solved": "With every number; as .html, an interactive page",
    "blank": "A worksheet to fill in",
}
type Command = Callable[[Controller], object]  # may return an awaitable


class Controller:
    def __init__(
        self,
        app: App[Exception],
        dashboard: Dashboard,
        load_request: Callable[[], Request],
        model_cache: ModelCache,
        preferences: Preferences,
    ) -> None:
        self.app, self.dashboard = app, dashboard
        self.manager = SessionManager(
            load_request, model_cache, preferences, self._configure_session, app.exit
        )
        self.requests = RequestEditor(self.manager, self.open_dialog)
        self.parameters = ParameterEditor(self.manager, self.open_dialog)
        self._last_tick_time = monotonic()

    def _configure_session(self, session: Session) -> None:
        """Set the initial step of `session`, and the initial visibility of the parameter tables."""
        presenter, visible_elements = (
            session.walkthrough.presenter,
            session.preferences.visible_elements,
        )
        is_small_model = presenter is not None and presenter.is_small_model
        if "model" in visible_elements:
            session.seek_step(session.last_step)
        elif session.request.quiz or (
            is_small_model and self.app.size.height >= TALL_SCREEN_HEIGHT
        ):
            visible_elements.add("model")

    def redraw_dashboard(self) -> None:
        manager = self.manager
        self.dashboard.update_panes(manager.session, manager.notice, manager.is_loading)

    async def run_command(self, command: Command) -> None:
        if isawaitable(result := command(self)):
            await result
        self.redraw_dashboard()

    async def open_dialog(
        self, dialog: Dialog, on_answer: Callable[[str], object] | None = None
    ) -> None:
        """Open `dialog`, and wait until it is mounted so that it receives any queued keys."""

        def handle_answer(answer: str | None) -> None:
            if on_answer is not None and answer is not None:
                self.app.call_next(self.run_command, lambda _: on_answer(answer))

        if self.dashboard.screen.is_active:
            await self.app.push_screen(dialog, handle_answer)

    def handle_tick(self) -> None:
        """Collect a finished background task, and advance playback unless a dialog is open."""
        needs_redraw = self.manager.collect_result()
        previous_time, self._last_tick_time = self._last_tick_time, monotonic()
        elapsed_seconds = min(self._last_tick_time - previous_time, MAX_TICK_SECONDS)
        if self.manager.session and self.dashboard.screen.is_active:
            needs_redraw |= self.manager.session.advance_playback(elapsed_seconds)
        if needs_redraw:
            self.redraw_dashboard()

    def check_model_file(self) -> None:
        if self.manager.reload_changed_model():
            self.redraw_dashboard()

    def handle_click(self, pane: GridPane, position: CellPosition) -> None:
        """Inspect the cell or select the parameter at `position` in `pane`. Ignore a `position`
        that the current grid does not contain.
        """
        if (session := self.manager.session) is None:
            return
        column, row = position
        if pane is self.dashboard.grid_pane:
            grid = session.frame.grid
            if row in grid.rows and column < len(grid.columns):
                session.inspect_cell(position)
        for table_pane, table in zip(
            self.dashboard.table_panes, session.tables.values(), strict=False
        ):
            if table_pane is pane and row in table.rows and column < len(table.columns):
                session.select_parameter(ParameterId(table.name, row, table.columns[column]))
        self.redraw_dashboard()

    def adjust_selection(self, direction: int) -> None:
        """Adjust the selected parameter, or else the beam width, up or down by `direction`."""
        session = self.manager.session
        if session and session.selected_parameter:
            self.parameters.adjust_parameter(session.selected_parameter, direction)
        else:
            self.requests.adjust_beam_width(direction)

    async def handle_enter(self) -> None:
        session = self.manager.session
        if session is None or not session.is_quiz:
            await self.parameters.request_value()
        elif session.question:
            await self.handle_number_key("")
        else:
            session.move_horizontally(1)

    def is_number_expected(self) -> bool:
        """Whether a minus sign or a full stop starts a number instead of running its command."""
        if (session := self.manager.session) is None:
            return False
        question = session.question
        return bool(session.selected_parameter or (question and not question.choices))

    async def handle_number_key(self, character: str) -> None:
        """Select a quiz choice with `character`, or open a prompt that starts with it."""
        if (session := self.manager.session) is None:
            return

        def submit_number(text: str) -> None:
            try:
                session.submit_answer(parse_number(text))
                self.manager.set_notice("")
            except InputError as error:
                self.manager.set_notice(str(error), Style.ERROR)

        if session.selected_parameter is not None:
            await self.parameters.request_value(character)
        elif (question := session.question) and question.choices:
            session.submit_choice(int(character or 0))
        elif question:
            await self.open_dialog(
                Prompt(question.prompt, character, is_prefix=True), submit_number
            )

    async def open_export_picker(self) -> None:
        async def request_path(choice: str) -> None:
            prompt = Prompt("A file that ends in .html, .md, .tex or .svg", "trellis.html")
            await self.open_dialog(
                prompt, lambda path: self._export_view(expanduser(path), choice == "blank")
            )

        await self.open_dialog(Picker("Export", EXPORT_CHOICES, "solved"), request_path)

    def _export_view(self, path: str, is_blank: bool) -> None:
        if session := self.manager.session:
            walkthrough, units = session.walkthrough, session.units

            def write_export(request: Request) -> str:
                export_walkthrough(
                    path, walkthrough, units, is_blank, request.width, can_overwrite=False
                )
                return f"Wrote {path}."

            self.manager.run_background_task(write_export)

    def toggle_theme(self) -> None:
        self.app.theme = "light" if self.app.current_theme.dark else "dark"

    def request_exit(self) -> None:
        if not self.parameters.warn_about_unsaved_edits():
            self.app.exit()
