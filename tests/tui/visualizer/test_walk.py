"""Tests of `tagtrellis walk`: plain text, exports, and a subprocess on a pseudo-terminal."""

import json
import os
import re
import select
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tagtrellis_tui.walkthrough.request import TRAINING_VIEWS, VIEWS
from tests.tui.commands.cli_runner import start_process, write_file
from tests.tui.visualizer.small_models import KINDS

SPECIAL_TOKENS = [
    "|",
    "$",
    "\\",
    "_",
    "<",
    "&",
    "a_b",
    "[x](y)",
    "*",
    "%#{}~^",
    "<b>",
    "--",
    "£5°↑",
    "é東",
]


def test_with_no_terminal_the_steps_are_printed(run):
    status, out, err = run("")
    assert (status, err) == (0, "") and out == run("walk --plain").out
    assert len(re.findall(r"^Step \d+\.", out, re.MULTILINE)) == 22
    assert "probability 2.0136e-15" in out and "Janet/NNP will/MD back/VB the/DT bill/NN" in out


def test_plain_text_does_not_import_textual():
    program = "import sys; from tagtrellis_tui.cli import main; main(['walk']); "
    program += "sys.exit('textual' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


@pytest.mark.parametrize("kind", KINDS)
def test_every_model_has_every_view_in_plain_text(run, models, kind):
    [record] = run("tag --json --model", models[kind], stdin="Owls hunt").records
    expected = "Owls/{} hunt/{}".format(*record["labels"])
    for view in [view for view in VIEWS if view not in TRAINING_VIEWS]:
        status, out, _ = run(f"walk Owls hunt --view {view} --against janet --model", models[kind])
        assert status == 0 and "Step 1." in out and "nan" not in out
        assert view != "viterbi" or (expected in out and f"{record['score']:.4f}" in out)


@pytest.mark.parametrize("view", TRAINING_VIEWS)
def test_training_prints_and_exports(run, view):
    assert "Step 11." in run(f"walk --view {view}").out
    assert run(f"walk --view {view} --export a.svg").status == 0
    assert len(ElementTree.parse("a.svg").getroot()) > 100


def test_the_sentence_may_come_from_standard_input(run):
    assert "3/H 1/H 3/H" in run("walk - -m hot-cold", stdin="3 1\n3\n").out


def test_a_handwritten_hmm_without_an_example_uses_its_vocabulary(run):
    tables = {
        "start": {"A": 1},
        "transition": {"A": {"A": 1}},
        "emission": {"A": {"x": 0.5, "y": 0.5}},
    }
    write_file("typed.json", json.dumps(tables))
    assert "probability 0.25 " in (out := run("walk -m typed.json").out) and "x/A y/A" in out


def test_pin_gold_and_corpus_options_classify_errors(run):
    assert "A model error" in run("walk --pin back=RB").out == run("walk --pin 3=RB").out
    assert "A search error" in run("walk --decoder greedy --gold", "NNP MD VB DT NN").out
    write_file("gold.txt", "the/DT bill/VB\nthe/DT bill/NN\nwill/NN\n")
    _, out, err = run("walk --corpus gold.txt -m janet")
    assert err.splitlines()[1:] == ["Sentence 1 of 3.", "Sentence 3 of 3."]
    assert out.count("Step 1. A model error") == 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--model nothing", "no such file"),
        ("--pin cat=NN", "expected a word of the sentence"),
        ("the the --pin the=DT", "give its number (1 or 2)"),
        ("--pin back=XX", "not one of the model's labels"),
        ("--gold NN", "expected 5 gold labels, one for each word, got 1"),
        ("--export a.pdf", ".md or .tex or .svg"),
        ("--blank", "needs --export"),
        ("--view compare --against fish --blank --export a.md", "a worksheet needs"),
        ("words --corpus tiny", "cannot be combined with SENTENCE"),
        ("--k 5000", "at most 1,000, got 5000"),
    ],
)
def test_bad_usage_is_refused(run, line, cause):
    assert run("walk " + line).has_error(cause)


