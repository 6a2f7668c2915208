"""Windows behaviour, simulated according to Python's documentation."""

import errno
import io
import os
import sys

from tagtrellis.files import is_regular_file
from tagtrellis_fixtures.shell import format_command_line
from tagtrellis_tui import cli
from tagtrellis_tui.commands import output
from tests.tui.commands.cli_runner import write_file


def test_line_endings_are_not_translated(run, monkeypatch):
    write_file("a.conll", "the\t_\r\nbill\t_\n")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n"))
    run("tag a.conll -m janet")
    assert sys.stdout.buffer.getvalue() == b"the\tDT\r\nbill\tNN\n"


def test_einval_is_treated_as_a_closed_pipe(run, monkeypatch):
    def raise_einval(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(output, "open_output", raise_einval)
    monkeypatch.setattr(cli, "discard_output", lambda: None)
    run("tag -m janet")  # completes the imports before sys.platform is patched
    monkeypatch.setattr(sys, "platform", "win32")
    assert run("tag -m janet") == (141, "", "")


def test_pipe_is_not_regular_even_if_isfile_is_true(monkeypatch):
    monkeypatch.setattr(os.path, "isfile", lambda _: True)
    descriptors = os.pipe()
    assert is_regular_file(__file__) and not is_regular_file(descriptors[0])
    for descriptor in descriptors:
        os.close(descriptor)


def test_eof_key_and_shell_quoting_follow_windows(run, monkeypatch):
    run("tag -m janet")
    terminal_input = io.TextIOWrapper(io.BytesIO())
    terminal_input.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", terminal_input)
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(output, "print_message", (messages := []).append)
    cli.main(["tag", "-m", "janet"])
    assert "Ctrl+Z" in messages[0]
    assert format_command_line(["py", r"C:\My Work\a.py"]) == r'py "C:\My Work\a.py"'


def test_closed_standard_input_exits_with_status_2(run, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", None)
    assert cli.main(["tag", "-m", "janet"]) == 2
    assert "standard input: the stream is closed" in capsys.readouterr().err
