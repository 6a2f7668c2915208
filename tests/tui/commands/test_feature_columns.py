"""Feature columns and CRF++ templates, from the file to the saved model and back."""

import json
from pathlib import Path
from random import Random

import pytest

import tagtrellis as tt
from tagtrellis_tui import show
from tests.tui.commands.cli_runner import write_file

TEMPLATE = "# comment\r\nU00:%x[0,0]\r\nU01:%x[-1,1]/%x[0,1]\r\n\r\nB\r\nB01:%x[0,1]\r\n"


def sample_sentences(seed):
    """Return rows of (word, part of speech, label) in which only the part of speech is a clue."""
    random, labels = Random(seed), {"NN": "B-NP", "VB": "B-VP", "IN": "O"}
    return [
        [
            (random.choice(["owl", "bat", "elk"]), tag, labels[tag])
            for tag in random.choices(list(labels), k=4)
        ]
        for _ in range(25)
    ]


def format_rows(sentences, format_row):
    return "".join(
        "".join(format_row(n, *row) + "\n" for n, row in enumerate(rows, 1)) + "\n"
        for rows in sentences
    )


def format_json(sentences):
    records = (
        dict(zip(["tokens", "pos", "tags"], zip(*rows, strict=True), strict=False))
        for rows in sentences
    )
    return "".join(json.dumps(record) + "\n" for record in records)


# For each file name: the writer, the feature column, and the name that the model records.
FORMATS = {
    "a.txt": (lambda data: format_rows(data, lambda n, *row: " ".join(row)), "2", "2"),
    "a.csv": (
        lambda data: "word,pos,tag\n" + format_rows(data, lambda n, *row: ",".join(row)),
        "2",
        "pos",
    ),
    "a.conllu": (
        lambda data: format_rows(
            data, lambda n, word, tag, label="_": f"{n}\t{word}\t_\t{label}\t{tag}" + "\t_" * 5
        ),
        "5",
        "xpos",
    ),
    "key.conllu": (
        lambda data: format_rows(
            data,
            lambda n, word, tag, label="_": f"{n}\t{word}\t_\t{label}" + "\t_" * 5 + f"\tPos={tag}",
        ),
        "misc:Pos",
        "misc:Pos",
    ),
    "a.jsonl": (format_json, "pos", "pos"),
    "inline.txt": (
        lambda data: "".join(" ".join(map("/".join, rows)) + "\n" for rows in data),
        "2",
        "2",
    ),
}


@pytest.fixture
def trained_model(run):
    write_file("train.txt", FORMATS["a.txt"][0](sample_sentences(0)))
    assert run("train crf train.txt --feature-columns 2 --epochs 3 -o m.json").status == 0
    return tt.load("m.json")


@pytest.mark.parametrize("file_name", FORMATS)
def test_the_model_records_its_columns_and_tags_a_file_without_labels(run, file_name):
    write_corpus, column, recorded_name = FORMATS[file_name]
    write_file(file_name, write_corpus(sample_sentences(0)))
    run(f"train perceptron {file_name} --feature-columns {column} -o m.json")
    assert tt.load("m.json").feature_columns == (recorded_name,)
    write_file(file_name, write_corpus(sample_sentences(1)))
    assert run(f"eval {file_name} -m m.json --json").records[0]["accuracy"] == 1
    write_file(file_name, write_corpus([[row[:2] for row in rows] for rows in sample_sentences(1)]))
    records = run(f"tag {file_name} -m m.json --json").records
    assert [record["labels"] for record in records] == [
        [row[2] for row in rows] for rows in sample_sentences(1)
    ]
    assert run(f"tag {file_name} -m m.json -o tagged{file_name}").status == 0
    assert Path(f"tagged{file_name}").read_text().count("NN") == Path(file_name).read_text().count(
        "NN"
    )


