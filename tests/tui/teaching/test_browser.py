"""The web page in a real browser: on a laptop, on a phone and on paper."""

import io
import json
from itertools import pairwise
from math import exp, log

import pytest

import tagtrellis
from tagtrellis_tui import show
from tests.tui.teaching.browser_fixtures import (
    BROWSER_NAME,
    DESKTOP_SIZE,
    PHONE_SIZE,
    import_optional,
)
from tests.tui.teaching.test_page import MARKUP_TOKENS, build_markup_hmm

# The smallest contrast ratio of the text in a cell of the trellis, as WCAG defines it.
CONTRAST_SCRIPT = """() => {
  const context = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const getLuminance = (color) => {
    context.fillStyle = color;
    context.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...context.getImageData(0, 0, 1, 1).data].map((x) => x / 255)
      .map((x) => (x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  return Math.min(...[...document.querySelectorAll("#trellis button")].map((cell) => {
    const style = getComputedStyle(cell);
    const ratio = getLuminance(style.color) / getLuminance(style.backgroundColor);
    return style.opacity === "1" ? Math.max(ratio, 1 / ratio) : 0;
  }));
}"""
BOXES_SCRIPT = "elements => elements.map((element) => element.getBoundingClientRect().toJSON())"


def list_boxes(page, selector):
    return page.locator(selector).evaluate_all(BOXES_SCRIPT)


def read_pdf_pages(page, paper_format):
    if BROWSER_NAME == "firefox":
        pytest.skip("Playwright prints only with Chromium")
    reader = import_optional("pypdf").PdfReader(io.BytesIO(page.pdf(format=paper_format)))
    return [" ".join(pdf_page.extract_text().split()) for pdf_page in reader.pages]


@pytest.mark.parametrize("size", [DESKTOP_SIZE, PHONE_SIZE])
def test_a_browser_plays_steps_seeks_and_inspects(load_page, size):
    page, trellis = (
        load_page(show("hot-cold").html, size),
        tagtrellis.load("hot-cold").trellis(["3", "1", "3"]),
    )

    def read_cell_values():
        return list(map(float, page.locator("#trellis button").all_text_contents()))

    def flatten_by_row(table):
        return pytest.approx([column[y] for y in "HC" for column in table], rel=0.005, abs=0.005)

    page.click("#next")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#count") == "2 / 12" and "viterbi-step" in page.inner_text("#lines")
    page.select_option("#speed", "16")
    page.click("#play")
    page.wait_for_selector("text=12 / 12")
    table = tagtrellis.viterbi(trellis).table
    assert read_cell_values() == flatten_by_row(
        [{y: exp(score) for y, score in column.items()} for column in table]
    )
    page.get_by_label("1 as C: 0.048").click()
    assert "H\t0.32\t0.3\t0.5\t0.048" in page.inner_text("#explanation")
    page.fill("#seek", "8")
    assert page.inner_text("#heading") == "Backtrace: word 3"
    page.click("text=Forward-backward")
    page.keyboard.press("End")
    assert read_cell_values() == flatten_by_row(tagtrellis.forward_backward(trellis).marginals)
    assert page.evaluate("document.documentElement.scrollWidth") <= size[0]


def test_two_pages_in_one_notebook_are_independent_and_escape_words(load_page):
    outputs = show("janet")._repr_html_() + show(build_markup_hmm(), MARKUP_TOKENS)._repr_html_()
    page = load_page(f'<meta charset="utf-8">{outputs}')
    first_frame, second_frame = (page.frame_locator("iframe").nth(n) for n in range(2))
    second_frame.locator("#last").click()
    assert (
        first_frame.locator("#count").inner_text() == "1 / 22" and page.locator("img").count() == 0
    )
    assert second_frame.locator("#trellis th[scope=col]").all_text_contents() == MARKUP_TOKENS


def test_a_quiz_hides_its_answers_and_marks_choices_and_numbers(open_export):
    page = open_export("walk --view quiz")
    assert "1.61e-11" not in page.content() and page.locator("#views button").count() == 1
    page.click("#explanation button:has-text('NN')")
    assert "Incorrect: you answered NN." in page.inner_text("#explanation")
    assert "2.394e-08" in page.inner_text("#explanation")  # the product of MD
    page.keyboard.press("ArrowRight")
    for text in "many", "2.4e-8":
        page.fill("#answer", text)
        page.keyboard.press("Enter")
    assert (
        "you answered 2.4e-8. That is what you get with the emission left out."
        in page.inner_text("#explanation")
    )
    page.keyboard.press("ArrowRight")
    page.get_by_label("will as MD").click()
    assert "Correct: MD." in page.inner_text("#explanation")
    page.keyboard.press("End")
    assert "1 correct of 3, with 17 not answered" in page.inner_text("#explanation")


