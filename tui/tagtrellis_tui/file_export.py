"""Writing a walkthrough to a file in the format that the file extension selects."""

import os
from collections.abc import Callable, Mapping, Sequence

from tagtrellis.errors import InputError
from tagtrellis.files import open_atomic
from tagtrellis_tui.export import latex, markdown, svg
from tagtrellis_tui.export.document import Document, DocumentPart, build_document
from tagtrellis_tui.page import assembly
from tagtrellis_tui.text import EXPORT_MARKER
from tagtrellis_tui.walkthrough.steps import Walkthrough
from tagtrellis_tui.walkthrough.units import Units
from tagtrellis_tui.walkthrough.views.why_not import WhyNotView

RENDERERS: dict[str, Callable[[Document], str]] = {
    ".md": markdown.render_document,
    ".tex": latex.render_document,
    ".svg": svg.render_document,
}
PAGE_EXTENSION = ".html"


def export_walkthrough(
    path: str,
    walkthrough: Walkthrough,
    units: Units,
    is_blank: bool,
    beam_width: int,
    can_overwrite: bool = True,
    theme: str = "",
) -> None:
    """Write `walkthrough` to `path`. `beam_width` applies to the beam view of a web page.

    `theme` is "light", "dark" or "", and applies to a web page and to SVG.
    """
    if isinstance(walkthrough, WhyNotView) and not walkthrough.pins:
        raise InputError("the why-not view needs labels to compare; give --pin or --gold")
    if not can_overwrite and os.path.lexists(path):
        raise InputError(f"{path} already exists; choose another name")
    if _parse_extension(path) == PAGE_EXTENSION and not is_blank:
        _write_with_marker(
            path, assembly.render_walkthrough_page(walkthrough, units, beam_width, theme)
        )
    else:
        write_document(path, build_document(walkthrough, units, is_blank), {}, theme)


def write_document(
    path: str, document: Document, views: Mapping[str, Walkthrough], theme: str = ""
) -> None:
    """Write `document` to `path`. Only the HTML format includes `views`."""
    if (extension := _parse_extension(path)) == PAGE_EXTENSION:
        text = assembly.render_page(document, views, theme=theme)
    elif extension == ".svg":
        text = svg.render_document(document, is_dark=theme == "dark")
    else:
        text = RENDERERS[extension](document)
    _write_with_marker(path, text)


def write_quiz_page(
    path: str,
    title: str,
    quizzes: Mapping[str, Walkthrough],
    introductions: Mapping[str, Sequence[DocumentPart]],
) -> None:
    if _parse_extension(path) != PAGE_EXTENSION:
        raise InputError(f"a quiz must be exported as {PAGE_EXTENSION}, got {path!r}")
    _write_with_marker(
        path, assembly.render_page(Document(title, []), quizzes, introductions=introductions)
    )


def _parse_extension(path: str) -> str:
    """Return the extension of `path` in lower case. Raise InputError if it is not supported."""
    extension = os.path.splitext(path)[1].lower()
    if extension not in (*RENDERERS, PAGE_EXTENSION):
        raise InputError(
            f"an export path must end in {' or '.join([*RENDERERS, PAGE_EXTENSION])}, got {path!r}"
        )
    return extension


def _write_with_marker(path: str, text: str) -> None:
    """Write `text` to `path` atomically, with EXPORT_MARKER as a comment on the second line."""
    comment = (
        f"% {EXPORT_MARKER}" if _parse_extension(path) == ".tex" else f"<!-- {EXPORT_MARKER} -->"
    )
    first_line, _, remaining_text = text.partition("\n")  # a doctype must remain the first line
    with open_atomic(path) as file:
        file.write(f"{first_line}\n{comment}\n{remaining_text}".encode())