@pytest.mark.parametrize(
    "text",
    [
        "the owl hunts\n",
        "owl owl NN\nbat bat VB\nelk elk IN\n\nowl owl NN\nbat bat NN\n",
        "owl B-NP\nbat B-VP\nelk O\n\nowl O\nbat O\n",
        '{"tokens": ["owl"]}',
        "1\towl" + "\t_" * 8,
    ],
)
def test_an_input_that_lacks_the_column_is_rejected(run, trained_model, text):
    assert run("tag -m m.json", stdin=text).has_error("feature column")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("crf --feature-columns 2,3", "label"),
        ("crf --feature-columns 3 --column 3", "both a feature and the labels"),
        ("crf --feature-columns 1", "is the word column"),
        ("crf --feature-columns 9", "9 is missing"),
        ("hmm --feature-columns 2", "linear or neural"),
    ],
)
def test_invalid_columns_are_rejected(run, trained_model, options, message):
    assert run(f"train {options} train.txt -o other.json").has_error(message)


@pytest.mark.parametrize("kind", ["crf", "memm", "neural"])
def test_a_template_is_saved_with_the_model(run, trained_model, kind):
    write_file("template", "\ufeff" + TEMPLATE)
    run(f"train {kind} train.txt --template template --epochs 4 -o m.json")
    Path("template").unlink()
    assert (
        run(f"train {kind} train.txt --init m.json --epochs 1 --dev train.txt -o m.json").status
        == 0
    )
    model, tokens = tt.load("m.json"), [("owl", "NN"), ("bat", "VB")]
    assert model.features(tokens, 0) == {"U00:owl": 1, "U01:_B-1/NN": 1}
    assert model.edge_features(tokens, 1, "O") == {"B01:VB after O": 1}
    assert model.tag(tokens) == ["B-NP", "B-VP"]
    assert "U01:NN/VB" in run("walk --plain -m m.json owl/NN bat/VB").out


@pytest.mark.parametrize(
    "text", ["U00:%x[0]\nB", "X00:%x[0,0]\nB", "U00:%x[0,0]", "B", "U:%t[0,0,a]\nB"]
)
def test_an_invalid_template_is_rejected(text):
    with pytest.raises(tt.InputError, match="line"):
        tt.parse_template(text)


def test_a_feature_file_receives_the_columns(run, trained_model):
    write_file("f.py", "def features(words, i): return {'pos': words[i][1]}")
    assert "each token is a string" in run("train crf train.txt --features f.py -o m.json").err
    run("train crf train.txt --feature-columns 2 --features f.py -o m.json")
    assert run("eval train.txt -m m.json --features f.py --json").records[0]["accuracy"] == 1
    write_file("f.py", "def features(words, i): return {'pos': words[i][0]}")
    assert run("eval train.txt -m m.json --features f.py").has_error("other features")


def test_a_feature_file_may_define_only_edge_features(run):
    write_file("f.py", "def edge_features(words, i, previous): return [f'{previous} {words[i]}']")
    run("train perceptron tiny --features f.py --epochs 1 -o m.json")
    assert run("walk --plain -m m.json --features f.py the owl").status == 0


def test_the_visualizer_takes_tokens_with_columns(run, trained_model):
    for view in "viterbi", "compare", "gibbs", "forward":
        assert "owl" in show(trained_model, [("owl", "NN"), ("bat", "VB")], view).html
    write_file("errors.txt", "owl NN O\nbat VB B-VP\n\nelk IN O\nowl NN B-NP\n")
    assert "column 2[0]=NN" in run("walk --plain -m m.json --corpus errors.txt").out
    assert run("walk --plain -m m.json owl").has_error("word/VALUE")
    with pytest.raises(tt.InputError, match="feature columns 2"):
        trained_model.tag(["owl"])


def test_the_visualizer_takes_any_token_that_custom_features_read():
    corpus = [[({"form": "owl"}, "N"), ({"form": "hunts"}, "V")]]
    model = tt.train_linear(corpus, features=lambda tokens, i: tokens[i])
    assert "hunts" in repr(show(model, [token for token, _ in corpus[0]]))
