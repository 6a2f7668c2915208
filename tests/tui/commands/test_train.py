import json
import os
from math import exp
from pathlib import Path

import pytest

import tagtrellis
from tagtrellis import UNK, load, read_corpus
from tagtrellis.bundled import TINY_CORPUS
from tests.tui.commands.cli_runner import SAMPLE_DIRECTORY, write_file


def matches_saved_model(path, model):
    tagtrellis.save(model, "expected.json")
    return Path(path).read_bytes() == Path("expected.json").read_bytes()


@pytest.mark.parametrize("kind", ["hmm", "trigram", "memm", "crf", "perceptron", "hinge"])
def test_each_kind_learns_the_tiny_corpus(run, kind):
    status, out, err = run(f"train {kind} tiny --output m.json.gz")
    assert (status, out) == (0, "") and f"saved m.json.gz: {kind}" in err
    assert run("eval tiny -m m.json.gz --json").records[0]["accuracy"] > 0.85
    assert run("inspect m.json.gz --json").records[0]["kind"] == kind


def test_add_one_smoothing_options_yield_the_expected_probabilities(run):
    write_file("a.txt", "Alice/B-PER and/O Bob/B-PER walk/O in/O Paris/B-LOC\n")
    run("train hmm a.txt -o m.json --unknown unk --rare 0 --k 1 --start-k 0 --no-stop")
    hmm = load("m.json")
    assert exp(hmm.emission["B-PER", UNK]) == pytest.approx(1 / (2 + 7))
    assert exp(hmm.transition["B-PER", "O"]) == pytest.approx((2 + 1) / (2 + 3))
    assert (hmm.start["B-PER"], hmm.stop) == (0, None)


def test_reading_options_apply_to_every_corpus(run):
    write_file("tiny", "1 Hei X q\n")
    line = "train hmm -o m.json --word-column 2 --column 3 tiny"
    assert run(line, SAMPLE_DIRECTORY / "numbered.iob2").status == 0
    assert load("m.json").labels == ("X", "O", "B-LOC")


def test_linear_options_are_passed_to_the_trainer(run):
    line = "train crf tiny -o m.json --epochs 2 --rate 0.5 --l2 0.3 --seed 7 --no-start-stop"
    result = run(line + " --dev tiny --tolerance 0 --piece-length 1")
    corpus = read_corpus(TINY_CORPUS)
    settings = {"epochs": 2, "rate": 0.5, "l2": 0.3, "seed": 7, "start_stop": False}
    settings |= {"tolerance": 0, "piece_length": 1}
    assert matches_saved_model("m.json", tagtrellis.train_linear(corpus, dev=corpus, **settings))
    assert "epoch 2/2  loss " in result.err and result.err.count("  dev ") == 2


def test_init_model_can_also_be_the_output(run):
    run("train perceptron tiny -o m.json --epochs 1")
    initial_model = load("m.json")
    run("train hinge tiny -o m.json --init m.json --epochs 1 --no-shuffle")
    corpus = read_corpus(TINY_CORPUS)
    expected = tagtrellis.train_linear(corpus, "hinge", init=initial_model, epochs=1, seed=None)
    assert matches_saved_model("m.json", expected)


def test_clusters_option_adds_word_class_features(run):
    run("cluster tiny --classes 6 -o classes.json")
    run("train perceptron tiny -o m.json --clusters classes.json --epochs 1")
    assert load("m.json").features.clusters == tagtrellis.clusters_of(load("classes.json"))


def test_baum_welch_with_init_matches_the_library(run):
    write_file("days.txt", "3 1 3\n2 2\n")
    result = run("train baum-welch days.txt --init hot-cold --iterations 3 -o m.json")
    observations = [["3", "1", "3"], ["2", "2"]]
    expected = tagtrellis.train_baum_welch(observations, load("hot-cold"), iterations=3)
    assert matches_saved_model("m.json", expected)
    log_likelihoods = [float(line.split()[-1]) for line in result.err.splitlines()[1:-1]]
    assert len(log_likelihoods) == 4 and log_likelihoods == sorted(log_likelihoods)
    assert log_likelihoods[-1] == pytest.approx(
        sum(map(expected.log_likelihood, observations)), rel=1e-10
    )


@pytest.mark.parametrize("kind", ["baum-welch", "gibbs"])
def test_labels_are_pinned_only_with_partly_labelled(run, kind):
    write_file("corpus.txt", "the/D owl/N\nthe/D bat/N\n")
    run(f"train {kind} corpus.txt --states 2 --iterations 2 -o free.json")
    assert set(load("free.json").labels) <= {"S1", "S2"} and load("free.json").knows("owl")
    write_file("corpus.txt", "the/D owl/N\nthe bat\n")
    run(f"train {kind} corpus.txt --states 2 --iterations 9 -o pinned.json --partly-labelled")
    assert load("pinned.json").tag(["the", "owl"]) == ["D", "N"]


def test_a_read_only_model_is_not_replaced(run, monkeypatch):
    write_file("m.json", "old")
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # chmod would not stop root
    assert run("train hmm tiny -o m.json").has_error("m.json is read-only")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("crf a.txt -o absent/m.json", "absent/m.json: No such file"),
        ("crf a.txt -o .", "is a directory"),
        ("crf a.txt -o ./a.txt", "a.txt is an input"),
        ("crf tiny --dev a.txt -o a.txt", "a.txt is an input"),
        ("crf a.txt -o m.json --init janet", "cannot continue"),
        ("baum-welch a.txt -o m.json", "--init MODEL or --states N"),
        (
            "baum-welch a.txt -o m.json --init janet --states 2",
            "cannot be combined with --states 2",
        ),
        ("baum-welch a.txt -o m.json --init janet --no-stop", "--no-stop requires --states"),
        ("baum-welch a.txt -o m.json --states 5000", "limit of 1,000"),
        ("gibbs a.txt -o m.json", "--states N"),
    ],
)
def test_invalid_arguments_are_rejected_before_training(run, line, message):
    write_file("a.txt", "Owls/N hunt/V\n")
    result = run(f"train {line}")
    assert result.has_error(message) and "epoch" not in result.err
    assert [path.name for path in Path().iterdir()] == ["a.txt"]
    assert Path("a.txt").read_text() == "Owls/N hunt/V\n"


def test_neural_tagger_works_with_tag_inspect_and_walk(run):
    assert run("train neural tiny --loss log --units 8 -o m.json").status == 0
    [record] = run("tag -m m.json --json --marginals", stdin="the owl").records
    assert record["labels"] == ["DET", "NOUN"] and record["marginals"][0]["DET"] > 0.5
    assert "hidden unit" in run("inspect m.json").out
    output = run("walk the owl -m m.json --view model").out
    assert "into hidden unit" in output and "word is owl" in output
    assert run("train crf tiny --init m.json -o n.json").has_error("kind neural")


def test_baum_welch_warns_of_uniform_tables_and_keeps_a_fixed_table(run):
    uniform_row = {"A": 0.5, "B": 0.5}
    tables = {"start": uniform_row, "transition": {"A": uniform_row, "B": uniform_row}}
    write_file(
        "uniform.json", json.dumps(tables | {"emission": {y: {"x": 0.5, "y": 0.5} for y in "AB"}})
    )
    write_file("text.txt", "x x y x\n")
    result = run("train baum-welch text.txt --init uniform.json --fix emission -o m.json")
    assert "warning: the states A and B are symmetric" in result.err
    assert tagtrellis.load("m.json").emission == tagtrellis.load("uniform.json").emission
