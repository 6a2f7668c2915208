from math import log

import pytest

from tests.tui.commands.cli_runner import write_file

GOLD_TEXT = "Ann B-PER\nLee I-PER\nmet O\nBob B-PER\n\nOslo B-LOC\n"
PREDICTED_TEXT = "Ann\tB-PER\r\nLee\tO\r\nmet\tO\r\nRob\tI-PER\r\n\r\nOslo\tB-LOC\r\n"


@pytest.fixture
def corpus_files(run):
    write_file("gold.conll", GOLD_TEXT)
    write_file("predicted.conll", PREDICTED_TEXT)


def test_predictions_file_is_scored_against_gold(run, corpus_files):
    result = run("eval gold.conll --predicted predicted.conll --json")
    [scores] = result.records
    assert (scores["accuracy"], scores["precision"], scores["recall"]) == (3 / 5, 2 / 3, 2 / 3)
    assert (scores["f1"], scores["macro"]["f1"], scores["types"]["PER"]["f1"]) == (2 / 3, 0.75, 0.5)
    assert scores["confusions"][0] == {"gold": "I-PER", "predicted": "O", "count": 1}
    assert "spells 1 of the words differently, first 'Rob' for 'Bob'" in result.err


def test_strict_counts_only_valid_spans(run, corpus_files):
    [scores] = run("eval gold.conll --predicted predicted.conll --json --strict").records
    assert (scores["strict"], scores["precision"], scores["recall"]) == ("iob2", 1 / 2, 1 / 3)
    assert run("eval tiny --predicted tiny --strict").has_error("--strict requires span labels")


def test_piped_tables_are_tab_separated(run, corpus_files):
    lines = run("eval gold.conll --predicted predicted.conll").out.splitlines()
    assert "accuracy\t60.00%" in lines and "micro\t66.67%\t66.67%\t66.67%\t3\t3" in lines


def test_gold_and_predicted_columns_can_share_a_file(run):
    write_file("both.conll", "a N N\nb V N\n")
    line = "eval both.conll --column 2 --predicted both.conll --predicted-column 3 --json"
    [scores] = run(line).records
    assert scores["accuracy"] == 0.5 and "f1" not in scores


def test_misaligned_files_are_rejected(run, corpus_files):
    write_file("short.conll", "Ann O\n\nOslo O\n")
    result = run("eval gold.conll --predicted short.conll")
    assert result.has_error("short.conll is not aligned with gold.conll: sentence 1 has 4")


def test_induced_labels_are_scored_many_to_one(run, corpus_files):
    write_file("induced.txt", "Ann/1 Lee/1 met/2 Bob/1\nOslo/3\n")
    [scores] = run("eval gold.conll --predicted induced.txt --json").records
    assert (scores["accuracy"], scores["many_to_one"], scores["f1"]) == (0, 4 / 5, 0)


def test_hmm_scores_include_likelihood_and_perplexity(run):
    write_file("days.txt", "3/H\n\n1/H\n")
    write_file("counts.txt", "3\n1\n")
    probability = (0.8 * 0.4 + 0.2 * 0.1) * (0.8 * 0.2 + 0.2 * 0.5)
    for line in "eval days.txt", "eval counts.txt --unlabelled":
        [scores] = run(f"{line} -m hot-cold --json").records
        assert scores["log_likelihood"] == pytest.approx(log(probability))
        assert scores["perplexity"] == pytest.approx(probability**-0.5)


def test_sentence_with_no_path_counts_as_errors(run):
    write_file("gold.txt", "the/DT bill/NEW\nthe/DT owl/NN\n")
    result = run("eval gold.txt -m janet --json")
    [scores] = result.records
    assert (scores["accuracy"], scores["log_likelihood"]) == (1 / 4, "-Infinity")
    assert scores["known"] == {"tokens": 3, "accuracy": 1 / 3}
    assert scores["unknown"] == {"tokens": 1, "accuracy": 0}
    assert "1 of 2 sentences have no path" in result.err
    assert "perplexity\tinf" in run("eval gold.txt -m janet").out
