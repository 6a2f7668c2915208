from tests.tui.commands.cli_runner import run
from tests.tui.visualizer.small_models import models

__all__ = ["models", "run"]
