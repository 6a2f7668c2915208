import sys

import pytest

import tagtrellis
from tagtrellis_tui.cli import COMMAND_SUMMARIES
from tagtrellis_tui.commands.options import parse_list
from tagtrellis_tui.commands.train_options import MODEL_KINDS
from tagtrellis_tui.text import escape_control_characters
from tests.tui.commands.cli_runner import write_file

MODEL_COMMANDS = ["tag", "train", "eval", "models", "inspect", "classify", "cluster", "sample"]


def test_help_lists_commands_and_version_prints_the_version(run):
    listing = run("--help").out
    assert all(f"  {name} " in listing for name in COMMAND_SUMMARIES)
    assert run("--version") == (0, f"tagtrellis {tagtrellis.__version__}\n", "")


@pytest.mark.parametrize("command", MODEL_COMMANDS + [f"train {kind}" for kind in MODEL_KINDS])
def test_each_command_has_help(run, command):
    status, out, _ = run(f"{command} --help")
    assert status == 0 and out.startswith(f"usage: tagtrellis {command} ")


def test_train_help_lists_the_options_of_every_kind(run):
    help_text = " ".join(run("train --help").out.split())
    assert all(f"{kind} {flags}" in help_text for kind, (_, flags) in MODEL_KINDS.items())
    assert "tagtrellis train KIND --help" in help_text


@pytest.mark.parametrize(
    ("text", "literal_items", "expected"),
    [
        ("a,b c, d", [], ["a", "b", "c", "d"]),
        ("a , b", [], ["a", "b"]),
        ("NN , VB,DT", [","], ["NN", ",", "VB", "DT"]),
        ("a,b c", ["a,b"], ["a,b", "c"]),
        ("a b", ["a b"], ["a b"]),
    ],
)
def test_parse_list_splits_everything_except_literal_items(text, literal_items, expected):
    assert parse_list(text, literal_items) == expected


def test_empty_case_filter_is_an_error(run):
    assert run("fixtures list --operation", "").status == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tagg", "invalid choice: 'tagg'"),
        ("tag --k-best 0", "--k-best: must be an integer in [1, 1e9], got '0'"),
        ("train crf tiny -o m.json --rate nan", "--rate: must be a number in (0, 1e9], got 'nan'"),
        ("tag absent.txt -m janet", "absent.txt: No such file"),
        ("tag -m absent", "absent: no such file"),
        ("eval tiny", "--model"),
    ],
)
def test_usage_error_prints_one_line_and_exits_with_status_2(run, line, message):
    result = run(line)
    assert result.has_error(message) and result.err.count("\n") == 1 and result.out == ""


def test_only_control_characters_are_escaped():
    assert escape_control_characters("a\x1b[2J\u202e\ud800\n\x9b") == r"a\x1b[2J\u202e\ud800\n\x9b"
    assert escape_control_characters("é 你 👩\u200d🔬 [/]") == "é 你 👩\u200d🔬 [/]"


@pytest.mark.parametrize(
    "line",
    [
        "tag odd.txt -m m.json --tokenized",
        "tag odd.txt -m m.json --tokenized --marginals --k-best 2",
        "tag odd.conll -m m.json",
        "inspect m.json",
        "cluster odd.conll --classes 2",
        "sample -m m.json",
    ],
)
def test_terminal_output_escapes_markup_and_control_characters(run, monkeypatch, line):
    write_file("odd.conll", "[/]\t[bold]\n\x1b[2J\t\u202eX\n")
    write_file("odd.txt", "[/] \x1b[2J\n")
    run("train hmm odd.conll -o m.json --unknown none --k 0")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    status, out, _ = run(line)
    assert status == 0 and "[/]" in out and r"\x1b[2J" in out
    assert "\x1b[2J" not in out and "\u202e" not in out
