"""Tests of the main screen's key bindings, with the values of Jurafsky and Martin's example."""

import threading

import pytest

import tagtrellis
from tests.tui.visualizer.app_driver import open_walk
from tests.tui.visualizer.small_models import SPECIAL_WORDS


def test_playback_starts_automatically_and_ends_at_the_best_path():
    with open_walk() as driver:
        assert "▶" in driver.text
        assert "paused" in driver.press_keys("space")
        driver.press_keys(*["plus"] * 8, "space")
        while driver.session.is_playing:
            driver.run_coroutine(driver.pilot.pause(0.02))
        assert "probability 2.0136e-15" in driver.press_keys("minus")
        assert "Janet will back the bill NNP MD VB DT NN" in driver.text
        assert "back VB 0.7968 0.000672" in driver.text
        driver.press_keys(*["minus"] * 12, "space")
        assert driver.session.is_playing and driver.session.step < 21


def test_cells_fill_one_at_a_time_and_stepping_back_undoes_it():
    with open_walk() as driver:
        empty_screen = driver.press_keys("home")
        assert "8.85e-06" not in empty_screen
        first_screen = driver.press_keys("right")
        assert "[8.85e-06]" in first_screen and "p(Janet | NNP) = 3.200e-05" in first_screen
        second_screen = driver.press_keys("l")
        assert (
            "NNP 8.854e-06 0.011 0.3084 3.004e-08 ◀" in second_screen
            and "2.23e-13" not in second_screen
        )
        assert (driver.press_keys("left"), driver.press_keys("h")) == (first_screen, empty_screen)


def test_brackets_step_through_columns_the_stop_and_the_backtrace():
    with open_walk() as driver:
        text = driver.press_keys("home", *["right_square_bracket"] * 3)
        assert "Word 3, “back”, as RB" in text and "MD 3.004e-08 0.1698 0.01045 5.328e-11 ◀" in text
        assert "Word 2, “will”, as NN" in driver.press_keys("left_square_bracket")
        assert "The best path ends in NN: 2.014e-15" in driver.press_keys(
            *["right_square_bracket"] * 4
        )
        assert "the bill NN NNP 8.85e-06" in driver.press_keys("right")
        assert "the bill DT NN NNP" in driver.press_keys("right")
        assert "“the” is DT (determiner). Its cell points back to VB." in driver.text


def test_u_cycles_through_the_units():
    with open_walk() as driver:
        driver.press_keys("end")
        for text in (
            "ln probability -33.8389",
            "log2 probability -48.8192",
            "log10 probability -14.6960",
        ):
            assert text in driver.press_keys("u")
        assert "probability 2.0136e-15" in driver.press_keys("u")


def test_any_cell_can_be_inspected_by_click_or_by_key():
    with open_walk() as driver:
        driver.press_keys("end")
        assert "NN 1.034e-10 0.1216 0.000223 2.804e-15" in driver.click_text("5.36e-15")
        assert "Word 3, “back”, as RB" in driver.press_keys("down")
        assert "p(the | RB) = 0, so no path goes through" in driver.press_keys("shift+right")
        assert "The best path" in driver.press_keys("escape")


def test_unknown_words_select_the_fallback_model_with_a_notice():
    with open_walk() as driver:
        text = driver.press_batch(
            "end", "slash", *"qzxqing", "enter"
        )  # q is a letter here, and does not quit
        assert "not in the Janet table, so the model is classroom" in text
        assert driver.session.is_playing
        assert "“qzxqing” is unknown: it is read as <UNK" in driver.press_keys("home", "right")
        driver.press_keys("slash")
        assert "janet · HMM" in driver.submit_text("the bill")
        assert "the sentence has no words" in driver.press_keys("slash", "backspace", "enter")


def test_an_explicitly_selected_model_is_never_replaced():
    with open_walk("Janet will eat", "--model", "janet") as driver:
        text = driver.press_keys("end")
        assert "No path reaches word 3, 'eat'" in text and "p(eat | label) = 0" in text
        assert "2.0136e-15" in driver.press_keys("x", "end")


def test_the_model_picker_keeps_the_sentence_and_the_position(models):
    with open_walk("--model", models["hmm"]) as driver:
        driver.press_keys("home", *["right_square_bracket"] * 3, "m", "home", "enter")
        assert "janet · HMM" in driver.text and "Word 3, “back”" in driver.text
        driver.press_keys("m", "end", "enter")
        assert "no such file" in driver.submit_text("nowhere.json") and "janet · HMM" in driver.text
        driver.press_keys("m", "end", "enter")
        assert "Word 3, “back”" in driver.submit_text(models["crf"]) and " scores " in driver.text
        assert "Word 2, “will”" in driver.press_keys("end", "shift+right", "m", "home", "enter")


def test_the_screen_stays_responsive_while_a_model_loads(monkeypatch):
    load_model, load_event = tagtrellis.load, threading.Event()
    monkeypatch.setattr(
        tagtrellis,
        "load",
        lambda name: (name == "janet" or load_event.wait(60)) and load_model(name),
    )
    with open_walk() as driver:
        assert "loading…" in driver.press_keys("home", "m", "down", "enter", wait_for_task=False)
        assert "2.0136e-15" in driver.press_keys("end", "g", wait_for_task=False)
        load_event.set()
        driver.wait_until_idle()
        assert "ice-cream · HMM" in driver.text and "Greedy search" in driver.text


def test_keys_open_help_and_the_palette_and_toggle_the_theme_and_panes():
    with open_walk() as driver:
        assert "] Next column" in driver.press_keys("home", "question_mark")
        assert "Dark or light" in driver.press_keys("pagedown")
        assert "Overview" not in driver.press_keys("escape", "i")
        assert driver.app.current_theme.dark
        driver.press_keys("d", "ctrl+p", *"greedy")
        assert not driver.app.current_theme.dark
        for _ in range(500):
            if "key: g" in driver.text:
                break
            driver.run_coroutine(driver.pilot.pause(0.02))
        driver.press_keys("enter")
        driver.run_coroutine(driver.pilot.pause())
        assert "Greedy search · probability" in driver.press_keys("end")


@pytest.mark.parametrize("keys", [["q"], ["ctrl+c"], ["slash", "ctrl+c"], ["f1", "q"]])
def test_quit_keys_exit_with_status_0(keys):
    with open_walk() as driver:
        driver.press_keys(*keys[:-1])
        driver.run_coroutine(driver.pilot.press(keys[-1]))
    assert driver.app.return_code == 0


def test_markup_and_control_characters_are_escaped_without_colour(models, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    with open_walk(
        " ".join(SPECIAL_WORDS), "--tokenized", "-m", models["hmm"], size=(150, 30)
    ) as driver:
        assert (
            "[/] [UNK] [@click=app.quit]x \\x1b]0;title\\x07 東京 a\\u202eb"
            in driver.press_keys("end")
        )
        assert "Word 1, “[/]”" in driver.press_keys("down")
        assert "\x1b" not in driver.press_keys("slash") + driver.submit_text("\x1b[2J")


def test_the_top_rows_include_the_best_path(models):
    words = ["Janet", "will", "back", "the", "bill"]
    with open_walk("-m", models["crf"]) as driver:
        assert "8 best of 12 rows" in driver.press_keys("end")
        row_labels = {line.split()[1] for line in driver.lines[4:12]}
        assert row_labels >= set(tagtrellis.load(models["crf"]).tag(words))
        assert "8 of 12 rows" in driver.press_keys("r")
