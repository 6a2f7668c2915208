"""The table of keys, from which the bindings, the footer, the help and the palette are built."""

from collections.abc import Callable
from typing import NamedTuple

from textual.binding import Binding, BindingType

from tagtrellis_tui.drawing.blocks import Row, Table
from tagtrellis_tui.visualizer.controller import Command, Controller
from tagtrellis_tui.visualizer.dialogs import HelpDialog
from tagtrellis_tui.visualizer.session import Session
from tagtrellis_tui.walkthrough.request import VIEWS


class KeyBinding(NamedTuple):
    keys: str  # Textual's key names, separated by commas
    label: str
    command: Command
    description: str
    footer_text: str = ""


def _bind_session(update_session: Callable[[Session], None]) -> Command:
    """Return a command that calls `update_session` on the session, if one exists."""
    return lambda controller: (
        update_session(controller.manager.session) if controller.manager.session else None
    )


def _bind_number_key(character: str, command: Command) -> Command:
    """Return a command that types `character` if a number is expected, and else runs `command`."""
    return lambda controller: (
        controller.handle_number_key(character)
        if controller.is_number_expected()
        else command(controller)
    )


def _bind_toggle(element_name: str) -> Command:
    return lambda controller: controller.manager.preferences.toggle_visibility(element_name)


def _bind_view(key: str, view_name: str) -> KeyBinding:
    return KeyBinding(
        key, key, lambda controller: controller.requests.select_view(view_name), VIEWS[view_name]
    )


def _bind_cursor(column_delta: int, row_delta: int) -> Command:
    return _bind_session(lambda session: session.move_cursor(column_delta, row_delta))


def _bind_step(direction: int) -> Command:
    return _bind_session(lambda session: session.move_horizontally(direction))


def _bind_stage(direction: int) -> Command:
    return _bind_session(lambda session: session.seek_stage(direction))


def _bind_speed(direction: int) -> Command:
    return _bind_session(lambda session: session.adjust_speed(direction))


async def _open_help(controller: Controller) -> None:
    tables = [
        Table(
            [name, ""], [Row([key.label.ljust(5), key.description.ljust(29)]) for key in keys], "<<"
        )
        for name, keys in KEY_GROUPS.items()
    ]
    await controller.open_dialog(HelpDialog(tables))


