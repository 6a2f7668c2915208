"""Line wrapping and syntax highlighting by Rich, converted to lines with semantic styles."""

from functools import cache

lazy from rich.console import Console
lazy from rich.style import Style as RichStyle
lazy from rich.syntax import ANSISyntaxTheme, Syntax
lazy from rich.text import Text

from tagtrellis_tui.drawing.styled_text import (
    Line,
    Style,
    TextRun,
    make_padding,
    measure_line,
    to_plain_text,
)


def wrap_line(line: Line, width: int) -> list[Line]:
    """Return `line` wrapped to `width` cells. Only a word longer than `width` is split."""
    if measure_line(line) <= width:
        return [line]
    text = Text.assemble(*((run.text, run.style.name) for run in line))
    return [
        [TextRun(part.plain[start:end], Style[str(name)]) for start, end, name in part.spans]
        for part in text.wrap(_get_console(), max(width, 2))
    ]


def wrap_code(line: Line, width: int) -> list[Line]:
    """Return `line` wrapped to `width` cells, with its continuation lines indented."""
    if measure_line(line) <= width:
        return [line]
    text = to_plain_text(line)
    indent = min(len(text) - len(text.lstrip()) + 4, width // 2)
    first_line, *continuations = wrap_line(line, width - indent)
    return [first_line, *([make_padding(indent), *part] for part in continuations)]


def highlight_python(source: str) -> list[Line]:
    """Return the lines of `source`, with keywords in Style.LABEL and comments in Style.MUTED."""
    keyword_style, comment_style = RichStyle(bold=True), RichStyle(dim=True)
    theme = ANSISyntaxTheme(
        {
            ("Keyword",): keyword_style,
            ("Operator", "Word"): keyword_style,
            ("Comment",): comment_style,
            ("Literal", "String", "Doc"): comment_style,
        }
    )
    styles: dict[RichStyle | None, Style] = {keyword_style: Style.LABEL, comment_style: Style.MUTED}
    return [
        [
            TextRun(segment.text, styles.get(segment.style, Style.PLAIN))
            for segment in line.render(_get_console())
        ]
        for line in Syntax(source, "python", theme=theme).highlight(source).split("\n")
    ]


@cache
def _get_console() -> Console:
    """Return the console that Rich's text methods require. Nothing is printed to it."""
    return Console()
