"""`tagtrellis check`: check a user's Python function, or an adapter on the golden cases."""

from argparse import REMAINDER, ArgumentParser, Namespace
from pathlib import Path

from tagtrellis.errors import InputError
from tagtrellis_fixtures import Report, check_command, check_replies
from tagtrellis_fixtures.checker.checking import TIMEOUT
from tagtrellis_fixtures.judging import PROFILES
from tagtrellis_fixtures.serialization import dumps
from tagtrellis_tui.commands import check_functions
from tagtrellis_tui.commands.fixtures import add_filter_options, load_selected_cases
from tagtrellis_tui.commands.parser import CommandParser
from tagtrellis_tui.text import escape_control_characters


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTIONS] (FILE.py:FUNCTION... | -- COMMAND... | --replies FILE)"
    parser.epilog = "`tagtrellis fixtures export DIR` writes template adapters."
    parser.add_argument(
        "command", nargs=REMAINDER, help="Python functions, or -- and the command of an adapter"
    )
    _add_options(parser)


def _add_options(parser: ArgumentParser) -> None:
    check_functions.add_arguments(parser)
    parser.add_argument("--replies", metavar="FILE", help="check an adapter's saved replies")
    add_filter_options(parser)
    parser.add_argument(
        "--profile", choices=PROFILES, default="float64", help="the tolerances (default: float64)"
    )
    parser.add_argument(
        "--known-failures",
        metavar="FILE",
        help="a file of expected failures, with one case id per line",
    )
    parser.add_argument(
        "--timeout", type=float, default=TIMEOUT, metavar="SECONDS",
        help=f"the timeout for a function or an adapter's next reply (default: {TIMEOUT:g})",
    )  # fmt: skip
    parser.add_argument("--json", action="store_true", help="print a JSON object for each report")


def run(args: Namespace) -> int:
    if args.command and check_functions.is_target(args.command[0]):
        parser = CommandParser(prog="tagtrellis check")  # for the options that follow the functions
        parser.add_argument("functions", nargs="+")
        _add_options(parser)
        try:
            args = parser.parse_intermixed_args(args.command, args)
        except SystemExit:  # argparse has printed the help
            return 0
        return check_functions.run(args.functions, args)
    report = _check_adapter(args)
    print(
        dumps(report.to_json())
        if args.json
        else "\n".join(map(escape_control_characters, report.iter_lines()))
    )
    return 0 if report.ok else 1


def _check_adapter(args: Namespace) -> Report:
    command = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not command and args.replies is None:
        raise InputError("expected FILE.py:FUNCTION, `-- COMMAND...` or `--replies FILE`, got none")
    if command and args.replies is not None:
        raise InputError(
            f"--replies {args.replies} cannot be combined with the command {command[0]}"
        )
    cases, known_failures = load_selected_cases(args), _read_known_failures(args.known_failures)
    if not command:
        return check_replies(
            args.replies, cases, profile=args.profile, known_failures=known_failures
        )
    return check_command(
        command, cases, profile=args.profile, known_failures=known_failures, timeout=args.timeout
    )


def _read_known_failures(path: str | None) -> list[str]:
    """Return the case ids in the file at `path`, without comments and blank lines."""
    if path is None:
        return []
    try:
        lines = Path(path).read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise InputError(
            f"--known-failures must be a UTF-8 file, got {path} ({error.reason})"
        ) from None
    return [case_id for line in lines if (case_id := line.partition("#")[0].strip())]
