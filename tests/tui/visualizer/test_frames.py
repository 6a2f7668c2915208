"""Frames, their rendering and their source references, tested without the app."""

import json
from math import exp, inf, log

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tagtrellis
from tagtrellis import START, STOP
from tagtrellis_tui.drawing.blocks import render_blocks
from tagtrellis_tui.drawing.grid import Cell, CellPosition, DrawnPath, Grid
from tagtrellis_tui.drawing.grid_renderer import render_grid
from tagtrellis_tui.drawing.layout import compute_layout
from tagtrellis_tui.drawing.rich_text import wrap_line
from tagtrellis_tui.drawing.styled_text import Style, build_line, measure_line, to_plain_text
from tagtrellis_tui.export import svg
from tagtrellis_tui.export.document import build_document
from tagtrellis_tui.walkthrough.model_cache import ModelCache
from tagtrellis_tui.walkthrough.plain_text import iter_plain_text
from tagtrellis_tui.walkthrough.request import TRAINING_VIEWS, VIEWS, Request, build_walkthrough
from tagtrellis_tui.walkthrough.source import CodeReference, read_listing
from tagtrellis_tui.walkthrough.steps import DisplayOptions
from tagtrellis_tui.walkthrough.units import Units, format_exponential


@pytest.mark.parametrize(
    "code_reference", CodeReference, ids=lambda code_reference: code_reference.name
)
def test_every_code_reference_finds_its_equation_labels(code_reference):
    listing = read_listing(code_reference)
    labels = {listing.lines[n].rpartition("# (")[2][:-1] for n in listing.highlighted}
    assert labels == set(code_reference.equations), (
        f"{listing.file} lacks an equation label of walkthrough/source.py"
    )
    assert len(listing.highlighted) < len(listing.lines) - 1


def test_paths_are_drawn_heavy_or_light_and_do_not_touch_minus_signs():
    drawn_paths = [DrawnPath("ab"), DrawnPath("cb", Style.MUTED)]
    grid = Grid(
        "xy", {r: r for r in "abc"}, lambda i, row: Cell("-1"), 2, CellPosition(1, "b"), drawn_paths
    )
    assert [
        to_plain_text(line).rstrip() for line in render_grid(grid, compute_layout(grid, 13, 4))
    ] == [
        "    x      y",
        "a  -1 ━┓  -1",
        "b  -1  ┡━[-1]",
        "c  -1 ─╯  -1",
    ]


@given(
    st.integers(0, 999), st.integers(0, 48), st.integers(16, 200), st.integers(2, 60), st.booleans()
)
def test_the_cursor_is_visible_and_a_click_selects_it(column, row, width, height, shows_all_rows):
    computed_cells = set()

    def get_cell(i, row):
        computed_cells.add((i, row))
        return Cell("-12.34")

    rows = {n: f"L{n}" for n in range(49)}
    grid = Grid(
        ["word"] * 1000, rows, get_cell, 6, CellPosition(column, row), rank_rows=lambda i: rows
    )
    layout = compute_layout(grid, width, height, None, shows_all_rows)
    lines = [to_plain_text(line).rstrip() for line in render_grid(grid, layout)]
    [(y, x)] = [(y, line.index("[-12.34]")) for y, line in enumerate(lines) if "[" in line]
    assert len(lines) <= height and max(map(len, lines)) <= width
    assert layout.find_cell(x, y) == layout.find_cell(x + 7, y) == grid.cursor
    assert len(computed_cells) <= height * width / 8  # only visible cells are computed


@given(st.text("ab 東\x1b", max_size=60), st.integers(2, 30))
def test_wrapping_preserves_the_text_and_respects_the_width(text, width):
    lines = wrap_line(build_line(text), width)
    assert all(measure_line(line) <= width for line in lines)
    assert "".join(map(to_plain_text, lines)).replace(" ", "") == to_plain_text(
        build_line(text)
    ).replace(" ", "")


def test_probabilities_outside_the_float_range_are_formatted():
    assert format_exponential(-5000 * log(10) + log(2.5)) == "2.500e-5000"
    assert format_exponential(400 * log(10) - 1e-9) == "1.000e+400"
    assert [units.format_score(-inf) for units in Units] == ["0", "-inf", "-inf", "-inf"]


