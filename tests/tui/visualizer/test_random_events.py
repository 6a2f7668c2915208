"""Seeded random keys, clicks and resizes. Set TAGTRELLIS_RANDOM_EVENTS=6000 for a long run."""

import os
from random import Random

from tagtrellis.bundled import TINY_CORPUS, read_catalogue
from tagtrellis_tui.visualizer.dialogs import Prompt
from tagtrellis_tui.visualizer.keys import KEY_BINDINGS
from tagtrellis_tui.walkthrough.request import VIEWS
from tests.tui.visualizer.app_driver import open_walk
from tests.tui.visualizer.small_models import NER_SENTENCE, SPECIAL_WORDS

EVENT_COUNT = int(os.environ.get("TAGTRELLIS_RANDOM_EVENTS", "450"))
SEED = int(os.environ.get("TAGTRELLIS_RANDOM_SEED", "0"))
KEY_NAMES = [key for binding in KEY_BINDINGS for key in binding.keys.split(",") if key != "q"]
KEY_NAMES += ["right", "right_square_bracket", "down", "enter", "end"] * 4 + [
    "1",
    "2",
    "9",
    "tab",
    "tab",
]
PROMPT_INPUTS = [
    " ".join(SPECIAL_WORDS),
    "a",
    "3 1 3",
    "Janet will back the bill",
    "the " * 40,
    NER_SENTENCE,
    "_ _ VB _ _",
    "a.svg",
    "a.tex",
    "0.5",
    "0",
]
TERMINAL_SIZES = [(20, 5), (21, 13), (40, 9), (60, 16), (80, 24), (80, 24), (120, 40), (170, 50)]


def send_random_event(driver, random, model_names, views):
    """Send `driver` one event chosen by `random`.

    The event is a key, prompt input, click or resize, or a selection from `views` or `model_names`.
    """
    random_value, (width, height) = random.random(), driver.app.size
    if isinstance(driver.app.screen, Prompt):
        driver.submit_text(random.choice(PROMPT_INPUTS))
    elif driver.app.screen is not driver.app.main_screen:
        driver.press_keys(
            random.choice(["down", "down", "up", "enter", "escape"]), wait_for_task=False
        )
    elif random_value < 0.04:
        driver.run_coroutine(driver.pilot.resize_terminal(*random.choice(TERMINAL_SIZES)))
    elif random_value < 0.14:  # the last line is the footer, with Quit on it
        driver.run_coroutine(
            driver.pilot.click(offset=(random.randrange(width), random.randrange(height - 1)))
        )
    elif random_value < 0.24:
        views.append(views.pop(0))
        if random_value < 0.2:
            driver.run_coroutine(driver.app.select_view(views[0]))
        else:
            driver.run_coroutine(driver.app.select_model(random.choice(model_names)))
        driver.wait_until_idle()
    else:
        driver.press_keys(random.choice(KEY_NAMES), wait_for_task=False)


def test_random_events_never_crash_the_app(models, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random, views, visited_names, is_long_run = (
        Random(SEED),
        list(VIEWS),
        set(),
        EVENT_COUNT >= 2000,
    )
    model_names = [
        *models.values(),
        *(name for name in read_catalogue() if is_long_run or "en-" not in name),
    ]
    compare_arguments = [] if is_long_run else ["--against", models["memm"]]
    with open_walk("--corpus", TINY_CORPUS, "-m", models["hmm"], *compare_arguments) as driver:
        for _ in range(EVENT_COUNT):
            send_random_event(driver, random, model_names, views)
            assert driver.app.return_code is None
            assert not any("\x1b" in line for line in driver.lines)
            visited_names |= {driver.session.request.view, driver.session.request.model}
    assert (
        visited_names >= {*VIEWS, *model_names}
        if is_long_run
        else len(visited_names & set(VIEWS)) >= 10
    )
