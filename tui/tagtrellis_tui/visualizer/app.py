"""The app, with its themes and its command palette."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.theme import Theme

from tagtrellis import InputError
from tagtrellis.bundled import read_catalogue
from tagtrellis_tui.visualizer.controller import Controller
from tagtrellis_tui.visualizer.dashboard import Dashboard
from tagtrellis_tui.visualizer.keys import KEY_BINDINGS
from tagtrellis_tui.visualizer.screen import MainScreen
from tagtrellis_tui.visualizer.session import Preferences
from tagtrellis_tui.walkthrough.model_cache import ModelCache
from tagtrellis_tui.walkthrough.request import TRAINING_VIEWS, Request
from tagtrellis_tui.walkthrough.units import Units

THEMES = (
    Theme(
        "dark", primary="#4f9cf9", warning="#ffb224", success="#2fd08a", error="#ff5d6c",
        accent="#ffb224", foreground="#dfe5ee", background="#11151c", surface="#171d27",
        panel="#202938",
    ),
    Theme(
        "light", primary="#2f7df0", warning="#f08c00", success="#12a868", error="#f0384d",
        accent="#9a5800", foreground="#1b2430", background="#fdfdfb", surface="#f3f5f8",
        panel="#e6ebf2", dark=False,
    ),
)  # fmt: skip


class Visualizer(App[Exception]):
    """The Textual app. Its result is the error that prevented the first walkthrough from loading,
    or None.
    """

    TITLE = "tagtrellis"
    CSS_PATH = "styles.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False, priority=True)]

    def __init__(
        self,
        load_request: Callable[[], Request],
        model_cache: ModelCache,
        units: Units | None = None,
        theme: str = "dark",
        overlays: Collection[str] = (),
    ) -> None:
        """Create the app. `overlays` may contain "model" and "pointers"."""
        super().__init__()
        for custom_theme in THEMES:
            self.register_theme(custom_theme)
        if theme not in self.available_themes:
            names = ", ".join(sorted(self.available_themes))
            raise InputError(f"theme must be one of {names}, got {theme!r}")
        self.theme = theme
        preferences = Preferences({"explanation", *overlays}, units)
        self.controller = Controller(self, Dashboard(), load_request, model_cache, preferences)
        self.main_screen = MainScreen(self.controller)

    def get_default_screen(self) -> Screen[None]:
        return self.main_screen

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if screen is not self.main_screen:
            return
        for key in KEY_BINDINGS:
            callback = partial(self.controller.run_command, key.command)
            yield SystemCommand(key.description, f"key: {key.label}", callback)
        for view, title in TRAINING_VIEWS.items():
            yield SystemCommand(title, "key: t", partial(self.select_view, view))
        for name, model in read_catalogue().items():
            yield SystemCommand(
                f"Model {name}", model.description, partial(self.select_model, name)
            )
        yield SystemCommand("Theme", "Choose from all the themes", self.action_change_theme)

    async def select_view(self, name: str) -> None:
        await self.controller.run_command(lambda controller: controller.requests.select_view(name))

    async def select_model(self, name: str) -> None:
        await self.controller.run_command(lambda controller: controller.requests.select_model(name))

    def run_until_exit(self) -> int:
        """Run the app and return its exit status.

        Raise any error that prevented it from opening.
        """
        if error := self.run():
            raise error
        return self.return_code or 0
