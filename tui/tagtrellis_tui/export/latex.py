"""Rendering a document as a standalone LaTeX file."""

import unicodedata

from tagtrellis_tui.export.document import Document, DocumentCell, DocumentTable, Heading

PREAMBLE = r"""\documentclass[10pt]{article}
\usepackage[margin=15mm]{geometry}
\usepackage{array,iftex,longtable}
% pdflatex has no glyph for most of Unicode, and prints the code point instead.
\ifPDFTeX
  \usepackage[T1]{fontenc}\usepackage{lmodern,textcomp}
  \newcommand{\unicode}[2]{{\tiny\fbox{U+#1}}}
\else
  \usepackage{fontspec}
  \newcommand{\unicode}[2]{\iffontchar\font"#1 #2\else{\tiny\fbox{U+#1}}\fi}
\fi
\setlength{\parindent}{0pt}\setlength{\parskip}{4pt}\setlength{\LTleft}{0pt}
\setlength{\tabcolsep}{4pt}\setlength{\fboxsep}{1pt}\raggedright
\begin{document}"""

_TEXT_COMMANDS = {
    "\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless",
    ">": "textgreater", "|": "textbar", '"': "textquotedbl", "'": "textquotesingle",
    "`": "textasciigrave", "“": "textquotedblleft", "”": "textquotedblright",
    "‘": "textquoteleft", "’": "textquoteright", "…": "dots", "–": "textendash",
    "—": "textemdash", "·": "textperiodcentered",
}  # fmt: skip
_MATH_COMMANDS = {
    "×": "times", "✗": "times", "÷": "div", "→": "rightarrow", "≠": "neq", "◀": "triangleleft",
    "▲": "uparrow", "▼": "downarrow", "✓": "surd", "≤": "leq", "≥": "geq", "≈": "approx",
    "∞": "infty", "↔": "leftrightarrow", "⇒": "Rightarrow", "Σ": "Sigma", "Δ": "Delta",
    **{
        letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
        for letter in "αβγδεζηθικλμνξπρστυφχψω"
    },
}  # fmt: skip
_ESCAPES = {
    "−": "$-$",
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # after \\ these would be options
    **{character: character + "{}" for character in "-,"},  # prevents ligatures
    **{character: f"\\{name}{{}}" for character, name in _TEXT_COMMANDS.items()},
    **{character: f"$\\{name}$" for character, name in _MATH_COMMANDS.items()},
    **{block: rf"\rule{{1em}}{{{(n + 1) / 8}em}}" for n, block in enumerate("▁▂▃▄▅▆▇█")},
}
MAX_UNBROKEN_ROW_COUNT = 20
_NON_T1_CHARACTERS = "ĦħĸĿŀŉŦŧſ"
_SUPPORTED_SYMBOLS = "ȘșȚț€₤₩₫₱←↑↓†‡•‰‱„‚‹›№™℃"  # pdflatex supports these, and all of Latin-1


def render_document(document: Document) -> str:
    headings = [part for part in document.parts if isinstance(part, Heading)]

    def render_paragraph(text: str) -> str:
        if not isinstance(text, Heading):
            return escape_text(text)
        section = rf"\section*{{{escape_text(text)}}}"
        return section if text == headings[0] else r"\newpage" + section

    parts = [
        render_paragraph(part) if isinstance(part, str) else _render_table(part)
        for part in document.parts
    ]
    title = rf"\section*{{{escape_text(document.title)}}}"
    return "\n\n".join([PREAMBLE, title, *parts, r"\end{document}"]) + "\n"


def escape_text(text: str) -> str:
    return "".join(map(_escape_character, text))


def _escape_character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if (
        character <= "ž" and character not in _NON_T1_CHARACTERS
    ) or character in _SUPPORTED_SYMBOLS:
        return character
    return rf"\unicode{{{ord(character):04X}}}{{{character}}}"


def _render_table(table: DocumentTable) -> str:
    column_format = r">{\centering\arraybackslash}p{20mm}|" if table.is_blank else "r|"
    header, *rows = (" & ".join(map(_render_cell, row)) + r" \\ \hline" for row in table.rows)
    environment = "tabular"
    if len(rows) > MAX_UNBROKEN_ROW_COUNT:
        environment = "longtable"  # needs two LaTeX runs
        header += r" \endhead"
    lines = [rf"\subsection*{{{escape_text(table.title)}}}"] if table.title else []
    lines += [
        rf"{{\small\renewcommand{{\arraystretch}}{{{2.2 if table.is_blank else 1.25}}}",
        rf"\begin{{{environment}}}{{|l|{column_format * (len(table.rows[0]) - 1)}}}",
        rf"\hline {header}",
        *rows,
        rf"\end{{{environment}}}}}",
    ]
    return "\n".join(lines)


def _render_cell(cell: DocumentCell) -> str:
    text = rf"\textbf{{{escape_text(cell.text)}}}" if cell.is_bold else escape_text(cell.text)
    return (
        rf"{text} {{\scriptsize$\leftarrow${escape_text(cell.pointer)}}}" if cell.pointer else text
    )
