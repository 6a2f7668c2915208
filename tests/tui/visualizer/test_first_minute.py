"""What a student sees on first opening the app, at 80×24."""

import json

from tagtrellis_tui.visualizer.keys import KEY_BINDINGS
from tests.tui.visualizer.app_driver import open_walk


def test_playback_waits_at_a_new_idea_and_not_at_other_cells():
    with open_walk() as driver:
        driver.press_keys("end", "space")
        session, seconds_by_step = driver.session, {}
        while session.is_playing:
            seconds_by_step[session.step] = seconds_by_step.get(session.step, 0) + 0.1
            session.advance_playback(0.1)
    assert seconds_by_step[0] > 9 and seconds_by_step[5] > 9  # the recurrence, and the first merge
    assert max(seconds_by_step[step] for step in (2, 3, 4, 6, 7)) < 0.7


def test_one_cell_says_why_paths_are_discarded_and_what_that_saves(run):
    assert run("walk --plain").out.count("Why is that safe?") == 1
    with open_walk() as driver:
        assert "NNP proper noun" in driver.press_keys("home")
        text = driver.press_keys(*["right"] * 5)
    assert "Why is that safe?" in text and "35 cells instead of scoring 16,807 paths" in text
    assert "PgDn" not in text


def test_a_typed_model_may_describe_its_labels(run):
    tables = {"start": {"A": 1}, "transition": {}, "emission": {"A": {"x": 1}}}
    assert (
        "as A (an article)"
        in run(
            "walk --plain x -m", json.dumps(tables | {"label_descriptions": {"A": "an article"}})
        ).out
    )
    assert run(
        "walk --plain x -m", json.dumps(tables | {"label_descriptions": {"B": "b"}})
    ).has_error("label_descriptions")


def test_a_new_model_brings_its_example_unless_the_sentence_was_typed():
    with open_walk() as driver:
        driver.press_keys("m", *"hot-cold", "enter")
        assert driver.session.request.words == ["3", "1", "3"]
    with open_walk("1", "1", "-m", "hot-cold") as driver:
        driver.press_keys("m", *"ice-cream", "enter")
        assert driver.session.request.words == ["1", "1"]


def test_the_quiz_varies_its_key_and_shows_the_products():
    with open_walk("--view", "quiz") as driver:
        keys = []
        for step in range(0, 8, 2):
            driver.session.seek_step(step)
            keys.append(driver.session.question.choices.index(driver.session.question.answers[0]))
        text = driver.press_keys("home", str((keys[0] + 1) % 3 + 1))
    assert len(set(keys)) > 1 and "Incorrect" in text and "MD 3.004e-08 0.7968 2.394e-08" in text


def test_the_help_the_emissions_and_the_backpointers_are_legible():
    with open_walk() as driver:
        assert "Janet the will back bill" in driver.press_keys("end", "M")
        assert "1.61e-11←MD" in driver.press_keys("M", "B")
        help_text = driver.press_keys("question_mark") + driver.press_keys("pagedown", "pagedown")
    assert all(key.description in help_text for key in KEY_BINDINGS)


def test_the_default_comparison_has_only_models_with_the_same_labels(run):
    assert "en-pos" not in run("walk --plain --view compare").out
    assert "hot-cold" in run("walk --plain --view compare -m ice-cream 1 2").out


def test_plain_text_of_a_long_sentence_omits_steps_but_no_column(run):
    output = run("walk --plain -m hot-cold", "3 1 " * 900 + "2").out
    assert "Steps 1001 to 5405 are omitted" in output and "Step 5406. The best path" in output
    assert output.rstrip().splitlines()[-4].endswith(" 2")