def test_an_exercise_is_a_quiz_for_each_problem(run, open_export):
    problems = run("exercise forward --count 2 --json").records
    page = open_export("exercise forward --count 2 --quiz")
    for n, problem in enumerate(problems, 1):
        page.click(f"text=Problem {n}")
        assert " ".join(problem["words"]) in page.inner_text("#player")
        page.fill("#answer", f"{100 * problem['answer']['table'][0]['NOUN']:g}/100")
        page.keyboard.press("Enter")
        assert "1 correct of 1" in page.inner_text("#explanation")


def test_the_units_change_at_the_same_step(open_export):
    page = open_export("walk -m hot-cold --view forward")
    page.fill("#seek", "7")
    log_z = tagtrellis.log_partition(tagtrellis.load("hot-cold").trellis(["3", "1", "3"]))
    assert f"Z = {exp(log_z):.5g}, the probability" in page.inner_text("#explanation")
    assert "uses logarithms" in page.inner_text("#file")
    for name, base in ("ln", exp(1)), ("log2", 2), ("log10", 10):
        page.keyboard.press("u")
        assert f"{name} Z = {log_z / log(base):.4f}, where Z is the" in page.inner_text(
            "#explanation"
        )
        assert "uses logarithms" not in page.inner_text("#file")
    page.select_option("#units", "probability")
    assert page.inner_text("#trellis figcaption") == "Forward, α · probability"


@pytest.mark.parametrize("view", ["counts", "perceptron", "baum-welch"])
def test_a_training_page_names_no_click_or_logarithm_that_it_lacks(open_export, view):
    text = open_export(f"walk --view {view}").inner_text("#player")
    assert "click" not in text and "backpointer" not in text and "uses logarithms" not in text


def test_the_softmax_solution_highlights_the_most_probable_label(open_export):
    page = open_export("exercise softmax --seed 2 --solution")
    page.click("#last")
    assert page.locator("#trellis button.path").all_inner_texts() == ["0.881"]
    assert page.inner_text("#explanation tr.path").startswith("NOUN")
    assert page.locator("#text td.path").all_inner_texts()[0].startswith("0.881")


def test_arrows_join_their_cells_in_the_print_layout(open_export):
    page = open_export("walk")
    page.keyboard.press("End")
    page.evaluate("document.querySelector('main').style.width = '600px'")  # as printing does
    page.emulate_media(media="print")
    cells = sorted(list_boxes(page, "#trellis button.path"), key=lambda box: box["x"])
    get_ends = """lines => lines.map((line) => {
      const {x, y} = line.parentNode.getBoundingClientRect();
      return ["x2", "y2", "x1", "y1"].map((name, k) => line[name].baseVal.value + (k % 2 ? y : x));
    })"""
    expected = [
        pytest.approx(
            [a["right"], a["y"] + a["height"] / 2, b["left"], b["y"] + b["height"] / 2], abs=2
        )
        for a, b in pairwise(cells)
    ]
    assert page.locator("line.path").evaluate_all(get_ends) == expected and len(expected) == 4


@pytest.mark.parametrize("paper_format", ["A4", "Letter"])
def test_a_printed_sheet_has_whole_answer_grids(open_export, paper_format):
    page = open_export("exercise viterbi --count 7 --labels 3")
    texts = read_pdf_pages(page, paper_format)
    for text in texts:
        assert text.count("Viterbi · probability") == text.count("NOUN VERB ADJ label")
    assert sum(text.count("NOUN VERB ADJ label") for text in texts) == 7 and len(texts) > 2


def test_printed_solutions_have_headings_and_no_player(open_export):
    page = open_export("exercise viterbi --count 2 --solution")
    assert page.locator("#text h2").all_inner_texts() == ["Problem 1", "Problem 2"]
    assert page.locator("#text h3").all_inner_texts().count("Solution") == 2
    assert read_pdf_pages(page, "A4")[0].startswith("Viterbi · seed 0 Problem 1 Under this HMM")


@pytest.mark.parametrize("control", ["#speed", "#seek", "#units"])
def test_keys_step_and_play_after_a_control_is_used(open_export, control):
    page = open_export("walk")
    value = page.input_value("#speed")
    page.focus(control)
    page.keyboard.press("ArrowRight")
    assert (page.inner_text("#count"), page.input_value("#speed")) == ("2 / 22", value)
    page.focus(control)
    page.keyboard.press("Space")
    assert page.inner_text("#play") == "Pause"


