"""Helpers that run the command line in the test process or in a subprocess."""

import io
import json
import sys
from pathlib import Path
from subprocess import PIPE, Popen
from typing import NamedTuple

import pytest

from tagtrellis_tui.cli import main

SAMPLE_DIRECTORY = Path(__file__).parents[2] / "reference" / "corpus" / "samples"


class CommandResult(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        assert self.status == 0, self.err
        return [json.loads(line, parse_constant=pytest.fail) for line in self.out.splitlines()]

    def has_error(self, message):
        """Whether the command exited with status 2, and its error line contains `message`."""
        last_line = "".join(self.err.splitlines()[-1:])
        return self.status == 2 and last_line.startswith("tagtrellis: ") and message in last_line


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Return a function that runs a command line in `tmp_path` and returns a CommandResult."""
    monkeypatch.chdir(tmp_path)

    def run_command(command_line, *extra_arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        status = main([*command_line.split(), *map(str, extra_arguments)])
        return CommandResult(status, *capsys.readouterr())

    return run_command


def write_file(name, text):
    Path(name).write_bytes(text.encode())


def resolve_sample(name, text):
    """Return `text`, or the content of the sample file `name` if `text` is None."""
    return (SAMPLE_DIRECTORY / name).read_bytes().decode() if text is None else text


def start_process(command_line, **streams):
    streams = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE} | streams
    return Popen([sys.executable, "-m", "tagtrellis_tui", *command_line.split()], **streams)
