"""`tagtrellis models`: list the bundled models and their sources."""

from argparse import ArgumentParser, Namespace

from tagtrellis.bundled import read_catalogue
from tagtrellis_tui.commands import output
from tagtrellis_tui.commands.output import Table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a JSON list, with examples")


def run(args: Namespace) -> int:
    models = read_catalogue().values()
    if args.json:
        print(output.format_json_line([model._asdict() for model in models]), end="")
        return 0
    names_by_credit: dict[str, list[str]] = {}
    for model in models:
        names_by_credit.setdefault(model.credit, []).append(model.name)
    rows = [[model.name, model.kind, model.description] for model in models]
    sources = [[", ".join(names), credit] for credit, names in names_by_credit.items()]
    output.print_tables(
        Table("", ["name", "kind", "description"], rows, 3),
        Table("", ["name", "source"], sources, 2),
    )
    return 0
