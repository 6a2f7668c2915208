"""Tests of the command `tagtrellis check FILE.py:FUNCTION...`."""

import csv
import json
import shlex
import sys
import venv
from pathlib import Path

import pytest

from tests.fixtures.homework_files import write_submission
from tests.tui.commands.cli_runner import write_file

OFF_BY_ONE_EDIT = {"obs[t]": "obs[t - 1]"}


def test_exit_status_matches_the_verdict(run):
    write_submission("correct.py", "nested")
    write_submission("wrong.py", "nested", OFF_BY_ONE_EDIT)
    write_file("other.py", "def viterbi(text):\n    return text\n")
    assert run("check correct.py:viterbi").status == 0
    assert run("check correct.py:viterbi --strict").status == 1
    assert run("check wrong.py:viterbi").status == 1
    for target in "other.py:viterbi", "other.py:missing", "absent.py:viterbi":
        result = run("check", target)
        assert result.status == 2 and "UNDECIDED" in result.out


def test_json_has_an_object_for_each_function(run):
    write_submission("correct.py", "nested")
    write_submission("wrong.py", "nested", OFF_BY_ONE_EDIT)
    passing_report, failing_report = map(
        json.loads, run("check --json correct.py wrong.py:viterbi").out.splitlines()
    )
    assert (passing_report["ok"], passing_report["located"], passing_report["example"]) == (
        True,
        None,
        None,
    )
    assert (
        failing_report["ok"],
        failing_report["located"]["stage"],
        failing_report["located"]["line"],
    ) == (False, "step", 12)
    assert failing_report["example"]["walk"].startswith("tagtrellis walk")


def test_timeout_or_crash_affects_only_that_files_row(run):
    first_statement = "    V = [{}]\n"
    write_submission(
        "=a.py", "nested", {"# NLP": "name = input()\nprint(open('data').read())\n# NLP"}
    )
    write_submission(
        "b.py", "nested", {first_statement: f"{first_statement}    import time; time.sleep(60)\n"}
    )
    write_submission(
        "c.py", "nested", {first_statement: f"{first_statement}    import os; os._exit(3)\n"}
    )
    write_submission(
        "d.py", "nested", {first_statement: f"{first_statement}    while True: pass\n"}
    )
    write_file("e.py", "def viterbi(:\n")
    result = run("check *.py:viterbi --timeout 4 --csv marks.csv")
    assert result.status == 2 and "no sandbox" in result.err
    rows = list(csv.DictReader(Path("marks.csv").read_text("utf-8").splitlines()))
    assert [row["verdict"] for row in rows] == ["right", *["undecided"] * 4]
    assert rows[0]["function"] == "'=a.py:viterbi"
    assert "4 seconds" in rows[1]["detail"] and "status 3" in rows[2]["detail"]
    assert "had not finished" in rows[3]["detail"] and "line 1 is not valid" in rows[4]["detail"]
    assert rows[0]["detail"] == "It uses no stop scores."


def test_python_option_does_not_require_tagtrellis_to_be_installed(run, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create("bare")
    python_path = Path("bare", "Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    import_check = "    import importlib.util; assert not importlib.util.find_spec('tagtrellis')\n"
    write_submission("hw.py", "nested", {"    V = [{}]\n": f"{import_check}    V = [{{}}]\n"})
    assert run("check hw.py:viterbi --python", python_path).status == 0


def test_adapter_report_locates_the_failing_stage(run):
    run("fixtures export suite")
    template = Path("suite/adapters/template.py").read_text("utf-8")
    write_file("mine.py", template.replace("path[::-1]", "path"))
    result = run(
        "check --json --operation viterbi --without long,wide --", sys.executable, "mine.py"
    )
    assert json.loads(result.out)["located"] == {"stage": "backtrace", "line": None}


@pytest.mark.parametrize(
    ("name", "edits"), [("nested", OFF_BY_ONE_EDIT), ("marginals", {"b[i][s] / px": "b[i][s]"})]
)
def test_the_walk_command_of_an_example_runs(run, name, edits):
    write_submission("hw.py", name, edits)
    command = json.loads(run("check hw.py --json").out)["example"]["walk"]
    walk_result = run("", *shlex.split(command)[1:], "--plain")
    assert walk_result.status == 0 and "fish" in walk_result.out


def test_a_directory_has_a_row_for_each_student(run):
    for student, edits in ("ana", None), ("ben/src", OFF_BY_ONE_EDIT):
        Path("class", student).mkdir(parents=True)
        write_submission(f"class/{student}/hmm.py", "nested", edits)
        write_file(f"class/{student}/util.py", "def read_corpus(path):\n    return []\n")
    Path("class/cy").mkdir()
    reports = map(json.loads, run("check class --json").out.splitlines())
    assert [(Path(report["function"]).parts[1], report["verdict"]) for report in reports] == [
        ("ana", "right"),
        ("ben", "wrong"),
        ("cy", "undecided"),
    ]
