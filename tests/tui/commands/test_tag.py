from math import exp
from pathlib import Path

import pytest

from tagtrellis import HMM, save
from tagtrellis.corpus.reading import read_unlabelled
from tests.tui.commands.cli_runner import SAMPLE_DIRECTORY, write_file

SENTENCE = "Janet will back the bill\n"
EXPECTED_TAGS = ["NNP", "MD", "VB", "DT", "NN"]


def test_tag_writes_one_line_per_input_line(run):
    result = run("tag -m janet", stdin="\ufeffJanet will\r\n\nthe bill")
    summary = "read standard input as plain text, a sentence on each line: 2 sentences, 4 tokens\n"
    assert result == (0, "Janet/NNP will/MD\n\nthe/DT bill/NN\n", summary)
    assert run("tag -m janet")[:2] == (0, "")


def test_json_score_matches_the_textbook_probability(run):
    [record] = run("tag -m janet --json", stdin=SENTENCE).records
    assert list(record) == ["tokens", "labels", "score"]
    assert record["labels"] == EXPECTED_TAGS
    assert exp(record["score"]) == pytest.approx(2.0136e-15, rel=1e-4, abs=0)


def test_marginals_are_consistent_with_k_best(run):
    [record] = run("tag -m hot-cold --json --marginals --k-best 9", stdin="3 1 3").records
    paths = record["k_best"]
    assert len(paths) == 8 and paths[0]["labels"] == record["labels"]
    assert sum(exp(path["score"]) for path in paths) == pytest.approx(exp(record["log_partition"]))
    cold_probability = sum(path["probability"] for path in paths if path["labels"][1] == "C")
    assert record["marginals"][1]["C"] == pytest.approx(cold_probability)


def test_marginals_and_k_best_print_as_tab_separated_text(run):
    assert "back\tVB\t0.5842\tRB 0.4158\n" in run("tag -m janet --marginals", stdin=SENTENCE).out
    lines = run("tag -m janet --k-best 2", stdin=SENTENCE).out.splitlines()
    assert lines[1:] == ["2\t0.4155\tJanet/NNP will/MD back/RB the/DT bill/NN", ""]


@pytest.mark.parametrize(
    ("options", "third_label"),
    [
        ("--decoder greedy", "RB"),
        ("--decoder beam --width 1", "RB"),
        ("--decoder beam --width 2", "VB"),
        ("--decoder posterior", "VB"),
        ("--decoder gibbs --samples 2000 --seed 1", "VB"),
        ("--labels NNP,MD,JJ,DT,NN", "NN"),
    ],
)
def test_decoder_and_labels_options_determine_the_path(run, options, third_label):
    assert (
        run(f"tag -m janet --json {options}", stdin=SENTENCE).records[0]["labels"][2] == third_label
    )


def test_partly_labelled_pins_the_input_labels(run):
    result = run("tag -m janet --partly-labelled", stdin="Janet will back/RB the bill\n")
    assert result.out == "Janet/NNP will/MD back/RB the/DT bill/NN\n"


def test_constrain_overrides_the_model_scheme(run):
    emission = {("B-x", "a"): -2.0, ("I-x", "a"): -1.0}
    save(HMM(["B-x", "I-x"], emission, {"B-x": -1.0, "I-x": -1.0}, {}, scheme="iob2"), "m.json")
    assert run("tag -m m.json", stdin="a").out == "a/B-x\n"
    assert run("tag -m m.json --constrain none", stdin="a").out == "a/I-x\n"
    assert run("tag -m m.json --constrain bioes", stdin="a").has_error("no path")


def test_an_impossible_labelling_is_still_valid_json(run):
    write_file(
        "m.json",
        '{"start": {"A": 0.4, "B": 0.3, "C": 0.3}, "emission": {"A": {"x": 1}, "B": {"x": 1},'
        '"C": {"x": 1}}, "transition": {"A": {"A": 1}, "B": {"B": 1}, "C": {"B": 1}}}',
    )
    [record] = run("tag -m m.json --decoder posterior --json", stdin="x x").records
    assert (record["labels"], record["score"]) == (["A", "B"], "-Infinity")


