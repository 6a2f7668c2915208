from tests.tui.commands.cli_runner import run
from tests.tui.teaching.browser_fixtures import browser, load_page, open_export

__all__ = ["browser", "load_page", "open_export", "run"]
