"""A driver for the real app in a synchronous test: press keys, click, and read the screen."""

import argparse
import asyncio
import re
from contextlib import contextmanager

from textual import events

from tagtrellis_tui.commands import walk


class AppDriver:
    def __init__(self, app, pilot, runner):
        self.app, self.pilot, self.run_coroutine = app, pilot, runner.run

    @property
    def session(self):
        return self.app.controller.manager.session

    @property
    def lines(self):
        with self.app._context():  # a widget that is being replaced needs the active app
            return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        """The screen's text without borders, and with consecutive spaces collapsed."""
        return " ".join(re.sub("[│╭╮╰╯─]", " ", " ".join(self.lines)).split())

    def press_keys(self, *keys, wait_for_task=True):
        for key in keys:
            self.run_coroutine(self._post_messages(create_key_event(key)))
            self.wait_until_idle(wait_for_task)
        return self.text

    def press_batch(self, *keys):
        """Post `keys` in one batch, as a slow connection does, and return the screen text."""
        self.run_coroutine(self._post_messages(*map(create_key_event, keys)))
        self.run_coroutine(self.pilot.pause())
        self.wait_until_idle()
        return self.text

    def submit_text(self, text):
        """Replace the prompt's text with `text`, and submit it."""
        self.run_coroutine(self._post_messages(events.Paste(text)))
        self.wait_until_idle()
        return self.press_keys("enter")

    def click_text(self, text):
        y, line = next((y, line) for y, line in enumerate(self.lines) if text in line)
        self.run_coroutine(self.pilot.click(offset=(line.index(text) + 1, y)))
        self.wait_until_idle()
        return self.text

    def wait_until_idle(self, wait_for_task=True):
        """Process pending messages and, if `wait_for_task`, wait for the background task."""
        self.run_coroutine(self.pilot.pause(0))
        self.run_coroutine(
            self.pilot.pause(0)
        )  # a closing dialog starts its task one iteration later
        while wait_for_task and self.app.is_running and self.app.controller.manager.is_loading:
            self.run_coroutine(self.pilot.pause(0.01))
        self.run_coroutine(self.pilot.pause(0))

    async def _post_messages(self, *messages):
        for message in messages:
            self.app.post_message(message)


def create_key_event(key):
    return events.Key(key, key if len(key) == 1 else None)


def open_walk(*arguments, size=(80, 24), wait_for_task=True):
    """Return a context manager that runs `tagtrellis walk` with `arguments` at terminal `size`."""
    parser = argparse.ArgumentParser()
    walk.add_arguments(parser)
    app = walk.build_visualizer(parser.parse_args([str(argument) for argument in arguments]))
    return run_app(app, size, wait_for_task)


@contextmanager
def run_app(app, size=(80, 24), wait_for_task=True):
    with asyncio.Runner() as runner:
        test_context = app.run_test(size=size)
        driver = AppDriver(app, runner.run(test_context.__aenter__()), runner)
        try:
            driver.wait_until_idle(wait_for_task)
            yield driver
        finally:
            runner.run(test_context.__aexit__(None, None, None))
