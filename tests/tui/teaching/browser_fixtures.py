"""Fixtures that open a page in a browser. Their tests skip if it is missing, except in CI.

TAGTRELLIS_BROWSER selects "chromium" or "firefox". If it is set, a missing dependency is an error.
"""

import os
import shutil
from importlib import import_module
from pathlib import Path

import pytest

BROWSER_NAME = os.environ.get("TAGTRELLIS_BROWSER")
DESKTOP_SIZE, PHONE_SIZE = (1366, 768), (390, 664)


def import_optional(module_name):
    return import_module(module_name) if BROWSER_NAME else pytest.importorskip(module_name)


@pytest.fixture(scope="module")
def browser():
    playwright = import_optional("playwright.sync_api")
    if not (path := shutil.which(BROWSER_NAME or "chromium")):
        (pytest.fail if BROWSER_NAME else pytest.skip)("the browser is not installed")
    with playwright.sync_playwright() as driver:
        if BROWSER_NAME == "firefox":
            yield driver.firefox.launch(channel="moz-firefox", executable_path=path)
        else:
            yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def load_page(browser, tmp_path):
    """Yield a function that opens HTML in `browser`; fail on a log message, dialog or request."""
    errors, path = [], tmp_path / "page.html"
    page = browser.new_page()
    page.on(
        "request",
        lambda request: (
            request.url.startswith((path.as_uri(), "data:")) or errors.append(request.url)
        ),
    )
    for event in "console", "pageerror", "dialog":
        page.on(event, lambda message: errors.append(message))

    def open_page(html, size=DESKTOP_SIZE):
        path.write_text(html, "utf-8")
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.goto(path.as_uri())
        if 'id="player"' in html:
            page.wait_for_selector("#heading:not(:empty)")
        return page

    yield open_page
    page.close()
    assert errors == []


@pytest.fixture
def open_export(run, load_page):
    """Return a function that exports a command line as a page, and opens it."""

    def open_page(command_line, *arguments, size=DESKTOP_SIZE):
        assert run(f"{command_line} --export export.html", *arguments).status == 0
        return load_page(Path("export.html").read_text("utf-8"), size)

    return open_page
