"""Widgets that display lines of styled text, which they request when their size is known."""

from collections.abc import Callable
from itertools import groupby
from operator import attrgetter
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style as RichStyle
from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from tagtrellis_tui.drawing.grid import CellPosition, Grid
from tagtrellis_tui.drawing.grid_renderer import render_grid
from tagtrellis_tui.drawing.layout import Layout, compute_layout
from tagtrellis_tui.drawing.styled_text import Line, Style, to_plain_text
from tagtrellis_tui.text import escape_control_characters

# Maps a width and a height to the lines, and to the range of lines to scroll into view.
type LineRenderer = Callable[[int, int], tuple[list[Line], range]]


class Pane(ScrollView, can_focus=False):
    """A scrollable pane. Its text is never parsed as markup, so a token such as [/] is safe."""

    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar[set[str]] = {f"style--{style.name.lower()}" for style in Style}

    def __init__(self, id: str, has_page_keys: bool = False) -> None:
        """Create a pane. If `has_page_keys`, its subtitle counts the lines below the viewport."""
        super().__init__(id=id)
        self._has_page_keys, self._hint = has_page_keys, ""
        self._build_lines: LineRenderer = lambda width, height: ([], range(0))
        self._lines: list[Line] = []
        self._rich_styles: dict[Style, RichStyle] = {}
        self._title = self._subtitle = ""

    def set_content(self, build_lines: LineRenderer, title: str = "", hint: str = "") -> None:
        self._build_lines, self._hint = build_lines, hint
        if title != self._title:
            self._title = title
            self.border_title = Content(escape_control_characters(title)) if title else None
        self._update_lines()

    def on_resize(self) -> None:
        self._update_lines(should_reset_scroll=True)

    def _update_lines(self, should_reset_scroll: bool = False) -> None:
        """Call the renderer, and reset the scroll position if the lines have changed."""
        width, height = self.size
        lines, target_range = self._build_lines(max(width, 1), max(height, 1))
        if should_reset_scroll or lines != self._lines:
            self._lines = lines
            # An ordinary assignment would recompute the screen's layout at every step.
            self.set_reactive(Pane.virtual_size, Size(width, len(lines)))
            margin = max(height - len(target_range), 0) // 2
            y = target_range.start - margin if target_range.stop > height else 0
            self.scroll_to(y=y, animate=False, force=True)
            self.refresh()
        self._update_subtitle()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._update_subtitle()

    def _update_subtitle(self) -> None:
        parts = [self._hint] if self._hint else []
        remaining_line_count = self.max_scroll_y - self.scroll_offset.y
        if self._has_page_keys and remaining_line_count > 0:
            parts.append(f"{remaining_line_count} more: PgDn")
        if (subtitle := " · ".join(parts)) != self._subtitle:
            self._subtitle = subtitle
            self.border_subtitle = Content(subtitle) if subtitle else None

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._rich_styles = {}

    def render_line(self, y: int) -> Strip:
        index = self.scroll_offset.y + y
        line = self._lines[index] if index < len(self._lines) else []
        segments = [
            Segment(to_plain_text(runs), self._resolve_style(style))
            for style, runs in groupby(filter(attrgetter("text"), line), attrgetter("style"))
        ]
        width, padding_style = self.size.width, self._resolve_style(Style.PLAIN)
        return Strip(Segment.adjust_line_length(segments, width, padding_style), width)

    def _resolve_style(self, style: Style) -> RichStyle:
        if style not in self._rich_styles:
            self._rich_styles[style] = self.get_component_rich_style(f"style--{style.name.lower()}")
        return self._rich_styles[style]


class GridPane(Pane):
    """A pane that renders only the part of a grid around its cursor."""

    class CellClicked(Message):
        def __init__(self, pane: GridPane, position: CellPosition) -> None:
            super().__init__()
            self.pane, self.position = pane, position

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._grid_layout: Layout | None = None

    def set_grid(self, grid: Grid, title: str, shows_all_rows: bool, hint: str = "") -> None:
        def render_viewport(width: int, height: int) -> tuple[list[Line], range]:
            layout = compute_layout(grid, width, height, self._grid_layout, shows_all_rows)
            self._grid_layout = layout
            viewport_description = _describe_viewport(grid, layout, shows_all_rows)
            self._hint = " · ".join(filter(None, [hint, viewport_description]))
            return render_grid(grid, layout), range(0)

        self.set_content(render_viewport, title)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or self._grid_layout is None:
            return
        if position := self._grid_layout.find_cell(*offset):
            self.post_message(self.CellClicked(self, position))


def _describe_viewport(grid: Grid, layout: Layout, shows_all_rows: bool) -> str:
    """Describe the visible columns and rows of `grid`, or return "" if `layout` includes all of
    them.
    """
    parts = []
    if len(layout.widths) < len(grid.columns):
        first_column, last_column = min(layout.widths) + 1, max(layout.widths) + 1
        parts.append(f"columns {first_column}–{last_column} of {len(grid.columns):,}")
    if len(layout.rows) < len(grid.rows):
        qualifier = "best " if grid.rank_rows and not shows_all_rows else ""
        parts.append(f"{len(layout.rows)} {qualifier}of {len(grid.rows)} rows")
    return " · ".join(parts)
