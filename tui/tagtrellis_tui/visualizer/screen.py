"""The main screen, which forwards keys, clicks and timer events to the controller."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import Screen
from textual.widgets import Footer

from tagtrellis_tui.visualizer.controller import Controller
from tagtrellis_tui.visualizer.keys import KEY_BINDINGS, TEXTUAL_BINDINGS
from tagtrellis_tui.visualizer.panes import GridPane

TICK_INTERVAL = 1 / 30  # seconds between playback updates
FILE_POLL_INTERVAL = 0.4  # seconds between checks of the model's file


class MainScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = TEXTUAL_BINDINGS

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller

    def compose(self) -> ComposeResult:
        yield self._controller.dashboard
        yield Footer(compact=True)

    async def on_mount(self) -> None:
        await self._controller.run_command(lambda controller: controller.manager.load_walkthrough())
        self.set_interval(TICK_INTERVAL, self._controller.handle_tick)
        self.set_interval(FILE_POLL_INTERVAL, self._controller.check_model_file)

    def on_dashboard_resized(self) -> None:
        self._controller.redraw_dashboard()

    def on_grid_pane_cell_clicked(self, event: GridPane.CellClicked) -> None:
        self._controller.handle_click(event.pane, event.position)

    async def action_run_binding(self, index: int) -> None:
        await self._controller.run_command(KEY_BINDINGS[index].command)

    async def action_type_digit(self, digit: int) -> None:
        await self._controller.run_command(
            lambda controller: controller.handle_number_key(str(digit))
        )
