"""`eval --predicted` scores what the tagger added or changed, never a copy of the gold labels."""

import json
from random import Random

import pytest

from tagtrellis import HMM, save
from tagtrellis.spans import find_spans
from tests.tui.commands.cli_runner import resolve_sample, write_file

WORDS = [*"ACGT", "owl", "hunt", "Oslo", "the", "Mäuse", "ran"]
TAG_SETS = {
    "upos": ["NOUN", "VERB", "DET"],
    "xpos": ["NN", "VB", "DT"],
    "ner": ["O", "B-PER", "B-LOC"],
    "lower": ["noun", "verb", "det"],
    "induced": ["0", "1", "2"],
    "overlapping": ["NOUN", "ADJ", "ADV"],
    "bioes": ["O", "S-PER", "S-ORG"],
}


def build_row_formatter(template, header="", separator="\n", boundary="\n\n"):
    def format_file(sentences):
        blocks = (
            separator.join(template.format(**token, i=i, n=n) for i, token in enumerate(tokens, 1))
            for n, tokens in enumerate(sentences, 1)
        )
        return header + boundary.join(blocks) + "\n"

    return format_file


def build_list_record(tokens, /, **keys):
    return {key: [token[field] for token in tokens] for key, field in keys.items()}


def build_offset_record(tokens, key="label"):
    words = [token["word"] for token in tokens]
    spans = [
        [len(" ".join([*words[:start], ""])), len(" ".join(words[:end])), span_type]
        for span_type, start, end in find_spans([token["ner"] for token in tokens])
    ]
    return {"text": " ".join(words), key: spans}


def build_task(tokens):
    record = build_offset_record(tokens)
    result = [
        {"value": {"start": start, "end": end, "labels": [label]}}
        for start, end, label in record["label"]
    ]
    return {"data": {"text": record["text"]}, "annotations": [{"result": result}]}


def build_json_lines_formatter(build_record, **keys):
    return lambda sentences: "".join(
        json.dumps(build_record(sentence, **keys)) + "\n" for sentence in sentences
    )


def build_json_array_formatter(build_record, **keys):
    return lambda sentences: json.dumps([build_record(sentence, **keys) for sentence in sentences])


CONLLU_ROW = "{i}\t{word}\t_\t{upos}\t{xpos}\t_\t0\tdep\t_\t"
CONLLU_PLUS_HEADER = "# global.columns = ID FORM UPOS P:NE\n"

# Each file name with its formatter and its values of --column; "" omits the option.
FILE_FORMATS = [
    ("a.conll", build_row_formatter("{word} {upos}"), ["", "2"]),
    ("a.txt", build_row_formatter("{word} {upos}"), [""]),
    ("a.tsv", build_row_formatter("{word}\t{xpos}\t{ner}"), ["", "2", "3"]),
    ("a.txt", build_row_formatter("{i}\t{word}\t{ner}"), ["", "3"]),
    ("a.txt", build_row_formatter("{count} {upos}"), [""]),
    ("a.csv", build_row_formatter("{n},{word},{xpos},{ner}", "sentence_id,word,pos,tag\n"),
     ["", "pos"]),
    ("a.csv", build_row_formatter("{word};{upos}", "Token;gold\n"), ["", "gold"]),
    ("a.conllu", build_row_formatter(CONLLU_ROW + "name={ner}"), ["", "xpos", "misc:name"]),
    ("a.conllu", build_row_formatter(CONLLU_ROW + "NER={ner}"), ["upos", "misc:NER"]),
    ("a.conllu", build_row_formatter(CONLLU_ROW.replace("{xpos}", "_") + "_"), [""]),
    ("a.conllup", build_row_formatter("{i}\t{word}\t{upos}\t{ner}", CONLLU_PLUS_HEADER),
     ["", "p:ne"]),
    ("a.txt", build_row_formatter("{word}/{upos}", "", " ", "\n"), ["", "2"]),
    ("a.txt", build_row_formatter("{word}/{lower}", "", " ", "\n"), [""]),
    ("a.txt", build_row_formatter("{word}_{xpos}", "", " ", "\n"), [""]),
    ("a.txt", build_row_formatter("{word}/{upos}"), [""]),
    ("a.iob", build_row_formatter("{word}|{xpos}|{ner}", "", " ", "\n"), ["", "2", "3"]),
    ("a.fasta", build_row_formatter("{base}/{upos}", ">x\n", " ", "\n>y\n"), [""]),
    ("a.jsonl", build_json_lines_formatter(build_list_record, tokens="word", labels="upos"),
     ["", "labels"]),
    ("a.jsonl", build_json_lines_formatter(build_list_record, words="word", tags="ner"), [""]),
    ("a.json", build_json_array_formatter(
        build_list_record, tokens="word", pos_tags="xpos", ner_tags="ner"),
     ["pos_tags", "ner_tags"]),
    ("a.json", build_json_array_formatter(
        lambda tokens: [[token["word"], token["upos"]] for token in tokens]),
     [""]),
    ("a.jsonl", build_json_lines_formatter(build_offset_record), ["", "label"]),
    ("a.jsonl", build_json_lines_formatter(build_offset_record, key="spans"), [""]),
    ("a.json", build_json_array_formatter(build_task), ["", "annotations"]),
]  # fmt: skip
CASES = [
    (name, format_file, column) for name, format_file, columns in FILE_FORMATS for column in columns
]


