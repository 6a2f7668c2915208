"""Modal dialogs: a list of choices, a text prompt and the help."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option

from tagtrellis_tui.drawing.blocks import Block, Table, render_blocks
from tagtrellis_tui.drawing.styled_text import build_line, make_muted
from tagtrellis_tui.text import escape_control_characters
from tagtrellis_tui.visualizer.panes import Pane


class Dialog(ModalScreen[str]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "close"), ("q", "app.quit")]

    def on_mount(self) -> None:
        self.focus_next()

    def action_close(self, answer: str | None = None) -> None:
        if self.is_active:  # a second key may arrive before the first has closed it
            self.dismiss(answer)


# Opens a dialog, and passes its answer to the callback unless it is cancelled.
type DialogOpener = Callable[[Dialog, Callable[[str], object]], Awaitable[None]]


class Picker(Dialog):
    """A filterable list. Its answer is a key of `choices`, whose values are descriptions."""

    def __init__(self, title: str, choices: Mapping[str, str], current_name: str) -> None:
        super().__init__()
        self.prompt_text, self.choices, self.filter_text = title, choices, ""
        self.options = OptionList()
        self._filter_options(current_name)

    def compose(self) -> ComposeResult:
        yield self.options

    def on_key(self, event: events.Key) -> None:
        if event.key == "backspace" or event.is_printable:
            event.stop()
            if event.is_printable:
                self.filter_text += event.character or ""
            else:
                self.filter_text = self.filter_text[:-1]
            self._filter_options(self.filter_text)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_close(self.names[event.option_index])

    def _filter_options(self, current_name: str) -> None:
        """List the choices that contain every word of `filter_text`, with name matches first, and
        highlight `current_name`.
        """
        words, width = self.filter_text.casefold().split(), max(map(len, self.choices)) + 2
        texts = {name: f"{name} {text}".casefold() for name, text in self.choices.items()}
        self.names = [name for name, text in texts.items() if all(word in text for word in words)]
        self.names.sort(key=lambda name: not all(word in name.casefold() for word in words))
        self.options.set_options(
            Option(
                Content.assemble(
                    (escape_control_characters(name).ljust(width), "bold"), self.choices[name]
                )
            )
            for name in self.names
        )
        self.options.highlighted = (
            self.names.index(current_name) if current_name in self.names else 0
        )
        self.options.border_title = Content(
            escape_control_characters(f"{self.prompt_text}: {self.filter_text}".strip(": "))
        )
        self.options.border_subtitle = (
            "Type to filter · Enter chooses · Esc" if self.names else "No match · Backspace · Esc"
        )


class SingleLineInput(Input):
    def _on_paste(self, event: events.Paste) -> None:
        """Join the pasted lines before Input handles `event`, since it keeps only the first."""
        event.text = " ".join(event.text.splitlines())


class Prompt(Dialog):
    def __init__(self, title: str, text: str = "", is_prefix: bool = False) -> None:
        """Create a prompt. Typing replaces `text`, or continues it if `is_prefix`."""
        super().__init__()
        self.prompt_text, self.text, self.is_prefix = title, text, is_prefix

    def compose(self) -> ComposeResult:
        input_field = SingleLineInput(
            escape_control_characters(self.text), select_on_focus=not self.is_prefix
        )
        input_field.border_title, input_field.border_subtitle = (
            Content(escape_control_characters(self.prompt_text)),
            "Enter accepts · Esc",
        )
        yield input_field

    def on_input_changed(self, event: Input.Changed) -> None:
        """Escape any control characters that were pasted."""
        if (
            escaped_text := escape_control_characters(event.input.value.replace("\t", " "))
        ) != event.input.value:
            event.input.value = escaped_text

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.action_close(
            self.text if event.value == escape_control_characters(self.text) else event.value
        )


class HelpDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        ("question_mark,f1,enter", "close"),
        ("down,j", "scroll_lines(1)"),
        ("up,k", "scroll_lines(-1)"),
        ("pagedown,space", "scroll_lines(10)"),
        ("pageup", "scroll_lines(-10)"),
    ]

    def __init__(self, tables: Sequence[Table]) -> None:
        super().__init__()
        self._tables = tables

    def compose(self) -> ComposeResult:
        yield Pane("help", has_page_keys=True)

    def on_mount(self) -> None:
        note = build_line(make_muted("A click inspects a cell. Ctrl+P finds any of these by name."))
        blocks: list[Block] = [*self._tables, note]
        self.query_one(Pane).set_content(
            lambda width, height: (render_blocks(blocks, width, is_spaced=True), range(0)),
            "Keys · Esc closes",
        )

    def action_scroll_lines(self, line_count: int) -> None:
        pane = self.query_one(Pane)
        pane.scroll_to(y=pane.scroll_y + line_count, animate=False)
