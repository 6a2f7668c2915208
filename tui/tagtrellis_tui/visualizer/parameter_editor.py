"""Commands that select, edit, undo and save the parameters of a model."""

import os
from dataclasses import replace
from fractions import Fraction
from typing import cast

from tagtrellis import HMM, InputError, LinearModel
from tagtrellis.storage.model_file import save_handwritten
from tagtrellis_tui.visualizer.dialogs import DialogOpener, Prompt
from tagtrellis_tui.visualizer.session_manager import SessionManager
from tagtrellis_tui.walkthrough.formatting import format_number, format_tokens
from tagtrellis_tui.walkthrough.parameters import Edit, ParameterId, adjust_value
from tagtrellis_tui.walkthrough.request import Request, load_request_presenter, resolve_model_name

NO_TABLES_NOTICE = "The model's parameters are shown beside a sentence's trellis: press v first."


class ParameterEditor:
    def __init__(self, manager: SessionManager, open_dialog: DialogOpener) -> None:
        self._manager, self._open_dialog = manager, open_dialog
        # Edit sequences that were saved, or that the user was already warned about.
        self._acknowledged_edits: set[tuple[Edit, ...]] = {()}

    def toggle_tables(self) -> None:
        if session := self._manager.session:
            session.toggle_tables()
            self._manager.set_notice("" if session.tables else NO_TABLES_NOTICE)

    def select_next_table(self) -> None:
        if session := self._manager.session:
            session.select_next_table()
            self._manager.set_notice("" if session.tables else NO_TABLES_NOTICE)

    async def request_value(self, prefix: str = "") -> None:
        """Prompt for the selected parameter's value, starting with the typed `prefix`."""
        if (session := self._manager.session) is None:
            return
        if (parameter := session.selected_parameter) is None:
            self.select_next_table()
            return

        def submit_value(text: str) -> None:
            self._manager.update_request(
                lambda request: self._append_edit(request, Edit(parameter, parse_number(text)))
            )

        table = session.tables[parameter.table]
        text = prefix or format_number(table.get_value(parameter.row, parameter.column))
        prompt = Prompt(table.format_parameter(parameter), text, is_prefix=bool(prefix))
        await self._open_dialog(prompt, submit_value)

    def adjust_parameter(self, parameter: ParameterId, direction: int) -> None:
        """Change `parameter` by one increment in `direction`, starting from its value in the latest
        request.
        """

        def append_increment(request: Request) -> Request:
            tables = load_request_presenter(request, self._manager.model_cache).list_tables(0)
            table = next(table for table in tables if table.name == parameter.table)
            value = table.get_value(parameter.row, parameter.column)
            edit = Edit(parameter, adjust_value(parameter.table, value, direction))
            return self._append_edit(request, edit)

        self._manager.update_request(append_increment)

    def undo_edit(self) -> None:
        def remove_last_edit(request: Request) -> Request:
            if not request.edits:
                raise InputError("There is no change to undo.")
            return replace(request, edits=request.edits[:-1])

        self._manager.update_request(remove_last_edit)

    def warn_about_unsaved_edits(self) -> bool:
        """Show a warning, once for each sequence of unsaved edits. Return whether it was shown."""
        if self._manager.session is None:
            return False
        request = self._manager.session.request
        edits = {**request.edits_by_model, request.model: request.edits}.values()
        if self._acknowledged_edits.issuperset(edits):
            return False
        self._acknowledged_edits.update(edits)
        self._manager.set_notice(
            "Your changes to a model are not saved. S saves them, and q again quits."
        )
        return True

    async def request_save_path(self) -> None:
        prompt = Prompt("Save the model to a new file", "edited.json")
        await self._open_dialog(prompt, lambda path: self._save_model(os.path.expanduser(path)))

    def _save_model(self, path: str) -> None:
        def write_model(request: Request) -> str:
            presenter = load_request_presenter(request, self._manager.model_cache)
            model = presenter.model
            if os.path.lexists(path):
                raise InputError(f"{path} already exists; choose another name")
            if not presenter.has_handwritten_form:
                raise InputError(f"a {model.kind} model has no handwritten form")
            notes: dict[str, object] = {"example": format_tokens(request.words)}
            if presenter.label_descriptions:
                notes["label_descriptions"] = dict(presenter.label_descriptions)
            save_handwritten(cast(HMM | LinearModel, model), path, **notes)
            self._acknowledged_edits.add(request.edits)
            return f"Wrote {path}."

        self._manager.run_background_task(write_model)

    def _append_edit(self, request: Request, edit: Edit) -> Request:
        return request.append_edit(resolve_model_name(request, self._manager.model_cache), edit)


def parse_number(text: str) -> float:
    """Parse a decimal number or a fraction. Raise InputError if `text` is neither."""
    try:
        return float(Fraction(text.replace(" ", "")) if "/" in text else text.replace("−", "-"))
    except ValueError, ZeroDivisionError, OverflowError:
        raise InputError(f"expected a number such as 0.25 or 1/4, got {text!r}") from None
