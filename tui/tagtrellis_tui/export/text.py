"""Rendering a document as plain text for a terminal."""

from tagtrellis_tui.drawing.blocks import Row, Table, render_blocks
from tagtrellis_tui.drawing.styled_text import build_line, to_plain_text
from tagtrellis_tui.export.document import PAGE_WIDTH, Document, DocumentTable


def render_document(document: Document) -> str:
    """Return `document` as plain text, without its blank tables."""
    parts = [part for part in document.parts if isinstance(part, str) or not part.is_blank]
    return "\n".join(map(_render_part, [document.title, *parts]))


def _render_part(part: str | DocumentTable) -> str:
    if isinstance(part, str):
        lines = render_blocks([build_line(part)], PAGE_WIDTH)
    else:
        header, *rows = (
            [f"{cell.text} ←{cell.pointer}" if cell.pointer else cell.text for cell in row]
            for row in part.rows
        )
        table = Table(header, list(map(Row, rows)), "<" + ">" * (len(header) - 1))
        lines = [build_line(part.title)] if part.title else []
        lines += render_blocks([table], 2 * PAGE_WIDTH)
    return "".join(to_plain_text(line).rstrip() + "\n" for line in lines)
