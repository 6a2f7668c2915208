"""Rendering a document as one SVG image, with boxes for cells and lines for paths."""

from html import escape
from itertools import accumulate, pairwise
from typing import NamedTuple

from rich.cells import cell_len

from tagtrellis_tui.drawing.rich_text import wrap_line
from tagtrellis_tui.drawing.styled_text import build_line, to_plain_text
from tagtrellis_tui.export.document import (
    PAGE_WIDTH,
    Document,
    DocumentCell,
    DocumentTable,
    Heading,
)

MARGIN, CHARACTER_WIDTH, LINE_HEIGHT = 24, 8.5, 22  # in pixels, for a 14 px monospaced font
PATH_STROKE_WIDTHS = 3, 1.5


class Palette(NamedTuple):
    background: str
    text: str
    pointer: str
    border: str
    path_fill: str
    path_strokes: tuple[str, str]


LIGHT_PALETTE = Palette("white", "#1b2430", "#66707e", "#c3cad4", "#dcf5e8", ("#0b7a4b", "#b06400"))
DARK_PALETTE = Palette(
    "#11151c", "#e4e9f1", "#a2adbd", "#465164", "#16352c", ("#4fdca0", "#ffbd4a")
)


class Canvas:
    """A list of SVG elements that are appended from top to bottom. It tracks its own extent."""

    def __init__(self, palette: Palette) -> None:
        self.palette = palette
        self.elements: list[str] = []
        self.right_edge, self.y = float(MARGIN), float(MARGIN)

    def add_paragraph(self, text: str, is_bold: bool = False) -> None:
        for line in wrap_line(build_line(text), PAGE_WIDTH):
            self.y += LINE_HEIGHT
            self.add_text(
                MARGIN, self.y - 6, to_plain_text(line), 'font-weight="bold"' if is_bold else ""
            )
            self.right_edge = max(
                self.right_edge, MARGIN + CHARACTER_WIDTH * cell_len(to_plain_text(line))
            )
        self.y += 6

    def add_text(self, x: float, y: float, text: str, attributes: str = "") -> None:
        if text:
            self.elements.append(
                f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(text)}</text>'
            )

    def add_table(self, table: DocumentTable) -> None:
        if table.title:
            self.y += 10
            self.add_paragraph(table.title, is_bold=True)
        has_tall_cells = table.is_blank or any(cell.pointer for row in table.rows for cell in row)
        height, gap = (40, 36) if has_tall_cells else (24, 36 if table.drawn_paths else 6)
        widths = [_measure_column(column) for column in zip(*table.rows, strict=True)]
        if table.is_blank:
            widths[1:] = [max(width, 90) for width in widths[1:]]
        x_offsets = list(accumulate((width + gap for width in widths), initial=float(MARGIN)))
        y_offsets = [self.y + n * (height + 6) for n in range(len(table.rows) + 1)]
        for drawn_path, colour, stroke_width in reversed(
            [*zip(table.drawn_paths, self.palette.path_strokes, PATH_STROKE_WIDTHS, strict=False)]
        ):
            for (x1, y1), (x2, y2) in pairwise(drawn_path):
                start_point = f"{x_offsets[x1] + widths[x1]:.1f} {y_offsets[y1] + height / 2}"
                path_data = f"M{start_point} L{x_offsets[x2]:.1f} {y_offsets[y2] + height / 2}"
                self.elements.append(
                    f'<path d="{path_data}" stroke="{colour}" stroke-width="{stroke_width}"/>'
                )
        for y, row in enumerate(table.rows):
            for x, cell in enumerate(row):
                self._add_cell(
                    cell, (x_offsets[x], y_offsets[y], widths[x], height), is_header=not (x and y)
                )
        self.right_edge, self.y = max(self.right_edge, x_offsets[-1] - gap), y_offsets[-1] + 8

    def _add_cell(
        self, cell: DocumentCell, box: tuple[float, float, float, float], is_header: bool
    ) -> None:
        (left, top, width, height), palette = box, self.palette
        if not is_header:
            fill, stroke = (
                (palette.path_fill, palette.path_strokes[0])
                if cell.is_bold
                else (palette.background, palette.border)
            )
            self.elements.append(
                f'<rect x="{left:.1f}" y="{top:.1f}" width="{width:.1f}" height="{height}" rx="5" '
                f'fill="{fill}" stroke="{stroke}"/>'
            )
        x, y, anchor_attribute = left + width / 2, top + height / 2 + 5, 'text-anchor="middle"'
        bold_attribute = ' font-weight="bold"' if is_header or cell.is_bold else ""
        self.add_text(x, y - 7 if cell.pointer else y, cell.text, anchor_attribute + bold_attribute)
        pointer = cell.pointer and "← " + cell.pointer
        self.add_text(
            x, y + 9, pointer, f'{anchor_attribute} font-size="11" fill="{palette.pointer}"'
        )


def render_document(document: Document, is_dark: bool = False) -> str:
    canvas = Canvas(DARK_PALETTE if is_dark else LIGHT_PALETTE)
    canvas.add_paragraph(document.title, is_bold=True)
    for part in document.parts:
        if isinstance(part, str):
            canvas.add_paragraph(part, is_bold=isinstance(part, Heading))
        else:
            canvas.add_table(part)
    width, height = round(canvas.right_edge + MARGIN), round(canvas.y + MARGIN)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="Menlo, DejaVu Sans Mono, monospace" '
            f'font-size="14" fill="{canvas.palette.text}">',
            f"<title>{escape(document.title)}</title>",
            f'<rect width="100%" height="100%" fill="{canvas.palette.background}"/>',
            *canvas.elements,
            "</svg>\n",
        ]
    )


def _measure_column(column: tuple[DocumentCell, ...]) -> float:
    lengths = (max(cell_len(cell.text), cell_len(cell.pointer) + 2) for cell in column)
    return 16 + CHARACTER_WIDTH * max(lengths)
