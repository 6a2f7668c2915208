"""The `tagtrellis` entry point: dispatch a command, and map exceptions to exit statuses."""

import argparse
import errno
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
lazy import shlex

from tagtrellis import __version__
from tagtrellis.errors import InputError, parameter_formatter
from tagtrellis_tui.commands.parser import CommandParser
from tagtrellis_tui.process import (
    Terminated,
    configure_streams,
    discard_output,
    handle_termination_signals,
)
from tagtrellis_tui.text import escape_control_characters

COMMAND_SUMMARIES = {
    "walk": "step through an algorithm on the trellis of a sentence (the default)",
    "tag": "predict the labels of plain text or of a corpus file",
    "train": "train a model on a corpus",
    "eval": "evaluate a model, or a file of predictions, against gold labels",
    "models": "list the bundled models",
    "inspect": "print a model's highest-scoring features and transitions",
    "classify": "predict one label for each line of text",
    "cluster": "group the words of a text into classes",
    "sample": "sample labelled sentences from an HMM",
    "exercise": "generate an exercise and its solution",
    "check": "test your decoder against the reference, and locate its bugs",
    "fixtures": "list, show or export the golden cases",
}

INVALID_INPUT_STATUS = 2
SIGNAL_STATUS_BASE = 128  # a shell reports this plus the number of the signal
INTERRUPTED_STATUS = 130  # SIGINT
CLOSED_PIPE_STATUS = 141  # SIGPIPE

# The library parameters whose command-line option has a different name.
OPTIONS_BY_PARAMETER = {
    "features": "--features FILE.py",
    "edge_features": "--features FILE.py",
    "start": "--states",
    "split": "--characters",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line `argv`, by default `sys.argv[1:]`, and return its exit status."""
    gc.set_threshold(50_000)  # models have many small objects and few reference cycles
    configure_streams()
    try:
        with handle_termination_signals(), parameter_formatter.set(format_option):
            status = _run_command(list(sys.argv[1:] if argv is None else argv) or ["walk"])
            sys.stdout.flush()
    except Terminated as termination:
        return SIGNAL_STATUS_BASE + termination.signal_number
    except KeyboardInterrupt:
        return INTERRUPTED_STATUS
    except InputError as error:
        return _report_error(str(error))
    except MemoryError:
        return _report_error("out of memory")
    except OSError as error:
        if _is_closed_pipe(error):
            discard_output()
            return CLOSED_PIPE_STATUS
        if error.errno == errno.EBADF and error.filename is None:
            return _report_error(f"a standard stream is closed ({error.strerror})")
        cause = error.strerror or str(error)
        return _report_error(cause if error.filename is None else f"{error.filename}: {cause}")
    return status


def format_option(parameter: str, value: object) -> str:
    """Format a library `parameter` and its `value` as the equivalent command-line option."""
    if parameter == "logs":
        return "--logs" if value else "--probabilities"
    option = OPTIONS_BY_PARAMETER.get(parameter, "--" + parameter.replace("_", "-"))
    return option if value is None else f"{option} {shlex.quote(str(value))}"


def _run_command(arguments: list[str]) -> int:
    try:
        command_name = _build_main_parser().parse_args(arguments[:1]).command
        # Importing only the selected command reduces the start-up time.
        command_module = import_module(f"tagtrellis_tui.commands.{command_name}")
        parser = CommandParser(
            prog=f"tagtrellis {command_name}", description=COMMAND_SUMMARIES[command_name]
        )
        command_module.add_arguments(parser)
        args = parser.parse_args(arguments[1:])
    except SystemExit:  # argparse has printed the help or the version
        return 0
    return int(command_module.run(args))


def _build_main_parser() -> argparse.ArgumentParser:
    command_listing = "\n".join(
        f"  {name:<10}{summary}" for name, summary in COMMAND_SUMMARIES.items()
    )
    parser = CommandParser(
        prog="tagtrellis",
        usage="%(prog)s [--help] [--version] [COMMAND ...]",
        description="A reference implementation of sequence labelling.\n\n"
        f"commands:\n{command_listing}",
        epilog="`tagtrellis COMMAND --help` lists a command's options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"tagtrellis {__version__}")
    parser.add_argument(
        "command", metavar="COMMAND", choices=COMMAND_SUMMARIES, help=argparse.SUPPRESS
    )
    return parser


def _is_closed_pipe(error: OSError) -> bool:
    """Whether `error` is from a write to a closed pipe, which Windows reports as EINVAL."""
    is_einval = error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (is_einval and sys.platform == "win32")


def _report_error(message: str) -> int:
    """Print `message` to standard error, and return the exit status for invalid input."""
    try:
        sys.stdout.flush()
    except OSError:
        discard_output()
    print(f"tagtrellis: {escape_control_characters(message)}", file=sys.stderr)
    return INVALID_INPUT_STATUS
