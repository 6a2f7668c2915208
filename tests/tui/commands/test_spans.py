"""Spans on the command line: schemes, non-span labels, numeric labels and `tag --json`."""

import pytest

from tagtrellis import load
from tests.tui.commands.cli_runner import resolve_sample, write_file


def evaluate_against_itself(run, name, text, options=""):
    write_file(name, resolve_sample(name, text))
    return run(f"eval {name} --predicted {name} --json {options}")


@pytest.mark.parametrize(
    ("name", "text", "gold_counts"),
    [
        ("bmes.conll", None, {"LOC": 1}),
        ("a.txt", "a B-x\r\nb M-x\r\nc M-x\r\nd E-x\r\ne S-y", {"x": 1, "y": 1}),
        ("a.txt", "a\tB\nb\tM\nc\tE\nd\tS\n", {"": 2}),
        ("type-first.conll", None, {"PER": 1}),
        ("a.txt", "a LOC-B\r\nb LOC-B\r\nc LOC-I", {"LOC": 2}),
        ("a.txt", "a/art-work-B b/art-work-E c/ORG-S\n", {"art-work": 1, "ORG": 1}),
    ],
)
@pytest.mark.parametrize("option", ["", "--strict"])
def test_alternative_span_notations_are_scored(run, name, text, gold_counts, option):
    [scores] = evaluate_against_itself(run, name, text, option).records
    assert {span_type: score["gold"] for span_type, score in scores["types"].items()} == gold_counts


@pytest.mark.parametrize(
    ("name", "text", "scheme", "f1"),
    [
        ("ends-marked.conll", None, "ioe2", 1 / 2),
        ("a.txt", "a E-x E-x\r\nb I-y I-y\r\nc E-y O", "ioe2", 2 / 3),
        ("a.txt", "a I-x I-x\nb E-x I-x\nc I-x I-x\n", "ioe1", 0),
        ("bilo.conll", None, "bioe", 2 / 3),
        ("a.txt", "a B-x B-x\r\nb I-x I-x\r\nc L-x O\r\nd B-y B-y", "bioe", 2 / 3),
        ("a.txt", "a B-x O\nb B-x B-x\nc E-x E-x\n", "bioe", 2 / 3),
    ],
)
def test_strict_uses_the_scheme_of_the_gold_file(run, name, text, scheme, f1):
    [scores] = evaluate_against_itself(
        run, name, text, "--strict --column 2 --predicted-column 3"
    ).records
    assert (scores["strict"], scores["f1"]) == (scheme, pytest.approx(f1))


def test_strict_rejects_gold_labels_that_match_no_scheme(run):
    text = "a B-x\nb I-x\nc O\nd B-x\n\ne O\nf I-y\n"
    assert evaluate_against_itself(run, "a.txt", text, "--strict").has_error(
        "the span I-y on line 7 is invalid in IOB2"
    )
    warning = run("train hmm a.txt -o m.json").err
    assert (
        "I-y on line 7 is invalid in IOB2" in warning
        and "not constrained to valid spans" in warning
    )
    assert "warning" not in run("train hmm a.txt -o m.json --no-constrain").err


@pytest.mark.parametrize(
    ("name", "text", "location"),
    [
        ("stray-label.conll", None, "'0' on line 6"),
        ("a.txt", "a B-x\r\nb o\r\nc O", "'o' on line 2"),
        ("a.csv", "word,tag\na,B-x\nb,O\nc,PER\n", "'PER' on line 4"),
    ],
)
def test_non_span_label_is_reported_with_its_line(run, name, text, location):
    result = evaluate_against_itself(run, name, text)
    assert "f1" not in result.records[0] and location in result.err
    assert location in run(f"train hmm {name} -o m.json").err


def test_part_of_speech_labels_cause_no_warning(run):
    assert "warning" not in run("train hmm tiny -o m.json").err


@pytest.mark.parametrize(
    ("name", "text", "label_names"),
    [
        ("numbered-tags.jsonl", None, "O,B-PER,I-PER"),
        ("a.tsv", "Ann\t0\r\nLee\t1\r\nleft\t2", "B-PER I-PER O"),
        ("a.csv", "word,label\nAnn,1\nLee,2\nleft,0\n", "['O', 'B-PER', 'I-PER']"),
    ],
)
def test_label_names_maps_numeric_labels(run, name, text, label_names):
    assert "--label-names" in evaluate_against_itself(run, name, text).err
    [scores] = run(f"eval {name} --predicted {name} --json --label-names", label_names).records
    assert scores["types"]["PER"]["gold"] == 1
    run(f"train hmm {name} -o named.json --label-names", label_names)
    assert load("named.json").scheme == "iob2"
    run(f"train hmm {name} -o numbered.json")
    assert (
        run(f"eval {name} -m numbered.json --json --label-names", label_names).records[0]["f1"] == 1
    )
    tag_result = run("tag -m numbered.json --json --label-names", label_names, stdin="Ann Lee left")
    assert tag_result.records[0]["spans"][0]["text"] == "Ann Lee"
    assert run(f"train hmm {name} -o m.json --label-names O,B").has_error(
        "must be in [0, 1], got 2"
    )


def test_json_output_has_span_offsets_and_probabilities(run):
    text = "  George  Bush's plan failed.\n"
    [record] = run("tag -m en-ner-hmm --json --marginals", stdin=text).records
    span = record["spans"][0]
    assert 0.5 < span.pop("probability") <= record["marginals"][0]["B-PER"]
    assert span == {
        "type": "PER", "text": "George  Bush", "start": 0, "end": 2, "start_char": 2, "end_char": 14
    }  # fmt: skip
    [record] = run("tag -m en-ner-hmm --json", stdin="George\nBush\n\n").records
    assert record["spans"] == [{"type": "PER", "text": "George Bush", "start": 0, "end": 2}]


def test_per_label_adds_a_table_of_label_scores(run):
    write_file("a.txt", "a N N\nb V N\nc V V\n")
    line = "eval a.txt --column 2 --predicted a.txt --predicted-column 3"
    assert "N\t50.00%\t100.00%\t66.67%\t1\t2" in run(f"{line} --per-label").out.splitlines()
    assert "precision" not in run(line).out
    assert run(f"{line} --json").records[0]["per_label"]["V"]["recall"] == 0.5
