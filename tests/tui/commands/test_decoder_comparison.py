"""`eval` compares decoders by scores and errors that enumeration confirms."""

from random import Random

import pytest
from pytest import approx

import tagtrellis as tt
from tagtrellis.inference import brute_force
from tests.tui.commands.cli_runner import write_file


def test_scores_and_error_counts_match_enumeration(run):
    model, random = tt.load("hot-cold"), Random(0)
    corpus = [[(random.choice("123"), random.choice("HC")) for _ in range(4)] for _ in range(60)]
    write_file("gold.txt", "".join(" ".join(map("/".join, row)) + "\n" for row in corpus))
    (scores,) = run(
        "eval gold.txt -m hot-cold --decoder local --decoder beam --width 1 --width 2 --json"
    ).records
    tables = [brute_force.enumerate_paths(model.trellis([w for w, _ in row])) for row in corpus]

    def summarize_paths(paths):
        pairs = [
            (table[tuple(path)], max(table.values()))
            for table, path in zip(tables, paths, strict=True)
        ]
        return approx(sum(score for score, _ in pairs)), sum(
            score < best - 1e-9 for score, best in pairs
        )

    assert (scores["gold_score"], scores["model_error_count"]) == summarize_paths(
        [y for _, y in row] for row in corpus
    )
    local_scores, _, exact_scores = scores["decoders"]
    local_paths = (
        [max("HC", key=lambda y: model.emission[y, w]) for w, _ in row] for row in corpus
    )
    assert (local_scores["predicted_score"], local_scores["search_error_count"]) == summarize_paths(
        local_paths
    )
    assert local_scores["search_error_count"] > exact_scores["search_error_count"] == 0
    assert exact_scores["decoder"] == "beam --width 2"


def test_an_impossible_gold_path_is_counted(run):
    write_file("gold.txt", "Janet/NNP will/MD\nJanet/DT will/MD\n")
    assert "gold score\t-inf (1 impossible)" in run("eval gold.txt -m janet").out


def test_many_to_one_is_printed_only_for_induced_labels(run):
    run("train gibbs tiny --states 4 --iterations 2 -o induced.json")
    assert "many-to-one" in run("eval tiny -m induced.json").out
    assert "many-to-one" not in run("eval tiny -m en-pos-hmm").out


@pytest.mark.parametrize(
    ("command_line", "message"),
    [
        ("tag tiny --decoder greedy --decoder local", "one --decoder"),
        ("tag tiny --no-recombine", "--no-recombine requires --decoder beam"),
        ("eval tiny -m janet --anneal 0.1", "--anneal requires --decoder gibbs"),
        ("tag tiny -m label-bias-memm --decoder local", "an MEMM lacks"),
    ],
)
def test_conflicting_options_are_rejected(run, command_line, message):
    assert run(command_line).has_error(message)


def test_inspect_shows_the_start_distribution(run):
    assert run("inspect hot-cold --json").records[0]["start"] == approx({"H": 0.8, "C": 0.2})


def test_the_gibbs_view_shows_each_conditional_distribution(run):
    model, paths = tt.load("hot-cold"), []
    output = run("walk --plain -m hot-cold --view gibbs --samples 6").out
    scores = brute_force.compute_path_probabilities(model.trellis(["3", "1", "3"]))
    for line in output.splitlines():
        if "it draws" in line:
            paths.append(line.replace(",", "").split())
    assert len(paths) == 18
    for _, left, _, right, _, _, label, *_, percentage in paths[1::3]:
        probability = scores[left, label, right] / sum(scores[left, y, right] for y in "HC")
        assert float(percentage.rstrip("%.")) == approx(100 * probability, abs=0.51)