KEY_GROUPS = {
    "Move": [
        KeyBinding(
            "space", "space", _bind_session(Session.toggle_playback), "Play or pause", "Play"
        ),
        KeyBinding("right,l", "→ l", _bind_step(1), "Step forward", "Step"),
        KeyBinding("left,h", "← h", _bind_step(-1), "Step back"),
        KeyBinding("right_square_bracket", "]", _bind_stage(1), "Next column"),
        KeyBinding("left_square_bracket", "[", _bind_stage(-1), "Previous column"),
        KeyBinding(
            "home", "Home", _bind_session(lambda session: session.seek_step(0)), "First step"
        ),
        KeyBinding(
            "end",
            "End",
            _bind_session(lambda session: session.seek_step(session.last_step)),
            "Last step",
        ),
        KeyBinding("plus,equals_sign", "+", _bind_speed(1), "Faster"),
        KeyBinding("minus", "-", _bind_number_key("-", _bind_speed(-1)), "Slower"),
    ],
    "View": [
        _bind_view("v", "viterbi"),
        _bind_view("g", "greedy"),
        _bind_view("b", "beam"),
        _bind_view("f", "forward"),
        _bind_view("n", "k-best"),
        _bind_view("G", "gibbs"),
        _bind_view("w", "why-not"),
        _bind_view("c", "compare"),
        _bind_view("z", "quiz"),
        KeyBinding(
            "t",
            "t",
            lambda controller: controller.requests.open_view_picker(True),
            "Choose a training view",
        ),
    ],
    "Cells": [
        KeyBinding("up,k", "↑ k", _bind_cursor(0, -1), "Inspect the cell above"),
        KeyBinding("down,j", "↓ j", _bind_cursor(0, 1), "Inspect the cell below"),
        KeyBinding("shift+left,H", "⇧← H", _bind_cursor(-1, 0), "Inspect the previous word"),
        KeyBinding("shift+right,L", "⇧→ L", _bind_cursor(1, 0), "Inspect the next word"),
        KeyBinding(
            "escape",
            "Esc",
            _bind_session(lambda session: session.inspect_cell(None)),
            "Stop inspecting",
        ),
        KeyBinding(
            "p", "p", lambda controller: controller.requests.toggle_pin(), "Pin or unpin this cell"
        ),
        KeyBinding(
            "o",
            "o",
            lambda controller: controller.requests.request_gold_labels(),
            "Type the gold labels",
        ),
        KeyBinding(
            "full_stop",
            ".",
            _bind_number_key(".", lambda controller: controller.requests.seek_error(1)),
            "Next error in the corpus",
        ),
        KeyBinding(
            "comma", ",", lambda controller: controller.requests.seek_error(-1), "Previous error"
        ),
    ],
    "Input": [
        KeyBinding(
            "slash",
            "/",
            lambda controller: controller.requests.request_sentence(),
            "Edit the sentence",
            "Sentence",
        ),
        KeyBinding(
            "m",
            "m",
            lambda controller: controller.requests.open_model_picker(),
            "Choose a model",
            "Model",
        ),
        KeyBinding(
            "a",
            "a",
            lambda controller: controller.requests.open_view_picker(False),
            "Choose any view",
            "Views",
        ),
        KeyBinding(
            "x",
            "x",
            lambda controller: controller.requests.load_example(),
            "The model's example sentence",
        ),
        KeyBinding(
            "greater_than_sign",
            ">",
            lambda controller: controller.adjust_selection(1),
            "Increase beam or parameter",
        ),
        KeyBinding(
            "less_than_sign",
            "<",
            lambda controller: controller.adjust_selection(-1),
            "Decrease beam or parameter",
        ),
        KeyBinding("e", "e", Controller.open_export_picker, "Export a page or a worksheet"),
        KeyBinding("question_mark,f1", "? F1", _open_help, "Help", "Help"),
        KeyBinding("q", "q", Controller.request_exit, "Quit", "Quit"),
    ],
    "Edit": [
        KeyBinding(
            "M",
            "M",
            lambda controller: controller.parameters.toggle_tables(),
            "The model's parameters",
        ),
        KeyBinding(
            "tab",
            "Tab",
            lambda controller: controller.parameters.select_next_table(),
            "Select a parameter",
        ),
        KeyBinding("enter", "Enter", Controller.handle_enter, "Type a value or an answer"),
        KeyBinding(
            "U,ctrl+z", "U", lambda controller: controller.parameters.undo_edit(), "Undo a change"
        ),
        KeyBinding(
            "S,ctrl+s",
            "S",
            lambda controller: controller.parameters.request_save_path(),
            "Save the model",
        ),
    ],
    "Show": [
        KeyBinding("B", "B", _bind_toggle("pointers"), "Every backpointer"),
        KeyBinding("s", "s", _bind_toggle("code"), "The source code"),
        KeyBinding("i", "i", _bind_toggle("explanation"), "The explanation"),
        KeyBinding("r", "r", _bind_toggle("all_rows"), "All rows, or the best"),
        KeyBinding(
            "u", "u", _bind_session(Session.select_next_units), "Probability, ln, log2, log10"
        ),
        KeyBinding("d", "d", Controller.toggle_theme, "Dark or light"),
        KeyBinding(
            "pagedown",
            "PgDn",
            lambda controller: controller.dashboard.scroll_details(1),
            "Scroll the explanation down",
        ),
        KeyBinding(
            "pageup",
            "PgUp",
            lambda controller: controller.dashboard.scroll_details(-1),
            "Scroll the explanation up",
        ),
    ],
}
KEY_BINDINGS = [key for group in KEY_GROUPS.values() for key in group]
# A priority binding runs as its key arrives, so keys that arrive together keep their order.
TEXTUAL_BINDINGS: list[BindingType] = [
    *(
        Binding(
            key.keys,
            f"run_binding({index})",
            key.footer_text,
            show=bool(key.footer_text),
            key_display=key.label.split()[0],
            priority=True,
        )
        for index, key in enumerate(KEY_BINDINGS)
    ),
    *(
        Binding(str(digit), f"type_digit({digit})", show=False, priority=True)
        for digit in range(10)
    ),
]
