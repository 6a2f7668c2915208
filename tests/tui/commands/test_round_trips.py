"""Seeded property tests: `tag` preserves its input, and `train` parses the output of `sample`."""

import csv
import io
import json
import re
from pathlib import Path
from random import Random

import pytest

from tagtrellis import HMM, UNK, read_corpus, save
from tests.tui.commands.cli_runner import write_file

LABEL = "Ω"  # the model's only label, which occurs nowhere in the input
WORDS = [
    "owl",
    "Mäuse",
    "3/4",
    "a_b",
    "#1",
    "10\xa0000",
    "null",
    "<s>",
    "北京",
    "x\u2028y",
    "'s",
    "7",
]
NOTE_CELLS = [*WORDS, "N", "B-PER", "0", "-", "007", "1.50", "=SUM(A1)"]
parametrize_seeds = pytest.mark.parametrize("seed", range(40))


@pytest.fixture
def tag_file(run):
    save(HMM([LABEL], {(LABEL, UNK): 0.0}, {LABEL: 0.0}, {(LABEL, LABEL): 0.0}), "m.json")

    def tag_text(name, text, options=""):
        write_file(name, text)
        result = run(f"tag {name} -m m.json -o out {options}")
        assert result.status == 0, (text, result.err)
        return Path("out").read_bytes().decode()

    return tag_text


def build_random_file(rng, header, build_row, boundary=""):
    """Return `header`, then sentences of rows from `build_row`, each followed by `boundary`.

    `rng` selects the line endings, the byte order mark and the sentence lengths.
    """
    lines = [*header]
    for _ in range(rng.randint(1, 4)):
        lines += [*map(build_row, range(1, rng.randint(3, 6))), *[boundary] * rng.randint(1, 2)]
    newline = rng.choice(["\n", "\r\n"])
    text = rng.choice(["", "\ufeff"]) + newline.join(lines) + newline
    return rng.choice([text, text.removesuffix(newline)])


@parametrize_seeds
def test_columns_keep_every_byte(tag_file, seed):
    rng = Random(seed)
    separator, note_count = rng.choice(["\t", " ", "   ", " \t"]), rng.randint(1, 3)

    def build_row(_):
        return separator.join([rng.choice(WORDS[:-1]), *rng.choices(NOTE_CELLS, k=note_count)])

    text = build_random_file(
        rng, ["# id = 1"] * rng.randint(0, 1), build_row, rng.choice(["", " "])
    )
    output_text = tag_file("a.conll", text)
    assert LABEL in output_text and re.sub(f"[ \t]{LABEL}", "", output_text) == text


@parametrize_seeds
def test_csv_keeps_every_byte(tag_file, seed):
    rng = Random(seed)
    separator, has_tags = rng.choice(",;"), rng.random() < 0.5
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])

    def build_row(_):
        note = rng.choice([*NOTE_CELLS, "  two  ", 'say "no"', "a,b;c", "one\r\ntwo\n\n", ""])
        cells = io.StringIO()
        writer = csv.writer(cells, delimiter=separator, quoting=quoting)
        writer.writerow([note, rng.choice([*WORDS, ",", '"', ";"])])
        return cells.getvalue()[:-2] + (separator if has_tags else "")

    header = ["note", "Word", "Tag"] if has_tags else ["note", "Word"]
    text = build_random_file(rng, [separator.join(header)], build_row, separator)
    output_text = tag_file("a.csv", text)
    added_pattern = LABEL if has_tags else f"{separator}({LABEL}|label)"
    assert LABEL in output_text and re.sub(added_pattern, "", output_text) == text


@parametrize_seeds
def test_conllu_keeps_every_byte(tag_file, seed):
    rng = Random(seed)

    def build_row(i):
        misc = rng.choice(["SpaceAfter=No", "a=1|Label", "Gloss=two words"])
        cells = "\t".join([rng.choice(WORDS), *rng.choices(NOTE_CELLS, k=7), misc])
        range_row = f"{i}-{i + 1}\t{cells}\n" if rng.random() < 0.2 else ""
        return f"{range_row}{i}\t{cells}"

    text = build_random_file(rng, ["# text = a\tb"], build_row)
    output_text = tag_file("a.conllu", text)
    assert (
        LABEL in output_text and re.sub(rf"\|(predicted_)?Label={LABEL}", "", output_text) == text
    )


@parametrize_seeds
def test_json_keeps_every_key_and_value(tag_file, seed):
    rng = Random(seed)
    keys = ["id", "labels", "score", "spans", "tags", "predicted_labels", "marginals", "text"]
    values = [7, 1e-300, 10**30, "é\n", {"a": [1, {}]}, ["N", "V"], True]
    records = [
        {"tokens": rng.choices(WORDS, k=2)}
        | {key: rng.choice(values) for key in rng.sample(keys, 4)}
        for _ in range(3)
    ]
    output_text = tag_file("a.jsonl", "\n".join(map(json.dumps, records)), "--marginals")
    for input_record, record in zip(
        records, map(json.loads, output_text.splitlines()), strict=True
    ):
        assert record.items() >= input_record.items() and [LABEL] * 2 in record.values()


@parametrize_seeds
def test_prose_keeps_every_character_but_its_spacing(tag_file, seed):
    rng = Random(seed)
    words = [
        *WORDS,
        "and/or",
        "I/O",
        "he/she",
        "1/2/2020",
        "http://a.b/c",
        "(so)",
        "e\u0301",
        "it's",
    ]
    lines = [rng.choices(words, k=rng.randint(2, 6)) for _ in range(rng.randint(1, 5))]
    text = "".join(rng.choice([" ", "  "]).join(line) + "\n" for line in lines)
    output_text = re.sub(f"[/_]{LABEL}", "", tag_file("a.txt", text))
    assert "".join(output_text.split()) == "".join(text.split())


@pytest.mark.parametrize("words", [["a", "b"], ["New Town", "a"], ["a\tb", "c\n"], ["1", "#"]])
@pytest.mark.parametrize("labels", [["N", "V"], ["n", "a/b"], ["0", "1"], ["x y", "z"]])
@pytest.mark.parametrize("size_options", ["-n 1 --length 2", "-n 9 --length 1", "-n 30 --length 4"])
def test_sample_output_parses_to_the_same_sentences(run, words, labels, size_options):
    table = {label: dict.fromkeys(labels, 0.5) for label in labels}
    emission = {label: dict.fromkeys(words, 0.5) for label in labels}
    write_file(
        "m.json", json.dumps({"start": table[labels[0]], "transition": table, "emission": emission})
    )
    samples = run(f"sample -m m.json {size_options} --json").records
    run(f"sample -m m.json {size_options} -o samples.txt")
    expected = [list(zip(record["tokens"], record["labels"], strict=True)) for record in samples]
    assert read_corpus("samples.txt") == expected
