import pytest

from tagtrellis import load, read_corpus
from tagtrellis.bundled import read_catalogue
from tests.tui.commands.cli_runner import write_file


def test_models_lists_and_credits_every_bundled_model(run):
    listing = run("models").out
    for model in read_catalogue().values():
        assert f"{model.name}\t{model.kind}\t" in listing and model.credit in listing
    assert [entry["name"] for entry in run("models --json").records[0]] == list(read_catalogue())


def test_inspect_prints_the_top_probabilities_of_an_hmm(run):
    lines = run("inspect hot-cold --top 1").out.splitlines()
    assert {"C\t1\t0.5000", "START\tH\t0.8000", "C\tC\t0.6000"} <= set(lines)
    assert "C\t2\t0.4000" not in lines


def test_inspect_prints_the_top_weights_of_a_linear_model(run):
    run("train perceptron tiny -o m.json")
    model = load("m.json")
    [report] = run("inspect m.json --labels DET --top 3 --json").records
    weights = [model.row(name)["DET"] for name in model.weights if isinstance(name, str)]
    assert [weight for _, weight in report["features"]["DET"]] == sorted(weights)[:-4:-1]
    assert [previous for previous, _ in report["transitions"]] == ["DET"]


def test_classifier_is_trained_applied_evaluated_and_inspected(run):
    write_file(
        "films.tsv", "good\tA fine film.\nbad\tA dull film.\ngood\tFine acting\nbad\tSo dull\n"
    )
    assert run("train classifier films.tsv --dev films.tsv -o m.json").status == 0
    assert run("classify -m m.json", stdin="dull plot\n\nbad\tfine\n").out == "bad\n\ngood\n"
    first_record = run("classify films.tsv -m m.json --json").records[0]
    assert first_record["label"] == "good" and 0.5 < first_record["probabilities"]["good"] < 1
    assert run("eval films.tsv -m m.json").out == "texts\t4\naccuracy\t100.00%\n"
    assert "bad\tword=dull\t" in run("inspect m.json").out
    assert run("tag -m m.json").has_error("use `tagtrellis classify`")
    assert run("classify -m janet").has_error("use `tagtrellis tag`")
    assert run("sample -m m.json").has_error("must be an HMM")


def test_cluster_prints_each_words_class_and_count(run):
    result = run("cluster - --classes 2", stdin="the owl\na bat\nthe bat\na cat\nthe cat\n")
    rows = [line.split("\t") for line in result.out.splitlines()]
    class_by_word = {word: name for name, word, _ in rows}
    assert (
        class_by_word["the"]
        == class_by_word["a"]
        != class_by_word["owl"]
        == class_by_word["bat"]
        == class_by_word["cat"]
    )
    assert rows[0][1:] == ["the", "3"]


def test_samples_are_seeded(run):
    line = "sample -m ice-cream -n 5 --seed"
    assert run(line, 1).out == run(line, 1).out != run(line, 2).out
    assert len(run(line, 1).out.splitlines()) == 5


@pytest.mark.parametrize("option", ["", "--json"])
def test_samples_read_back_as_a_corpus(run, option):
    run("train trigram tiny -o m.json")
    assert run(f"sample -m m.json -n 50 -o samples {option}").status == 0
    assert len(read_corpus("samples")) == 50


def test_sample_requires_length_without_stop_probabilities(run):
    assert run("sample -m hot-cold").has_error("--length")
    assert len(run("sample -m hot-cold --length 7 --json").records[0]["tokens"]) == 7
