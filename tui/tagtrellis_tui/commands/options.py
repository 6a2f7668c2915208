"""Options that several commands share, and the parsers of their values."""

import os
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Collection

from tagtrellis import bundled
from tagtrellis.corpus import tokenizer
from tagtrellis.corpus.lines import STANDARD_INPUT
from tagtrellis.files import FilePath

DEFAULT_MODEL = "en-pos-hmm"
MODEL_HELP = "a model file, or a name that `tagtrellis models` lists"


def _build_number_parser[Number: (int, float)](
    number_type: Callable[[str], Number], is_valid: Callable[[Number], bool], description: str
) -> Callable[[str], Number]:
    """Return an argparse `type` that accepts the numbers for which `is_valid` is true."""

    def parse_number(text: str) -> Number:
        try:
            if is_valid(value := number_type(text)):
                return value
        except ValueError:
            pass
        raise ArgumentTypeError(f"must be {description}, got {text!r}")

    return parse_number


parse_count = _build_number_parser(int, lambda n: 1 <= n <= 10**9, "an integer in [1, 1e9]")
parse_count_or_zero = _build_number_parser(int, lambda n: 0 <= n <= 10**9, "an integer in [0, 1e9]")
parse_positive = _build_number_parser(float, lambda x: 0 < x <= 1e9, "a number in (0, 1e9]")
parse_non_negative = _build_number_parser(float, lambda x: 0 <= x <= 1e9, "a number in [0, 1e9]")


def parse_list(text: str, literal_items: Collection[str] = ()) -> list[str]:
    """Split `text` at whitespace and commas, but do not split any of `literal_items`.

    A comma is also a Penn Treebank tag, so with "," in `literal_items`, "NN , VB" has three items.
    """
    if text in literal_items:
        return [text]
    items = []
    for chunk in text.split():
        if chunk in literal_items:
            items.append(chunk)
        else:
            items.extend(item for item in chunk.split(",") if item)
    return items


def resolve_corpus_path(name: str) -> FilePath:
    """Return `name`, or the bundled corpus if `name` is "tiny" and no such file exists."""
    return bundled.TINY_CORPUS if name == "tiny" and not os.path.isfile(name) else name


def add_token_options(parser: ArgumentParser) -> None:
    """Add the options that set `args.split`, the tokenizer for plain text, to `parser`."""
    group = parser.add_mutually_exclusive_group()
    for flag, split_text, help_text in (
        ("--tokenized", tokenizer.split_at_spaces, "split plain text only at spaces and tabs"),
        ("--characters", tokenizer.characters, "make each character of plain text a token"),
    ):
        group.add_argument(
            flag, dest="split", action="store_const", const=split_text, help=help_text
        )
    parser.set_defaults(split=tokenizer.tokenize)


def add_input(parser: ArgumentParser, help_text: str) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        nargs="?",
        default=STANDARD_INPUT,
        type=resolve_corpus_path,
        help=f"{help_text} (default: standard input)",
    )


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--output",
        "-o",
        metavar="FILE",
        type=lambda name: None if name == "-" else name,
        help="the output file (default: standard output)",
    )


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model", "-m", default=DEFAULT_MODEL, help=f"{MODEL_HELP} (default: %(default)s)"
    )


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="the random seed (default: 0)"
    )
