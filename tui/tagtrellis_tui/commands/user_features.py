"""`--features FILE.py`. No other option of a command that uses a model executes user code."""

import os
import runpy
import sys
import traceback
from argparse import ArgumentParser
from collections.abc import Callable
from functools import wraps
from typing import Any

from tagtrellis.errors import InputError

FUNCTION_NAMES = ("features", "edge_features")
FEATURES_HELP = "a Python file with features(words, i), edge_features(words, i, previous) or both"


def add_option(parser: ArgumentParser) -> None:
    parser.add_argument("--features", metavar="FILE.py", help=FEATURES_HELP)


def load_functions(path: str | None) -> dict[str, Any]:
    """Execute `path`, and return its functions as keyword arguments for `load` or a trainer."""
    if path is None:
        return {}
    if not os.path.isfile(path):
        raise InputError(f"--features {path}: no such file")
    sys.path.append(os.path.dirname(os.path.abspath(path)))  # so that it can import sibling modules
    namespace = _wrap_errors(path, runpy.run_path)(path)
    if not any(callable(namespace.get(name)) for name in FUNCTION_NAMES):
        raise InputError(
            f"--features {path} must define a function features(words, i) "
            "or edge_features(words, i, previous)"
        )
    return {
        name: _wrap_errors(path, namespace[name])
        for name in FUNCTION_NAMES
        if namespace.get(name) is not None
    }


def _wrap_errors(path: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `function` so that an exception or exit becomes InputError with its line in `path`."""

    @wraps(function)
    def call_user_function(*arguments: Any) -> Any:
        try:
            return function(*arguments)
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            line_numbers = [frame.lineno for frame in frames if frame.filename == path]
            location = f"{path}, line {line_numbers[-1]}" if line_numbers else path
            raise InputError(f"{location}: {type(error).__name__}: {error}") from None

    return call_user_function
