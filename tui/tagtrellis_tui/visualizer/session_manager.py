"""The owner of the session, which builds each requested walkthrough in the background."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from tagtrellis import InputError
from tagtrellis_tui.drawing.styled_text import Line, Style, TextRun, build_line
from tagtrellis_tui.visualizer.background import BackgroundRunner
from tagtrellis_tui.visualizer.session import Preferences, Session
from tagtrellis_tui.walkthrough.model_cache import ModelCache
from tagtrellis_tui.walkthrough.request import Request, build_walkthrough, describe_request
from tagtrellis_tui.walkthrough.steps import Walkthrough


class TaskResult(NamedTuple):
    request: Request
    walkthrough: Walkthrough | None  # None keeps the current walkthrough
    notice: str


class SessionManager:
    """The owner of `session`, which is None until the first walkthrough is built.

    `on_start` receives the new session. `on_start_error` receives the error that prevented it.
    """

    def __init__(
        self,
        load_request: Callable[[], Request],
        model_cache: ModelCache,
        preferences: Preferences,
        on_start: Callable[[Session], None],
        on_start_error: Callable[[Exception], None],
    ) -> None:
        self.model_cache, self.preferences = model_cache, preferences
        self.session: Session | None = None
        self.notice: Line = []
        self._load_latest_request = load_request
        self._on_start, self._on_start_error = on_start, on_start_error
        self._runner: BackgroundRunner[TaskResult] = BackgroundRunner()

    @property
    def is_loading(self) -> bool:
        return self._runner.pending_future is not None

    def set_notice(self, message: str, style: Style = Style.ACCENT) -> None:
        self.notice = build_line(TextRun(message, style)) if message else []

    def load_walkthrough(self) -> None:
        """Start building the latest request's walkthrough. The current one stays interactive."""
        load_request = self._load_latest_request

        def build_result() -> TaskResult:
            request = load_request()
            walkthrough = build_walkthrough(request, self.model_cache)
            return TaskResult(request, walkthrough, describe_request(request, self.model_cache))

        self._start_task(build_result)

    def update_request(self, transform_request: Callable[[Request], Request]) -> None:
        """Apply `transform_request` to the latest request, even if it is still loading, so that no
        key event is dropped.
        """
        if not self.is_loading:
            self._reset_latest_request()
        load_base_request = self._load_latest_request
        self._load_latest_request = cache(lambda: transform_request(load_base_request()))
        self.load_walkthrough()

    def run_background_task(self, task: Callable[[Request], str]) -> None:
        """Run `task` on the displayed request, and show the notice that it returns."""
        if self.session:
            request = self.session.request
            self._reset_latest_request()
            self._start_task(lambda: TaskResult(request, None, task(request)))

    def reload_changed_model(self) -> bool:
        """Rebuild the walkthrough if its model file has changed. Return whether the file has
        changed.
        """
        if self.session is None or self.is_loading:
            return False
        if has_changed := self.model_cache.has_changed(self.session.request.model):
            self.update_request(lambda request: request)
        return has_changed

    def collect_result(self) -> bool:
        """Apply the latest task's result, if available, and return whether it was applied."""
        if (future := self._runner.pop_finished_future()) is None:
            return False
        try:
            request, walkthrough, notice = future.result()
        except (InputError, OSError) as error:
            if self.session is None:
                self._on_start_error(error)
            self.set_notice(str(error), Style.ERROR)
            return True
        if walkthrough is not None:
            if self.session is None:
                self.session = Session(request, walkthrough, self.preferences)
                self._on_start(self.session)
            else:
                notice = self.session.switch_walkthrough(request, walkthrough) or notice
        self.set_notice(notice)
        return True

    def _reset_latest_request(self) -> None:
        """Make the displayed request, if there is one, the base of the next update."""
        if self.session:
            request = self.session.request
            self._load_latest_request = lambda: request

    def _start_task(self, task: Callable[[], TaskResult]) -> None:
        self._runner.start_task(task)
        self.collect_result()
