"""An output replaces only a file of the same kind, and termination leaves no partial file."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.tui.commands.cli_runner import (
    SAMPLE_DIRECTORY,
    resolve_sample,
    start_process,
    write_file,
)

FILE_CONTENTS = {
    "ann.py": "def viterbi(words):\n    return None\n",
    "corpus.txt": "Owls/N hunt/V\n",
    "corpus.json": '{"tokens": ["Owls"], "tags": ["N"]}\n',
    "notes.txt": "Owls hunt at night.\nMice hide.\n",
    "grades.csv": "name,grade\nAnn,A\n",
    "typed.json": resolve_sample("matrices.json", None),
    "config.json": '{"rate": 0.1}',
    "films.tsv": resolve_sample("films.tsv", None),
    "image.png": "PNG\0\0",
}
REPLACEABLE_FILES_BY_COMMAND = {
    "train hmm tiny -o": {"typed.json"},
    "cluster tiny --classes 2 -o": {"typed.json"},
    "tag input.txt -m janet -o": {"corpus.txt", "corpus.json"},
    "sample -m ice-cream -o": {"corpus.txt", "corpus.json"},
    "classify input.txt -m films.json -o": set(),
    "check bob.py --csv": set(),
}


@pytest.fixture
def input_files(run):
    write_file("input.txt", "the bill\n")
    write_file("bob.py", "def viterbi(:\n")
    run("train classifier -o films.json", SAMPLE_DIRECTORY / "films.tsv")


@pytest.mark.parametrize("command", REPLACEABLE_FILES_BY_COMMAND)
def test_a_file_of_another_kind_is_not_replaced(run, input_files, command):
    for name, text in FILE_CONTENTS.items():
        write_file(name, text)
        is_rejected = run(command, name).has_error("would be replaced by")
        is_unchanged = Path(name).read_bytes() == text.encode()
        assert is_rejected == is_unchanged == (name not in REPLACEABLE_FILES_BY_COMMAND[command]), (
            name
        )


@pytest.mark.parametrize(
    "command",
    [
        *REPLACEABLE_FILES_BY_COMMAND,
        "tag input.txt -m janet --json -o",
        "tag input.txt -m janet --marginals -o",
        "tag input.txt -m janet --k-best 2 -o",
        "classify input.txt -m films.json --json -o",
    ],
)
@pytest.mark.parametrize("name", ["out", "out.gz"])
def test_command_overwrites_an_empty_file_and_its_previous_output(run, input_files, command, name):
    write_file(name, "")
    for _ in range(2):
        assert "would be replaced" not in run(command, name).err
        assert Path(name).stat().st_size


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_terminated_command_leaves_no_partial_file(run, name):
    signal_number = signal.Signals[name]
    previous_handler = signal.signal(signal_number, signal.SIG_DFL)  # a child inherits SIG_IGN
    with start_process("tag -m janet -o out.txt") as process:
        signal.signal(signal_number, previous_handler)
        while process.poll() is None and not any(get_file_size(name) for name in os.listdir()):
            process.stdin.write(b"the bill\n" * 100)
            process.stdin.flush()
        process.send_signal(signal_number)
        assert (process.wait(), process.stderr.read()) == (128 + signal_number, b"")
    assert os.listdir() == []


def get_file_size(path):
    try:
        return os.path.getsize(path)
    except FileNotFoundError:  # the trial write
        return 0


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("line", "status", "stdout"),
    [
        ("tag -m janet >&-", 2, ""),
        ("models >&-", 2, ""),
        ("train hmm tiny -o m.json >&-", 0, ""),
        ("tag -m janet 2>&-", 0, "the/DT\n"),
    ],
)
def test_closed_standard_stream_causes_no_traceback(run, line, status, stdout):
    command = ["sh", "-c", f'"$0" -m tagtrellis_tui {line}', sys.executable]
    result = subprocess.run(command, input="the\n", capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (status, stdout)
    assert "Traceback" not in result.stderr and ("is closed" in result.stderr) == bool(status)


@pytest.mark.parametrize("name", ["thesis.tex", "notes.md", "logo.svg", "index.html"])
@pytest.mark.parametrize("command", ["walk -m hot-cold --export", "exercise viterbi --export"])
def test_an_export_replaces_only_an_export(run, command, name):
    assert run(command, name).status == run(command, name).status == 0
    write_file(name, "My own work.\n")
    assert run(command, name).has_error("would be replaced by an export")