def sample_token(random):
    token = {name: random.choice(labels) for name, labels in TAG_SETS.items()}
    word, base, digit = random.choice(WORDS), random.choice("ACGT"), random.choice("3579")
    return token | {"word": word, "base": base, "count": digit}


def save_random_model(random, labels):
    emission = {(y, word): -random.uniform(3, 6) for y in labels for word in [*WORDS, *"3579"]}
    transition = {(previous, y): -2.0 for previous in labels for y in labels}
    save(HMM(labels, emission, dict.fromkeys(labels, -2.0), transition), "m.json")


@pytest.mark.parametrize("case_index", range(len(CASES)))
def test_tag_then_eval_predicted_equals_eval_model(run, case_index):
    name, format_file, column = CASES[case_index]
    option = f"--column {column}" if column else ""
    for tag_set, labels in TAG_SETS.items():
        random = Random(f"{case_index} {tag_set}")
        sentences = [[sample_token(random) for _ in range(random.randint(3, 6))] for _ in range(6)]
        write_file(name, format_file(sentences))
        save_random_model(random, labels)
        [expected] = run(f"eval {name} -m m.json --json {option}").records
        for tag_option in {"", option}:
            result = run(f"tag {name} -m m.json -o out-{name} {tag_option}")
            assert result.status == 0, (tag_set, tag_option, result.err)
            result = run(f"eval {name} --predicted out-{name} --json {option}")
            assert result.status == 0, (tag_set, tag_option, result.err)
            assert result.records[0].items() <= expected.items(), (tag_set, result.err)


@pytest.mark.parametrize(
    ("name", "model", "option", "accuracy"),
    [
        ("two-label-lists.jsonl", "en-ner-hmm", "--column ner_tags", 4 / 6),
        ("other-tag-set.conllu", "classroom", "", 0),
    ],
)
def test_the_gold_column_is_not_compared_with_its_copy(run, name, model, option, accuracy):
    write_file(name, resolve_sample(name, None))
    run(f"tag {name} -m {model} -o out")
    assert run(f"eval {name} --predicted out --json {option}").records[0]["accuracy"] == accuracy


GOLD_TEXT = "a DT B-x\nb NN O\nc VB O\nd NN O\n"


@pytest.mark.parametrize(
    ("predicted_text", "accuracy"),
    [
        ("a B-x\nb O\nc O\nd O\n", 1),
        ("a B-x O\nb O O\nc O O\nd O O\n", 3 / 4),
        ("a O B-x\nb O O\nc O O\nd O O\n", 3 / 4),
        ("a DT B-x B-x\nb NN O O\nc VB O O\nd NN O O\n", 1),
        ("a DT B-x O 0.9\nb NN O O 0.8\nc VB O O 0.7\nd NN O O 0.6\n", 3 / 4),
        ("B-x\nO\nB-x\nO\n\n", 3 / 4),
        ("a NN O\nb NN O\nc NN O\nd NN O\n", 3 / 4),
    ],
)
def test_predictions_column_is_detected_in_piped_input(run, predicted_text, accuracy):
    write_file("gold.conll", GOLD_TEXT)
    result = run("eval gold.conll --predicted - --json", stdin=predicted_text)
    assert result.records[0]["accuracy"] == accuracy


def test_two_added_columns_are_rejected_as_ambiguous(run):
    write_file("gold.conll", GOLD_TEXT)
    write_file("both.conll", "a DT B-x O O\nb NN O O B-x\nc VB O O O\nd NN O O O\n")
    result = run("eval gold.conll --predicted both.conll")
    assert result.has_error("--predicted-column 4 (O) or --predicted-column 5 (O, B-x)")


def test_a_file_can_be_compared_with_itself(run):
    write_file("gold.conll", GOLD_TEXT)
    result = run("eval gold.conll --predicted gold.conll --json")
    assert result.records[0]["f1"] == 1 and "identical to the gold file" in result.err


def test_gold_span_boundaries_do_not_leak_to_the_model(run):
    records = [
        {"text": "George Bushes spoke.", "label": [[0, 11, "PER"]]},
        {"text": "We saw Paris and London.", "label": [[7, 12, "LOC"], [17, 23, "LOC"]]},
    ]
    write_file("a.jsonl", "\n".join(map(json.dumps, records)))
    run("tag a.jsonl -m en-ner-crf -o out.jsonl")
    for source in "-m en-ner-crf", "--predicted out.jsonl":
        assert run(f"eval a.jsonl --json {source}").records[0]["f1"] == 2 / 3


def test_different_tokenizations_are_aligned_by_characters(run):
    for name, end in ("gold.jsonl", 7), ("other.jsonl", 8):
        write_file(
            name, json.dumps({"text": "Ask Bobs dog.", "label": [[0, 3, "X"], [4, end, "X"]]})
        )
    assert run("eval gold.jsonl --predicted other.jsonl --json").records[0]["f1"] == 1 / 2


def test_different_tag_sets_cause_a_warning(run):
    write_file("a.conllu", resolve_sample("other-tag-set.conllu", None))
    assert "select it with --column" in run("eval a.conllu -m classroom").err
    assert "warning" not in run("eval a.conllu -m en-pos-hmm").err
