"""Commands that change the request: its sentence, model, view, beam width and pins."""

from dataclasses import replace
from os.path import expanduser

from tagtrellis import InputError
from tagtrellis.bundled import read_catalogue
from tagtrellis_tui.visualizer.dialogs import DialogOpener, Picker, Prompt
from tagtrellis_tui.visualizer.session_manager import SessionManager
from tagtrellis_tui.walkthrough.formatting import format_tokens
from tagtrellis_tui.walkthrough.model_cache import JANET_MODEL
from tagtrellis_tui.walkthrough.request import (
    TRAINING_VIEWS,
    VIEWS,
    Request,
    find_next_error,
    resolve_model_name,
)

FILE_CHOICE = "a file…"


class RequestEditor:
    def __init__(self, manager: SessionManager, open_dialog: DialogOpener) -> None:
        self._manager, self._open_dialog = manager, open_dialog

    def select_view(self, name: str) -> None:
        self._manager.update_request(lambda request: request.select_view(name))

    async def open_view_picker(self, is_training: bool) -> None:
        current_view = self._manager.session.request.view if self._manager.session else ""
        title, views = ("Training views", TRAINING_VIEWS) if is_training else ("Views", VIEWS)
        await self._open_dialog(Picker(title, views, current_view), self.select_view)

    def adjust_beam_width(self, delta: int) -> None:
        """Add `delta` to the beam width. Open the beam view unless this view shows the beam."""

        def set_width(request: Request) -> Request:
            request = replace(request, width=max(request.width + delta, 1))
            if request.view == "compare" or (request.view, request.decoder) == ("why-not", "beam"):
                return request
            return request.select_view("beam")

        self._manager.update_request(set_width)

    async def request_sentence(self) -> None:
        def submit_sentence(text: str) -> None:
            self._manager.update_request(
                lambda request: request.replace_words(request.split_text(text))
            )

        if session := self._manager.session:
            prompt = Prompt("Sentence", format_tokens(session.request.words))
            await self._open_dialog(prompt, submit_sentence)

    def load_example(self) -> None:
        def set_example(request: Request) -> Request:
            words = self._manager.model_cache.load_example(
                request.model or JANET_MODEL, request.split_text
            )
            return request.replace_words(words)

        self._manager.update_request(set_example)

    async def open_model_picker(self) -> None:
        if session := self._manager.session:
            choices = {name: model.description for name, model in read_catalogue().items()}
            current_name = resolve_model_name(session.request, self._manager.model_cache)
            for name in filter(None, [*session.request.edits_by_model, current_name]):
                choices.setdefault(name, "")
            choices[FILE_CHOICE] = "A model that you have trained or written"
            await self._open_dialog(Picker("Model", choices, current_name), self.select_model)

    async def select_model(self, name: str) -> None:
        """Select the model `name`, or prompt for a path if `name` is FILE_CHOICE."""
        if name == FILE_CHOICE:
            prompt = Prompt("The model's file")
            await self._open_dialog(prompt, lambda path: self.select_model(expanduser(path)))
        else:
            self._manager.update_request(lambda request: self._switch_model(request, name))

    def _switch_model(self, request: Request, name: str) -> Request:
        """Return `request` for the model `name`, with its example if the old model had its own."""
        model_cache, new_request = self._manager.model_cache, request.select_model(name)
        old_example, new_example = (
            model_cache.load_example(model_name, request.split_text)
            for model_name in (resolve_model_name(request, model_cache), name)
        )
        if request.pins or list(request.words) != old_example or new_example == old_example:
            return new_request
        return replace(new_request, words=new_example)

    def toggle_pin(self) -> None:
        """Pin or unpin the label of the cell at the cursor."""
        session = self._manager.session
        cursor = session.frame.grid.cursor if session else None
        if session is None or session.request.view in (*TRAINING_VIEWS, "compare", "quiz"):
            self._manager.set_notice("Labels are pinned on a sentence's trellis: press v first.")
        elif cursor is None or cursor.row is None:
            self._manager.set_notice("Choose a cell first, with a click or with ↑ and ↓.")
        else:
            label = cursor.row[-1] if isinstance(cursor.row, tuple) else cursor.row
            self._manager.update_request(lambda request: request.toggle_pin(cursor.column, label))

    async def request_gold_labels(self) -> None:
        def submit_labels(text: str) -> None:
            self._manager.update_request(
                lambda request: request.pin_gold_labels(text).select_view("why-not")
            )

        if session := self._manager.session:
            pins, word_count = session.request.pins, len(session.request.words)
            text = " ".join(pins.get(i, "_") for i in range(word_count)) if pins else ""
            prompt = Prompt(f"Gold labels for the {word_count} words; _ allows any label", text)
            await self._open_dialog(prompt, submit_labels)

    def seek_error(self, direction: int) -> None:
        """Open the next mistagged corpus sentence if `direction` is 1, or the previous one if it is
        -1.
        """

        def select_sentence(request: Request) -> Request:
            if not request.corpus:
                raise InputError("There is no corpus: start with `tagtrellis walk --corpus FILE`.")
            error_request = find_next_error(request, self._manager.model_cache, direction)
            if error_request is None:
                raise InputError(f"There is no {'later' if direction > 0 else 'earlier'} error.")
            return (
                error_request.select_view("why-not")
                if error_request.view in TRAINING_VIEWS
                else error_request
            )

        self._manager.update_request(select_sentence)
