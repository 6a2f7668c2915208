"""A walkthrough as plain text: the explanation of every step, and the grid of selected steps."""

from collections.abc import Container, Iterator, Sequence
from itertools import pairwise

from tagtrellis_tui.drawing.blocks import render_blocks
from tagtrellis_tui.drawing.grid import Grid
from tagtrellis_tui.drawing.grid_renderer import render_grid
from tagtrellis_tui.drawing.layout import iter_pages
from tagtrellis_tui.drawing.pointers import add_pointers
from tagtrellis_tui.drawing.styled_text import Line, build_line, to_plain_text
from tagtrellis_tui.walkthrough.overlays import build_model_grids
from tagtrellis_tui.walkthrough.steps import DisplayOptions, Walkthrough

PIPE_WIDTH = 100
MAX_STEP_COUNT, LEADING_STEP_COUNT = 5_000, 1_000


def iter_plain_text(
    walkthrough: Walkthrough, options: DisplayOptions, width: int, overlays: Container[str] = ()
) -> Iterator[str]:
    """Yield the text of each step of `walkthrough`, wrapped to `width`. `overlays` may contain
    "model" and "pointers".
    """
    printed_steps = set(walkthrough.list_printed_steps())
    steps: Sequence[int] = range(len(walkthrough))
    if len(steps) > MAX_STEP_COUNT:
        steps = sorted({*steps[:LEADING_STEP_COUNT], *printed_steps, steps[-1]})
    for previous_step, step in pairwise([-1, *steps]):
        if step > previous_step + 1:
            yield (
                f"Steps {previous_step + 2} to {step} are omitted, "
                f"because there are over {MAX_STEP_COUNT:,} steps.\n\n"
            )
        frame = walkthrough.get_frame(step, options)
        lines = [build_line(f"{frame.title} · {walkthrough.description}"), []] if step == 0 else []
        if step == 0 and "model" in overlays:
            for title, grid in build_model_grids(walkthrough, frame).items():
                lines += [*_render_titled_grid(title, grid, width), []]
        lines.append(build_line(f"Step {step + 1}. {frame.heading}"))
        lines += [build_line("  ") + line for line in render_blocks(frame.explanation, width - 2)]
        if step in printed_steps:
            grid = add_pointers(frame.grid, False) if "pointers" in overlays else frame.grid
            lines += [[], *_render_titled_grid(frame.title, grid, width)]
        yield "".join(to_plain_text(line).rstrip() + "\n" for line in [*lines, []])


def _render_titled_grid(title: str, grid: Grid, width: int) -> list[Line]:
    lines = [build_line(title)]
    for layout in iter_pages(grid, width):
        lines += [*render_grid(grid, layout), []]
    return lines[:-1]
