"""Behaviour that requires a subprocess: pipes, signals and imports."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.tui.commands.cli_runner import start_process, write_file


def test_tag_writes_each_line_before_reading_the_next():
    with start_process("tag -m janet") as process:
        for line, expected in (b"the bill\n", b"the/DT bill/NN\n"), (b"\n", b"\n"):
            process.stdin.write(line)
            process.stdin.flush()
            assert process.stdout.readline() == expected
        assert process.communicate()[0] == b""


@pytest.mark.parametrize(
    "lines", [b"the|bill||the|", b"3|1|1|", b">title|ACGT|", b"great B-x|soup I-x|"]
)
def test_format_change_in_a_stream_is_an_error(lines):
    first_line, *remaining_lines = lines.split(b"|")
    with start_process("tag") as process:
        process.stdin.write(first_line + b"\n")
        process.stdin.flush()
        assert process.stdout.readline()
        assert b"--format" in process.communicate(b"\n".join(remaining_lines))[1]
        assert process.returncode == 2


def test_fully_buffered_pipe_is_parsed_like_a_file():
    read_descriptor, write_descriptor = os.pipe()
    os.write(write_descriptor, b"the\r\nbill\r\n\r\nJanet\r\n")
    os.close(write_descriptor)
    with open(read_descriptor) as pipe, start_process("tag -m janet", stdin=pipe) as process:
        assert process.communicate()[0] == b"the\tDT\r\nbill\tNN\r\n\r\nJanet\tNNP\r\n"


def test_closed_pipe_exits_with_status_141_and_no_message():
    with start_process("sample -m ice-cream -n 1000000") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(("signal_name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_interrupted_training_preserves_the_existing_model(run, signal_name, status):
    run("train hmm tiny -o m.json")
    old_model = Path("m.json").read_text()
    # A child process would inherit SIG_IGN.
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with start_process("train crf tiny -o m.json --epochs 100000") as process:
        signal.signal(signal.SIGINT, previous_handler)
        assert process.stderr.readline().startswith(b"read ")
        assert process.stderr.readline().startswith(b"epoch 1/")
        process.send_signal(signal.Signals[signal_name])
        assert b"Traceback" not in process.stderr.read()
        assert process.wait() == status
    assert os.listdir() == ["m.json"] and Path("m.json").read_text() == old_model


def test_appending_to_the_input_is_rejected(run):
    write_file("text.txt", "the bill\n")
    with (
        open("text.txt", "ab") as file,
        start_process("tag text.txt -m janet", stdout=file) as process,
    ):
        assert b"is an input" in process.stderr.read()
    assert Path("text.txt").read_text() == "the bill\n"


def test_piped_output_is_utf_8_and_imports_no_terminal_library():
    script = (
        "import sys; from tagtrellis_tui.cli import main; main(['tag']);"
        "print([name for name in ('rich', 'textual') if name in sys.modules])"
    )
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    stdout = subprocess.check_output(
        [sys.executable, "-c", script], input="é".encode(), env=environment
    )
    assert stdout.decode().startswith("é/") and stdout.endswith(b"[]\n")