@pytest.mark.parametrize(
    ("option", "tokens"),
    [("", ["It", "'s", "."]), ("--tokenized", ["It's."]), ("--characters", [*"It's."])],
)
def test_token_options_select_the_tokenizer(run, option, tokens):
    assert run(f"tag --json {option}", stdin="It's.\n").records[0]["tokens"] == tokens


def test_character_lines_are_not_detected_as_columns(run):
    write_file("dna.txt", "CTT\nGA\n\nAC\n")
    records = run("tag dna.txt --characters --json").records
    assert [record["tokens"] for record in records] == [[*"CTT"], [*"GA"], [], [*"AC"]]


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        (
            "a.conllu",
            "# c\n1-2\tx\t_\t_\t_\t_\t_\t_\t_\t_\n1\tthe\tt\t{}\tq\t_\t_\t_\t_\tM=1\n\n",
            "",
        ),
        ("a.conllu", "1\tthe\tt\tq\t{}\t_\t_\t_\t_\t_\n\n# end\n", "--column xpos"),
        ("a.txt", "-DOCSTART-\tO\r\n\r\n# id = 1\r\nthe\tq\t{}\r\n \r\n\r\nthe\tq\t{}", ""),
        ("a.conll", "the   {}  q \n", "--column 2"),
        ("a.csv", 'Word;Note;Tag\r\nthe;"a;b";{}\r\n;;\r\n', ""),
    ],
)
def test_tag_changes_only_the_labels_of_a_corpus(run, name, text, options):
    write_file(name, text.replace("{}", "_"))
    assert run(f"tag {name} -m janet -o out {options}")[:2] == (0, "")
    assert Path("out").read_bytes().decode() == text.replace("{}", "DT")


def test_a_missing_label_column_is_added(run):
    write_file("words.txt", "the\nbill\n\nJanet\n")
    assert run("tag words.txt -m janet").out == "the\tDT\nbill\tNN\n\nJanet\tNNP\n"
    write_file("words.csv", "id,Wort\nx,the\n")
    assert run("tag words.csv -m janet --word-column Wort").out == "id,Wort,label\nx,the,DT\n"


def test_piped_corpus_is_relabelled(run):
    assert run("tag -m janet", stdin="the\tNN\nbill\tVB\n").out == "the\tDT\nbill\tNN\n"


@pytest.mark.parametrize("name", ["odd-tokens.conll", "records.jsonl", "header.tsv"])
def test_the_output_reads_back_with_the_same_words(run, name):
    assert run(f"tag -o {name}", SAMPLE_DIRECTORY / name).status == 0
    assert read_unlabelled(name) == read_unlabelled(SAMPLE_DIRECTORY / name)


def test_failure_reports_its_line_and_preserves_the_output_file(run):
    write_file("text.txt", "the bill\nthe owl\n")
    write_file("out", "old/X")
    assert run("tag text.txt -m janet -o out").has_error("text.txt: line 2: no path reaches word 2")
    assert Path("out").read_text() == "old/X"


def test_output_that_is_also_an_input_is_rejected(run):
    write_file("text.txt", SENTENCE)
    Path("link").hardlink_to("text.txt")
    assert run("tag text.txt -m janet -o link").has_error("is an input")
    assert Path("text.txt").read_text() == SENTENCE


def test_invalid_options_are_rejected(run):
    assert run("tag -m janet --labels NN,XX").has_error("no label 'XX'")
    assert run("tag -m janet --width 3").has_error("--width requires --decoder beam")
    assert run("tag", "Janet will back the bill").has_error("use standard input")


def test_input_over_the_memory_limit_is_rejected_before_decoding(run, monkeypatch):
    resource = pytest.importorskip("resource")
    monkeypatch.setattr(resource, "getrlimit", lambda kind: (2**20, 2**20))
    assert run("tag -m classroom", stdin="the " * 600).status == 0
    assert run("tag -m classroom --marginals", stdin="the " * 600).has_error("limited to 1 MB")