def test_ties_are_shown():
    request = Request(["2", "2", "2"], "ice-cream")
    text = "".join(
        iter_plain_text(build_walkthrough(request, ModelCache()), DisplayOptions(Units.LN), 200)
    )
    assert "It ties with H: the label listed first wins." in text and "◀ tie" in text


def test_the_zero_probability_that_blocks_every_path_is_reported(tmp_path):
    tables = {"start": {"A": 1}, "transition": {"A": {"A": 1}, "B": {"A": 1}}}
    tables["emission"] = {"A": {"a": 1}, "B": {"b": 1}}
    (path := tmp_path / "hmm.json").write_text(json.dumps(tables))
    walkthrough = build_walkthrough(Request(["a", "b", "a"], str(path)), ModelCache())
    *_, last_step = iter_plain_text(walkthrough, DisplayOptions(Units.LN), 200)
    assert "No path reaches word 2, 'b'" in last_step and "p(B | A) = 0" in last_step


class SingleModelCache(ModelCache):
    def __init__(self, model):
        super().__init__()
        self.load_label_descriptions = lambda name: {}
        self.load_model = lambda name, edits=(): model
        self.list_comparable_models = lambda name: []


def build_row_strategy(names):
    return st.fixed_dictionaries(dict.fromkeys(names, st.sampled_from([0, 0.1, 0.25, 0.25])))


def build_table_strategy(names):
    return st.fixed_dictionaries(dict.fromkeys("ABC", build_row_strategy(names)))


HMMS = st.fixed_dictionaries(
    {
        "start": build_row_strategy("ABC"),
        "transition": build_table_strategy("ABC"),
        "emission": build_table_strategy("xy"),
    },
    optional={"stop": build_row_strategy("ABC")},
)


@settings(max_examples=40)
@given(HMMS, st.text("xy", min_size=1, max_size=4), st.sampled_from(Units), st.sampled_from("ABCD"))
def test_every_view_renders_models_with_ties_and_zeros(tables, words, units, pin):
    model = tagtrellis.hmm_from_probabilities(tables)
    for view in [view for view in VIEWS if view not in TRAINING_VIEWS]:
        request = Request(list(words), "typed", decoder="greedy", k=3, pins={0: pin}).select_view(
            view
        )
        walkthrough = build_walkthrough(request, SingleModelCache(model))
        text = "".join(
            iter_plain_text(walkthrough, DisplayOptions(units), 100, ["model", "pointers"])
        )
        assert "nan" not in text
        for is_blank in {False, view in ("viterbi", "forward") and "No path" not in text}:
            assert "nan" not in svg.render_document(build_document(walkthrough, units, is_blank))
        for step in {0, len(walkthrough) // 2, len(walkthrough) - 1}:
            for row in walkthrough.get_frame(step, DisplayOptions(units)).grid.rows:
                frame = walkthrough.get_frame(
                    step, DisplayOptions(units, CellPosition(len(words) - 1, row))
                )
                assert render_blocks(frame.explanation, 60) and render_grid(
                    frame.grid, compute_layout(frame.grid, 60, 9)
                )
        if view == "viterbi" and units is Units.PROBABILITY and "No path" not in text:
            expected = exp(tagtrellis.viterbi(model.trellis(list(words))).score)
            assert float(text.split("\n  probability ")[1].split()[0]) == pytest.approx(
                expected, 1e-4
            )


@pytest.mark.parametrize("words", [["zzz"], ["The", "zzz", "owl"]])
def test_a_trigram_model_reports_a_word_that_it_cannot_emit(words):
    counts = {(START, START, "D"): 1, (START, "D", "N"): 1, ("D", "N", STOP): 1}
    model = tagtrellis.TrigramHMM(
        "DN", {("D", "The"): 0.0, ("N", "owl"): 0.0}, counts, (0.3, 0.3, 0.4)
    )
    for view in "viterbi", "beam", "forward", "k-best", "why-not", "quiz":
        walkthrough = build_walkthrough(
            Request(words, "trigram").select_view(view), SingleModelCache(model)
        )
        assert "p(zzz | label) = 0" in "".join(
            iter_plain_text(walkthrough, DisplayOptions(Units.LN), 100, ["model"])
        )
