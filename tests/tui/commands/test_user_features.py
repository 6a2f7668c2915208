"""`--features FILE.py`, and `walk` output for constraints, tag sets and impossible sentences."""

import json
from pathlib import Path

import pytest

from tests.tui.commands.cli_runner import write_file

FEATURES_SOURCE = """
def features(words, i):
    return {"my word " + words[i].lower(): 1}

def edge_features(words, i, previous):
    return {f"my edge {previous}": 1}
"""
SPAN_CORPUS = "Ann/B-PER Lee/I-PER ran/O\nBob/B-PER ran/O\n"


def normalize_output(result):
    assert result.status == 0, result.err
    return " ".join(result.out.split())


def test_every_model_command_accepts_user_features(run):
    write_file("user.py", FEATURES_SOURCE)
    assert run("train crf tiny --features user.py -o m.json").status == 0
    assert run("train crf tiny --features user.py --init m.json -o m.json").status == 0
    assert "the/DET owl/NOUN" in run("tag -m m.json --features user.py", stdin="the owl").out
    assert "accuracy" in run("eval tiny -m m.json --features user.py").out
    assert "my word the" in run("inspect m.json --features user.py").out
    assert "my word owl" in run("walk owl -m m.json --features user.py").out
    assert "my edge None" in run("walk --view perceptron --features user.py").out
    assert run("tag -m m.json", stdin="owl").has_error("--features FILE.py")
    assert run("tag --features user.py", stdin="owl").has_error("takes no feature function")
    assert run("walk -m janet --features user.py").has_error("trained with those features")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def features(words, i):\n    return {words[i + 9]: 1}", "user.py, line 2: IndexError"),
        ("import nothing_at_all", "user.py, line 1: ModuleNotFoundError"),
        ("def features(:", "SyntaxError"),
        ("import sys\nsys.exit()", "user.py, line 2: SystemExit"),
        ("def features(words, i):\n    raise SystemExit(0)", "user.py, line 2: SystemExit"),
        ("x = 1", "must define a function features"),
    ],
)
def test_error_in_the_features_file_is_reported_in_one_line(run, code, message):
    write_file("user.py", code)
    assert run("train crf tiny --features user.py -o m.json").has_error(message)


def test_walk_reports_a_forbidden_transition_as_a_constraint(run):
    write_file("names.txt", SPAN_CORPUS)
    run("train hmm names.txt --unknown unk --rare 0 --k 1 --no-stop -o m.json")
    output = normalize_output(run("walk Lee ran -m m.json"))
    assert "p(I-PER | start) = 0.2, but IOB2 forbids it" in output  # (0 + 1) / (2 + 3)
    assert "start 1 forbidden 0.3333 by IOB2" in output


def test_manual_course_example_yields_add_one_marginals_on_spans(run):
    manual = (Path(__file__).parents[3] / "docs/command-line.md").read_text("utf-8")
    [command] = [line for line in manual.splitlines() if line.endswith("course.json")]
    write_file("names.txt", SPAN_CORPUS)
    run(command.removeprefix("$ tagtrellis").replace("tiny", "names.txt"))
    [record] = run("tag -m course.json --marginals --json", stdin="Lee").records
    joint_probabilities = {
        "B-PER": 3 / 5 * 3 / 4,
        "I-PER": 1 / 5 * 2 / 3,
        "O": 1 / 5 * 1 / 4,
    }  # <UNK> or ran
    assert record["marginals"][0] == pytest.approx(
        {label: p / sum(joint_probabilities.values()) for label, p in joint_probabilities.items()},
        abs=1e-4,
    )


def test_walk_explains_the_constant_beta_of_an_memm(run):
    assert "sum to 1, so β is 1 everywhere" in normalize_output(
        run("walk -m label-bias-memm --view forward")
    )


def test_compare_marks_only_labels_that_both_models_have(run):
    output = normalize_output(run("walk Tim swims -m classroom --against en-pos-hmm"))
    assert "PROPN" in output and "≠PROPN" not in output and "tag set of classroom" in output
    assert "≠ROB" in run("walk -m label-bias-memm --view compare").out


def test_worksheet_has_no_extra_step_and_requires_a_path(run):
    run("walk -m hot-cold --view forward --export key.md")
    run("walk -m hot-cold --view forward --export sheet.md --blank")
    assert "Word 1" not in Path("key.md").read_text("utf-8")
    assert Path("sheet.md").read_text("utf-8").count("| label") == 1
    assert run("walk eat -m janet --export none.md --blank").has_error("No path reaches word 1")
    assert not Path("none.md").exists()


def test_changed_features_file_is_rejected(run):
    write_file("user.py", FEATURES_SOURCE)
    run("train perceptron tiny --features user.py --epochs 1 -o m.json")
    write_file("user.py", FEATURES_SOURCE.replace(".lower()", ""))
    assert run("eval tiny -m m.json --features user.py").has_error("returns other features")


@pytest.mark.parametrize(("option", "words"), [("--tokenized", ["ab,"]), ("--characters", "ab,")])
def test_walk_tokenizes_the_model_example_with_the_token_option(run, option, words):
    emission = {"S": dict.fromkeys(words, 1 / len(words))}
    model = {"start": {"S": 1}, "transition": {"S": {"S": 1}}, "emission": emission}
    write_file("m.json", json.dumps(model | {"example": "ab,"}))
    assert "No path" in run("walk -m m.json").out
    assert "No path" not in normalize_output(run(f"walk -m m.json {option}"))