def parse_markdown_rows(path):
    """Return the table rows of the Markdown file `path`; assert that their only markup is bold."""
    rows = []
    tokens = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .parse(Path(path).read_text("utf-8"))
    )
    for previous_token, token in pairwise(tokens):
        if token.type == "tr_open":
            rows.append([])
        if previous_token.type in ("th_open", "td_open"):
            assert {child.type for child in token.children} <= {
                "text",
                "strong_open",
                "strong_close",
            }
            rows[-1].append("".join(child.content for child in token.children))
    return rows


def test_an_export_has_the_scores_and_a_worksheet_omits_them(run):
    assert (
        run("walk --export solved.md").status == run("walk --export blank.md --blank").status == 0
    )
    solution_rows, worksheet_rows = (
        parse_markdown_rows("solved.md"),
        parse_markdown_rows("blank.md"),
    )
    assert ["RB", "0", "0", "5.33e-11 ← MD", "0", "0"] in solution_rows
    assert ["label", "NNP", "MD", "VB", "DT", "NN"] in solution_rows
    assert ["RB", "", "", "", "", ""] in worksheet_rows and [
        "RB",
        "0",
        "0",
        "0.010446",
        "0",
        "0",
    ] in worksheet_rows
    assert [
        "MD",
        "0.0008",
        "0.0002",
        "0.7968",
        "0.0005",
        "0.0008",
        "0.1698",
        "0.0041",
    ] in worksheet_rows
    assert "e-11" not in Path("blank.md").read_text("utf-8")


def export_special_tokens(run, models, name):
    sentence = " ".join([*SPECIAL_TOKENS, "\x1b"])
    assert run(f"walk --tokenized --export {name} -m", models["hmm"], sentence).status == 0


def test_special_tokens_are_escaped_in_markdown_and_svg(run, models):
    export_special_tokens(run, models, "a.md")
    headers = [word for row in parse_markdown_rows("a.md") if row[0] == "" for word in row[1:]]
    assert headers == [*SPECIAL_TOKENS, "\\x1b"]
    export_special_tokens(run, models, "a.svg")
    assert set(SPECIAL_TOKENS) <= {element.text for element in ElementTree.parse("a.svg").iter()}


def test_special_tokens_are_escaped_in_latex(run, models):
    export_special_tokens(run, models, "a.tex")
    escaped_tokens = r"& \textbar{} & \$ & \textbackslash{} & \_ & \textless{} "
    assert escaped_tokens in Path("a.tex").read_text("utf-8")
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("compiling the export needs pdflatex and pdftotext")
    subprocess.run(
        ["pdflatex", "-halt-on-error", "a.tex"], check=True, capture_output=True, input=b""
    )
    pdf_text = subprocess.run(["pdftotext", "a.pdf", "-"], check=True, capture_output=True).stdout
    assert set(SPECIAL_TOKENS[:-1]) <= set(pdf_text.decode().split())


@pytest.mark.parametrize(
    ("line", "expected", "status"),
    [("walk", b"NNP", 0), ("walk -m nothing", b"no such file", 2), ("walk --theme x", b"light", 2)],
)
def test_the_process_exits_with_the_expected_status_on_a_terminal(line, expected, status):
    master_fd, slave_fd = pytest.importorskip("pty").openpty()
    output = b""
    with start_process(line, stdin=slave_fd, stdout=slave_fd, stderr=slave_fd) as process:
        try:
            while process.poll() is None or select.select([master_fd], [], [], 0)[0]:
                if select.select([master_fd], [], [], 0.1)[0]:
                    previous_output, output = output, output + os.read(master_fd, 65536)
                    if status == 0 and expected in output and expected not in previous_output:
                        os.write(master_fd, b"q")
        finally:
            process.kill()
            os.close(master_fd)
            os.close(slave_fd)
    assert expected in output and process.returncode == status and b"Traceback" not in output
