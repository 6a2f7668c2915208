"""Highlighting, editing, undoing, saving and reloading a model's parameters."""

import json
import os
from math import exp

import pytest

import tagtrellis
import tagtrellis_tui
from tagtrellis_tui.cli import main
from tagtrellis_tui.walkthrough.parameters import ParameterId
from tests.tui.visualizer.app_driver import open_walk

NEXT_COLUMN_KEY = "right_square_bracket"


def find_highlighted_parameters(driver):
    return driver.session.walkthrough.presenter.find_used_parameters(driver.session.frame.edges)


def test_the_parameters_of_the_current_step_are_highlighted():
    with open_walk("-m", "hot-cold") as driver:
        assert "start 0.8 0.2" in driver.press_keys("home", "M", NEXT_COLUMN_KEY, "right")
        transitions = {ParameterId("transition", previous, "H") for previous in "HC"}
        assert find_highlighted_parameters(driver) == {
            *transitions,
            ParameterId("emission", "H", "1"),
        }
        line = driver.app.controller.dashboard.table_panes[0].render_line(2)
        assert [segment.text.strip() for segment in line if segment.style.bold] == ["0.7"]


def test_editing_a_parameter_changes_the_path_and_can_be_undone_and_saved(tmp_path):
    with open_walk("-m", "hot-cold", "--view", "model") as driver:
        assert "3/H 1/H 3/H" in driver.text
        driver.click_text("0.3 ")
        assert "p(C | H)" in driver.press_keys("enter")
        text = driver.submit_text("3/4")
        assert "p(C | H): 0.3 → 0.75, p(H | H): 0.7 → 0.25. The best path is now H C H." in text
        assert "0.25▼ [0.75▲]" in text and "was H H H" in text
        assert "0.12*" in text  # 0.32 × 0.75 × 0.5
        assert "[0.85▲]" in driver.press_batch(*["greater_than_sign"] * 2)
        assert "[0.75▼]" in driver.press_keys("U", "U")
        driver.press_keys("S")
        assert "Wrote" in driver.submit_text(str(path := tmp_path / "mine.json"))
        driver.press_keys("S")
        assert "already exists" in driver.submit_text(str(path))
        assert "now H H H" in driver.press_keys("U") and "no change to undo" in driver.press_keys(
            "U"
        )
    assert json.loads(path.read_text("utf-8"))["transition"]["H"] == {"H": 0.25, "C": 0.75}
    assert json.loads(path.read_text("utf-8"))["example"] == "3 1 3"
    assert tagtrellis.load(path).tag(list("313")) == list("HCH")


@pytest.mark.parametrize(
    ("text", "cause"), [("1.5", "in [0, 1]"), ("nan", "in [0, 1]"), ("x", "1/4")]
)
def test_an_invalid_number_changes_nothing(text, cause):
    with open_walk("-m", "hot-cold") as driver:
        driver.press_keys("tab", "enter")
        assert cause in driver.submit_text(text) and not driver.session.request.edits


def test_edits_persist_across_models_and_the_first_quit_only_warns():
    with open_walk("-m", "hot-cold") as driver:
        assert "That row sums to 0.3" in driver.press_keys("tab", "0", ".", "1", "enter")
        driver.press_keys("m", *"fish", "enter", "m", *"hot-c", "enter")
        assert "hot-cold, edited" in driver.text and "not saved" in driver.press_keys("q")
        assert driver.app.is_running


def test_a_handwritten_memm_shows_its_scores_and_accepts_a_new_weight():
    with open_walk("-m", "sitting", "--view", "model") as driver:
        text = driver.press_keys("shift+right", "down")
        assert "= 1.523e-08" in text and "length (7 × -2) -14, ends in -ing -1" in text
        driver.press_keys("tab", "down", "right", "enter")
        assert "The best path is now PP" in driver.submit_text("1")
        assert f"{1 / (1 + exp(-3)):.3g}" in driver.text  # PP scores 6, and VERB 3


def test_an_externally_modified_model_file_is_reloaded(tmp_path):
    path = tmp_path / "hmm.json"
    text = tagtrellis.bundled.get_bundled_path("hot-cold").read_text("utf-8")

    def rewrite_file(new_text):
        path.write_text(new_text)
        os.utime(path, ns=(0, path.stat().st_mtime_ns + len(new_text)))
        driver.run_coroutine(driver.pilot.pause(0.6))
        driver.wait_until_idle()
        return driver.text

    path.write_text(text)
    with open_walk("3 1 3", "-m", path) as driver:
        driver.press_keys("end")
        assert "not JSON" in rewrite_file(text[:-9])
        assert "The best path is now C" in rewrite_file(text.replace("0.8", "0.001"))


def test_all_backpointers_remain_visible_during_the_backtrace():
    with open_walk("-m", "hot-cold", size=(100, 24)) as driver:
        assert "◂" not in driver.press_keys("end") and "◀" not in driver.text
        for key in "B", "left", "left":
            driver.press_keys(key)
            grid = " ".join(driver.lines[:9])
            assert grid.count("◂") + grid.count("◀") == 3  # H, then H and C


def test_pointers_and_tables_print_as_text(capsys):
    assert main(["walk", "-m", "hot-cold", "--view", "model", "--pointers"]) == 0
    output = " ".join(capsys.readouterr().out.split())
    assert "start 0.8 0.2 H 0.7 0.3" in output and "0.048←H" in output


def test_walk_accepts_a_model_built_from_dicts(capsys):
    tables = {"start": {"N": 1}, "transition": {("N", "N"): 0.5}, "emission": {("N", "a"): 0.2}}
    tagtrellis_tui.walk(tagtrellis.hmm_from_probabilities(**tables), "a a")
    assert "probability 0.02 " in capsys.readouterr().out


def test_the_prompt_keeps_all_pasted_lines_and_the_picker_filters():
    with open_walk() as driver:
        driver.press_keys("slash")
        driver.submit_text("the bill\r\nwill back\nJanet")
        assert driver.session.request.words == ["the", "bill", "will", "back", "Janet"]
        assert (
            "janet" not in driver.press_keys("m", *"umbq", "backspace").partition("Model: umb")[2]
        )
        assert "umbrella · HMM" in driver.press_keys("enter")
