"""Assembly of one HTML file from a document and a player for its walkthroughs."""

import zlib
from base64 import b64encode
from collections.abc import Collection, Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template

from tagtrellis_tui.export import svg
from tagtrellis_tui.export.document import (
    Document,
    DocumentCell,
    DocumentPart,
    DocumentTable,
    Heading,
    Subheading,
    build_snapshot,
)
from tagtrellis_tui.page.bidi import isolate_names
from tagtrellis_tui.page.diagram import render_state_diagram
from tagtrellis_tui.page.recording import Recording, validate_page_size
from tagtrellis_tui.text import escape_control_characters
from tagtrellis_tui.walkthrough.questions import Quiz
from tagtrellis_tui.walkthrough.steps import Walkthrough
from tagtrellis_tui.walkthrough.units import Units
from tagtrellis_tui.walkthrough.views.decoding import DecodingView
from tagtrellis_tui.walkthrough.views.forward_backward import ForwardBackwardView

SCRIPT_NAMES = ("elements.js", "grids.js", "quiz.js", "player.js")


def render_walkthrough_page(
    walkthrough: Walkthrough, units: Units, beam_width: int, theme: str = ""
) -> str:
    """Return a web page that plays `walkthrough` and the standard views of its sentence."""
    document = Document(escape_control_characters(walkthrough.description), [])
    return render_page(document, _build_views(walkthrough, beam_width), units, theme)


def _build_views(walkthrough: Walkthrough, beam_width: int) -> dict[str, Walkthrough]:
    """Return `walkthrough` and the standard views of its sentence, by name. A quiz stands alone,
    because they show its answers. The beam view has `beam_width`, or at least 2.
    """
    if (presenter := walkthrough.presenter) is None:
        return {"Training": walkthrough}
    validate_page_size(presenter)
    if isinstance(walkthrough, Quiz):
        return {"Quiz": walkthrough}
    beam_width = max(beam_width, 2)
    views: dict[str, Walkthrough] = {
        "Viterbi": DecodingView(presenter, explains_merging=True),
        "Greedy": DecodingView(presenter, 1),
        f"Beam of {beam_width}": DecodingView(presenter, beam_width),
        "Forward-backward": ForwardBackwardView(presenter),
    }
    title = walkthrough.get_title()
    name = next((name for name, view in views.items() if view.get_title() == title), "")
    return {name or title: views.get(name, walkthrough)} | views


def render_page(
    document: Document,
    views: Mapping[str, Walkthrough] = frozendict(),
    units: Units | None = None,
    theme: str = "",
    introductions: Mapping[str, Sequence[DocumentPart]] = frozendict(),
) -> str:
    """Return the HTML of `document`, with a player for `views` and their `introductions`, by name.

    `theme` is "light", "dark", or "" to follow the reader's system.
    """
    presenters = [view.presenter for view in views.values() if view.presenter]
    names = {
        name for presenter in presenters for name in (*presenter.words, *presenter.model.labels)
    }
    sections = [
        f'<section data-view="{escape(name)}">{_render_parts(parts)}</section>'
        for name, parts in introductions.items()
    ]
    html = Template(_read_asset("page.html")).substitute(
        title=escape(document.title),
        theme=theme,
        style=_read_asset("page.css"),
        text=_render_parts(document.parts),
        player=_render_player(views, units, names, "".join(sections)) if views else "",
    )
    return isolate_names(html, names)


def _render_player(
    views: Mapping[str, Walkthrough],
    units: Units | None,
    names: Collection[str],
    introductions_html: str,
) -> str:
    """Return the player's HTML. Its steps are in Base64, so a script element has no user text."""
    first_view, *other_views = views.values()
    steps_json = isolate_names(Recording(views, units).to_json(), names).encode()
    is_one_model = all(view.presenter is first_view.presenter for view in other_views)
    snapshot = "This quiz needs JavaScript."
    if not isinstance(first_view, Quiz):
        snapshot = svg.render_document(build_snapshot(first_view, units or first_view.units))
    return Template(_read_asset("player.html")).substitute(
        diagram=render_state_diagram(first_view.presenter if is_one_model else None),
        snapshot=snapshot,
        introductions=introductions_html,
        steps=b64encode(zlib.compress(steps_json, 9)).decode(),
        script="".join(map(_read_asset, SCRIPT_NAMES)),
    )


def _render_parts(parts: Sequence[DocumentPart]) -> str:
    return "\n".join(
        _render_paragraph(part) if isinstance(part, str) else _render_table(part) for part in parts
    )


def _render_paragraph(text: str) -> str:
    if isinstance(text, Subheading):
        return f"<h3>{escape(text.removesuffix(':'))}</h3>"
    tag = "h2" if isinstance(text, Heading) else "p"
    return f"<{tag}>{escape(text)}</{tag}>"


def _render_table(table: DocumentTable) -> str:
    def render_cell(cell: DocumentCell, tag: str) -> str:
        pointer = f" <small>← {escape(cell.pointer)}</small>" if cell.pointer else ""
        class_attribute = ' class="path"' if cell.is_bold else ""
        return f"<{tag}{class_attribute}>{escape(cell.text)}{pointer}</{tag}>"

    header, *rows = table.rows
    lines = ["".join(render_cell(cell, "th") for cell in header)]
    lines += [
        render_cell(name, "th") + "".join(render_cell(cell, "td") for cell in values)
        for name, *values in rows
    ]
    caption = f"<caption>{escape(table.title)}</caption>" if table.title else ""
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    css_classes = "table blank" if table.is_blank else "table"
    return f'<div class="{css_classes}"><table>{caption}{body}</table></div>'


def _read_asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")