def test_a_solutions_page_scrolls_by_keys_until_the_player_is_used(open_export):
    page = open_export("exercise viterbi --solution")
    page.keyboard.press("PageDown")
    page.wait_for_function("() => scrollY > 300")
    assert page.inner_text("#count").startswith("1 /")
    page.keyboard.press("Home")
    page.wait_for_function("() => scrollY === 0")
    page.click("#next")
    page.keyboard.press("PageDown")
    assert page.inner_text("#count").startswith("3 /")


@pytest.mark.parametrize("view", ["perceptron", "crf", "k-best", "baum-welch"])
def test_tables_fit_a_laptop_screen(open_export, view):
    page = open_export(f"walk --view {view}")
    for _ in range(6):
        page.keyboard.press("ArrowRight")
        boxes, (details,) = list_boxes(page, ".terms table"), list_boxes(page, "#details")
        assert boxes and all(
            box["right"] <= details["right"] + 1 <= DESKTOP_SIZE[0] for box in boxes
        )


def test_a_phone_shows_a_tapped_cell_with_its_arithmetic(open_export):
    page = open_export("walk", size=PHONE_SIZE)
    page.keyboard.press("End")
    page.get_by_label("the as DT").click()
    (controls,), (cell,) = list_boxes(page, "#controls"), list_boxes(page, "button.cursor")
    (best_row,) = list_boxes(page, "#explanation tr.path")
    assert controls["bottom"] <= cell["top"] < best_row["bottom"] <= PHONE_SIZE[1]
    assert min(min(box["width"], box["height"]) for box in list_boxes(page, "button, select")) >= 44


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_cell_has_enough_contrast_in_the_exported_theme(open_export, theme):
    page = open_export(f"walk --theme {theme}")
    assert page.evaluate("getComputedStyle(document.documentElement).colorScheme") == theme
    page.keyboard.press("End")
    for view in "Viterbi", "Greedy", "Forward-backward":
        page.click(f"#views >> text={view}")
        assert page.evaluate(CONTRAST_SCRIPT) >= 4.5, view


@pytest.mark.parametrize("size", [DESKTOP_SIZE, PHONE_SIZE])
def test_weight_names_are_whole(open_export, size):
    names = open_export("walk -m label-bias-memm", size=size).locator("#tables th[scope=row]")
    assert len(set(names.all_inner_texts())) == names.count() == 8
    assert names.evaluate_all("names => names.every((e) => e.scrollWidth <= e.clientWidth + 1)")


def test_right_to_left_names_keep_their_order(open_export):
    noun, verb = "اسم", "فعل ماض"
    tables = {
        "start": {noun: 1},
        "transition": {noun: {verb: 1}},
        "emission": {noun: {"a": 1}, verb: {"b": 1}},
    }
    page = open_export("walk a b", f"--model={json.dumps(tables)}")
    page.fill("#seek", "2")
    get_x = """(element, name) => {
      const range = new Range(), start = element.textContent.indexOf(name);
      range.setStart(element.firstChild, start);
      range.setEnd(element.firstChild, start + name.length);
      return range.getBoundingClientRect().x;
    }"""
    formula = page.locator("#explanation span:has-text('|')").first
    verb_start_x, verb_end_x, noun_x = (
        formula.evaluate(get_x, name) for name in (*verb.split(), noun)
    )
    assert verb_end_x < verb_start_x < noun_x
    assert page.locator(".diagram .used").count() == 1


def test_baum_welch_has_a_line_chart(open_export):
    page = open_export("walk --view baum-welch")
    page.keyboard.press("End")
    heights = [-box["y"] for box in list_boxes(page, ".chart circle")]
    assert len(heights) == 11 and heights == sorted(heights) and heights[-1] > heights[0] + 200
    assert page.locator("#trellis button").count() == 0


def test_another_view_opens_at_the_same_position(open_export):
    page = open_export("walk")
    page.keyboard.press("End")
    page.click("text=Greedy")
    assert page.inner_text("#heading") == "A search error"
    page.click("#views >> text=Viterbi")
    page.fill("#seek", "6")
    heading = page.inner_text("#heading")
    page.click("text=Forward-backward")
    assert page.inner_text("#heading") == heading


def test_the_forward_exercise_names_no_label_in_its_task(open_export):
    task_text = open_export("exercise forward").inner_text("p:has-text('Fill in')")
    assert "last word" in task_text and "NOUN" not in task_text and "VERB" not in task_text


def test_the_counts_solution_shows_zeros(open_export):
    cells = open_export("exercise counts --solution").locator("#trellis button").all_inner_texts()
    assert "0" in cells and all(cells)


def test_a_tie_with_loss_0_is_explained(open_export):
    text = open_export("walk --view perceptron").inner_text("#explanation")
    assert "Loss 0.000" in text and "ties with the gold path" in text
