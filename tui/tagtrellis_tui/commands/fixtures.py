"""`tagtrellis fixtures`: list, show or export the golden cases."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from tagtrellis_fixtures import Case, load_cases
from tagtrellis_fixtures.bugs import CATALOGUE
from tagtrellis_fixtures.cases import FLAGS
from tagtrellis_fixtures.exporting import export_suite
from tagtrellis_fixtures.serialization import dumps
from tagtrellis_tui.commands import options
from tagtrellis_tui.text import escape_control_characters


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(action=_print_overview)
    subparsers = parser.add_subparsers(
        metavar="ACTION", help="default: list the operations and flags"
    )
    for name, run_action, summary in (
        ("list", _list_cases, "print the id and purpose of each case"),
        ("requests", _print_requests, "print the request lines that an adapter receives"),
        ("show", _show_cases, "print cases as JSON, with their expected results"),
        ("export", _export_cases, "write the cases and the example adapters to a directory"),
        ("bugs", _list_bugs, "list the bugs that the checker can identify"),
    ):
        subparsers.add_parser(name, help=summary, description=summary).set_defaults(
            action=run_action
        )
    add_filter_options(subparsers.choices["list"])
    add_filter_options(subparsers.choices["requests"])
    subparsers.choices["show"].add_argument(
        "ids", nargs="+", metavar="ID", help="* matches any text"
    )
    subparsers.choices["export"].add_argument("output_directory", metavar="DIR", type=Path)
    subparsers.choices["export"].add_argument(
        "--force", action="store_true", help="overwrite modified files"
    )


def add_filter_options(parser: ArgumentParser) -> None:
    filter_group = parser.add_argument_group(
        "filters", "Each option is repeatable, and accepts a comma-separated list."
    )
    for option, metavar, summary in (
        ("--operation", "NAME", "only these operations; `tagtrellis fixtures` lists them"),
        ("--flag", "FLAG", "only cases with all of these flags"),
        ("--without", "FLAG", "only cases with none of these flags"),
        ("--id", "ID", "only these cases; * matches any text"),
    ):
        filter_group.add_argument(
            option, metavar=metavar, action="extend", type=_parse_filter, default=[], help=summary
        )


def load_selected_cases(args: Namespace) -> list[Case]:
    return load_cases(*args.operation, flags=args.flag, without=args.without, ids=args.id)


def run(args: Namespace) -> int:
    args.action(args)
    return 0


def _parse_filter(text: str) -> list[str]:
    """Parse a list of names. An empty list would select every case, so `text` is kept instead."""
    return options.parse_list(text) or [text]


def _print_overview(args: Namespace) -> None:
    cases = load_cases()
    print(f"{'operation':<28} cases")
    for operation, count in Counter(case.operation for case in cases).items():
        print(f"{operation:<28} {count:>5}")
    print(f"\n{'flag':<28} cases")
    for flag, description in FLAGS.items():
        print(f"{flag:<28} {sum(case.has_flag(flag) for case in cases):>5}  {description}")


def _list_cases(args: Namespace) -> None:
    for case in load_selected_cases(args):
        print(f"{case.id}  {case.purpose}" + (f" [{', '.join(case.flags)}]" if case.flags else ""))


def _print_requests(args: Namespace) -> None:
    for case in load_selected_cases(args):
        print(case.request)


def _show_cases(args: Namespace) -> None:
    for case in load_cases(ids=args.ids):
        print(dumps(asdict(case)))


def _export_cases(args: Namespace) -> None:
    written_paths = export_suite(args.output_directory, args.force)
    directory = escape_control_characters(str(args.output_directory))
    print(f"wrote {len(written_paths)} files to {directory}", file=sys.stderr)


def _list_bugs(args: Namespace) -> None:
    for bug in CATALOGUE.values():
        print(f"{bug.name:<31} {bug.description} ({bug.equation})")
