"""Tests of the commands `tagtrellis check` and `tagtrellis fixtures`."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from time import sleep

import pytest

from tagtrellis_fixtures import load_cases
from tagtrellis_fixtures.bugs import CATALOGUE
from tagtrellis_fixtures.exporting import ADAPTER_DIRECTORY
from tagtrellis_fixtures.operations import OPERATIONS
from tagtrellis_fixtures.serialization import dumps
from tagtrellis_tui.cli import main
from tests.fixtures.test_running import is_running

TEMPLATE_COMMAND = ["--", sys.executable, str(ADAPTER_DIRECTORY / "template.py")]
SMALL_CASE_FILTERS = ["--operation", "viterbi", "--without", "long,wide"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (main(arguments), *capsys.readouterr())


@pytest.fixture
def transposed_adapter(tmp_path):
    source = (ADAPTER_DIRECTORY / "template.py").read_text("utf-8")
    source = source.replace("transition[p][y]", "transition[y][p]")
    (tmp_path / "my decoder.py").write_text(source.replace("[back[y]][y]", "[y][back[y]]"))
    return ["--", sys.executable, "my decoder.py"]


def test_correct_adapter_exits_with_status_0(run):
    status, out, _ = run("check", "--json", *SMALL_CASE_FILTERS, *TEMPLATE_COMMAND)
    report = json.loads(out)
    assert (status, report["failed"], report["unsupported"], report["likely_bugs"]) == (0, 0, 0, [])
    assert report["passed"] == len(load_cases("viterbi", without=["long", "wide"]))


@pytest.mark.skipif(os.name != "posix", reason="splits the command as a POSIX shell would")
def test_a_failure_names_the_bug_and_a_command_that_reruns_it(run, transposed_adapter):
    status, out, _ = run("check", *SMALL_CASE_FILTERS, *transposed_adapter)
    assert status == 1
    assert "Your results match a decoder whose transitions are transposed" in out
    assert "(viterbi-step)" in out
    (rerun_arguments,) = (
        shlex.split(line)[2:] for line in out.splitlines() if line.startswith("  rerun")
    )
    assert run(*rerun_arguments)[1].endswith("NOT OK: 1 failed (no case passed)\n")


def test_known_failure_is_accepted_and_an_unexpected_pass_fails(run, transposed_adapter):
    Path("known.txt").write_bytes(b"\xef\xbb\xbf# ours\r\n\r\n viterbi/two-words # later\r\n")
    options = [
        "check",
        "--id",
        "viterbi/two-words,viterbi/one-word",
        "--known-failures",
        "known.txt",
    ]
    status, out, _ = run(*options, *transposed_adapter)
    assert (status, out.splitlines()[-1]) == (0, "OK: 1 passed, 1 known to fail")
    status, out, _ = run(*options, *TEMPLATE_COMMAND)
    assert (status, "viterbi/two-words now passes" in out) == (1, True)


def test_replies_file_is_checked_and_a_missing_reply_fails(run):
    lines = [dumps({"id": case.id, "result": case.expected}) for case in load_cases("spans")]
    Path("replies.jsonl").write_text("\ufeff" + "\r\n".join(lines), "utf-8")
    assert run("check", "--replies", "replies.jsonl", "--operation", "spans")[0] == 0
    assert run("check", "--replies", "replies.jsonl", "--id", "spans/bioes")[0] == 0
    assert run("check", "--replies", "replies.jsonl")[0] == 1


def test_control_characters_from_an_adapter_are_escaped(run):
    Path("replies").write_text('\x1b[2J\n{"id": "spans/bioes", "error": "\\u001b[31m\\nOK\\ud800"}')
    out = run("check", "--replies", "replies", "--id", "spans/bioes")[1]
    assert "\x1b" not in out
    assert r"\x1b[31m\nOK\ud800" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "expected FILE.py:FUNCTION, `-- COMMAND...` or `--replies FILE`"),
        (["--replies", "file", *TEMPLATE_COMMAND], "--replies file cannot be combined with"),
        (["--", "./absent"], "cannot run ./absent"),
        (["--replies", "absent"], "absent: No such file"),
        (["--operation", "vitrebi", *TEMPLATE_COMMAND], "did you mean 'viterbi'"),
        (["--timeout", "nan", *TEMPLATE_COMMAND], "above 0"),
    ],
)
def test_usage_error_prints_one_line(run, arguments, message):
    status, out, stderr = run("check", *arguments)
    assert (status, out, stderr.count("\n")) == (2, "", 1)
    assert message in stderr


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_sigterm_to_the_checker_terminates_the_adapter(tmp_path):
    pid_link = tmp_path / "pid"
    script = f"import os, time; os.symlink(str(os.getpid()), {str(pid_link)!r}); time.sleep(60)"
    command = [sys.executable, "-m", "tagtrellis_tui", "check", "--", sys.executable, "-c", script]
    with subprocess.Popen(command) as checker:
        while not pid_link.is_symlink() and checker.poll() is None:
            sleep(0.01)
        sleep(0.1)
        checker.send_signal(signal.SIGTERM)
    assert not is_running(pid_link.readlink())


def test_export_writes_cases_and_adapters_and_keeps_a_users_edits(run):
    assert run("fixtures", "export", "a/b")[0] == run("fixtures", "export", "a/b")[0] == 0
    assert {file.stem for file in Path("a/b").glob("*.json")} == set(OPERATIONS)
    assert Path("a/b/requests.jsonl").read_text("utf-8") == run("fixtures", "requests")[1]
    template_path = Path("a/b/adapters/template.js")
    template_path.write_text("mine")
    assert (run("fixtures", "export", "a/b")[0], template_path.read_text("utf-8")) == (2, "mine")
    assert run("fixtures", "export", "a/b", "--force")[0] == 0
    assert template_path.read_text("utf-8") == (ADAPTER_DIRECTORY / "template.js").read_text()


def test_fixtures_lists_flags_cases_and_bugs(run):
    assert "hard-zeros" in run("fixtures")[1]
    assert (
        len(run("fixtures", "list", "--operation", "viterbi", "--flag", "near-tie")[1].splitlines())
        == 2
    )
    assert len(run("fixtures", "bugs")[1].splitlines()) == len(CATALOGUE)
    case_data = json.loads(run("fixtures", "show", "viterbi/no-path-start")[1])
    assert case_data["expected"] == {"path": None, "score": "-Infinity"}
