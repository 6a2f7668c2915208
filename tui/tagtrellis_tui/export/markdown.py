"""Rendering a document as Markdown with pipe tables."""

import re

from tagtrellis_tui.export.document import Document, DocumentCell, DocumentTable, Heading

# Markdown syntax, and extensions of many sites: $ starts mathematics; :, @ and www. make links.
_SPECIAL_CHARACTER_PATTERN = re.compile(r"[\\`*_\[\]<>|&$~#!^{}@]|:(?=\S)|(?<=www)\.")


def render_document(document: Document) -> str:
    parts = [
        _render_paragraph(part) if isinstance(part, str) else _render_table(part)
        for part in document.parts
    ]
    return "\n\n".join([f"# {escape_text(document.title)}", *parts]) + "\n"


def escape_text(text: str) -> str:
    return _SPECIAL_CHARACTER_PATTERN.sub(lambda match: "\\" + match[0], text)


def _render_paragraph(text: str) -> str:
    if isinstance(text, Heading):
        return f"# {escape_text(text)}"
    text = re.sub(r"^(\d+)([.)] )", r"\1\\\2", escape_text(text))
    return "\\" + text if text[:1] in "-+=" else text


def _render_table(table: DocumentTable) -> str:
    rows = [[_render_cell(cell) for cell in row] for row in table.rows]
    widths = [
        max(10 if table.is_blank else 3, *map(len, column)) for column in zip(*rows, strict=True)
    ]
    rows.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    lines = ["| " + " | ".join(map(str.ljust, row, widths, strict=True)) + " |" for row in rows]
    if table.title:
        lines.insert(0, f"## {escape_text(table.title)}\n")
    return "\n".join(lines)


def _render_cell(cell: DocumentCell) -> str:
    text = f"**{escape_text(cell.text)}**" if cell.is_bold and cell.text else escape_text(cell.text)
    return f"{text} ← {escape_text(cell.pointer)}" if cell.pointer else text
