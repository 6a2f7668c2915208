"""`tagtrellis check FILE.py:FUNCTION...`: a report for one function, or a table for several."""

import csv
import glob
import io
import os
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import fields
from pathlib import Path

from tagtrellis.errors import InputError
from tagtrellis_fixtures.functions.checking import check_file
from tagtrellis_fixtures.functions.discovery import find_submissions, find_targets
from tagtrellis_fixtures.functions.options import CHOICES, ConventionOverrides
from tagtrellis_fixtures.functions.report import FunctionReport
from tagtrellis_tui.commands import options, output
from tagtrellis_tui.commands.output_path import CHECK_REPORT_COLUMNS, FileKind, validate_output
from tagtrellis_tui.text import escape_control_characters

TARGET_PATTERN = re.compile(r"(?P<file>.*\.(?:py|ipynb))(?::(?P<name>[\w.]+))?", re.S)
CALL_HELP = (
    "an example call, evaluated in the file; it may use literal tables, or the names words, "
    "labels, start, transition, emission and stop"
)
SANDBOX_WARNING = "The code in the files runs with your permissions, and with no sandbox."


def add_arguments(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument_group("for FILE.py:FUNCTION", SANDBOX_WARNING).add_argument
    add_argument("--call", metavar="EXPRESSION", help=CALL_HELP)
    add_argument(
        "--python", metavar="EXE", help="the Python interpreter (default: the current one)"
    )
    add_argument("--strict", action="store_true", help="count a failed edge case as a failure")
    options.add_seed(parser)
    add_argument("--csv", metavar="FILE", help="write a CSV report with one row per function")
    add_argument = parser.add_argument_group(
        "overriding the inferred calling convention"
    ).add_argument
    add_argument(
        "--arguments",
        type=options.parse_list,
        metavar="ROLES",
        help="the role of each argument, such as words,start,transition,emission",
    )
    add_argument(
        "--logs", action="store_const", const=True, help="the tables contain log probabilities"
    )
    add_argument(
        "--probabilities",
        dest="logs",
        action="store_const",
        const=False,
        help="the tables contain probabilities",
    )
    add_argument("--tables", choices=CHOICES["tables"], help="the data structure of the tables")
    add_argument(
        "--emissions",
        choices=CHOICES["emissions"],
        metavar="AXES",
        help="the axes of the emission table: %(choices)s",
    )
    add_argument(
        "--transitions",
        choices=CHOICES["transitions"],
        help="the axes of the transition table (default: as in the example call, or from-to)",
    )
    add_argument("--words", choices=CHOICES["words"], help="the representation of the sentence")
    add_argument(
        "--returns",
        type=options.parse_list,
        metavar="PARTS",
        help="the parts of the return value, such as score,path,_",
    )


def is_target(text: str) -> bool:
    """Whether `text` is a Python file, a notebook, FILE:FUNCTION or a directory."""
    return bool(TARGET_PATTERN.fullmatch(text)) or os.path.isdir(text)


def run(targets: Sequence[str], args: Namespace) -> int:
    functions = [function for target in targets for function in _find_functions(target, args.call)]
    if not functions:
        raise InputError(f"expected a .py or .ipynb file in {targets[0]}, found none")
    validate_output(args.csv, [file for file, _ in functions], FileKind.CHECK_REPORT)
    overrides = {field.name: getattr(args, field.name) for field in fields(ConventionOverrides)}
    overrides["operation"] = (args.operation or [None])[-1]
    overrides |= {name: getattr(args, name) for name in ("python", "timeout", "strict", "seed")}
    if len(functions) > 1:
        output.print_message(f"Checking {len(functions):,} functions. {SANDBOX_WARNING}")
    context = copy_context()  # so that the worker threads use the same parameter_formatter
    reports, pool = [], ThreadPoolExecutor(min(os.cpu_count() or 1, 4))
    try:
        with output.show_progress("checking", len(functions)) as update_progress:
            for report in pool.map(
                lambda function: context.copy().run(check_file, *function, **overrides), functions
            ):
                reports.append(report)
                update_progress(len(reports))
    finally:
        pool.shutdown(cancel_futures=True)
    _print_reports(reports, args)
    verdicts = {report.verdict for report in reports}
    if "wrong" in verdicts:
        return 1
    return 2 if "undecided" in verdicts else 0


def _print_reports(reports: Sequence[FunctionReport], args: Namespace) -> None:
    rows = [
        [
            report.name,
            report.verdict,
            report.stage or "",
            str(report.line or ""),
            report.bug.name if report.bug else "",
            report.summary,
        ]
        for report in reports
    ]
    if args.csv is not None:
        csv_buffer = io.StringIO()
        csv.writer(csv_buffer).writerows(
            [CHECK_REPORT_COLUMNS, *([_escape_formula(cell) for cell in row] for row in rows)]
        )
        with output.open_output(args.csv) as write_text:
            write_text(csv_buffer.getvalue())
    if args.json:
        print("".join(output.format_json_line(report.to_json()) for report in reports), end="")
    elif len(reports) == 1:
        print("\n".join(map(escape_control_characters, reports[0].iter_lines())))
    else:
        output.print_tables(output.Table("", CHECK_REPORT_COLUMNS, rows, len(CHECK_REPORT_COLUMNS)))


def _find_functions(target: str, call_expression: str | None) -> list[tuple[str, str | None]]:
    """Return the (file, function name) pairs of `target`. The name is None to check
    `call_expression` or the whole script.

    Glob patterns are expanded here, because a shell does not expand `*.py:viterbi`.
    """
    if os.path.isdir(target):
        functions = list(find_submissions(Path(target)))
    elif match := TARGET_PATTERN.fullmatch(target):
        pattern = match["file"]
        files = [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern, recursive=True))
        if match["name"]:
            return [(file, match["name"]) for file in files or [pattern]]
        functions = [(file, name) for file in files or [pattern] for name in find_targets(file)]
    else:
        raise InputError(
            f"expected FILE.py:FUNCTION, got {target!r}; put an adapter's command after --"
        )
    return (
        list(dict.fromkeys((file, None) for file, _ in functions)) if call_expression else functions
    )


def _escape_formula(cell: str) -> str:
    """Escape `cell` so that a spreadsheet does not evaluate it as a formula."""
    text = escape_control_characters(cell)
    return f"'{text}" if cell.startswith(("=", "+", "-", "@")) else text
